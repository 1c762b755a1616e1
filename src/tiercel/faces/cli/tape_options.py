"""The flags of any command that reads a tape, and the means to take a Struct's fields as flags."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, get_args, get_type_hints

import typer
from msgspec import NODEFAULT, structs

from tiercel.market.tape.options import TapeOptions


class Flags:
    """Marks a parameter, as in `Annotated[Settings, Flags(seed=typer.Option(help=...))]`, for `expand`.

    Each field named here becomes a flag with the field's own type and default. The rest keep their defaults.
    """

    def __init__(self, **options: Any) -> None:
        self.options = options

    def parameters(self, struct: Any) -> list[inspect.Parameter]:
        return [
            inspect.Parameter(
                field.name,
                inspect.Parameter.KEYWORD_ONLY,
                default=inspect.Parameter.empty if field.default is NODEFAULT else field.default,
                annotation=Annotated[field.type, self.options[field.name]],
            )
            for field in structs.fields(struct)
            if field.name in self.options
        ]


def expand(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the flags of each parameter marked with `Flags`, and hand the command the Struct that they make."""
    hints = get_type_hints(command, include_extras=True)
    groups: dict[str, tuple[Any, Flags]] = {}
    parameters = []
    for name, parameter in inspect.signature(command).parameters.items():
        match get_args(hints[name]):
            case (struct, Flags() as flags):
                groups[name] = struct, flags
                parameters += flags.parameters(struct)
            case _:
                parameters.append(parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY, annotation=hints[name]))

    @wraps(command)
    def expanded(**values: Any) -> None:
        made = {
            name: struct(**{field: values.pop(field) for field in flags.options})
            for name, (struct, flags) in groups.items()
        }
        command(**values, **made)

    expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return expanded


TapePaths = Annotated[
    list[str], typer.Option("--tape", metavar="PATH", help="A file, a folder or a glob. Repeat it to merge tapes.")
]

TapeFlags = Annotated[
    TapeOptions,
    Flags(
        symbol=typer.Option(metavar="SYMBOL", help="The symbol of a file that has no column for it."),
        tz=typer.Option(metavar="ZONE", help="The zone of times that have none: America/New_York, UTC, UTC+2."),
        calendar=typer.Option(metavar="NAME", help="Trading hours: XNYS, CME, 24/5, 24/7. By default, the symbol's."),
        bar=typer.Option(metavar="DURATION", help="How long the file's bars are. By default, the commonest gap."),
        bar_stamp=typer.Option(help="Which end of a bar its time marks."),
        date_order=typer.Option(help="Whether the day or the month comes first in 03/05/2024."),
        decimal=typer.Option(help="The decimal mark, where 1,234 could be read either way."),
        max_gap=typer.Option(metavar="DURATION", help="The longest silence in a busy session. By default, 2h."),
        skip_bad_rows=typer.Option("--skip-bad-rows", help="Leave out damaged rows, days and files, and count them."),
        instruments=typer.Option(metavar="FILE", help="A file of multipliers, ticks, lots and calendars."),
    ),
]
