"""A market that is given one event at a time: live, and as the reference for `Replay`."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from tiercel.domain.actions import CorporateAction
from tiercel.domain.book import Book, Candle
from tiercel.domain.rows import Row
from tiercel.engine.market.listing import Listing
from tiercel.engine.market.view import Excursion, Market, Span, widened
from tiercel.series.candles import chart_candles
from tiercel.series.days import ArrivingDay
from tiercel.series.evaluator import Evaluator
from tiercel.series.formula import Formula, whole
from tiercel.series.history import Grain
from tiercel.series.nodes.node import Node


class Feed(Market):
    _day: ArrivingDay

    def __init__(self, evaluator: Evaluator, carried: bool) -> None:
        super().__init__(evaluator, carried)
        self._books: dict[str, Book] = {}
        self._event: list[tuple[Row, bool]] = []
        self._excursions: list[_RunningExcursion] = []

    def begin_day(
        self, listing: Listing, actions: Iterable[CorporateAction] = (), suspects: Iterable[CorporateAction] = ()
    ) -> None:
        self._day = self.evaluator.begin_day(
            lambda history: ArrivingDay(history, listing.hours, listing.prior_close, actions, suspects)
        )
        closing = {symbol: book for symbol, book in self._books.items() if book.ts}
        self._books, self._event, self._excursions = {}, [], []
        self._begin_day(listing.after(self.listing) if self._days else listing, closing)

    def apply(self, rows: list[Row]) -> None:
        """Take in all the rows of one stamp."""
        self.previous, self.now = self.now, rows[0].ts
        self._day.events.append(self.now)
        self._event = event = []
        printed = {}
        for row in rows:
            book = self._books.get(row.symbol) or self._new_book(row.symbol)
            if maker := self._day.makers.get(row.symbol):
                printed[row.symbol] = maker
                maker.apply(row)
            else:
                book.apply(row)
            event.append((row, book.quoted))
        for maker in printed.values():
            maker.end_event(self.now)
        for excursion in self._excursions:
            excursion.see_event()

    def book(self, symbol: str) -> Book | None:
        book = self._books.get(symbol)
        return book if book and book.ts else self._overnight_book(symbol)

    def rows(self, symbols: Collection[str]) -> list[tuple[Row, bool]]:
        return [pair for pair in self._event if pair[0].symbol in symbols]

    def candles(self, symbol: str, width: int) -> list[Candle]:
        return chart_candles(self._day.columns(symbol, Grain.FINEST), self.hours, width, self.now)

    def latest_stamps(self, count: int) -> Sequence[int]:
        return self._day.events[-count:]

    def excursion(self, weights: Mapping[str, int], including_now: bool) -> Excursion:
        return _RunningExcursion(self, weights, including_now, self._excursions)

    def _new_book(self, symbol: str) -> Book:
        """Only what is not an option has series."""
        instrument = self.listing.instruments.get(symbol)
        book = self._books[symbol] = (
            self._day.maker(symbol).book if instrument and instrument.kind != "option" else Book()
        )
        return book

    def _reader(self, formula: Formula, node: Node) -> Callable[[], float]:
        return lambda: whole(node.at(self._day, self.now)) if self._event else self._read_before_open(formula)


class _RunningExcursion(Excursion):
    def __init__(
        self, feed: Feed, weights: Mapping[str, int], including_now: bool, running: "list[_RunningExcursion]"
    ) -> None:
        self._feed, self._weights, self._running = feed, weights, running
        self._earlier: Span | None = None
        self._now = feed.closing_span(weights) if including_now else None
        running.append(self)

    def see_event(self) -> None:
        self._earlier, self._now = widened(self._earlier, self._now), self._feed.closing_span(self._weights)

    def extremes(self, including_now: bool) -> Span | None:
        return widened(self._earlier, self._now) if including_now else self._earlier

    def close(self) -> None:
        if self in self._running:
            self._running.remove(self)
