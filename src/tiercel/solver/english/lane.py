"""The controlled-English lane: both readers, the gate, the arbiter, and what came of one problem."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache, partial
from pathlib import Path

from msgspec import Struct

from tiercel.base.errors import Refused
from tiercel.solver.english import first, oracle, second
from tiercel.solver.english.derivation import derive, solve
from tiercel.solver.english.dimensions import UnknownConversion, spelt
from tiercel.solver.english.steps import Step, excuses, steps
from tiercel.solver.english.structure import DEFINITION, UNIT_FACT
from tiercel.solver.english.vocabulary import UnitFact
from tiercel.solver.results import Diagnosis, decimal
from tiercel.trust.equivalence import Reason
from tiercel.trust.gate import Decision, Lane, decide
from tiercel.trust.independence import KERNEL, Independence
from tiercel.trust.structure import Structure

NAME = "controlled-english"
# One class, so it is known before any outcome, and one record covers the whole language.
CLASS = "word-problems"
EVIDENCE = Path(__file__).with_name("licence")

_HERE = "tiercel.solver.english"
INDEPENDENCE = Independence(
    reader_a_module=f"{_HERE}.first",
    reader_b_module=f"{_HERE}.second",
    shared_import_allowlist=(
        *KERNEL,
        *(f"{_HERE}.{name}" for name in ("problem", "vocabulary", "structure", "relevance")),
    ),
    forbidden_shared_modules=(f"{_HERE}.derivation", f"{_HERE}.dimensions", "z3"),
    oracle_module=f"{_HERE}.oracle",
)
_AMBIGUOUS = ("stated-twice", "contradiction", "ambiguous-stop", "undetermined", "missing-quantity")


class Refusal(Struct, frozen=True):
    """`reason` is one of the gate's ten, and `code` says more. `missing` holds the units of an unknown conversion."""

    reason: Reason
    code: str
    message: str
    diagnosis: Diagnosis = "skill"
    missing: tuple[str, str] | None = None


class Attempt(Struct, frozen=True):
    """An agreed answer, or a refusal. Whether the answer may be served is a matter for the licence."""

    answer: Decimal | None = None
    unit: str = ""
    steps: tuple[Step, ...] = ()
    excused: tuple[Step, ...] = ()
    refusal: Refusal | None = None
    structure: Structure | None = None


class _Citations:
    """Any span of the text, a unit fact, or a constant of the language."""

    def __init__(self, text: str) -> None:
        self._length = len(text)

    def __contains__(self, source: object) -> bool:
        span = re.fullmatch(r"([0-9]+):([0-9]+)", str(source))
        return int(span[1]) < int(span[2]) <= self._length if span else source in (UNIT_FACT, DEFINITION)


def lane(facts: Iterable[UnitFact] = ()) -> Lane[str]:
    return _lane(tuple(facts))


@lru_cache(maxsize=8)
def _lane(facts: tuple[UnitFact, ...]) -> Lane[str]:
    return Lane(
        name=NAME,
        independence=INDEPENDENCE,
        read_a=partial(first.read, facts=facts),
        read_b=partial(second.read, facts=facts),
        solve=solve,
        classify=lambda text: CLASS,
        oracle=oracle.answer,
        citable=_Citations,
        shipped=EVIDENCE,
    )


LANE = lane()


def attempt(text: str, facts: Iterable[UnitFact] = ()) -> Attempt:
    return outcome(text, decide(lane(facts), text))


def outcome(text: str, decision: Decision) -> Attempt:
    if decision.answer is None:
        return Attempt(refusal=_refusal(decision))
    structure = decision.structures[0]
    derivation, target = derive(structure), str(structure.question_target)
    unit = "%" if dict(structure.units_or_types)[target] == "%" else spelt(derivation.dimensions[target])
    return Attempt(decimal(derivation.answer), unit, steps(text, derivation), excuses(text, structure), None, structure)


def _refusal(decision: Decision) -> Refusal:
    reason = decision.verdict.reason or Reason.MISSING_TARGET
    if features := [feature for structure in decision.structures for feature in structure.unsupported_features]:
        code, _, message = features[0].partition(": ")
        if code == "missing-conversion":
            return _diagnosed(reason, UnknownConversion(*message.split(", ", 1)))
        return _diagnosed(reason, Refused(code, message, ""))
    if reason is Reason.MISSING_TARGET:
        try:
            derive(decision.structures[0])
        except Refused as error:
            return _diagnosed(reason, error)
    return Refusal(reason, str(reason), decision.verdict.detail)


def _diagnosed(reason: Reason, error: Refused) -> Refusal:
    if isinstance(error, UnknownConversion):
        return Refusal(reason, error.code, error.message, "knowledge", error.units)
    return Refusal(reason, error.code, error.message, "ambiguity" if error.code in _AMBIGUOUS else "skill")
