"""Quotes and trades that two exports both hold.

Ticks have no ids, and two real ones can be alike. So exports are compared over all the time that both cover: the same
feed has the same ticks there, and another venue has few of them.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from tiercel.base.clock import DAY, MILLISECOND, SECOND, iso
from tiercel.data.days import concatenate
from tiercel.domain.rows import BAR, QUOTE, TRADE, Mask, Row, Rows, is_broadcast

_GRAINS = (SECOND, MILLISECOND, 1000, 1)
_VALUES = ("symbol", "kind", "bid", "ask", "bid_size", "ask_size", "close", "volume")
_WINDOW = ("symbol", "kind", "day")


class Reach(NamedTuple):
    """When a file has rows, and the symbols that it has of each kind."""

    first: int
    last: int
    symbols: dict[int, frozenset[str]]

    def meets(self, other: "Reach") -> bool:
        """Whether both might tell of the same quotes, or of the same trading other than both in bars."""
        return (
            self.first <= other.last
            and other.first <= self.last
            and any(
                not self.symbols[ours].isdisjoint(other.symbols[theirs])
                for ours, theirs in ((QUOTE, QUOTE), (TRADE, TRADE), (TRADE, BAR), (BAR, TRADE))
            )
        )


class Overlap(NamedTuple):
    """`copies` marks the later rows that repeat earlier ones. `doubt` says what can be neither kept nor dropped."""

    copies: Mask
    separate: bool = False
    doubt: str | None = None


def reach_of(rows: Rows, is_chain: bool) -> Reach:
    """There must be rows, and in order. The price that a chain gives for its underlying is no trading."""
    symbols = dict.fromkeys((QUOTE, TRADE, BAR), frozenset[str]())
    for kind in [int(rows.kind[0])] if is_broadcast(rows.kind) else list(symbols):
        own = rows.kind == kind
        own = own & ~np.isnan(rows.volume) if is_chain and kind == TRADE else own
        codes = np.flatnonzero(np.bincount(rows.symbol[own]) if len(rows.symbols) > 1 else [own.any()])
        symbols[kind] = frozenset(map(rows.symbols.__getitem__, codes.tolist()))
    return Reach(int(rows.start[0] or rows.ts[0]), int(rows.ts[-1]), symbols)


def compare(earlier: Rows, later: Rows, is_option: Callable[[str], bool]) -> Overlap:
    """Each symbol is judged by itself, but options together, since one may trade only once or twice."""
    rows = concatenate([earlier, later])
    columns = {name: np.ascontiguousarray(getattr(rows, name)) for name in Row._fields}
    groups = np.array([-1 if is_option(name) else code for code, name in enumerate(rows.symbols)])
    frame = (
        pl.DataFrame(columns)
        .with_row_index()
        .with_columns(later=pl.col("index") >= len(earlier), day=pl.col("ts") // DAY, group=groups[rows.symbol])
    )
    copies, ticks = np.zeros(len(rows), np.bool_), _in_common_time(frame.filter(pl.col("kind") != BAR))
    matched = _matched(ticks, 1)
    same = pl.col("alike") & ~pl.col("differs").any().over("group", "kind")
    copies[matched.filter(same, "shared", "later")["index"].to_numpy()] = True
    rest = matched.filter(~same)
    # One export may keep seconds where the other keeps nanoseconds.
    grain = max(next(one for one in _GRAINS if not (part.ts % one).any()) for part in (earlier, later))
    sized = pl.any_horizontal(pl.col("volume", "bid_size", "ask_size").is_not_nan())
    near = _matched(rest, grain).filter("alike", sized, pl.col("since") < pl.col("until"))
    if len(near):
        symbol, kind, ts = near.sort(~pl.col("differs"), "ts").select("symbol", "kind", "ts").row(0)
        doubt = f"many of the same {'quotes' if kind == QUOTE else 'trades'} of {rows.symbols[symbol]}"
        return Overlap(copies[len(earlier) :], doubt=f"has {doubt}, but differs at {iso(ts)}")
    if len(inside := _trades_in_bars(frame)):
        symbol, ts = inside.select("symbol", "ts").row(0)
        doubt = f"also has the trading of {rows.symbols[symbol]} at {iso(ts)}, one as trades and the other as a bar"
        return Overlap(copies[len(earlier) :], doubt=doubt)
    return Overlap(copies[len(earlier) :], separate=bool(len(rest)))


def _in_common_time(ticks: pl.DataFrame) -> pl.DataFrame:
    """Those from `since` to `until`, the part of each day for which both exports have the symbol."""
    ends = ticks.group_by(*_WINDOW, "later").agg(since=pl.min("ts"), until=pl.max("ts"))
    both = ends.group_by(_WINDOW).agg(pl.max("since"), pl.min("until"), pl.len()).filter(pl.col("len") == 2)
    ticks = ticks.join(both.drop("len"), on=_WINDOW, maintain_order="left")
    return ticks.filter(pl.col("ts").is_between("since", "until"))


def _matched(ticks: pl.DataFrame, grain: int) -> pl.DataFrame:
    """Pairs ticks off one for one. Exports are `alike` if half of the smaller is `shared`."""
    later, shared, key = pl.col("later"), pl.col("shared"), (*_VALUES, "stamp")
    ticks = ticks.with_columns(stamp=pl.col("ts") // grain)
    ticks = ticks.with_columns(nth=pl.col("index").cum_count().over(*key, "later"))
    ticks = ticks.with_columns(shared=pl.struct(*key, "nth").is_duplicated())
    ticks = ticks.with_columns(ours=~shared & later, theirs=~shared & ~later)
    # An export may begin or end among the ticks of one stamp.
    inside = pl.col("ts").is_between("since", "until", closed="none")
    in_both = pl.all_horizontal(pl.col("ours", "theirs").any().over("symbol", "kind", "stamp"))
    smaller = pl.min_horizontal(later.sum().over("group", "kind"), (~later).sum().over("group", "kind"))
    return ticks.with_columns(
        alike=shared.sum().over("group", "kind") >= smaller.clip(1), differs=~shared & (inside | in_both)
    )


def _trades_in_bars(frame: pl.DataFrame) -> pl.DataFrame:
    """Those with a size that a bar of the other export has counted."""
    trades = frame.filter(pl.col("kind") == TRADE, pl.col("volume").is_not_nan()).select("symbol", "ts", "later")
    bars = frame.filter(pl.col("kind") == BAR).select("symbol", "start", end="ts", later=~pl.col("later"))
    found = trades.sort("ts").join_asof(
        bars.sort("start"), left_on="ts", right_on="start", by=["symbol", "later"], check_sortedness=False
    )
    return found.filter(pl.col("ts") < pl.col("end"))
