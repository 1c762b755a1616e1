"""Figures as a person reads them. One that is unknown is left blank."""

from decimal import Decimal


def money(amount: Decimal) -> str:
    return f"{'-' if amount < 0 else ''}${abs(amount):,.2f}"


def signed_r(amount: Decimal | None) -> str:
    return "" if amount is None else f"{amount:+.3f}R"


def percent(share: float | None, places: int = 0) -> str:
    return "" if share is None else f"{share:.{places}%}"


def span(low: Decimal | None, high: Decimal | None) -> str:
    return "" if low is None else f"{low:.4f} to {high:.4f}"
