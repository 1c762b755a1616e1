"""Sums and ratios of dollars: exact, whatever the caller's decimal context."""

from collections.abc import Iterable
from decimal import Decimal
from functools import reduce

from tiercel.base.fixed import EXACT, PLACES, to_decimal
from tiercel.domain.money import dollars

_NIL, _MILLIONTH = Decimal(0), Decimal("0.000001")


def total(amounts: Iterable[Decimal]) -> Decimal:
    return dollars(int(reduce(EXACT.add, amounts, _NIL).scaleb(2 * PLACES, EXACT)))


def in_r(pnl: Decimal, r_usd: Decimal) -> Decimal:
    if not pnl:
        return _NIL
    return to_decimal(int(EXACT.scaleb(EXACT.quantize(EXACT.divide(pnl, r_usd), _MILLIONTH), PLACES)))
