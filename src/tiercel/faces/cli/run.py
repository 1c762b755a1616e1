"""`tiercel run`."""

from tiercel.faces.cli.blotter import show_result
from tiercel.faces.cli.language import File, source
from tiercel.faces.cli.output import AsJson, emit
from tiercel.faces.cli.run_options import AuthorOption, RunFlags
from tiercel.faces.cli.tape_options import TapeFlags, TapePaths, expand
from tiercel.operations.run import replay


@expand
def run(
    file: File,
    tape: TapePaths,
    options: RunFlags,
    tape_options: TapeFlags,
    author: AuthorOption = None,
    as_json: AsJson = False,
) -> None:
    """Replay a file's plans over a tape, each day afresh."""
    result = replay(source(file), tape, options.parsed(), tape_options, author=author, face="cli")
    emit(result, as_json, show_result)
