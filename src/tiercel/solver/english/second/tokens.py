"""Text cut into sentences of words, numbers and marks."""

import re
from typing import NamedTuple

from tiercel.solver.english.problem import Unreadable

_TOKEN = re.compile(
    r"""
      (?i:mrs|mr|ms|dr)\.
    | \$(?=[0-9])
    | (?: [0-9]+/[0-9]+ | (?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)? ) (?![\w$])
    | [^\W\d_]+(?:-[^\W\d_]+)* (?![\w$])
    | (?<=\w)['\u2019][sS]\b
    | [%,.?](?![0-9])
    """,
    re.VERBOSE,
)


class Token(NamedTuple):
    text: str
    start: int
    end: int

    @property
    def word(self) -> str:
        return self.text.lower().replace("\u2019", "'")


def sentences(text: str) -> list[list[Token]]:
    """Each keeps its closing mark."""
    found: list[list[Token]] = [[]]
    at = 0
    while at < len(text):
        if text[at].isspace():
            at += 1
            continue
        match = _TOKEN.match(text, at)
        if match is None:
            raise Unreadable(f"reading stopped at {text[at : at + 20]!r}")
        found[-1].append(Token(match[0], at, match.end()))
        if match[0] in (".", "?"):
            found.append([])
        at = match.end()
    return [sentence for sentence in found if sentence]
