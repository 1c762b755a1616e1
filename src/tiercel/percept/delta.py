"""Deltas: after a keyframe, each wake appends only what has changed, so a provider's prompt cache stays valid."""

from collections.abc import Iterator

from msgspec.structs import replace

from tiercel.percept.budget import Count, Percept, squeeze
from tiercel.percept.frame import Frame
from tiercel.percept.render import CANONICAL, Style, formatted, sections
from tiercel.percept.sections import Entry, Section

KEYFRAME_EVERY = 6

_OPENING = Section("Changes", (Entry("Changes", ("Changes only.",), "changes"),))
_ALWAYS = ("Time", "Wake reason")


def render_delta(before: Frame, after: Frame, style: Style = CANONICAL) -> str | None:
    """What changed between two Frames as they were shown, or None when only a keyframe can say it."""
    old, new = ({section.title: section for section in sections(frame)} for frame in (before, after))
    if _shape(old) != _shape(new) or before.date != after.date:
        return None
    changes = (_changed(old.get(title), section) for title, section in new.items())
    return formatted([_OPENING, *(section for section in changes if section.entries)], style)


def _shape(screen: dict[str, Section]) -> set[tuple[str, ...]]:
    """What a delta cannot take back: which panes there are, and which facts each lists."""

    def labels(section: Section) -> Iterator[str]:
        if section.changes == "each":
            yield from (entry.key for entry in section.entries)

    return {(title, *labels(section)) for title, section in screen.items() if title not in _PASSING}


# These speak of one wake, or go with the positions, so they need no retraction.
_PASSING = ("Marks", "Notes", "Left out")


def _changed(old: Section | None, new: Section) -> Section:
    if old is None or new.title == "Notes":
        return new
    if new.changes == "all":
        return new._replace(entries=new.entries if new.entries != old.entries else ())
    if new.changes == "table":
        # Quotes move at every wake and are most of a delta, so they come a strike to a line, and all together:
        # a strike that is not listed is no longer current.
        rows = tuple(entry._replace(full=(entry.dense,)) for entry in new.entries)
        return new._replace(entries=rows if new != old else (), heading=new.dense_heading)
    entries = tuple(entry for entry in new.entries if entry not in old.entries or entry.key in _ALWAYS)
    heading = new.title if new.heading and new.changes == "series" else new.heading
    return new._replace(entries=entries, heading=heading, sparkline="")


class Screen:
    """What one conversation has been shown. Every `keyframe_every`th percept is whole; 1 means no deltas."""

    def __init__(self, count: Count, style: Style = CANONICAL, keyframe_every: int = KEYFRAME_EVERY) -> None:
        self._count, self._style, self._keyframe_every = count, style, keyframe_every
        self._shown: Frame | None = None
        self._since_keyframe = 0

    def reset(self) -> None:
        """Make the next percept a keyframe: the conversation has started afresh."""
        self._shown = None

    def show(self, frame: Frame, budget: int | None = None) -> Percept:
        """A kernel that has outgrown the budget is still shown: a day in progress must not lose sight of its risk."""
        percept = squeeze(frame, self._count, budget, self._style)
        before, self._shown = self._shown, percept.frame
        self._since_keyframe += 1
        if before and self._since_keyframe < self._keyframe_every:
            text = render_delta(before, percept.frame, self._style)
            if text is not None and (tokens := self._count(text)) < percept.tokens:
                return replace(percept, text=text, tokens=tokens, keyframe=False)
        self._since_keyframe = 0
        return percept
