"""The unit of every quantity in a structure, or the clash between two of them."""

from tiercel.base.errors import Refused
from tiercel.trust.graph import Graph
from tiercel.trust.structure import Relation

# Each unit with its power, in order.
Dimension = tuple[tuple[str, int], ...]


class UnknownConversion(Refused):
    def __init__(self, unit: str, other: str) -> None:
        message = f"nothing known says how many of the unit {other} make one {unit}"
        super().__init__("missing-conversion", message, "Ratify a pack that holds this fact.")
        self.units = unit, other


def dimensions(graph: Graph) -> dict[str, Dimension]:
    known = {each.name: _parsed(each.unit) for each in graph.quantities if each.source}
    relations = [relation for relation in graph.relations if relation.kind != "whole"]
    size = -1
    while size < len(known):
        size = len(known)
        for relation in relations:
            (_product if relation.kind in ("multiply", "divide") else _alike)(relation, known)
    asked = next(each.unit for each in graph.quantities if each.name == graph.target)
    found = known.get(str(graph.target))
    if found is None or dict(found).get("dollar", 1) != 1:
        raise Refused("unlike-units", "the answer has no sensible unit", "Check the problem's units.")
    if asked != "any":
        _require(found, _parsed(asked))
    return known


def spelt(dimension: Dimension) -> str:
    above = [unit for unit, power in dimension for _ in range(power)]
    below = [f"per {unit}" for unit, power in dimension for _ in range(-power)]
    return " ".join(above + below)


def _parsed(unit: str) -> Dimension:
    above, _, below = unit.replace("%", "").partition("/")
    return _combined([(((above, 1),), 1), (((below, 1),), -1)])


def _combined(factors: list[tuple[Dimension, int]]) -> Dimension:
    powers: dict[str, int] = {}
    for dimension, sign in factors:
        for unit, power in dimension:
            powers[unit] = powers.get(unit, 0) + sign * power
    return tuple(sorted((unit, power) for unit, power in powers.items() if unit and power))


def _alike(relation: Relation, known: dict[str, Dimension]) -> None:
    if found := [known[name] for name in relation.names if name in known]:
        for name in relation.names:
            _require(known.setdefault(name, found[0]), found[0])


def _product(relation: Relation, known: dict[str, Dimension]) -> None:
    signs = [1, -1] if relation.kind == "divide" else [1] * len(relation.operands)
    factors = list(zip(relation.names, [*signs, -1], strict=True))
    missing = [(name, sign) for name, sign in factors if name not in known]
    if len(missing) <= 1:
        name, sign = missing[0] if missing else factors[-1]
        found = _combined([(known[other], -sign * power) for other, power in factors if other != name])
        _require(found, known.setdefault(name, found))


def _require(found: Dimension, wanted: Dimension) -> None:
    if found == wanted:
        return
    if (
        [power for _, power in (*found, *wanted)] == [1, 1]
        and found
        and wanted
        and "dollar" not in dict(found + wanted)
    ):
        raise UnknownConversion(found[0][0], wanted[0][0])
    names = [spelt(each) or "a plain number" for each in (found, wanted)]
    raise Refused("unlike-units", f"{names[0]} cannot stand for {names[1]}", "Check the problem's units.")
