"""Tell a derivation back: each step as one of the eight operations, with the words that it rests on."""

from decimal import Decimal
from fractions import Fraction

from tiercel.solver.free.derivation import Leaf, Step, Term, steps
from tiercel.solver.free.extraction import Extraction, Quantity
from tiercel.solver.free.words import stems_of
from tiercel.solver.results import Line, decimal

_HANDING = stems_of("give gave receive lend borrow donate share hand send take")


def operands(step: Step, extraction: Extraction) -> list[Quantity]:
    return [extraction.quantities[term.index] for term in (step.left, step.right) if isinstance(term, Leaf)]


def operation(step: Step, extraction: Extraction) -> str:
    quantities = operands(step, extraction)
    roles = {quantity.role for quantity in quantities}
    if step.operator in "+-":
        if "difference" in roles:
            return "compare_additive"
        handed = isinstance(step.right, Leaf) and _HANDING & {word.stem for word in extraction.clause(quantities[-1])}
        return "transfer" if handed else "add" if step.operator == "+" else "subtract"
    if any(quantity.kind in ("factor", "fraction", "percent") for quantity in quantities):
        return "compare_multiplicative"
    if any(quantity.per for quantity in quantities):
        return "apply_rate"
    return "multiply" if step.operator == "*" else "divide"


def tell(derivation: Term, extraction: Extraction) -> tuple[Line, ...]:
    return tuple(
        Line(
            f"{operation(step, extraction)}: {_number(step.left.value)} {step.operator} "
            f"{_number(step.right.value)} = {_number(step.value)}",
            tuple(dict.fromkeys(_ground(quantity, extraction) for quantity in operands(step, extraction))),
        )
        for step in steps(derivation)
    )


def _ground(quantity: Quantity, extraction: Extraction) -> str:
    return extraction.quote(quantity) if quantity.stated else f"(implied: {quantity.value}, {quantity.fact})"


def _number(value: Fraction) -> str:
    shown: Decimal = decimal(value)
    return f"{shown:f}" if shown == value else f"({value})"
