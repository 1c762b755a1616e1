"""Whether a grade may be taken as evidence about its author."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from tiercel.grading.results import Admissibility
from tiercel.record.certification import after_cutoff
from tiercel.record.cutoffs import Registry, is_after
from tiercel.record.profile import Profile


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
