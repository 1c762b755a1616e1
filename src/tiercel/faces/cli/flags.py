"""A Struct's fields as a command's flags, so that commands share a group of flags by naming it once."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, get_args, get_type_hints

from msgspec import NODEFAULT, structs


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
