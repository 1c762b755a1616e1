"""Read a worked solution as a derivation over the text's own quantities.

A number in a calculation may stand for several things: 2 is a count, or "half" turned over; 80 is 80% times a hundred.
The cheapest reading wins, where reusing a quantity, leaving one out and assuming a number all cost.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from tiercel.solver.free.arithmetic import Calculation, Expression, calculations
from tiercel.solver.free.derivation import Leaf, Term, combine, steps
from tiercel.solver.free.elimination import assumed, unused
from tiercel.solver.free.extraction import Extraction
from tiercel.solver.free.words import split

_WIDTH = 14
_MOST_CALCULATIONS = 20
_ONE = Fraction(1)
_SHARES = ("fraction", "percent")
# The right operand that turns a left one into a result.
_WANTED: dict[str, Callable[[Fraction, Fraction], Fraction]] = {
    "+": lambda left, result: result - left,
    "-": lambda left, result: left - result,
    "*": lambda left, result: result / left,
    "/": lambda left, result: left / result,
}


class _Scaled(NamedTuple):
    """`scale` times `term`, or `scale` over it. With no term, a bare number that may yet cancel."""

    scale: Fraction
    term: Term | None = None
    inverted: bool = False


class _Reading(NamedTuple):
    cost: float
    meaning: _Scaled
    used: frozenset[Term]
    results: tuple[tuple[Fraction, _Scaled], ...]


def ground(extraction: Extraction, solution: str, answer: Fraction, *, trusted: bool = False) -> Term | None:
    """The derivation by which the solution reaches `answer`, or None if it leans on a number that the text lacks.

    A `trusted` solution may do any one step in its head. Another may only take a share from the whole or add it, since
    some step of some two quantities would explain many an invented number.
    """
    return _Grounder(extraction, trusted).ground(solution, answer)


class _Grounder:
    def __init__(self, extraction: Extraction, trusted: bool) -> None:
        self.extraction, self.trusted = extraction, trusted
        self.leaves = [Leaf(index, quantity.value) for index, quantity in enumerate(extraction.quantities)]
        self.stated = [self.leaves[index] for index in extraction.stated]
        self.implied = {leaf.value: leaf for leaf in reversed(self.leaves[len(self.stated) :])}
        self.contexts = [{word.stem for word in extraction.clause(q) if word.content} for q in extraction.quantities]
        self.percentages = any(quantity.kind == "percent" for quantity in extraction.quantities)
        self.line: set[str] = set()

    def ground(self, solution: str, answer: Fraction) -> Term | None:
        readings = [_Reading(0, _Scaled(_ONE), frozenset(), ())]
        for calculation in islice(calculations(solution), _MOST_CALCULATIONS):
            readings = self._calculate(calculation, readings) or readings
        finished = [
            (reading.cost + self._faults(term), term)
            for reading in readings
            for value, meaning in reading.results[::-1]
            if abs(value - answer) < Fraction(1, 10**6) and (term := self._settle(meaning))
        ]
        return min(finished, key=lambda pair: pair[0])[1] if finished else None

    def _faults(self, term: Term) -> float:
        left_out = sum(0.5 if excuse else 2 for excuse in unused(term, self.extraction).values())
        return left_out + len(assumed(term, self.extraction)) + 0.05 * len(steps(term))

    def _calculate(self, calculation: Calculation, readings: list[_Reading]) -> list[_Reading]:
        self.line = {word.stem for word in split(calculation.line)}
        return [
            reading._replace(results=(*reading.results, (calculation.value, reading.meaning)))
            for reading in self._read(calculation.expression, readings)
        ]

    def _read(self, expression: Expression, readings: list[_Reading]) -> list[_Reading]:
        if isinstance(expression, Fraction):
            found = [option for reading in readings for option in self._number(expression, reading)]
        else:
            found = [
                right._replace(meaning=meaning)
                for left in self._read(expression.left, readings)
                for right in self._read(expression.right, [left])
                if (meaning := self._join(expression.operator, left.meaning, right.meaning))
            ]
        return sorted(found, key=lambda reading: reading.cost + self._owed(reading.meaning))[:_WIDTH]

    def _owed(self, meaning: _Scaled) -> float:
        return 0 if meaning.scale == 1 else 0.2 if meaning.scale in self.implied else 1

    def _number(self, number: Fraction, reading: _Reading) -> Iterator[_Reading]:
        options = [(0.02 * age, meant) for age, (value, meant) in enumerate(reading.results[::-1]) if value == number]
        for leaf in self.stated:
            kind = self.extraction.quantities[leaf.index].kind
            distance = 0.3 / (1 + len(self.line & self.contexts[leaf.index]))
            if leaf.value == number:
                options.append((distance, _Scaled(_ONE, leaf)))
            if kind == "percent" and leaf.value * 100 == number:
                options.append((distance, _Scaled(Fraction(100), leaf)))
            if kind in _SHARES and leaf.value.denominator == number != 1:
                options.append((distance + (kind == "percent"), _Scaled(Fraction(leaf.value.numerator), leaf, True)))
        if not options and (number not in self.implied or number in (2, 3)):
            scales = (_ONE, Fraction(100)) if self.percentages else (_ONE,)
            for scale in scales:
                if number not in (100, _ONE / 100) and (term := self._unwritten(number / scale, reading)):
                    options.append((1.6, _Scaled(scale, term)))
        for cost, meaning in options:
            used = reading.used | ({meaning.term} if meaning.term else set())
            yield _Reading(reading.cost + cost + (meaning.term in reading.used), meaning, used, reading.results)
        cued = number in self.implied and number > 3
        yield reading._replace(cost=reading.cost + (0.6 if cued else 1.2), meaning=_Scaled(number))

    def _unwritten(self, number: Fraction, reading: _Reading) -> Term | None:
        """One step done in the head, such as 0.8 for what is left after 20%."""
        if not self.trusted:
            shares = (leaf for leaf in self.stated if self.extraction.quantities[leaf.index].kind in _SHARES)
            ways = (combine(operator, self.implied[_ONE], share) for share in shares for operator in "+-")
            return next((way for way in ways if way.value == number), None)
        results = [meant.term for value, meant in reading.results if meant.term and meant.term.value == value]
        known = [*self.stated[:16], *results, *(leaf for leaf in self.implied.values() if leaf.value not in (2, 3))]
        known.sort(key=lambda term: term in reading.used)
        worth: dict[Fraction | None, list[Term]] = {}
        for term in known:
            worth.setdefault(term.value, []).append(term)
        # Some two numbers make almost any small one, so those must be a sum or a difference.
        for operator in "+-*/" if number > 4 else "+-":
            for left in known:
                wanted = _WANTED[operator](left.value, number) if left.value else None
                if right := next((term for term in worth.get(wanted or None, ()) if term is not left), None):
                    return combine(operator, left, right)
        return None

    def _join(self, operator: str, left: _Scaled, right: _Scaled) -> _Scaled | None:
        if operator in "+-":
            return self._add(operator, left, right)
        if operator == "/":
            if not right.scale:
                return None
            right = _Scaled(1 / right.scale, right.term, not right.inverted)
        scale = left.scale * right.scale
        if not left.term or not right.term:
            return (left if left.term else right)._replace(scale=scale)
        if left.inverted == right.inverted:
            return _Scaled(scale, combine("*", left.term, right.term), left.inverted)
        top, bottom = (right.term, left.term) if left.inverted else (left.term, right.term)
        return _Scaled(scale, combine("/", top, bottom)) if bottom.value else None

    def _add(self, operator: str, left: _Scaled, right: _Scaled) -> _Scaled | None:
        # A hundred common to both sides is taken out: 100 - 20 is a hundred times (1 - 20%).
        common = left.scale if left.scale == right.scale == 100 else _ONE
        first, second = (self._settle(side._replace(scale=side.scale / common)) for side in (left, right))
        return _Scaled(common, combine(operator, first, second)) if first and second else None

    def _settle(self, meaning: _Scaled) -> Term | None:
        """What is left of the scale must be a number that the text implies."""
        scale, term, inverted = meaning
        if term is None:
            return self.implied.get(scale)
        if inverted:
            return combine("/", self.implied[scale], term) if scale in self.implied and term.value else None
        if scale == 1:
            return term
        if scale in self.implied:
            return combine("*", term, self.implied[scale])
        return combine("/", term, self.implied[1 / scale]) if scale and 1 / scale in self.implied else None
