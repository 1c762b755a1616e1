"""Whether two derivations have one structure: whether they are the same function of the text's quantities."""

from fractions import Fraction

from tiercel.base.canonical import identity
from tiercel.solver.free.derivation import Leaf, Term, steps
from tiercel.solver.free.extraction import Extraction

_PRIME = 2**127 - 1


def formula(derivation: Term, extraction: Extraction) -> int:
    """Its value when each stated number is replaced by a hash of itself.

    Reordering, regrouping and multiplying out leave this alone. Unequal formulas share it by a chance near 2^-120.
    """
    known: dict[Term, int] = {}

    def value(term: Term) -> int:
        if not isinstance(term, Leaf):
            return known[term]
        return int(identity(str(term.value)), 16) if extraction.quantities[term.index].stated else _residue(term.value)

    for step in steps(derivation):
        left, right = value(step.left), value(step.right)
        other = _inverse(right) if step.operator == "/" else -right if step.operator == "-" else right
        known[step] = (left + other if step.operator in "+-" else left * other) % _PRIME
    return value(derivation) % _PRIME


def _residue(number: Fraction) -> int:
    return number.numerator * _inverse(number.denominator)


def _inverse(number: int) -> int:
    return pow(number, _PRIME - 2, _PRIME)
