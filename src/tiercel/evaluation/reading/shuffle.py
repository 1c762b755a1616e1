"""The frame shuffle: a model that does as well when it was trained on the wrong screens is not reading them."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from tiercel.evaluation.reading.arms import PERCEPT
from tiercel.evaluation.reading.intervals import Interval, by_frame
from tiercel.evaluation.reading.measurement import Difference, Measurement, Score, gaps, score
from tiercel.store.store import Kind

_FEWEST_STEPS = 8


class Trial(Struct, frozen=True):
    """The raw record: the gate half as answered before and after each training, and the two curves of loss."""

    before: Measurement
    after: Measurement
    twin: Measurement
    losses: tuple[float, ...]
    twin_losses: tuple[float, ...]

    def __post_init__(self) -> None:
        if not self.before.papers == self.after.papers == self.twin.papers:
            raise ValueError("the three sittings were not asked the same questions")
        if not self.losses or len(self.losses) != len(self.twin_losses):
            raise ValueError("the two trainings do not each have a loss for every step")


TRIAL = Kind("reading-shuffle", Trial)


class Shuffle(Struct, frozen=True, kw_only=True):
    """`loss_gap` is the twin's loss less the real one's, over the last half of the steps."""

    status: Literal["passed", "failed", "void"]
    reason: str
    before: Score
    after: Score
    twin: Score
    loss_gap: Interval
    over_before: Difference
    over_twin: Difference
    model: str
    version: str
    steps: int
    frames: int
    regime_id: str
    rendering_identity: str


def shuffle_of(trial: Trial) -> Shuffle:
    after, gap = trial.after, _loss_gap(trial.losses, trial.twin_losses)
    over_twin, over_before = (
        Difference.of("after", name, gaps(after.marks(PERCEPT), other.marks(PERCEPT)), after.regime_id)
        for name, other in (("twin", trial.twin), ("before", trial.before))
    )
    status: Literal["passed", "failed", "void"]
    if len(trial.losses) < _FEWEST_STEPS or gap.low <= 0:
        status, reason = "void", "the two training losses did not part, so the shuffle shows nothing: train for longer"
    elif over_twin.low <= 0:
        status, reason = "failed", "the losses parted, yet on held-out Frames it is not clearly better than its twin"
    else:
        status, reason = "passed", "the losses parted, and on held-out Frames it beats its twin"
    return Shuffle(
        status=status,
        reason=reason,
        before=score(trial.before, PERCEPT),
        after=score(after, PERCEPT),
        twin=score(trial.twin, PERCEPT),
        loss_gap=gap,
        over_before=over_before,
        over_twin=over_twin,
        model=after.model,
        version=after.version,
        steps=len(trial.losses),
        frames=len(after.papers),
        regime_id=after.regime_id,
        rendering_identity=after.rendering_identity,
    )


def _loss_gap(losses: Sequence[float], twin_losses: Sequence[float]) -> Interval:
    """Step for step the two see the same questions and answers, so the gaps are paired."""
    steps = [[twin - real] for real, twin in zip(losses, twin_losses, strict=True)]
    return by_frame(steps[len(steps) // 2 :])
