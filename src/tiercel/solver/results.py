"""What the solver says of a problem, whichever lane took it."""

from decimal import Decimal
from fractions import Fraction
from typing import Literal

import msgspec

from tiercel.base.fixed import to_decimal

Diagnosis = Literal["skill", "knowledge", "ambiguity"]
_ROUNDED_PLACES, _EXACT_PLACES = 12, 40


class Line(msgspec.Struct, frozen=True):
    """One step of a derivation, and the words of the problem that it rests on."""

    text: str
    words: tuple[str, ...] = ()


class Bound(msgspec.Struct, frozen=True):
    """On problems of this class that it had never seen, `right` of `n` answers were right."""

    n: int
    right: int
    reliability: Decimal  # The Wilson lower bound.


class Solution(msgspec.Struct, frozen=True, kw_only=True):
    """Only a `served` answer may be relied on. Any other has a `reason`."""

    status: Literal["served", "practice", "refused"]
    answer: Decimal | None = None
    exact: str | None = None  # The answer as a fraction, since a decimal that does not end is rounded.
    unit: str | None = None
    reason: str | None = None
    detail: str = ""
    diagnosis: Diagnosis | None = None
    lane: str | None = None
    skill: str | None = None
    steps: tuple[Line, ...] = ()
    excused: tuple[str, ...] = ()
    bound: Bound | None = None
    readers: tuple[str, ...] = ()  # What each language model made of it.


def terminates(number: Fraction) -> bool:
    return pow(10, _EXACT_PLACES, number.denominator) == 0


def decimal(number: Fraction) -> Decimal:
    """Exact where it can be, and otherwise rounded."""
    places = _EXACT_PLACES if terminates(number) else _ROUNDED_PLACES
    return to_decimal(round(number * 10**places), places=places)
