"""What each PLAN, AMEND, CLOSE and STAND-DOWN will do, in plain English, with its worst case."""

from collections.abc import Iterator
from decimal import Decimal
from typing import assert_never

from msgspec import Struct

from tiercel.kestrel.arming import starts_unarmed
from tiercel.kestrel.syntax import Document, Plan
from tiercel.readback import consequences, english
from tiercel.readback.consequences import money
from tiercel.readback.context import Context
from tiercel.readback.futility import futility
from tiercel.readback.orders import amount, resolved, strike
from tiercel.readback.plan import Subject, subjects
from tiercel.readback.reading import Amend, Close, Derived, Leg, Level, Named, Reading, StandDown, Stop, TakeProfit
from tiercel.readback.spelling import digits, number, parts

_GAINS = {
    "bullish": "It gains if the price rises.",
    "bearish": "It gains if the price falls.",
    "neutral": "It gains if the price stays in a range.",
    "volatile": "It gains on a large move either way.",
}
_OF_THE_ENTRY = ("basis", "fills.avg_px", "risk")
_SPANS = {"life": "in all", "trade": "on each trade", "day": "each day"}


class Explanation(Struct, frozen=True):
    """`plan` is a plan's name, or such as `CLOSE name`. `warning` says why it cannot do what it seems to."""

    plan: str
    steps: list[str]
    worst_case: str
    warning: str | None = None

    def lines(self) -> list[str]:
        warning = [f"Warning: {self.warning}."] if self.warning else []
        return [self.plan, *(f"  {line}" for line in (*self.steps, f"Worst case: {self.worst_case}", *warning))]


def explain(document: Document, context: Context, *, show_r: bool = True) -> list[Explanation]:
    """`show_r` gives a budget in dollars too."""
    waiting = starts_unarmed(document.all(Plan))
    explanations = []
    for one in subjects(document, context):
        steps = ["It waits until another plan arms it."] * (one.label in waiting) + list(_steps(one.reading))
        worst = " ".join(_worst_case(one, context, show_r))
        explanations.append(Explanation(one.label, steps, worst, futility(one, context)))
    return explanations


def _steps(plan: Reading) -> Iterator[str]:
    match plan.manages:
        case Close(name, fraction, pricing):
            whose = f"plan {name}" if name else "every plan"
            yield f"Cancel the entries of {whose}, and close {english.share(fraction)} {english.pricing(pricing)}."
        case Amend(name, removed):
            kinds = {"targets": plan.take_profits, "stops": plan.stops, "exits": plan.exits}
            yield from (f"Take away all {kind} of plan {name}." for kind in removed)
            if replaced := [kind for kind, given in kinds.items() if given]:
                yield f"Replace the {' and '.join(replaced)} of plan {name} with these."
            yield from _exits(plan)
        case StandDown(name):
            yield f"Disarm {name or 'every plan'}, and cancel unfilled entries. What is held keeps its exits."
        case None:
            yield from _entry(plan)
            yield from _additions(plan)
            yield from _exits(plan)
            yield from _ending(plan)
        case _:
            assert_never(plan.manages)


def _order(leg: Leg, plan: Reading) -> str:
    symbol = leg.symbol or plan.symbol
    what = amount(leg, english.term, (f" of {symbol}" if symbol else "") + strike(leg))
    if not leg.pricing.price:
        return f"{leg.side} {what}"
    in_money = not isinstance(leg.size, Decimal) and leg.size.by in ("worth", "risk")
    return f"{leg.side} {what}{' at the limit price' * in_money}, {english.pricing(leg.pricing)}"


def _entry(plan: Reading) -> Iterator[str]:
    if plan.each is not None:
        yield f"One copy runs for {'each of ' + ', '.join(plan.each) if plan.each else 'every symbol'}."
    if plan.signal and {leg.symbol or plan.symbol for leg in plan.legs} != {plan.signal}:
        yield f"It watches {plan.signal}: a condition or level that names no symbol is about {plan.signal}."
    if plan.session:
        yield f"Its day runs from {number(plan.session[0])} to {number(plan.session[1])} in {plan.session[2]}."
    for gate in plan.regime:
        meaning = f"which is when {english.condition(gate.when)}" if gate.when else "which this text does not define"
        yield f"It fires only while the {gate.axis} regime is {gate.tag}, {meaning}."
    first, *others = (_order(leg, plan) for leg in resolved(plan.legs))
    yield f"When {english.condition(plan.trigger)}, {first}." if plan.trigger else f"At once, {first}."
    yield from (f"Also {order}." for order in others)
    if plan.net:
        yield f"The legs go as one order, {english.pricing(plan.net)}."
    if any(leg.strike for leg in (*plan.legs, *(reload.leg for reload in plan.reloads))):
        yield f"The options expire {english.expiry(plan.expiry)}."
    if len(found := consequences.directions(plan)) == 1 and len({leg.symbol or plan.symbol for leg in plan.legs}) == 1:
        yield _GAINS[found.pop()]


def _additions(plan: Reading) -> Iterator[str]:
    for reload in plan.reloads:
        yield f"After that, when {english.condition(reload.condition)}, add once: {_order(reload.leg, plan)}."
    for ladder in plan.ladders:
        size = "the first order again" if ladder.size == 1 else f"{ladder.size} times the first order"
        yield f"Rest {size} at every {english.distance(ladder.step)} against the position, up to {ladder.rungs} times."
    if plan.rebalance:
        yield f"Whenever {english.condition(plan.rebalance)}, work the size out again and trade the difference."
    yield from (f"On the first fill, arm plan {name}." for name in plan.arms)
    if plan.assign:
        yield f"If the put expires in the money, plan {plan.assign} takes the shares."


def _exits(plan: Reading) -> Iterator[str]:
    yield from (_target(one, plan) for one in plan.take_profits)
    yield from map(_stop, plan.stops)
    for one in plan.exits:
        yield f"When {english.condition(one.condition)}, close everything {english.pricing(one.pricing)}."


def _level(level: Level | Derived, way: str, trailing: bool = False) -> str:
    if isinstance(level, Derived):
        is_frozen = not trailing and any(one.name not in _OF_THE_ENTRY for one in parts(level, Named))
        value = english.term(level.value) + ", read once, when it is set" * is_frozen
        return f"a {way} of {value}" if level.distance else value
    return {
        "multiple": "{1} times the entry price",
        "percent": "a {0} of {1}%",
        "offset": "a {0} of ${1} on the price",
        "price": "a price of {1}",
        "result": "a {0} of {1}R",
    }[level.by].format(way, digits(level.value))


def _target(target: TakeProfit, plan: Reading) -> str:
    level = _level(target.level, "gain")
    if isinstance(target.level, Level) and target.level.by == "multiple" and {one.side for one in plan.legs} != {"buy"}:
        level += f" (for a short or a credit, the entry price over {digits(target.level.value)})"
    priced = f", {english.pricing(target.pricing)}" if target.pricing.price else ""
    return f"Take profit on {english.share(target.fraction)} at {level}{priced}."


def _stop(stop: Stop) -> str:
    held = f", once that has held for {english.duration(stop.held)}" if stop.held else ""
    return f"Stop out at {_level(stop.level, 'loss', stop.trailing)}{held}." + " The stop trails." * stop.trailing


def _ending(plan: Reading) -> Iterator[str]:
    if not (plan.stops or plan.exits):
        yield "It has no stop and no exit, so nothing closes a losing position."
    yield from (f"Cancel unfilled entries while {english.condition(one)}." for one in plan.cancellations)
    yield from (
        f"Once {english.condition(one)}, open nothing more, and keep what is held." for one in plan.invalidations
    )
    if repeat := plan.repeat:
        times = (
            "without limit" if repeat.times is None else f"up to {repeat.times} more time{'s' * (repeat.times != 1)}"
        )
        pause = f", after {english.duration(repeat.after)}" if repeat.after else ""
        yield f"Once flat it arms again{pause}, {times}{', at most once a day' * repeat.daily}."
    if plan.book:
        yield f"It counts against book {plan.book} too."
    if plan.priority:
        yield f"Among plans that fire together, its priority is {plan.priority}."
    if plan.ttl is None or plan.ttl == "none":
        yield "It has no time limit."
    else:
        relative = f"{english.duration(plan.ttl.value)} after it is armed"
        yield f"It stops opening {f'at {number(plan.ttl)}' if plan.ttl.unit == 'clock' else relative}."


def _worst_case(subject: Subject, context: Context, show_r: bool) -> Iterator[str]:
    plan, budget = subject.reading, subject.reading.budget
    if budget is None:
        yield "it opens nothing, and the plan's budget still holds."
        return
    dollars = consequences.dollars_of(budget, context.r_usd)
    size = digits(budget.amount) + ("% of the equity" if dollars is None else "R")
    size += f" ({money(dollars)})" if dollars is not None and show_r else ""
    yield f"its budget of {size} {_SPANS[budget.per]}{', for each symbol' * (plan.each is not None)}."
    estimate, written = context.estimates.get(subject.label), consequences.written_loss(plan)
    if estimate and estimate.worst_case is not None:
        yield f"At present prices its entry can lose {money(estimate.worst_case)}."
    elif written is not None:
        yield f"At its limit prices a trade can lose {money(written)} before fees."
    yield from _caveats(plan, written, dollars)


def _caveats(plan: Reading, written: Decimal | None, budget: Decimal | None) -> Iterator[str]:
    outrights = {leg.side for leg in plan.legs if leg.instrument == "shares"}
    if "sell" in outrights:
        yield "It is short, so a gap past the stop can lose more, without limit."
    elif outrights and plan.stops:
        yield "If the owner counts risk only to the stop, a gap past it can lose more."
    elif written is not None and budget is not None and written > budget:
        yield "That is more than the budget, so the order will be refused."
