"""The results that a trader can ask for without stating them."""

from collections.abc import Callable

from tiercel.solver.english.first.bills import ADJUSTMENTS, final_price
from tiercel.solver.english.first.trading import (
    check_one_trader,
    commission,
    distance,
    entry,
    exit_price,
    first_given,
    held_size,
    is_short,
    latest_quote,
    multiplier,
    only_trade,
    position,
    size,
    stated_entry,
    target_price,
    term,
    trades_of,
)
from tiercel.solver.english.first.world import (
    TWO,
    Trade,
    World,
    add,
    divide,
    moved,
    multiply,
    subtract,
)
from tiercel.solver.english.first.worth import exceeds, worth
from tiercel.solver.english.problem import Condition, Expression, Operation


def _with_commission(world: World, amount: Expression, up: bool, orders: int) -> Expression:
    if orders == 1 and "commission is a part" in world.notes and len(world.trades) <= 1:
        return moved(amount, up, multiply(world.value("", "commission"), amount))
    fee = commission(world, orders)
    return amount if fee is None else moved(amount, up, fee)


def _total(trades: list[Trade]) -> Expression:
    return add(*(trade.total for trade in trades))


def _turnover(world: World, buying: bool) -> Expression:
    trades = trades_of(world, buying)
    if buying and not trades and any(map(world.has, ADJUSTMENTS)):
        return final_price(world)
    if trades:
        return _with_commission(world, _total(trades), buying, 1)
    price = entry(world) if buying else exit_price(world)
    return _with_commission(world, multiply(size(world), price, *multiplier(world)), buying, 1)


def _outcome(world: World, profit: bool) -> Expression:
    bought, sold = trades_of(world, True), trades_of(world, False)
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


def _move(world: World, up: bool) -> Expression:
    return subtract(exit_price(world), entry(world)) if up else subtract(entry(world), exit_price(world, stopped=True))


def _break_even(world: World) -> Expression:
    for name in ("call_strike", "put_strike"):
        if world.has(name):
            return moved(world.value("", name), name == "call_strike", _premium(world, name))
    by_share = world.notes.get("commission per") == "share" and held_size(world) is None
    fee = first_given(world, "a commission", commission(world, 2, sized=not by_share))
    return add(entry(world), fee if by_share else divide(fee, multiply(size(world), *multiplier(world))))


def _premium(world: World, strike: str) -> Expression:
    """The stock's own price is never the option's."""
    bought = only_trade(world, True)
    if world.says("put" if strike == "call_strike" else "call", "premium"):
        raise world.refuse("the premium is of another option")
    if world.notes.get("entry per") == "contract" or (bought and world.says("per", "contract")):
        raise world.refuse("a premium per contract may be for one share or for all that it covers")
    paid = bought.each if bought and bought.item.thing.split()[-1] != "share" else None
    premium = first_given(world, "the premium", stated_entry(world) if world.says("premium") else None, paid)
    if exceeds(world, multiply(premium, TWO), term(world, strike)):
        raise world.refuse("so large a premium may be for a whole contract: give it for one share")
    return premium


def _reward_ratio(world: World) -> Expression:
    target = target_price(world)
    start, goal, stop = (worth(world, each) for each in (entry(world), target, term(world, "stop_price")))
    if start and goal and stop and (goal - start) * (stop - start) > 0:
        raise world.refuse("the stop and the target are on the same side of the entry")
    return divide(Operation("distance", (target, entry(world))), distance(world))


def _average(world: World) -> Expression:
    bought = trades_of(world, True)
    if len(bought) == 1 and bought[0].each is not None:
        raise world.refuse("there is nothing to average")
    if world.only((trade.item.thing for trade in bought), "purchase").endswith("contract"):
        raise world.refuse("the price could be per share or per contract")
    return divide(_total(bought), add(*(trade.item.amount for trade in bought)))


def _value(world: World) -> Expression:
    price = latest_quote(world)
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
