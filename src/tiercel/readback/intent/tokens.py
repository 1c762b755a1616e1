"""Text to tokens. Numbers in words become numbers; only layout and a few silent words leave no token."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from tiercel.base.errors import Refused

LONGEST_TEXT = 4000
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_SMALL = {word: value for value, word in enumerate(f"{_UNITS} seventeen eighteen nineteen".split())}
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000}
# These change no fact wherever they stand.
_SILENT = frozenset(["the", "its", "their", "automatically", "simultaneously", "actually", "promptly"])
_PLAIN = str.maketrans("\u2018\u2019\u2212\u00d7\u00a2\u2011\ufeff", "''-xc- ")
_SIGNS = {"\u2265": ">=", "\u2264": "<=", "\u2192": "->", "=>": "->", "&": "and", "@": "at", "%": "percent"}
_TOKEN = re.compile(
    r"""(?P<stop>^[ \t]*(?:[-*\u2022]|\d\d?[.)])[ \t]+|[;!|\u2022]|\.(?![0-9])|(?<=[a-z%])\.|\n[ \t\r]*(?=\n))
      | (?P<layout>[\s:"`\u201c\u201d]|\*\*|(?<=s)'(?!\w)|(?<=\w)-(?=[a-z]))
      | (?P<word>\d{4}-\d\d-\d\d|\d\d?:\d\d(?::\d\d)?(?!\d)|[ap]\.m\b|p[&/]l\b|tp[123]\b(?!\.\d)
          |[a-z]+(?:'(?!s\b)[a-z]+)?|'s\b|[<>=!]=|[-=]>)
      | (?P<range>[\d.]*\d[-\u2013]\d)
      | (?P<number>[1-9]\d{0,2}(?:,\d{3}){1,3}(?!\d)(?:\.\d+)?|\d*\.\d+|\d+)
      | (?P<dash>[\u2014\u2013](?![\d$.])|-+(?![\d$.]))
      | (?P<sign>.)""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE | re.ASCII | re.DOTALL,
)


@dataclass(frozen=True, slots=True)
class Token:
    word: str
    start: int
    end: int
    value: Decimal | None = None


def unreadable(why: str) -> Refused:
    return Refused(
        "unreadable-intent",
        f"the intent cannot be read: {why}",
        'State each fact once and plainly, such as "Buy two at-the-money calls when price is above VWAP. Risk 1R."',
    )


def tokenise(text: str) -> list[Token]:
    if len(text) > LONGEST_TEXT:
        raise unreadable(f"it has {len(text)} characters, and the limit is {LONGEST_TEXT}")
    tokens = []
    for match in _TOKEN.finditer(text.translate(_PLAIN)):
        kind, word = match.lastgroup, match.group().lower()
        if kind == "number" and len(word) <= 16:
            tokens.append(Token("#", *match.span(), Decimal(word.replace(",", ""))))
        elif kind != "layout":
            word = {"stop": ".", "dash": "--", "range": "?"}.get(str(kind)) or _SIGNS.get(word, word)
            tokens.append(Token(word.replace(".m", "m"), *match.span()))
    return [token for token in _join_numbers(tokens, text) if token.word not in _SILENT]


def _join_numbers(tokens: list[Token], text: str) -> list[Token]:
    joined, index = [], 0
    while index < len(tokens):
        value, end = _spelled(tokens, index, text)
        token = tokens[index]
        joined.append(
            token if end == index else replace(token, word="#", end=tokens[end - 1].end, value=Decimal(value))
        )
        index = max(end, index + 1)
    return joined


def _spelled(tokens: list[Token], start: int, text: str) -> tuple[int, int]:
    """The longest number in words from `start`, and where it ends."""
    total, group, room, end = 0, 0, 100, start
    for index in range(start, len(tokens)):
        token, following = tokens[index], tokens[index + 1].word if index + 1 < len(tokens) else ""
        value = _SMALL.get(token.word, _TENS.get(token.word))
        # "Twenty five-delta puts" are twenty puts.
        hyphenated = text[token.end : token.end + 1] == "-" and text[token.start - 1] != "-"
        if index > start and hyphenated and following not in _SMALL:
            break
        if value is not None and value < room and (value or index == start):
            group, room = group + value, 10 if token.word in _TENS else 0
        elif token.word == "a" and index == start and following in _SCALES:
            group = 1
        elif token.word == "thousand" and group and not total:
            total, group, room = group * 1000, 0, 100
        elif token.word in ("hundred", "dozen") and 0 < group < 100:
            group, room = group * _SCALES[token.word], 100 if token.word == "hundred" else 0
        elif token.word == "and" and room == 100 and index > start and (following in _SMALL or following in _TENS):
            continue
        else:
            break
        end = index + 1
    return total + group, end
