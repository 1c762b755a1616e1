"""Whether a grade may be taken as evidence, and whether it is good enough for the Armory."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from tiercel.engine.settings import FLOOR
from tiercel.grading.results import Admissibility, Grade
from tiercel.grading.statistics import LEVEL, THIN
from tiercel.record.archive import fill_stamp
from tiercel.record.certification import after_cutoff
from tiercel.record.cutoffs import Registry, is_after
from tiercel.record.profile import Profile

FEWEST_NULLS = 100


class Gate(NamedTuple):
    """The reading gate's verdict: `passed`, `failed` or `unknown`."""

    status: str = "unknown"
    reason: str = "it has not been sat"


class Credentials(NamedTuple):
    profile: Profile
    registry: Registry
    gate: Gate = Gate()

    @property
    def author(self) -> str:
        return self.profile.model or self.profile.author

    def is_practice(self, day: date) -> bool:
        cutoff = self.registry.find(self.profile.model)
        return cutoff is not None and not is_after(day, cutoff.month)

    def admissibility(self, days: Sequence[date]) -> Admissibility:
        if self.profile.author == "human":
            return Admissibility("admissible", ())
        fence = after_cutoff(self.profile, days, self.registry)
        reasons = [] if fence.verdict == "pass" else [fence.reason]
        unread = self.profile.author == "model" and self.gate.status != "passed"
        if unread:
            reasons.append(f"{self.author} has not passed the reading gate: {self.gate.reason}")
        if unread or fence.verdict == "fail":
            return Admissibility("inadmissible", tuple(reasons))
        return Admissibility("unknown" if reasons else "admissible", tuple(reasons))


def shortfalls(grade: Grade) -> list[str]:
    """Why a grade does not clear the bar for the Armory. Empty when it does."""
    null, sharpe = grade.versus.get("null"), grade.sharpe
    deflated = f"{sharpe.deflated} over {sharpe.variants} variants" if sharpe else "unknown"
    bars = {
        f"it is not admissible: {'; '.join(grade.admissibility.reasons)}": grade.admissibility.verdict == "admissible",
        f"it is thin: {grade.traded_days} traded days, of the {THIN} needed": not grade.thin,
        f"its mean of {grade.mean_r}R a day may be nought or less": (grade.low_r or 0) > 0,
        f"it was not graded VS null with {FEWEST_NULLS} draws or more": grade.null and grade.null.draws >= FEWEST_NULLS,
        f"it does not beat its null (p = {null and null.p_value})": null is None or null.beaten,
        f"its deflated Sharpe ratio is {deflated}, under {1 - LEVEL}": sharpe and sharpe.deflated >= 1 - LEVEL,
        f"it was not graded through {FLOOR}, the floor": grade.judge.fill == fill_stamp(FLOOR),
    }
    return [reason for reason, cleared in bars.items() if not cleared]
