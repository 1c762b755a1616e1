"""A cursor on days that are already whole."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from tiercel.domain.book import Book, Candle, is_sound
from tiercel.domain.rows import QUOTE, Ints, Mask, Row
from tiercel.engine.market.columns import Columns
from tiercel.engine.market.view import Excursion, Market, Span
from tiercel.series.cross_section import CrossSection
from tiercel.series.formula import Formula
from tiercel.series.nodes.node import Node
from tiercel.series.track import Track


class Replay(Market):
    """The market at one event. It can jump ahead at no cost."""

    columns: Columns

    def begin_day(self, columns: Columns) -> None:
        """`columns` were made with this market's evaluator."""
        listing = columns.listing_after(self.listing) if self._days else columns.listing
        closing = self.columns.closing_books() if self._days else {}
        self.columns, self.stamps, self._section = columns, columns.stamps, columns.section
        self.event, self._last_night = -1, self.now
        self._one_row_each = len(self.stamps) == len(columns.day.rows.ts)
        self._values: Mapping[Node, Sequence[float]] = {}
        self._books: dict[str, Book | None] = {}
        self._begin_day(listing, closing)

    def skip_to(self, day: Columns, sessions: int) -> None:
        """To the one event of a later day. It and the days between had bars of the same symbols, and no actions."""
        self.columns, self.hours, self.now = day, day.day.hours, day.stamps[0]
        self._closes += sessions

    def move(self, event: int) -> None:
        self.event, self.now = event, self.stamps[event]
        self.previous = self.stamps[event - 1] if event else self._last_night
        self._books, self._values = {}, self.columns.values

    def rows_seen(self, track: Track) -> int:
        return self.event + 1 if self._one_row_each and track.places is None else track.count(self.now)

    def event_of(self, track: Track, row: int) -> int:
        return row if self._one_row_each and track.places is None else bisect_left(self.stamps, track.ts[row])

    def book(self, symbol: str) -> Book | None:
        if self.event < 0:
            return self._overnight_book(symbol)
        if self._section:
            return self._section.book(symbol) or self._overnight_book(symbol)
        if symbol not in self._books:
            track = self.columns.track(symbol)
            book = track.book(seen - 1) if track and (seen := self.rows_seen(track)) else None
            self._books[symbol] = book or self._overnight_book(symbol)
        return self._books[symbol]

    def rows(self, symbols: Collection[str]) -> list[tuple[Row, bool]]:
        if self.event < 0:
            return []
        found: list[tuple[int, Row, bool]] = []
        for symbol in symbols:
            if self._section:
                found += _section_rows(self._section, symbol)
            elif track := self.columns.track(symbol):
                if self._one_row_each and track.places is None:
                    return [(track.row(self.event, symbol), track.quoted(self.event))]
                for i in range(bisect_left(track.ts, self.now), track.count(self.now)):
                    place = i if track.places is None else track.places[i]
                    found.append((place, track.row(i, symbol), track.quoted(i)))
        if len(symbols) > 1:
            found.sort(key=lambda entry: entry[0])
        return [(row, quoted) for _, row, quoted in found]

    def candles(self, symbol: str, width: int) -> list[Candle]:
        return self.columns.candles(symbol, width, self.now)

    def latest_stamps(self, count: int) -> Sequence[int]:
        return self.stamps[max(0, self.event + 1 - count) : self.event + 1]

    def excursion(self, weights: Mapping[str, int], including_now: bool) -> Excursion:
        return _ScannedExcursion(self, weights, self.event + (not including_now) if self.event >= 0 else 0)

    def closing_range(self, weights: Mapping[str, int], first: int, last: int) -> Span | None:
        """`closing_span` over the events `first` to `last`, which have passed."""
        if len(weights) == 1:
            ((symbol, weight),) = weights.items()
            if bar := self.columns.daily_bars.get(symbol):
                low, high = weight * int(bar.low), weight * int(bar.high)
                return (low, high) if weight > 0 else (high, low)
            if not self._section and (track := self.columns.track(symbol)):
                return _one_leg(track, self._rows_of(track, first, last), weight)
        if self._section:
            return self.closing_span(weights)
        tracks = {symbol: self.columns.track(symbol) for symbol in weights}
        if not (stamps := [track.rows.ts[self._rows_of(track, first, last)] for track in tracks.values() if track]):
            return None
        times = np.concatenate(stamps)
        total, known = np.zeros(len(times), np.int64), np.ones(len(times), np.bool_)
        for symbol, weight in weights.items():
            prices, booked = self._closing_prices(symbol, tracks[symbol], "bid" if weight > 0 else "ask", times)
            total += weight * prices
            known &= booked if weight > 0 else prices != 0
        return (int(total[known].min()), int(total[known].max())) if known.any() else None

    def _rows_of(self, track: Track, first: int, last: int) -> slice:
        """Its rows in those events."""
        if self._one_row_each and track.places is None:
            return slice(first, last + 1)
        return slice(bisect_left(track.ts, self.stamps[first]), bisect_right(track.ts, self.stamps[last]))

    def _closing_prices(self, symbol: str, track: Track | None, side: str, times: Ints) -> tuple[Ints, Mask]:
        """One side of a symbol's book at each time, and whether it had a book."""
        overnight = self._overnight_book(symbol)
        prices, booked = np.full(len(times), getattr(overnight, side, 0)), np.zeros(len(times), np.bool_)
        if track:
            places = np.searchsorted(track.rows.ts, times, "right") - 1
            booked = places >= track.first_priced
            prices = np.where(booked, track.side(side)[places], prices)
        return prices, booked | bool(overnight)

    def _reader(self, formula: Formula, node: Node) -> Callable[[], float]:
        def read() -> float:
            if values := self._values.get(node):
                return values[self.event]
            return self.columns.compute(node)[self.event] if self.event >= 0 else self._read_before_open(formula)

        return read


def _section_rows(section: CrossSection, symbol: str) -> list[tuple[int, Row, bool]]:
    found, quoted = [], False
    for place, row in zip(section.places(symbol), section.rows(symbol), strict=True):
        quoted = quoted or (row.kind == QUOTE and is_sound(row))
        found.append((place, row, quoted))
    return found


def _one_leg(track: Track, rows: slice, weight: int) -> Span | None:
    lows, highs = track.reach["bid" if weight > 0 else "ask"]
    lows, highs = lows[rows], highs[rows]
    if track.latest_both is not None:  # not every row is a two-sided quote
        counted = track.sound[rows] & ((weight > 0) | (lows != 0))
        if track.latest_quote is not None:
            counted |= (track.rows.kind[rows] != QUOTE) & (track.latest_quote[rows] < 0)
        lows, highs = lows[counted], highs[counted]
    if not len(lows):
        return None
    low, high = weight * lows.item(lows.argmin()), weight * highs.item(highs.argmax())
    return (low, high) if weight > 0 else (high, low)


class _ScannedExcursion(Excursion):
    def __init__(self, market: Replay, weights: Mapping[str, int], first: int) -> None:
        self._market, self._weights, self._first = market, weights, first

    def extremes(self, including_now: bool) -> Span | None:
        last = self._market.event - (not including_now)
        return self._market.closing_range(self._weights, self._first, last) if self._first <= last else None

    def close(self) -> None:
        """There is nothing to release."""
