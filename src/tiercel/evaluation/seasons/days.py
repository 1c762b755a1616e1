"""A season's days: which may be played, and how its reference symbol moved on each."""

import datetime
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from tiercel.base.errors import BadInput, Refused
from tiercel.data.synthetic.recognition import shows_synthetic
from tiercel.data.tape import Tape
from tiercel.domain.calendar import Calendar
from tiercel.domain.rows import Day
from tiercel.engine.market.columns import Columns
from tiercel.evaluation.grades.backtest import TapeDays
from tiercel.evaluation.seasons.season import DAY, Season, SeasonDay
from tiercel.kestrel.faults import suggest
from tiercel.series.formula import series_formula
from tiercel.store.store import Store


def closed_dates(season: Season, tape: Tape, now: int, carry: bool) -> list[datetime.date]:
    """Those of the tape's days that are over. A carried season is one run, and so waits for its last."""
    if not (dates := [day for day in tape.dates if season.first <= day <= season.last]):
        message = f"the tape's days, {tape.dates[0]} to {tape.dates[-1]}, are outside {season.first}..{season.last}"
        raise BadInput("no-days", message, "Add the window's days to the season's tapes.")
    sessions = Calendar(tape.calendar).sessions(season.first, season.last)
    if carry and (sessions[-1].close > now or sessions[-1].date != dates[-1]):
        message = f"season {season.name} carries its positions, so it is played in one go, after {sessions[-1].date}"
        raise Refused("season-not-over", message, "Play it once that session has closed and is on its tapes.")
    closed = {hours.date for hours in sessions if hours.close <= now}
    if not (dates := [day for day in dates if day in closed]):
        message = f"no session of season {season.name} that is on its tapes has closed yet"
        raise Refused("season-not-over", message, "Only a day that has happened can be played. Try again then.")
    return dates


def pin_days(store: Store, season: Season, days: TapeDays, carry: bool) -> None:
    """Every entry meets the same tape."""
    for found in _season_days(days, season.reference, carry):
        if store.setdefault(DAY, f"{season.name}/{found.date}", found).tape != found.tape:
            message = f"the tape of {found.date} is not the one that season {season.name} was played on"
            raise Refused("tape-changed", message, "Restore that day's tape, and the one before it.")


def _season_days(days: TapeDays, reference: str | None, carry: bool) -> Iterator[SeasonDay]:
    """Under `carry` a move runs from the close before, and is of one share of the first day, with dividends."""
    shares, paid, before = Fraction(1), Fraction(0), None
    for day in days:
        symbol, first, last = _prices(day, reference)
        if carry and before is not None:
            for action in (action for action in day.actions if action.symbol == symbol):
                shares, paid = shares * action.split, paid + shares * action.dividend
            first, last = before, round(last * shares + paid)
        before = last
        synthetic = shows_synthetic(day, days.dates)
        yield SeasonDay(day.hours.date, day.hours.open, day.digest, symbol, last - first, first, synthetic)


def _prices(day: Day, reference: str | None) -> tuple[str, int, int]:
    """The reference symbol, with its first and last price."""
    columns = Columns(day)
    there = columns.listing.underlyings
    if reference is None and len(there) > 1:
        message = f"the tape has {', '.join(there[:12])}, and the season does not say whose moves match its days"
        raise BadInput("no-reference", message, "Create the season with `reference=SYMBOL`.")
    symbol = reference or next(iter(there), "")
    spots = columns.column(series_formula(symbol, "spot"))
    if not len(spots := spots[~np.isnan(spots)]):
        message = f"the tape of {day.hours.date} has no price of {symbol or 'any underlying'} by which to match the day"
        hint = suggest(symbol, there, "Mend or remove that day, or create a season with another `reference=`.")
        raise BadInput("no-reference", message, hint)
    return symbol, int(spots[0]), int(spots[-1])
