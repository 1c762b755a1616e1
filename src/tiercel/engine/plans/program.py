"""A plan's clauses, compiled against one market."""

from contextlib import suppress
from copy import copy
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import NamedTuple, assert_never

from tiercel.base.fixed import to_fixed
from tiercel.domain.order import Auction
from tiercel.engine.plans import contracts
from tiercel.engine.plans.levels import Level
from tiercel.engine.plans.prices import Price
from tiercel.engine.plans.scope import Scope
from tiercel.engine.plans.triggers import ComingTrue, Duration, Signal, compile_trigger
from tiercel.engine.plans.values import Expression
from tiercel.engine.rejection import Rejection
from tiercel.kestrel import syntax
from tiercel.kestrel.print.printer import to_text
from tiercel.kestrel.tree import clauses, without_comments

_AT_MARKET = syntax.Pricing(syntax.Anchor("market"))


class Ticket(NamedTuple):
    """`by` is how its size is given: `fixed`, or as in `syntax.Size`. `size` is then a value in `unit`."""

    source: syntax.Ticket
    symbol: str
    side: int
    by: str
    size: Expression | None
    unit: syntax.Unit
    price: Price | None

    @property
    def right(self) -> str | None:
        return self.source.what.right if isinstance(self.source.what, syntax.Option) else None


class Rule(NamedTuple):
    """A clause that waits on a trigger. `number` is its place among its kind, and `text` the reason on the record."""

    number: int
    text: str
    signal: Signal
    ticket: Ticket | None = None
    price: Price | None = None
    auction: Auction | None = None

    @property
    def withdrawn(self) -> bool:
        return bool(self.price and self.price.cancel_if and self.price.cancel_if.value())


class TakeProfit(NamedTuple):
    text: str
    level: Level
    frac: int | None
    price: Price | None


class StopRule(NamedTuple):
    text: str
    level: Level
    trail: bool
    held: Duration | None


class Program:
    """Raises `Rejection` when the market cannot supply something that the plan needs."""

    def __init__(self, source: syntax.Plan, scope: Scope) -> None:
        self.source, self.scope = source, scope
        self.when: Rule | None = None
        self.days_needed = 0
        """Before its `WHEN` can be known."""
        self.tickets: list[Ticket] = []
        self.net: Price | None = None
        self.reloads: list[Rule] = []
        self.rebalances: list[Rule] = []
        self.exits: list[Rule] = []
        self.invalidations: list[Rule] = []
        self.cancellations: list[Rule] = []
        self.take_profits: list[TakeProfit] = []
        self.stops: list[StopRule] = []
        self.ladder: syntax.Ladder | None = None
        self.repeat: syntax.Repeat | None = None
        self.arms: list[str] = []
        self.assign: str | None = None
        self._first = clauses(source, syntax.Entry)[0].ticket
        if isinstance(self._first.what, syntax.Option):
            scope.traded_option = self._first_option
        for clause in source.clauses:
            self._add(clause)
        every = [*self.tickets, *(rule.ticket for rule in self.reloads if rule.ticket)]
        self.symbols = list(dict.fromkeys(ticket.symbol for ticket in every))
        self.outright = next((ticket.symbol for ticket in every if not ticket.right), None)
        """The first symbol that it trades as shares, units or futures."""
        self.has_options = any(ticket.right for ticket in every)
        self.repeats_daily = self.repeat is not None and self.repeat.daily
        if self.net and len({ticket.symbol for ticket in self.tickets}) > 1:
            raise Rejection("bad-spread", "a NET order has legs in several symbols", "Give each leg its own price.")

    @cached_property
    def cancel_ifs(self) -> list[Signal]:
        """Whatever keeps its first entries from going out."""
        prices = [self.net, *(ticket.price for ticket in self.tickets)]
        return [
            *(rule.signal for rule in self.cancellations),
            *(one.cancel_if for one in prices if one and one.cancel_if),
        ]

    def amended(self, source: syntax.Plan, amendment: syntax.Amend) -> "Program":
        """Its other clauses go on as they were, with all that they remember."""
        program, kinds = copy(self), replaced_kinds(amendment)
        program.source = source
        program.take_profits = [] if syntax.TakeProfit in kinds else self.take_profits
        program.stops = [] if syntax.Stop in kinds else self.stops
        program.exits = [] if syntax.Exit in kinds else self.exits
        for clause in amendment.clauses:
            program._add(clause)
        return program

    def closing_price(self, pricing: syntax.Pricing | None) -> Price | None:
        """None is at market."""
        return None if pricing is None or pricing == _AT_MARKET else Price(pricing, self.scope)

    def _add(self, clause: syntax.Clause) -> None:
        scope = self.scope
        match clause:
            case syntax.Using():
                pass  # the scope has it
            case syntax.When():
                before = len(scope.days_needed)
                self.when = self._rule(clause, clause.trigger)
                self.days_needed = max(scope.days_needed[before:], default=0)
            case syntax.Entry(ticket):
                self.tickets.append(self._ticket(ticket))
            case syntax.Net(pricing):
                self.net = Price(pricing, scope)
            case syntax.Reload(trigger, ticket):
                self.reloads.append(
                    self._rule(clause, trigger, len(self.reloads))._replace(ticket=self._ticket(ticket))
                )
            case syntax.Rebalance(trigger):
                rule = self._rule(clause, trigger)
                self.rebalances.append(rule._replace(signal=ComingTrue(scope, rule.signal)))
            case syntax.Exit(trigger, pricing, auction):
                auction = auction or (pricing.on if pricing else None)
                rule = self._rule(clause, trigger, len(self.exits))
                self.exits.append(rule._replace(price=self.closing_price(pricing), auction=auction))
            case syntax.Invalidate(trigger):
                self.invalidations.append(self._rule(clause, trigger))
            case syntax.CancelIf(trigger):
                self.cancellations.append(self._rule(clause, trigger))
            case syntax.TakeProfit(target, frac, pricing):
                share, price = None if frac is None else to_fixed(frac), Price(pricing, scope) if pricing else None
                self.take_profits.append(TakeProfit(_text(clause), Level(target, scope), share, price))
            case syntax.Stop(target, trail, held):
                scope.require_span("`held`", held)
                self.stops.append(
                    StopRule(_text(clause), Level(target, scope), trail, Duration(scope, held) if held else None)
                )
            case syntax.Ladder():
                self.ladder = clause
            case syntax.Repeat():
                self.repeat = clause
            case syntax.Arm(name):
                self.arms.append(name)
            case syntax.Assign(name):
                if not scope.context.settings.carry:
                    reason = "ASSIGN hands over shares at a close, and each day is run afresh"
                    raise Rejection("needs-carry", reason, "Run with `carry=True`.")
                self.assign = name
            case _:
                assert_never(clause)

    def _rule(self, clause: syntax.Clause, trigger: syntax.Trigger, number: int = 0) -> Rule:
        return Rule(number, _text(clause), compile_trigger(trigger, self.scope))

    def _ticket(self, source: syntax.Ticket) -> Ticket:
        scope, size = self.scope, source.qty
        symbol = scope.present(source.symbol) if source.symbol else scope.exec
        contracts.check_tradable(source, symbol, scope)
        by, value = ("fixed", syntax.Number(size)) if isinstance(size, Decimal) else (size.by, size.value)
        size_of, unit = (Expression(value, scope), scope.unit(value)) if value else (None, syntax.Unit.NUMBER)
        price = Price(source.pricing, scope, source.symbol) if source.pricing else None
        return Ticket(source, symbol, 1 if source.side == "buy" else -1, by, size_of, unit, price)

    def _first_option(self) -> str | None:
        scope = self.scope
        with suppress(Rejection):
            held = next(iter(scope.own.positions), None) if scope.own else None
            return held or contracts.resolve(self._first, self._first.symbol or scope.exec, scope).symbol
        return None


def replaced_kinds(amendment: syntax.Amend) -> set[type]:
    named = {"TP": syntax.TakeProfit, "STOP": syntax.Stop, "EXIT": syntax.Exit}
    return {*map(type, amendment.clauses), *(named[word] for word in amendment.removed)}


@lru_cache(2**10)
def _text(clause: syntax.Clause) -> str:
    return to_text(without_comments(clause)).strip()
