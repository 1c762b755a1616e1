"""A price with its discount, tax or tip."""

from tiercel.solver.english.first.names import prices
from tiercel.solver.english.first.world import World, moved, multiply
from tiercel.solver.english.first.worth import worth
from tiercel.solver.english.problem import Expression

ADJUSTMENTS = ("discount", "tax", "tip")


def _list_price(world: World) -> str:
    if "bill" in world.rates:
        raise world.refuse("the bill is not for everyone")
    name = world.only(prices(world) or ["bill"], "price")
    if prices(world) and any(map(world.has, ADJUSTMENTS)) and _is_one_of_several(world, name):
        raise world.refuse("the text does not say how many are bought: give one price for them all")
    return name


def _is_one_of_several(world: World, name: str) -> bool:
    return name not in world.wordings or world.says("each") or world.says("every")


def _repeats_a_fall(world: World) -> bool:
    discount = worth(world, world.value("", "discount"))
    return world.says("off") or sum(worth(world, given) == discount for given in world.givens) > 1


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
    if name in world.lot_prices:
        raise world.refuse("the price could be for each or for all: give the price of one")
    if {"tax", "tip"} & set(stated) and (world.says("sale", "price") or world.says("discounted", "price")):
        raise world.refuse("a sale price may be before the tax or tip: ask for the final price")
    if "discount" in stated and ("", name) in world.fallen and _repeats_a_fall(world):
        raise world.refuse("the discount may be the fall that was already told: give only one")
    price: Expression = world.value("", name)
    for each in stated:
        price = moved(price, each != "discount", adjustment(world, each, price))
    return price
