"""The Reading Delta: accuracy on the percept, minus accuracy on the best JSON that holds the same facts."""

from msgspec import Struct

from tiercel.evaluation.reading.arms import PERCEPT, UNCUT
from tiercel.evaluation.reading.measurement import Difference, Measurement, Score, difference, score
from tiercel.evaluation.reading.regime import FIRST_REGIME, Half
from tiercel.models.tokens import ESTIMATE


class Delta(Struct, frozen=True, kw_only=True):
    """`points`, `low` and `high` are against the control that scored best. `versus` has every arm."""

    points: float
    low: float
    high: float
    against: str
    sentence: str
    by_tier: dict[str, Difference]
    arms: tuple[Score, ...]
    versus: tuple[Difference, ...]
    token_share: dict[str, float]
    """The percept's tokens as a share of each broker's uncut JSON."""
    tokenizer: str
    model: str
    version: str
    half: Half
    source: str
    frames: int
    questions: int
    regime_id: str
    rendering_identity: str
    measurement_id: str


def delta_of(measurement: Measurement) -> Delta:
    scores = {arm: score(measurement, arm) for arm in measurement.names}
    best = max(measurement.controls, key=lambda arm: scores[arm].accuracy)
    percept, headline = scores[PERCEPT], difference(measurement, PERCEPT, best)
    sentence = (
        f"Reading Delta {headline.points:+.1f} points (95% interval {headline.low:+.1f} to {headline.high:+.1f}): "
        f"{measurement.model} answered {percept.accuracy:.0%} of {measurement.questions} questions from the screen, "
        f"and {scores[best].accuracy:.0%} from {_control(measurement, scores, best)}."
    )
    tokens = {arm: answers.tokens for arm, answers in measurement.arms.items()} | measurement.unasked_tokens
    return Delta(
        points=headline.points,
        low=headline.low,
        high=headline.high,
        against=best,
        sentence=sentence,
        by_tier={tier: difference(measurement, PERCEPT, best, tier) for tier in percept.tiers},
        arms=tuple(scores.values()),
        versus=tuple(difference(measurement, PERCEPT, arm) for arm in scores if arm != PERCEPT),
        token_share={arm: round(tokens[PERCEPT] / tokens[arm], 3) for arm in UNCUT if tokens.get(arm)},
        tokenizer=measurement.tokenizer,
        model=measurement.model,
        version=measurement.version,
        half=measurement.half,
        source=measurement.source,
        frames=len(measurement.papers),
        questions=measurement.questions,
        regime_id=measurement.regime_id,
        rendering_identity=measurement.rendering_identity,
        measurement_id=measurement.id,
    )


def _control(measurement: Measurement, scores: dict[str, Score], best: str) -> str:
    if measurement.regime_id == FIRST_REGIME:
        return "the best broker's JSON cut to as many tokens"
    sizes = (
        f"{one.arm} {one.tokens:,} in {one.calls or 0:g} call{'s' * (one.calls != 1)}"
        for one in scores.values()
        if one.arm in (PERCEPT, *measurement.controls)
    )
    tokens = "Estimated tokens" if measurement.tokenizer == ESTIMATE else "Tokens"
    return f"the same facts as JSON ({best}). {tokens}: {'; '.join(sizes)}"
