"""Exact solving of an agreed structure, one relation at a time."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from tiercel.base.errors import Refused
from tiercel.solver.english.dimensions import Dimension, dimensions
from tiercel.solver.results import terminates
from tiercel.trust.structure import Relation, Structure, exact

Values = dict[str, Fraction]

_FORWARD: dict[str, Callable[[Sequence[Fraction]], Fraction]] = {
    "is": lambda operands: operands[0],
    "add": lambda operands: sum(operands, Fraction()),
    "subtract": lambda operands: operands[0] - operands[1],
    "multiply": lambda operands: math.prod(operands, start=Fraction(1)),
    "divide": lambda operands: operands[0] / operands[1],
    "distance": lambda operands: abs(operands[0] - operands[1]),
    "floor": lambda operands: Fraction(math.floor(operands[0])),
    "ceiling": lambda operands: Fraction(math.ceil(operands[0])),
}
_LARGEST = 10**36
_LINEAR = ("is", "add", "subtract", "multiply", "divide")


class Move(NamedTuple):
    """A quantity, and the relation that gave its value. With none, it was found from several at once."""

    name: str
    relation: Relation | None


class Derivation(NamedTuple):
    answer: Fraction
    values: Values
    dimensions: dict[str, Dimension]
    moves: list[Move]


def solve(structure: Structure) -> str:
    return exact(derive(structure).answer)


def derive(structure: Structure) -> Derivation:
    """Raises `Refused` unless there is one answer that makes sense."""
    graph = structure.graph.needed()
    units = dimensions(graph)
    facts = [relation for relation in graph.relations if not relation.obligation]
    values = {each.name: Fraction(each.value) for each in graph.quantities if each.value is not None}
    try:
        moves = _propagate(facts, values)
        if len(values) < len(graph.quantities):
            moves += _together(facts, values, [each.name for each in graph.quantities if each.name not in values])
        if any(_residue(fact, values) for fact in facts):
            raise _refusal("contradiction", "the statements cannot all be true")
    except ZeroDivisionError:
        raise _refusal("division-by-zero", "the answer would divide by zero") from None
    _check(graph.relations, values)
    target = str(graph.target)
    answer = values[target] * (100 if dict(structure.units_or_types)[target] == "%" else 1)
    if not terminates(answer):
        raise _refusal("inexact", f"the answer is {answer}, which has no exact decimal")
    return Derivation(answer, values, units, moves)


def _propagate(facts: list[Relation], values: Values) -> list[Move]:
    moves: list[Move] = []
    in_text_order = sorted(facts, key=lambda fact: [int(part) for part in fact.source.split(":")])
    while True:
        for fact in in_text_order:
            missing = [name for name in fact.names if name not in values]
            if len(missing) == 1 and (missing[0] == fact.result or fact.kind in _LINEAR):
                values[missing[0]] = _isolated(fact, missing[0], values)
                moves.append(Move(missing[0], fact))
                break
        else:
            return moves


def _isolated(fact: Relation, name: str, values: Values) -> Fraction:
    others = [values[operand] for operand in fact.operands if operand != name]
    if name == fact.result:
        return _FORWARD[fact.kind](others)
    result = values[str(fact.result)]
    if fact.kind in ("is", "add"):
        return result - sum(others)
    if fact.kind == "multiply":
        return result / math.prod(others)
    if name == fact.operands[0]:
        return result + others[0] if fact.kind == "subtract" else result * others[0]
    return others[0] - result if fact.kind == "subtract" else others[0] / result


def _residue(fact: Relation, values: Values) -> Fraction:
    return values[str(fact.result)] - _FORWARD[fact.kind]([values[name] for name in fact.operands])


def _together(facts: list[Relation], values: Values, unknowns: list[str]) -> list[Move]:
    """Try two values of one unknown, and draw the line through what each leaves over. The caller checks the result."""
    for name in sorted(unknowns, key=lambda each: each.startswith("#")):
        trials = [values | {name: Fraction(guess)} for guess in (1, 2)]
        for trial in trials:
            _propagate(facts, trial)
        if not trials[0].keys() >= set(unknowns):
            continue
        for fact in facts:
            low, high = (_residue(fact, trial) for trial in trials)
            if low != high:
                values[name] = 1 - low / (high - low)
                return [Move(name, None), *_propagate(facts, values)]
    raise _refusal("undetermined", "the statements do not settle one answer")


def _check(relations: Sequence[Relation], values: Values) -> None:
    if any(max(abs(value.numerator), value.denominator) > _LARGEST for value in values.values()):
        raise _refusal("too-large", "a number in the working has over 36 digits")
    for relation in relations:
        first, last = values[relation.operands[0]], values[relation.operands[-1]]
        if relation.kind == "whole" and first.denominator != 1:
            raise _refusal("not-whole", f"{first} is not a whole number of things")
        if relation.kind == "equals" and first != last:
            raise _refusal("unequal-sizes", f"the sizes bought and sold differ: {first} and {last}")
        if relation.kind == "exceeds" and first <= last:
            raise _refusal("ambiguous-stop", "the stop could be a price or a distance")
    if negative := [value for value in values.values() if value < 0]:
        raise _refusal("negative", f"an amount would be {negative[0]}")


def _refusal(code: str, message: str) -> Refused:
    return Refused(code, message, "Check the problem's numbers.")
