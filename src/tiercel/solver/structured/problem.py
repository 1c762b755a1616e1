"""Whether a problem is well formed. This interprets nothing: the readers and the oracle each do that for themselves."""

import math
import re
from collections.abc import Mapping
from typing import Any

from tiercel.base.errors import BadInput

LIMIT = 60
FIELDS = {
    "add": ("terms", "result"),
    "subtract": ("minuend", "subtrahend", "result"),
    "transfer": ("amount", "giver_before", "giver_after", "receiver_before", "receiver_after"),
    "multiply": ("factors", "result"),
    "divide": ("dividend", "divisor", "result"),
    "apply_rate": ("rate", "amount", "result"),
    "compare_additive": ("subject", "reference", "by", "direction"),
    "compare_multiplicative": ("subject", "reference", "factor", "direction"),
}
_VALUE = re.compile(r"-?[0-9]+(\.[0-9]+|/0*[1-9][0-9]*)?%?")
_FACTOR = r"(1|[A-Za-z_]+(\^-?[0-9]{1,2})?)"
_UNIT = re.compile(rf"{_FACTOR}( *[*/] *{_FACTOR})*")


def check_problem(problem: object) -> None:
    top = _fields(problem, "problem", ("quantities", "relations"), ("target",))
    declared: set[str] = set()
    for index, quantity in enumerate(_items(top["quantities"], "quantities", 0)):
        declared.add(_quantity(quantity, f"quantities[{index}]", declared))
    for index, relation in enumerate(_items(top["relations"], "relations", 0)):
        _relation(relation, f"relations[{index}]", declared)
    if top.get("target") is not None:
        _reference(top["target"], "target", declared)


def _quantity(item: object, path: str, declared: set[str]) -> str:
    quantity = _fields(item, path, ("id",), ("value", "unit", "entity"))
    for field in ("id", "unit", "entity"):
        if field in quantity and not _is_text(quantity[field]):
            raise _bad(f"{path}.{field}", "must be text of 1 to 200 printable characters")
    if quantity["id"] in declared:
        raise _bad(f"{path}.id", f"repeats {quantity['id']!r}")
    if "unit" in quantity and not _UNIT.fullmatch(quantity["unit"]):
        raise _bad(f"{path}.unit", f"is {quantity['unit']!r}, which is not a unit such as usd, usd/share or m^2")
    if quantity.get("value") is not None and not _is_number(quantity["value"]):
        raise _bad(f"{path}.value", 'is not a number such as 12, "0.50", "3/4" or "1%", in at most 60 characters')
    return str(quantity["id"])


def _is_text(value: object) -> bool:
    return isinstance(value, str) and 0 < len(value) <= 200 and value.isprintable()


def _is_number(value: object) -> bool:
    if isinstance(value, str):
        return len(value) <= LIMIT and bool(_VALUE.fullmatch(value))
    return (type(value) is int and abs(value) < 10**LIMIT) or (type(value) is float and math.isfinite(value))


def _relation(item: object, path: str, declared: set[str]) -> None:
    if not isinstance(item, dict) or not _is_text(item.get("kind")):
        raise _bad(f"{path}.kind", f"must be one of {', '.join(FIELDS)}")
    # Any other kind is well formed. The readers report that they cannot read it.
    if item["kind"] not in FIELDS:
        return
    relation = _fields(item, path, ("kind", *FIELDS[item["kind"]]), ())
    for field in FIELDS[item["kind"]]:
        if field in ("terms", "factors"):
            for index, name in enumerate(_items(relation[field], f"{path}.{field}", 2)):
                _reference(name, f"{path}.{field}[{index}]", declared)
        elif field != "direction":
            _reference(relation[field], f"{path}.{field}", declared)
        elif relation[field] not in ("more", "less"):
            raise _bad(f"{path}.direction", 'must be "more" or "less"')


def _fields(item: object, path: str, required: tuple[str, ...], optional: tuple[str, ...]) -> Mapping[str, Any]:
    if not isinstance(item, dict):
        raise _bad(path, "must be an object")
    for field in item:
        if field not in required + optional:
            raise _bad(f"{path}.{field}", f"is not one of {', '.join(required + optional)}")
    for field in required:
        if field not in item:
            raise _bad(f"{path}.{field}", "is missing")
    return item


def _items(value: object, path: str, least: int) -> list[object]:
    if not isinstance(value, list) or not least <= len(value) <= LIMIT:
        raise _bad(path, f"must be a list of {least} to {LIMIT} items")
    return value


def _reference(name: object, path: str, declared: set[str]) -> None:
    if not isinstance(name, str) or name not in declared:
        raise _bad(path, f"is {name!r}, which is not the id of a quantity")


def _bad(path: str, fault: str) -> BadInput:
    return BadInput("bad-problem", f"`{path}` {fault}", "Mend that field; docs/structured-lane.md has the format.")
