"""A screen before it is formatted: sections of entries, each worded for both layouts."""

from typing import Literal, NamedTuple


class Entry(NamedTuple):
    """`key` follows a fact from one Frame to the next."""

    key: str
    full: tuple[str, ...]
    dense: str


class Section(NamedTuple):
    """`changes` says what a delta repeats.

    each: the entries that changed. A change of labels takes a keyframe.
    series: the same, but labels come and go, as those of bars do.
    all: every entry, when any has changed.
    table: the same, with each entry on one line.
    """

    title: str
    entries: tuple[Entry, ...]
    heading: str = ""
    dense_heading: str = ""
    changes: Literal["each", "all", "table", "series"] = "each"
    sparkline: str = ""


def fact(label: str, short: str, text: str) -> Entry:
    """One labelled fact, with the label that the dense layout gives it."""
    return Entry(label, (f"{label}: {text}",), f"{short} {text}")
