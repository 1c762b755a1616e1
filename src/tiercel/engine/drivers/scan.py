"""Finds, in a day that is already whole, the next event that trips any wire."""

import heapq
from bisect import bisect_left
from typing import cast

import numpy as np

from tiercel.base.clock import NEVER
from tiercel.domain.rows import QUOTE
from tiercel.engine.drivers.tripwire import Actor, Tripwire
from tiercel.engine.market.replay import Replay


class Envelope:
    """The lows and highs of a column over spans of 1, 8, 64... so that a search skips whatever is quiet."""

    def __init__(self, lows: np.ndarray, highs: np.ndarray) -> None:
        self._levels = [(lows.data, highs.data, len(lows))]
        while len(lows) > 1:
            lows, highs = _eighths(np.minimum, lows), _eighths(np.maximum, highs)
            self._levels.append((lows.data, highs.data, len(lows)))

    def first_outside(self, place: int, low: float, high: float) -> int | None:
        """Climb to the first span that leaves the band, and then go down through it."""
        for level, (lows, highs, length) in enumerate(self._levels):
            for span in range(place, min((place | 7) + 1, length)):
                if not (low <= lows[span] and highs[span] <= high):
                    return self._first_within(level, span, low, high) if level else span
            place = (place >> 3) + 1
        return None

    def _first_within(self, level: int, span: int, low: float, high: float) -> int:
        for lows, highs, _ in self._levels[level - 1 :: -1]:
            span <<= 3
            while low <= lows[span] and highs[span] <= high:
                span += 1
        return span


def _eighths(extreme: np.ufunc, values: np.ndarray) -> np.ndarray:
    """The extreme of each eight values, worked in pieces that stay in the processor's cache."""
    pieces = []
    for first in range(0, len(values), 2**16):
        piece = values[first : first + 2**16]
        if spare := -len(piece) % 8:
            piece = np.append(piece, [piece[-1]] * spare)
        for _ in range(3):
            piece = extreme(piece[::2], piece[1::2])
        pieces.append(piece)
    return np.concatenate(pieces)


class ScanDriver:
    def __init__(self, market: Replay) -> None:
        self._market, self._end = market, 0
        self.laid: dict[Actor, Tripwire] = {}
        self._due: dict[Actor, int] = {}
        self._queue: list[tuple[int, tuple[int, ...], Actor]] = []

    def begin_day(self) -> None:
        """The wires stay laid overnight."""
        columns = self._market.columns
        self._end, self._due, self._queue = len(columns.stamps), {}, []
        self._envelopes = cast("dict[object, Envelope]", columns.searches)
        if not columns.section:
            for actor, wire in list(self.laid.items()):
                self.lay(actor, wire)

    def lay(self, actor: Actor, wire: Tripwire) -> None:
        market = self._market
        if wire.next_event or wire.gauges or wire.prices or wire.deadline != NEVER:
            self.laid[actor] = wire
        else:
            self.laid.pop(actor, None)
        if market.columns.section:
            return
        event = market.event + 1
        if not wire.next_event and event < self._end:
            event = self._first_trip(wire)
        if self._due.get(actor) != event:
            self._due[actor] = event
            if event < self._end:
                heapq.heappush(self._queue, (event, actor.rank, actor))

    def jump(self, last: int) -> list[Actor]:
        """Move to the next event, no later than `last`, that trips anything, and say what."""
        market, queue, due = self._market, self._queue, self._due
        if market.columns.section and market.event < last:
            market.move(0)
            return [actor for actor, wire in self.laid.items() if self._trips_now(wire)]
        while queue and queue[0][0] <= last:
            event, tripped = queue[0][0], []
            while queue and queue[0][0] == event:
                actor = heapq.heappop(queue)[2]
                if due.get(actor) == event:
                    del due[actor]
                    tripped.append(actor)
            if tripped:
                market.move(event)
                return tripped
        return []

    def _trips_now(self, wire: Tripwire) -> bool:
        """On a day of one event there is nothing to search."""
        market = self._market
        if wire.next_event or wire.deadline <= market.now:
            return True
        for gauge, low, high in wire.gauges:
            value = gauge.read()
            if not low <= value <= high and (low == low or value == value):
                return True
        return self._price_trips_now(wire) if wire.prices else False

    def _price_trips_now(self, wire: Tripwire) -> bool:
        section, bars = self._market.columns.section, self._market.columns.daily_bars
        assert section
        for (symbol, side), (low, high) in wire.prices.items():
            if bar := bars.get(symbol):
                if bar.low < low or bar.high > high:
                    return True
                continue
            for row in section.rows(symbol):
                price = row.bid if side == "bid" else row.ask
                lowest, highest = (price, price) if row.kind == QUOTE else (row.low, row.high)
                if lowest < low or highest > high:
                    return True
        return False

    def _first_trip(self, wire: Tripwire) -> int:
        market, first = self._market, self._end
        columns, start = market.columns, market.event + 1
        if wire.deadline <= market.stamps[-1]:
            first = bisect_left(market.stamps, wire.deadline, start)
        for gauge, low, high in wire.gauges:
            unknown = low != low
            if not (envelope := self._envelopes.get((gauge.node, unknown))):
                column = np.asarray(columns.values.get(gauge.node) or columns.compute(gauge.node))
                column = np.isnan(column).view(np.uint8) if unknown else column
                envelope = self._envelopes[gauge.node, unknown] = Envelope(column, column)
            found = envelope.first_outside(start, 1, 1) if unknown else envelope.first_outside(start, low, high)
            if found is not None and found < first:
                first = found
        for key, (low, high) in wire.prices.items():
            if track := columns.track(key[0]):
                if not (envelope := self._envelopes.get(key)):
                    envelope = self._envelopes[key] = Envelope(*track.reach[key[1]])
                found = envelope.first_outside(market.rows_seen(track), low, high)
                if found is not None:
                    first = min(first, market.event_of(track, found))
        return first
