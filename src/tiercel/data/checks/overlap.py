"""Files that cover the same symbol at the same time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from tiercel.data.checks.damage import repeated_bars
from tiercel.data.days import merge
from tiercel.domain.rows import BAR, Mask, Rows, Selection, is_broadcast


class Span(NamedTuple):
    """The time for which one file has bars of one symbol."""

    symbol: str
    first: int
    last: int


def spans_of(rows: Rows, is_option: Mask) -> list[Span]:
    """Of every symbol but options. The rows must be in order."""
    if not (bars := rows.kind == BAR).any():
        return []
    if is_broadcast(rows.symbol) and is_broadcast(rows.kind):
        found = [(rows.symbol[0], rows.ts[0], rows.ts[-1])]
    else:
        frame = pl.DataFrame({"symbol": rows.symbol[bars], "ts": rows.ts[bars]})
        found = frame.group_by("symbol").agg(first=pl.min("ts"), last=pl.max("ts")).sort(pl.all()).rows()
    return [Span(rows.symbols[code], *map(int, rest)) for code, *rest in found if not is_option[code]]


def overlapping_bars(files: Sequence[list[Span]]) -> Iterator[tuple[int, int]]:
    """Pairs of files that both have bars of a symbol for some time."""
    rivals: dict[str, list[tuple[Span, int]]] = defaultdict(list)
    for number, spans in enumerate(files):
        for span in spans:
            rivals[span.symbol].append((span, number))
    for entries in rivals.values():
        running: list[tuple[Span, int]] = []
        for span, number in sorted(entries, key=lambda entry: entry[0].first):
            running = [entry for entry in running if entry[0].last >= span.first]
            yield from ((other, number) for _, other in running if other != number)
            running.append((span, number))


def once_each(rows: Rows) -> Selection:
    """The rows to keep, where downloads that overlap hold some bars twice."""
    copies, _ = repeated_bars(rows)
    return ~copies if copies.any() else slice(None)


def first_clash(one: Rows, other: Rows) -> tuple[str, int] | None:
    """The symbol and time of a bar that overlaps a different bar, if there is one."""
    bars = merge([rows.take(rows.kind == BAR) for rows in (one, other)])
    bars = bars.take(once_each(bars))
    bars = bars.take(np.argsort(bars.symbol, kind="stable"))
    clashes = np.flatnonzero((bars.symbol[1:] == bars.symbol[:-1]) & (bars.start[1:] < bars.ts[:-1]))
    return (bars.symbols[bars.symbol[clashes[0]]], int(bars.start[clashes[0]])) if len(clashes) else None
