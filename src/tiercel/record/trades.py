"""Trades: each round of a plan, from its first fill until it is flat."""

from collections import defaultdict
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from math import gcd
from operator import attrgetter

from msgspec import Struct

from tiercel.base.clock import iso
from tiercel.base.fixed import SCALE, to_decimal
from tiercel.domain.money import dollars, worth
from tiercel.domain.occ import parse_occ
from tiercel.domain.order import SIDES, Side
from tiercel.engine import bus

_HELD = attrgetter("held")


class Trade(Struct, frozen=True, gc=False):
    """`entry` and `exit` are average prices, in the shares of the first fill. `pnl` is after costs and dividends.

    A spread's `qty` counts sets, and its prices are net. A pair has the side, `qty` and prices of its first leg.
    `closed` and `exit` are None while it is open, or was only marked. `mae` and `mfe` are its worst and best result
    before costs, where the record has them.
    """

    plan: str
    symbol: str
    side: Side
    qty: Decimal
    opened: str
    closed: str | None
    entry: Decimal
    exit: Decimal | None
    pnl: Decimal
    mae: Decimal | None
    mfe: Decimal | None
    why: str | None


class _Round:
    __slots__ = (
        "cash", "closed", "ended", "entered", "excursions", "held", "marked", "multipliers", "opened", "paid", "place",
        "plan", "received", "splits", "why",
    )  # fmt: skip

    def __init__(self, place: int, plan: str, ts: int) -> None:
        self.place, self.plan, self.opened, self.closed = place, plan, ts, ts
        # By symbol, and signed. `entered` is in the shares of the first fill, of which each is now `splits`.
        self.held: dict[str, int] = {}
        self.entered: dict[str, int] = {}
        self.splits: dict[str, Fraction] = {}
        self.multipliers: dict[str, int] = {}
        self.paid: dict[str, int] = defaultdict(int)
        self.received: dict[str, int] = defaultdict(int)
        self.cash = 0
        self.ended = self.marked = False
        self.excursions: tuple[Decimal | None, Decimal | None] = (None, None)
        self.why: str | None = None

    def move(self, ts: int, symbol: str, qty: int, value: int, multiplier: int, why: str) -> None:
        """Take `qty` more of the symbol, and pay `value` for it."""
        held = self.held.get(symbol, 0)
        self.hold(symbol, held + qty)
        self.cash -= value
        if why == "roll":  # the same position, in the next contract
            return
        if held * qty < 0:
            self.received[symbol] -= value
            self.closed, self.why = ts, why
        else:
            split = self.splits.get(symbol)
            self.entered[symbol] = self.entered.get(symbol, 0) + (round(qty / split) if split else qty)
            self.paid[symbol] += value
            self.multipliers[symbol] = multiplier

    def hold(self, symbol: str, held: int) -> None:
        if held:
            self.held[symbol] = held
        else:
            self.held.pop(symbol, None)

    def adjust(self, event: bus.Adjusted) -> None:
        self.cash += event.cash
        if (held := self.held.get(event.symbol, 0)) and held != event.held:
            self.hold(event.symbol, event.held)
            self.splits[event.symbol] = self.splits.get(event.symbol, 1) * Fraction(event.held, held)
            # What a split pays is for a fraction of a share.
            self.received[event.symbol] += event.cash
            if not self.held:
                self.closed, self.why = event.ts, "split"

    def trade(self) -> Trade:
        first, *others = self.entered
        side, sets = (1 if self.entered[first] > 0 else -1), abs(self.entered[first])
        paid, received, multiplier = sum(self.paid.values()), sum(self.received.values()), self.multipliers[first]
        if others and _is_pair(self.entered):
            paid, received = self.paid[first], self.received[first]
        elif others:
            sets = common if (common := gcd(*self.entered.values())) % SCALE == 0 else SCALE
            side, multiplier = (1 if paid > 0 else -1) if paid else side, max(self.multipliers.values())
        units, is_open = side * sets * multiplier, bool(self.held or self.marked)
        return Trade(
            self.plan,
            " ".join(self.entered),
            SIDES[side],
            to_decimal(sets),
            iso(self.opened),
            None if is_open else iso(self.closed),
            _price(paid, units),
            None if is_open else _price(received, units),
            dollars(self.cash),
            *self.excursions,
            self.why,
        )


class Rounds:
    """Takes a bus's events in order. Only a round that may still change is kept as more than its `Trade`."""

    def __init__(self) -> None:
        self._latest: dict[str, _Round] = {}
        self._trades: list[Trade | None] = []
        # By plan and symbol: long options that had no bid when their round ended, and wait for their expiry.
        self._leftovers: dict[tuple[str, str], list[tuple[_Round, int]]] = defaultdict(list)
        self._adopted_at = 0

    @property
    def holding(self) -> bool:
        return any(map(_HELD, self._latest.values()))

    def trades(self) -> list[Trade]:
        """In the order in which they opened."""
        for latest in self._latest.values():
            self._trades[latest.place] = latest.trade()
        return [trade for trade in self._trades if trade]

    def fill(self, event: bus.Filled) -> None:
        qty, latest = event.qty if event.side == "buy" else -event.qty, self._open(event)
        value = worth(qty, event.price, event.multiplier)
        latest.move(event.ts, event.symbol, qty, value, event.multiplier, event.purpose)
        latest.cash -= event.fee + event.slippage

    def settle(self, event: bus.Settled) -> None:
        latest, value = self._latest[event.plan], worth(event.held, event.price, event.multiplier)
        if latest.held.get(event.symbol, 0) * event.held <= 0 and (event.plan, event.symbol) in self._leftovers:
            self._settle_leftover(event, value)
        else:
            latest.move(event.ts, event.symbol, -event.held, -value, event.multiplier, event.how)
            latest.marked |= event.how == "marked"

    def deliver(self, event: bus.Delivered) -> None:
        self._open(event).move(event.ts, event.symbol, event.qty, event.qty * event.price, SCALE, "delivered")

    def adopt(self, event: bus.Adopted) -> None:
        """The `Adjusted` that follows has the position and its cost, unless the plan refused it."""
        self._adopted_at = event.price

    def adjust(self, event: bus.Adjusted) -> None:
        latest = self._latest.get(event.plan)
        if latest and (event.symbol in latest.held or not event.held):
            latest.adjust(event)
        else:
            multiplier = abs(event.cash * SCALE // (event.held * self._adopted_at)) if event.cash else SCALE
            self._open(event).move(event.ts, event.symbol, event.held, -event.cash, multiplier, "adopted")

    def fire(self, event: bus.Fired) -> None:
        """A record of the first format has no `RoundEnded`, and shows a round's end by the next one's firing."""
        if latest := self._latest.get(event.plan):
            latest.ended = not latest.held

    def end(self, event: bus.RoundEnded) -> None:
        if latest := self._latest.get(event.plan):
            latest.excursions, latest.ended = (dollars(event.mae), dollars(event.mfe)), True
            while latest.held:
                symbol, held = latest.held.popitem()
                self._leftovers[event.plan, symbol].append((latest, held))

    def _settle_leftover(self, event: bus.Settled, value: int) -> None:
        waiting = self._leftovers[event.plan, event.symbol]
        earlier, held = waiting.pop(0)
        if held > event.held:
            waiting.insert(0, (earlier, held - event.held))
        elif not waiting:
            del self._leftovers[event.plan, event.symbol]
        earlier.cash += value
        earlier.received[event.symbol] += value
        self._trades[earlier.place] = earlier.trade()

    def _open(self, event: bus.PlanEvent) -> _Round:
        if latest := self._latest.get(event.plan):
            if not latest.ended:
                return latest
            self._trades[latest.place] = latest.trade()
        latest = self._latest[event.plan] = _Round(len(self._trades), event.plan, event.ts)
        self._trades.append(None)
        return latest


def _is_pair(symbols: Collection[str]) -> bool:
    """Whether the legs are in several underlyings, so that a net price would mean nothing."""
    options = [contract for contract in map(parse_occ, symbols) if contract]
    return len(symbols) - len(options) > 1 or len({contract.root for contract in options}) > 1


def _price(value: int, units: int) -> Decimal:
    """`units` is a quantity times a multiplier. To the nearest billionth."""
    return to_decimal((2 * value * SCALE + units) // (2 * units), 2)
