"""What an expression comes to, so that a reading can be doubted by its sizes. No answer is worked out here."""

import math
from collections.abc import Callable
from fractions import Fraction

from tiercel.solver.english.first.world import World
from tiercel.solver.english.problem import Expression, Given, Unknown

_OPERATIONS: dict[str, Callable[[list[Fraction]], Fraction | None]] = {
    "add": lambda values: sum(values, Fraction()),
    "multiply": lambda values: math.prod(values, start=Fraction(1)),
    "subtract": lambda values: values[0] - values[1],
    "distance": lambda values: abs(values[0] - values[1]),
    "divide": lambda values: values[0] / values[1] if values[1] else None,
    "floor": lambda values: Fraction(math.floor(values[0])),
    "ceiling": lambda values: Fraction(math.ceil(values[0])),
}
# Names that each multiply the last by itself would otherwise grow without bound.
_MOST_BITS = 512


def worth(world: World, expression: Expression | None) -> Fraction | None:
    """With money in dollars. None where it does not follow forwards from the numbers read so far."""
    definitions = {equation.left: equation.right for equation in world.equations}
    known: dict[Unknown, Fraction | None] = {}

    def value(each: Expression | None) -> Fraction | None:
        if each is None or isinstance(each, Fraction):
            return each
        if isinstance(each, Given):
            return each.value / 100 if each.value and each.unit == "cent" else each.value
        if isinstance(each, Unknown):
            if each not in known:
                # Set first, so that a name defined by itself has no value.
                known[each] = None
                known[each] = value(definitions.get(each))
            return known[each]
        values = [found for found in map(value, each.operands) if found is not None]
        result = _OPERATIONS[each.kind](values) if len(values) == len(each.operands) else None
        return None if result and (result.numerator * result.denominator).bit_length() > _MOST_BITS else result

    return value(expression)


def exceeds(world: World, left: Expression | None, right: Expression | None) -> bool:
    """False where either is not known."""
    ours, theirs = worth(world, left), worth(world, right)
    return ours is not None and theirs is not None and ours > theirs
