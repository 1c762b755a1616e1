"""Intervals that resample whole Frames, since the questions of one Frame are right or wrong together."""

from collections.abc import Sequence

from msgspec import Struct

from tiercel.evaluation.reading.regime import FIRST_REGIME

_RESAMPLES = 4000


class Interval(Struct, frozen=True):
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float


def share_by_frame(marks: Sequence[Sequence[int]], regime_id: str, least: int = 0) -> Interval:
    """Of marks of 0 or 1 for an accuracy, or with `least` of -1, 0 or 1 for a paired difference.

    Resampling cannot show a miss that never happened, so the interval also covers a rate that could have gone unseen.
    The first regime's stay as they were published.
    """
    found = by_frame(marks)
    unseen = 0.0 if regime_id == FIRST_REGIME else 1 - 0.025 ** (1 / sum(map(len, marks)))
    low, high = min(found.low, max(least, found.mean - unseen)), max(found.high, min(1, found.mean + unseen))
    return Interval(found.mean, round(float(low), 4), round(float(high), 4))


def by_frame(marks: Sequence[Sequence[float]]) -> Interval:
    """`marks` has a list for each Frame."""
    import numpy as np

    sums, sizes = np.array([(sum(frame), len(frame)) for frame in marks if frame], dtype=float).T
    # NumPy keeps the stream of this generator fixed, so published intervals can be worked out again.
    picks = np.random.RandomState(0).randint(len(sums), size=(_RESAMPLES, len(sums)))
    low, high = np.quantile(sums[picks].sum(1) / sizes[picks].sum(1), (0.025, 0.975))
    return Interval(*(round(float(value), 4) for value in (sums.sum() / sizes.sum(), low, high)))
