"""Each share's steps from one session's close to its next open."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
import polars as pl

from tiercel.data.days import is_priced, last_of_each
from tiercel.domain.rows import QUOTE, Ints, Mask, Rows

COMMON_SPLITS = tuple(Fraction(ratio) for ratio in ("3/2", *range(2, 51)))
NEAR = 0.04


def session_ends(rows: Rows, days: Ints, wanted: Mask, with_volume: bool = False) -> pl.DataFrame | None:
    """The first and last price of each wanted symbol in each session. `days` has each row's."""
    if not wanted.any():
        return None
    priced = is_priced(rows)
    places = np.flatnonzero(priced if wanted.all() else priced & wanted[rows.symbol])
    keys = days[places] * len(wanted) + rows.symbol[places]
    firsts, lasts = len(keys) - 1 - last_of_each(keys[::-1]), last_of_each(keys)
    firsts, lasts = (places[found[np.argsort(keys[found])]] for found in (firsts, lasts))

    def price(column: Ints, at: Ints) -> Ints:
        return np.where(rows.kind[at] == QUOTE, (rows.bid[at] + rows.ask[at]) // 2, column[at])

    columns = {
        "symbol": pl.Series(rows.symbols, dtype=pl.Categorical).gather(rows.symbol[firsts]),
        "day": days[firsts].astype(np.int32),
        "began": np.where(rows.start[firsts] != 0, rows.start[firsts], rows.ts[firsts]),
        "open": price(rows.open, firsts),
        "ended": rows.ts[lasts],
        "close": price(rows.close, lasts),
    }
    if with_volume:
        columns["volume"] = np.bincount(np.unique(keys, return_inverse=True)[1], np.nan_to_num(rows.volume[places]))
    return pl.DataFrame(columns)


def steps_of(ends: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """For each `symbol`, the `close` of the session `since`, and the `open` of its next, `day`."""
    symbol, day = pl.col("symbol"), pl.col("day")
    frame = pl.concat(ends).lazy().with_columns(code=symbol.to_physical())
    opens = frame.sort("code", "day", "began").filter(
        (symbol != symbol.shift()).or_(day != day.shift()).fill_null(True)
    )
    closes = frame.sort("code", "day", "ended").filter(
        (symbol != symbol.shift(-1)).or_(day != day.shift(-1)).fill_null(True)
    )
    steps = opens.select("symbol", "day", "open").collect()
    steps = steps.with_columns(closes.select(pl.col("close").shift()).collect().to_series(), since=day.shift())
    return steps.filter(symbol == symbol.shift()).with_columns(symbol.cast(pl.String))


def nearest_split(step: float) -> Fraction | None:
    """The common ratio that is within 4% of a close over the next open, if one is."""
    ratios = COMMON_SPLITS if step > 1 else [1 / ratio for ratio in COMMON_SPLITS]
    nearest = min(ratios, key=lambda ratio: abs(step / ratio - 1))
    return nearest if abs(step / nearest - 1) <= NEAR + 1e-12 else None
