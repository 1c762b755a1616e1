"""Telling a synthetic day by its volumes, which follow a formula. Converting or renaming the file changes nothing."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from tiercel.base.clock import SECOND
from tiercel.domain.rows import QUOTE, Day

_MATCHING, _ROWS, _DAILY_SAMPLES = 0.9, 200, 5


def shows_synthetic(day: Day, dates: Sequence[date]) -> bool:
    """Whether this day marks a tape of those dates as synthetic.

    Among thousands of real daily bars one might match by chance, so only a few of them are tested.
    """
    if len(day.rows) and day.rows.ts[0] >= day.hours.close:
        sampled = [dates[(len(dates) - 1) * n // (_DAILY_SAMPLES - 1)] for n in range(_DAILY_SAMPLES)]
        return day.hours.date in sampled and is_synthetic(day)
    return is_synthetic(day)


def is_synthetic(day: Day) -> bool:
    """Whether the first symbol that traded has the volumes that `tape._volumes` gives."""
    rows, hours = day.rows, day.hours
    traded = np.flatnonzero((rows.kind != QUOTE) & (rows.volume > 0))
    if not len(traded):
        return False
    own = rows.take(traded[rows.symbol[traded] == rows.symbol[traded[0]]][:_ROWS])
    starts = np.where(own.start != 0, own.start, own.ts) - hours.open
    from_noon = 2.0 * starts / (hours.close - hours.open) - 1.0
    weights = np.diff(starts, append=hours.close - hours.open) / SECOND * (1.0 + 2.0 * from_noon * from_noon)
    draws = np.rint((own.volume / weights.clip(1e-9) - 400) / 4).clip(0, 255)
    return bool((np.abs(weights * (400 + 4 * draws) - own.volume + 0.5) <= 0.500001).mean() >= _MATCHING)
