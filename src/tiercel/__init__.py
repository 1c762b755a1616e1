"""Tiercel: a runtime for the Kestrel trading language.

The names here, and the objects in `tiercel.syntax`, are the library. Everything else is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tiercel.base.version import __version__ as __version__

if TYPE_CHECKING:
    from tiercel.base.errors import BadInput, Refused, TiercelError, Unavailable
    from tiercel.lang import syntax
    from tiercel.market.series import Series, Tick
    from tiercel.operations.language import check, fmt, parse
    from tiercel.operations.results import RunResult
    from tiercel.operations.run import run

__all__ = [
    "BadInput", "Refused", "RunResult", "Series", "Tick", "TiercelError", "Unavailable", "check", "fmt", "parse", "run",
    "syntax",
]  # fmt: skip

# Imported on first use, so that `tiercel check` does not pay for polars.
_HOMES = {
    "base.errors": ("BadInput", "Refused", "TiercelError", "Unavailable"),
    "market.series": ("Series", "Tick"),
    "operations.language": ("check", "fmt", "parse"),
    "operations.results": ("RunResult",),
    "operations.run": ("run",),
}


def __getattr__(name: str) -> Any:
    if name == "syntax":
        return import_module("tiercel.lang.syntax")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"tiercel.{home}"), name)
    raise AttributeError(f"module 'tiercel' has no attribute {name!r}")
