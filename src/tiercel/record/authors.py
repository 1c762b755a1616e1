"""Reading a profile file, and making the profile of a run from its declared author."""

import json
import math
import os
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from tiercel.base.canonical import valid_text
from tiercel.base.clock import duration_text, parse_duration
from tiercel.base.errors import BadInput
from tiercel.base.files import read_text
from tiercel.base.version import __version__
from tiercel.models.secrets import scrub
from tiercel.record.profile import ATTESTED, CONFIGURATION, ENVELOPE, Judge, Profile

Author = str | os.PathLike[str] | Profile | None

_LIMIT = 2**18
_FIELDS = frozenset((*ENVELOPE, *CONFIGURATION, *ATTESTED))
_FREE_FORM = ("usage", "latency", "wall_clock", "cache_counts")
# A stored profile has these too. A run sets them itself, so a file's word for them is not taken.
_SET_BY_THE_RUN = ("author", "judge", "dates_sent", "unrecognised")
_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|,(?=\s*+[}\]])')
_FLAT = 'Write one field a line, such as model = "gpt-4o", or one JSON object of such fields.'


def profile_of_run(author: Author, face: str, seed: int, judge: Judge | None = None) -> Profile:
    """`author` is a profile or its file, `human`, or None when undeclared. The face and seed are those really used."""
    if author is None or (isinstance(author, str) and author.lower() == "human"):
        declared = Profile(author="unknown" if author is None else "human")
    else:
        declared = author if isinstance(author, Profile) else read_profile(author)
    return replace(declared, face=face, fill_seed=seed, judge=judge, product_version=__version__)


def read_profile(path: str | os.PathLike[str]) -> Profile:
    try:
        return declared_profile(_parse(read_text(path, _LIMIT)))
    except BadInput as error:
        raise error.in_file(str(path)) from None


def declared_profile(fields: Mapping[str, Any]) -> Profile:
    """From a file's or a remote caller's fields. The value of a field that we do not know is never kept."""
    named = _once([(re.sub(r"[\s-]+", "_", key.strip().lower()), value) for key, value in fields.items()])
    known = {name: _value(name, value) for name, value in named.items() if name in _FIELDS and value is not None}
    if len(str(known.get("prompt_hash")).split()) > 1:
        raise BadInput("bad-profile", "prompt_hash holds words, not a hash", "Give the prompt's SHA-256.")
    strangers = sorted(scrub(name)[:60] for name in named if name not in _FIELDS and name not in _SET_BY_THE_RUN)
    return Profile(**known, unrecognised=tuple(strangers))


def _parse(text: str) -> dict[str, Any]:
    """By its content, whatever the file is called. Numbers stay as typed, since version 1.10 is not 1.1."""
    lines = re.split(r"\r+\n|\r|\n", unicodedata.normalize("NFKC", text))
    text = "\n".join("" if line.lstrip().startswith(("```", "//", "#")) else line for line in lines)
    try:
        if text.lstrip().startswith("{"):
            # Commas that trail become spaces, so that an error's column stays true.
            text = _TRAILING_COMMA.sub(lambda found: found[1] or " ", text)
            return dict(json.loads(text, parse_float=str, parse_constant=str, object_pairs_hook=_once))
        return tomllib.loads(text, parse_float=str)
    except (ValueError, RecursionError) as error:
        raise BadInput("bad-profile", scrub(f"this is neither JSON nor TOML: {error}"), _FLAT) from None


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if fields.setdefault(name, value) != value:
            raise BadInput("bad-profile", f"{scrub(name)} is given twice, with different values", "Keep one.")
    return fields


def _value(name: str, value: Any) -> Any:
    """One spelling for each value, so that `0`, `0.0` and `"0"` are one temperature."""
    if name in _FREE_FORM:
        return (
            json.loads(json.dumps(value, default=str), object_hook=_scrubbed)
            if isinstance(value, dict)
            else _text(value)
        )
    if isinstance(value, dict | list):
        raise BadInput("bad-profile", f"{name} holds a table or a list, and a profile is flat", _FLAT)
    text = _text(value)
    with suppress(ValueError, BadInput):
        if name == "temperature" and math.isfinite(float(text)):
            return float(text)
        if name == "fill_seed":
            return int(text.removesuffix(".0"))
        if name == "deadline":
            return duration_text(parse_duration(f"{text}s" if text[-1:].isdigit() else text, name))
    return text


def _scrubbed(table: dict[str, Any]) -> dict[str, Any]:
    return {scrub(key): item if isinstance(item, int | dict) else _text(item) for key, item in table.items()}


def _text(value: object) -> str:
    return scrub(valid_text(str(value).strip()))
