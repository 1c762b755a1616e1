"""Worked solutions agree when they are one formula of the text's quantities, with each of those used or excused."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

import msgspec

from tiercel.solver.free.arithmetic import final_answer
from tiercel.solver.free.derivation import Term, leaves
from tiercel.solver.free.elimination import assumed, unused
from tiercel.solver.free.extraction import Extraction, extract
from tiercel.solver.free.formula import formula
from tiercel.solver.free.grounding import ground
from tiercel.solver.free.telling import tell
from tiercel.solver.results import Line, decimal
from tiercel.trust.equivalence import Reason

MOST_CHARACTERS = 20_000
MOST_QUANTITIES = 40


class Agreement(msgspec.Struct, frozen=True, kw_only=True):
    agreed: bool
    answer: Decimal | None = None
    reason: Reason | None = None
    detail: str = ""
    # What every solution answers, whatever its structure: the weaker test, for comparison.
    same_answer: Decimal | None = None
    steps: tuple[Line, ...] = ()
    excused: tuple[str, ...] = ()


def agreement(question: str, solutions: Sequence[str]) -> Agreement:
    if len(solutions) < 2:
        return _refused(Reason.READER_NOT_INDEPENDENT, f"agreement takes two solutions, and there are {len(solutions)}")
    if max(map(len, (question, *solutions))) > MOST_CHARACTERS:
        return _refused(Reason.UNSUPPORTED_FEATURE_MISMATCH, f"a text is over {MOST_CHARACTERS:,} characters")
    answers = [final_answer(solution) for solution in solutions]
    shared = answers[0] if len(set(answers)) == 1 else None
    verdict = _read(extract(question), solutions, answers)
    return msgspec.structs.replace(verdict, same_answer=None if shared is None else decimal(shared))


def _read(extraction: Extraction, solutions: Sequence[str], answers: Sequence[Fraction | None]) -> Agreement:
    if not extraction.asked:
        return _refused(Reason.MISSING_TARGET, "the text asks nothing")
    if len(extraction.quantities) > MOST_QUANTITIES:
        return _refused(Reason.UNSUPPORTED_FEATURE_MISMATCH, f"the text has over {MOST_QUANTITIES} quantities")
    derivations = []
    for number, (solution, answer) in enumerate(zip(solutions, answers, strict=True), 1):
        if answer is None:
            return _refused(Reason.MISSING_TARGET, f"solution {number} gives no answer")
        if (derivation := ground(extraction, solution, answer)) is None:
            detail = f"solution {number} does not reach {answer} by right arithmetic on the text's own quantities"
            return _refused(Reason.UNSUPPORTED_FEATURE_MISMATCH, detail)
        derivations.append(derivation)
    return compare(derivations, extraction)


def compare(derivations: Sequence[Term], extraction: Extraction) -> Agreement:
    first = derivations[0]
    for number, other in enumerate(derivations, 1):
        if formula(other, extraction) != formula(first, extraction):
            return _difference(first, other, number, extraction)
    for number, derivation in enumerate(derivations, 1):
        if numbers := assumed(derivation, extraction):
            detail = f"solution {number} leans on a {numbers[0].value} that the text does not give"
            return _refused(Reason.QUANTITY_MISMATCH, detail)
        if left := [quantity for quantity, excuse in unused(derivation, extraction).items() if not excuse]:
            detail = f'solution {number} leaves out the {left[0].value} of "{extraction.quote(left[0])}"'
            return _refused(Reason.UNUSED_EVIDENCE_MISMATCH, detail)
    return Agreement(
        agreed=True, answer=decimal(first.value), steps=tell(first, extraction), excused=excuses(first, extraction)
    )


def excuses(derivation: Term, extraction: Extraction) -> tuple[str, ...]:
    left = unused(derivation, extraction).items()
    return tuple(f'the {each.value} of "{extraction.quote(each)}": {excuse}' for each, excuse in left if excuse)


def _difference(first: Term, other: Term, number: int, extraction: Extraction) -> Agreement:
    if first.value == other.value:
        detail = f"solutions 1 and {number} both reach {first.value}, by different formulas"
        return _refused(Reason.SAME_ANSWER_DIFFERENT_STRUCTURE, detail)
    ours, theirs = ({extraction.quantities[index].value for index in leaves(each)} for each in (first, other))
    detail = f"solutions 1 and {number} reach {first.value} and {other.value}"
    if ours == theirs:
        return _refused(Reason.RELATION_MISMATCH, f"{detail}, from the same quantities")
    return _refused(Reason.QUANTITY_MISMATCH, f"{detail}, and only one uses {min(ours ^ theirs)}")


def _refused(reason: Reason, detail: str) -> Agreement:
    return Agreement(agreed=False, reason=reason, detail=detail)
