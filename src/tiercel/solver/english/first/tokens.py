"""Words with their places, each tagged for the templates.

A reserved word is itself and an open word is `~word`. A numeral is a sign and its index among the tokens:
`#` a number, `$` money, `%` a part, `*` twice, `?` some, `@` a or an.
"""

import re
from fractions import Fraction
from typing import NamedTuple

from tiercel.solver.english.problem import Span, Unreadable
from tiercel.solver.english.vocabulary import WORDS, singular

NUMBERS: dict[str, int] = WORDS["numbers"]
RESERVED = frozenset(WORDS["reserved"].split()) | {",", ".", "?", "'s"}

_DIGITS = r"(?:[0-9]{1,3}(?:,[0-9]{3}){1,4}(?![0-9])|[0-9]{1,15})(?:\.[0-9]{1,9})?"
_WORD = re.compile(
    rf"(?:Mrs?|Ms|Dr)\.? [A-Z][a-z]+|[0-9]{{1,3}}/[1-9][0-9]{{0,2}}(?![0-9])|\$?{_DIGITS}%?"
    r"|['\u2019]s\b|[^\W\d_]+(?:-[^\W\d_]+)*|\S"
)


class Token(NamedTuple):
    word: str
    span: Span
    sign: str = ""
    value: Fraction | None = None
    # `dollar` or `cent` for money, `%` for a part that was written as a percentage.
    unit: str = ""


def tokenise(text: str) -> list[Token]:
    words = [
        piece for found in _WORD.finditer(text) for piece in _pieces(found[0].replace("\u2019", "'"), found.span())
    ]
    tokens: list[Token] = []
    start = 0
    while start < len(words):
        token, start = _next(words, start)
        tokens.append(token)
    return tokens


def tag(token: Token, index: int) -> str:
    if token.sign:
        return f"{token.sign}{index}"
    return (
        token.word.lower() if token.word.lower() in RESERVED else "~" + token.word.replace(". ", " ").replace(" ", ".")
    )


def _pieces(word: str, span: Span) -> list[Token]:
    """`twenty-five` and `two-thirds` are two words."""
    parts = word.lower().split("-")
    if len(parts) == 2 and parts[0] in NUMBERS and (parts[1] in NUMBERS or singular(parts[1]) in WORDS["fractions"]):
        return [Token(part, span) for part in parts]
    return [Token(word, span)]


def _next(words: list[Token], start: int) -> tuple[Token, int]:
    ahead = [token.word.lower() for token in words[start : start + 16]] + ["", ""]
    sign, value, unit, length = _numeral(ahead)
    first = words[start]
    if not sign and not (first.word[0].isalpha() or first.word in RESERVED):
        raise Unreadable(f"cannot read {first.word!r}")
    return Token(first.word, (first.span[0], words[start + length - 1].span[1]), sign, value, unit), start + length


def _numeral(words: list[str]) -> tuple[str, Fraction | None, str, int]:
    """The sign, value and unit of the numeral that the words start with, and how many words it takes."""
    first = words[0]
    if words[:3] == ["half", "a", "dozen"]:
        return "#", Fraction(6), "", 3
    if first in ("half", "twice", "double", "some"):
        return {"half": ("%", Fraction(1, 2), "", 1), "some": ("?", None, "", 1)}.get(first, ("*", Fraction(2), "", 1))
    if re.fullmatch(r"[0-9]+/[0-9]+", first):
        return "%", Fraction(first), "", 1
    if found := re.fullmatch(rf"\$({_DIGITS})|({_DIGITS})%", first):
        value = Fraction((found[1] or found[2]).replace(",", ""))
        return ("$", value, "dollar", 1) if found[1] else ("%", value / 100, "%", 1)
    value, length = _number(words)
    if not length:
        return "", None, "", 1
    after = words[length]
    if after == "dozen":
        return "#", value * 12, "", length + 1
    if after == "percent":
        return "%", value / 100, "%", length + 1
    if singular(after) in ("dollar", "cent"):
        return "$", value, singular(after), length + 1
    if singular(after) in WORDS["fractions"] and not first[0].isdigit():
        return "%", value / WORDS["fractions"][singular(after)], "", length + 1
    return "@" if length == 1 and first in ("a", "an") else "#", value, "", length


def _number(words: list[str]) -> tuple[Fraction, int]:
    if re.fullmatch(_DIGITS, words[0]):
        return Fraction(words[0].replace(",", "")), 1
    total, length, largest = 0, 0, 10**9
    while True:
        joined = 1 if total and words[length] == "and" else 0
        group, size = _hundreds(words[length + joined :], leading=not total)
        scale = NUMBERS.get(words[length + joined + size], 0)
        if not size:
            return Fraction(total), length
        if not 1000 <= scale < largest:
            return Fraction(total + group), length + joined + size
        total, length, largest = total + group * scale, length + joined + size + 1, scale
        words = [*words, "", ""]


def _hundreds(words: list[str], leading: bool) -> tuple[int, int]:
    words = [*words, "", "", "", ""]
    value, length = (1, 1) if leading and words[0] in ("a", "an") else _tens(words)
    if not length or words[length] != "hundred":
        return value, length
    joined = 1 if words[length + 1] == "and" else 0
    rest, size = _tens(words[length + 1 + joined :])
    return value * 100 + rest, length + 1 + (joined + size if size else 0)


def _tens(words: list[str]) -> tuple[int, int]:
    first, second = (NUMBERS.get(word, 100) for word in words[:2])
    if first >= 100:
        return 0, 0
    return (first + second, 2) if first >= 20 and 0 < second < 10 else (first, 1)
