"""Putting a file's rows in order of time."""

from itertools import pairwise

import numpy as np

from tiercel.data.checks.findings import Findings, Lines
from tiercel.data.checks.repeats import compare
from tiercel.data.days import is_rising
from tiercel.data.readers.reading import Reading
from tiercel.domain.rows import BAR, Ints, Mask, Rows, is_broadcast

# Time that steps back more often than this is disorder, not a seam between exports.
_MOST_PASTED = 30


def oldest_first(reading: Reading, findings: Findings) -> Reading:
    """A file that runs backwards is turned round whole, so that rows with one stamp turn too."""
    known = _known(reading)
    if is_rising(known) or np.count_nonzero(known[1:] < known[:-1]) <= 2 * np.count_nonzero(known[1:] > known[:-1]):
        return reading
    findings.assume("the newest row comes first, so the file was read backwards")
    return reading.take(np.arange(len(known))[::-1])


def by_time(reading: Reading, findings: Findings | None = None) -> Reading:
    """Rows with one stamp keep their order."""
    if is_rising(known := _known(reading)):
        return reading
    order = np.argsort(known, kind="stable")
    if findings and len(lines := _late_lines(reading, known)):
        findings.assume(f"rows were out of order, the first at line {lines.min()}, and were sorted by time")
        if (copies := _pasted_twice(reading.rows, known)).any():
            findings.assume(
                f"a run of quotes or trades from line {reading.lines[copies].min()} is a repeat, and counts once"
            )
            order = order[~copies[order]]
    return reading.take(order)


def _pasted_twice(rows: Rows, known: Ints) -> Mask:
    """Where exports are pasted one after another, the ticks that an earlier one has."""
    copies, starts = np.zeros(len(rows), np.bool_), np.flatnonzero(known[1:] < known[:-1]) + 1
    if len(starts) > _MOST_PASTED or (rows.kind == BAR).all():
        return copies
    for start, end in pairwise([*starts, len(rows)]):
        before = np.flatnonzero(~copies[:start] & (known[:start] >= known[start]))
        late = start + np.flatnonzero(known[start:end] <= known[:start].max())
        found = late[compare(rows.take(before), rows.take(late), lambda _: False).copies]
        # One late tick that looks like another may be a trade of its own.
        copies[found] = len(np.unique(known[found])) > 1
    return copies


def _late_lines(reading: Reading, known: Ints) -> Lines:
    """Rows that are earlier than their symbol's row before. One symbol after another is an order too."""
    order = np.argsort(reading.rows.symbol, kind="stable")
    late = (np.diff(known[order]) < 0) & (np.diff(reading.rows.symbol[order]) == 0)
    return np.asarray(reading.lines[order[1:][late]])


def _known(reading: Reading) -> Ints:
    return reading.rows.ts if is_broadcast(reading.lengths) else reading.rows.ts + reading.lengths
