"""One file made ready to replay: named, ordered, on UTC, checked for damage, and divided into sessions."""

import re
from pathlib import Path
from typing import get_args

import numpy as np
from msgspec import structs

from tiercel.base.clock import DAY, HOUR, iso, parse_duration
from tiercel.base.errors import BadInput
from tiercel.data.actions import factors
from tiercel.data.actions.declared import Declared
from tiercel.data.actions.steps import session_ends
from tiercel.data.checks import damage, holes
from tiercel.data.checks.findings import Findings, Problem, quoted
from tiercel.data.checks.overlap import spans_of
from tiercel.data.checks.signs import without_impossible_signs
from tiercel.data.days import compact, has_spans, in_sessions, is_rising, near_ends, recode, session_of_each
from tiercel.data.instruments.catalogue import Instruments
from tiercel.data.options import BarStamp, DateOrder, DecimalMark, TapeOptions
from tiercel.data.readers import bars, order, zones
from tiercel.data.readers.closing import as_daily
from tiercel.data.readers.formats import read_source
from tiercel.data.readers.mapping import parse_columns
from tiercel.data.readers.numbers import has_float32_noise, without_float32_noise
from tiercel.data.readers.reading import OHLC, OTHER, Reading
from tiercel.data.readers.stamps import NO_TIME
from tiercel.data.readers.symbols import tidy
from tiercel.data.sources import Frame, Piece
from tiercel.data.summary import Summary, summarise
from tiercel.domain import cme
from tiercel.domain.calendar import DEFAULT, WEEKDAYS, Calendar, Schedule, covering, date_of
from tiercel.domain.rows import Ints, Mask, Rows, is_broadcast

# In days. No exchange closes for so long.
_LONG_ABSENCE = 21


class Loader:
    """Reads files under one set of options."""

    def __init__(self, options: TapeOptions, alone: bool = False) -> None:
        """`alone` says that the tape is a single file."""
        _check(options)
        self.options, self._alone = options, alone
        self.instruments = Instruments(options.instruments)
        self._calendar = Calendar(options.calendar) if options.calendar else None
        self._longest_gap = parse_duration(options.max_gap, "`max_gap=`") if options.max_gap else holes.LONGEST_GAP

    def read(self, source: Path | Frame | Piece, findings: Findings) -> tuple[Summary, Rows]:
        """The rows are the sound ones, in all hours, and there are none while an option is needed."""
        try:
            summary, rows = self._settle(read_source(source, self.options, findings), findings)
        except BadInput as error:
            raise error.in_file(findings.file) from None
        if isinstance(source, Path) and (summary.format or "").startswith("Lean") and len(summary.symbols) == 1:
            summary.declared = Declared(factor_files=factors.beside(source.absolute(), summary.symbols[0]))
        return summary, rows

    def _settle(self, reading: Reading, findings: Findings) -> tuple[Summary, Rows]:
        reading = order.oldest_first(self._named(reading.keep(reading.rows.ts != NO_TIME), findings), findings)
        kinds = [self.instruments.resolve(symbol).kind for symbol in reading.rows.symbols]
        is_option = np.array([kind == "option" for kind in kinds], np.bool_)
        may_be_negative = np.array(list(map(self.instruments.may_be_negative, reading.rows.symbols)), np.bool_)
        reading = without_impossible_signs(reading, may_be_negative, findings)
        calendar = self._calendar or self._usual_calendar(reading, findings)
        reading = as_daily(reading, is_option, calendar, self.options, findings)
        length = bars.bar_length(reading, self.options, findings, self._alone)
        reading = order.by_time(self._on_utc(reading, length, calendar, findings), findings)
        summary = summarise(reading, is_option, findings)
        reading = _denoised(reading.keep(reading.rows.kind != OTHER), findings)
        reading = damage.without_damage(reading, is_option, findings)
        if findings.needs or not len(reading.rows):
            return summary, Rows.of([])
        if length == DAY:
            reading = damage.one_a_session(bars.span_days(reading, calendar, self.options, findings), findings)
        else:
            reading = bars.span_bars(reading, length, calendar, self.options, findings)
        if not is_rising(reading.rows.ts):
            reading = reading.take(np.argsort(reading.rows.ts, kind="stable"))
        self._divide(summary, reading, calendar, is_option)
        return summary, reading.rows

    def _named(self, reading: Reading, findings: Findings) -> Reading:
        """Under each instrument's own name, however the file spells it."""
        if "" in reading.rows.symbols:
            reading = reading.keep(np.array([name != "" for name in reading.rows.symbols])[reading.rows.symbol])
        rows = compact(reading.rows)
        listed = [self.instruments.resolve(symbol) for symbol in rows.symbols]
        if any(instrument.underlying for instrument in listed):
            # A chain gives the underlying's price under the options' root, such as SPXW.
            listed = [self.instruments.resolve(self.instruments.underlying_of(one.symbol)) for one in listed]
        for symbol in dict.fromkeys(instrument.underlying or instrument.symbol for instrument in listed):
            if assumption := self.instruments.assumption(symbol):
                findings.assume(assumption)
        index = {name: i for i, name in enumerate(dict.fromkeys(instrument.symbol for instrument in listed))}
        return structs.replace(reading, rows=recode(rows, tuple(index), [index[one.symbol] for one in listed]))

    def _usual_calendar(self, reading: Reading, findings: Findings) -> Calendar:
        names = {reading.calendar} if reading.calendar else set(map(self.instruments.calendar_of, reading.rows.symbols))
        names = covering(names)
        calendar = Calendar(min(names, default=DEFAULT))
        if len(names) > 1:
            findings.needs.append(mixed_calendars(names, findings.file))
        elif calendar.name != DEFAULT:
            findings.assume(f"days follow the {calendar.name} calendar; `calendar=` overrides it")
        return calendar

    def _on_utc(self, reading: Reading, length: int, calendar: Calendar, findings: Findings) -> Reading:
        """A daily bar's date needs no zone."""
        wall = reading.rows.ts
        if not len(wall) or (length == DAY and not reading.zone and not self._may_start_tomorrow(wall, calendar)):
            return reading
        if not (zone := reading.zone or self.options.tz or _likely_zone(reading, calendar, findings)):
            hint = 'Pass the zone that they are in, such as `tz="UTC"`, `tz="America/New_York"` or `tz="UTC+2"`.'
            hint += " Many brokers' servers keep America/New_York+7." * reading.format.startswith("MetaTrader")
            findings.need("unknown-zone", "the times have no zone, and their hours do not show it", hint)
            return reading
        if reading.zone and self.options.tz and zones.parse_zone(self.options.tz) != zones.parse_zone(zone):
            findings.assume("the file's times have a zone of their own, so `tz=` does not apply")
        ts = zones.to_utc(wall, zone)
        gone = ts == NO_TIME
        findings.flag("bad-time", gone, reading.lines, lambda i: f"clocks in {zone} skip {iso(int(wall[i]))[:-1]}")
        return structs.replace(reading.with_columns(ts=ts), zone="UTC").keep(~gone)

    def _may_start_tomorrow(self, wall: Ints, calendar: Calendar) -> bool:
        """An evening's stamp may open the next date's session: of futures, of FX, or of an exchange to the east."""
        evening = (wall % DAY >= 17 * HOUR) & (wall % DAY <= 23 * HOUR)
        return bool(evening.all() and (self.options.tz or calendar.name in (*cme.GROUPS, WEEKDAYS)))

    def _divide(self, summary: Summary, reading: Reading, calendar: Calendar, is_option: Mask) -> None:
        findings, schedule = summary.findings, zones.sessions_around(reading.rows.ts, calendar)
        summary.calendar, summary.spans = calendar.name, spans_of(reading.rows, is_option)
        rows, counts = in_sessions(reading.rows, schedule)
        ends = np.cumsum(counts)
        if len(rows) < len(reading.rows):
            findings.assume(f"rows outside the hours of {calendar.name} are not replayed")
            findings.days_left_out.update(_days_outside(reading.rows, schedule, calendar))
        held = counts > 0
        if has_spans(rows):
            session = session_of_each(counts)
            summary.daily = bool(
                ((rows.start == schedule.opens[session]) & (rows.ts == schedule.closes[session])).all()
            )
            if (early := (rows.start != 0) & (rows.start < schedule.opens[session])).any():
                findings.assume("a bar that starts before the open can fill a stop, and nothing else")
                held = counts > np.bincount(session[early], minlength=len(counts))
        elif is_option.any() and np.count_nonzero(held) > 1:
            # One snapshot of a chain a session, as at 15:45.
            summary.daily = bool(np.count_nonzero(np.diff(rows.ts)) < np.count_nonzero(held))
        summary.days, summary.counts = schedule.days[held], counts[held]
        if summary.daily and len(gaps := np.diff(summary.days)) and gaps.max() > _LONG_ABSENCE:
            since, until = map(date_of, summary.days[gaps.argmax() :][:2])
            findings.assume(
                f"there are no rows between {since} and {until}; series and positions run on across the gap"
            )
        kinds = np.array([self.instruments.resolve(symbol).kind for symbol in rows.symbols])
        few, session = near_ends(rows, counts)
        summary.ends = session_ends(few, schedule.days[session], kinds == "share")
        if self.options.roll:
            session = session_of_each(counts)
            summary.future_ends = session_ends(rows, schedule.days[session], kinds == "future", with_volume=True)
            dated = np.array([bool(self.instruments.delivery_of(symbol)) for symbol in rows.symbols], np.bool_)
            summary.days_unrolled = np.unique(schedule.days[session[~dated[rows.symbol]]])
        for at in () if summary.daily else np.flatnonzero(counts >= holes.STEADY_STEPS):
            if hole := holes.find_hole(rows.take(slice(ends[at] - counts[at], ends[at])), is_option, self._longest_gap):
                [hours] = calendar.sessions(date_of(schedule.days[at]), date_of(schedule.days[at]))
                summary.holed.append(hours)
                findings.problems.append(holes.report(hole, hours, reading, findings))


def _days_outside(rows: Rows, schedule: Schedule, calendar: Calendar) -> list[int]:
    """The dates, on the exchange's clock, of the rows that lie between sessions."""
    _, opens, closes = schedule.padded()
    began = np.where(rows.start != 0, rows.start, rows.ts)
    outside = began[began < opens[np.searchsorted(closes, began, "right")]]
    return list(np.unique(zones.to_wall(np.unique(outside // HOUR) * HOUR, calendar.zone) // DAY).tolist())


def mixed_calendars(names: set[str], file: str | None) -> Problem:
    message = f"the symbols keep different hours: {' and '.join(sorted(names))}"
    return Problem("mixed-calendars", message, f'Choose whose hours to trade, such as `calendar="{max(names)}"`.', file)


def _check(options: TapeOptions) -> None:
    if options.symbol and not tidy(options.symbol):
        raise BadInput("bad-option", f"{quoted(options.symbol)} is not a symbol", "Give `symbol=` one such as SPY.")
    if options.roll and not re.fullmatch("volume|[0-9]{1,3}d", options.roll):
        hint = 'Give `roll="volume"`, or how many sessions before a contract ends, as in `roll="5d"`.'
        raise BadInput("bad-option", f"`roll=` is {quoted(options.roll)}", hint)
    if options.columns:
        parse_columns(options.columns)
    if options.tz:
        zones.parse_zone(options.tz)
    if options.bar and not 0 < parse_duration(options.bar, "`bar=`") <= DAY:
        raise BadInput("bad-bar", f"`bar=` is {options.bar}", "A bar lasts more than no time, and at most 1d.")
    choices = {"bar_stamp": get_args(BarStamp), "date_order": get_args(DateOrder), "decimal": get_args(DecimalMark)}
    for name, allowed in choices.items():
        if (value := getattr(options, name)) not in (None, *allowed):
            raise BadInput("bad-option", f"{name} is {value!r}", f"Give {' or '.join(allowed)}.")


def _likely_zone(reading: Reading, calendar: Calendar, findings: Findings) -> str | None:
    if reading.usual_zone:
        findings.assume(f"times are in {reading.usual_zone}, as is usual for {reading.format}; `tz=` overrides it")
        return reading.usual_zone
    # Files of futures often keep only the stock market's hours.
    calendar = Calendar(DEFAULT) if calendar.name in cme.GROUPS else calendar
    if findings.conventions.zone == calendar.zone or zones.fits_exchange_clock(reading.rows.ts, calendar):
        findings.conventions.zone = calendar.zone
        findings.assume(f"times have no zone, and keep the exchange's hours in {calendar.zone}; `tz=` overrides it")
        return calendar.zone
    return None


def _denoised(reading: Reading, findings: Findings) -> Reading:
    columns = {name: one for name in ("bid", "ask", *OHLC) if not is_broadcast(one := getattr(reading.rows, name))}
    if not has_float32_noise(list(columns.values())):
        return reading
    findings.assume("prices carry the noise of 32-bit floats, which was rounded away")
    return reading.with_columns(**{name: without_float32_noise(column) for name, column in columns.items()})
