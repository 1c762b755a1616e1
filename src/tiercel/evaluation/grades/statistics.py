"""Statistics of results by day.

A result is a whole number of fixed-point R held in a float, so that sums are exact in whatever order they are taken.
Resampling draws on a hash and not on SciPy or NumPy, whose streams may change: a grade's id covers its figures.
"""

import hashlib
from collections.abc import Sequence
from decimal import Decimal
from math import e, fsum, sqrt
from statistics import NormalDist

import numpy as np

from tiercel.base.canonical import canonical_bytes
from tiercel.base.fixed import SCALE, to_decimal
from tiercel.domain.rows import Floats, Ints
from tiercel.evaluation.grades.daily import DailyResults
from tiercel.evaluation.grades.results import Sharpe, Summary, Versus

LEVEL = 0.05
THIN = 20
"""A summary with fewer traded days than this says that it is thin."""
FEWEST_TESTED = 5
WHOLE_NUMBERS = 2**32

Bounds = tuple[Decimal, Decimal] | tuple[None, None]

_RESAMPLES, _BLOCK = 2000, 100
_LENIENCY = 3
"""A plan must beat all its draws at this many times the level, unless they drift."""
_DRIFTING = 1.4
"""The t statistic of the draws' own mean, beyond which they are taken to drift."""
_MILLIONTH = SCALE // 10**6
_EULER = 0.5772156649015329


def in_r(amount: float) -> Decimal:
    """To six places."""
    return to_decimal(round(amount / _MILLIONTH) * _MILLIONTH)


def running(daily: Floats) -> list[Decimal]:
    return [in_r(total) for total in np.cumsum(daily)]


def table_of(passes: Sequence[DailyResults]) -> Floats:
    """A row of days for each."""
    return np.array([one.r for one in passes])


def over_seeds(results: Floats) -> Floats:
    """From a row for each seed to one result a day: seeds never count as extra days."""
    daily: Floats = np.rint(results.mean(axis=0))
    return daily


def whole_numbers(shape: tuple[int, int], *key: object) -> Ints:
    """Below WHOLE_NUMBERS, and fixed by the key alone."""
    stream = hashlib.shake_128(canonical_bytes(key)).digest(4 * shape[0] * shape[1])
    return np.frombuffer(stream, "<u4").astype(np.int64).reshape(shape)


def interval(daily: Floats) -> Bounds:
    """The 95% percentile bootstrap of the mean."""
    return intervals(daily[None])[0]


def intervals(table: Floats) -> list[Bounds]:
    """That of each row, all from the same resamples."""
    days, totals = table.shape[1], []
    if days < 2:
        return [(None, None)] * len(table)
    for block in range(_RESAMPLES // _BLOCK):
        chosen = whole_numbers((_BLOCK, days), "bootstrap", block) % days + days * np.arange(_BLOCK)[:, None]
        totals.append(table @ np.bincount(chosen.ravel(), minlength=_BLOCK * days).reshape(_BLOCK, days).T)
    means, tail = np.sort(np.hstack(totals)) / days, int(_RESAMPLES * LEVEL / 2)
    return [(in_r(row[tail]), in_r(row[-1 - tail])) for row in means]


def summarise(seeds: Sequence[DailyResults], exact: bool, bounds: Bounds | None = None) -> Summary:
    """`exact` says that another seed could change nothing. `bounds` is its interval, if that is known."""
    results, trades = table_of(seeds), [r for one in seeds for r in one.trades]
    daily, traded_days = over_seeds(results), int(np.array([one.traded for one in seeds]).any(axis=0).sum())
    held = np.array([one.held for one in seeds]).any(axis=0)
    equity, (low, high) = np.cumsum(np.append(0, daily)), bounds or interval(daily)
    spread = _deviation(results.mean(axis=1).tolist()) / sqrt(len(seeds)) if len(seeds) > 1 else 0
    lost = -sum(r for r in trades if r < 0)
    return Summary(
        days=len(daily),
        traded_days=traded_days,
        held_days=int(held.sum()),
        total_r=in_r(daily.sum()),
        mean_r=in_r(daily.mean()),
        low_r=low,
        high_r=high,
        hit_rate=round(float((daily[held] > 0).mean()), 4) if held.any() else None,
        drawdown_r=in_r((np.maximum.accumulate(equity) - equity).max()),
        seed_error_r=in_r(spread) if exact or len(seeds) > 1 else None,
        thin=traded_days < THIN,
        trades=round(len(trades) / len(seeds)),
        win_rate=round(sum(r > 0 for r in trades) / len(trades), 4) if trades else None,
        profit_factor=round(sum(r for r in trades if r > 0) / lost, 4) if lost else None,
        expectancy_r=in_r(sum(trades) / len(trades)) if trades else None,
    )


def paired(subject: Floats, rival: Floats, pairs: int = 1) -> Versus:
    """The p value has Bonferroni's correction for the `pairs` that are compared at once."""
    return _versus(subject, rival, min(1.0, pairs * _sign_flips(subject - rival)))


def against_draws(subject: Floats, draws: Floats, orders: Ints) -> Versus:
    """`orders` has, for each draw and day, the number of the day whose positions it was dealt.

    How much a plan trades depends on where the price went: one that buys dips trades most in a market that fell. A null
    that traded as much from the first day would lose by that hindsight, and against a trend follower it would gain.
    So each day is set against those draws alone that were dealt an earlier day. The t statistic of that edge is ranked
    among those of made-up traders, each of whom takes every day from a draw of its own.
    """
    days, everyone = np.arange(len(subject)), np.vstack([subject, draws])
    centred, earlier = everyone - over_seeds(everyone), orders < days
    so_far = np.where(
        earlier.any(axis=0), np.rint((draws * earlier).sum(axis=0) / earlier.sum(axis=0).clip(1)), subject
    )
    mixtures = (whole_numbers((_BLOCK, len(days)), "mix", block) for block in range(_RESAMPLES // _BLOCK))
    others = np.concatenate([_t_order(centred[chosen % len(centred), days]) for chosen in mixtures])
    fair, overall = (
        (1 + int((others >= own).sum())) / (1 + _RESAMPLES)
        for own in _t_order(np.array([subject - so_far, centred[0]]))
    )
    # It must do well against all the draws too, or coming late into a rising market would pass for an edge.
    rival = over_seeds(draws)
    leniency = 1 if abs(_t_order(rival[None])[0]) > _DRIFTING else _LENIENCY
    return _versus(subject, rival, max(fair, overall / leniency, 1 / len(everyone)))


def deflated_sharpe(daily: Floats, variants: int) -> Sharpe | None:
    """Bailey and López de Prado's ratio, taking the variants to be independent tries with no edge."""
    values, days = daily.tolist(), len(daily)
    if days < FEWEST_TESTED or min(values) == max(values):
        return None
    mean, deviation, normal = fsum(values) / days, _deviation(values), NormalDist()
    scores = [(value - mean) / (deviation * sqrt((days - 1) / days)) for value in values]
    skew, kurtosis = (fsum(score**power for score in scores) / days for power in (3, 4))
    ratio, luckiest = mean / deviation, 0.0
    if variants > 1:
        luckiest = (1 - _EULER) * normal.inv_cdf(1 - 1 / variants) + _EULER * normal.inv_cdf(1 - 1 / (variants * e))
    error = sqrt(max(1 - skew * ratio + (kurtosis - 1) / 4 * ratio**2, 1e-12))
    return Sharpe(round(ratio, 4), round(normal.cdf((ratio * sqrt(days - 1) - luckiest) / error), 4), variants)


def _versus(subject: Floats, rival: Floats, chance: float) -> Versus:
    (low, high), edge, tested = interval(subject - rival), (subject - rival).mean(), len(subject) >= FEWEST_TESTED
    return Versus(
        mean_r=in_r(rival.mean()),
        edge_r=in_r(edge),
        low_r=low,
        high_r=high,
        p_value=round(chance, 4) if tested else None,
        beaten=bool(tested and chance <= LEVEL and edge > 0),
        equity_r=running(rival),
    )


def _sign_flips(edge: Floats) -> float:
    """The chance of so large a total, if each day's edge was as likely to have the other sign."""
    blocks = (whole_numbers((_BLOCK, len(edge)), "signs", block) % 2 == 1 for block in range(_RESAMPLES // _BLOCK))
    return (1 + sum(int(((edge * flipped).sum(axis=1) <= 0).sum()) for flipped in blocks)) / (1 + _RESAMPLES)


def _t_order(table: Floats) -> Floats:
    """For each row, a number that rises with its t statistic. Rounded, so that the order of a sum changes no rank."""
    ordered: Floats = np.round(table.sum(axis=1) / np.sqrt((table * table).sum(axis=1)).clip(1), 9)
    return ordered


def _deviation(values: Sequence[float]) -> float:
    mean = fsum(values) / len(values)
    return sqrt(fsum((value - mean) * (value - mean) for value in values) / (len(values) - 1))
