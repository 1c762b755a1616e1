"""Budgets and collateral, as running totals, so that a check costs the same however many plans there are."""

from collections.abc import Callable

from tiercel.domain.account import Period
from tiercel.engine.risk.exposure import Exposure


class Tally:
    """The sum of one measure over some plans. A plan that has changed is measured again when the sum is next wanted."""

    def __init__(self, measure: Callable[[Exposure], int]) -> None:
        self._measure, self._total = measure, 0
        self._parts: dict[Exposure, int] = {}
        self._changed: dict[Exposure, None] = {}

    def join(self, exposure: Exposure) -> None:
        self._parts[exposure] = 0
        exposure.tallies.append(self._changed)

    def total(self, but: Exposure | None = None) -> int:
        if len(self._parts) == 1 and but in self._parts:
            return self._total - self._parts[but]
        for exposure in self._changed:
            if exposure is not but:
                part = self._measure(exposure)
                self._total, self._parts[exposure] = self._total + part - self._parts[exposure], part
        pending = but in self._changed
        self._changed.clear()
        if but and pending:
            self._changed[but] = None
        return self._total - (self._parts.get(but, 0) if but else 0)

    def retire(self, exposure: Exposure) -> None:
        """Its part stays in the sum."""
        self.total()
        del self._parts[exposure]
        exposure.tallies = [one for one in exposure.tallies if one is not self._changed]


class Budget:
    """Of a book, a pod, the account, or with no `title` a plan. `amount` is money, or None for no limit."""

    def __init__(self, title: str, amount: int | None, period: Period, losses: Tally | None = None) -> None:
        self.title, self.amount, self.period = title, amount, period
        self.losses = losses or losses_in(period)
        """What the plans under it have lost, and could lose."""
        self.halted: str | None = None


def losses_in(period: Period) -> Tally:
    return Tally(lambda exposure: max(0, exposure.holdings.baseline(period) - exposure.worst()))
