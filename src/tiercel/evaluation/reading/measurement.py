"""A measurement keeps raw replies, never marks, so that any figure can be scored again."""

import math
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Literal, Self

from msgspec import Struct

from tiercel.base.canonical import identity
from tiercel.evaluation.reading.arms import (
    BROKERS,
    DELTA_ARMS,
    PERCEPT,
    SAME_FACTS,
    TOURNAMENT_ARMS,
    UNCUT,
    Arm,
    Shown,
    choose_arms,
)
from tiercel.evaluation.reading.examiner import examine
from tiercel.evaluation.reading.intervals import share_by_frame
from tiercel.evaluation.reading.question import Question, is_right
from tiercel.evaluation.reading.quiz import Sheet
from tiercel.evaluation.reading.regime import FIRST_REGIME, REGIME, Half
from tiercel.evaluation.reading.templates import TIERS, Tier
from tiercel.models.model import Model
from tiercel.models.port import ModelFailure, Usage
from tiercel.models.tokens import ESTIMATE, Counter, counter
from tiercel.percept.render import CANONICAL
from tiercel.store.store import Kind, Store

Progress = Callable[[int, int], None]
Purpose = Literal["delta", "tournament", "panes", "gate"]
Marks = Sequence[Sequence[int]]
"""A list for each Frame, with a number for each of its questions."""
Replies = tuple[tuple[str, ...], ...]


class Paper(Struct, frozen=True):
    """The questions of one Frame."""

    frame: str
    questions: tuple[Question, ...]


class Answers(Struct, frozen=True, omit_defaults=True):
    """One arm's replies, Frame by Frame. `dollars` is None at an unknown price.

    `tokens`, `calls` and `lost`, the answers that the arm left out, are totals. The first regime counted only tokens.
    """

    tokens: int
    dollars: Decimal | None
    replies: Replies
    calls: int | None = None
    lost: int | None = None

    def __post_init__(self) -> None:
        counted = all(0 <= (count or 0) < 2**63 for count in (self.tokens, self.calls, self.lost))
        if not counted or (self.dollars and not 0 < float(self.dollars) < math.inf):
            raise ValueError("an arm's counts or dollars are out of range")

    @classmethod
    def of(cls, shown: Sequence[Shown], count: Counter, dollars: Decimal | None, replies: Replies) -> Self:
        tokens, calls = sum(count(one.text) for one in shown), sum(one.calls for one in shown)
        return cls(tokens, dollars, replies, calls, sum(one.lost for one in shown))


class Measurement(Struct, frozen=True, kw_only=True):
    """`source` says in words which tape the Frames came from."""

    purpose: Purpose
    regime_id: str
    rendering_identity: str
    model: str
    version: str
    tokenizer: str
    half: Half
    source: str
    papers: tuple[Paper, ...]
    arms: dict[str, Answers]
    unasked_tokens: dict[str, int] = {}
    """The size of screens that were counted but not put to the model."""

    def __post_init__(self) -> None:
        sizes = [len(paper.questions) for paper in self.papers]
        if not (sizes and all(sizes) and PERCEPT in self.arms):
            raise ValueError("it needs questions, and the percept's arm")
        if any([len(replies) for replies in arm.replies] != sizes for arm in self.arms.values()):
            raise ValueError("an arm does not have one reply for each question")
        if self.purpose == "delta" and not self.controls:
            raise ValueError("a delta needs a control")
        if any(pane not in self.arms for name in self.arms for pane in name.split("+")):
            raise ValueError("a pair of panes needs the arm of each")

    @property
    def id(self) -> str:
        return identity(self)[:12]

    @property
    def questions(self) -> int:
        return sum(len(paper.questions) for paper in self.papers)

    @property
    def controls(self) -> list[str]:
        """The arms that a delta is taken against, in its regime."""
        return [arm for arm in self.names if arm in (BROKERS if self.regime_id == FIRST_REGIME else SAME_FACTS)]

    @property
    def names(self) -> list[str]:
        """The arms in their usual order, which the store does not keep."""
        usual = [name for name in dict.fromkeys((*DELTA_ARMS, *TOURNAMENT_ARMS)) if name in self.arms]
        return usual + sorted(self.arms.keys() - usual, key=lambda name: (name.count("+"), name))

    def marks(self, arm: str, tier: Tier | None = None) -> list[list[bool]]:
        return [
            [
                is_right(one, reply)
                for one, reply in zip(paper.questions, replies, strict=True)
                if tier in (None, one.tier)
            ]
            for paper, replies in zip(self.papers, self.arms[arm].replies, strict=True)
        ]


MEASUREMENT = Kind("reading-measurement", Measurement)


class Quiz(Struct, frozen=True):
    """Sheets whose instrument has passed its audit."""

    half: Half
    source: str
    sheets: tuple[Sheet, ...]

    def answered(
        self, purpose: Purpose, model: str, version: str, count: Counter, arms: dict[str, Answers]
    ) -> Measurement:
        uncut = choose_arms(UNCUT, UNCUT, count, self.half) if purpose == "delta" else {}
        unasked = {name: arm for name, arm in uncut.items() if name not in arms}
        return Measurement(
            purpose=purpose,
            regime_id=REGIME.id,
            rendering_identity=CANONICAL.identity,
            model=model,
            version=version,
            tokenizer=count.name,
            half=self.half,
            source=self.source,
            papers=tuple(Paper(sheet.id, sheet.questions) for sheet in self.sheets),
            arms=arms,
            unasked_tokens={name: sum(count(arm(one).text) for one in self.sheets) for name, arm in unasked.items()},
        )


class Score(Struct, frozen=True):
    """Accuracies are fractions, and `tokens` and `calls` are a Frame's mean.

    `per_thousand_tokens` is accuracy divided by thousands of tokens, and `per_dollar` is right answers, where they
    cost. `held` is the share of the answers that the arm holds.
    """

    arm: str
    accuracy: float
    low: float
    high: float
    tiers: dict[Tier, float]
    tokens: int
    per_thousand_tokens: float | None
    per_dollar: float | None
    calls: float | None = None
    held: float | None = None


class Difference(Struct, frozen=True):
    """One arm's accuracy minus another's on the same questions, in points, with a paired 95% interval by Frame."""

    arm: str
    minus: str
    points: float
    low: float
    high: float

    @classmethod
    def of(cls, arm: str, minus: str, gaps: Marks, regime_id: str) -> Self:
        gap = share_by_frame(gaps, regime_id, least=-1)
        return cls(arm, minus, *(round(100 * share, 1) for share in (gap.mean, gap.low, gap.high)))


def counter_for(model: Model, tokenizer: str | None = None) -> Counter:
    """A server does not lend its tokenizer, so one can be named."""
    return (
        counter(tokenizer)
        if tokenizer
        else Counter(model.card.tokenizer, model.card.tokenizer != ESTIMATE, model.count)
    )


def measure(
    model: Model,
    quiz: Quiz,
    arms: Mapping[str, Arm],
    purpose: Purpose,
    progress: Progress,
    count: Counter | None = None,
) -> Measurement:
    """Ask every arm, and put the result on the record. A Frame's questions come in a row, and share their start."""
    answers, steps, count = {}, len(arms) * len(quiz.sheets), count or counter_for(model)
    with Store() as store:
        for place, (name, arm) in enumerate(arms.items()):
            shown, usage, texts = [*map(arm, quiz.sheets)], Usage(), list[tuple[str, ...]]()
            for done, (sheet, one) in enumerate(zip(quiz.sheets, shown, strict=True), place * len(shown) + 1):
                try:
                    replies = examine(model, store, one.text, sheet.questions)
                except ModelFailure as failure:
                    failure.message = f"at Frame {len(texts) + 1} of the arm {name}, {failure.message}"
                    failure.hint += " The answers so far are kept, and the same command goes on from them."
                    raise
                usage = sum((reply.usage for reply in replies), usage)
                texts.append(tuple(reply.text for reply in replies))
                progress(done, steps)
            answers[name] = Answers.of(shown, count, model.meter.cost(usage), tuple(texts))
        measurement = quiz.answered(purpose, model.card.model, model.card.version, count, answers)
        store.put(MEASUREMENT, measurement.id, measurement)
    return measurement


def score(measurement: Measurement, arm: str) -> Score:
    marks, answers = measurement.marks(arm), measurement.arms[arm]
    overall, tokens = share_by_frame(marks, measurement.regime_id), answers.tokens / len(marks)
    by_tier = {tier: [mark for frame in measurement.marks(arm, tier) for mark in frame] for tier in TIERS}
    return Score(
        arm=arm,
        accuracy=overall.mean,
        low=overall.low,
        high=overall.high,
        tiers={tier: round(sum(found) / len(found), 4) for tier, found in by_tier.items() if found},
        tokens=round(tokens),
        per_thousand_tokens=round(1000 * overall.mean / tokens, 3) if tokens else None,
        per_dollar=round(sum(map(sum, marks)) / float(answers.dollars), 1) if answers.dollars else None,
        calls=None if answers.calls is None else round(answers.calls / len(marks), 1),
        held=None if answers.lost is None else round(1 - answers.lost / measurement.questions, 4),
    )


def difference(measurement: Measurement, arm: str, minus: str, tier: Tier | None = None) -> Difference:
    found = gaps(measurement.marks(arm, tier), measurement.marks(minus, tier))
    return Difference.of(arm, minus, found, measurement.regime_id)


def gaps(first: Marks, second: Marks) -> Marks:
    """The first's mark less the second's, question by question."""
    return [[a - b for a, b in zip(*frame, strict=True)] for frame in zip(first, second, strict=True)]
