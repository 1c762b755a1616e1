"""What the text gives of a trade: its size, prices, multiplier and commission."""

from tiercel.solver.english.first.names import QUOTE
from tiercel.solver.english.first.templates import match, plain
from tiercel.solver.english.first.terms import bare_stop_condition
from tiercel.solver.english.first.world import (
    TWO,
    Trade,
    World,
    divide,
    is_lot,
    is_person,
    multiply,
)
from tiercel.solver.english.first.worth import exceeds
from tiercel.solver.english.problem import Condition, Expression, Given, Operation

_DERIVATIVES = ("contract", "premium", "option", "call", "future")
_OPTIONS = ("premium", "option", "call", "strike")
_ALL_COMMISSION = ("total commission", "in commission", "in fee")
_MARKET_TERMS = (QUOTE, "position", "stop_price", "distance", "target", "call_strike", "put_strike")


def term(world: World, name: str) -> Expression | None:
    return world.value("", name) if world.has(name) else None


def first_given(world: World, what: str, *candidates: Expression | None) -> Expression:
    for candidate in candidates:
        if candidate is not None:
            return candidate
    raise world.refuse(f"the text does not give {what}")


def trades_of(world: World, buying: bool) -> list[Trade]:
    return [trade for trade in world.trades if trade.buying == buying]


def only_trade(world: World, buying: bool) -> Trade | None:
    trades = trades_of(world, buying)
    return trades[0] if len(trades) == 1 else None


def held_size(world: World) -> Expression | None:
    bought, held = only_trade(world, True), [key for key in world.stated if key[0] and is_lot(key[1])]
    if bought and bought.each is None and not is_lot(bought.item.thing):
        raise world.refuse("the purchase may be no part of the trade")
    if world.has("position") or bought:
        return bought.item.amount if bought and not world.has("position") else world.value("", "position")
    world.traders |= {owner for owner, _ in held if is_person(owner)}
    return world.history(*held[0])[0 if world.trades else -1] if len(held) == 1 else None


def size(world: World) -> Expression:
    held = held_size(world)
    sold = only_trade(world, False)
    if sold and held is not None and sold.item.amount != held:
        world.conditions.append(Condition(held, "equals", sold.item.amount))
    return first_given(world, "the size", held)


def stated_entry(world: World) -> Expression | None:
    if world.has("entry") and world.has_changed("", "entry"):
        raise world.refuse("the price paid could be the first or the later one: give the later as the exit")
    return term(world, "entry")


def entry(world: World) -> Expression:
    bought = only_trade(world, True)
    quote = world.history("", QUOTE)[0] if world.has(QUOTE) else None
    return first_given(world, "the entry price", stated_entry(world), bought.each if bought else None, quote)


def exit_price(world: World, stopped: bool = False) -> Expression:
    sold = only_trade(world, False)
    quote = None if sold or world.has("exit") else latest_quote(world)
    if quote == entry(world):
        quote = None
    planned = target_price(world) if world.has("target") and not stopped else None
    stop = _stop_price(world) if stopped and world.has("stop_price") else None
    return first_given(world, "the exit price", term(world, "exit"), sold.each if sold else None, planned, quote, stop)


def latest_quote(world: World) -> Expression | None:
    """A price given before a purchase is not a later one, unless the tenses say so."""
    quote, bought = term(world, QUOTE), only_trade(world, True)
    if bought is None or quote in (None, bought.each) or not isinstance(bought.item.amount, Given):
        return quote
    earlier = all(each.span < bought.item.amount.span for each in world.equations if each.left == quote)
    tenses = world.tenses["", QUOTE], world.tenses[bought.owner, bought.item.thing]
    if earlier and tenses != ({"present"}, {"past"}):
        raise world.refuse("the price may be from before the purchase: give it after")
    return quote


def target_price(world: World) -> Expression:
    """A target is a price, unless it could as well be a distance or a sum to be made."""
    target, start = first_given(world, "the target", term(world, "target")), entry(world)
    wording = world.wordings["target"]
    falls = exceeds(world, term(world, "stop_price"), start) or " below " in wording
    low = exceeds(world, divide(start, TWO) if falls else start, target)
    high = world.says("profit", "target") and (exceeds(world, target, multiply(start, TWO)) or " per " in wording)
    of_stop = {"stop", "risk"}.intersection(plain(wording).split()) and " plus " not in wording
    if low or high or of_stop or match("N (point|points)", wording):
        raise world.refuse("the target could be a price or a gain: say how far it is above or below the entry")
    return target


def _stop_price(world: World) -> Expression:
    stop = world.value("", "stop_price")
    if match("(PART of ANY|MONEY per WORD)", world.wordings["stop_price"]) and exceeds(
        world, entry(world), multiply(stop, TWO)
    ):
        raise world.refuse("the stop could be a price or a distance: say how far it is below the entry")
    bare_stop_condition(world, entry(world))
    return stop


def distance(world: World) -> Expression:
    if any(world.has(name) and world.has_changed("", name) for name in ("distance", "stop_price")):
        raise world.refuse("the stop may have moved either way, or past the entry: give only where it is now")
    if world.has("distance") or not world.has("stop_price"):
        return first_given(world, "the stop", term(world, "distance"))
    if trades_of(world, True):
        check_stop_is_below(world)
    return Operation("distance", (entry(world), _stop_price(world)))


def multiplier(world: World, sizing: bool = False) -> list[Expression]:
    by_contract = world.notes.get("distance per") == "contract" or world.says("risk", "per", "contract")
    if by_contract and world.has("multiplier"):
        raise world.refuse("a stop per contract may already include the multiplier")
    exempt = sizing and by_contract and not world.says("per", "share")
    required = any(map(world.says, _DERIVATIVES)) and not exempt
    return [world.value("", "multiplier")] if required or world.has("multiplier") else []


def commission(world: World, orders: int, sized: bool = True) -> Expression | None:
    if not world.has("commission"):
        return None
    if "commission is a part" in world.notes:
        raise world.refuse("cannot tell what the commission is a part of")
    per, sides = world.notes["commission per"], world.notes["commission sides"]
    if len(trades_of(world, True)) > 1 or len(trades_of(world, False)) > 1 or (orders == 1 and sides == "round trip"):
        raise world.refuse("cannot tell how often the commission is paid")
    if per == "share" and world.says("contract"):
        raise world.refuse("the commission is per share, on contracts")
    if orders == 2 and not (per or sides or any(world.says(*words.split()) for words in _ALL_COMMISSION)):
        raise world.refuse("the commission could be paid once or twice: say 'each way' or 'round trip'")
    factors: list[Expression] = [world.value("", "commission")]
    if per in ("share", "contract") and sized:
        factors.append(size(world))
    if orders == 2 and sides != "round trip" and (per or sides):
        both = per == "trade" and len(world.trades) == 2
        if not (sides or per == "order" or both):
            raise world.refuse("the commission could be paid once or twice: say 'each way' or 'round trip'")
        factors.append(TWO)
    return multiply(*factors)


def is_short(world: World) -> bool:
    return world.says("short") or world.says("shorted")


def is_option(world: World) -> bool:
    return any(map(world.says, _OPTIONS)) or (world.says("contract") and world.says("share"))


def is_future(world: World) -> bool:
    return world.has("multiplier") and any(map(world.says, ("point", "tick", "future")))


def check_stop_is_below(world: World) -> None:
    if not world.has("stop_price"):
        return
    if exceeds(world, term(world, "stop_price"), entry(world)) or " above " in world.wordings["stop_price"]:
        raise world.refuse("the stop of a purchase is above its entry")


def check_one_trader(world: World) -> None:
    lots = [trade for trade in world.trades if is_lot(trade.item.thing)]
    of_lots = world.says("share") or world.says("contract") or any(map(world.has, _MARKET_TERMS))
    if of_lots and len(lots) < len(world.trades):
        raise world.refuse("the other purchases may be no part of the trade")
    underlying = world.has(QUOTE) and (world.says("stock") or world.says("share", "price"))
    if underlying and (world.says("contract") or world.says("premium")):
        raise world.refuse("the stock's price is not the price of a contract on it")
    if len(world.traders | {trade.owner for trade in world.trades}) > 1:
        raise world.refuse("the facts are of more than one person")


def position(world: World) -> Expression:
    per_unit = multiply(distance(world), *multiplier(world, sizing=True))
    return Operation("floor", (divide(first_given(world, "the risk", term(world, "risk")), per_unit),))
