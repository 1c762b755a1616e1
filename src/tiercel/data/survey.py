"""A first pass over every file of a tape, which keeps what was found and not the rows."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tiercel.base.clock import iso
from tiercel.base.errors import BadInput
from tiercel.data.checks.findings import Conventions, Findings, Problem, counted
from tiercel.data.checks.overlap import first_clash, overlapping_bars
from tiercel.data.checks.repeats import Reach, compare, reach_of
from tiercel.data.loader import Loader, mixed_calendars
from tiercel.data.options import TapeOptions
from tiercel.data.pieces import pieces_of
from tiercel.data.readers.formats import read_source
from tiercel.data.sources import Frame, Piece, Sources, expand
from tiercel.data.summary import Summary
from tiercel.domain.calendar import covering, date_of, day_number
from tiercel.domain.rows import Ints, Rows

_ERRORS_SHOWN = 20
_DAYS_NAMED = 60
# Faults of a whole file. Among other files, such a one can be skipped like a bad row.
_SKIPPABLE = ("cut-off-file", "not-a-tape", "bad-row")


class _Part(NamedTuple):
    """A source or a piece of one, with what it takes to read it again just as it was first read."""

    source: Path | Frame | Piece
    name: str
    conventions: Conventions
    version: tuple[int, int] | None


class Survey:
    """`summaries` has one for each source, or for each piece of a large one."""

    def __init__(self, sources: Sources, options: TapeOptions) -> None:
        self._sources = expand(sources)
        self.loader = Loader(options, alone=len(self._sources) == 1)
        self.summaries: list[Summary] = []
        self.bars_overlap = False
        self._parts: list[_Part] = []
        # By the part's number: the rows that no earlier part has, packed as bits, where some are repeats.
        self._fresh: dict[int, bytes] = {}
        self._read_once: dict[int, Rows] = {}

    def read_all(self) -> Iterator[Rows]:
        """Each part's rows, less the quotes and trades that an earlier part has."""
        reaches: dict[int, Reach] = {}
        for rows in self._read_sources():
            number = len(self._parts) - 1
            if len(rows) and (len(self._sources) > 1 or isinstance(self._parts[number].source, Piece)):
                rows = self._without_repeats(number, rows, reaches)
            if not self.can_read_again(number):
                self._read_once[number] = rows
            yield rows
        self._compare_bars()

    def _read_sources(self) -> Iterator[Rows]:
        for number, source in enumerate(self._sources):
            # A name that is not UTF-8 could be neither printed nor stored as it is.
            name = os.fsencode(source).decode(errors="replace") if isinstance(source, Path) else f"frame {number + 1}"
            part = _Part(source, name, Conventions(), _version(source))
            try:
                yield from self._read_pieces(part)
            except BadInput as error:
                if len(self._sources) == 1 or error.code not in _SKIPPABLE:
                    raise error.in_file(name) from None
                self._skip(part, error)
                yield Rows.of([])

    def _read_pieces(self, whole: _Part) -> Iterator[Rows]:
        for piece in self._pieces(whole.source):
            part = whole._replace(source=piece)
            try:
                summary, rows = self._read(part)
            except BadInput as error:
                if (
                    not isinstance(piece, Piece)
                    or not error.code.startswith("ambiguous-")
                    or not self._look_ahead(whole)
                ):
                    raise
                summary, rows = self._read(part)
            self.summaries.append(summary)
            self._parts.append(part._replace(source=piece._replace(text=None)) if isinstance(piece, Piece) else part)
            yield rows

    def _pieces(self, source: Path | Frame | Piece) -> Iterable[Path | Frame | Piece]:
        return pieces_of(source, self.loader.options) if isinstance(source, Path) else [source]

    def _look_ahead(self, whole: _Part) -> bool:
        """Search later pieces for the order of dates or the decimal mark, and say whether one settled it."""
        for piece in self._pieces(whole.source):
            known = whole.conventions.date_order, whole.conventions.decimal
            with suppress(BadInput):
                read_source(piece, self.loader.options, Findings(whole.name, whole.conventions))
                if known != (whole.conventions.date_order, whole.conventions.decimal):
                    return True
        return False

    def _read(self, part: _Part) -> tuple[Summary, Rows]:
        before = part.source.lines_before if isinstance(part.source, Piece) else 0
        return self.loader.read(part.source, Findings(part.name, part.conventions, before))

    def _skip(self, part: _Part, error: BadInput) -> None:
        findings = Findings(part.name)
        hint = "Leave this file out, or pass `skip_bad_rows=True` to skip it."
        findings.problems.append(Problem(error.code, error.message, hint, error.file or part.name, error.line))
        self.summaries.append(Summary(findings=findings))
        self._parts.append(part._replace(version=None))

    def _without_repeats(self, number: int, rows: Rows, reaches: dict[int, Reach]) -> Rows:
        """`reaches` has those of the earlier parts, and gains this one's."""
        findings, is_option = self.summaries[number].findings, self.loader.instruments.is_option
        is_chain, fresh = any(map(is_option, rows.symbols)), np.ones(len(rows), np.bool_)
        reach = reach_of(rows, is_chain)
        for other in [other for other, theirs in reaches.items() if theirs.meets(reach)]:
            overlap = compare(self.read_again(other), rows.take(fresh), is_option)
            if overlap.doubt:
                hint = "Leave one of them out, or cut it short. If they are of different venues, put both in one file."
                findings.need("files-disagree", f"{Path(self._parts[other].name).name} {overlap.doubt}", hint)
                break
            if overlap.separate:
                findings.assume("another file has other quotes or trades for the same time, as of another venue")
            fresh[fresh] = ~overlap.copies
            if not fresh.any():
                break
        if not fresh.all():
            findings.assume("quotes and trades that another file also has count once")
            self._fresh[number], rows = np.packbits(fresh).tobytes(), rows.take(fresh)
        if len(rows):
            reaches[number] = reach if fresh.all() else reach_of(rows, is_chain)
        return rows

    def _compare_bars(self) -> None:
        compared = set()
        for one, other in overlapping_bars([summary.spans for summary in self.summaries]):
            if (one, other) in compared:
                continue
            findings, name = self.summaries[other].findings, Path(self._parts[one].name).name
            compared.add((one, other))
            self.bars_overlap = True
            if clash := first_clash(self.read_again(one), self.read_again(other)):
                hint = (
                    "Leave one of them out, or delete that row from an export that was made before the bar ended. "
                    "If they are of different symbols, put each symbol in its file's name."
                )
                findings.need("files-disagree", f"{name} has a different bar of {clash[0]} at {iso(clash[1])}", hint)
                return

    def can_read_again(self, number: int) -> bool:
        """Whether the source is a file. A frame or a pipe is read only once."""
        return self._parts[number].version is not None

    def read_again(self, number: int) -> Rows:
        if number in self._read_once:
            return self._read_once[number]
        part = self._parts[number]
        if _version(part.source.path if isinstance(part.source, Piece) else part.source) != part.version:
            hint = "Run again when nothing is writing to it."
            raise BadInput("tape-changed", "the file changed while it was in use", hint, file=part.name)
        rows = self._read(part)[1]
        if number not in self._fresh:
            return rows
        return rows.take(np.unpackbits(np.frombuffer(self._fresh[number], np.uint8), count=len(rows)).astype(np.bool_))

    def days(self) -> Ints:
        """The sessions that can be replayed, counted from 1970."""
        holed = [day_number(hours.date) for summary in self.summaries for hours in summary.holed]
        return np.setdiff1d(np.concatenate([summary.days for summary in self.summaries]), np.array(holed, np.int64))

    def symbols(self) -> tuple[str, ...]:
        return tuple(sorted({symbol for summary in self.summaries for symbol in summary.symbols}))

    def calendars(self) -> set[str]:
        return covering({summary.calendar for summary in self.summaries if summary.calendar})

    def problems(self) -> tuple[Problem, ...]:
        return tuple(problem for summary in self.summaries for problem in summary.findings.problems)

    def needs(self) -> tuple[Problem, ...]:
        """What stands between these files and a replay, damage apart. Each is said once."""
        needs = [need for summary in self.summaries for need in summary.findings.needs]
        if len(self.calendars()) > 1:
            needs.append(mixed_calendars(self.calendars(), None))
        if not needs and not len(self.days()) and (self.loader.options.skip_bad_rows or not self.problems()):
            needs.append(self._no_session())
        return tuple({need.code: need for need in reversed(needs)}.values())[::-1]

    def assumptions(self) -> tuple[str, ...]:
        """Each once, with the files that it holds for where that is not all of them."""
        files: dict[str, dict[str, None]] = defaultdict(dict)
        for summary in self.summaries:
            if self.loader.options.skip_bad_rows and summary.findings.problems and not len(summary.days):
                continue
            for text in summary.findings.assumptions:
                files[text][summary.findings.file] = None
        said = [
            text if len(names) == len(self._sources) else f"{_some(list(names))}: {text}"
            for text, names in files.items()
        ]
        if self.loader.options.skip_bad_rows and self.problems():
            said.append(f"skipped as damaged: {self._skipped()}")
        closed = {day for summary in self.summaries for day in summary.findings.days_left_out}
        closed -= {day for summary in self.summaries for day in summary.days.tolist()} if closed else closed
        if closed:
            dates = ", ".join(str(date_of(day)) for day in sorted(closed)[:_DAYS_NAMED])
            more = f" and {len(closed) - _DAYS_NAMED:,} more" * (len(closed) > _DAYS_NAMED)
            said.append(f"left out, as none of their rows lie in a session: {dates}{more}; `calendar=` sets the hours")
        return tuple(said)

    def _skipped(self) -> str:
        counts = {
            "row": sum(len(summary.findings.bad_lines) for summary in self.summaries),
            "day": len({hours.date for summary in self.summaries for hours in summary.holed}),
            "file": sum(summary.format is None for summary in self.summaries),
        }
        return ", ".join(counted(count, noun) for noun, count in counts.items() if count)

    def require_sound(self) -> None:
        faults = (*(() if self.loader.options.skip_bad_rows else self.problems()), *self.needs())
        if faults:
            raise faults[0].error(tuple(fault.error() for fault in faults[1:_ERRORS_SHOWN]))

    def _no_session(self) -> Problem:
        file = self._parts[0].name if len(self._sources) == 1 else None
        if self.problems():
            message = f"nothing is left to replay after skipping {self._skipped()}"
            return Problem("empty-tape", message, "`tiercel tape info` lists the damage.", file)
        stamps = [ts for summary in self.summaries if summary.calendar for ts in (summary.first, summary.last) if ts]
        if not stamps:
            return Problem("empty-tape", "the tape holds no quotes, trades or bars", "Check the file.", file)
        return Problem(
            "no-session",
            f"no row lies within a session of {self.calendars().pop()}: "
            f"they run from {iso(min(stamps))} to {iso(max(stamps))}",
            "Check the zone (`tz=`) and the trading hours (`calendar=`; 24/7 keeps every row).",
            file,
        )


def _some(names: list[str]) -> str:
    return Path(names[0]).name + f" and {len(names) - 1} more" * (len(names) > 1)


def _version(source: Path | Frame) -> tuple[int, int] | None:
    if not isinstance(source, Path) or not source.is_file():
        return None
    status = source.stat()
    return status.st_size, status.st_mtime_ns
