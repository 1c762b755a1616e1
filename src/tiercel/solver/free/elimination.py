"""The four tests of a derivation: grounded, units fit, every quantity accounted for, and true when told back."""

import re
from typing import Literal

from tiercel.solver.free.derivation import Leaf, Term, leaves, steps
from tiercel.solver.free.extraction import Extraction, Quantity
from tiercel.solver.free.facts import MEASURES
from tiercel.solver.free.telling import operands
from tiercel.solver.free.words import words_of

Test = Literal["grounding", "units", "coverage", "tell_back"]

_POINTING = words_of("the those these all his her their its")


def failures(derivation: Term, extraction: Extraction) -> tuple[Test, ...]:
    passed: dict[Test, bool] = {
        "grounding": not assumed(derivation, extraction),
        "units": _units_fit(derivation, extraction),
        "coverage": all(unused(derivation, extraction).values()),
        "tell_back": _tells_back(derivation, extraction),
    }
    return tuple(test for test, verdict in passed.items() if not verdict)


def assumed(derivation: Term, extraction: Extraction) -> list[Quantity]:
    """The numbers used that no word states or calls for. A whole needs no word."""
    used = [extraction.quantities[index] for index in leaves(derivation)]
    return [quantity for quantity in used if not quantity.places and quantity.value != 1]


def unused(derivation: Term, extraction: Extraction) -> dict[Quantity, str | None]:
    """Each stated quantity that the derivation leaves out, with its excuse if it has one."""
    used = [extraction.quantities[index] for index in sorted(set(leaves(derivation)))]
    left = [quantity for quantity in extraction.quantities if quantity.stated and quantity not in used]
    return {quantity: _excuse(quantity, used, derivation, extraction) for quantity in left}


def _excuse(quantity: Quantity, used: list[Quantity], derivation: Term, extraction: Extraction) -> str | None:
    if quantity.value == 1 and quantity.kind == "count":
        return "one of a thing changes nothing"
    if any(_restates(quantity, other, extraction) for other in used):
        return "it is stated again"
    if quantity.kind != "count" or quantity.role != "amount":
        return None
    words = extraction.words
    first = quantity.places[0]
    if words[first - 1].text in ("in", "of", "a") and re.fullmatch("(19|20)[0-9][0-9]", words[first].text):
        return "it is a year"
    spelled = words[first].text.isalpha() or first in extraction.asked
    parts = 1 + sum(step.operator in "+-" for step in steps(derivation))
    rated = any(other.per == quantity.unit != "" for other in used)
    if spelled and not rated and 2 <= quantity.value <= parts:
        return "it counts the parts that are summed"
    return None


def _restates(quantity: Quantity, other: Quantity, extraction: Extraction) -> bool:
    """The same amount, where one of the two points back: "the 5 apples", or a number in the question."""
    if (quantity.value, quantity.kind) != (other.value, other.kind) or not other.stated:
        return False
    places = [each.places[0] for each in (quantity, other)]
    before = [word.text for word in extraction.words[max(max(places) - 2, 0) : max(places)] if word.text != "$"]
    return max(places) in extraction.asked or not _POINTING.isdisjoint(before[-1:])


def _units_fit(derivation: Term, extraction: Extraction) -> bool:
    """Only measures are held to this: apples and pears may be added, dollars and hours may not."""
    try:
        measure = _measure(derivation, extraction)
    except _Clash:
        return False
    return not measure or extraction.target not in MEASURES or measure == extraction.target


class _Clash(Exception):
    pass


def _measure(term: Term, extraction: Extraction) -> str:
    """The measure that a term is an amount of, or nothing where the words leave that open."""
    if isinstance(term, Leaf):
        unit = extraction.quantities[term.index].unit
        return unit if unit in MEASURES else ""
    left, right = _measure(term.left, extraction), _measure(term.right, extraction)
    if term.operator in "+-":
        if left and right and left != right:
            raise _Clash
        return left or right
    if term.operator == "/":
        return "" if right else left
    if left == right == "dollar":
        raise _Clash
    return "" if left and right else left or right


def _tells_back(derivation: Term, extraction: Extraction) -> bool:
    """Told back, each quantity must play the part that its words give it."""
    sums = [operands(step, extraction) for step in steps(derivation) if step.operator in "+-"]
    used = (extraction.quantities[index] for index in leaves(derivation))
    scaled_only = [quantity for quantity in used if not any(quantity in terms for terms in sums)]
    return all(quantity.role != "difference" for quantity in scaled_only) and all(map(_addable, sums))


def _addable(terms: list[Quantity]) -> bool:
    """A percentage adds only to another share or to the whole, and "twice" adds to no amount."""
    if len(terms) == 2 and any(term.kind == "percent" for term in terms):
        return all(term.kind in ("percent", "fraction") or not term.stated for term in terms)
    factor = any(term.kind == "factor" and not term.per for term in terms)
    return not (factor and any(term.unit for term in terms))
