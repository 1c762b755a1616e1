"""Fixed point: prices, quantities and money are whole numbers of billionths."""

from decimal import ROUND_HALF_EVEN, Context, Decimal
from functools import lru_cache

PLACES = 9
SCALE: int = 10**PLACES

# Our own context, so that a caller's decimal settings cannot change a result.
EXACT = Context(prec=80, rounding=ROUND_HALF_EVEN)


@lru_cache(maxsize=2**10)  # every copy and draw of a plan has the same numbers
def to_fixed(value: Decimal | int | str) -> int:
    return int(Decimal(value).scaleb(PLACES, EXACT).to_integral_value(context=EXACT))


def to_text(fixed: int, least: int = 0, places: int = PLACES) -> str:
    """Plain digits with no exponent, and at least `least` decimals."""
    digits = str(abs(fixed)).zfill(places + 1)
    whole, decimals = digits[:-places], digits[-places:].rstrip("0").ljust(least, "0")
    return f"{'-' if fixed < 0 else ''}{whole}{'.' if decimals else ''}{decimals}"


@lru_cache(maxsize=2**14)  # a day has few distinct prices and sizes
def to_decimal(fixed: int, least: int = 0, places: int = PLACES) -> Decimal:
    return Decimal(to_text(fixed, least, places))


def round_down(fixed: int, step: int) -> int:
    return fixed - fixed % step


def round_up(fixed: int, step: int) -> int:
    return fixed + -fixed % step
