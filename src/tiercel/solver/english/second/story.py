"""All that the clauses so far have said."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from tiercel.solver.english.problem import (
    Condition,
    Equation,
    Expression,
    Given,
    Operation,
    Span,
    Unknown,
    Unreadable,
)
from tiercel.solver.english.second.cast import Cast
from tiercel.solver.english.second.patterns import Match
from tiercel.solver.english.second.syntax import MONEY, Arithmetic, Number
from tiercel.solver.english.second.things import Things
from tiercel.solver.english.vocabulary import Units

Role = Literal["", "state", "event"]


def total(*terms: Expression) -> Operation:
    return Operation("add", terms)


def product(*factors: Expression) -> Operation:
    return Operation("multiply", factors)


def difference(left: Expression, right: Expression) -> Operation:
    return Operation("subtract", (left, right))


def quotient(left: Expression, right: Expression) -> Operation:
    return Operation("divide", (left, right))


@dataclass(frozen=True)
class Lot:
    """So much of a thing."""

    size: Expression
    thing: str
    unit: str = ""

    def times(self, factor: Expression) -> "Lot":
        return replace(self, size=product(self.size, factor))


@dataclass
class Slot:
    """An H, S, P, name or term: one unknown for each value that it has had."""

    label: str
    values: list[Unknown]
    stated: bool = False
    # The clause that stated a name or term, and the NOUN of a name that is money `per NOUN`.
    wording: Match | None = None
    per: str = ""
    # How each event moved it (None if it spoiled it), and by how much.
    events: list[tuple[Arithmetic | None, Expression]] = field(default_factory=list)

    @property
    def now(self) -> Unknown:
        return self.values[-1]

    @property
    def changed(self) -> bool:
        return len(self.values) > 1


class Deed(NamedTuple):
    owner: str
    verb: str
    thing: str


class Pace(NamedTuple):
    rate: Unknown
    unit: str
    per: str


class Trade(NamedTuple):
    owner: str
    thing: str
    size: Expression
    price_each: Expression | None
    money: Expression


class Story:
    def __init__(self, units: Units, whole: Match) -> None:
        self.whole, self.cast, self.things = whole, Cast(), Things(units)
        # The clause being read.
        self.span: Span = (0, 0)
        self.givens: dict[Span, Given] = {}
        self.equations: list[Equation] = []
        self.conditions: list[Condition] = []
        self.holdings: dict[tuple[str, str], Slot] = {}
        self.sizes: dict[tuple[str, str], Slot] = {}
        self.prices: dict[str, Slot] = {}
        self.names: dict[str, Slot] = {}
        self.terms: dict[str, Slot] = {}
        # The clause that stated each term, and each group's `Each` clause.
        self.wording: dict[str, Match] = {}
        self.each: dict[str, Match] = {}
        # Every amount of each thing, as it is written.
        self.amounts: dict[str, list[Expression]] = {}
        self.labelled: dict[tuple[str, str], list[Unknown]] = {}
        self.deeds: dict[Deed, list[Lot]] = {}
        self.paces: dict[Deed, Pace] = {}
        self.purchases: list[Trade] = []
        self.sales: list[Trade] = []
        # Who paid with what, and so is owed change.
        self.tendered: list[tuple[str, Given]] = []
        self._labels: Counter[str] = Counter()

    def given(self, number: Number, unit: str = "", per: str = "", counted: bool = False) -> Given:
        return self.keep(Given(number.value, number.span, unit, per, counted))

    def keep(self, given: Given) -> Given:
        self.givens[given.span] = given
        return given

    def unknown(self, label: str, counted: bool = False) -> Unknown:
        self._labels[label] += 1
        return Unknown(label if self._labels[label] == 1 else f"{label} ({self._labels[label]})", counted)

    def equate(self, left: Unknown, right: Expression) -> None:
        self.equations.append(Equation(left, right, self.span))

    def holding(self, owner: str, thing: str) -> Slot:
        if (owner, thing) not in self.holdings:
            self.holdings[owner, thing] = self._slot(f"{thing} held by {owner}", self.things.is_counted(thing))
        return self.holdings[owner, thing]

    def holders(self, thing: str) -> list[str]:
        """The owners who were stated to have it."""
        return [owner for (owner, held), slot in self.holdings.items() if held == thing and slot.stated]

    def account_holder(self) -> str:
        """Whose money `the account` is: its own or, if that was never stated, that of the one owner who has any."""
        holders = self.holders(MONEY)
        return holders[0] if len(holders) == 1 else "account"

    def size(self, group: str, thing: str) -> Slot:
        if (group, thing) not in self.sizes:
            self.sizes[group, thing] = self._slot(f"{thing} in each {group}", self.things.is_counted(thing))
        return self.sizes[group, thing]

    def price(self, thing: str) -> Slot:
        if thing not in self.prices:
            # "A book costs twice as much as a pen" may come before anything says that pens have a price.
            early = thing in self.names and not self.names[thing].stated
            self.prices[thing] = self.names.pop(thing) if early else self._slot(f"price of {thing}")
        return self.prices[thing]

    def name(self, key: str) -> Slot:
        if key not in self.names:
            self.names[key] = self._slot(f"'{key}'")
        return self.names[key]

    def term(self, term: str) -> Slot:
        if term == "account":
            return self.holding("account", MONEY)
        if term == "quote":
            return self.price("share")
        if term not in self.terms:
            self.terms[term] = self._slot(term.replace("_", " "))
        return self.terms[term]

    def state(self, slot: Slot, value: Expression) -> None:
        slot.stated = True
        self.equate(slot.now, value)

    def change(self, slot: Slot, kind: Arithmetic | None, amount: Expression) -> None:
        """With no `kind`, spoil it."""
        if any(slot is self.holdings[key] for key in self.labelled):
            raise Unreadable(f"the {slot.label} changes after it has labels")
        before = slot.now
        slot.values.append(self.unknown(slot.label, before.counted))
        slot.events.append((kind, amount))
        if kind:
            self.equate(slot.now, Operation(kind, (before, amount)))

    def move(self, owner: str, kind: Arithmetic | None, lot: Lot) -> None:
        self.change(self.holding(owner, lot.thing), kind, lot.size)

    def record(self, deed: Deed, lot: Lot) -> None:
        if deed in self.paces:
            raise Unreadable(f"{deed.owner} has both a pace and a deed of {deed.verb!r}")
        self.deeds.setdefault(deed, []).append(lot)

    def _slot(self, label: str, counted: bool = False) -> Slot:
        return Slot(label, [self.unknown(label, counted)])
