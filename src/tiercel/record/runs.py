"""From finished runs to a result, and into the store."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from tiercel.base.canonical import digest, plain
from tiercel.base.clock import iso
from tiercel.base.fixed import to_text
from tiercel.data.options import NO_ACTIONS, TapeOptions
from tiercel.data.sources import Sources
from tiercel.domain.cost_text import costs_text
from tiercel.engine.bus import Bus, Closed, Cut
from tiercel.pricing.smile import PRICE_MODEL
from tiercel.record import archive, origins, tries
from tiercel.record.amounts import in_r, total
from tiercel.record.benchmark import Benchmark, Closes, keep_benchmark, stored_benchmark
from tiercel.record.blotter import Blotter, Remark, project
from tiercel.record.profile import Judge, Profile, tape_hash, whole_id
from tiercel.record.result import DayResult, RunResult
from tiercel.record.summary import summarise
from tiercel.store.store import Store

Projected = Sequence[tuple[str, Blotter]]
"""Runs that were made together, in order, each with its id."""

_UNDECLARED = "the author is undeclared, so the contamination fence could not be applied (see `author=`)"


def origin_of(sources: Sources, options: TapeOptions) -> archive.Origin:
    given = sources if isinstance(sources, list | tuple) else [sources]
    paths = [os.path.abspath(source) for source in given if isinstance(source, str | os.PathLike)]
    paths = [path for path in paths if plain(path) == path]  # the store holds UTF-8
    if options.instruments:
        options = replace(options, instruments=os.path.abspath(options.instruments))
    if options.actions not in (None, NO_ACTIONS):
        options = replace(options, actions=os.path.abspath(str(options.actions)))
    return archive.Origin(tuple(paths) if len(paths) == len(given) else (), options)


def judge_of(bus: Bus) -> Judge:
    days, settings = [event.tape for event in bus.events if type(event) is Closed], bus.settings
    costs = costs_text(settings.fees, settings.slippage)
    return Judge(archive.fill_stamp(settings.fill), PRICE_MODEL, tape_hash(days), costs=costs)


def keep(store: Store, bus: Bus, profile: Profile, origin: archive.Origin) -> tuple[str, Blotter]:
    """Store a finished run, and return its id and blotter. The profile is given its judge here."""
    data, blotter = bus.to_bytes(), project(bus.events)
    plans = tuple(dict.fromkeys(plan.name for day in blotter.days for plan in day.plans))
    dates, judged = tuple(day.date for day in blotter.days), replace(profile, judge=judge_of(bus))
    stored = archive.StoredRun(digest(data), dates, plans, blotter.pnl, judged, origin)
    store.put_blob(data)
    with store.transaction():
        tries.list_run(store, dates, bus.events)
        origins.keep(store, archive.RUN, stored.run_id, stored)
    return stored.run_id, blotter


def conclude(
    runs: Iterable[tuple[Bus, Profile]], origin: archive.Origin, notes: Iterable[str] = (), closes: Closes | None = None
) -> RunResult:
    """Take finished runs one at a time, so that days stream through. `closes` has watched those days."""
    projected = []
    with Store() as store:
        for bus, profile in runs:
            projected.append(keep(store, bus, profile, origin))
        first_traded = next((blotter.fills[0].symbol for _, blotter in projected if blotter.fills), None)
        benchmark = closes.benchmark(first_traded) if closes else None
        result = combine(projected, profile, benchmark, notes)
        if len(projected) > 1:
            instance = archive.StoredInstance(result.run_id, tuple(run_id for run_id, _ in projected))
            store.put(archive.INSTANCE, result.run_id, instance)
        if benchmark:
            keep_benchmark(store, result.run_id, benchmark)
    return result


def stored_result(store: Store, run_id: str, runs: Sequence[archive.StoredRun]) -> RunResult:
    """`run_id` and `runs` are as `archive.find` gives them."""
    projected = [(run.run_id, project(archive.events_of(store, run)[1])) for run in runs]
    return combine(projected, runs[0].profile, stored_benchmark(store, run_id))


def combine(runs: Projected, profile: Profile, benchmark: Benchmark | None, notes: Iterable[str] = ()) -> RunResult:
    """Days that were run apart each began with the capital, and their results add up to one equity curve."""
    blotters, days = [one for _, one in runs], [(run_id, day) for run_id, one in runs for day in one.days]
    first, pnl, closes = blotters[0], total(one.pnl for one in blotters), dict(benchmark.closes if benchmark else ())
    curve = [first.capital]
    for _, day in days:
        curve.append(total((curve[-1], day.pnl)) if day.pnl else curve[-1])
    trades = [trade for one in blotters for trade in one.trades]
    remarks = [*(remark for one in blotters for remark in one.remarks), *_cuts(blotters)]
    held = [closes[day.date] for _, day in days if day.date in closes]
    return RunResult(
        run_id=whole_id([run_id for run_id, _ in runs]),
        pnl=pnl,
        pnl_r=in_r(pnl, first.settings.r_usd),
        fees=total(one.fees for one in blotters),
        slippage=total(one.slippage for one in blotters),
        summary=summarise(curve, trades, sum(day.exposed for _, day in days), first.year, held),
        benchmark=benchmark.symbol if benchmark else None,
        trades=trades,
        fills=[fill for one in blotters for fill in one.fills],
        settlements=[settlement for one in blotters for settlement in one.settlements],
        adjustments=[adjustment for one in blotters for adjustment in one.adjustments],
        refusals=[refusal for one in blotters for refusal in one.refusals],
        remarks=remarks,
        days=[
            DayResult(day.date, run_id, day.zone, day.pnl, day.pnl_r, day.plans, equity, closes.get(day.date))
            for (run_id, day), equity in zip(days, curve[1:], strict=True)
        ],
        fill=first.settings.fill,
        r_usd=first.settings.r_usd,
        author=profile.model or profile.author,
        notes=[*notes, *_notes(first, benchmark, profile)],
    )


def _cuts(blotters: Sequence[Blotter]) -> Iterator[Remark]:
    """One remark for each plan, at its first."""
    by_plan: dict[str, list[Cut]] = defaultdict(list)
    for cut in (cut for one in blotters for cut in one.cuts):
        by_plan[cut.plan].append(cut)
    for plan, (first, *later) in by_plan.items():
        limits = Counter(cut.limit for cut in (first, *later)).most_common()
        how = ", and ".join(f"{'once' if count == 1 else f'{count:,} times'} to fit {limit}" for limit, count in limits)
        sizes = f"{'first ' * bool(later)}from {to_text(first.asked)} to {to_text(first.given)}"
        yield Remark(iso(first.ts), plan, f"its size was cut {how} ({sizes})")


def _notes(blotter: Blotter, benchmark: Benchmark | None, profile: Profile) -> Iterator[str]:
    if blotter.expired:
        first, *others = blotter.expired
        left = f"{first.days_left:,} day{'s' * (first.days_left > 1)} of the tape left"
        more = f", and so did that of {len(others):,} more ({', '.join(one.plan for one in others[:5])})" * bool(others)
        yield f"the ttl of {first.plan} ended on {first.date}, with {left}{more}; `ttl none` never ends"
    if benchmark and benchmark.doubt:
        yield (
            f"there is no benchmark, since {benchmark.symbol} may have split on {benchmark.doubt}: "
            'give `actions=FILE`, or `actions="none"` if it did not'
        )
    if profile.author == "unknown":
        yield _UNDECLARED
