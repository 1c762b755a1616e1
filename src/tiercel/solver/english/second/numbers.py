"""N, MONEY and PART."""

import re
from fractions import Fraction

from tiercel.solver.english.second.patterns import Match, Parser, Readings, Rule, either, form
from tiercel.solver.english.second.syntax import MONEY, Amount, Number, Thing
from tiercel.solver.english.vocabulary import WORDS, singular

_CARDINALS: dict[str, int] = WORDS["numbers"]
_DENOMINATORS: dict[str, int] = {word + s: size for word, size in WORDS["fractions"].items() for s in ("", "s")}
NUMBER_WORDS = frozenset({*_CARDINALS, *_DENOMINATORS})


def _below_hundred(word: str) -> int | None:
    tens, hyphen, ones = word.partition("-")
    value = _CARDINALS.get(tens, 100)
    if not hyphen:
        return value if value < 100 else None
    return value + _CARDINALS[ones] if 20 <= value < 100 and 0 < _CARDINALS.get(ones, 0) < 10 else None


def _spelled(parser: Parser, at: int, scales: tuple[str, ...]) -> tuple[int, int] | None:
    """The longest number in words that uses only these scales, largest first, and where it ends."""
    if not scales:
        value = _below_hundred(parser.word(at))
        return None if value is None else (value, at + 1)
    scale, smaller = scales[0], scales[1:]
    head = (1, at + 1) if (parser.word(at), parser.word(at + 1)) == ("a", scale) else _spelled(parser, at, smaller)
    if head is None or parser.word(head[1]) != scale:
        return head
    end = head[1] + 1
    rest, end = _spelled(parser, end + (parser.word(end) == "and"), smaller) or (0, end)
    return head[0] * _CARDINALS[scale] + rest, end


def _in_words(parser: Parser, at: int) -> Readings:
    if found := _spelled(parser, at, ("million", "thousand", "hundred")):
        yield Fraction(found[0]), found[1]


def _in_digits(parser: Parser, at: int) -> Readings:
    if re.fullmatch(r"[0-9][0-9,.]*", parser.word(at)):
        yield Fraction(parser.word(at).replace(",", "")), at + 1


def _fraction(parser: Parser, at: int) -> Readings:
    if written := re.fullmatch(r"([0-9]+)/(0*[1-9][0-9]*)", parser.word(at)):
        yield Fraction(int(written[1]), int(written[2])), at + 1
    above, hyphen, below = parser.word(at).rpartition("-")
    if not hyphen:
        above, below = below, parser.word(at + 1)
    numerator = 1 if above in ("a", "an") else _below_hundred(above)
    if numerator is not None and below in _DENOMINATORS:
        yield Fraction(numerator, _DENOMINATORS[below]), at + (1 if hyphen else 2)


def _constant(match: Match, value: Fraction | int) -> Number:
    return Number(Fraction(value), match.span)


RULES: dict[str, Rule] = {
    "DIGITS": _in_digits,
    "CARDINAL": either(_in_digits, _in_words),
    "FRACTION": _fraction,
    "N": either(
        form("CARDINAL dozen", lambda match: _constant(match, match.cardinal * 12)),
        form("CARDINAL", lambda match: _constant(match, match.cardinal)),
        form("a dozen", lambda match: _constant(match, 12)),
        form("half a dozen", lambda match: _constant(match, 6)),
    ),
    # An N that a noun follows.
    "COUNT": either(form("N", lambda match: match.n), form("a | an", lambda match: _constant(match, 1))),
    "CURRENCY": form("dollar | dollars | cent | cents", lambda match: singular(match.words[0])),
    "MONEY": either(
        form("$ DIGITS", lambda match: Amount(_constant(match, match.digits), Thing(MONEY, "dollar"))),
        form("COUNT CURRENCY", lambda match: Amount(match.count, Thing(MONEY, match.currency))),
    ),
    "PERCENT": form("CARDINAL (% | percent)", lambda match: _constant(match, match.cardinal / 100)),
    "HALF": form("half", lambda match: _constant(match, Fraction(1, 2))),
    "TWICE": form("twice", lambda match: _constant(match, 2)),
    "DOUBLE": form("double", lambda match: _constant(match, 2)),
    "PART": either(
        form("part=PERCENT | part=HALF", lambda match: match.part),
        form("FRACTION", lambda match: _constant(match, match.fraction)),
    ),
    "FACTOR": form("n=TWICE | n=HALF | N times", lambda match: match.n),
}
