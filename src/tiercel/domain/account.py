"""The account: its capital, what each plan holds and has paid, its equity, and the collateral that is tied up."""

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Literal, NamedTuple

from tiercel.base.fixed import SCALE
from tiercel.domain.book import Book
from tiercel.domain.instrument import Instrument
from tiercel.domain.money import worth
from tiercel.domain.position import Position, Spread, net_price, opposite, share_out
from tiercel.domain.risk import least_price, underlying_of

Books = Callable[[str], Book | None]
Period = Literal["life", "day", "trade"]

_QTY = attrgetter("qty")

FUTURES_LEVERAGE = 10
"""Of a future whose instrument states no margin."""


class Moment(NamedTuple):
    """A time, and how many sessions had closed by then."""

    ts: int
    closes: int


class Account:
    """Money is as in `domain.money`. `leverage` is fixed point, and None ties up no collateral."""

    def __init__(self, capital: int, leverage: int | None) -> None:
        self.capital, self.leverage = capital, leverage
        self.cash = 0
        """All that the plans have taken in, less all that they have paid."""
        self.fees = self.slippage = 0
        """What of that was paid in costs."""
        self.changes = 0
        """How often cash or a position has changed."""
        self.outrights: dict[tuple[str, int], Position] = {}
        """Everything but options, summed over the plans by symbol and side."""
        self.with_options: dict[Holdings, None] = {}

    def result(self, books: Books) -> int:
        result = self.cash
        for one in self.outrights.values():
            result += _value(one, books)
        for holdings in self.with_options:
            result += holdings.options_value(books)
        return result

    def equity(self, books: Books) -> int:
        return self.capital + self.result(books)

    def margin(self, instrument: Instrument, qty: int, price: int) -> int:
        """The collateral of that many shares, units or futures."""
        if instrument.margin is not None:
            return abs(qty) * instrument.margin
        value = abs(worth(qty, price, instrument.multiplier))
        return value // FUTURES_LEVERAGE if instrument.kind == "future" else value * SCALE // (self.leverage or SCALE)

    def spare_collateral(self, books: Books) -> int:
        """Before what options and working entries tie up."""
        spare = self.capital + self.cash
        for one in self.outrights.values():
            mark = one.mark(books(one.symbol))
            spare += worth(one.qty, mark, one.instrument.multiplier) - self.margin(one.instrument, one.qty, mark)
        return spare

    def add_outright(self, like: Position, qty: int) -> None:
        key = like.symbol, like.side
        total = self.outrights.get(key) or self.outrights.setdefault(key, Position(like.instrument, like.side))
        total.qty, total.basis = total.qty + qty, like.basis
        if not total.qty:
            del self.outrights[key]


class Holdings:
    """One plan's part of the account: the positions of its round, and its cash over all its rounds."""

    def __init__(self, account: Account) -> None:
        self._account = account
        self.positions: dict[str, Position] = {}
        self.spreads: list[Spread] = []
        self.leftovers: list[Position] = []
        """Long options that nobody bid for when their spread was closed. They wait for expiry, outside any round."""
        self.cash = 0
        self.banked = 0
        """Cash at the end of the last round."""
        self.opening = 0
        """The result when the day began."""
        self._banked_today = False
        self.opened: Moment | None = None
        """When the round had its first fill."""
        self.risk: int | None = None
        """The distance from the basis to the stop as it was first set."""
        self.changes = 0
        """How often its positions have changed."""

    @property
    def flat(self) -> bool:
        return not (self.positions and any(map(_QTY, self.positions.values())))

    @property
    def held(self) -> list[Position]:
        return list(filter(_QTY, self.positions.values()))

    @property
    def has_moved(self) -> bool:
        """Whether its result may differ from that with which the day began, when it is between rounds."""
        return self._banked_today or self.cash != self.opening or bool(self.leftovers)

    def include(self, positions: Sequence[Position]) -> None:
        """Take in the positions that a clause is about to open.

        Options opened together are a spread. So is all of one underlying once one leg may cover another: where an
        option is short, or is held with shares.
        """
        if len(positions) == 1 and not self.positions:
            self.positions, self.spreads = {positions[0].symbol: positions[0]}, [Spread(positions)]
            return
        new = [one for one in dict.fromkeys(positions) if one.symbol not in self.positions]
        self.positions |= {one.symbol: one for one in new}
        for underlying in dict.fromkeys(underlying_of(one.instrument) for one in new):
            related = [one for one in self.positions.values() if underlying_of(one.instrument) == underlying]
            if any(one.side < 0 or not one.instrument.right for one in related):
                self.spreads = [one for one in self.spreads if one.positions[0] not in related] + [Spread(related)]
            else:
                self.spreads = [*self.spreads, Spread(one for one in related if one in new)]

    def book(self, position: Position, qty: int, price: int, costs: int = 0) -> None:
        """`qty` is signed."""
        self.receive(-worth(qty, price, position.instrument.multiplier) - costs)
        position.add(qty, price)
        self.changed(position, qty)

    def receive(self, cash: int) -> None:
        self.cash += cash
        self._account.cash += cash
        self._account.changes += 1

    def changed(self, position: Position, by: int) -> None:
        """Bring the account and the spreads up to date with a position whose quantity has changed."""
        self.changes += 1
        if not position.instrument.right:
            self._account.add_outright(position, by)
        elif any(one.qty and one.instrument.right for one in (*self.positions.values(), *self.leftovers)):
            self._account.with_options[self] = None
        else:
            self._account.with_options.pop(self, None)
        for spread in self.spreads:
            spread.count()

    def leave(self, position: Position, qty: int) -> None:
        """Make that much of a long option a leftover."""
        leftover = Position(position.instrument, 1)
        leftover.add(qty, position.basis)
        position.qty -= qty
        self.leftovers.append(leftover)
        self.changed(position, 0)

    def drop(self, gone: Sequence[Position]) -> None:
        """Forget options that have expired."""
        self.changes += 1
        self.leftovers = [one for one in self.leftovers if one not in gone]
        self.positions = {symbol: one for symbol, one in self.positions.items() if one not in gone}
        for spread in self.spreads:
            spread.positions, spread.legs = [one for one in spread.positions if one not in gone], ()
            spread.count()
        self.spreads = [spread for spread in self.spreads if spread.positions]

    def end_round(self) -> None:
        self.positions, self.spreads, self.banked, self._banked_today = {}, [], self.cash, True
        self.opened = self.risk = None

    def begin_day(self, books: Books) -> None:
        self.opening, self._banked_today = self.result(books), False

    def baseline(self, period: Period) -> int:
        """The result from which a budget counts loss. Earlier losses count, and earlier gains do not enlarge it."""
        if period == "trade":
            return self.banked
        if period == "day":
            return max(self.opening, self.banked) if self._banked_today else self.opening
        return max(0, self.banked)

    def marks(self, books: Books) -> dict[Position, int]:
        """Each at the side that would close it, but no spread at less than the least that it can be worth."""
        marks = {one: one.mark(books(one.symbol)) for one in self.leftovers}
        for spread in self.spreads:
            held = spread.held
            prices = [one.mark(books(one.symbol)) for one in held]
            if (
                len(held) > 1
                and (least := least_price(spread.legs)) is not None
                and net_price(spread.legs, prices) < least
            ):
                prices = share_out(opposite(spread.legs), prices, -least)
            marks |= zip(held, prices, strict=True)
        return marks

    def result(self, books: Books) -> int:
        if self in self._account.with_options:
            return self.cash + _total(self.marks(books).items())
        result = self.cash
        for one in self.positions.values():
            result += worth(one.qty, one.mark(books(one.symbol)), one.instrument.multiplier)
        return result

    def round_result(self, books: Books) -> int:
        return self.result(books) - self.banked - sum([_value(one, books) for one in self.leftovers])

    def options_value(self, books: Books) -> int:
        outrights = sum([_value(one, books) for one in self.held if not one.instrument.right])
        return _total(self.marks(books).items()) - outrights


def _value(position: Position, books: Books) -> int:
    return worth(position.qty, position.mark(books(position.symbol)), position.instrument.multiplier)


def _total(marks: Iterable[tuple[Position, int]]) -> int:
    return sum([worth(one.qty, mark, one.instrument.multiplier) for one, mark in marks])
