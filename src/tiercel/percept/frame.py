"""The Frame: the typed truth at one moment.

A field that is None was not asked for. A `Value` with no amount was asked for and is unknown.
Times of day are on the exchange's clock, and durations are whole seconds.
"""

import datetime as dt
from decimal import Decimal
from enum import StrEnum
from typing import Literal

from msgspec import Struct

STALE_AFTER = 60

Side = Literal["buy", "sell"]
Right = Literal["call", "put"]


class Origin(StrEnum):
    OBSERVED = "observed"
    CALCULATED = "calculated"
    DETECTED = "detected"
    MODELLED = "modelled"


class Value(Struct, frozen=True):
    """`age` is None where the source gave no time."""

    amount: Decimal | None
    origin: Origin = Origin.OBSERVED
    age: int | None = 0

    @property
    def stale(self) -> bool:
        return self.amount is not None and self.age is not None and self.age > STALE_AFTER


MISSING = Value(None, age=None)


class Contract(Struct, frozen=True, omit_defaults=True):
    """Something that trades. For an option `symbol` is the underlying, and `days_left` counts trading days."""

    symbol: str
    kind: str = "share"
    right: Right | None = None
    strike: Decimal | None = None
    expiry: dt.date | None = None
    days_left: int | None = None


class Position(Struct, frozen=True, omit_defaults=True):
    """`qty` is negative when short. `cost` and `mark` are prices per share."""

    contract: Contract
    qty: Decimal
    cost: Value
    mark: Value
    plan: str | None = None
    currency: str | None = None
    unrealised: Value | None = None
    stop: Value | None = None


class Order(Struct, frozen=True, omit_defaults=True):
    """`qty` is what is still unfilled, or None for an order by cash amount. A market order has neither price."""

    contract: Contract
    side: Side
    qty: Decimal | None
    limit: Value | None = None
    stop: Value | None = None
    plan: str | None = None
    remark: str | None = None


class Fill(Struct, frozen=True):
    contract: Contract
    side: Side
    qty: Decimal
    price: Value


class ArmedPlan(Struct, frozen=True):
    """`state` is a word or two, such as `armed` or `fired`. `until` is when its right to open ends."""

    name: str
    state: str
    until: dt.time | None = None
    budget_left: Value | None = None


class Kernel(Struct, frozen=True):
    """What is on every screen. A list that is None is unknown, which is not the same as empty."""

    reason: str
    positions: tuple[Position, ...] | None = ()
    orders: tuple[Order, ...] | None = ()
    plans: tuple[ArmedPlan, ...] = ()
    result: Value = MISSING
    budget_left: Value | None = None
    """None when nothing limits the day as a whole."""
    wakes_left: int | None = None
    """None when there is no limit."""
    r_usd: Decimal | None = None
    currency: str | None = "USD"


class Bar(Struct, frozen=True, omit_defaults=True):
    """`time` is when the bar ended, unless its tape says that it is stamped at the open."""

    time: dt.time
    close: Value
    high: Value | None = None
    low: Value | None = None
    open: Value | None = None
    volume: Value | None = None
    date: dt.date | None = None


class Tape(Struct, frozen=True):
    """Bars, oldest first. A broker does not always say how wide they are."""

    contract: Contract
    width: int | None
    bars: tuple[Bar, ...]
    stamped: Literal["open", "close"] = "close"


class Levels(Struct, frozen=True):
    """`high` and `low` are the day's, this moment included."""

    symbol: str
    spot: Value
    open: Value = MISSING
    high: Value = MISSING
    low: Value = MISSING
    vwap: Value = MISSING
    prior_close: Value = MISSING


class Quote(Struct, frozen=True, omit_defaults=True):
    """`iv` is a percent."""

    contract: Contract
    bid: Value = MISSING
    ask: Value = MISSING
    bid_size: Value | None = None
    ask_size: Value | None = None
    last: Value | None = None
    open: Value | None = None
    high: Value | None = None
    low: Value | None = None
    prior_close: Value | None = None
    volume: Value | None = None
    delta: Value | None = None
    iv: Value | None = None


class Chain(Struct, frozen=True):
    """Quotes of one expiry, by strike, the call before the put. `iv` is the at-the-money volatility in percent."""

    symbol: str
    quotes: tuple[Quote, ...]
    at_the_money: Decimal | None = None
    iv: Value | None = None


class Window(Struct, frozen=True):
    """A measure of the last `seconds`, or of the whole day when that is None."""

    symbol: str
    seconds: int | None
    value: Value


class Peer(Struct, frozen=True):
    symbol: str
    spot: Value
    open: Value = MISSING


class Tag(Struct, frozen=True):
    """`tag` is None while no tag of the axis holds."""

    axis: str
    tag: str | None
    origin: Origin = Origin.DETECTED
    age: int = 0


class Hit(Struct, frozen=True):
    """A symbol that a SCAN found. Hits are in the scan's order of rank."""

    scan: str
    symbol: str
    spot: Value
    origin: Origin = Origin.DETECTED


class Balance(Struct, frozen=True):
    """A figure of a broker's account."""

    name: str
    value: Value
    currency: str | None = None


class Frame(Struct, frozen=True, omit_defaults=True):
    """`at` is in UTC; it and `date` are None once blinded. `velocity` is in percent."""

    kernel: Kernel
    time: dt.time | None = None
    closes: dt.time | None = None
    date: dt.date | None = None
    at: dt.datetime | None = None
    levels: Levels | None = None
    chain: Chain | None = None
    tapes: tuple[Tape, ...] = ()
    velocity: tuple[Window, ...] | None = None
    volume: tuple[Window, ...] | None = None
    peers: tuple[Peer, ...] | None = None
    regime: tuple[Tag, ...] | None = None
    scan: tuple[Hit, ...] | None = None
    broker: str | None = None
    """Set for a Frame read from a broker's payloads; only such a Frame has the next three."""
    balances: tuple[Balance, ...] = ()
    quotes: tuple[Quote, ...] = ()
    fills: tuple[Fill, ...] = ()
    notes: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    """What was shed to fit a token budget."""
