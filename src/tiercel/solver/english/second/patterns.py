"""A backtracking matcher for patterns in the notation of the language's definition.

A word stands for itself, `[x]` is optional and `(x|y)` a choice. A word in capitals is a phrase, whose value is kept
under that word in lower case, or under `label` if written `label=PHRASE`. `label=(x|y)` keeps the words matched.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from tiercel.solver.english.problem import Span
from tiercel.solver.english.second.tokens import Token
from tiercel.solver.english.vocabulary import Units

# The ways to read a phrase from one place, best first: each is a value and the place after it.
Readings = Iterable[tuple[Any, int]]
Rule = Callable[["Parser", int], Readings]
_Captures = dict[str, Any]
_Step = Callable[["Parser", int, _Captures], Iterable[tuple[_Captures, int]]]


class Match:
    """The captures of a pattern, as attributes. One that was left out is None."""

    def __init__(self, captures: _Captures, tokens: Sequence[Token]) -> None:
        self._captures = captures
        self.words = [token.word for token in tokens]
        self.span: Span = (tokens[0].start, tokens[-1].end) if tokens else (0, 0)

    def __getattr__(self, label: str) -> Any:
        return self._captures.get(label)

    def says(self, *phrases: str) -> bool:
        return any(f" {phrase} " in f" {' '.join(self.words)} " for phrase in phrases)


class Parser:
    """One sentence. A phrase is read once from each place, and only its best reading of each length is kept."""

    def __init__(self, tokens: Sequence[Token], rules: Mapping[str, Rule], units: Units, whole: Match) -> None:
        self.tokens, self.units, self._rules = tokens, units, rules
        # The whole text, on which a few phrases depend.
        self.whole = whole
        self.furthest = 0
        self._words = [token.word for token in tokens]
        self._known: dict[tuple[str, int], dict[int, Any]] = {}

    def word(self, at: int) -> str:
        return self._words[at] if at < len(self._words) else ""

    def read(self, phrase: str, at: int) -> dict[int, Any]:
        """Each reading's value, under the place where it ends."""
        if (phrase, at) not in self._known:
            readings: dict[int, Any] = {}
            for value, end in self._rules[phrase](self, at):
                readings.setdefault(end, value)
            self.furthest = max(self.furthest, at, *readings)
            self._known[phrase, at] = readings
        return self._known[phrase, at]


def form(pattern: str, build: Callable[[Match], Any] = lambda match: " ".join(match.words)) -> Rule:
    """`build` gives the phrase's value, or None to turn the match down."""
    step = _choice(deque(re.findall(r"\w+=|[\[\]()|]|[^\s\[\]()|]+", pattern)))

    def rule(parser: Parser, at: int) -> Readings:
        for captures, end in step(parser, at, {}):
            if (value := build(Match(captures, parser.tokens[at:end]))) is not None:
                yield value, end

    return rule


def either(*rules: Rule) -> Rule:
    return lambda parser, at: (reading for rule in rules for reading in rule(parser, at))


def every(*rules: Rule) -> Rule:
    """Like `either`, but the value is a list of all the readings that cover the same words, best first."""

    def rule(parser: Parser, at: int) -> Readings:
        found: dict[int, list[Any]] = {}
        for value, end in either(*rules)(parser, at):
            found.setdefault(end, []).append(value)
        return [(values, end) for end, values in found.items()]

    return rule


def series(phrase: str, separator: str) -> Rule:
    """One phrase or several, as a tuple. Of two ways to cover the same words, the one with a later cut is kept."""

    def rule(parser: Parser, at: int) -> Readings:
        found: dict[int, tuple[Any, ...]] = {end: (value,) for end, value in parser.read(phrase, at).items()}
        for place in range(at + 1, len(parser.tokens)):
            for start in parser.read(separator, place) if place in found else ():
                found |= {end: (*found[place], value) for end, value in parser.read(phrase, start).items()}
        return [(values, end) for end, values in found.items()]

    return rule


def _choice(pieces: deque[str]) -> _Step:
    branches: list[list[_Step]] = [[]]
    while pieces and (piece := pieces.popleft()) not in ("]", ")"):
        if piece == "|":
            branches.append([])
        else:
            branches[-1].append(_element(piece, pieces))

    def step(parser: Parser, at: int, captures: _Captures) -> Iterator[tuple[_Captures, int]]:
        for branch in branches:
            states = [(captures, at)]
            for element in branch:
                states = [after for held, place in states for after in element(parser, place, held)]
            yield from states

    return step


def _element(piece: str, pieces: deque[str]) -> _Step:
    label = ""
    if piece.endswith("="):
        label, piece = piece[:-1], pieces.popleft()
    if piece == "[":
        inner = _choice(pieces)
        return lambda parser, at, held: [*inner(parser, at, held), (held, at)]
    if piece == "(":
        return _quoted(label, _choice(pieces)) if label else _choice(pieces)
    if piece.isupper():
        label = label or piece.lower()
        return lambda parser, at, held: [(held | {label: value}, end) for end, value in parser.read(piece, at).items()]
    return lambda parser, at, held: [(held, at + 1)] if parser.word(at) == piece else []


def _quoted(label: str, inner: _Step) -> _Step:
    return lambda parser, at, held: [
        (captures | {label: " ".join(map(parser.word, range(at, end)))}, end)
        for captures, end in inner(parser, at, held)
    ]
