"""The first reader: it compiles each operation, by rule, into an exact graph."""

import re
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from tiercel.base.canonical import identity
from tiercel.trust.structure import Quantity, Relation, Structure, build, exact

# For each kind and direction, what it compiles to: (relation, the fields that are its operands, its result's field).
RULES: dict[tuple[str, str | None], list[tuple[str, tuple[str, ...], str | None]]] = {
    ("add", None): [("sum", ("terms",), "result")],
    ("subtract", None): [("sum", ("result", "subtrahend"), "minuend")],
    ("transfer", None): [
        ("sum", ("giver_after", "amount"), "giver_before"),
        ("sum", ("receiver_before", "amount"), "receiver_after"),
    ],
    ("multiply", None): [("product", ("factors",), "result")],
    ("divide", None): [("product", ("result", "divisor"), "dividend"), ("nonzero", ("divisor",), None)],
    ("apply_rate", None): [("product", ("rate", "amount"), "result")],
    ("compare_additive", "more"): [("sum", ("reference", "by"), "subject")],
    ("compare_additive", "less"): [("sum", ("subject", "by"), "reference")],
    ("compare_multiplicative", "more"): [("product", ("reference", "factor"), "subject")],
    ("compare_multiplicative", "less"): [
        ("product", ("subject", "factor"), "reference"),
        ("nonzero", ("factor",), None),
    ],
}
_KINDS = {kind for kind, _ in RULES}
_FACTOR = re.compile(r"([*/]?)([a-z_]+|1)(?:\^(-?[0-9]+))?")


def read(problem: Mapping[str, Any]) -> Structure:
    quantities = [_quantity(declared, index) for index, declared in enumerate(problem["quantities"])]
    units = {quantity.name: quantity.unit for quantity in quantities}
    relations: list[Relation] = []
    unsupported: list[str] = []
    for index, operation in enumerate(problem["relations"]):
        if operation["kind"] not in _KINDS:
            unsupported.append(f"kind:{operation['kind']}")
            continue
        compiled = _compile(operation, f"relations/{index}")
        if not all(_fits(relation, units) for relation in compiled):
            unsupported.append(f"units:{index}")
        relations += compiled
    return build(identity(problem), quantities, relations, problem.get("target"), unsupported)


def _quantity(declared: Mapping[str, Any], index: int) -> Quantity:
    value = declared.get("value")
    return Quantity(
        name=declared["id"],
        value=None if value is None else exact(_number(str(value))),
        unit=_unit(declared.get("unit", "1")),
        entity=declared.get("entity", ""),
        source=f"quantities/{index}",
    )


def _number(text: str) -> Fraction:
    return Fraction(text[:-1]) / 100 if text.endswith("%") else Fraction(text)


def _unit(text: str) -> str:
    powers: Counter[str] = Counter()
    for sign, name, power in _FACTOR.findall(text.lower().replace(" ", "")):
        if name != "1":
            powers[name] += int(power or 1) * (-1 if sign == "/" else 1)
    return "*".join(name if power == 1 else f"{name}^{power}" for name, power in sorted(powers.items()) if power)


def _compile(operation: Mapping[str, Any], source: str) -> list[Relation]:
    compiled = []
    for kind, fields, result in RULES[operation["kind"], operation.get("direction")]:
        operands = tuple(name for field in fields for name in _names(operation[field]))
        if result is None:
            compiled.append(Relation(kind, operands, None, source, obligation=True))
        else:
            compiled.append(Relation(kind, operands, operation[result], source, symmetric=True))
    return compiled


def _names(field: str | list[str]) -> list[str]:
    return [field] if isinstance(field, str) else field


def _fits(relation: Relation, units: Mapping[str, str]) -> bool:
    if relation.result is None:
        return True
    operands = [units[name] for name in relation.operands]
    if relation.kind == "sum":
        return all(unit == units[relation.result] for unit in operands)
    return _unit("*".join(operands)) == units[relation.result]
