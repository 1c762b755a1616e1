"""A tape: any number of files, read as one sequence of trading days."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from typing import Any

import numpy as np

from tiercel.base.clock import DAY
from tiercel.base.errors import BadInput
from tiercel.data.actions.tape import actions_of
from tiercel.data.blocks import Block
from tiercel.data.cache import RowCache
from tiercel.data.checks.overlap import once_each
from tiercel.data.days import in_sessions, merge, session_of_each
from tiercel.data.options import TapeOptions
from tiercel.data.rolls import Rolls, dated_futures
from tiercel.data.sources import Sources
from tiercel.data.survey import Survey
from tiercel.domain.actions import CorporateAction
from tiercel.domain.calendar import Calendar, date_of
from tiercel.domain.instrument import Instrument
from tiercel.domain.rows import Day, Rows

# Short days are merged this many rows at a time.
BLOCK_ROWS = 2**18


def open_tape(sources: Sources, options: TapeOptions | None = None) -> "Tape":
    """Read and check every file. Raises BadInput for damage, unless skipped, and for whatever is left in doubt."""
    return Tape(Survey(sources, options or TapeOptions()))


class Tape:
    """`problems` is the damage that `skip_bad_rows` left out. Only the rows around the current day stay in memory.

    `daily` says that it holds only daily bars and daily chains.
    """

    def __init__(self, survey: Survey) -> None:
        self._survey, self._catalogue = survey, survey.loader.instruments
        self._cache = RowCache(survey)
        survey.require_sound()
        self.symbols = survey.symbols()
        self.calendar = survey.calendars().pop()
        self.problems = survey.problems()
        self.daily = all(summary.daily for summary in survey.summaries if len(summary.days))
        days, calendar, options = survey.days(), Calendar(self.calendar), survey.loader.options
        self._rolls: Rolls | None = None
        roll_notes = self._unrolled()
        if options.roll:
            ends = [summary.future_ends for summary in survey.summaries if summary.future_ends is not None]
            self._rolls = rolls = Rolls(ends, options.roll, self.symbols, self._catalogue)
            others = [summary.days_unrolled for summary in survey.summaries]
            days = np.intersect1d(days, np.concatenate([list(rolls.days), *others]))
            self.symbols = tuple(sorted({rolls.roots.get(symbol, symbol) for symbol in self.symbols}))
            roll_notes = [
                f"{one.symbol} rolls from {one.roll.old} to {one.roll.new} after {one.date - timedelta(1)}"
                for one in rolls.actions
                if one.roll
            ]
        first, last = date_of(days[0]), date_of(days[-1])
        self._schedule, sessions = calendar.schedule(first, last), calendar.sessions(first, last)
        self._places = np.searchsorted(self._schedule.days, days).tolist()
        self._hours = [sessions[place] for place in self._places]
        self.dates = tuple(hours.date for hours in self._hours)
        actions = actions_of(survey.summaries, self.instruments, options)
        for summary in survey.summaries:
            summary.ends = summary.future_ends = None
        self.actions = (*actions.declared, *(self._rolls.actions if self._rolls else ()))
        self._actions, self._suspects = self._by_day(self.actions), self._by_day(actions.suspected)
        self.assumptions = (*survey.assumptions(), *actions.assumptions, *roll_notes)
        self._firsts = self._plan_blocks()
        self._block: tuple[int, Block] | None = None
        # By the number of the day after. Those that end a block are kept, and the latest.
        self._closes_before: dict[int, dict[str, int]] = {0: {}}
        self._latest: tuple[int, dict[str, int]] = 0, {}

    @property
    def instruments(self) -> dict[str, Instrument]:
        return self._catalogue.resolve_all(self.symbols)

    def days(self) -> Iterator[Day]:
        return map(self._day, range(len(self.dates)))

    def day(self, date: date) -> Day:
        number = bisect_left(self.dates, date)
        if self.dates[number : number + 1] != (date,):
            hint = f"Its {len(self.dates)} days run from {self.dates[0]} to {self.dates[-1]}."
            raise BadInput("no-such-day", f"the tape has no session on {date}", hint)
        return self._day(number)

    def rows(self) -> Rows:
        """Every sound row at once, those outside the sessions included."""
        rows = merge([self._cache.rows(number) for number in range(len(self._survey.summaries))])
        rows = rows.take(once_each(rows))
        for hours in (hours for summary in self._survey.summaries for hours in summary.holed):
            began = rows.start + rows.ts * (rows.start == 0)
            rows = rows.take((began < hours.open) | (began >= hours.close))
        return rows

    def _unrolled(self) -> list[str]:
        several = [root for root, dated in dated_futures(self.symbols, self._catalogue).items() if len(dated) > 1]
        return [f'each contract of {root} stands alone; `roll="volume"` joins them as {root}' for root in several]

    def _day(self, number: int) -> Day:
        prior_close = self._latest[1] if self._latest[0] == number else self._closes_before.get(number)
        if prior_close is None:
            block, session = self._find(number - 1)
            prior_close = block.closes[session]
        block, session = self._find(number)
        rows, instruments, digest = block.cut(session, prior_close)
        actions, suspects = self._actions.get(number, ()), self._suspects.get(number, ())
        self._latest = number + 1, block.closes[session]
        return Day(self._hours[number], rows, instruments, prior_close, digest, actions, suspects, self._latest[1])

    def _find(self, number: int) -> tuple[Block, int]:
        """The block that holds the tape's day of that number, and which of its sessions that is."""
        at = bisect_right(self._firsts, number)
        first, end = self._firsts[at - 1 : at + 1]
        if self._block is None or self._block[0] != first:
            self._block = None
            self._block = first, self._merged(self._places[first], self._places[end - 1] + 1)
            self._closes_before[end] = self._block[1].closes[self._places[end - 1] - self._places[first]]
        return self._block[1], self._places[number] - self._places[first]

    def _merged(self, first: int, end: int) -> Block:
        # The session before keeps its own last bar, which would otherwise seem to straddle this open.
        around = self._schedule.take(slice(max(first - 1, 0), end))
        before = len(around.days) - (end - first)
        files = [
            number
            for number, summary in enumerate(self._survey.summaries)
            if np.ptp(np.searchsorted(summary.days, [around.days[before], around.days[-1] + 1]))
        ]
        self._cache.make_room(files)
        parts = []
        for number in files:
            rows, counts = in_sessions(self._cache.rows(number, around.opens[before], around.closes[-1] + DAY), around)
            rows, counts = rows.take(slice(counts[:before].sum(), None)), counts[before:]
            if self._rolls:
                session = session_of_each(counts)
                rows, kept = self._rolls.in_front(rows, around.days[before:][session])
                rows, counts = rows.take(kept), np.bincount(session[kept], minlength=len(counts))
            parts.append((rows, counts))
        return Block(parts, around.opens[before:], self._catalogue, self._survey.bars_overlap)

    def _plan_blocks(self) -> list[int]:
        """Each block's first day, and then the count of days. Days share a block only if a file spans them."""
        days = self._schedule.days[self._places]
        counts, joined = np.zeros(len(days) + 1, np.int64), np.zeros(len(days) + 1, np.bool_)
        for summary in (summary for summary in self._survey.summaries if len(summary.days)):
            places = np.searchsorted(days, summary.days)
            counts[places] += summary.counts
            joined[places[0] + 1 : places[-1] + 1] = True
        firsts, rows = [], 0
        for number, (count, is_joined) in enumerate(zip(counts[:-1].tolist(), joined.tolist(), strict=False)):
            rows += count
            if not is_joined or rows > BLOCK_ROWS:
                firsts.append(number)
                rows = count
        return [*firsts, len(days)]

    def _by_day(self, actions: Iterable[CorporateAction]) -> dict[int, tuple[CorporateAction, ...]]:
        """Under the number of the first day on which each is in effect. Nothing is held before the tape's first."""
        found: dict[int, tuple[CorporateAction, ...]] = defaultdict(tuple)
        for action in actions:
            if number := bisect_left(self.dates, action.date):
                found[number] += (action,)
        return dict(found)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_block": None}
