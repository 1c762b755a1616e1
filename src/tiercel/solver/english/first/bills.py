"""A price with its discount, tax or tip."""

from tiercel.solver.english.first.names import prices
from tiercel.solver.english.first.world import World, moved, multiply
from tiercel.solver.english.problem import Expression

ADJUSTMENTS = ("discount", "tax", "tip")


def _list_price(world: World) -> str:
    if "bill" in world.rates:
        raise world.refuse("the bill is not for everyone")
    return world.only(prices(world) or ["bill"], "price")


def adjustment(world: World, name: str, price: Expression | None = None) -> Expression:
    if price is None and sum(map(world.has, ADJUSTMENTS)) > 1:
        raise world.refuse(f"the {name} could be of either price")
    base = world.value("", _list_price(world)) if price is None else price
    return multiply(world.value("", name), base) if f"{name} is a part" in world.notes else world.value("", name)


def final_price(world: World) -> Expression:
    name = _list_price(world)
    stated = [each for each in ADJUSTMENTS if world.has(each)]
    if world.trades or {"tax", "tip"} <= set(stated) or not (stated or world.has_changed("", name)):
        raise world.refuse("cannot tell what the final price is made of")
    price: Expression = world.value("", name)
    for each in stated:
        price = moved(price, each != "discount", adjustment(world, each, price))
    return price
