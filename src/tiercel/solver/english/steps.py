"""A derivation told step by step, each with the words that it rests on."""

from msgspec import Struct

from tiercel.solver.english.derivation import Derivation, Move
from tiercel.solver.english.dimensions import spelt
from tiercel.solver.results import decimal, terminates
from tiercel.trust.structure import Structure

_SIGNS = {"add": " + ", "subtract": " - ", "multiply": " x ", "divide": " / "}
_PHRASES = {
    "floor": "{} rounded down",
    "ceiling": "{} rounded up",
    "distance": "the distance from {} to {}",
    "is": "{}",
}


class Step(Struct, frozen=True):
    text: str
    words: str


def steps(text: str, derivation: Derivation) -> tuple[Step, ...]:
    return tuple(
        Step(_told(move, derivation), _words(text, move.relation.source) if move.relation else text)
        for move in derivation.moves
    )


def excuses(text: str, structure: Structure) -> tuple[Step, ...]:
    return tuple(Step(each.excuse, _words(text, each.source)) for each in structure.quantities if each.excuse)


def _words(text: str, source: str) -> str:
    start, end = map(int, source.split(":"))
    return text[start:end]


def _told(move: Move, derivation: Derivation) -> str:
    found = _amount(move.name, derivation)
    label = "" if move.name.startswith("#") else f"{move.name}: "
    if (relation := move.relation) is None:
        return f"{label}{found} is the only value that fits every statement"
    operands = [_amount(name, derivation) for name in relation.operands]
    kind = relation.kind
    sum_ = _SIGNS[kind].join(operands) if kind in _SIGNS else _PHRASES[kind].format(*operands)
    if kind == "is":
        return f"{label}{found}"
    if move.name == relation.result:
        return f"{label}{sum_} = {found}"
    return f"{label}{found}, since {sum_} = {_amount(str(relation.result), derivation)}"


def _amount(name: str, derivation: Derivation) -> str:
    value, unit = derivation.values[name], spelt(derivation.dimensions.get(name, ()))
    digits = f"{decimal(value):f}" if terminates(value) else str(value)
    return f"${digits}{unit.removeprefix('dollar')}" if unit.startswith("dollar") else f"{digits} {unit}".strip()
