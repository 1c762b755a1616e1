"""What the graded days were like, whatever was done on them."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from tiercel.base.fixed import SCALE
from tiercel.data.synthetic.recognition import shows_synthetic
from tiercel.data.tape import Tape
from tiercel.domain.rows import Day, Floats
from tiercel.evaluation.grades.backtest import TapeDays
from tiercel.evaluation.grades.coverage import Coverage
from tiercel.record.benchmark import Benchmark, Closes
from tiercel.record.profile import tape_hash

SYNTHETIC = "the tape is synthetic, so this says nothing about a real market"


class MarketFacts(NamedTuple):
    """`corpus` is the hash of the days."""

    corpus: str
    coverage: Coverage
    benchmark: Benchmark | None
    synthetic: bool

    @property
    def notes(self) -> list[str]:
        gaps = self.coverage.missing and not self.coverage.too_sparse
        return [SYNTHETIC] * self.synthetic + [str(self.coverage)] * bool(gaps)


def survey(days: TapeDays, traded: Sequence[str], benchmark: str | None) -> MarketFacts:
    """`traded` has the underlyings that are traded, in order. The coverage is that of the one with the most gaps."""
    closes, digests, synthetic = Closes(benchmark), list[str](), False
    present: dict[str, list[date]] = {symbol: [] for symbol in traded}
    for day in closes.watch(days):
        digests.append(day.digest)
        synthetic = synthetic or shows_synthetic(day, days.dates)
        for symbol in present.keys() & _symbols(day) if present else ():
            present[symbol].append(day.hours.date)
    coverages = [Coverage.of(days.tape.calendar, dates, name) for name, dates in {"": days.dates, **present}.items()]
    coverage = max(coverages, key=lambda one: (one.too_sparse, len(one.missing)))
    held = next(filter(None, map(closes.benchmark, [*traded[:1], *underlyings_of(days.tape)[:1]])), None)
    return MarketFacts(tape_hash(digests), coverage, held, synthetic)


def underlyings_of(tape: Tape) -> list[str]:
    return sorted({one.underlying or symbol if one.right else symbol for symbol, one in tape.instruments.items()})


def holding(days: TapeDays, benchmark: Benchmark, capital_r: Decimal) -> Floats:
    """Each day's result, in fixed point, of putting the capital into the benchmark at its first close."""
    closes, dates = dict(benchmark.closes), days.dates
    gains, last = np.zeros(len(dates)), benchmark.closes[0][1]
    shares = float(capital_r / last)
    for number, day in enumerate(dates):
        gains[number], last = closes.get(day, last) - last, closes.get(day, last)
    daily: Floats = np.rint(gains * shares * SCALE)
    return daily


def _symbols(day: Day) -> list[str]:
    """Those with a row of the day's own."""
    return [day.rows.symbols[number] for number in np.unique(day.rows.symbol).tolist()]
