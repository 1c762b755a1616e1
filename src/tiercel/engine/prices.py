"""From a ticket's or an exit's price to a limit for each leg."""

from typing import NamedTuple

from tiercel.base.fixed import SCALE, round_down, round_up, to_fixed
from tiercel.engine.desk import Unsupported
from tiercel.engine.holdings import Leg
from tiercel.engine.scope import Scope
from tiercel.engine.triggers import compile_trigger
from tiercel.engine.tripwire import Tripwire
from tiercel.lang import syntax
from tiercel.market.view import Market

Limits = dict[Leg, int | None]
"""None is at market."""


class Quotes(NamedTuple):
    """The named prices of something to be bought (`side` 1) or sold. A spread's are net, and positive."""

    market: Market
    weights: dict[Leg, int]
    side: int

    @classmethod
    def of(cls, market: Market, leg: Leg, side: int) -> "Quotes":
        return cls(market, {leg: 1}, side)

    def named(self, name: str) -> int:
        if name in ("join", "improve", "stub"):
            tick = next(iter(self.weights)).instrument.tick
            own_side = "bid" if self.side > 0 else "ask"
            return tick if name == "stub" else self.named(own_side) + (self.side * tick if name == "improve" else 0)
        # Selling a spread at its bid means buying its short leg at the ask.
        opposite = {"bid": "ask", "ask": "bid"}.get(name, name)
        return sum(weight * self._of_leg(leg, name if weight > 0 else opposite) for leg, weight in self.weights.items())

    def limits(self, net: int) -> dict[Leg, int]:
        """Each leg stands as far across its own quote as the net price does across the spread's."""
        if len(self.weights) == 1:
            return {leg: _on_tick(leg, self.side, net) for leg in self.weights}
        bid, ask = self.named("bid"), self.named("ask")
        across, width = min(max(net, bid), ask) - bid, max(1, ask - bid)
        first, *others = sorted(self.weights, key=lambda leg: (self.weights[leg] < 0, -leg.basis))
        limits = {}
        for leg in others:
            low, high, direction = (
                self._of_leg(leg, "bid"),
                self._of_leg(leg, "ask"),
                1 if self.weights[leg] > 0 else -1,
            )
            price = (low if direction > 0 else high) + direction * (high - low) * across // width
            limits[leg] = _on_tick(leg, self.side * direction, price)
        rest = net - sum(self.weights[leg] * limit for leg, limit in limits.items())
        return limits | {first: _on_tick(first, self.side, rest // self.weights[first])}

    def _of_leg(self, leg: Leg, name: str) -> int:
        market, instrument = self.market, leg.instrument
        book, price = market.book(leg.symbol), None
        if name == "basis":
            price = leg.basis
        elif name == "intrinsic":
            spot = market.spot(instrument.underlying or leg.symbol)
            price = (instrument.intrinsic(spot) if instrument.right else spot) if spot else None
        elif name == "fair" and instrument.underlying and instrument.expiry and instrument.right:
            smile = market.smile(instrument.underlying, instrument.expiry)
            price = smile.price(instrument) if smile else None
        elif book and name == "last":
            price = book.last or None
        elif book and name == "ask":
            price = book.ask or None
        # An option that nobody bids for has a bid of nought; a share with no bid has no price.
        elif book and (book.bid or instrument.right) and (book.ask or name == "bid"):
            price = book.bid if name == "bid" else (book.bid + book.ask) // 2
            if name == "fair" and book.bid_size + book.ask_size > 0:
                price = book.bid + round((book.ask - book.bid) * book.bid_size / (book.bid_size + book.ask_size))
        if price is None:
            raise Unsupported(
                "no-price", f"{leg.symbol} has no `{name}` price", "Use a price that the tape has for it."
            )
        return price


def _on_tick(leg: Leg, side: int, price: int) -> int:
    tick = leg.instrument.tick
    return max(tick, round_down(price, tick) if side > 0 else round_up(price, tick))


class Price:
    """What follows `@`. Its stages are the first price and each escalation."""

    def __init__(self, pricing: syntax.Pricing, scope: Scope) -> None:
        self.pricing, self._scope = pricing, scope
        self.stages = [pricing.price, *(escalation.price for escalation in pricing.escalations)]
        self.cancel_if = compile_trigger(pricing.cancel_if, scope) if pricing.cancel_if else None
        self._shares: dict[int, bool] = {}

    def net(self, stage: int, quotes: Quotes) -> int | None:
        value, pricing = self.stages[stage], self.pricing
        if isinstance(value, syntax.Anchor) and value.name == "market":
            return None
        price = self._evaluate(value, quotes)
        floor = None if pricing.floor is None else self._evaluate(pricing.floor, quotes)
        cap = None if pricing.cap is None else self._evaluate(pricing.cap, quotes)
        # Where the two cross, the one that protects the order wins.
        bounds = [(max, floor), (min, cap)]
        for within, bound in bounds if quotes.side > 0 else reversed(bounds):
            price = price if bound is None else within(price, bound)
        return price

    def _evaluate(self, value: syntax.Value, quotes: Quotes) -> int:
        match value:
            case syntax.Anchor(name):
                return quotes.named(name)
            case syntax.Number(number, unit):
                return to_fixed(number) // 100 if unit is syntax.Unit.PERCENT else to_fixed(number)
            case syntax.Arithmetic(op, first, second):
                left, right = self._evaluate(first, quotes), self._evaluate(second, quotes)
                if op in "*/":
                    return left * right // SCALE if op == "*" else left * SCALE // (right or 1)
                if id(value) not in self._shares:
                    self._shares[id(value)] = self._scope.is_percent_of(second, first)
                right = left * right // SCALE if self._shares[id(value)] else right
                return left + right if op == "+" else left - right
            case syntax.Call(function, args):
                values = [self._evaluate(arg, quotes) for arg in args]
                if function == "lean":
                    return values[0] + (values[1] - values[0]) * values[2] // SCALE
                return {"abs": abs(values[0]), "neg": -values[0], "min": min(values), "max": max(values)}[function]
        raise AssertionError(f"the checker let {value} into a price")


class Chase:
    """A price from the moment that it was first asked for: fixed, pegged or escalating."""

    def __init__(self, price: Price, quotes: Quotes, peg_interval: int) -> None:
        self.price, self._quotes, self._peg_interval = price, quotes, peg_interval
        self._since = self._moved = quotes.market.now
        self._stage = -1
        self.limits: Limits = {}
        self.lack: Unsupported | None = None
        """Why there are no limits, or why they are out of date."""

    def refresh(self, may_peg: bool = True) -> bool:
        """Whether the limits have changed."""
        now, pricing = self._quotes.market.now, self.price.pricing
        stage = self._stage_at(now)
        if stage == self._stage and not (pricing.peg and may_peg and now - self._moved >= self._peg_interval):
            return False
        try:
            net = self.price.net(stage, self._quotes)
            limits: Limits = dict.fromkeys(self._quotes.weights) if net is None else {**self._quotes.limits(net)}
        except Unsupported as lack:
            self.lack = lack
            return False
        self._stage, self.lack = stage, None
        if limits == self.limits:
            return False
        self.limits, self._moved = limits, now
        return True

    def watch(self, wire: Tripwire) -> None:
        pricing = self.price.pricing
        if pricing.peg or self.lack or (stage := self._stage_at(self._quotes.market.now)) != self._stage:
            wire.next_event = True
        elif stage < len(pricing.escalations):
            wire.at(self._since + pricing.escalations[stage].after)
        if self.price.cancel_if:
            self.price.cancel_if.expect(wire)

    def _stage_at(self, now: int) -> int:
        escalations = self.price.pricing.escalations
        return sum(now - self._since >= one.after for one in escalations) if escalations else 0
