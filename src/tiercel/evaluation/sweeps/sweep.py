"""Many runs: days by seeds by configurations."""

import dataclasses
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from tiercel.agent.trader import Trader
from tiercel.base.canonical import identity
from tiercel.base.errors import BadInput, Refused
from tiercel.data.tape import Tape
from tiercel.domain.rows import Floats
from tiercel.engine import bus
from tiercel.engine.runner import looks_back
from tiercel.engine.settings import EXPECTED
from tiercel.evaluation.grades.admissibility import credentials_of
from tiercel.evaluation.grades.backtest import Backtest, Scenario, TapeDays
from tiercel.evaluation.grades.daily import DailyResults
from tiercel.evaluation.grades.evidence import RunKeeper
from tiercel.evaluation.grades.judge import GradeJudge, judge_for
from tiercel.evaluation.grades.market import MarketFacts, survey
from tiercel.evaluation.grades.statistics import in_r, intervals, over_seeds, paired, summarise, table_of
from tiercel.evaluation.grades.subjects import days_in
from tiercel.evaluation.grades.trades import day_records
from tiercel.evaluation.sweeps.configuration import Configuration, SweptModel
from tiercel.evaluation.sweeps.estimate import Estimate, added_up, forecast
from tiercel.evaluation.sweeps.jobs import Jobs
from tiercel.evaluation.sweeps.options import SweepOptions
from tiercel.evaluation.sweeps.results import Fold, SweepCell, SweepResult
from tiercel.evaluation.sweeps.walk import spans_of
from tiercel.evaluation.workers import Progress, Workers, quiet
from tiercel.kestrel.syntax import Document, Ticket, Using
from tiercel.kestrel.tree import find
from tiercel.record.absence import on_the_tape
from tiercel.record.archive import Origin
from tiercel.record.benchmark import keep_benchmark
from tiercel.record.tries import list_sweep
from tiercel.record.variants import variants_in
from tiercel.store.store import Store

WALK = "walk-forward"


class _Measured(NamedTuple):
    """One configuration over some days. `run_ids` has each seed's, or nothing where its runs are not kept."""

    configuration: Configuration
    seeds: list[DailyResults]
    run_ids: list[list[str]]

    @property
    def daily(self) -> Floats:
        return over_seeds(table_of(self.seeds))


class Sweep:
    """Making one checks everything and calls no model. Then ask for its `estimate`, and `run` it.

    `traders` has the model of each configuration that has one, by its cell's config id.
    """

    def __init__(
        self,
        tape: Tape,
        origin: Origin,
        configurations: Sequence[Configuration],
        traders: Mapping[str, Trader],
        options: SweepOptions,
        benchmark: str | None = None,
    ) -> None:
        self._origin, self._configurations, self._traders = origin, configurations, traders
        self._options, self._benchmark = options, benchmark
        self._capped = any(isinstance(one.trades, SweptModel) and one.trades.meter for one in configurations)
        self._workers, days = self._choose_workers(), TapeDays(tape, days_in(options.over, tape.dates))
        carry, texts = configurations[0].settings.carry, (one.trades for one in configurations)
        history = carry or any(not isinstance(text, Document) or looks_back(text) for text in texts)
        self._backtest = Backtest(days, carry, workers=self._workers, looks_back=history)
        self._spans = spans_of(options.walk, days.dates) if options.walk else []
        if self._spans and (traders or len({one.settings.fill for one in configurations}) > 1):
            message = "`walk=` chooses among plans, under one fill model"
            raise BadInput("bad-setting", message, "Leave out `model=`, and give `fills=` no more than one.")
        has_params = any(one.has_params for one in configurations)
        self._keeps_runs = not self._spans and (options.keep_runs or bool(traders) or not has_params)

    def estimate(self) -> Estimate:
        if not self._keeps_runs:
            spans = [span.train for span in self._spans] * len(self._configurations) + [one.test for one in self._spans]
            spans = spans or [self._backtest.days.dates] * len(self._configurations)
            return added_up(self._options.seeds * (len(spans) if self._backtest.carry else sum(map(len, spans))), 0, [])
        with Store() as store:
            unfinished = self._jobs.unfinished(store)
        forecasts = []
        for cell, trader in self._traders.items():
            lengths = [length for one, days in unfinished if one.profile.cell_config_id == cell for length in days]
            forecasts.append(forecast(trader.model, trader.prompt, trader.rules, lengths))
        return added_up(self._jobs.total, self._jobs.total - len(unfinished), forecasts)

    def run(self, progress: Progress = quiet, announce: Callable[[Estimate], None] = lambda _: None) -> SweepResult:
        """`announce` is told the estimate before anything is spent."""
        announce(estimate := self.estimate())
        if estimate.tokens and estimate.high_dollars != 0 and not (self._options.spend or self._capped):
            cost = "an unknown price" if estimate.dollars is None else f"about ${estimate.dollars:.2f}"
            message = f"this sweep would use about {estimate.tokens:,} tokens, at {cost}"
            raise Refused("unapproved-cost", message, "Add `spend=True`, or a `dollar_cap=` or `token_cap=`.")
        with self._workers, Store() as store:
            keeper, days, folds = RunKeeper(store, self._origin), self._backtest.days, list[Fold]()
            if self._spans:
                measured, folds = self._walk(keeper, progress)
                days = TapeDays(days.tape, [day for span in self._spans for day in span.test])
            elif self._keeps_runs:
                measured = self._kept(self._configurations, self._jobs, keeper, progress)
            else:
                measured = self._unkept(dataclasses.replace(self._backtest, progress=progress))
            if not self._spans:
                self._list_tries(store, days.dates)
            market = survey(days, self._named_symbols(), self._benchmark)
            cells = list(self._cells(measured, days, market, keeper))
        idle = (
            [] if any(cell.traded_days for cell in cells) else ["nothing traded; a run of one configuration says why"]
        )
        notes = [*idle, *market.notes, *days.tape.assumptions, *(f"left out: {one}" for one in days.tape.problems)]
        return SweepResult(identity(cells), estimate.runs, cells, notes, folds)

    @cached_property
    def _jobs(self) -> Jobs:
        return Jobs(self._replicates(self._configurations), self._backtest)

    def _replicates(self, configurations: Sequence[Configuration]) -> list[Configuration]:
        return [one for configuration in configurations for one in configuration.replicates(self._options.seeds)]

    def _named_symbols(self) -> list[str]:
        texts = {one.source: one.trades for one in self._configurations if isinstance(one.trades, Document)}.values()
        named = [symbol for text in texts for one in find(text, Using) for symbol in one.each or [one.exec]]
        return list(filter(None, [*named, *(one.symbol for text in texts for one in find(text, Ticket))]))

    def _choose_workers(self) -> Workers:
        count, ray = self._options.workers, self._options.ray
        if self._capped and (ray or (count or 1) > 1):
            message = "a cap can be kept only while one process makes every call"
            hint = "Leave out `workers=` and `ray=`, or give `spend=True` in place of the cap."
            raise BadInput("bad-setting", message, hint)
        local = any(trader.model.card.endpoint_class == "local" for trader in self._traders.values())
        return Workers(count or (1 if self._capped or local else None), ray)

    def _over(self, dates: Sequence[date]) -> Backtest:
        return dataclasses.replace(self._backtest, days=TapeDays(self._backtest.days.tape, dates))

    def _kept(
        self, configurations: Sequence[Configuration], jobs: Jobs, keeper: RunKeeper, progress: Progress
    ) -> list[_Measured]:
        made, measured = iter(jobs.run(keeper, progress)), []
        for configuration in configurations:
            run_ids, seeds = [next(made) for _ in range(self._options.seeds)], []
            for own in run_ids:
                runs = (bus.Bus(bus.from_bytes(keeper.store.blob(run_id))) for run_id in own)
                checked = (
                    on_the_tape(configuration.trades, runs) if isinstance(configuration.trades, Document) else runs
                )
                seeds.append(DailyResults.of(day for run in checked for day in day_records(run.events)))
            measured.append(_Measured(configuration, seeds, run_ids))
        return measured

    def _unkept(self, backtest: Backtest) -> list[_Measured]:
        """In one pass over the days, with no more kept of a run than its daily results."""
        replicates, count = self._replicates(self._configurations), self._options.seeds
        texts = [one.trades for one in replicates if isinstance(one.trades, Document)]
        scenarios = [
            Scenario(one.settings, backtest.standing(text)) for one, text in zip(replicates, texts, strict=True)
        ]
        # The bus of each file's first run says whether its plans are on the tape at all.
        firsts = {one.source: number for number, one in reversed(list(enumerate(replicates)))}.values()
        runs: dict[int, list[bus.Bus]] = {number: [] for number in firsts}
        for number in firsts:
            scenarios[number] = scenarios[number]._replace(config_id=replicates[number].profile.config_id)
        results = [DailyResults() for _ in scenarios]
        for stretch in backtest.play(scenarios):
            for so_far, played in zip(results, stretch, strict=True):
                so_far.extend(played.results)
            for number, kept in runs.items():
                kept.append(bus.Bus(one for one in stretch[number].run.events if isinstance(one, bus.Refusal)))
        for number, kept in runs.items():
            deque(on_the_tape(texts[number], kept), maxlen=0)
        return [_Measured(one, results[n * count : (n + 1) * count], []) for n, one in enumerate(self._configurations)]

    def _walk(self, keeper: RunKeeper, progress: Progress) -> tuple[list[_Measured], list[Fold]]:
        """Each span starts flat, with its series warm. Only the training spans count as days that were chosen on."""
        count, folds = self._options.seeds, list[Fold]()
        first = self._configurations[0]._replace(source=WALK, values={})
        joined = _Measured(first, [DailyResults() for _ in range(count)], [[] for _ in range(count)])
        for train, test in self._spans:
            best = max(self._unkept(self._over(train)), key=lambda one: one.daily.sum()).configuration
            (tested,) = self._kept([best], Jobs(self._replicates([best]), self._over(test)), keeper, quiet)
            for seed in range(count):
                joined.seeds[seed].extend(tested.seeds[seed])
                joined.seeds[seed].trades += tested.seeds[seed].left_open  # the end of a span ends them
                joined.run_ids[seed] += tested.run_ids[seed]
            spans = {"train_first": train[0], "train_last": train[-1], "test_first": test[0], "test_last": test[-1]}
            folds.append(Fold(**spans, configuration=best.name, values=best.values, test_r=in_r(tested.daily.sum())))
            progress(len(folds), len(self._spans))
        self._list_tries(keeper.store, [folds[0].train_first, folds[-1].train_last])
        return [joined], folds

    def _list_tries(self, store: Store, dates: Sequence[date]) -> None:
        texts = dict.fromkeys(one.trades for one in self._configurations if isinstance(one.trades, Document))
        list_sweep(store, dates, chain.from_iterable(variants_in([text]) for text in texts), compared=len(texts) > 1)

    def _cells(
        self, measured: Sequence[_Measured], days: TapeDays, market: MarketFacts, keeper: RunKeeper
    ) -> Iterator[SweepCell]:
        table, baselines = np.array([one.daily for one in measured]), dict[GradeJudge, tuple[str, Floats]]()
        authors = {one.configuration.profile.cell_config_id: one.configuration.profile for one in measured}
        standing = {key: credentials_of(one).admissibility(days.dates, market.coverage) for key, one in authors.items()}
        judges = [judge_for(one.configuration.profile, one.configuration.settings, [market.corpus]) for one in measured]
        pairs = len(judges) - len(set(judges))  # each judge's first is the rival of its others
        for (configuration, seeds, runs), judge, daily, bounds in zip(
            measured, judges, table, intervals(table), strict=True
        ):
            settings, profile = configuration.settings, configuration.profile
            run_ids = list(map(keeper.keep_together, runs))
            if market.benchmark and self._benchmark:
                for run_id in run_ids:
                    keep_benchmark(keeper.store, run_id, market.benchmark)
            rival = baselines.get(judge) if runs else None
            baselines.setdefault(judge, (configuration.name, daily))
            exact = isinstance(configuration.trades, Document) and settings.fill != EXPECTED
            yield SweepCell(
                **asdict(summarise(seeds, exact, bounds)),
                configuration=configuration.name,
                source=configuration.source,
                values=configuration.values,
                fill=settings.fill,
                judge=judge,
                cell_config_id=profile.cell_config_id,
                run_ids=run_ids,
                versus={rival[0]: paired(daily, rival[1], pairs)} if rival else {},
                admissibility=standing[profile.cell_config_id],
            )
