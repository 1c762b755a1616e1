"""One file made ready to replay: named, ordered, on UTC, checked for damage, and divided into sessions."""

from datetime import date
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
from msgspec import Struct, structs

from tiercel.base.clock import DAY, MINUTE, iso, parse_duration, to_datetime
from tiercel.base.errors import BadInput
from tiercel.market.calendar import DEFAULT, Calendar
from tiercel.market.instruments import Instruments
from tiercel.market.rows import NO_PRICE, Hours, Mask, Rows, is_broadcast
from tiercel.market.tape import bars, damage, holes, zones
from tiercel.market.tape.days import compact, in_session, is_rising, recode
from tiercel.market.tape.findings import Findings, Problem
from tiercel.market.tape.formats import read_source
from tiercel.market.tape.numbers import without_float32_noise
from tiercel.market.tape.options import TapeOptions
from tiercel.market.tape.reading import OTHER, Reading, extremes
from tiercel.market.tape.sources import Frame
from tiercel.market.tape.stamps import NO_TIME

_PRICES = ("bid", "ask", "open", "high", "low", "close")


class Summary(Struct, kw_only=True):
    """All that is kept of a file when its rows are not. `first`, `last`, `high` and `low` are as it has them."""

    findings: Findings
    format: str = "unreadable"
    rows: int = 0
    first: int | None = None
    last: int | None = None
    zoned: bool = True
    high: int = NO_PRICE
    low: int = NO_PRICE
    symbols: tuple[str, ...] = ()
    only_options: bool = False
    calendar: str | None = None
    sessions: dict[date, Hours] = {}
    holed: list[Hours] = []


class Recorder:
    """Reads files under one set of options."""

    def __init__(self, options: TapeOptions) -> None:
        self.options = options
        self.instruments = Instruments(options.instruments)
        self._calendar = Calendar(options.calendar) if options.calendar else None
        self._longest_gap = parse_duration(options.max_gap, "--max-gap") if options.max_gap else holes.LONGEST_GAP
        _check(options)

    def read(self, source: Path | Frame, name: str) -> tuple[Summary, Rows]:
        findings = Findings(name)
        try:
            return self.settle(read_source(source, self.options, findings), findings)
        except BadInput as error:
            raise error.in_file(name) from None

    def settle(self, reading: Reading, findings: Findings) -> tuple[Summary, Rows]:
        reading = _in_order(self._named(_keep(reading, reading.rows.ts != NO_TIME), findings), findings, sort=False)
        summary = Summary(findings=findings, format=reading.format, rows=reading.count)
        calendar = self._calendar_for(reading, findings)
        options = np.array([self.instruments.resolve(name).kind == "option" for name in reading.rows.symbols], np.bool_)
        length = bars.bar_length(_in_order(reading, Findings("")), self.options, findings)
        reading = _in_order(self._on_utc(reading, length, calendar, findings), findings)
        _describe(summary, reading, options, zoned=reading.zone is not None or length == DAY)
        damage.flag_damage(
            reading := _denoised(_keep(reading, reading.rows.kind != OTHER), findings), options, findings
        )
        if len(findings.bad_lines):
            reading = _keep(reading, ~np.isin(reading.lines, findings.bad_lines))
        if findings.needs or not len(reading.rows):
            return summary, reading.rows.take(slice(0))
        reading = damage.without_repeats(reading, findings)
        if length == DAY:
            reading = bars.span_days(reading, calendar, findings)
        else:
            reading = bars.span_bars(reading, length, calendar, self.options, findings)
        if not is_rising(reading.rows.ts):
            reading = reading.take(np.argsort(reading.rows.ts, kind="stable"))
        self._divide(summary, reading, calendar, options)
        return summary, reading.rows

    def _named(self, reading: Reading, findings: Findings) -> Reading:
        """Under each instrument's own name, however the file spells it."""
        rows = compact(reading.rows)
        if "" in rows.symbols:
            reading = structs.replace(reading, rows=rows).take(
                np.array([bool(name) for name in rows.symbols])[rows.symbol]
            )
            rows = compact(reading.rows)
        names = [self.instruments.resolve(symbol).symbol for symbol in rows.symbols]
        index = {name: i for i, name in enumerate(dict.fromkeys(names))}
        return structs.replace(reading, rows=recode(rows, tuple(index), [index[name] for name in names]))

    def _calendar_for(self, reading: Reading, findings: Findings) -> Calendar:
        if self._calendar:
            return self._calendar
        names = {reading.calendar} if reading.calendar else set(map(self.instruments.calendar_of, reading.rows.symbols))
        if len(names) > 1:
            findings.needs.append(mixed_calendars(names, findings.file))
        calendar = Calendar(min(names, default=DEFAULT))
        if calendar.name != DEFAULT and len(names) == 1:
            findings.assume(f"days follow the {calendar.name} calendar; --calendar overrides it")
        return calendar

    def _on_utc(self, reading: Reading, length: int, calendar: Calendar, findings: Findings) -> Reading:
        wall, zone = reading.rows.ts, reading.zone or self.options.tz
        if not len(wall) or (length == DAY and not reading.zone):
            return reading
        if not zone and (zone := reading.usual_zone):
            findings.assume(f"times are in {zone}, as is usual for {reading.format}; --tz overrides it")
        if not zone and zones.fits_exchange_clock(wall, calendar):
            zone = calendar.zone
            findings.assume(f"times have no zone, and keep the exchange's hours in {zone}; --tz overrides it")
        if not zone:
            hint = "Pass the zone that they are in, such as --tz UTC, --tz America/New_York or --tz UTC+2."
            findings.need("unknown-zone", "the times have no zone, and their hours do not show it", hint)
            return reading
        ts = zones.to_utc(wall, zone)
        skipped = ts == NO_TIME
        findings.flag(
            "bad-time", skipped, reading.lines, lambda i: f"the clocks of {zone} skip {iso(int(wall[i]))[:-1]}"
        )
        return _keep(structs.replace(reading.with_columns(ts=ts), zone="UTC"), ~skipped)

    def _divide(self, summary: Summary, reading: Reading, calendar: Calendar, options: Mask) -> None:
        summary.calendar, inside = calendar.name, 0
        for hours in zones.sessions_around(reading.rows.ts, calendar):
            if not len(rows := in_session(reading.rows, hours)):
                continue
            inside += len(rows)
            summary.sessions[hours.date] = hours
            if (after := holes.find_hole(rows, options, self._longest_gap)) is not None:
                summary.holed.append(hours)
                summary.findings.problems.append(_hole(reading, rows, after, hours, summary.findings))
        if inside < len(reading.rows):
            summary.findings.assume(f"rows outside the hours of {calendar.name} are not replayed")


def mixed_calendars(names: set[str], file: str | None) -> Problem:
    message = f"the symbols keep different hours: {' and '.join(sorted(names))}"
    return Problem("mixed-calendars", message, f"Choose whose hours to trade, such as --calendar {max(names)}.", file)


def _check(options: TapeOptions) -> None:
    if options.tz:
        zones.parse_zone(options.tz)
    if options.bar and not 0 < parse_duration(options.bar, "--bar") <= DAY:
        raise BadInput("bad-bar", f"--bar is {options.bar}", "A bar lasts more than no time, and at most 1d.")
    choices = {"bar_stamp": ("open", "close"), "date_order": ("dmy", "mdy"), "decimal": ("point", "comma")}
    for name, allowed in choices.items():
        if (value := getattr(options, name)) not in (None, *allowed):
            raise BadInput("bad-option", f"{name} is {value!r}", f"Give {' or '.join(allowed)}.")


def _keep(reading: Reading, wanted: Mask) -> Reading:
    return reading if wanted.all() else reading.take(wanted)


def _in_order(reading: Reading, findings: Findings, sort: bool = True) -> Reading:
    """Rows with one stamp keep the file's order, or its reverse where the file runs newest first."""
    known = reading.rows.ts if is_broadcast(reading.lengths) else reading.rows.ts + reading.lengths
    if is_rising(known):
        return reading
    if sort:
        if len(reading.rows.symbols) == 1:
            findings.assume("rows were out of order, and were sorted by time")
        return reading.take(np.argsort(known, kind="stable"))
    if np.count_nonzero(known[1:] < known[:-1]) > 2 * np.count_nonzero(known[1:] > known[:-1]):
        findings.assume("the newest row comes first, so the file was read backwards")
        return reading.take(np.arange(len(known))[::-1])
    return reading


def _describe(summary: Summary, reading: Reading, options: Mask, zoned: bool) -> None:
    rows = reading.rows
    summary.symbols, summary.only_options, summary.zoned = rows.symbols, bool(options.all()), zoned
    if len(rows):
        summary.first, summary.last = int(rows.ts.min()), int(rows.ts.max())
    if options.any() and not options.all():
        rows = rows.take(~options[rows.symbol])
    highs, lows = (
        [one[:1] if is_broadcast(one) else one for one in pair]
        for pair in ((rows.ask, rows.high), (rows.bid, rows.low))
    )
    summary.high, summary.low = reading.extremes or extremes(highs, lows)


def _denoised(reading: Reading, findings: Findings) -> Reading:
    if reading.lengths.any():
        return reading
    columns = {name: column for name in _PRICES if not is_broadcast(column := getattr(reading.rows, name))}
    clean = {name: found for name, column in columns.items() if (found := without_float32_noise(column)) is not None}
    if clean:
        findings.assume("prices carry the noise of 32-bit floats, which was rounded away")
    return reading.with_columns(**clean)


def _hole(reading: Reading, rows: Rows, after: int, hours: Hours, findings: Findings) -> Problem:
    began, ended = int(rows.ts[after - 1]), int(rows.ts[after])
    since, until = (f"{to_datetime(ts, ZoneInfo(hours.zone)):%H:%M}" for ts in (began, ended))
    minutes = (ended - began) // MINUTE
    file, line = findings.place(int(reading.lines[np.searchsorted(reading.rows.ts, began, "right")]))
    return Problem(
        "hole",
        f"{hours.date} has a hole of {minutes // 60}h {minutes % 60:02}m, with no rows from {since} to {until} {hours.zone}",
        "Leave this file out, or pass --skip-bad-rows to skip the day. "
        f"If trading was halted, pass --max-gap {minutes // 60 + 1}h.",
        file,
        line,
        len(rows),
    )
