"""The reading gate. Every sitting is logged, and the verdict pools them all, so that trying again cannot buy a pass."""

from typing import Literal

from msgspec import Struct

from tiercel.base.canonical import identity
from tiercel.evaluation.reading.intervals import share_by_frame
from tiercel.evaluation.reading.measurement import Measurement
from tiercel.evaluation.reading.question import Question, is_right
from tiercel.evaluation.reading.regime import REGIME, THRESHOLDS
from tiercel.percept.render import CANONICAL
from tiercel.store.store import Kind, Store

GATE_FRAMES = 40


class Candidate(Struct, frozen=True):
    """Who sits, and under what. An `outside` agent's name is its own claim, so its record is kept apart."""

    model: str
    version: str
    outside: bool = False
    regime_id: str = REGIME.id
    rendering_identity: str = CANONICAL.identity

    @property
    def id(self) -> str:
        return identity(self)


class Script(Struct, frozen=True):
    """One Frame's questions, as answered."""

    candidate: Candidate
    sitting: str
    frame: str
    questions: tuple[Question, ...]
    replies: tuple[str, ...]

    @property
    def marks(self) -> list[bool]:
        return [is_right(*pair) for pair in zip(self.questions, self.replies, strict=True)]


SCRIPT = Kind("reading-script", Script)


class GateVerdict(Struct, frozen=True, kw_only=True):
    status: Literal["passed", "failed", "unknown"]
    reason: str
    regime_id: str = REGIME.id
    rendering_identity: str = CANONICAL.identity
    model: str
    version: str
    threshold: float = REGIME.threshold
    accuracy: float | None = None
    lower_bound: float | None = None
    frames: int = 0
    sittings: int = 0
    outside: bool = False


def record(store: Store, measurement: Measurement) -> Candidate:
    """Log a sitting that was taken through the port. The same answers again are the same sitting."""
    candidate = Candidate(measurement.model, measurement.version)
    (answers,) = measurement.arms.values()
    with store.transaction():
        if all(script.sitting != measurement.id for script in store.entries(SCRIPT, candidate.id)):
            papers = zip(measurement.papers, answers.replies, strict=True)
            scripts = [Script(candidate, measurement.id, one.frame, one.questions, said) for one, said in papers]
            store.append(SCRIPT, candidate.id, scripts)
    return candidate


def whole_sittings(scripts: list[Script]) -> list[Script]:
    """A sitting under way is not marked: a running score would tell its candidate which answers were right."""
    sittings: dict[str, list[Script]] = {}
    for script in scripts:
        sittings.setdefault(script.sitting, []).append(script)
    return [script for sitting in sittings.values() if len(sitting) >= GATE_FRAMES for script in sitting]


def verdict(store: Store, candidate: Candidate) -> GateVerdict:
    model, version, outside = candidate.model, candidate.version, candidate.outside
    if not (scripts := whole_sittings(store.entries(SCRIPT, candidate.id))):
        who = f"{model} ({version or 'no version'})"
        reason = f"{who} has finished no sitting of the reading gate on {candidate.rendering_identity} in this regime"
        return GateVerdict(status="unknown", reason=reason, model=model, version=version, outside=outside)
    # A Frame that is met again counts as it was first answered.
    first = {script.frame: script for script in reversed(scripts)}
    interval = share_by_frame([script.marks for script in reversed(first.values())], candidate.regime_id)
    accuracy, low = interval.mean, interval.low
    passed = low >= (threshold := THRESHOLDS[candidate.regime_id])
    reason = (
        f"it read {accuracy:.1%} of {len(first)} Frames' questions rightly; the lower bound, {low:.1%}, "
        f"{'meets' if passed else 'is under'} the threshold of {threshold:.0%}"
    )
    return GateVerdict(
        status="passed" if passed else "failed",
        reason=reason + ("; it sat from outside, under a name of its own choosing" if outside else ""),
        regime_id=candidate.regime_id,
        rendering_identity=candidate.rendering_identity,
        model=model,
        version=version,
        threshold=threshold,
        accuracy=accuracy,
        lower_bound=low,
        frames=len(first),
        sittings=len({script.sitting for script in scripts}),
        outside=outside,
    )
