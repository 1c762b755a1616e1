"""Questions about money that changes hands: wages, proceeds, change, commissions and what is due."""

from tiercel.solver.english.first import names, outcomes, trading
from tiercel.solver.english.first.formulas import formula
from tiercel.solver.english.first.phrases import subject
from tiercel.solver.english.first.questions import deeds
from tiercel.solver.english.first.reckonings import named
from tiercel.solver.english.first.rules import Rules
from tiercel.solver.english.first.templates import Parts, match
from tiercel.solver.english.first.world import MONEY, World, add, multiply, subtract
from tiercel.solver.english.problem import Expression, Question

PAYMENTS: Rules[Question | None] = Rules()


@PAYMENTS.on("how much [money] DOES who:OWNER verb:(earn|make) end:[TOTAL]")
def _wages(world: World, parts: Parts) -> Question | None:
    wages = [name for name in ("wage", "pay rate") if world.has(name)]
    if len(wages) != 1 or not (wording := match("MONEY per per:WORD", world.wordings.get(wages[0], ""))):
        return None
    key = subject(world, parts["who"]), "earn", MONEY
    if key in world.deeds or key in world.paces or wages[0] in world.rates:
        return None
    if len(world.people) > 1 or world.has_changed("", wages[0]):
        raise world.refuse("the wage may not be the one paid for those hours")
    world.paces[key] = world.value("", wages[0]), world.noun(wording["per"])
    return deeds(world, parts)


@PAYMENTS.on("how much [money] DOES subject:OWNER (receive|get) [TOTAL]")
def _received(world: World, parts: Parts) -> Question | None:
    owner = subject(world, parts["subject"])
    sold = any(trade.owner == owner and not trade.buying for trade in world.trades)
    if not sold or any((owner, verb, MONEY) in world.deeds for verb in ("receive", "get")):
        return None
    proceeds = outcomes.result(world, "proceeds")
    return Question(proceeds[0], world.span, proceeds[1]) if proceeds else None


@PAYMENTS.on("how much change DOES subject:OWNER (get|receive)")
def _change(world: World, parts: Parts) -> Question:
    owner = subject(world, parts["subject"])
    if set(world.tendered) != {owner} or any(trade.owner != owner or not trade.buying for trade in world.trades):
        raise world.refuse(f"the text does not say what {owner} pays with, and for what")
    cost = add(*(trade.total for trade in world.trades)) if world.trades else _one_price(world)
    return Question(subtract(world.tendered[owner], cost), world.span, "dollar")


def _one_price(world: World) -> Expression:
    name = world.only(names.prices(world), "price")
    several = world.says("each") or world.says("every") or any(given.counted for given in world.givens)
    if several or name not in world.wordings:
        raise world.refuse("the text does not say how many were bought")
    return world.value("", name)


@PAYMENTS.on("(what|how much) IS THE total:[total] (commission|commissions|fee|fees)")
def _commission(world: World, parts: Parts) -> Question | None:
    if not world.has("commission"):
        return None
    per, sides = world.notes["commission per"], world.notes["commission sides"]
    fee: Expression | None
    if "commission is a part" in world.notes:
        if len(world.trades) != 1:
            raise world.refuse("the commission is not a part of one trade")
        fee = multiply(world.value("", "commission"), world.trades[0].total)
    elif not parts["total"] or not (per or sides in ("each way", "per side")):
        return None
    elif per in ("trade", "order") and not sides:
        raise world.refuse("cannot tell how often the commission is paid")
    else:
        fee = trading.commission(world, 2 if sides or len(world.trades) > 1 else 1)
    trading.check_one_trader(world)
    return None if fee is None else Question(fee, world.span, "dollar")


@PAYMENTS.on("how much name:NOUN IS (required|due|owed|charged)")
def _due(world: World, parts: Parts) -> Question | None:
    tagged = f"the {parts['name']}"
    name = names.spelt(world, tagged)[0]
    if name == "commission" and "commission is a part" not in world.notes and world.notes.get("commission per"):
        raise world.refuse("ask for the total commission")
    if name == "commission" and (found := _commission(world, parts)):
        return found
    return named(world, tagged) if world.has(name) else formula(world, name)
