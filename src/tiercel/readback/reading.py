"""What a plan does, as either reader reports it. These types are all that the two readers share."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct


class Part(Struct, frozen=True, tag=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Number(Part, frozen=True):
    """Prices are plain and in dollars. `clock` is seconds since midnight; `percentile` is a rank such as 95."""

    value: Decimal
    unit: Literal["plain", "percent", "R", "seconds", "clock", "percentile"] = "plain"


class Named(Part, frozen=True):
    """A series or a named price, as the manual spells it: `spot`, `HOD`, `velocity`, `fair`, `time`."""

    name: str
    args: tuple[Number, ...] = ()
    symbol: str | None = None


class Formula(Part, frozen=True):
    op: Literal["+", "-", "*", "/", "abs", "neg", "min", "max", "lean"]
    args: tuple["Term", ...]


Term = Number | Named | Formula

Relation = Literal["<", "<=", ">", ">=", "==", "!=", "crosses above", "crosses below", "moves above", "moves below"]


class Comparison(Part, frozen=True):
    """`moves above` is for English that does not choose between `>` and `crosses above`."""

    op: Relation
    left: Term
    right: Term


class Timed(Part, frozen=True):
    kind: Literal["held", "within"]
    condition: "Condition"
    seconds: Decimal


class Logic(Part, frozen=True):
    """`not` has one term."""

    op: Literal["and", "or", "not"]
    terms: tuple["Condition", ...]


class State(Part, frozen=True):
    """A phase of the day (`open`, `regular`, `close`), or a plan that has fired."""

    kind: Literal["phase", "fired"]
    name: str


Condition = Comparison | Timed | Logic | State


class Pricing(Part, frozen=True):
    """How an order is priced. None is unsaid. An escalation is a price and the seconds before it."""

    price: Term | None = None
    peg: bool | None = None
    cap: Term | None = None
    floor: Term | None = None
    escalations: tuple[tuple[Term, Decimal], ...] | None = None
    cancel_if: Condition | None = None


class Strike(Part, frozen=True):
    """`steps` counts listed strikes above (+) or below (-) the money."""

    by: Literal["steps", "price", "delta"]
    value: Decimal


class Leg(Part, frozen=True):
    side: Literal["buy", "sell"]
    size: Decimal
    instrument: Literal["shares", "call", "put"]
    strike: Strike | None = None
    pricing: Pricing = Pricing()


class Reload(Part, frozen=True):
    condition: Condition
    leg: Leg


class Ladder(Part, frozen=True):
    """`size` times the entry at each of `rungs` prices, each `step` worse than the last."""

    size: int
    step: Number
    rungs: int


class Level(Part, frozen=True):
    """A target or a stop. Values are never negative; an offset is in dollars."""

    by: Literal["multiple", "percent", "offset", "price"]
    value: Decimal


class TakeProfit(Part, frozen=True):
    level: Level
    fraction: Decimal = Decimal(1)
    pricing: Pricing = Pricing()


class Stop(Part, frozen=True):
    level: Level
    trailing: bool = False


class Exit(Part, frozen=True):
    condition: Condition
    pricing: Pricing = Pricing()


class Repeat(Part, frozen=True):
    """`times` counts the armings after the first, and None is no limit. `after` is seconds, and None is unsaid."""

    times: int | None = None
    after: Decimal | None = None


class Reading(Part, frozen=True):
    legs: tuple[Leg, ...] = ()
    # None fires at once.
    trigger: Condition | None = None
    # In R. An intent may give dollars instead.
    budget: Decimal | None = None
    budget_dollars: Decimal | None = None
    reloads: tuple[Reload, ...] = ()
    ladders: tuple[Ladder, ...] = ()
    take_profits: tuple[TakeProfit, ...] = ()
    stops: tuple[Stop, ...] = ()
    exits: tuple[Exit, ...] = ()
    invalidations: tuple[Condition, ...] = ()
    cancellations: tuple[Condition, ...] = ()
    repeat: Repeat | None = None
    arms: tuple[str, ...] = ()
    # Each an axis, or None when the intent names the tag alone, and a tag.
    regime: tuple[tuple[str | None, str], ...] = ()
    # `clock` for a time of day, `seconds` for a time from arming.
    ttl: Number | None = None
    symbol: str | None = None
    # `0dte`, `1dte` or `2025-01-17`.
    expiry: str | None = None
    priority: int | None = None
    book: str | None = None
