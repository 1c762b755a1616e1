"""From the clock that a file was written on to UTC."""

import re
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from tiercel.base.clock import DAY, HOUR, MINUTE, to_datetime
from tiercel.base.errors import BadInput
from tiercel.data.checks.findings import quoted
from tiercel.data.readers.columns import NEW_YORK
from tiercel.data.readers.stamps import NO_TIME
from tiercel.domain.calendar import Calendar, Schedule
from tiercel.domain.rows import Ints, Mask

_NICKNAMES = {
    "": "UTC",
    "UTC": "UTC",
    "GMT": "UTC",
    "Z": "UTC",
    "ET": NEW_YORK,
    "NY": NEW_YORK,
    "CT": "America/Chicago",
}
_STANDARD_TIMES = {"EST": (NEW_YORK, "UTC-5"), "MST": ("America/Denver", "UTC-7")}
# Closing auctions and index options print a little after the bell.
_AFTER_THE_BELL = 20 * MINUTE
_FIRST_BAR = 5 * MINUTE


def parse_zone(text: str) -> tuple[str, int]:
    """A zone's name, and how far ahead of it the clock runs: `UTC+2`, or `America/New_York+7` as brokers have it."""
    name, shift = text.strip(), 0
    found = re.fullmatch(r"(.*?)([-+])([01]?[0-9])(?::?([0-5][0-9]))?", name)
    if found and not name.startswith("Etc/"):
        name, shift = found[1], int(found[2] + "1") * (int(found[3]) * HOUR + int(found[4] or 0) * MINUTE)
    name = _NICKNAMES.get(name.upper(), name)
    if name == "UTC":
        return name, shift
    if choices := _STANDARD_TIMES.get(name.upper()):
        message = f"{name} could mean a clock that changes in summer, or one that does not"
        raise BadInput("unknown-zone", message, f'Pass `tz="{choices[0]}"` or `tz="{choices[1]}"`.')
    try:
        ZoneInfo(name)
        pl.Series([0], dtype=pl.Datetime).dt.replace_time_zone(name)
    except (KeyError, ValueError, OSError, pl.exceptions.PolarsError):
        hint = "Give `tz=` a name such as America/New_York or UTC, or an offset such as UTC+2."
        raise BadInput("unknown-zone", f"{quoted(text)} is not a time zone", hint) from None
    return name, shift


def to_utc(wall: Ints, zone: str) -> Ints:
    """NO_TIME for a time that the clocks skipped. In the hour that they repeat, the file's order decides."""
    name, shift = parse_zone(zone)
    wall = wall - shift if shift else wall
    if name == "UTC" or not len(wall):
        return wall
    clock = pl.Series(wall).cast(pl.Datetime("ns")).dt
    early = _nanos(clock.replace_time_zone(name, ambiguous="earliest", non_existent="null"))
    late = _nanos(clock.replace_time_zone(name, ambiguous="latest", non_existent="null"))
    if not len(twice := np.flatnonzero(early != late)):
        return early
    repeated = pl.DataFrame({"wall": wall[twice], "night": wall[twice] // DAY})
    gone_back = repeated.select((pl.col("wall").diff() < 0).fill_null(False).cum_max().over("night")).to_series()
    early = early.copy()
    early[twice] = np.where(gone_back.to_numpy(), late[twice], early[twice])
    return early


def to_wall(ts: Ints, zone: str) -> Ints:
    moments = pl.Series(ts).cast(pl.Datetime("ns", "UTC"))
    return _nanos(moments.dt.convert_time_zone(zone).dt.replace_time_zone(None))


def _nanos(moments: pl.Series) -> Ints:
    return moments.to_physical().fill_null(NO_TIME).to_numpy()


def sessions_around(ts: Ints, calendar: Calendar) -> Schedule:
    """Every session that these stamps could fall in, whatever their zone."""
    if not len(ts):
        return Schedule(*np.empty((3, 0), np.int64))
    return calendar.schedule(to_datetime(int(ts.min()) - DAY).date(), to_datetime(int(ts.max()) + 5 * DAY).date())


def fits_exchange_clock(wall: Ints, calendar: Calendar) -> bool:
    """Whether stamps with no zone show, by the hours that they keep, that they are on the exchange's own clock."""
    sessions = sessions_around(wall, calendar)
    if not len(sessions.days) or (sessions.closes - sessions.opens).max() > 12 * HOUR:
        return False
    opens = to_wall(sessions.opens, calendar.zone) % DAY
    closes = to_wall(sessions.closes, calendar.zone) % DAY
    clock, opening = wall % DAY, int(np.median(opens))
    if _mostly((clock >= opening) & (clock <= closes.max() + _AFTER_THE_BELL)):
        # Chicago's session ends an hour before New York's by the clock, so a part of either can pass for the other.
        at_the_bell, late = clock <= opening + _FIRST_BAR, clock > closes.max() - HOUR + _AFTER_THE_BELL
        if calendar.zone == NEW_YORK and not (at_the_bell | late).any():
            return False
        # An afternoon in New York is also its morning in UTC.
        as_utc = to_wall(wall, calendar.zone) % DAY
        return bool((clock <= opening + 30 * MINUTE).any() or (as_utc < opening - HOUR).any())
    early, late = clock < 5 * HOUR, clock >= 19 * HOUR
    extended = _mostly((clock >= 4 * HOUR) & (clock <= 20 * HOUR + MINUTE))
    return calendar.zone == NEW_YORK and extended and bool(early.any() and late.any())


def _mostly(mask: Mask) -> bool:
    return bool(mask.mean() >= 0.99)
