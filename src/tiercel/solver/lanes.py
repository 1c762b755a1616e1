"""One problem goes to the first lane that can read it, and is served only under that lane's licence."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from tiercel.base.errors import BadInput
from tiercel.models.model import Model
from tiercel.solver.english import lane as english
from tiercel.solver.english.vocabulary import UnitFact
from tiercel.solver.practice.packs import ratified_facts
from tiercel.solver.results import Line, Solution, decimal
from tiercel.store.store import Store
from tiercel.trust.gate import decide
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

    def solve(self, question: Question) -> Solution:
        """Raises `BadInput` for structured JSON that is malformed."""
        if not isinstance(question, str):
            return self._structured(question)
        if not question.strip():
            return Solution(status="refused", reason="empty_text", detail="the text is empty")
        if len(question) > LONGEST_TEXT:
            detail = f"the text has {len(question):,} characters, and the limit is {LONGEST_TEXT:,}"
            return Solution(status="refused", reason="search_bound", detail=detail)
        if not question.isprintable() and question != question.encode(errors="replace").decode():
            return Solution(status="refused", reason="unreadable", detail="the text is not valid Unicode")
        if question.lstrip().startswith("{"):
            return self._json(question)
        return self._english(question)

    @cached_property
    def _facts(self) -> tuple[UnitFact, ...]:
        return ratified_facts(self._store)

    @cached_property
    def _english_standing(self) -> Standing:
        return standing(self._store, english.lane(), english.CLASS)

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
        from tiercel.solver.structured.lane import solve_structured

        found = solve_structured(problem, practice=self._practice)
        return Solution(
            status=found.status,
            answer=None if found.answer is None else decimal(Fraction(found.answer)),
            exact=found.answer,
            unit=found.unit or None,
            reason=found.reason,
            detail=found.detail,
            lane=found.standing.lane,
            skill=found.standing.skill,
            steps=tuple(map(Line, found.steps)),
        )

    def _english(self, text: str) -> Solution:
        decision = decide(english.lane(self._facts), text)
        tried = english.outcome(text, decision)
        refused = Solution(status="refused", lane=english.NAME, skill=english.CLASS)
        if tried.refusal:
            code, message, diagnosis = tried.refusal.code, tried.refusal.message, tried.refusal.diagnosis
            return self._fall_back(text, replace(refused, reason=code, detail=message, diagnosis=diagnosis))
        record = self._english_standing
        if not record.licensed and not self._practice:
            return replace(refused, reason="unlicensed", detail=record.reason)
        return replace(
            refused,
            status="served" if record.licensed else "practice",
            answer=decimal(Fraction(str(decision.answer))),
            exact=decision.answer,
            unit=tried.unit or None,
            reason=None if record.licensed else "unlicensed",
            detail=record.reason,
            steps=tuple(Line(step.text, (step.words,) if step.words else ()) for step in tried.steps),
            excused=tuple(f'"{each.words}": {each.text}' for each in tried.excused),
        )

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
