"""A reading as a list of normalised facts, and those facts as a structure for the gate."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from tiercel.readback.reading import Condition, Leg, Level, Pricing, Reading, TakeProfit
from tiercel.readback.spelling import Speller, digits, duration, number, terms_of
from tiercel.trust.structure import Quantity, Relation, Structure, build

# An intent need not state these. Every other kind of fact it must.
OPTIONAL = ("ttl", "symbol", "expiry", "regime", "priority", "book")

_LEVELS = {"multiple": "{}x", "percent": "{}% from the entry", "offset": "${} from the entry", "price": "the price {}"}
_HUNDREDTH, _THIRD = Decimal("0.01"), Decimal("0.33")


class Fact(NamedTuple):
    """Any one of the `spellings` will do. An intent has only those `details` that it states."""

    kind: str
    spellings: Sequence[str]
    details: dict[str, str]
    leg: Leg | None = None


def facts(reading: Reading, speller: Speller, r_usd: Decimal) -> Iterator[Fact]:
    for leg in reading.legs:
        yield Fact("entry", [order(leg)], _pricing(leg.pricing, speller), leg)
    yield Fact("trigger", speller.spellings(reading.trigger) if reading.trigger else ["at once"], {})
    dollars = reading.budget_dollars
    budgets = dict.fromkeys((reading.budget, None if dollars is None else dollars / r_usd))
    yield from (Fact("budget", [f"{digits(budget)}R"], {}) for budget in budgets if budget is not None)
    yield from _additions(reading, speller)
    yield from _exits(reading, speller)
    for axis, tag in reading.regime:
        yield Fact("regime", [tag.lower()], {"axis": axis.lower()} if axis else {})
    ttl, priority = reading.ttl and number(reading.ttl), None if reading.priority is None else str(reading.priority)
    symbol, expiry = reading.symbol and reading.symbol.upper(), reading.expiry and reading.expiry.lower()
    said = {"ttl": ttl, "symbol": symbol, "expiry": expiry, "priority": priority, "book": reading.book}
    yield from (Fact(kind, [value], {}) for kind, value in said.items() if value)


def structure(case_id: str, settled: Sequence[Fact], source: str) -> Structure:
    """Each fact has one spelling by now."""
    quantities, relations = [Quantity("plan")], []
    for index, fact in enumerate(settled):
        name = f"{fact.kind} {index}"
        quantities.append(Quantity(name, fact.spellings[0], fact.kind, source=source))
        relations.append(Relation(fact.kind, ("plan", name), source=source))
        for detail, value in fact.details.items():
            quantities.append(Quantity(f"{name} {detail}", value, detail, source=source))
            relations.append(Relation(detail, (name, f"{name} {detail}"), source=source))
    return build(case_id, quantities, relations, "plan")


def amount(leg: Leg) -> str:
    noun = leg.instrument.removesuffix("s")
    return f"{digits(leg.size)} {noun}{'' if leg.size == 1 else 's'}"


def strike(leg: Leg) -> str:
    if leg.strike is None:
        return "" if leg.instrument == "shares" else " with no strike"
    value = leg.strike.value
    if leg.strike.by != "steps":
        return f" at {digits(value)} delta" if leg.strike.by == "delta" else f" at the {digits(value)} strike"
    steps = f"{digits(abs(value))} strike{'' if abs(value) == 1 else 's'}"
    return f" {steps} {'above' if value > 0 else 'below'} the money" if value else " at the money"


def order(leg: Leg) -> str:
    return f"{leg.side} {amount(leg)}{strike(leg)}"


def _additions(reading: Reading, speller: Speller) -> Iterator[Fact]:
    for reload in reading.reloads:
        spellings = [f"{order(reload.leg)} when {each}" for each in speller.spellings(reload.condition)]
        yield Fact("reload", spellings, _pricing(reload.leg.pricing, speller))
    for ladder in reading.ladders:
        yield Fact("ladder", [f"{ladder.size}x the entry every {number(ladder.step)}, up to {ladder.rungs} times"], {})
    if repeat := reading.repeat:
        pause = {} if repeat.after is None else {"pause": duration(repeat.after)}
        yield Fact("repeat", ["without limit" if repeat.times is None else f"{repeat.times} more times"], pause)
    yield from (Fact("plan to arm", [name], {}) for name in reading.arms)


def _exits(reading: Reading, speller: Speller) -> Iterator[Fact]:
    only_buys = all(leg.side == "buy" for leg in reading.legs)
    yield from _take_profits(reading.take_profits, only_buys, speller)
    for stop in reading.stops:
        yield Fact("stop", [f"{'trailing ' if stop.trailing else ''}at {_level(stop.level)}"], {})
    for exit_ in reading.exits:
        yield from _each("exit", exit_.condition, speller, _pricing(exit_.pricing, speller))
    for kind, conditions in (("invalidation", reading.invalidations), ("cancellation", reading.cancellations)):
        for condition in conditions:
            yield from _each(kind, condition, speller, {})


def _each(kind: str, condition: Condition, speller: Speller, details: dict[str, str]) -> Iterator[Fact]:
    return (Fact(kind, speller.spellings(term), details) for term in terms_of(condition, "or"))


def _take_profits(targets: Sequence[TakeProfit], only_buys: bool, speller: Speller) -> Iterator[Fact]:
    levels = [
        Level("multiple", 1 + each.level.value / 100) if only_buys and each.level.by == "percent" else each.level
        for each in targets
    ]
    places = list(range(len(targets)))
    if len({level.by for level in levels}) == 1:
        places.sort(key=lambda place: levels[place].value, reverse=levels[0].by == "price" and not only_buys)
    takes_all = _whole([each.fraction for each in targets])
    for place in places:
        fraction = digits(targets[place].fraction.quantize(_HUNDREDTH))
        share = "all that is left" if takes_all and place == places[-1] else f"{fraction} of the position"
        yield Fact("target", [f"{share} at {_level(levels[place])}"], _pricing(targets[place].pricing, speller))


def _whole(fractions: list[Decimal]) -> bool:
    """Three times 0.33 is all, since no decimal is a third. 0.99 is not."""
    rounded = [fraction.quantize(_HUNDREDTH) for fraction in fractions]
    return max(sum(fractions), sum(rounded)) >= 1 - _HUNDREDTH * (_THIRD in rounded)


def _level(level: Level) -> str:
    return _LEVELS[level.by].format(digits(level.value))


def _pricing(pricing: Pricing, speller: Speller) -> dict[str, str]:
    prices = {"price": pricing.price, "cap": pricing.cap, "floor": pricing.floor}
    details = {name: speller.term(price) for name, price in prices.items() if price is not None}
    if pricing.peg is not None:
        details["peg"] = "on" if pricing.peg else "off"
    if pricing.escalations:
        steps = sorted(pricing.escalations, key=lambda step: step[1])
        details["escalation"] = ", ".join(f"to {speller.term(price)} after {duration(after)}" for price, after in steps)
    if pricing.cancel_if is not None:
        details["cancel-if"] = speller.spellings(pricing.cancel_if)[0]
    return details
