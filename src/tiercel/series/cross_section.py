"""A few rows of each of many symbols, read one symbol at a time in plain Python.

NumPy's fixed cost would be most of the work on a day of one event, such as a daily bar or an end-of-day chain.
"""

from collections.abc import Mapping, Sequence
from itertools import compress, repeat
from operator import attrgetter

import numpy as np

from tiercel.domain.book import Book
from tiercel.domain.rows import BAR, QUOTE, Hours, Row, Rows
from tiercel.series.prints import Print, PrintMaker
from tiercel.series.track import sound_quotes

_WHOLE_IN_A_FLOAT = 2**53
_MOST_SEARCHES = 12
_CELLS = attrgetter(*Row._fields[2:])


class CrossSection:
    __slots__ = ("_bars", "_books", "_hours", "_places", "_prints", "_rows", "_searches", "table")

    def __init__(self, rows: Rows, hours: Hours) -> None:
        self.table, self._hours, self._searches = rows, hours, 0
        self._rows: dict[str, list[Row]] = {}
        self._prints: dict[str, Sequence[Print]] = {}
        self._books: dict[str, Book | None] = {}
        self._places: Mapping[str, int | list[int]] | None = None
        self._bars: Mapping[str, Print] | None = None

    def places(self, symbol: str) -> Sequence[int]:
        if self._places is None:
            # A plan may watch a few contracts of thousands, and then an index costs more than the searches.
            self._searches += 1
            if self._searches <= _MOST_SEARCHES < len(self.table) // _MOST_SEARCHES:
                return self._search(symbol)
            self._places = self._index()
        found = self._places.get(symbol, ())
        return (found,) if isinstance(found, int) else found

    def rows(self, symbol: str) -> list[Row]:
        if (rows := self._rows.get(symbol)) is None:
            rows = self._rows[symbol] = [self._row(symbol, place) for place in self.places(symbol)]
        return rows

    def book(self, symbol: str) -> Book | None:
        """After all its rows."""
        if symbol not in self._books:
            if self._bars and (bar := self._bars.get(symbol)):
                close = int(bar.spot)
                book = Book(close, close, last=close, ts=bar.ts)
            else:
                book = Book()
                for row in self.rows(symbol):
                    book.apply(row)
            self._books[symbol] = book if book.ts else None
        return self._books[symbol]

    def daily_bars(self) -> Mapping[str, Print]:
        """The prints, if every row is one symbol's bar for the whole day. This is the quick way to `prints`."""
        if self._bars is None:
            self._bars = self._one_bar() if len(self.table.ts) == 1 else self._many_bars()
        return self._bars

    def prints(self, symbol: str) -> Sequence[Print]:
        """For rows that all have one stamp."""
        if bar := self.daily_bars().get(symbol):
            return (bar,)
        if (prints := self._prints.get(symbol)) is None:
            prints = self._prints[symbol] = self._print(self.rows(symbol))
        return prints

    def prints_once(self, symbol: str) -> Sequence[Print]:
        """The same, with no work for any other symbol."""
        return self._print([self._row(symbol, place) for place in self._search(symbol)])

    def priced(self) -> Sequence[str]:
        """The symbols that have a book."""
        rows = self.table
        if self._bars:
            return list(self._bars)
        if len(rows.symbols) == 1:
            return rows.symbols if self.book(rows.symbols[0]) else ()
        quotes = rows.kind == QUOTE
        priced = np.zeros(len(rows.symbols), np.bool_)
        priced[rows.symbol[~quotes | sound_quotes(rows, quotes)[0]]] = True
        return rows.symbols if priced.all() else list(compress(rows.symbols, priced.tolist()))

    def _one_bar(self) -> dict[str, Print]:
        rows, hours = self.table, self._hours
        high, low, close, volume = rows.high.item(), rows.low.item(), rows.close.item(), rows.volume.item()
        if rows.kind.item() != BAR or rows.ts.item() != hours.close or not close or high >= _WHOLE_IN_A_FLOAT:
            return {}
        spot, start, traded = float(close), max(rows.start.item(), hours.open), volume if volume > 0 else 0.0
        first, typical = float(rows.open.item()), (high + low + close) / 3.0
        bar = Print(hours.close, start, spot, first, float(high), float(low), spot, spot, traded, 0.0, typical)
        return {rows.symbols[rows.symbol.item()]: bar}

    def _many_bars(self) -> dict[str, Print]:
        rows, hours = self.table, self._hours
        if (
            not len(rows)
            or rows.ts.item(0) != hours.close
            or not ((rows.kind == BAR) & (rows.close != 0) & (rows.high < _WHOLE_IN_A_FLOAT)).all()
        ):
            return {}
        spot, *prices = np.array([rows.close, rows.open, rows.high, rows.low], np.float64).tolist()
        start, volume = np.maximum(rows.start, hours.open).tolist(), np.fmax(rows.volume, 0.0).tolist()
        typical = ((rows.high + rows.low + rows.close) / 3.0).tolist()
        fields = zip(repeat(hours.close), start, spot, *prices, spot, spot, volume, repeat(0.0), typical)
        names = map(rows.symbols.__getitem__, rows.symbol.tolist())
        bars = dict(zip(names, map(tuple.__new__, repeat(Print), fields), strict=True))
        return bars if len(bars) == len(rows) else {}

    def _search(self, symbol: str) -> list[int]:
        try:
            code = self.table.symbols.index(symbol)
        except ValueError:
            return []
        places: list[int] = (self.table.symbol == code).nonzero()[0].tolist()
        return places

    def _index(self) -> Mapping[str, int | list[int]]:
        names = list(map(self.table.symbols.__getitem__, self.table.symbol.tolist()))
        if len(places := dict(zip(names, range(len(names)), strict=True))) == len(names):
            return places
        several: dict[str, list[int]] = {}
        for place, name in enumerate(names):
            several.setdefault(name, []).append(place)
        return several

    def _row(self, symbol: str, place: int) -> Row:
        return Row._make([self.table.ts.item(place), symbol, *[column.item(place) for column in _CELLS(self.table)]])

    def _print(self, rows: list[Row]) -> Sequence[Print]:
        maker = PrintMaker(self._hours)
        for row in rows:
            maker.apply(row)
        if rows:
            maker.end_event(rows[0].ts)
        return maker.prints
