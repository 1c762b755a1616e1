"""Putting a file's rows in order of time."""

import numpy as np

from tiercel.market.rows import Ints, is_broadcast
from tiercel.market.tape.days import is_rising
from tiercel.market.tape.findings import Findings
from tiercel.market.tape.reading import Reading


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
    if findings and len(reading.rows.symbols) == 1:
        findings.assume("rows were out of order, and were sorted by time")
    return reading.take(np.argsort(known, kind="stable"))


def _known(reading: Reading) -> Ints:
    return reading.rows.ts if is_broadcast(reading.lengths) else reading.rows.ts + reading.lengths
