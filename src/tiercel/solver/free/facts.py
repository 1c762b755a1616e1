"""Numbers that a text leans on without stating them, each tied to the word that calls for it."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from tiercel.solver.free.words import Word, stem, stems_of


class Fact(NamedTuple):
    """`value` of `unit` make one `per`. `at` is the word that calls for it, if any does."""

    name: str
    value: Fraction
    unit: str = ""
    per: str = ""
    at: int | None = None


_TABLE = """60 second minute, 60 minute hour, 3600 second hour, 24 hour day, 7 day week, 30 day month, 365 day year,
4 week month, 52 week year, 12 month year, 10 year decade, 100 year century, 12 inch foot, 3 foot yard,
5280 foot mile, 100 centimeter meter, 1000 meter kilometer, 1000 gram kilogram, 16 ounce pound, 2000 pound ton,
1000 milliliter liter, 4 quart gallon, 8 pint gallon, 100 cent dollar"""
_CONVERSIONS = [(Fraction(value), unit, per) for value, unit, per in map(str.split, _TABLE.split(","))]
_TAKEN_FOR_GRANTED = (("day", "week"), ("month", "year"))
_COINS = {"quarter": 25, "dime": 10, "nickel": 5, "penny": 1}
_DAYS = stems_of("monday tuesday wednesday thursday friday saturday sunday weekday weekend night morning")
_TWO = stems_of(
    "both pair couple twin parent weekend round back return perimeter between together equally second other same split"
)
MEASURES = frozenset(stem(name) for _, unit, per in _CONVERSIONS for name in (unit, per))


def facts(words: Sequence[Word], asked: Sequence[int]) -> Iterator[Fact]:
    place = {word.stem: at for at, word in enumerate(words)}
    if days := _DAYS & place.keys():
        place.setdefault("day", max(place[day] for day in days))
    if "cent" in place:
        place.setdefault("dollar", place["cent"])
    for value, unit, per in _CONVERSIONS:
        if stem(per) in place and (stem(unit) in place or (unit, per) in _TAKEN_FOR_GRANTED):
            yield Fact(f"{unit} per {per}", value, stem(unit), stem(per), place[stem(per)])
    for coin, cents in _COINS.items():
        if stem(coin) in place and ("dollar" in place or "cent" in place or stem("money") in place):
            unit, value = ("dollar", Fraction(cents, 100)) if "cent" not in place else ("cent", Fraction(cents))
            yield Fact(f"{unit} per {coin}", value, unit, stem(coin), place[stem(coin)])
    if weekdays := [place[day] for day in (stem("weekday"), stem("friday")) if day in place]:
        yield Fact("weekday per week", Fraction(5), "day", "week", weekdays[0])
    if percent := [at for at in asked if words[at].stem.startswith("percent")]:
        yield Fact("percent in a whole", Fraction(100), at=percent[0])
    yield Fact("a whole", Fraction(1))
    twos = [at for at, word in enumerate(words) if word.stem in _TWO or _joins_names(words, at)]
    yield Fact("two of them", Fraction(2), at=twos[0] if twos else None)
    yield from _listed(words)


def _joins_names(words: Sequence[Word], at: int) -> bool:
    return words[at].text == "and" and 0 < at < len(words) - 1 and words[at - 1].capital and words[at + 1].capital


def _listed(words: Sequence[Word]) -> Iterator[Fact]:
    """How many things the longest list names: "Ann, Bill and Cate" are three."""
    longest, end, commas = 3, None, 0
    for at, word in enumerate(words):
        if word.text == "and" and commas:
            length = commas + 1 + (words[at - 1].text != ",")
            if length >= longest:
                longest, end = length, at
        commas = 0 if word.text in (".", "?", "and") else commas + (word.text == ",")
    yield Fact("three of them", Fraction(3), at=end if longest == 3 else None)
    if longest > 3:
        yield Fact("things listed", Fraction(longest), at=end)
