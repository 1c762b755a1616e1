"""What one plan stands to lose: its positions, its working entries, and orders that it proposes."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from tiercel.base.fixed import SCALE, to_text
from tiercel.domain.account import Holdings
from tiercel.domain.instrument import Instrument
from tiercel.domain.money import price_text, worth
from tiercel.domain.order import SIDES, Leg, Order
from tiercel.domain.position import multiplier_of
from tiercel.domain.risk import UNBOUNDED, Stake, least_value
from tiercel.engine.context import EngineContext


class Proposal(NamedTuple):
    """An order, real or proposed, taken as filled at its limit."""

    legs: Sequence[Leg]
    side: int
    qty: int
    price: int

    @classmethod
    def of(cls, order: Order) -> "Proposal":
        return cls(order.legs, order.side, order.qty, order.worst_price)

    def __str__(self) -> str:
        legs = [(self.side * leg.ratio * self.qty, leg.instrument.symbol) for leg in self.legs]
        what = " with ".join(f"{SIDES[1 if qty > 0 else -1]} {to_text(abs(qty))} {symbol}" for qty, symbol in legs)
        what = what if self.qty else f"{SIDES[self.side]}ing {legs[0][1]}"
        net = "" if len(legs) == 1 else "a credit of " if self.price < 0 else "a debit of "
        return f"{what} at {net}{price_text(abs(self.price))}"


class Protection(Protocol):
    """A round's stops, as risk sees them."""

    most_loss: int | None
    """The open loss at which the round is closed."""

    def level_for(self, instrument: Instrument, side: int, basis: int) -> int | None: ...


class Exposure:
    def __init__(self, context: EngineContext, holdings: Holdings) -> None:
        self._context, self.holdings = context, holdings
        self.orders: list[Order] = []
        """The plan's live orders."""
        self.protection: Protection | None = None
        self.assignee: Exposure | None = None
        """Of the plan that would be given the shares of this one's short puts."""
        self.assignors: list[Exposure] = []
        self.tallies: list[dict[Exposure, None]] = []
        """Where to say that it has changed."""

    def changed(self) -> None:
        for changed in self.tallies:
            changed[self] = None
        if self.assignee:
            self.assignee.changed()

    def deliveries(self, proposed: Sequence[Proposal] = ()) -> list[Proposal]:
        """The shares that its short puts could bring, at their strikes."""
        puts = [(one.instrument, -one.qty) for one in self.holdings.held]
        puts += [(one.legs[0].instrument, one.qty) for one in (*self._working(()), *proposed)]
        listed = self._context.market.listing.instruments
        return [
            Proposal((Leg(listed[put.underlying or ""]),), 1, qty * put.multiplier // SCALE, put.strike)
            for put, qty in puts
        ]

    def worst(
        self, maybe: Sequence[Proposal] = (), surely: Sequence[Proposal] = (), without: Collection[Order] = ()
    ) -> int:
        """The least that the plan's result can come to, with `surely` filled and any of `maybe` and its entries."""
        holdings, entries = self.holdings, [*self._working(without), *maybe] if self.orders else maybe
        for assignor in self.assignors:
            entries = [*entries, *assignor.deliveries()]
        options = self._has_options(entries, surely)
        # A stop bounds the loss only where the owner says so, and never that of an option.
        stops = self.protection if self._context.settings.risk == "stop" and not options else None
        value = least_value(self._stakes(entries, surely, stops, options))
        result = holdings.cash + value if value > -UNBOUNDED else -UNBOUNDED
        if stops and stops.most_loss is not None:
            prices = [(one.instrument, one.qty, one.basis) for one in holdings.held]
            prices += [(one.legs[0].instrument, one.qty, one.price) for one in (*entries, *surely)]
            closing = sum(self._costs(*one) + self._context.costs.per_order for one in prices)
            result = max(result, holdings.banked - stops.most_loss - closing)
        return result

    def counts_on_stops(self, maybe: Sequence[Proposal] = ()) -> bool:
        """Whether `worst` takes a stop, if there is one, as filled at its level. A gap can pass that."""
        return self._context.settings.risk == "stop" and not self._has_options([*self._working(()), *maybe], ())

    def at_the_marks(self) -> int:
        """Its result if closed now, which is the most to expect of a stop that the price has passed."""
        books, per_order = self._context.market.book, self._context.costs.per_order
        marks = self.holdings.marks(books).items()
        closing = sum(self._costs(one.instrument, one.qty, mark) + per_order for one, mark in marks if one.qty)
        return self.holdings.result(books) - closing

    def collateral(
        self, maybe: Sequence[Proposal] = (), surely: Sequence[Proposal] = (), without: Collection[Order] = ()
    ) -> int:
        """What its entries tie up, and what its options add to its worst case."""
        entries, tied = [*self._working(without), *maybe] if self.orders else maybe, 0
        if not (entries or surely or self.holdings in self._context.account.with_options):
            return 0
        for legs, _, qty, price in (*entries, *surely):
            if len(legs) == 1 and not legs[0].instrument.right:
                tied += self._context.account.margin(legs[0].instrument, qty, price)
        if self._has_options(entries, surely):
            stakes = self._stakes(entries, surely, None, options=True)
            outrights = [one for one in stakes if not any(instrument.right for instrument, _ in one.lots)]
            tied += max(0, least_value(one for one in outrights if one.lots) - least_value(stakes))
        return tied

    def _working(self, without: Collection[Order]) -> list[Proposal]:
        return [Proposal.of(order) for order in self.orders if order.opens and order not in without]

    def _has_options(self, entries: Sequence[Proposal], surely: Sequence[Proposal]) -> bool:
        for order in (*entries, *surely):
            if len(order.legs) > 1 or order.legs[0].instrument.right:
                return True
        return self.holdings in self._context.account.with_options and any(
            one.instrument.right for one in self.holdings.held
        )

    def _stakes(
        self, entries: Sequence[Proposal], surely: Sequence[Proposal], stops: Protection | None, options: bool
    ) -> list[Stake]:
        """With the costs of opening, and of closing where the worst case is one in which they are closed."""
        per_order, stakes, prices = self._context.costs.per_order, [], []
        for one in self.holdings.positions.values():
            if one.qty:
                stakes.append(Stake([(one.instrument, one.qty)]))
                prices.append(one.basis)
        for orders, certain in ((surely, True), (entries, False)):
            for legs, side, qty, price in orders:
                lots = [(instrument, side * ratio * qty) for instrument, ratio in legs]
                stake = Stake(lots, -side * worth(qty, price, multiplier_of(legs)) - per_order, certain)
                for instrument, size in stake.lots:
                    # The price of a spread's leg is not known, and is less than its strike.
                    stake.cash -= self._costs(instrument, size, price if len(legs) == 1 else instrument.strike or price)
                stakes.append(stake)
                prices.append(price)
        if stops and stakes:
            return [*map(self._at_its_stop, stakes, prices), Stake((), -per_order)]
        return self._with_closing_costs(stakes, prices) if options else stakes

    def _at_its_stop(self, stake: Stake, basis: int) -> Stake:
        """No gain that a stop has locked in is counted on."""
        [(instrument, qty)] = stake.lots
        side = 1 if qty > 0 else -1
        if (level := self.protection.level_for(instrument, side, basis) if self.protection else None) is None:
            return stake
        level = max(0, side * min(side * level, side * basis))
        proceeds = worth(qty, level, instrument.multiplier) - self._costs(instrument, qty, level)
        return Stake((), stake.cash + proceeds, stake.certain)

    def _with_closing_costs(self, stakes: list[Stake], prices: list[int]) -> list[Stake]:
        """A short option may be bought back at its worst. A long one may be sold for a tick, which can cost more."""
        per_order = self._context.costs.per_order
        short = any(instrument.right and qty < 0 for stake in stakes for instrument, qty in stake.lots)
        for stake, price in zip(stakes, prices, strict=True):
            for instrument, qty in stake.lots:
                if short:
                    stake.cash -= self._costs(instrument, qty, instrument.strike or price)
                elif instrument.right:
                    proceeds = worth(qty, instrument.tick, instrument.multiplier)
                    stake.cash -= max(0, self._costs(instrument, qty, instrument.tick) + per_order - proceeds)
        return [*stakes, Stake((), -per_order * short)]

    def _costs(self, instrument: Instrument, qty: int, price: int) -> int:
        costs, listing = self._context.costs, self._context.market.listing
        quoted = instrument.symbol in listing.with_quotes or instrument.symbol not in listing.with_trades
        return costs.fee(instrument, abs(qty), price) + costs.slippage(instrument, abs(qty), price, quoted)
