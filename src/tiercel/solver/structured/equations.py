"""Exact solution of a structure's sums and products, by elimination."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import prod

from tiercel.base.errors import Refused
from tiercel.trust.equivalence import describe
from tiercel.trust.structure import Relation, Structure, exact

MOST_BITS = 4000
# A linear equation: its coefficients by unknown, and its constant under `None`. The terms sum to zero.
Row = dict[str | None, Fraction]


def solve(structure: Structure) -> str:
    """The target's value. It is refused if the relations contradict each other or leave the target open."""
    target, known = structure.question_target, derive(structure)
    if target not in known:
        raise _no_answer(f"the relations do not settle {target}, one product at a time")
    for relation in structure.relations:
        if relation.obligation and not known.get(relation.operands[0]):
            raise _no_answer(f"the divisor {relation.operands[0]} is zero, or is not known to be otherwise")
    return exact(known[str(target)])


def derive(structure: Structure) -> dict[str, Fraction]:
    """Every value that is given or follows, in the order found. A product counts once it has one unknown factor."""
    known = {each.name: Fraction(each.value) for each in structure.quantities if each.value is not None}
    facts = [relation for relation in structure.relations if not relation.obligation]
    while True:
        rows = [(relation, row) for relation in facts if (row := _linear(relation, known)) is not None]
        if not (found := _settled(rows)):
            return known
        known |= found


def _linear(relation: Relation, known: Mapping[str, Fraction]) -> Row | None:
    terms: list[tuple[str | None, Fraction]] = [(relation.result, Fraction(-1))]
    if relation.kind == "sum":
        terms += [(name, Fraction(1)) for name in relation.operands]
    elif relation.kind == "product":
        scale = prod((known[name] for name in relation.operands if name in known), start=Fraction(1))
        unknowns = [name for name in relation.operands if name not in known]
        if len(unknowns) > 1 and scale:
            return None
        terms.append((unknowns[0] if unknowns else None, scale))
    else:
        raise _no_answer(f"{relation.kind!r} is neither a sum nor a product")
    return _collected((None, each * known[str(name)]) if name in known else (name, each) for name, each in terms)


def _settled(rows: Iterable[tuple[Relation, Row]]) -> dict[str, Fraction]:
    """Gauss-Jordan elimination. An unknown is settled when its row holds no other."""
    pivots: dict[str, Row] = {}
    for relation, row in rows:
        for name, pivot in pivots.items():
            row = _without(row, name, pivot)
        leading = next((name for name in row if name is not None), None)
        if leading is not None:
            pivots = {name: _without(pivot, leading, row) for name, pivot in pivots.items()} | {leading: row}
        elif row:
            raise _no_answer(f"{describe(relation)} cannot hold with the rest (a contradiction, or a division by zero)")
    return {name: -row.get(None, 0) / row[name] for name, row in pivots.items() if row.keys() <= {name, None}}


def _without(row: Row, name: str, pivot: Row) -> Row:
    if name not in row:
        return row
    scale = -row[name] / pivot[name]
    return _collected([*row.items(), *((other, each * scale) for other, each in pivot.items())])


def _collected(terms: Iterable[tuple[str | None, Fraction]]) -> Row:
    row: defaultdict[str | None, Fraction] = defaultdict(Fraction)
    for name, coefficient in terms:
        row[name] += coefficient
        if max(row[name].numerator.bit_length(), row[name].denominator.bit_length()) > MOST_BITS:
            raise _no_answer(f"the numbers grow past {MOST_BITS} bits")
    return {name: coefficient for name, coefficient in row.items() if coefficient}


def _no_answer(cause: str) -> Refused:
    return Refused("no-answer", cause, "Check the relations, and that every value they need is given.")
