"""Numbers as people write them: digits, fractions, percentages and words."""

import unicodedata
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from tiercel.solver.free.words import Word

Kind = Literal["count", "money", "percent", "fraction", "factor", "group", "fact", "implied"]

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_CARDINALS = {word: n for n, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7, "eighth": 8}
_PARTS |= {"ninth": 9, "tenth": 10, "twelfth": 12, "twentieth": 20}
_FACTORS = {"twice": 2, "doubl": 2, "thric": 3, "twic": 2, "tripl": 3, "quadrupl": 4}
_GROUPS = {"dozen": 12}
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")


class Numeral(NamedTuple):
    value: Fraction
    kind: Kind
    first: int
    last: int


def numerals(words: Sequence[Word]) -> Iterator[Numeral]:
    texts = [word.text for word in words] + [""] * 6
    at = 0
    while at < len(words):
        found = _numeral(texts, at, words[at].stem)
        if found and not (texts[at + 1] in _ORDINAL_ENDINGS and words[at].end == words[at + 1].start):
            yield found
        at = found.last + 1 if found else at + 1


def digits(text: str) -> Fraction | None:
    plain = text.replace(",", "")
    return Fraction(plain) if plain.isascii() and plain.replace(".", "", 1).isdigit() and len(plain) < 40 else None


def _numeral(texts: list[str], at: int, stem: str) -> Numeral | None:
    if stem in _FACTORS:
        return Numeral(Fraction(_FACTORS[stem]), "factor", at, at)
    if stem in _GROUPS:
        return Numeral(Fraction(_GROUPS[stem]), "group", at, at)
    found = _fraction(texts, at) or _whole(texts, at)
    if not found:
        return None
    value, kind, _, last = found
    # A mixed number: "1 1/2", "two and a half".
    joined = last + 1 + (texts[last + 1 : last + 4] == ["and", "a", "half"])
    if kind == "count" and texts[joined] not in ("a", "half") and (part := _fraction(texts, joined)):
        value, last = value + part.value, part.last
    elif kind == "count" and joined > last + 1:
        value, last = value + Fraction(1, 2), joined + 1
    if texts[last + 1] in ("%", "percent"):
        return Numeral(value / 100, "percent", at, last + 1)
    if texts[at - 1] in ("$", "€", "£") or texts[last + 1] in ("$", "dollars", "dollar"):
        return Numeral(value, "money", at, last)
    return Numeral(value, "factor" if texts[last + 1] == "times" else kind, at, last)


def _fraction(texts: list[str], at: int) -> Numeral | None:
    word = texts[at]
    if len(word) == 1 and "VULGAR" in unicodedata.name(word, ""):
        return Numeral(Fraction(unicodedata.numeric(word)).limit_denominator(10), "fraction", at, at)
    if texts[at + 1] == "/" and (top := digits(word)) and (bottom := digits(texts[at + 2])):
        return Numeral(top / bottom, "fraction", at, at + 2)
    if word in ("half", "halved", "halves", "halfway"):
        return Numeral(Fraction(1, 2), "fraction", at, at)
    count = 1 if word in ("a", "an") else _CARDINALS.get(word)
    last = at + 1 + (texts[at + 1] == "-")
    parts = _PARTS.get(texts[last].removesuffix("s"))
    # "Three quarters" are coins, unless they are of something.
    coins = parts == 4 and texts[last][0] == "q" and last == at + 1 and texts[last + 1] not in ("of", "as", "the")
    return Numeral(Fraction(count, parts), "fraction", at, last) if count and parts and not coins else None


def _whole(texts: list[str], at: int) -> Numeral | None:
    word, last = texts[at], at
    value = digits(word)
    if value is None and word in _TENS:
        value, ones = Fraction(_TENS[word]), at + 1 + (texts[at + 1] == "-")
        if 0 < _CARDINALS.get(texts[ones], 0) < 10:
            value, last = value + _CARDINALS[texts[ones]], ones
    elif value is None:
        if word not in _CARDINALS and word not in _SCALES:
            return None
        value = Fraction((_CARDINALS | _SCALES)[word])
    while texts[last + 1] in _SCALES:
        value, last = value * _SCALES[texts[last + 1]], last + 1
    follows = last + 1 + (texts[last + 1] == "and")
    if texts[last] in _SCALES and texts[follows] in _CARDINALS | _TENS and (rest := _whole(texts, follows)):
        value, last = value + rest.value, rest.last
    return Numeral(value, "count", at, last)
