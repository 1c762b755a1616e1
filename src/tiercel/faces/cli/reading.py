"""`tiercel reading`."""

from pathlib import Path
from typing import Annotated

import typer

from tiercel.base.errors import BadInput
from tiercel.faces.cli import reading_tables as tables
from tiercel.faces.cli.output import AsJson, emit, progress
from tiercel.faces.cli.reading_options import (
    AnswersFile,
    Arms,
    Folder,
    Frames,
    HalfOption,
    ModelFlags,
    ModelName,
    ScheduleFlags,
    Seed,
    Tapes,
    Weights,
)
from tiercel.faces.cli.tape_options import TapeFlags, expand
from tiercel.models.model import open_model
from tiercel.operations import reading as operation
from tiercel.operations import reading_board, reading_gate, reading_training
from tiercel.operations.reading import FrameSource
from tiercel.reading.audit import AUDIT_FRAMES, require_sound

reading = typer.Typer(help="Measure whether a model can read the screen.", rich_markup_mode=None, add_completion=False)


@reading.command()
@expand
def quiz(
    *,
    half: HalfOption = "training",
    tape: Tapes = None,
    frames: Frames = 1,
    seed: Seed = 0,
    tape_options: TapeFlags,
    as_json: AsJson = False,
) -> None:
    """Show screens with their questions and true answers."""
    source = FrameSource(tape or None, frames, seed, tape_options)
    emit(operation.quiz(source, half), as_json, tables.show_pages)


@reading.command()
@expand
def audit(
    *,
    tape: Tapes = None,
    frames: Frames = AUDIT_FRAMES,
    seed: Seed = 0,
    tape_options: TapeFlags,
    as_json: AsJson = False,
) -> None:
    """Check the quiz itself: an oracle, a parser, blind readers and leaks. Exits 3 when it fails."""
    source = FrameSource(tape or None, frames, seed, tape_options)
    result = operation.audit(source)
    emit(result, as_json, tables.show_audit)
    require_sound(result)


@reading.command()
@expand
def delta(
    *,
    model: ModelName,
    options: ModelFlags,
    arms: Arms = None,
    half: HalfOption = "gate",
    answers: AnswersFile = None,
    tape: Tapes = None,
    frames: Frames = 40,
    seed: Seed = 0,
    tape_options: TapeFlags,
    as_json: AsJson = False,
) -> None:
    """Compare a model's reading of the percept with its reading of brokers' JSON."""
    source = FrameSource(tape or None, frames, seed, tape_options)
    with progress("screens") as on_screen:
        result = operation.delta(open_model(model, options.settings(seed)), source, arms or (), half, on_screen)
    emit(result, as_json, tables.show_delta)
    _save(result.measurement_id, answers)


@reading.command()
@expand
def tournament(
    *,
    model: ModelName,
    options: ModelFlags,
    arms: Arms = None,
    answers: AnswersFile = None,
    tape: Tapes = None,
    frames: Frames = 40,
    seed: Seed = 0,
    tape_options: TapeFlags,
    as_json: AsJson = False,
) -> None:
    """Compare encodings of the same facts, on accuracy per token and per dollar."""
    source = FrameSource(tape or None, frames, seed, tape_options)
    with progress("screens") as on_screen:
        result = operation.tournament(open_model(model, options.settings(seed)), source, arms or (), on_screen)
    emit(result, as_json, tables.show_tournament)
    _save(result.measurement_id, answers)


@reading.command()
@expand
def panes(
    *,
    model: ModelName,
    options: ModelFlags,
    names: Annotated[
        list[str] | None, typer.Option("--pane", metavar="NAME", help="Screen only this pane. It repeats.")
    ] = None,
    answers: AnswersFile = None,
    tape: Tapes = None,
    frames: Frames = 40,
    seed: Seed = 0,
    tape_options: TapeFlags,
    as_json: AsJson = False,
) -> None:
    """Screen out panes, and pairs of panes, that make the rest harder to read."""
    source = FrameSource(tape or None, frames, seed, tape_options)
    with progress("screens") as on_screen:
        result = operation.pane_screen(open_model(model, options.settings(seed)), source, names or (), on_screen)
    emit(result, as_json, tables.show_panes)
    _save(result.measurement_id, answers)


@reading.command()
@expand
def gate(
    *,
    model: ModelName,
    options: ModelFlags,
    answers: AnswersFile = None,
    tape: Tapes = None,
    frames: Frames = 40,
    seed: Seed = 0,
    tape_options: TapeFlags,
    as_json: AsJson = False,
) -> None:
    """Sit a model for the reading gate, on the record. Exits 3 unless it has passed."""
    source = FrameSource(tape or None, frames, seed, tape_options)
    with progress("screens") as on_screen:
        result = reading_gate.gate(open_model(model, options.settings(seed)), source, on_screen)
    emit(result, as_json, tables.show_gate)
    _save(result.measurement_id, answers)
    reading_gate.require_gate(result.verdict.model, result.verdict.version)


@reading.command()
@expand
def export(
    *,
    out: Annotated[Path, typer.Option(metavar="PATH", help="A JSONL file, or for inspect a folder.")],
    format: Annotated[
        reading_training.ExportFormat, typer.Option(help="For TRL, for Inspect, or judgment samples.")
    ] = "chat",
    tape: Tapes = None,
    frames: Frames = 200,
    seed: Seed = 0,
    tape_options: TapeFlags,
    as_json: AsJson = False,
) -> None:
    """Write the quiz, or judgment samples, for other tools."""
    source = FrameSource(tape or None, frames, seed, tape_options)
    result = reading_training.export(out, format, source)
    emit(result, as_json, lambda done: print(f"Wrote {done.samples:,} samples to {done.path}"))


@reading.command()
@expand
def train(
    *,
    model: Weights,
    out: Folder,
    schedule: ScheduleFlags,
    judgment: Annotated[bool, typer.Option("--judgment", help="Train on plans, going on from --lora.")] = False,
    lora: Annotated[str | None, typer.Option(metavar="FOLDER", help="The stage-0 adapter, for --judgment.")] = None,
    tape: Tapes = None,
    frames: Frames = 200,
    seed: Seed = 0,
    tape_options: TapeFlags,
    as_json: AsJson = False,
) -> None:
    """Stage 0: LoRA fine-tuning on the training half, supervised and then GRPO, with the gate before and after."""
    source = FrameSource(tape or None, frames, seed, tape_options)
    if judgment != bool(lora):
        raise BadInput("usage", "--judgment and --lora go together", "Give both, or neither for stage 0.")
    with progress("steps") as on_step:
        if lora:
            result = reading_training.train_judgment(model, lora, out, source, schedule, on_step)
        else:
            result = reading_training.train(model, out, source, schedule, on_step)
    emit(result, as_json, tables.show_trained)


@reading.command()
@expand
def shuffle(
    *,
    model: Weights,
    out: Folder,
    schedule: ScheduleFlags,
    tape: Tapes = None,
    frames: Frames = 200,
    seed: Seed = 0,
    tape_options: TapeFlags,
    as_json: AsJson = False,
) -> None:
    """Stage 0 beside a twin that is trained on swapped screens. A stage 0 already in --out is kept."""
    source = FrameSource(tape or None, frames, seed, tape_options)
    with progress("steps") as on_step:
        result = reading_training.shuffle(model, out, source, schedule, on_step)
    emit(result, as_json, tables.show_shuffle)


@reading.command()
def verdict(
    model: Annotated[str, typer.Argument(help="The model, as a profile names it.")],
    version: Annotated[str, typer.Argument(help="Its version, as a profile names it.")] = "",
    as_json: AsJson = False,
) -> None:
    """Look up a model's gate verdict, or an outside agent's."""
    emit(reading_gate.gate_verdict(model, version, outside=True), as_json, tables.show_verdict)


@reading.command()
def board(
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write an HTML page with plots.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the READING board: model by renderer."""
    emit(reading_board.board(report), as_json, tables.show_board)


@reading.command()
def falsify(as_json: AsJson = False) -> None:
    """Test the three claims that reading rests on, against all that has been measured."""
    emit(reading_board.falsify(), as_json, tables.show_falsifiers)


@reading.command()
def rescore(
    files: Annotated[list[Path] | None, typer.Argument(help="By default, the published ones.")] = None,
    as_json: AsJson = False,
) -> None:
    """Mark files of raw answers again."""
    emit({"results": operation.rescore(files or ())}, as_json, tables.show_rescored)


def _save(measurement_id: str, path: Path | None) -> None:
    if path:
        operation.save_answers(measurement_id, path)
