"""What phrases are read as, before the story gives them a meaning."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from tiercel.solver.english.problem import Span
from tiercel.solver.english.second.patterns import Match, Rule, form

MONEY = "money"
Arithmetic = Literal["add", "subtract", "multiply", "divide"]


class Number(NamedTuple):
    value: Fraction | None  # None for `some`.
    span: Span


class Verb(NamedTuple):
    kind: str  # Its class in words.toml.
    name: str


class Mention(NamedTuple):
    kind: Literal["name", "noun", "speaker", "pronoun"]
    text: str


class Thing(NamedTuple):
    """A noun, a unit, both or neither."""

    noun: str = ""
    unit: str = ""
    contents: str = ""  # The pens of `3 boxes of pens`.


class Amount(NamedTuple):
    number: Number
    thing: Thing
    further: bool = False  # It says `more` or `another`.


class Packed(NamedTuple):
    number: Number
    group: str
    inner: Amount


class Portion(NamedTuple):
    part: Number | None
    noun: str  # Empty for `them`, `it` and `the rest`.
    remaining: bool


class Comparison(NamedTuple):
    number: Number
    kind: Arithmetic
    proportional: bool  # The number is a part or a factor, and so has no unit.
    thing: Thing
    other: Mention | Thing


Item = Amount | Packed | Portion | Comparison


class Name(NamedTuple):
    key: str
    term: str = ""
    result: str = ""
    priced: str = ""  # The pen of `the price of a pen`.
    version: str = ""
    possessor: Mention | None = None
    multiplied: bool = False  # It stands beside `times`.


class Figure(NamedTuple):
    """A number in a VALUE."""

    number: Number
    noun: str = ""
    per: str = ""
    percent: bool = False


class Calculation(NamedTuple):
    kind: Arithmetic
    left: "Value"
    right: "Value"
    is_part: bool = False  # It is `PART of ATOM`.


Value = Name | Figure | Calculation


class Asked(NamedTuple):
    """A MANY: the things asked about, and the unit of the answer."""

    things: tuple[Thing, ...]
    unit: str | None


class Clause(NamedTuple):
    """Some words, and the function that tells them to a story or asks them of it.

    A question's function may return None, which leaves the words to the next pattern that covers them.
    """

    meaning: Callable[..., Any]
    match: Match


def state(pattern: str, meaning: Callable[..., None]) -> Rule:
    return form(f"[OPENER [,]] {pattern}", lambda match: Clause(meaning, match))


def event(pattern: str, meaning: Callable[..., None]) -> Rule:
    return form(f"[(OPENER | TIME) [,]] {pattern} [TIME]", lambda match: Clause(meaning, match))


def question(pattern: str, meaning: Callable[..., Any]) -> Rule:
    return form(f"{pattern} [ENDING] [ENDING]", lambda match: Clause(meaning, match))


def is_percentage(value: Value | None) -> bool:
    return isinstance(value, Figure) and value.percent


def is_money(value: Value | None) -> bool:
    return isinstance(value, Figure) and value.noun in ("dollar", "cent") and not value.per


def direction(word: str) -> Arithmetic:
    return "add" if word in ("more", "above", "plus") else "subtract"
