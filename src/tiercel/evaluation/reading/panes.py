"""The pane screen: what adding a pane, or two, does to the reading of everything else.

The quiz can only screen a pane out. A pane gets in by `GRADE view`.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import combinations

from msgspec import Struct
from msgspec.structs import replace

from tiercel.base.errors import BadInput
from tiercel.evaluation.reading.arms import PERCEPT, Arm, Shown, percept
from tiercel.evaluation.reading.measurement import Difference, Measurement, Score, difference, gaps, score
from tiercel.evaluation.reading.quiz import Sheet
from tiercel.evaluation.reading.scenes import Scene
from tiercel.kestrel.syntax import Pane, View
from tiercel.percept.frame import Frame
from tiercel.percept.panes import pane_sections
from tiercel.percept.render import CANONICAL, formatted

PANES = ("velocity", "volume", "peers", "regime", "scan")
"""Those that the default View lacks. The questions are about the three that it has."""


class PaneSet(Struct, frozen=True):
    """`effect` is against the default View. A pair's `interaction` is its effect less its panes' own."""

    panes: tuple[str, ...]
    score: Score
    effect: Difference
    interaction: Difference | None
    screened_out: bool


class PaneScreen(Struct, frozen=True, kw_only=True):
    control: Score
    sets: tuple[PaneSet, ...]
    model: str
    version: str
    frames: int
    regime_id: str
    rendering_identity: str
    measurement_id: str


def pane_arms(names: Sequence[str], staged: Iterable[tuple[Sheet, Scene]]) -> dict[str, Arm]:
    """The control, each pane alone, and each pair."""
    if unknown := [name for name in names if name not in PANES]:
        raise BadInput("unknown-pane", f"{unknown[0]!r} is no pane to screen", f"Choose from {', '.join(PANES)}.")
    panes = [pane for pane in PANES if pane in (names or PANES)]
    view = View("screened", tuple(Pane(pane) for pane in panes))
    extras = {sheet.id: scene.frame(view) for sheet, scene in staged}
    sets = [*combinations(panes, 1), *combinations(panes, 2)]
    return {PERCEPT: percept, **{"+".join(one): partial(_with, one, extras) for one in sets}}


def pane_screen_of(measurement: Measurement) -> PaneScreen:
    def judged(arm: str) -> PaneSet:
        panes, effect = tuple(arm.split("+")), difference(measurement, arm, PERCEPT)
        interaction = _interaction(measurement, arm) if len(panes) == 2 else None
        return PaneSet(panes, score(measurement, arm), effect, interaction, screened_out=effect.high < 0)

    return PaneScreen(
        control=score(measurement, PERCEPT),
        sets=tuple(judged(arm) for arm in measurement.names if arm != PERCEPT),
        model=measurement.model,
        version=measurement.version,
        frames=len(measurement.papers),
        regime_id=measurement.regime_id,
        rendering_identity=measurement.rendering_identity,
        measurement_id=measurement.id,
    )


def _with(panes: Sequence[str], extras: dict[str, Frame], sheet: Sheet) -> Shown:
    """The panes come with the last look."""
    bare, last = Frame(sheet.shown.kernel), extras[sheet.id]
    added = pane_sections(replace(bare, **{pane: getattr(last, pane) for pane in panes}))
    return Shown(f"{sheet.screen}\n{formatted(added, CANONICAL)}")


def _interaction(measurement: Measurement, pair: str) -> Difference:
    both, first, second = (gaps(measurement.marks(arm), measurement.marks(PERCEPT)) for arm in (pair, *pair.split("+")))
    return Difference.of(pair, "each alone", gaps(gaps(both, first), second), measurement.regime_id)
