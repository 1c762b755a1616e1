"""Writing rows as a plain tape, which reads back to the same rows."""

import gzip
import io
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from tiercel.base.clock import DAY
from tiercel.base.errors import BadInput
from tiercel.base.files import write_whole
from tiercel.base.fixed import PLACES, SCALE, to_text
from tiercel.data.days import has_spans
from tiercel.data.readers.frames import CALENDAR_KEY, VERSION, VERSION_KEY
from tiercel.domain.actions import CorporateAction, ratio_text
from tiercel.domain.calendar import day_number
from tiercel.domain.rows import BAR, QUOTE, TRADE, Ints, Rows

# Each kind's name, and its columns with the field that each holds.
_SHAPES = {
    QUOTE: ("quote", {name: name for name in ("bid", "ask", "bid_size", "ask_size")}),
    TRADE: ("trade", {"price": "close", "size": "volume"}),
    BAR: ("bar", {name: name for name in ("open", "high", "low", "close", "volume")}),
}


def write_tape(
    rows: Rows, path: str | os.PathLike[str], calendar: str | None = None, actions: Sequence[CorporateAction] = ()
) -> None:
    """Parquet or CSV, by the path's ending. Only Parquet can record the calendar."""
    write_frame(plain_frame(rows).with_columns(_action_columns(rows, actions)), path, calendar)


def _action_columns(rows: Rows, actions: Sequence[CorporateAction]) -> list[pl.Series]:
    """Each action stands on its symbol's first row of its date in UTC, or of the next date that has one."""
    found: dict[int, CorporateAction] = {}
    days, places = np.where(rows.start != 0, rows.start, rows.ts) // DAY, dict[str, Ints]()
    for action in (action for action in actions if action.symbol in rows.symbols):
        if action.symbol not in places:
            places[action.symbol] = np.flatnonzero(rows.symbol == rows.symbols.index(action.symbol))
        own = places[action.symbol]
        for at in own[days[own] >= day_number(action.date)][:1].tolist():
            known = found.get(at, CorporateAction(action.date, action.symbol))
            dividend = known.dividend + round(action.dividend * known.split)
            found[at] = CorporateAction(action.date, action.symbol, known.split * action.split, dividend)
    cells = {
        "split": [ratio_text(one.split) if one.split != 1 else None for one in found.values()],
        "dividend": [to_text(one.dividend) if one.dividend else None for one in found.values()],
    }
    blank = pl.Series([None], dtype=pl.String).new_from_index(0, len(rows))
    return [blank.alias(name).scatter(list(found), values) for name, values in cells.items() if any(values)]


def write_frame(frame: pl.DataFrame, path: str | os.PathLike[str], calendar: str | None = None) -> None:
    check_ending(path)
    # Polars would report a full disk as a fault in the data, so it writes to memory.
    name, data = Path(path).name.lower(), io.BytesIO()
    if name.endswith(".parquet"):
        frame.write_parquet(data, metadata={VERSION_KEY: str(VERSION)} | ({CALENDAR_KEY: calendar} if calendar else {}))
    else:
        digits = pl.selectors.decimal().cast(pl.String).str.replace(r"\.0*$|(\.\d*?)0+$", "${1}")
        # A spreadsheet runs a cell that starts like a formula, unless an apostrophe marks it as text.
        as_text = pl.col("symbol").cast(pl.String).str.replace(r"^([-=+@])", "'${1}")
        frame.with_columns(digits, as_text).write_csv(data, datetime_format="%Y-%m-%dT%H:%M:%S%.f%:z")
    write_whole(path, gzip.compress(data.getvalue(), 6, mtime=0) if name.endswith(".gz") else data.getvalue())


def check_ending(path: str | os.PathLike[str]) -> None:
    if not Path(path).name.lower().endswith((".parquet", ".csv", ".csv.gz")):
        hint = "End it with .parquet, .csv or .csv.gz."
        raise BadInput("unknown-format", "the name does not say which format to write", hint, file=str(path))


def plain_frame(rows: Rows) -> pl.DataFrame:
    """A bar is stamped at its open, as in any plain tape, and `bar_end` says when it closed."""
    kind, start, ts = (pl.Series(np.ascontiguousarray(column)) for column in (rows.kind, rows.start, rows.ts))
    moment = pl.Datetime("ns", "UTC")
    columns = {
        "ts": pl.when(start != 0).then(start).otherwise(ts).cast(moment),
        "symbol": pl.lit(pl.Series(rows.symbols, dtype=pl.String).gather(np.ascontiguousarray(rows.symbol))),
        "kind": pl.lit(
            kind.replace_strict({code: name for code, (name, _) in _SHAPES.items()}, return_dtype=pl.String)
        ),
    }
    for code in kind.unique().sort() if len(rows) else [QUOTE]:
        for name, field in _SHAPES[code][1].items():
            columns[name] = pl.when(kind == code).then(_cells(pl.Series(np.ascontiguousarray(getattr(rows, field)))))
    if has_spans(rows):
        columns["bar_end"] = pl.when(start != 0).then(ts).cast(moment)
    return pl.select(column.alias(name) for name, column in columns.items())


def _cells(values: pl.Series) -> pl.Series:
    if values.dtype.is_float():
        return values.fill_nan(None)
    return (values.replace(0, None).cast(pl.Decimal(38, PLACES)) / SCALE).cast(pl.Decimal(18, PLACES))
