"""A derivation: exact arithmetic over a text's quantities."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

OPERATORS = "+-*/"
APPLY: dict[str, Callable[[Fraction, Fraction], Fraction]] = dict(
    zip(OPERATORS, (operator.add, operator.sub, operator.mul, operator.truediv), strict=True)
)


@dataclass(frozen=True, slots=True)
class Leaf:
    """One of the extraction's quantities."""

    index: int
    value: Fraction


# Steps compare by identity: a shared step is one step, however often it is used.
@dataclass(frozen=True, slots=True, eq=False)
class Step:
    operator: str
    left: "Term"
    right: "Term"
    value: Fraction


Term: TypeAlias = Leaf | Step


def combine(operator: str, left: Term, right: Term) -> Step:
    return Step(operator, left, right, APPLY[operator](left.value, right.value))


def steps(term: Term) -> list[Step]:
    """Each step once, after the steps that it needs."""
    found: dict[Step, None] = {}

    def visit(part: Term) -> None:
        if isinstance(part, Step) and part not in found:
            visit(part.left)
            visit(part.right)
            found[part] = None

    visit(term)
    return list(found)


def leaves(term: Term) -> list[int]:
    """The quantities used, once for each use."""
    operands = [operand for step in steps(term) for operand in (step.left, step.right)] or [term]
    return [operand.index for operand in operands if isinstance(operand, Leaf)]
