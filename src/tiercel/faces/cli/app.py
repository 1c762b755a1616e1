"""The `tiercel` command. A command's module is imported only when it is run, so that start-up stays quick."""

import errno
import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from tiercel.base.errors import BadInput, TiercelError, Unavailable
from tiercel.base.version import __version__
from tiercel.faces.cli import memory
from tiercel.faces.cli.output import complain

# Each command's module, which has a function or a `typer.Typer` of the command's name, and its line in the help.
COMMANDS = {
    "demo": ("demo", "Trade, grade and report a synthetic day. No key, no network."),
    "card": ("language", "Print the whole language, for a model."),
    "check": ("language", "Check a Kestrel file."),
    "explain": ("readback", "Say in plain English what each plan will do."),
    "fmt": ("language", "Print a Kestrel file canonically."),
    "tape": ("tape", "Inspect, convert, synthesise or fetch market data."),
    "run": ("run", "Replay plans over a tape."),
    "frame": ("frame", "Show the screen that a model would see."),
    "account": ("account", "Show an account at a broker on one screen. It only reads."),
    "agent": ("agent", "Let a model trade the days of a tape."),
    "readback": ("readback", "Compare a plan with its intent."),
    "grade": ("grade", "Run a file's GRADE statements."),
    "sweep": ("sweep", "Run many days, seeds, fill models and configurations."),
    "profile": ("profile", "Check an author's profile."),
    "runs": ("runs", "List, show, compare, verify or export stored runs."),
    "report": ("report", "Write the HTML report of a run or a grade."),
    "lineage": ("lineage", "Show families of plans."),
    "armory": ("armory", "Propose and list plans that have earned their place."),
    "season": ("season", "Create a season, freeze entries and play them."),
    "leaderboard": ("season", "Show a season's standings."),
    "reading": ("reading.commands", "Measure whether a model can read the screen."),
    "solve": ("solve", "Answer a word problem, or say why not."),
    "agree": ("agree", "Compare the structure of worked solutions."),
    "practice": ("practice", "Run the solver's sealed practice loop."),
    "ledger": ("trust", "Show the record and licences of each class of work."),
    "ratify": ("trust", "List or ratify proposals. For the owner only."),
    "paper": ("paper.command", "Trade on a live feed with paper money."),
    "mcp": ("mcp", "Let an MCP client trade days, grade plans, or see an account."),
    "serve": ("serve", "Serve the HTTP API and the pages of stored runs."),
}
_HELP = {"help_option_names": ["--help", "-h"]}


class LazyGroup(TyperGroup):
    """Holds a stub of each command, for the help and for suggestions, and loads the real one when it is called."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = {name: TyperCommand(name, short_help=line) for name, (_, line) in COMMANDS.items()}

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, _, rest = super().resolve_command(ctx, args)
        found = getattr(import_module(f"tiercel.faces.cli.{COMMANDS[str(name)][0]}"), str(name))
        if not gc.isenabled():
            gc.freeze()  # what has been imported is never garbage, and no later collection need look at it
            gc.enable()
        holder = typer.Typer(add_completion=False, rich_markup_mode=None)
        if isinstance(found, typer.Typer):
            holder.add_typer(found, name=name)
            return name, typer.main.get_group(holder).commands[str(name)], rest
        holder.command(name)(found)
        return name, typer.main.get_command(holder), rest


app = typer.Typer(cls=LazyGroup, add_completion=False, rich_markup_mode=None, context_settings=_HELP)


@app.callback(invoke_without_command=True)
def tiercel(
    ctx: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Bounded trading plans, fired at the tick and graded honestly. Start with `tiercel demo`."""
    if ctx.invoked_subcommand is None:
        print(__version__ if version else ctx.get_help())


def invoke(args: list[str]) -> int:
    """Run one command and return its exit code. No error leaves here as a traceback."""
    try:
        code = app(args, prog_name="tiercel", standalone_mode=False)
        return code if isinstance(code, int) else 0
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except Exception as error:
        if os.environ.get("TIERCEL_DEBUG"):
            raise
        typed = _typed(error)
        complain(typed, as_json="--json" in args)
        return typed.exit_code


def _typed(error: Exception) -> TiercelError:
    if isinstance(error, TiercelError):
        return error
    if hasattr(error, "format_message"):
        command = getattr(getattr(error, "ctx", None), "command_path", "tiercel")
        message, hint = error.format_message(), f"See `{command} --help`."
        if "unexpected extra argument" in message:
            hint = f"An option takes one value: repeat the option, or put a glob in quotes. {hint}"
        return BadInput("usage", message, hint)
    if memory.ran_out(error):
        return memory.out_of_memory()
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Unavailable("unwritable-file", "there is no space for the output", "Free some, or send it elsewhere.")
    return TiercelError(
        "bug",
        f"{type(error).__name__}: {error}",
        "This is a fault in Tiercel. Run again with TIERCEL_DEBUG=1 and report the traceback.",
    )


def main() -> None:
    # The same bytes in any locale. Nothing here needs BLAS, whose idle threads only slow start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # until the command has been imported
    gc.set_threshold(50_000)  # by then, most of what a backtest has made is gone
    bytes(30 * 2**20)  # once it has freed a block this large, glibc reuses arrays' pages and stops asking for new ones
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    memory.watch_under_a_cap("--json" in sys.argv)
    try:
        code = invoke(sys.argv[1:])
    except BaseException as error:  # a panic in polars is no `Exception`
        memory.exit_if_watched(error)
        raise
    try:
        sys.stdout.flush()
    except OSError:
        # A closed pipe or a full disk, which `emit` has met already. The flush at exit would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()  # spares a last search of everything for garbage
    sys.exit(memory.exit_code(code))
