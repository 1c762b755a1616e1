"""Rows that cannot be true: impossible bars, lost decimal points, and two bars for one moment."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tiercel.base.clock import HOUR
from tiercel.base.fixed import to_text
from tiercel.market.rows import BAR, NO_PRICE, QUOTE, TRADE, Ints, Mask, Rows, is_broadcast
from tiercel.market.tape.findings import Findings, Lines, counted
from tiercel.market.tape.reading import OHLC, Reading, extremes

# A lost decimal point multiplies a price by ten or more. No split is as large as BEYOND_ANY_SPLIT.
LEAP = 8
BEYOND_ANY_SPLIT = 500
_OVERNIGHT = 6 * HOUR
_NEIGHBOURS = 50


def without_damage(reading: Reading, is_option: Mask, findings: Findings) -> Reading:
    """Flag what is wrong, and drop every row that is flagged. `is_option` marks symbols whose prices may leap."""
    rows, lines = reading.rows, reading.lines
    spikes = [
        spike
        for places in _by_symbol(rows, ~is_option)
        for name in ("bid", "ask", *OHLC)
        if (spike := _spikes(name, places, reading))
    ]
    if spikes:
        spiked = np.concatenate([found for found, _ in spikes])
        _, message = min(spikes, key=lambda spike: int(spike[0].min()))
        findings.flag("price-spike", np.ones(len(spiked), np.bool_), spiked, lambda i: message)
    if not (is_broadcast(rows.kind) and rows.kind[0] == QUOTE):
        _flag_impossible(rows, lines, findings)
    if len(findings.bad_lines):
        reading = reading.keep(~np.isin(lines, findings.bad_lines))
    return _without_repeats(reading, findings)


def _flag_impossible(rows: Rows, lines: Lines, findings: Findings) -> None:
    def bar(i: int) -> str:
        return ", ".join(f"{name} {to_text(int(getattr(rows, name)[i]))}" for name in OHLC)

    bars = rows.kind == BAR
    top, bottom = np.maximum(rows.open, rows.close), np.minimum(rows.open, rows.close)
    missing = (np.minimum(bottom, np.minimum(rows.high, rows.low)) == NO_PRICE) & (bars | (rows.kind == TRADE))
    findings.flag("missing-price", missing, lines, lambda i: "a price is blank or 0")
    findings.flag("bad-bar", bars & (rows.high < rows.low), lines, lambda i: f"the high is below the low: {bar(i)}")
    outside = bars & ((top > rows.high) | (bottom < rows.low))
    findings.flag("bad-bar", outside, lines, lambda i: f"the open or close is outside the high and low: {bar(i)}")


def _by_symbol(rows: Rows, wanted: Mask) -> Iterator[slice | NDArray[np.intp]]:
    if is_broadcast(rows.symbol):
        yield from [slice(None)] if wanted[rows.symbol[0]] else []
        return
    places = np.flatnonzero(wanted[rows.symbol])
    # NumPy sorts narrow integers in linear time.
    codes = rows.symbol[places].astype(np.min_scalar_type(len(wanted)))
    order = np.argsort(codes, kind="stable")
    yield from np.split(places[order], np.flatnonzero(np.diff(codes[order])) + 1)


def _spikes(name: str, places: slice | NDArray[np.intp], reading: Reading) -> tuple[Lines, str] | None:
    """The lines on which one of a symbol's prices is absurd, and what to say of the first."""
    column = getattr(reading.rows, name)
    if is_broadcast(column):
        return None
    prices = column[places]
    highest, lowest = extremes([prices], [prices])
    if highest < LEAP * lowest or not highest:
        return None
    priced = prices != NO_PRICE
    prices, lines = prices[priced], reading.lines[places][priced]
    usual = pl.Series(prices).rolling_median(2 * _NEIGHBOURS + 1, center=True, min_samples=1).to_numpy(writable=True)
    bad = _leaps(prices, usual, reading.rows.ts[places][priced])
    if name in ("bid", "ask"):
        # A side may be a stub, far from the market. Only a slip of the decimal point is damage there.
        decades = np.log10(prices / usual)
        bad &= np.abs(decades - np.rint(decades)) < 0.02
    if not bad.any():
        return None
    first = np.flatnonzero(bad)[lines[bad].argmin()]
    price, near = to_text(int(prices[first])), to_text(int(usual[first]))
    return lines[bad], f"{name} is {price} where the prices around it are near {near}, as when a decimal point is lost"


def _leaps(prices: Ints, usual: NDArray[np.float64], ts: Ints) -> Mask:
    """Prices far from their neighbours', unless they stand on one side of what may be a split between days."""
    step = prices[1:] / prices[:-1]
    edges = np.flatnonzero((step >= LEAP) | (step <= 1 / LEAP))
    size = np.maximum(step[edges], 1 / step[edges])
    suspect = (np.diff(ts)[edges] < _OVERNIGHT) | (size >= BEYOND_ANY_SPLIT)
    rising = step[edges] > 1
    # Each run of prices between two edges is doubtful if either edge is, or if it comes back to where it left.
    doubtful = np.append(suspect, False) | np.insert(suspect, 0, False)
    doubtful[1:-1] |= rising[1:] != rising[:-1]
    run = np.searchsorted(edges, np.arange(len(prices)))
    apart = np.maximum(prices / usual, usual / prices) >= LEAP / 2
    bad: Mask = doubtful[run] & apart
    # A long stretch is its own neighbourhood, so blame the shorter side of an edge that nothing else explains.
    lengths = np.bincount(run)
    for edge in np.flatnonzero(suspect & ~bad[edges] & ~bad[edges + 1]):
        shorter = edge + int(lengths[edge + 1] <= lengths[edge])
        first = edges[shorter - 1] + 1 if shorter else 0
        bad[first : first + lengths[shorter]] = True
        usual[first : first + lengths[shorter]] = prices[edges[edge] + int(shorter == edge)]
    return bad


def repeated_bars(rows: Rows) -> tuple[Mask, Mask]:
    """The bars that repeat an earlier one exactly, and those that give different prices for one moment."""
    bars = rows.kind == BAR
    if not bars.any() or (np.diff(rows.ts[bars]) > 0).all():
        return np.zeros_like(bars), np.zeros_like(bars)
    names = ("kind", "symbol", "ts", "start", "open", "high", "low", "close", "volume")
    frame = pl.DataFrame({name: np.ascontiguousarray(getattr(rows, name)) for name in names})
    frame = frame.with_columns(first=pl.struct(names).is_first_distinct())
    first, versions = frame.select("first", versions=pl.col("first").sum().over(names[:4]))
    return bars & ~first.to_numpy(), bars & (versions.to_numpy() > 1)


def _without_repeats(reading: Reading, findings: Findings) -> Reading:
    copies, rivals = repeated_bars(reading.rows)
    findings.flag("repeated-bar", rivals, reading.lines, lambda i: "another bar has this time but other values")
    if (copies & ~rivals).any():
        findings.assume(f"passed over {counted(int((copies & ~rivals).sum()), 'bar')} written twice")
    return reading.keep(~(copies | rivals))
