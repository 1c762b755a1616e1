"""The results that a trader can ask for without stating them."""

from collections.abc import Callable
from fractions import Fraction

from tiercel.solver.english.first.bills import ADJUSTMENTS, final_price
from tiercel.solver.english.first.names import QUOTE
from tiercel.solver.english.first.terms import bare_stop_condition
from tiercel.solver.english.first.world import (
    TWO,
    Trade,
    World,
    add,
    divide,
    is_lot,
    is_person,
    moved,
    multiply,
    subtract,
)
from tiercel.solver.english.problem import Condition, Expression, Given, Operation

_MARKET_TERMS = (QUOTE, "position", "stop_price", "distance", "target", "call_strike", "put_strike")


def _term(world: World, name: str) -> Expression | None:
    return world.value("", name) if world.has(name) else None


def _first(world: World, what: str, *candidates: Expression | None) -> Expression:
    for candidate in candidates:
        if candidate is not None:
            return candidate
    raise world.refuse(f"the text does not give {what}")


def _trades(world: World, buying: bool) -> list[Trade]:
    return [trade for trade in world.trades if trade.buying == buying]


def _only(world: World, buying: bool) -> Trade | None:
    trades = _trades(world, buying)
    return trades[0] if len(trades) == 1 else None


def _held_size(world: World) -> Expression | None:
    bought, held = _only(world, True), [key for key in world.stated if key[0] and is_lot(key[1])]
    if bought and bought.each is None and not is_lot(bought.item.thing):
        raise world.refuse("the purchase may be no part of the trade")
    if world.has("position") or bought:
        return bought.item.amount if bought and not world.has("position") else world.value("", "position")
    world.traders |= {owner for owner, _ in held if is_person(owner)}
    return world.history(*held[0])[0 if world.trades else -1] if len(held) == 1 else None


def size(world: World) -> Expression:
    held = _held_size(world)
    sold = _only(world, False)
    if sold and held is not None and sold.item.amount != held:
        world.conditions.append(Condition(held, "equals", sold.item.amount))
    return _first(world, "the size", held)


def entry(world: World) -> Expression:
    bought = _only(world, True)
    quote = world.history("", QUOTE)[0] if world.has(QUOTE) else None
    return _first(world, "the entry price", _term(world, "entry"), bought.each if bought else None, quote)


def _exit(world: World, stopped: bool = False) -> Expression:
    sold, quote = _only(world, False), _term(world, QUOTE)
    if quote == entry(world):
        quote = None
    planned = None if stopped else _term(world, "target")
    stop = _stop_price(world) if stopped and world.has("stop_price") else None
    return _first(world, "the exit price", _term(world, "exit"), sold.each if sold else None, planned, quote, stop)


def _stop_price(world: World) -> Expression:
    bare_stop_condition(world, entry(world))
    return world.value("", "stop_price")


def distance(world: World) -> Expression:
    if world.has("distance") or not world.has("stop_price"):
        return _first(world, "the stop", _term(world, "distance"))
    return Operation("distance", (entry(world), _stop_price(world)))


def multiplier(world: World, sizing: bool = False) -> list[Expression]:
    by_contract = world.notes.get("distance per") == "contract" or world.says("risk", "per", "contract")
    exempt = sizing and by_contract and not world.says("per", "share")
    return [world.value("", "multiplier")] if world.has("multiplier") or (world.says("contract") and not exempt) else []


def commission(world: World, orders: int, sized: bool = True) -> Expression | None:
    if not world.has("commission"):
        return None
    if "commission is a part" in world.notes:
        raise world.refuse("cannot tell what the commission is a part of")
    per, sides = world.notes["commission per"], world.notes["commission sides"]
    if len(_trades(world, True)) > 1 or len(_trades(world, False)) > 1 or (orders == 1 and sides == "round trip"):
        raise world.refuse("cannot tell how often the commission is paid")
    if per == "share" and world.says("contract"):
        raise world.refuse("the commission is per share, on contracts")
    factors: list[Expression] = [world.value("", "commission")]
    if per in ("share", "contract") and sized:
        factors.append(size(world))
    if orders == 2 and sides != "round trip" and (per or sides):
        both = per == "trade" and len(world.trades) == 2
        if not (sides or per == "order" or both):
            raise world.refuse("the commission could be paid once or twice")
        factors.append(TWO)
    return multiply(*factors)


def _with_commission(world: World, amount: Expression, up: bool, orders: int) -> Expression:
    if orders == 1 and "commission is a part" in world.notes and len(world.trades) <= 1:
        return moved(amount, up, multiply(world.value("", "commission"), amount))
    fee = commission(world, orders)
    return amount if fee is None else moved(amount, up, fee)


def _total(trades: list[Trade]) -> Expression:
    return add(*(trade.total for trade in trades))


def _turnover(world: World, buying: bool) -> Expression:
    trades = _trades(world, buying)
    if buying and not trades and any(map(world.has, ADJUSTMENTS)):
        return final_price(world)
    if trades:
        return _with_commission(world, _total(trades), buying, 1)
    price = entry(world) if buying else _exit(world)
    return _with_commission(world, multiply(size(world), price, *multiplier(world)), buying, 1)


def _outcome(world: World, profit: bool) -> Expression:
    bought, sold = _trades(world, True), _trades(world, False)
    if bought and sold:
        world.only((f"{trade.owner} {trade.item.thing}" for trade in world.trades), "owner and thing")
        sizes = [add(*(trade.item.amount for trade in trades)) for trades in (bought, sold)]
        world.conditions.append(Condition(sizes[0], "equals", sizes[1]))
        gross = subtract(*map(_total, (sold, bought) if profit else (bought, sold)))
    elif is_short(world):
        raise world.refuse("the short position is not covered")
    else:
        gross = multiply(_move(world, profit), size(world), *multiplier(world))
    return _with_commission(world, gross, not profit, 2)


def is_short(world: World) -> bool:
    return world.says("short") or world.says("shorted")


def _move(world: World, up: bool) -> Expression:
    return subtract(_exit(world), entry(world)) if up else subtract(entry(world), _exit(world, stopped=True))


def _break_even(world: World) -> Expression:
    for name in ("call_strike", "put_strike"):
        if world.has(name):
            return moved(world.value("", name), name == "call_strike", _premium(world, name))
    by_share = world.notes.get("commission per") == "share" and _held_size(world) is None
    fee = _first(world, "a commission", commission(world, 2, sized=not by_share))
    return add(entry(world), fee if by_share else divide(fee, multiply(size(world), *multiplier(world))))


def _premium(world: World, strike: str) -> Expression:
    """The stock's own price is never the option's."""
    bought = _only(world, True)
    if world.says("put" if strike == "call_strike" else "call", "premium"):
        raise world.refuse("the premium is of another option")
    paid = bought.each if bought and bought.item.thing.split()[-1] != "share" else None
    return _first(world, "the premium", _term(world, "entry"), paid)


def _written(world: World, expression: Expression | None) -> Fraction | None:
    """Its value, where the text gives it as a plain number."""
    found = next((each.right for each in world.equations if each.left == expression), expression)
    return found.value if isinstance(found, Given) else None


def _reward_ratio(world: World) -> Expression:
    target = _first(world, "the target", _term(world, "target"))
    start, goal, stop = (_written(world, each) for each in (entry(world), target, _term(world, "stop_price")))
    if start and goal and stop and (goal - start) * (stop - start) > 0:
        raise world.refuse("the stop and the target are on the same side of the entry")
    return divide(Operation("distance", (target, entry(world))), distance(world))


def check_stop_is_below(world: World) -> None:
    start, stop = (_written(world, _term(world, name)) for name in ("entry", "stop_price"))
    if start and stop and stop > start:
        raise world.refuse("the stop of a purchase is above its entry")


def check_one_trader(world: World) -> None:
    lots = [trade for trade in world.trades if is_lot(trade.item.thing)]
    of_lots = world.says("share") or world.says("contract") or any(map(world.has, _MARKET_TERMS))
    if of_lots and len(lots) < len(world.trades):
        raise world.refuse("the other purchases may be no part of the trade")
    if len(world.traders | {trade.owner for trade in world.trades}) > 1:
        raise world.refuse("the facts are of more than one person")


def _average(world: World) -> Expression:
    bought = _trades(world, True)
    if len(bought) == 1 and bought[0].each is not None:
        raise world.refuse("there is nothing to average")
    if world.only((trade.item.thing for trade in bought), "purchase").endswith("contract"):
        raise world.refuse("the price could be per share or per contract")
    return divide(_total(bought), add(*(trade.item.amount for trade in bought)))


def position(world: World) -> Expression:
    per_unit = multiply(distance(world), *multiplier(world, sizing=True))
    return Operation("floor", (divide(_first(world, "the risk", _term(world, "risk")), per_unit),))


def _value(world: World) -> Expression:
    price = _term(world, QUOTE)
    return multiply(size(world), entry(world) if price is None else price, *multiplier(world))


_FORMULAS: dict[str, Callable[[World], Expression]] = {
    "cost": lambda world: _turnover(world, True),
    "proceeds": lambda world: _turnover(world, False),
    "value": _value,
    "profit": lambda world: _outcome(world, True),
    "loss": lambda world: _outcome(world, False),
    "profit_per_share": lambda world: _move(world, True),
    "loss_per_share": lambda world: _move(world, False),
    "break_even": _break_even,
    "average": _average,
    "reward_ratio": _reward_ratio,
    "return": lambda world: divide(_move(world, True), entry(world)),
    "risk": lambda world: multiply(size(world), distance(world), *multiplier(world, sizing=True)),
    "distance": distance,
    "stop_price": lambda world: subtract(entry(world), distance(world)),
    "position": position,
    "final_price": final_price,
}
_UNITS = {"reward_ratio": "", "position": "", "return": "%"}


def result(world: World, name: str) -> tuple[Expression, str] | None:
    """The formula of that name, and its unit."""
    if name not in _FORMULAS:
        return None
    if is_short(world) and name not in ("profit", "loss"):
        raise world.refuse("of a short position only the profit or loss can be asked")
    formula = _FORMULAS[name](world)
    check_one_trader(world)
    return formula, _UNITS.get(name, "dollar")
