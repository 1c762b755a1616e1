"""A word problem as equations: what each reader builds. See docs/controlled-english.md."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Literal

from msgspec import Struct

# From the first character of some words to just past their last.
Span = tuple[int, int]


class Unreadable(Exception):
    """The text is outside the language. The message quotes the words at which reading stopped."""


class MissingConversion(Unreadable):
    """The text could be read if its two arguments, both units, were known to convert."""


class Given(Struct, frozen=True):
    """A number in the text, or with no value the word `some`. Spans are shown, and never compared."""

    value: Fraction | None
    span: Span
    unit: str = ""
    per: str = ""
    counted: bool = False
    # These three are set only for the plain amounts of states and events: they decide what may be excused.
    role: Literal["", "state", "event"] = ""
    owners: tuple[str, ...] = ()
    thing: str = ""


class Unknown(Struct, frozen=True):
    """A quantity that equations speak of. Its name is the reader's own, and is shown in the derivation."""

    name: str
    counted: bool = False


class Operation(Struct, frozen=True):
    """`add` and `multiply` take one operand or more, `floor` and `ceiling` one, and the others two."""

    kind: Literal["add", "subtract", "multiply", "divide", "distance", "floor", "ceiling"]
    operands: tuple["Expression", ...]


# A bare Fraction is a constant of the language, such as the two sides of a round trip.
Expression = Given | Unknown | Operation | Fraction


class Equation(Struct, frozen=True):
    left: Unknown
    right: Expression
    span: Span


class Condition(Struct, frozen=True):
    """Something that must hold for the reading to be right."""

    left: Expression
    kind: Literal["equals", "exceeds"]
    right: Expression


class Question(Struct, frozen=True):
    answer: Expression
    span: Span
    # The unit asked for: empty for a plain number, `%` for a percentage, None for whichever the answer has.
    unit: str | None = ""
    counted: bool = False
    owners: tuple[str, ...] = ()
    thing: str = ""
    # It asks what the owners hold; it says `in total` or the like.
    holding: bool = False
    total: bool = False


class Problem(Struct, frozen=True):
    givens: tuple[Given, ...]
    equations: tuple[Equation, ...]
    question: Question
    conditions: tuple[Condition, ...] = ()


def leaves(expression: Expression) -> Iterator[Given | Unknown]:
    if isinstance(expression, Operation):
        for operand in expression.operands:
            yield from leaves(operand)
    elif not isinstance(expression, Fraction):
        yield expression
