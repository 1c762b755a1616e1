"""One problem goes to the first lane that can read it, and is served only under that lane's licence."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from tiercel.base.canonical import valid_text
from tiercel.base.errors import BadInput
from tiercel.models.model import Model
from tiercel.solver.english import lane as english
from tiercel.solver.english.vocabulary import UnitFact
from tiercel.solver.practice.packs import ratified_facts
from tiercel.solver.results import Line, Solution, decimal
from tiercel.solver.structured import lane as structured
from tiercel.solver.structured.problem import check_problem
from tiercel.store.store import Store
from tiercel.trust.gate import Lane, decide
from tiercel.trust.licences import Standing, standing

if TYPE_CHECKING:
    from tiercel.solver.free.lane import FreeText

Question = str | Mapping[str, Any]
LONGEST_TEXT = 20_000
# No other lane could do better with these. Other refusals may only mean that the text is not controlled English.
_FINAL = ("division-by-zero", "missing-conversion")


class Solver:
    def __init__(self, store: Store, *, practice: bool = False, models: Sequence[Model] = ()) -> None:
        self._store, self._practice, self._models = store, practice, models
        self._standings: dict[tuple[str, str], Standing] = {}

    def solve(self, question: Question) -> Solution:
        """Raises `BadInput` for structured JSON that is malformed."""
        if not isinstance(question, str):
            return self._structured(question)
        if not question.strip():
            return Solution(status="refused", reason="empty_text", detail="the text is empty")
        if len(question) > LONGEST_TEXT:
            detail = f"the text has {len(question):,} characters, and the limit is {LONGEST_TEXT:,}"
            return Solution(status="refused", reason="search_bound", detail=detail)
        if question != valid_text(question):
            return Solution(status="refused", reason="unreadable", detail="the text is not valid Unicode")
        if question.lstrip().startswith("{"):
            return self._json(question)
        return self._english(question)

    @cached_property
    def _facts(self) -> tuple[UnitFact, ...]:
        return ratified_facts(self._store)

    @cached_property
    def _free(self) -> "FreeText":
        from tiercel.solver.free.lane import FreeText

        return FreeText(self._store, practice=self._practice, models=self._models)

    def _json(self, text: str) -> Solution:
        try:
            problem = msgspec.json.decode(text, type=dict[str, Any])
        except (msgspec.DecodeError, RecursionError) as error:
            hint = "Mend the JSON; see docs/structured-lane.md."
            raise BadInput("bad-problem", f"the text starts with a brace, and is not JSON: {error}", hint) from None
        return self._structured(problem)

    def _structured(self, problem: Mapping[str, Any]) -> Solution:
        check_problem(problem)
        refused = Solution(status="refused", lane=structured.LANE.name, skill=structured.classify(problem))
        decision = decide(structured.LANE, problem)
        if decision.answer is None:
            return replace(refused, reason=str(decision.verdict.reason), detail=decision.verdict.detail)
        structure = decision.structures[0]
        unit = dict(structure.units_or_types)[problem["target"]]
        agreed = replace(refused, exact=decision.answer, unit=unit or None, steps=structured.steps(structure))
        return self._under_licence(structured.LANE, agreed)

    def _english(self, text: str) -> Solution:
        decision = decide(english.lane(self._facts), text)
        tried = english.outcome(text, decision)
        refused = Solution(status="refused", lane=english.NAME, skill=english.CLASS)
        if tried.refusal:
            code, message, diagnosis = tried.refusal.code, tried.refusal.message, tried.refusal.diagnosis
            return self._fall_back(text, replace(refused, reason=code, detail=message, diagnosis=diagnosis))
        agreed = replace(
            refused,
            exact=decision.answer,
            unit=tried.unit or None,
            steps=tuple(Line(step.text, (step.words,) if step.words else ()) for step in tried.steps),
            excused=tuple(f'"{each.words}": {each.text}' for each in tried.excused),
        )
        return self._under_licence(english.LANE, agreed)

    def _under_licence(self, lane: Lane[Any], agreed: Solution) -> Solution:
        """The only place where an answer becomes `served`."""
        key = lane.name, str(agreed.skill)
        if key not in self._standings:
            self._standings[key] = standing(self._store, lane, key[1])
        record = self._standings[key]
        shown = replace(agreed, answer=decimal(Fraction(str(agreed.exact))), detail=record.reason)
        if record.licensed:
            return replace(shown, status="served")
        if self._practice:
            return replace(shown, status="practice", reason="unlicensed")
        return Solution(status="refused", reason="unlicensed", detail=record.reason, lane=lane.name, skill=agreed.skill)

    def _fall_back(self, text: str, refusal: Solution) -> Solution:
        code = str(refusal.reason)
        refusal = replace(refusal, reason=code.replace("-", "_"))
        if code in _FINAL or refusal.diagnosis == "ambiguity":
            return refusal
        free = self._free.solve(text)
        if free.status != "refused" or free.reason != "unlicensed":
            return free
        if code not in ("unreadable", "too-long", "no-question"):
            return refusal
        return replace(free, detail=f"it is not controlled English ({refusal.detail}), and {free.detail}")
