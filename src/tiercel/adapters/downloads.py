"""Downloads, kept as plain tapes in Parquet."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
import polars as pl

from tiercel.adapters.alpaca import history as fetch_alpaca
from tiercel.adapters.yahoo import history as fetch_yahoo
from tiercel.base.canonical import identity
from tiercel.base.errors import BadInput
from tiercel.base.files import home
from tiercel.data.fetch_options import FetchOptions
from tiercel.data.write import write_frame

_CACHE_VERSION = 2


class Fetched(msgspec.Struct, frozen=True):
    path: str
    rows: int
    cached: bool


def fetch(options: FetchOptions) -> Fetched:
    """Download the tape unless it is here already. A failure leaves any earlier copy as it was."""
    options.check()
    options = msgspec.structs.replace(options, symbols=tuple(sorted({symbol.upper() for symbol in options.symbols})))
    # A day is over in every time zone once the next has ended in UTC. Until then, more rows may come.
    finished = options.last + timedelta(days=1) < datetime.now(UTC).date()
    path = _path(options, finished)
    if finished and not options.refresh:
        with suppress(OSError, pl.exceptions.PolarsError):
            return Fetched(str(path), pl.read_parquet(path, glob=False).height, cached=True)
    tape = (fetch_alpaca if options.source == "alpaca" else fetch_yahoo).download(options)
    if missing := [symbol for symbol in options.symbols if tape.is_empty() or symbol not in tape["symbol"]]:
        raise BadInput(
            "nothing-fetched",
            f"{options.source} has no {options.kind} for {', '.join(missing)} from {options.first} to {options.last}",
            "Check the spelling, and that the market was open on those days.",
        )
    write_frame(tape.sort("ts", maintain_order=True), path)
    return Fetched(str(path), tape.height, cached=False)


def _path(options: FetchOptions, finished: bool) -> Path:
    key = identity((_CACHE_VERSION, msgspec.structs.replace(options, refresh=False), finished))[:16]
    return home() / "tapes" / f"{options.source}-{options.kind}-{options.first}-{options.last}-{key}.parquet"
