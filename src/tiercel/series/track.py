"""One instrument's rows of a day, with the book after each of them as columns."""

from bisect import bisect_right
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tiercel.domain.book import Book
from tiercel.domain.rows import BAR, NO_PRICE, NO_SIZE, QUOTE, Floats, Hours, Ints, Mask, Row, Rows
from tiercel.series.formula import UNKNOWN
from tiercel.series.prints import PrintColumns

Index = Ints | None
"""For each row, the latest row of some kind, or -1. None when every row is of that kind, which costs no memory."""


def _latest(chosen: NDArray[np.bool_]) -> Index:
    if chosen.all():
        return None
    if not chosen.any():
        return np.broadcast_to(np.int64(-1), len(chosen))
    return np.maximum.accumulate(np.where(chosen, np.arange(len(chosen)), -1))


def _carry(values: Ints, index: Index) -> Ints:
    if index is None:
        return values
    if index[-1] < 0:
        return np.broadcast_to(np.int64(NO_PRICE), len(values))
    return np.where(index < 0, NO_PRICE, values[index])


def sound_quotes(rows: Rows, quotes: Mask) -> tuple[Mask, Mask]:
    """The quotes that `is_sound` accepts, and those of them that have both sides."""
    both = quotes & (rows.bid != NO_PRICE) & (rows.ask != NO_PRICE) & (rows.bid <= rows.ask)
    if both.all():
        return both, both
    sound = quotes & np.where(
        rows.ask != NO_PRICE, (rows.bid <= rows.ask) | (rows.bid == NO_PRICE), rows.bid != NO_PRICE
    )
    return sound, sound & (rows.bid != NO_PRICE) & (rows.ask != NO_PRICE)


class Track:
    def __init__(self, rows: Rows, places: Ints | None) -> None:
        """`places` are where these rows stand among the day's; None when they are all of them."""
        self.rows, self.places = rows, places
        quotes = rows.kind == QUOTE
        self.all_quotes = bool(quotes.all())
        self.sound, both = sound_quotes(rows, quotes)
        self.latest_quote, self.latest_both, self.latest_trade = _latest(self.sound), _latest(both), _latest(~quotes)
        self._sides: dict[str, Ints] = {}
        # Indexing a memoryview gives a plain int, several times faster than indexing an array.
        self.ts = rows.ts.data
        self._cells = rows.bid.data, rows.ask.data, rows.bid_size.data, rows.ask_size.data, rows.close.data
        self._indexes = [
            None if index is None else index.data for index in (self.latest_quote, self.latest_both, self.latest_trade)
        ]

    def count(self, ts: int) -> int:
        """How many rows are stamped `ts` or earlier."""
        return bisect_right(self.ts, ts)

    def row(self, place: int, symbol: str) -> Row:
        return Row(self.ts[place], symbol, *[cells[place] for cells in self._fields])

    def quoted(self, row: int) -> bool:
        return self._indexes[0] is None or self._indexes[0][row] >= 0

    def book(self, row: int) -> Book | None:
        quote, both, trade = self._indexes
        at_quote = row if quote is None else quote[row]
        at_both = row if both is None else both[row]
        at_trade = row if trade is None else trade[row]
        bid, ask, bid_size, ask_size, close = self._cells
        last = close[at_trade] if at_trade >= 0 else NO_PRICE
        if at_quote < 0:
            return Book(last, last, NO_SIZE, NO_SIZE, last, NO_PRICE, False, self.ts[at_trade]) if last else None
        mid = (bid[at_both] + ask[at_both]) // 2 if at_both >= 0 else NO_PRICE
        ts = self.ts[at_quote if at_quote > at_trade else at_trade]
        return Book(bid[at_quote], ask[at_quote], bid_size[at_quote], ask_size[at_quote], last, mid, True, ts)

    @cached_property
    def _fields(self) -> list[memoryview]:
        return [getattr(self.rows, name).data for name in Row._fields[2:]]

    @cached_property
    def reach(self) -> dict[str, tuple[Ints, Ints]]:
        """The lowest and highest price that each row shows on each side."""
        rows = self.rows
        if self.all_quotes:
            return {"bid": (rows.bid, rows.bid), "ask": (rows.ask, rows.ask)}
        quotes = rows.kind == QUOTE
        sides = {"bid": rows.bid, "ask": rows.ask}
        return {side: (np.where(quotes, at, rows.low), np.where(quotes, at, rows.high)) for side, at in sides.items()}

    @cached_property
    def first_priced(self) -> int:
        """The first row after which there is a book, or the number of rows."""
        priced = self.sound | (self.rows.kind != QUOTE)
        return int(priced.argmax()) if priced.any() else len(priced)

    def side(self, name: str) -> Ints:
        """The book's bid or ask after each row."""
        if name not in self._sides:
            prices, quote = _carry(getattr(self.rows, name), self.latest_quote), self.latest_quote
            last = _carry(self.rows.close, self.latest_trade)
            self._sides[name] = prices if quote is None else np.where(quote < 0, last, prices)
        return self._sides[name]


class TrackPrints(PrintColumns):
    """What `PrintMaker` makes of a track's rows. Each column is made when it is first asked for."""

    def __init__(self, track: Track, hours: Hours, events: Ints) -> None:
        self._track, self._hours, rows = track, hours, track.rows
        mid = rows.bid + rows.ask
        mid = _carry(np.right_shift(mid, 1, out=mid), track.latest_both)
        spot = mid if track.latest_both is None else np.where(mid != 0, mid, _carry(rows.close, track.latest_trade))
        kept = np.append(rows.ts[1:] != rows.ts[:-1], True) & (spot != 0)
        self._kept: slice | Ints = slice(None) if kept.all() else np.flatnonzero(kept)
        self.ts, self.spot = rows.ts[self._kept], spot[self._kept].astype(np.float64)
        self.events = events if len(events) == len(self.ts) else None
        self.start = self.ts if rows.ts[-1] < hours.close else np.minimum(self.ts, hours.close - 1)
        self.open = self.high = self.low = self.spot
        if not track.all_quotes and (rows.kind == BAR).any():
            self._widen_to_bars(mid[self._kept])

    def _widen_to_bars(self, mid: Ints) -> None:
        rows, trade = self._track.rows, self._track.latest_trade
        at = (np.arange(len(rows)) if trade is None else trade)[self._kept]
        bar = (mid == 0) & (at >= 0) & (rows.kind[at] == BAR) & (rows.ts[at] == self.ts)
        whole = bar & ~self._straddling[at]
        start = rows.start[at]
        self.start = np.where(whole, np.maximum(start, self._hours.open), np.where(bar, start, self.start))
        self.open, self.high, self.low = (np.where(whole, of[at], self.spot) for of in (rows.open, rows.high, rows.low))

    @cached_property
    def _straddling(self) -> Mask:
        rows = self._track.rows
        return np.equal(rows.kind, BAR) & (rows.start < self._hours.open) & (rows.ts < self._hours.close)

    def __getattr__(self, name: str) -> Floats:
        if name in ("bid", "ask"):
            prices = self._track.side(name)[self._kept]
            setattr(self, name, np.where(prices != NO_PRICE, prices, UNKNOWN))
        elif name in ("volume", "turnover", "origin"):
            self.volume, self.turnover, self.origin = self._traded()
        column: Floats = object.__getattribute__(self, name)
        return column

    def _traded(self) -> tuple[Floats, Floats, Floats]:
        if self._track.all_quotes:
            return (np.broadcast_to(0.0, len(self)),) * 3
        rows = self._track.rows
        counted = (rows.kind != QUOTE) & (rows.volume > 0) & ~self._straddling
        size = np.where(counted, rows.volume, 0.0)
        typical = (rows.high + rows.low + rows.close) / 3.0
        origin = typical[counted.argmax()]
        turnover = np.cumsum((typical - origin) * size)[self._kept]
        return np.cumsum(size)[self._kept], turnover, np.broadcast_to(origin, len(self))
