"""Hours missing from the middle of a session that is otherwise densely recorded."""

import numpy as np

from tiercel.base.clock import HOUR, MINUTE
from tiercel.market.rows import QUOTE, Mask, Rows

LONGEST_GAP = 2 * HOUR
_BUSY_ROWS = 500
_STEADY_STAMPS = 24


def find_hole(rows: Rows, options: Mask, longest: int) -> int | None:
    """The place of the first row after a hole in one session's rows.

    A sparse tape or a thin instrument has no holes: its silences are ordinary. A session is dense when it has
    an hour's worth of rows besides the hole, and they are either many or as steady as bars are.
    """
    if len(rows) < _STEADY_STAMPS:
        return None
    gaps = np.diff(rows.ts)
    widest = int(gaps.argmax())
    if gaps[widest] <= longest or gaps[gaps <= longest].sum() < HOUR - MINUTE:
        return None
    if (options[rows.symbol] & (rows.kind != QUOTE)).all():
        return None
    steps = gaps[gaps > 0]
    usual = np.median(steps)
    steady = len(steps) >= _STEADY_STAMPS and (steps <= 1.5 * usual).mean() >= 0.9
    return widest + 1 if (steady or len(rows) >= _BUSY_ROWS) and gaps[widest] >= 8 * usual else None
