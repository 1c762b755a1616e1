"""Kestrel as typed objects. Durations and clock times are nanoseconds; other numbers are decimals."""

import typing
from datetime import date
from decimal import Decimal
from enum import StrEnum

from msgspec import Struct


class Place(Struct, frozen=True, eq=False):
    """Where a node was written. All places are equal, so that layout never changes meaning."""

    line: int | None = None
    column: int | None = None
    file: str | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Place)

    def __hash__(self) -> int:
        return 0


class Node(Struct, frozen=True, kw_only=True, tag=True, omit_defaults=True, repr_omit_defaults=True):
    at: Place = Place()


class Line(Node, frozen=True, kw_only=True, cache_hash=True):
    """A statement or clause: it keeps the comments above it and the one at its end."""

    comments: tuple[str, ...] = ()
    remark: str | None = None


# Values


class Unit(StrEnum):
    NUMBER = "number"
    PRICE = "price"
    PERCENT = "percent"
    DURATION = "duration"
    CLOCK = "clock time"
    COUNT = "count"
    R = "R"


class Number(Node, frozen=True):
    """`50c` is 0.5 PRICE, `0.25%` is 0.25 PERCENT, `5m` and `10:00` are nanoseconds, `520` is a bare NUMBER."""

    value: Decimal
    unit: Unit = Unit.NUMBER


class Series(Node, frozen=True):
    """A series, spelt as in the manual, or the name of a `LET` or `PARAM`."""

    name: str
    args: tuple["Value", ...] = ()
    symbol: str | None = None


class Anchor(Node, frozen=True):
    """A named price in a ticket, an exit or a level."""

    name: typing.Literal[
        "fair", "intrinsic", "basis", "bid", "ask", "mid", "last", "join", "improve", "stub", "market", "natural"
    ]


class Arithmetic(Node, frozen=True):
    """A percent added to or taken from a price is a percent of that price."""

    op: typing.Literal["+", "-", "*", "/"]
    left: "Value"
    right: "Value"


class Call(Node, frozen=True):
    """`neg` is the unary minus of anything but a number. `credit` and `debit` mark a spread's net price."""

    function: typing.Literal["abs", "neg", "min", "max", "lean", "credit", "debit"]
    args: tuple["Value", ...]


class Percentile(Node, frozen=True):
    """`p95`: only on the right of a comparison, of whatever market value is on its left."""

    rank: Decimal


Value = Number | Series | Anchor | Arithmetic | Call | Percentile

# Triggers

Comparator = typing.Literal["<", "<=", ">", ">=", "==", "!="]


class Compare(Node, frozen=True):
    op: Comparator
    left: Value
    right: Value


class Crosses(Node, frozen=True):
    direction: typing.Literal["above", "below"]
    left: Value
    right: Value


class Held(Node, frozen=True):
    """`param` names the duration, which is 0 until that name is expanded. So too in `Within` and `Stop`."""

    trigger: "Trigger"
    duration: int
    param: Series | None = None


class Within(Node, frozen=True):
    trigger: "Trigger"
    duration: int
    param: Series | None = None


class And(Node, frozen=True):
    terms: tuple["Trigger", ...]


class Or(Node, frozen=True):
    terms: tuple["Trigger", ...]


class Not(Node, frozen=True):
    trigger: "Trigger"


class BeforeClose(Node, frozen=True):
    """`T-10`."""

    duration: int


class Phase(Node, frozen=True):
    name: typing.Literal["open", "regular", "close"]


class Fired(Node, frozen=True):
    """`plan(x).fired`."""

    plan: str


Trigger = Compare | Crosses | Held | Within | And | Or | Not | BeforeClose | Phase | Fired

# Tickets

Side = typing.Literal["buy", "sell"]
Auction = typing.Literal["open", "close"]


class Escalation(Node, frozen=True):
    """`esc P 3m`: move to this price that long after the order was first placed."""

    price: Value
    after: int


class Pricing(Node, frozen=True):
    """What follows `@`. `on_break` makes it a stop-limit, and `on` sends it to an auction."""

    price: Value
    peg: bool = False
    cap: Value | None = None
    floor: Value | None = None
    escalations: tuple[Escalation, ...] = ()
    cancel_if: Trigger | None = None
    on_break: Value | None = None
    on: Auction | None = None


class Outright(Node, frozen=True):
    """The traded symbol itself."""

    word: typing.Literal["shares", "contracts", "units"] = "shares"


class Option(Node, frozen=True):
    """`ATM` is 0 steps, `-2` is -2 steps, `520` is a strike, `25d` is a delta of 25 and `5w` a width of 5."""

    right: typing.Literal["C", "P"]
    by: typing.Literal["steps", "strike", "delta", "width"]
    value: Decimal


class Size(Node, frozen=True):
    """A derived size. `$10000` and `25%` are a `worth`, `risk 1R` a `risk`, `(x)` a `count`; `same` has no value."""

    by: typing.Literal["worth", "risk", "count", "same"]
    value: Value | None = None


class Ticket(Node, frozen=True):
    """A leg of a `NET` order has no `pricing`. `symbol` is what follows `of`."""

    side: Side
    qty: Decimal | Size
    what: Outright | Option
    pricing: Pricing | None
    symbol: str | None = None


# Clauses


class Nearest(Node, frozen=True):
    """`~45dte`: the listed expiry nearest to that many calendar days ahead."""

    days: int


class SessionHours(Node, frozen=True):
    """`session 09:30..16:00 America/New_York`. Times are since midnight."""

    open: int
    close: int
    zone: str


class Using(Line, frozen=True):
    """`expiry` is a number of trading days ahead (`0dte`), a date, or the nearest.

    `each` is empty for `each all`. An empty `signal` or `exec` is the copy's symbol, or else the tape's only one.
    """

    signal: str
    exec: str
    expiry: int | date | Nearest | None = None
    each: tuple[str, ...] | None = None
    session: SessionHours | None = None


class When(Line, frozen=True):
    trigger: Trigger


class Entry(Line, frozen=True):
    """The first is spelt `DO`, the rest `ALSO`."""

    ticket: Ticket


class Net(Line, frozen=True):
    """Makes the plan's entries one order, at this net price."""

    pricing: Pricing


class Rebalance(Line, frozen=True):
    trigger: Trigger


class Reload(Line, frozen=True):
    trigger: Trigger
    ticket: Ticket


class Ladder(Line, frozen=True):
    """`RELOAD +1 rung every $0.50, up to 3`: `size` times the entry at each of `rungs` worse prices."""

    size: int
    step: Number
    rungs: int


class Target(Node, frozen=True):
    """`2x` is a multiple; `+1%` a percent, `+50c` an offset and `-1R` a result, all unsigned; `103` a price."""

    by: typing.Literal["multiple", "percent", "offset", "price", "result"]
    value: Decimal


class Level(Node, frozen=True):
    """A stop or target that is worked out. A `distance` is from the basis, and its sign is not in `value`."""

    value: Value
    distance: bool = False


class TakeProfit(Line, frozen=True):
    target: Target | Level
    frac: Decimal | None = None
    pricing: Pricing | None = None


class Stop(Line, frozen=True):
    target: Target | Level
    trail: bool = False
    held: int = 0
    param: Series | None = None


class Exit(Line, frozen=True):
    trigger: Trigger
    pricing: Pricing | None = None
    on: Auction | None = None


class Invalidate(Line, frozen=True):
    trigger: Trigger
    spelt_out: bool = False


class CancelIf(Line, frozen=True):
    trigger: Trigger


class Repeat(Line, frozen=True):
    """`times` counts the armings after the first."""

    times: int | None = None
    after: int = 0
    daily: bool = False


class Arm(Line, frozen=True):
    plan: str


class Assign(Line, frozen=True):
    """The plan that takes delivery of a short put's shares."""

    plan: str


Clause = (
    Using | When | Entry | Net | Reload | Ladder | Rebalance | TakeProfit | Stop | Exit | Invalidate | CancelIf
    | Repeat | Arm | Assign
)  # fmt: skip

# Statements


class Ttl(Node, frozen=True):
    """Exchange time since midnight, or when `relative` a time from arming."""

    time: int
    relative: bool = False


class Plan(Line, frozen=True):
    """`budget` is in R, or with `percent` in percent of the equity. It renews `per` span. `ttl none` is None."""

    name: str
    budget: Decimal
    ttl: Ttl | None
    clauses: tuple[Clause, ...]
    regime: tuple[tuple[str, str], ...] = ()
    priority: int = 0
    book: str | None = None
    per: typing.Literal["life", "trade", "day"] = "life"
    percent: bool = False


class Let(Line, frozen=True):
    name: str
    value: Value


class Param(Line, frozen=True):
    name: str
    value: Number


class Import(Line, frozen=True):
    """`source` is a path, or `armory`."""

    names: tuple[str, ...]
    source: str


class Pane(Node, frozen=True):
    name: str
    args: tuple[Number | str, ...] = ()
    symbol: str | None = None


class View(Line, frozen=True):
    name: str
    panes: tuple[Pane, ...]
    budget: int | None = None


class Wake(Line, frozen=True):
    name: str
    trigger: Trigger
    view: str
    priority: int = 0
    per_day: int | None = None


class Scan(Line, frozen=True):
    """No `symbols` means `OVER all`."""

    name: str
    symbols: tuple[str, ...]
    trigger: Trigger
    view: str
    top: int | None = None
    by: Value | None = None
    priority: int = 0
    per_day: int | None = None


class Regime(Line, frozen=True):
    """Without a trigger it sets the tag outright, as an agent does at a wake."""

    axis: str
    tag: str
    trigger: Trigger | None = None


class DayLoss(Line, frozen=True):
    """`RISK day-loss 2R -> halt`."""

    limit: Decimal


class Book(Line, frozen=True):
    name: str
    budget: Decimal
    coverage: tuple[str, ...]
    per: typing.Literal["life", "day"] = "life"


class Pod(Line, frozen=True):
    name: str
    members: "tuple[DayLoss | Book | Pod, ...]" = ()
    budget: Decimal | None = None
    per: typing.Literal["life", "day"] = "life"


class Grade(Line, frozen=True):
    """`first` and `last` are as written, `2025-01` or `2025-01-15`, and inclusive; both are None for `OVER all`."""

    kind: typing.Literal["plan", "wake", "scan", "view", "regime", "pod", "book"]
    name: str
    first: str | None
    last: str | None
    fill: str
    versus: tuple[str, ...] = ()
    bracket: bool = False
    by: tuple[str, ...] = ()


class StandDown(Line, frozen=True):
    plan: str | None = None


class Close(Line, frozen=True):
    """No `plan` means `CLOSE all`."""

    plan: str | None = None
    frac: Decimal | None = None
    pricing: Pricing | None = None


class Amend(Line, frozen=True):
    """Replaces a live plan's clauses of each kind in `clauses`, and takes away those `removed` by `none`."""

    plan: str
    clauses: tuple[TakeProfit | Stop | Exit, ...] = ()
    removed: tuple[typing.Literal["TP", "STOP", "EXIT"], ...] = ()


Statement = Using | Import | Let | Param | Plan | View | Wake | Scan | Regime | Pod | Grade | StandDown | Close | Amend

_S = typing.TypeVar("_S", bound=Line)


class Document(Node, frozen=True):
    """A file-level `USING` applies to the whole file."""

    statements: tuple[Statement, ...]
    closing_comments: tuple[str, ...] = ()

    def all(self, kind: type[_S]) -> list[_S]:
        return [statement for statement in self.statements if isinstance(statement, kind)]
