"""Build a reading from the gathered clauses, refusing whatever contradicts itself."""

from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from tiercel.readback.intent.attachment import NEEDS_CONDITION
from tiercel.readback.intent.clauses import Clause
from tiercel.readback.intent.comparisons import joined
from tiercel.readback.intent.remarks import check_remarks
from tiercel.readback.intent.sentences import gather
from tiercel.readback.intent.tokens import unreadable
from tiercel.readback.reading import (
    Condition,
    Exit,
    Ladder,
    Leg,
    Level,
    Named,
    Number,
    Pricing,
    Reading,
    Reload,
    Repeat,
    Stop,
    Strike,
    TakeProfit,
)

_PRICING = {"price", "peg", "cap", "floor", "escalation", "limited", "bare"}
_TICKET = {"side", "size", "instrument", "strike", "outward", "symbol", "expiry", *_PRICING}
_CLOSING = {"holding", "instrument", "fraction", "count", "total", "share", *_PRICING}
# The facts that each action has a use for. Any other would be dropped, and so is refused.
_USES = {
    "leg": _TICKET | {"spread"},
    "reload": _TICKET,
    "target": _CLOSING | {"level", "way", "neutral", "credit", "fronted"},
    "stop": {"level", "way", "trailing", "instrument", "price", "fronted"},
    "exit": _CLOSING | {"condition"},
    "cancellation": {"condition"},
    "ladder": {"ladder", "way"},
    "repeat": {"times", "after"},
    "arm": {"plan"},
}


def read(text: str) -> Reading:
    """What the text says, with the rest left at the defaults. Raises `Refused` unless every word is placed."""
    try:
        plan, actions = gather(text)
    except RecursionError:
        raise unreadable("it is too involved") from None
    # "Exits:" alone is a heading.
    actions = [action for action in actions if action.words.lower() != "exits" or action.conditions or action.facts]
    for action in actions:
        _check(action)
        plan.facts += [(key, value) for key, value in action.facts if key in ("symbol", "expiry")]
    legs = _legs(_of(actions, "leg"))
    if not legs:
        raise plan.refusal("has no order to buy or sell")
    if plan.all("budget") and plan.all("budget_dollars"):
        raise plan.refusal("gives the budget twice")
    repeats = Clause("repeat", plan.words, [fact for action in _of(actions, "repeat") for fact in action.facts])
    stops = [action for action in actions if _is_stop(action, legs[0])]
    reading = Reading(
        legs=tuple(legs),
        trigger=_trigger(plan, _of(actions, "leg")),
        budget=plan.one("budget"),
        budget_dollars=plan.one("budget_dollars"),
        reloads=tuple(Reload(_condition(action), _leg(action, legs[0])) for action in _of(actions, "reload")),
        ladders=tuple(_ladder(action, legs[0]) for action in _of(actions, "ladder")),
        take_profits=_targets([action for action in _of(actions, "target") if action not in stops], legs),
        stops=tuple(_stop(action, legs) for action in stops),
        exits=tuple(_exit(action, legs) for action in _of(actions, "exit")),
        invalidations=tuple(map(_condition, _of(actions, "invalidation"))),
        cancellations=tuple(map(_condition, _of(actions, "cancellation"))),
        repeat=Repeat(repeats.one("times"), repeats.one("after")) if _of(actions, "repeat") else None,
        arms=tuple(action.one("plan") for action in _of(actions, "arm")),
        regime=tuple(dict.fromkeys(plan.all("regime"))),
        ttl=plan.one("ttl"),
        symbol=plan.one("symbol"),
        expiry=plan.one("expiry"),
        priority=plan.one("priority"),
        book=plan.one("book"),
    )
    check_remarks(plan, reading)
    return reading


def _of(actions: list[Clause], kind: str) -> list[Clause]:
    return [action for action in actions if action.kind == kind]


def _check(action: Clause) -> None:
    for key, _ in action.facts:
        if key not in _USES.get(action.kind, ()):
            raise action.refusal(f"cannot have a {key.replace('_', ' ')}")
    if action.kind in NEEDS_CONDITION and not action.conditions and not action.all("condition"):
        raise action.refusal("does not say when")


def _condition(action: Clause) -> Condition:
    return joined("and", *action.conditions, *action.all("condition"))


def _trigger(plan: Clause, legs: list[Clause]) -> Condition | None:
    governed = [leg for leg in legs if leg.conditions]
    if len({tuple(leg.conditions) for leg in governed}) > 1:
        raise governed[1].refusal("has a trigger of its own, and a plan has one")
    conditions = plan.conditions + (governed[0].conditions if governed else [])
    if conditions and any(word in plan.words.lower() for word in ("no trigger", "no condition", "unconditionally")):
        raise plan.refusal("has a trigger and says that it has none")
    return joined("and", *dict.fromkeys(conditions)) if conditions else None


def _pricing(action: Clause) -> Pricing:
    price = action.one("price")
    if action.one("limited") and (price == Named("market") or (action.kind == "exit" and price is None)):
        raise action.refusal("is a limit order with no limit")
    escalations = tuple(action.all("escalation")) or None
    return Pricing(price, action.one("peg"), action.one("cap"), action.one("floor"), escalations)


def _strike(action: Clause, instrument: str, earlier: Leg | None) -> Strike | None:
    strikes = {_placed(action, said, instrument, earlier) for said in action.all("strike")}
    if len(strikes) > 1:
        raise action.refusal("gives the strike two values")
    return strikes.pop() if strikes else None


def _placed(action: Clause, said: tuple[Any, Decimal], instrument: str, earlier: Leg | None) -> Strike:
    way, value = said
    if instrument == "shares":
        raise action.refusal("has a strike, and neither calls nor puts")
    if way in ("price", "delta"):
        return Strike(way, value)
    outward = 1 if instrument == "call" else -1
    steps = value * {"out": outward, "further": outward, "in": -outward, "above": 1, "higher": 1}.get(way, -1)
    if way in ("higher", "lower", "further") and earlier:
        if not earlier.strike or earlier.strike.by != "steps":
            raise action.refusal("counts strikes from one that is not counted from the money")
        steps += earlier.strike.value
    return Strike("steps", steps + 0)


def _leg(action: Clause, earlier: Leg | None) -> Leg:
    side = action.one("side", "same")
    if side == "same":
        if earlier is None:
            raise action.refusal("does not say whether to buy or sell")
        side = earlier.side
    inherits = earlier and (action.kind == "reload" or action.all("strike"))
    instrument = action.one("instrument", earlier.instrument if earlier and inherits else "shares")
    strike = _strike(action, instrument, earlier)
    if earlier and action.kind == "reload" and instrument == earlier.instrument:
        strike = strike or earlier.strike
    if outward := action.one("outward"):
        outward *= 1 if instrument == "call" else -1
        if not strike or strike.by != "steps" or strike.value * outward <= 0:
            raise action.refusal("does not say how many strikes out of the money, or into it")
    return Leg(side, action.one("size"), instrument, strike, _pricing(action))


def _legs(actions: list[Clause]) -> list[Leg]:
    legs: list[Leg] = []
    for action in actions:
        leg = _leg(action, legs[-1] if legs else None)
        if action.one("instrument") == "straddle":
            if leg.strike and leg.strike.by != "price" and leg.strike.value:
                raise action.refusal("is a straddle with no one strike")
            leg = replace(leg, strike=leg.strike or Strike("steps", Decimal(0)))
            legs += [replace(leg, instrument="call"), replace(leg, instrument="put")]
        elif action.all("spread"):
            if leg.strike or leg.instrument == "shares" or leg.pricing != Pricing():
                raise action.refusal("needs each leg stated by itself")
            near, far = sorted(action.one("spread"), reverse=leg.instrument == "put")
            other = "sell" if leg.side == "buy" else "buy"
            legs += [replace(leg, strike=Strike("price", near)), replace(leg, side=other, strike=Strike("price", far))]
        else:
            legs.append(leg)
    return legs


def _gains(action: Clause, entry: Leg) -> set[bool]:
    """For each word of direction in the clause, whether it lies in the position's favour."""
    long = entry.side == "buy"
    meanings = {"up": long, "down": not long, "peak": not long, "gain": True, "loss": False}
    return {meanings[way] for way in action.all("way") if way != "either"}


def _is_stop(action: Clause, entry: Leg) -> bool:
    """A close at a loss is a stop: "get out if it drops 1%"."""
    closes = action.kind == "target" and bool(action.one("neutral") or action.one("holding"))
    return action.kind == "stop" or (closes and _gains(action, entry) == {False} and "profit" not in action.words)


def _level(action: Clause, entry: Leg, gain: bool) -> Level:
    level: Level = action.one("level")
    gains, limit = _gains(action, entry), entry.pricing.price
    if level.by == "price" and isinstance(limit, Number) and entry.instrument == "shares":
        gains.add((level.value > limit.value) == (entry.side == "buy"))
    if level.by != "multiple" and gains - {gain}:
        raise action.refusal("is on the wrong side of the entry")
    return level


def _fraction(action: Clause, legs: list[Leg], left: Decimal) -> Decimal:
    """The share that a closing clause takes, once what it says of the position is found true."""
    if action.one("holding") not in (None, *(leg.side for leg in legs)):
        raise action.refusal("closes a position on the other side")
    if action.one("instrument") and {action.one("instrument")} != {leg.instrument for leg in legs}:
        raise action.refusal("names something other than the position")
    if action.one("total") not in (None, legs[0].size):
        raise action.refusal("miscounts the position")
    shares = {*action.all("fraction"), *(count / legs[0].size for count in action.all("count") if legs[0].size)}
    shares |= {left if share == "rest" else Decimal(1) for share in action.all("share")}
    if len(shares) > 1 or not all(0 < share <= 1 for share in shares):
        raise action.refusal("does not close one share of the position")
    return shares.pop() if shares else Decimal(1)


def _targets(actions: list[Clause], legs: list[Leg]) -> tuple[TakeProfit, ...]:
    targets: list[TakeProfit] = []
    for action in actions:
        level = _level(action, legs[0], gain=True)
        if (
            action.one("neutral")
            and level.by != "multiple"
            and not action.all("way")
            and not action.all("fraction") + action.all("share")
        ):
            raise action.refusal("may be a target or a stop")
        if action.one("credit") and legs[0].side == "buy" and len(legs) == 1:
            raise action.refusal("speaks of a credit, and the position only buys")
        if "rest" in action.all("share") and not targets:
            raise action.refusal("takes the rest, and no target comes before it")
        left = 1 - sum((target.fraction for target in targets), Decimal(0))
        targets.append(TakeProfit(level, _fraction(action, legs, left), _pricing(action)))
    return tuple(targets)


def _stop(action: Clause, legs: list[Leg]) -> Stop:
    if _fraction(action, legs, Decimal(1)) != 1 or _pricing(action) not in (Pricing(), Pricing(Named("market"))):
        raise action.refusal("is a stop, which closes everything at market")
    level, trailing = _level(action, legs[0], gain=False), action.one("trailing", "peak" in action.all("way"))
    # No stop rests at a price of cents, and none trails by a price.
    if level.by == "price" and (level.value < 1 or (trailing and " at " not in action.words)):
        level = Level("offset", level.value)
    return Stop(level, trailing)


def _exit(action: Clause, legs: list[Leg]) -> Exit:
    if _fraction(action, legs, Decimal(1)) != 1:
        raise action.refusal("is an exit, which closes everything")
    return Exit(_condition(action), _pricing(action))


def _ladder(action: Clause, entry: Leg) -> Ladder:
    if True in _gains(action, entry):
        raise action.refusal("adds at better prices, and a ladder adds at worse ones")
    ladder: Ladder = action.one("ladder")
    return ladder
