"""The word lists and unit facts of words.toml. Both readers may use them; no grammar lives here."""

import tomllib
from collections.abc import Iterable
from fractions import Fraction
from importlib.resources import files
from typing import Any, NamedTuple

WORDS: dict[str, Any] = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))


class UnitFact(NamedTuple):
    """One `unit` is `size` of `of`. Both are singular, in lower case."""

    unit: str
    size: Fraction
    of: str


BUILT_IN = tuple(UnitFact(unit, Fraction(size), of) for unit, size, of in WORDS["units"]["facts"])
_UNCHANGED = frozenset(WORDS["unchanged"].split())


def singular(word: str) -> str:
    """A lower-case noun's one spelling."""
    if word in WORDS["plurals"]:
        return str(WORDS["plurals"][word])
    if word in _UNCHANGED or word.endswith("ss") or not word.endswith("s"):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word[:-1]


class Units:
    """Units fall into families, inside which any converts to any other."""

    def __init__(self, extra: Iterable[UnitFact] = ()) -> None:
        # Each unit's family, and its size in the unit that names the family.
        self._sizes: dict[str, tuple[str, Fraction]] = {}
        for fact in (*BUILT_IN, *extra):
            self._learn(fact)

    def family(self, unit: str) -> str | None:
        """The first unit of its family in the alphabet, or None for a noun that is no measure."""
        return self._sizes[unit][0] if unit in self._sizes else None

    def factor(self, unit: str, to: str) -> Fraction:
        """How many of `to` make one `unit`, which is of its family."""
        return Fraction(1) if unit == to else self._sizes[unit][1] / self._sizes[to][1]

    def _learn(self, fact: UnitFact) -> None:
        ours, our_size = self._sizes.setdefault(fact.unit, (fact.unit, Fraction(1)))
        theirs, their_size = self._sizes.setdefault(fact.of, (fact.of, Fraction(1)))
        if ours == theirs:
            # What is already known stands: a later fact cannot change it.
            return
        ratio = fact.size * their_size / our_size
        old, new, scale = (ours, theirs, ratio) if theirs < ours else (theirs, ours, 1 / ratio)
        for unit, (family, size) in self._sizes.items():
            if family == old:
                self._sizes[unit] = (new, size * scale)
