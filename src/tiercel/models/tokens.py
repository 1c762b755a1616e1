"""Counting tokens: with a real tokenizer where one is named, else with an estimate that errs high."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tiercel.base.errors import Unavailable
from tiercel.base.extras import needs
from tiercel.models.secrets import scrub

ESTIMATE = "estimate-v1"

# Many tokenizers give each digit a token, and another to the space before a number. Four characters a token, the
# usual rule, counts half of a screen of prices.
_PIECE = re.compile(r" ?(?:[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|[!-/:-@\[-`{-~])| {2,8}(?= )|[\x00-\x7f]")


@dataclass(frozen=True)
class Counter:
    """Call it with a text. `exact` is false for the estimate."""

    name: str
    exact: bool
    _count: Callable[[str], int]

    def __call__(self, text: str) -> int:
        return self._count(text)


def estimate(text: str) -> int:
    """A character outside ASCII counts as its bytes, the most that a byte-level tokenizer can make of it."""
    wide = len(text.encode(errors="replace")) - len(text.encode("ascii", errors="ignore"))
    return len(_PIECE.findall(text)) + wide


@cache
def counter(name: str | None = None) -> Counter:
    """`name` is a Hugging Face name, a folder or `tokenizer.json`, or a tiktoken encoding such as `o200k_base`."""
    if name is None or name in ("estimate", ESTIMATE):
        return Counter(ESTIMATE, False, estimate)
    with needs("hosted"):
        import tiktoken
        import tokenizers
    try:
        if name in tiktoken.list_encoding_names():
            encoding = tiktoken.get_encoding(name)
            return Counter(name, True, lambda text: len(encoding.encode_ordinary(text)))
        file = Path(name, "tokenizer.json") if Path(name).is_dir() else Path(name)
        loader = tokenizers.Tokenizer
        tokenizer = loader.from_file(str(file)) if file.is_file() else loader.from_pretrained(name)
    except Exception as error:
        raise Unavailable(
            "missing-tokenizer",
            scrub(f"the tokenizer {name!r} cannot be loaded: {str(error).strip()[:200]}"),
            "Check the name and the network, or name no tokenizer to use the estimate.",
        ) from None
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return Counter(name, True, lambda text: len(tokenizer.encode(text, add_special_tokens=False)))
