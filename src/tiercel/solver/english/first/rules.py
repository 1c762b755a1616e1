"""The templates of clauses and questions, in the order in which they are tried."""

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from tiercel.solver.english.first.templates import VERBS, Parts, match, plain
from tiercel.solver.english.first.world import World

_T = TypeVar("_T")
Meaning = Callable[[World, Parts], _T]


class Rules(Generic[_T]):
    def __init__(self) -> None:
        self._rules: list[tuple[str, Meaning[_T]]] = []

    def on(self, *templates: str) -> Callable[[Meaning[_T]], Meaning[_T]]:
        def register(meaning: Meaning[_T]) -> Meaning[_T]:
            self._rules += [(template, meaning) for template in templates]
            return meaning

        return register

    def find(self, tagged: str) -> tuple[Meaning[_T], Parts] | None:
        return next(self.matches(tagged), None)

    def matches(self, tagged: str) -> Iterator[tuple[Meaning[_T], Parts]]:
        for template, meaning in self._rules:
            if parts := match(template, tagged):
                yield meaning, _Captures(parts)


class _Captures(dict[str, str]):
    """Templates that share a meaning need not have the same captures."""

    def __missing__(self, name: str) -> str:
        return ""


def verb_of(tagged: str) -> tuple[str, str]:
    """A verb's class, and the name under which its deeds are recorded."""
    kind, name = VERBS[plain(tagged)]
    return kind, kind if kind in ("have", "spend", "buy", "sell") else name
