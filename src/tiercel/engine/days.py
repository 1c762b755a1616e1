"""What happens to plans before a session's first event and after its last."""

from collections.abc import Sequence
from datetime import timedelta
from operator import attrgetter

from msgspec.structs import replace

from tiercel.base.fixed import SCALE, to_decimal
from tiercel.domain.account import Holdings
from tiercel.domain.actions import CorporateAction, undeclared_split
from tiercel.domain.risk import underlying_of
from tiercel.engine import bus
from tiercel.engine.context import EngineContext
from tiercel.engine.drivers.tripwire import Actor
from tiercel.engine.execution import auctions, corporate_actions, settlement
from tiercel.engine.plans.plan import DORMANT, LivePlan
from tiercel.engine.plans.round import Round
from tiercel.engine.scheduler import Scheduler

_HAS_OPTIONS = attrgetter("program.has_options")


def begin(
    context: EngineContext,
    scheduler: Scheduler,
    actions: Sequence[CorporateAction],
    suspected: Sequence[CorporateAction],
) -> list[Actor]:
    """The market is already in today's terms. Gives the actors that must see the day's first event."""
    plans = scheduler.plans
    for plan in plans if actions or suspected else filter(_HAS_OPTIONS, plans):
        if plan.program.has_options:
            settlement.expire_options(context, plan, context.market.hours.date - timedelta(days=1))
        for suspect in suspected:
            if any(underlying_of(one.instrument) == suspect.symbol for one in plan.holdings.held):
                raise undeclared_split(suspect, f"the position of {plan.name}")
        for action in actions:
            corporate_actions.apply(context, plan, action)
    for budget in scheduler.organisation.pods.values():
        budget.halted = None
    due: list[Actor] = [plan for plan in plans if plan.begin_day()]
    for plan in [plan for plan in plans if not plan.round and plan.finished]:
        scheduler.outcomes[plan.name] = _outcome(context, plan, scheduler.outcomes.get(plan.name))
        scheduler.retire(plan)
        scheduler.find_listeners()
    if started := scheduler.directory.begin_day():
        scheduler.find_listeners()
    scheduler.settling_on_open = [plan for plan in plans if plan.program.has_options and _awaits_open(context, plan)]
    if wakes := scheduler.wakes.values():
        for wake in wakes:
            wake.begin_day()
        scheduler.set_clock()
    if not (due := [*due, *started, *context.dirty, *scheduler.axes.values(), *scheduler.organisation.limits, *wakes]):
        return due
    context.dirty.clear()
    return [actor for actor in dict.fromkeys(due) if not (isinstance(actor, LivePlan) and actor.finished)]


def can_be_skipped(context: EngineContext, scheduler: Scheduler) -> bool:
    """Whether `begin` and `end` would only mark what is held, on a day like the last on which no wire trips."""
    if context.dirty or scheduler.wakes or scheduler.organisation.limits:
        return False
    if any(scope.by_day for axis in scheduler.axes.values() for scope in axis.scopes.values()):
        return False
    return not any(plan.finished or plan.needs_each_day for plan in scheduler.plans)


def end(context: EngineContext, scheduler: Scheduler, last: bool, tape: str) -> None:
    """Positions and orders are kept overnight, unless it is the `last` day."""
    plans, hours = scheduler.plans, context.market.hours
    for plan in plans:
        if plan.orders.live:
            _close_orders(context, plan)
        if plan.round:
            plan.round.excursions.stop(including_now=True)
    for plan in filter(_HAS_OPTIONS, plans):
        settlement.expire_options(context, plan, hours.date)
    outcomes = dict(scheduler.outcomes) if last else {}
    for plan in plans:
        if plan.round and plan.program.has_options:
            _count_stale_marks(context, plan.round, plan.holdings)
        if last:
            _wind_up(context, plan)
        outcomes[plan.name] = _outcome(context, plan, outcomes.get(plan.name) or scheduler.outcomes.get(plan.name))
    for name, lack in scheduler.directory.absent.items() if last else ():
        context.emit(bus.Refusal(context.now, name, lack.code, f"not armed: {lack.reason}", lack.fix))
    for outcome in outcomes.values():
        context.emit(outcome if outcome.ts == context.now else replace(outcome, ts=context.now))
    account = context.account
    context.emit(bus.Closed(context.now, hours.date, tape, account.result(context.market.book), account.capital))


def _awaits_open(context: EngineContext, plan: LivePlan) -> bool:
    """Such options stopped trading at yesterday's close."""
    if due := settlement.due_on_open(context, plan):
        plan.awaits_open = True
        settlement.cancel_orders(plan, due, "the options have stopped trading")
    return bool(due)


def _close_orders(context: EngineContext, plan: LivePlan) -> None:
    lapsed = plan.disarmed or plan.lapsed
    plan.expire()
    if (not context.brokered and auctions.close(context, plan)) or lapsed != (plan.disarmed or plan.lapsed):
        plan.orders.confirm_cancels(lambda order: order.timed_out)
        plan.settle()
        context.dirty.add(plan)


def _wind_up(context: EngineContext, plan: LivePlan) -> None:
    log, round_ = plan.log, plan.round
    if round_ and round_.exits.closing_out and not plan.holdings.flat:
        held = ", ".join(one.symbol for one in plan.holdings.held)
        met = any(order.met for order in plan.orders.live if not order.opens)
        log.remark(f"its exit {'was not filled' if met else 'never met a price'}, so {held} is still held")
    settlement.cancel_orders(plan, None, "the close")
    settlement.mark(context, plan, [*plan.holdings.held, *plan.holdings.leftovers])
    plan.settle()
    if log.lack and not plan.rounds:
        log.refuse(log.lack.prefixed("never fired: at its last chance, "))


def _count_stale_marks(context: EngineContext, round_: Round, holdings: Holdings) -> None:
    for position in holdings.held:
        if (book := context.market.book(position.symbol)) and book.ts < context.market.hours.open:
            sessions, since = round_.stale.get(position.symbol) or (0, settlement.last_price_date(context, book.ts))
            round_.stale[position.symbol] = sessions + 1, since


def _outcome(context: EngineContext, plan: LivePlan, earlier: bus.Outcome | None) -> bus.Outcome:
    """`earlier` is what the plans that it replaced came to."""
    result, budget = plan.holdings.result(context.market.book), plan.source.budget
    plan.count_overshoot(result)
    if plan.source.percent:
        budget = round(to_decimal((plan.limits.own.amount or 0) * SCALE // context.one_r), 4)
    reason, rounds, overshoot = "" if plan.has_traded else _why_no_trade(context, plan), plan.rounds, plan.overshoot
    if earlier:
        result, rounds, overshoot = result + earlier.result, rounds + earlier.fired, max(overshoot, earlier.overshoot)
        reason = earlier.reason and reason
    return bus.Outcome(context.now, plan.name, budget, result, rounds, reason, overshoot)


def _why_no_trade(context: EngineContext, plan: LivePlan) -> str:
    when, ended, log = plan.program.when, plan.disarmed or plan.lapsed, plan.log
    until = f" before it was disarmed ({ended})" if ended else ""
    if log.refusal:
        return f"refused: {log.refusal.reason}"
    if plan.rounds:
        if not context.settings.carry and any(
            one.price and one.price.pricing.on == "open" for one in plan.program.tickets
        ):
            return "its entry is for the next session's open, and each day is run afresh. Run with `carry=True`"
        return f"it fired, and its entry went unfilled until {log.last_cancel or 'now'}"
    if plan.stage is DORMANT:
        return "no shares were assigned to it" if plan.takes_delivery else "the plan that would arm it never filled"
    if plan.gated:
        gate = ", ".join(f"{axis}: {tag}" for axis, tag in plan.source.regime)
        return f"it could have fired, but never in the regime {{{gate}}}{until}"
    if not plan.asked and ended:
        return f"it was disarmed before it could fire ({ended})"
    if log.lack:
        return f"it is waiting: {log.lack.reason}"
    if when is None:
        return "no event came while it was armed"
    never = "true" if plan.known else f"known, as {_too_little_history(context, plan.program.days_needed)}"
    return f"`{when.text}` was never {never}{until}"


def _too_little_history(context: EngineContext, needed: int) -> str:
    if needed < 2:
        return "a series in it had too little history"
    # Days that are run afresh share one reason, which a count of each one's own past would split up.
    lacking = needed - len(context.market.evaluator.history.days) if context.settings.carry else 0
    return f"it needs at least {needed} days of history" + f", and the tape lacks {lacking} of them" * (lacking > 0)
