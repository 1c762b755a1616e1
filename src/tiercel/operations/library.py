"""The library's face: each function takes, as keywords with underscores, the flags of the command that it stands for.

Plans are Kestrel text, a path or a `Document`. A tape is a path, folder or glob, a polars or pandas frame, or a list.
"""

import os
import re
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from tiercel.agent.options import AgentOptions
from tiercel.base.errors import BadInput
from tiercel.grading.results import Grades
from tiercel.market.series import Series
from tiercel.market.tape.options import TapeOptions
from tiercel.market.tape.sources import Sources
from tiercel.operations import agent, language, readback
from tiercel.operations import frame as framing
from tiercel.operations import grade as grading
from tiercel.operations.language import Source
from tiercel.operations.run import replay
from tiercel.operations.run_options import RunOptions
from tiercel.record.result import RunResult

_Options = TypeVar("_Options", bound=Struct)
Author = str | os.PathLike[str] | None


def run(
    plans: Source,
    tape: Sources,
    *,
    author: Author = None,
    series: Mapping[str, Series] | None = None,
    read_back: bool | str = False,
    **options: Any,
) -> RunResult:
    """Replay plans over a tape. `read_back` is the intent in English, or True for the comment above each plan."""
    _only(options, RunOptions, TapeOptions)
    given = _take(options, RunOptions), _take(options, TapeOptions)
    return replay(_source(plans), tape, *given, author=author, series=series, read_back=read_back)


def grade(
    plans: Source, tape: Sources, *, author: Author = None, series: Mapping[str, Series] | None = None, **options: Any
) -> Grades:
    """Run the GRADE statements among the plans."""
    model = options.pop("model", None)
    _only(options, RunOptions, TapeOptions, grading.GradeOptions, *[AgentOptions] * (model is not None))
    given = _take(options, RunOptions), _take(options, TapeOptions), _take(options, grading.GradeOptions)
    who = {"author": author, "model": model, "agent_options": _take(options, AgentOptions)}
    return grading.grade(_source(plans), tape, *given, series=series, **who)


def frame(
    tape: Sources,
    at: str | datetime,
    *,
    view: Source | None = None,
    plans: Source | None = None,
    signal: str | None = None,
    **options: Any,
) -> framing.Shown:
    """The percept at one moment."""
    _only(options, RunOptions, TapeOptions, framing.Display)
    return framing.frame(
        tape,
        at,
        view=view and _source(view),
        plans=plans and _source(plans),
        signal=signal,
        display=_take(options, framing.Display),
        options=_take(options, RunOptions),
        tape_options=_take(options, TapeOptions),
    )


def trade(model: str, tape: Sources, **options: Any) -> agent.AgentResult:
    """Let a model trade the days of a tape, as `tiercel agent` does."""
    _only(options, AgentOptions, RunOptions, TapeOptions)
    return agent.agent(
        model, tape, _take(options, AgentOptions), _take(options, RunOptions), _take(options, TapeOptions)
    )


def read_back(plans: Source, intent: str | None = None) -> readback.ReadBack:
    """Compare plans with their intent in English: by default, the comment above each."""
    return readback.readback(language.load(_source(plans), risk="stop"), intent)


def _source(plans: Source) -> Source:
    """Short of an IMPORT, no Kestrel text is one line that ends in `.kestrel`, so such a string is a path."""
    is_path = isinstance(plans, str) and re.fullmatch(r"(?i)(?!\s*import\s).*\.kestrel", plans)
    return Path(str(plans)) if is_path else plans


def _take(options: Mapping[str, Any], kind: type[_Options]) -> _Options:
    return kind(**{name: value for name, value in options.items() if name in kind.__struct_fields__})


def _only(options: Mapping[str, Any], *kinds: type[Struct]) -> None:
    known = sorted({name for kind in kinds for name in kind.__struct_fields__})
    if unknown := sorted(set(options) - set(known)):
        raise BadInput("usage", f"there is no option {unknown[0]!r}", f"The options are {', '.join(known)}.")
