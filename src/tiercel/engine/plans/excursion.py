"""A round's worst and best result on the way, before costs: its adverse and favourable excursions."""

from math import gcd

from tiercel.base.fixed import SCALE
from tiercel.domain.account import Holdings
from tiercel.domain.money import worth
from tiercel.domain.risk import UNBOUNDED, Stake, least_value
from tiercel.engine.market.view import Excursion, Market

_GREATEST_WEIGHT = 10**4
"""So that a weight times a price stays within a machine's whole number."""


class Excursions:
    def __init__(self, market: Market, holdings: Holdings, wanted: bool) -> None:
        self._market, self._holdings, self._wanted = market, holdings, wanted
        self.adverse = self.favourable = 0
        self.from_open = False
        """Whether the last fill was at this bar's open, so that the bar's range came after it."""
        self._range: Excursion | None = None
        self._weights: dict[str, int] = {}
        self._cash = self._unit = self._least = self._weighed_at = 0

    @property
    def idle(self) -> bool:
        return self._wanted and self._range is None and self._holdings.opened is not None

    def start(self, cash: int, including_now: bool) -> None:
        """Follow what is held, unless that is already being done. `cash` is the round's, before costs."""
        if self._range or not self._wanted:
            return
        if self._weighed_at != self._holdings.changes:
            self._weigh()
        if self._weights:
            self._cash = cash
            self._range, self.from_open = self._market.excursion(self._weights, including_now), False

    def stop(self, including_now: bool) -> None:
        if self._range:
            if span := self._range.extremes(including_now):
                low, high, least = span[0] * self._unit, span[1] * self._unit, self._least
                self._see(self._cash + (low if low > least else least), self._cash + (high if high > least else least))
            self._range.close()
            self._range = None

    def filled(self, cash: int, price: int) -> None:
        """A fill's own price counts, where it values all that is held."""
        if self._wanted and len(positions := self._holdings.positions) == 1:
            [only] = positions.values()
            result = cash + worth(only.qty, price, only.instrument.multiplier)
            self._see(result, result)

    def finish(self, cash: int) -> tuple[int, int]:
        self._see(cash, cash)
        return self.adverse, self.favourable

    def _weigh(self) -> None:
        """What is held, as whole multiples of one unit."""
        held, self._weighed_at, self._weights = self._holdings.held, self._holdings.changes, {}
        if len(held) == 1:
            [only] = held
            self._weights, self._least = {only.symbol: only.side}, -UNBOUNDED
            self._unit = abs(only.qty) * only.instrument.multiplier // SCALE
        elif held:
            sizes = {one.symbol: one.qty * one.instrument.multiplier // SCALE for one in held}
            self._unit = max(gcd(*sizes.values()), max(map(abs, sizes.values())) // _GREATEST_WEIGHT)
            self._least = least_value(Stake([(one.instrument, one.qty)]) for one in held)
            self._weights = {symbol: round(size / self._unit) for symbol, size in sizes.items()}

    def _see(self, worst: int, best: int) -> None:
        if worst < self.adverse:
            self.adverse = worst
        if best > self.favourable:
            self.favourable = best
