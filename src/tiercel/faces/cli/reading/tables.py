"""The results of `tiercel reading`, for a person."""

from collections.abc import Sequence

from tiercel.api.reading.board import Falsifiers
from tiercel.api.reading.booklets import Booklets
from tiercel.api.reading.gate import GateResult
from tiercel.api.reading.measuring import Pages, Rescored
from tiercel.api.reading.training import Trained
from tiercel.evaluation.reading.arms import BROKERS, NO_SCREEN
from tiercel.evaluation.reading.audit import Audit
from tiercel.evaluation.reading.board import Board
from tiercel.evaluation.reading.delta import Delta
from tiercel.evaluation.reading.gate import GateVerdict
from tiercel.evaluation.reading.measurement import Difference, Score
from tiercel.evaluation.reading.panes import PaneScreen
from tiercel.evaluation.reading.shuffle import Shuffle
from tiercel.evaluation.reading.templates import TIERS
from tiercel.evaluation.reading.tournament import Tournament
from tiercel.faces.cli.output import note, table
from tiercel.models.tokens import ESTIMATE

_FEW_FRAMES = 20
_PARTIAL = (*BROKERS, NO_SCREEN)
_SIZE_COLUMNS = ("tokens", "calls", "answers held")
_SCORE_COLUMNS = ("right", "95% interval", *TIERS, "tokens", "accuracy / 1,000 tokens", "right a dollar")


def show_pages(pages: Pages) -> None:
    for page in pages.screens:
        print(f"{page.screen}\n")
        table(("tier", "question", "answer"), [(one.tier, one.text, one.answer) for one in page.questions])
        print()


def show_audit(audit: Audit) -> None:
    readers = {"oracle": audit.oracle, "parser of the screen": audit.parser}
    readers |= {f"blind: {name}": accuracy for name, accuracy in audit.blind_readers.items()}
    readers |= {"chance": audit.chance, "copier of shown facts": audit.copier, "the gate's threshold": audit.threshold}
    title = f"{audit.questions:,} questions from {audit.templates} templates, on {audit.frames} Frames"
    table(("reader", "right"), [(name, _percent(accuracy)) for name, accuracy in readers.items()], title)
    print(f"\n{len(audit.leaks)} leaks. Regime {audit.regime_id}, renderer {audit.rendering_identity}.")
    print("The audit passes." if audit.passed else "\n".join(("The audit fails:", *audit.faults)))


def show_delta(delta: Delta) -> None:
    print(f"{delta.sentence}\n")
    versus, whole = {one.minus: one for one in delta.versus}, [one for one in delta.arms if one.arm not in _PARTIAL]
    title = f"The same facts in view: {delta.frames} Frames ({delta.source}), {delta.half} half"
    rows = [(one.arm, *_cells(one)[: 2 + len(TIERS)], _points(versus.get(one.arm))) for one in whole]
    table(("arm", "right", "95% interval", *TIERS, "percept minus this"), rows, title)
    print(f"\nAgainst {delta.against}: " + "; ".join(f"{tier} {_points(one)}" for tier, one in delta.by_tier.items()))
    print()
    costs = [(one.arm, *_size(one), _percent(one.accuracy), *_cells(one)[-2:]) for one in delta.arms]
    title = f"What each takes for one Frame, with tokens by {delta.tokenizer}"
    table(("arm", *_SIZE_COLUMNS, "right", *_SCORE_COLUMNS[-2:]), costs, title)
    if delta.tokenizer == ESTIMATE:
        note("The estimate counts JSON far too high. To compare the arms' tokens, name the model's `tokenizer=`.")
    else:
        for arm, share in delta.token_share.items():
            print(f"The percept takes {share:.0%} of the tokens of {arm}.")
    _caution(delta.frames)


def show_booklets(result: Booklets) -> None:
    rows = [(one.arm, *_size(one), result.booklets[one.arm]) for one in result.sizes]
    table(("arm", *_SIZE_COLUMNS, "booklet"), rows, f"{result.questions} questions, tokens by {result.tokenizer}")
    print(f"\nThe answers are in {result.key}. Give each reader one booklet, and nothing else.")


def show_tournament(result: Tournament) -> None:
    title = f"{result.model}: {result.frames} Frames, tokens by {result.tokenizer}"
    _scores(result.standings, {one.arm: one for one in result.versus}, "minus the percept", title)
    _caution(result.frames)


def show_panes(result: PaneScreen) -> None:
    rows = [
        (
            *(one.score.arm, _percent(one.score.accuracy), one.score.tokens, _points(one.effect)),
            *(_points(one.interaction), "screened out" if one.screened_out else "may be graded"),
        )
        for one in result.sets
    ]
    control = ("default View", _percent(result.control.accuracy), result.control.tokens, "", "", "control")
    columns = ("panes added", "right", "tokens", "effect", "interaction", "verdict")
    table(columns, [control, *rows], f"{result.model}: {result.frames} Frames")
    print("\nThe quiz can only screen a pane out. A pane gets in by GRADE view.")
    _caution(result.frames)


def show_verdict(verdict: GateVerdict) -> None:
    print(f"Reading gate {verdict.status}: {verdict.reason}.")
    print(f"{verdict.model} {verdict.version}, regime {verdict.regime_id}, renderer {verdict.rendering_identity}")


def show_gate(result: GateResult) -> None:
    table(_SCORE_COLUMNS, [_cells(result.score)])
    print()
    show_verdict(result.verdict)


def show_trained(result: Trained) -> None:
    sittings = {"before": result.before, "after": result.after}
    rows = [(when, one.verdict.status, *_cells(one.score)) for when, one in sittings.items()]
    table(
        ("", "gate", *_SCORE_COLUMNS),
        rows,
        f"{result.stage}: {len(result.losses)} steps, {len(result.rewards)} of GRPO",
    )
    print(
        f"\nThe loss went from {result.losses[0]:.2f} to {result.losses[-1]:.2f}. Use it with --lora {result.adapter}"
    )


def show_shuffle(result: Shuffle) -> None:
    scores = {"before": result.before, "after stage 0": result.after, "shuffled twin": result.twin}
    title = f"{result.model}: {result.steps} steps, then {result.frames} held-out Frames of the gate half"
    table(("", *_SCORE_COLUMNS), [(name, *_cells(score)) for name, score in scores.items()], title)
    gap = result.loss_gap
    print(f"\nThe twin's loss is higher by {gap.mean:.2f} ({gap.low:.2f} to {gap.high:.2f}).")
    print(f"Stage 0 gains {_points(result.over_before)} points, and leads its twin by {_points(result.over_twin)}.")
    print(f"Frame shuffle {result.status}: {result.reason}.")


def show_board(board: Board) -> None:
    rows = [
        (
            *(row.model, row.purpose, row.score.arm, *_cells(row.score)[:2], row.score.tokens, row.questions),
            *(row.rendering_identity, row.regime_id, row.measurement_id),
        )
        for row in board.rows
    ]
    columns = ("model", "purpose", "arm", "right", "95% interval", "tokens", "questions", "renderer", "regime", "id")
    table(columns, rows, "READING board")


def show_falsifiers(result: Falsifiers) -> None:
    for finding in result.findings:
        print(f"{finding.claim}: {finding.status.replace('-', ' ')}\n  {finding.detail}")


def show_rescored(results: dict[str, list[Rescored]]) -> None:
    for one in results["results"]:
        print(f"== {one.name}")
        show_result(one.result)
        print()


def show_result(result: Delta | Tournament | PaneScreen | Shuffle | Score) -> None:
    match result:
        case Delta():
            show_delta(result)
        case Tournament():
            show_tournament(result)
        case PaneScreen():
            show_panes(result)
        case Shuffle():
            show_shuffle(result)
        case Score():
            table(_SCORE_COLUMNS, [_cells(result)])


def _caution(frames: int) -> None:
    if frames < _FEW_FRAMES:
        note(f"Intervals from fewer than {_FEW_FRAMES} Frames are too narrow.")


def _scores(scores: Sequence[Score], versus: dict[str, Difference], heading: str, title: str) -> None:
    rows = [(score.arm, *_cells(score), _points(versus.get(score.arm))) for score in scores]
    table(("arm", *_SCORE_COLUMNS, heading), rows, title)


def _cells(score: Score) -> tuple[object, ...]:
    tiers = (_percent(score.tiers.get(tier)) for tier in TIERS)
    interval = f"{score.low:.1%} to {score.high:.1%}"
    return (
        _percent(score.accuracy),
        interval,
        *tiers,
        score.tokens,
        "" if score.per_thousand_tokens is None else f"{score.per_thousand_tokens:.3f}",
        score.per_dollar,
    )


def _size(score: Score) -> tuple[object, ...]:
    return score.tokens, score.calls, _percent(score.held)


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def _points(gap: Difference | None) -> str:
    return "" if gap is None else f"{gap.points:+.1f} ({gap.low:+.1f} to {gap.high:+.1f})"
