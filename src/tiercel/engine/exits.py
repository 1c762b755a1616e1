"""The orders that close a position: take-profits, and the close-out that an EXIT or STOP begins."""

from itertools import cycle
from operator import attrgetter
from typing import TYPE_CHECKING

from tiercel.base.fixed import SCALE, round_down
from tiercel.engine import bus, risk
from tiercel.engine.desk import Unsupported
from tiercel.engine.holdings import Leg, Package
from tiercel.engine.money import price_text
from tiercel.engine.orders import Order, State
from tiercel.engine.prices import Chase, Limits, Price, Quotes
from tiercel.engine.program import TakeProfit
from tiercel.engine.tripwire import Tripwire

if TYPE_CHECKING:
    from tiercel.engine.plan import LivePlan

_SHORT_FIRST = attrgetter("side")


class Closing:
    """One clause's effort to close one package."""

    def __init__(self, package: Package, purpose: bus.Purpose, clause: TakeProfit | None = None) -> None:
        self.package, self.purpose, self.clause = package, purpose, clause
        self.chase: Chase | None = None
        self.fixed: Limits = {}
        self.target = 0
        self.orders: dict[Leg, Order] = {}
        self.closed = dict.fromkeys(package.weights, 0)
        self.withdrawn = False

    @property
    def limits(self) -> Limits:
        return self.chase.limits if self.chase else self.fixed

    def quota(self, leg: Leg) -> int:
        """How much of the leg is still its to close."""
        if self.withdrawn or leg not in self.limits:
            return 0
        if self.clause is None or self.clause.frac is None:
            return leg.held
        lot = leg.instrument.lot
        return max(lot, round_down(leg.entered * self.clause.frac // SCALE, lot)) - self.closed[leg]


class Exits:
    def __init__(self, plan: "LivePlan") -> None:
        self._plan = plan
        self.closings: list[Closing] = []
        self.closing_out = False
        self.at_market = False
        self._price: Price | None = None
        self._purpose: bus.Purpose = "exit"
        self._packages = 0
        self._restless = self._follows_prices = False
        self.stale = False
        """Whether the position has changed since the orders were last put right."""

    def close_out(self, purpose: bus.Purpose, price: Price | None, reason: str) -> None:
        for order in list(self._plan.orders.live):
            self._plan.orders.cancel(order, reason)
        self.closing_out, self.at_market, self.stale = True, price is None, True
        self._price, self._purpose, self.closings, self._packages = price, purpose, [], 0

    def restate(self, take_profits: list[TakeProfit], price: Price | None) -> None:
        """Withdraw every order, to send it again on the new terms before the open."""
        for order in [order for order in self._plan.orders.live if not order.opens]:
            self._plan.orders.cancel(order, "it is restated")
        if self.closing_out:
            self._price, self.closings, self._packages = self._price and price, [], 0
        for closing, clause in zip(self.closings, cycle(take_profits)):
            closing.clause, closing.chase, closing.fixed = clause, None, {}
        self.stale = True

    def filled(self, order: Order, qty: int) -> None:
        self.stale = True
        for closing in self.closings:
            if closing.orders.get(order.leg) is order:
                closing.closed[order.leg] += qty

    def work(self) -> None:
        plan = self._plan
        if not (self.stale or self._restless or self._follows_prices):
            return
        for package in plan.holdings.packages[self._packages :]:
            self._packages += 1
            self.closings += self._closings_of(package)
        restless, self._restless = self._restless, False
        changed = self._follows_prices = False
        for closing in self.closings:
            changed |= self._refresh(closing)
            self._follows_prices |= not closing.fixed
        if self.stale or restless or changed:
            self.stale = False
            for leg in sorted(plan.holdings.legs.values(), key=_SHORT_FIRST):
                if leg.held or plan.orders.live:
                    self._share_out(leg)

    def watch(self, wire: Tripwire) -> None:
        wire.next_event |= self._restless or self.stale
        for closing in self.closings if self._follows_prices else ():
            if closing.withdrawn or not closing.package.held:
                continue
            if closing.chase:
                if closing.chase.lack or any(map(closing.quota, closing.package.weights)):
                    closing.chase.watch(wire)
            elif not closing.fixed and closing.package.complete:
                wire.next_event = True

    def _closings_of(self, package: Package) -> list[Closing]:
        if not self.closing_out:
            return [Closing(package, "take-profit", clause) for clause in self._plan.program.take_profits]
        # A spread that was never completed has no net price.
        whole = len(package.weights) == 1 or (self._price and package.complete)
        parts = [package] if whole else [Package({leg: 1}) for leg in package.weights]
        closings = [Closing(part, self._purpose) for part in parts]
        for closing in closings:
            if self._price:
                closing.chase = Chase(self._price, self._quotes(closing.package), self._plan.desk.settings.peg_interval)
            else:
                closing.fixed = dict.fromkeys(closing.package.weights)
        return closings

    def _quotes(self, package: Package) -> Quotes:
        single = len(package.weights) == 1
        direction = next(iter(package.weights)).side if single else 1 if package.net_basis >= 0 else -1
        return Quotes(
            self._plan.desk.market, {leg: direction * weight for leg, weight in package.weights.items()}, -direction
        )

    def _refresh(self, closing: Closing) -> bool:
        """Whether its limits have changed."""
        if closing.withdrawn or not closing.package.held:
            return False
        if chase := closing.chase:
            if chase.price.cancel_if and chase.price.cancel_if.value():
                closing.withdrawn = True
                return True
            changed = chase.refresh(
                self._plan.desk.brokered or all(o.met for o in closing.orders.values() if o.working)
            )
            if chase.lack and not chase.limits:
                self._plan.wait(chase.lack)
            return changed
        return closing.clause is not None and closing.package.complete and self._aim(closing, closing.clause)

    def _aim(self, closing: Closing, clause: TakeProfit) -> bool:
        """Rest a single leg at its target; send anything else once its price has reached the target."""
        rests = clause.price is None and len(closing.package.weights) == 1
        if closing.fixed and not (rests and self.stale):
            return False
        quotes = self._quotes(closing.package)
        closing.target = clause.target(abs(closing.package.net_basis), -quotes.side)
        if rests:
            closing.fixed = {**quotes.limits(closing.target)}
            return True
        try:
            price = clause.price.net(0, quotes) if clause.price else None
            price = quotes.named("bid" if quotes.side < 0 else "ask") if price is None else price
            if quotes.side * (closing.target - price) < 0:
                return False
            if clause.price:
                closing.chase = Chase(clause.price, quotes, self._plan.desk.settings.peg_interval)
                closing.chase.refresh()
            else:
                closing.fixed = {**quotes.limits(closing.target)}
        except Unsupported:
            return False
        self._plan.triggered(f"{price_text(price)} reached the target of {price_text(closing.target)}")
        return True

    def _share_out(self, leg: Leg) -> None:
        """Together, the closing orders never exceed what is held. The nearest target is served first."""
        plan, right = self._plan, leg.instrument.right
        if len(self.closings) == 1 and not right and not plan.desk.brokered:
            self._set(self.closings[0], leg, max(0, min(leg.held, self.closings[0].quota(leg))))
            return
        closings = [closing for closing in self.closings if leg in closing.closed]
        if len(closings) > 1:
            closings.sort(key=lambda closing: closing.target * -self._quotes(closing.package).side)
        live = [order for order in plan.orders.live if order.leg is leg and not order.opens]
        free = leg.held - sum(order.qty for order in live if not order.working)
        if right and leg.side > 0:
            free = min(free, plan.orders.spare_cover(right) + sum(order.qty for order in live if order.working))
        shares = []
        for closing in closings:
            qty = max(0, min(free, closing.quota(leg)))
            order = closing.orders.get(leg)
            shares.append((qty - (order.qty if order and order.working else 0), qty, closing))
            free -= qty
        if plan.desk.brokered and (shrinking := [closing for change, _, closing in shares if change < 0]):
            # A fill could overtake a smaller size, so nothing takes up the difference until the order is gone.
            for closing in shrinking:
                plan.orders.cancel(closing.orders[leg], "less is left for it to close")
            return
        for _, qty, closing in sorted(shares, key=lambda share: share[0] >= 0):
            self._set(closing, leg, qty)

    def _set(self, closing: Closing, leg: Leg, qty: int) -> None:
        orders, order = self._plan.orders, closing.orders.get(leg)
        if order and order.state is State.CANCELLING:
            return
        order = order if order and order.working else None
        limit = closing.limits.get(leg)
        takes = limit is None
        if qty and leg.instrument.right:
            limit = self._within_budget(leg, qty, limit, order)
            qty = 0 if limit is not None and limit <= 0 else qty
        if not qty:
            if order:
                orders.cancel(
                    order, "its cancel-if came true" if closing.withdrawn else "nothing is left for it to close"
                )
        elif order:
            orders.amend(order, qty, limit, takes)
        else:
            closing.orders[leg] = orders.place(leg, closing.purpose, qty, limit, takes)

    def _within_budget(self, leg: Leg, qty: int, limit: int | None, order: Order | None) -> int | None:
        bound, side = risk.closing_bound(self._plan, leg, qty, order), -leg.side
        if side < 0 and bound <= leg.instrument.tick:
            return limit
        if limit is not None and side * (bound - limit) >= 0:
            return limit
        self._restless = True
        if side * (leg.mark(self._plan.desk.market) - bound) > 0:
            reason = f"closing {leg.symbol} at worse than {price_text(max(0, bound))} would break the budget"
            self._plan.wait(
                Unsupported("over-budget", reason, "It closes when the price comes back, or settles at expiry.")
            )
        return bound
