"""The blotter: a run as a trader reads it. A pure projection of the bus."""

import datetime
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import Struct

from tiercel.base.clock import DAY, iso, to_datetime
from tiercel.base.fixed import SCALE, to_decimal
from tiercel.domain.money import dollars, worth
from tiercel.domain.order import Side
from tiercel.engine import bus
from tiercel.engine.settings import Settings
from tiercel.record.amounts import in_r
from tiercel.record.trades import Rounds, Trade


class Fill(Struct, frozen=True, gc=False):
    """`ambiguous` marks a stop in a bar that does not show what came first."""

    ts: str
    plan: str
    symbol: str
    side: Side
    qty: Decimal
    price: Decimal
    fee: Decimal
    purpose: bus.Purpose
    ambiguous: bool
    slippage: Decimal


class Settlement(Struct, frozen=True):
    """What was `expired`, `marked` or `delivered` at a close. `as_of` is the time of the price.

    `qty` is what the plan gave up at that price: negative for a short, and for shares that it was assigned.
    """

    ts: str
    plan: str
    symbol: str
    qty: Decimal
    price: Decimal
    how: str
    as_of: str
    stale: bool
    reason: str


class Adjustment(Struct, frozen=True):
    """A split or dividend: `qty` is what is held after it, and `cash` what it paid."""

    ts: str
    plan: str
    symbol: str
    qty: Decimal
    cash: Decimal
    reason: str


class Refusal(Struct, frozen=True):
    ts: str
    plan: str
    code: str
    reason: str
    fix: str


class Remark(Struct, frozen=True):
    """A halt, an order that had to wait, a size that was cut, or whatever else a reader should know."""

    ts: str
    name: str
    reason: str


class PlanDay(Struct, frozen=True, gc=False):
    """`overshoot` is any loss beyond the budget, which a stop can let through. `reason` is why it did not trade."""

    name: str
    pnl: Decimal
    fired: int
    overshoot: Decimal
    reason: str
    fills: int = 0


class BlotterDay(Struct, frozen=True):
    """`exposed` when anything was held, at any time."""

    date: datetime.date
    zone: str
    pnl: Decimal
    pnl_r: Decimal
    plans: list[PlanDay]
    exposed: bool


class Expired(Struct, frozen=True):
    """A plan whose ttl ended before the run did."""

    plan: str
    date: datetime.date
    days_left: int


class Blotter(Struct, kw_only=True):
    """`year` is the number of sessions in one."""

    settings: Settings = Settings()
    capital: Decimal = Decimal(0)
    year: int = 252
    pnl: Decimal = Decimal(0)
    fees: Decimal = Decimal(0)
    slippage: Decimal = Decimal(0)
    trades: list[Trade] = []
    fills: list[Fill] = []
    settlements: list[Settlement] = []
    adjustments: list[Adjustment] = []
    refusals: list[Refusal] = []
    remarks: list[Remark] = []
    cuts: list[bus.Cut] = []
    expired: list[Expired] = []
    days: list[BlotterDay] = []


_NIL = dollars(0)
_NOT_SEEN = bus.Outcome(0, "", _NIL, 0, 0), PlanDay("", _NIL, 0, _NIL, "")


def project(events: Iterable[bus.AnyEvent]) -> Blotter:
    projection = _Projection()
    takers = projection.takers()
    for event in events:
        if take := takers.get(type(event)):
            take(event)
    return projection.finished()


class _Projection:
    def __init__(self) -> None:
        self._blotter, self._rounds = Blotter(), Rounds()
        self._cash = self._fees = self._slippage = self._result = 0
        self._opens: list[int] = []
        self._zone, self._exposed = "UTC", False
        self._ttl_ends: dict[str, int] = {}
        self._fills: Counter[str] = Counter()
        self._today: dict[str, PlanDay] = {}
        self._before: dict[str, tuple[bus.Outcome, PlanDay]] = {}

    def takers(self) -> dict[type, Callable[[Any], object]]:
        blotter, rounds = self._blotter, self._rounds
        return {
            bus.Began: self._begin,
            bus.Opened: self._open,
            bus.Armed: lambda event: self._ttl_ends.pop(event.plan, None),
            bus.Disarmed: self._disarm,
            bus.Fired: rounds.fire,
            bus.RoundEnded: rounds.end,
            bus.Adopted: rounds.adopt,
            bus.Filled: self._fill,
            bus.Settled: self._settle,
            bus.Delivered: self._deliver,
            bus.Adjusted: self._adjust,
            bus.Refusal: self._refuse,
            bus.Waiting: self._remark,
            bus.Remarked: self._remark,
            bus.Halted: self._remark,
            bus.Cut: blotter.cuts.append,
            bus.Outcome: self._account_for,
            bus.Closed: self._close,
        }

    def finished(self) -> Blotter:
        blotter = self._blotter
        blotter.pnl, blotter.fees, blotter.slippage = map(dollars, (self._cash, self._fees, self._slippage))
        blotter.trades = self._rounds.trades()
        for plan, ts in self._ttl_ends.items():
            if days_left := len(self._opens) - bisect_left(self._opens, ts):
                blotter.expired.append(Expired(plan, to_datetime(ts, ZoneInfo(self._zone)).date(), days_left))
        return blotter

    def _begin(self, event: bus.Began) -> None:
        self._blotter.settings = event.settings

    def _open(self, event: bus.Opened) -> None:
        self._opens.append(event.open)
        self._zone, self._exposed = event.zone, self._rounds.holding
        # The sessions of 24/5 are as long, and are in New York's time.
        if event.zone == "UTC" and event.close - event.open == DAY:
            self._blotter.year = 365

    def _disarm(self, event: bus.Disarmed) -> None:
        if event.expired:
            self._ttl_ends[event.plan] = event.ts

    def _fill(self, event: bus.Filled) -> None:
        self._rounds.fill(event)
        value = worth(event.qty if event.side == "buy" else -event.qty, event.price, event.multiplier)
        self._cash -= value + event.fee + event.slippage
        self._fees += event.fee
        self._slippage += event.slippage
        self._fills[event.plan] += 1
        terms = event.side, to_decimal(event.qty), to_decimal(event.price, 2), dollars(event.fee), event.purpose
        fill = Fill(iso(event.ts), event.plan, event.symbol, *terms, event.ambiguous, dollars(event.slippage))
        self._blotter.fills.append(fill)
        self._exposed = True

    def _settle(self, event: bus.Settled) -> None:
        self._rounds.settle(event)
        self._cash += worth(event.held, event.price, event.multiplier)
        terms = to_decimal(event.held), to_decimal(event.price, 2), event.how, iso(event.as_of), event.stale
        self._blotter.settlements.append(Settlement(iso(event.ts), event.plan, event.symbol, *terms, event.reason))
        self._exposed = True

    def _deliver(self, event: bus.Delivered) -> None:
        self._rounds.deliver(event)
        self._cash -= worth(event.qty, event.price, SCALE)
        terms = to_decimal(-event.qty), to_decimal(event.price, 2), "delivered", iso(event.ts), False
        self._blotter.settlements.append(Settlement(iso(event.ts), event.plan, event.symbol, *terms, event.reason))

    def _adjust(self, event: bus.Adjusted) -> None:
        self._rounds.adjust(event)
        self._cash += event.cash
        terms = to_decimal(event.held), dollars(event.cash), event.reason
        self._blotter.adjustments.append(Adjustment(iso(event.ts), event.plan, event.symbol, *terms))

    def _refuse(self, event: bus.Refusal) -> None:
        self._blotter.refusals.append(Refusal(iso(event.ts), event.plan, event.code, event.reason, event.fix))

    def _remark(self, event: bus.Waiting | bus.Remarked | bus.Halted) -> None:
        name = event.pod if isinstance(event, bus.Halted) else event.plan
        self._blotter.remarks.append(Remark(iso(event.ts), name, event.reason))

    def _account_for(self, event: bus.Outcome) -> None:
        # A record of the first format lists a plan and its replacement apart, under one name.
        key, today = event.plan, self._today
        while key in today:
            key += " "
        last, earlier = self._before.get(key, _NOT_SEEN)
        gain, fills = event.result - last.result, self._fills.pop(event.plan, 0) if self._fills else 0
        overshoot = earlier.overshoot if event.overshoot == last.overshoot else dollars(event.overshoot)
        day = PlanDay(event.plan, dollars(gain) if gain else _NIL, event.fired, overshoot, event.reason, fills)
        # Most plans spend most days as they spent the last, and those days share one object.
        today[key] = day = earlier if not gain and earlier == day else day
        self._before[key] = event, day

    def _close(self, event: bus.Closed) -> None:
        blotter, pnl = self._blotter, dollars(event.result - self._result)
        r_usd, plans = blotter.settings.r_usd, list(self._today.values())
        blotter.capital = blotter.capital or dollars(event.capital)
        blotter.days.append(BlotterDay(event.date, self._zone, pnl, in_r(pnl, r_usd), plans, self._exposed))
        self._result, self._today = event.result, {}
        self._fills.clear()
