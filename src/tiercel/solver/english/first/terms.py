"""Stating a name, and the values that each of a trader's terms can take."""

from tiercel.solver.english.first.groups import price_name
from tiercel.solver.english.first.names import PRICES, QUOTE, check_account_is_cash, prices, resolve, spelt, value
from tiercel.solver.english.first.phrases import subject
from tiercel.solver.english.first.rules import Rules
from tiercel.solver.english.first.templates import TERMS, Parts, match, plain
from tiercel.solver.english.first.world import MONEY, TWO, World, is_person, multiply
from tiercel.solver.english.problem import Condition, Expression, Given
from tiercel.solver.english.vocabulary import WORDS

STATEMENTS: Rules[None] = Rules()

_CHARGE = "money:MONEY [PER per:(trade|order|share|contract)] sides:[each way|per side|round trip]"
_RATE = "money:MONEY per per:NOUN"


@STATEMENTS.on("EVERY contract (covers|controls|represents) value:N shares")
def _covers(world: World, parts: Parts) -> None:
    _state(world, "multiplier", parts["value"])


@STATEMENTS.on("SUBJECT (risks|risked|risk) value:ANY [per trade|on each trade|on the trade]")
def _risks(world: World, parts: Parts) -> None:
    _note_subject(world, parts)
    _state(world, "risk", parts["value"])


def _note_subject(world: World, parts: Parts) -> None:
    if is_person(owner := subject(world, parts["subject"])):
        world.traders.add(owner)


@STATEMENTS.on("SUBJECT (pay|pays|paid) value:MONEY in (commission|commissions|fees)")
def _pays_commission(world: World, parts: Parts) -> None:
    _note_subject(world, parts)
    payer = world.subject
    _state(world, "commission", parts["value"])
    world.subject = payer


@STATEMENTS.on("SUBJECT has name:(A term:TERM) of value:ANY")
def _has_term(world: World, parts: Parts) -> None:
    if plain(parts["term"]) not in TERMS:
        raise world.refuse("cannot read the amount")
    _note_subject(world, parts)
    _named(world, parts)


@STATEMENTS.on("(EVERY|A|the) thing:NOUN COST value:ANY")
def _costs(world: World, parts: Parts) -> None:
    thing = world.noun(parts["thing"])
    is_multiplier = thing in ("point", "tick") and world.says("contract")
    _state(world, "multiplier" if is_multiplier else price_name(thing), parts["value"])


@STATEMENTS.on("name:NAME (IS at:[at]|trades:(trades|traded) at) value:((MONEY|PART|N|TWICE|THE|A|PROPER) [ANY])")
def _named(world: World, parts: Parts) -> None:
    name, age = spelt(world, parts["name"])
    if age and not (age == "original" and not world.has(name)):
        raise world.refuse("a name is stated once")
    if name == "stop":
        name = _kind_of_stop(world, parts)
    _state(world, QUOTE if name == "price" and not prices(world) else name, parts["value"])


def _kind_of_stop(world: World, parts: Parts) -> str:
    tagged = parts["value"]
    if parts["at"] or " above " in tagged or " below " in tagged:
        return "stop_price"
    if match("(MONEY per (share|contract)|N (point|points|tick|ticks))", tagged):
        return "distance"
    if not match("MONEY", tagged):
        raise world.refuse("the stop could be a price or a distance")
    world.notes["bare stop"] = tagged
    return "stop_price"


def bare_stop_condition(world: World, entry: Expression) -> None:
    if "bare stop" in world.notes:
        world.conditions.append(Condition(world.value("", "stop_price"), "exceeds", multiply(1 / TWO, entry)))


def _state(world: World, name: str, tagged: str) -> None:
    key = ("account", MONEY) if name == "account" else ("", name)
    if key in world.stated or world.has_changed(*key):
        raise world.refuse("a name is stated once")
    world.wordings[name] = tagged
    world.state(*key, _term(world, name, tagged))
    world.last_name, world.subject = name, "" if name != "risk" else world.subject


def _term(world: World, name: str, tagged: str) -> Expression:
    if name in ("risk", "discount") and tagged[0] == "%" and (world.token(tagged).value or 0) > 1:
        raise world.refuse(f"the {name} is more than the whole")
    if name == "commission":
        return _commission(world, tagged)
    if name == "multiplier":
        if not match("(N [shares [per contract]]|MONEY [per (point|tick)])", tagged):
            raise world.refuse("cannot read the multiplier")
        return world.given(tagged, unit="")
    if match("PART", tagged):
        part: Given = world.given(tagged)
        world.notes[f"{name} is a part"] = tagged
        if name == "risk":
            check_account_is_cash(world)
        return multiply(part, world.value(*resolve(world, "account"))) if name == "risk" else part
    if name in PRICES and (parts := match("value:ANY per lot:(share|contract)", tagged)):
        world.notes[f"{name} per"], tagged = plain(parts["lot"]), parts["value"]
    is_term = name in PRICES or name in WORDS["terms"]
    rate = None if is_term or name.startswith(price_name("")) else match(_RATE, tagged)
    if rate and not world.units.family(per := world.noun(rate["per"])):
        world.rates[name], tagged = per, rate["money"]
    return value(world, tagged, is_term)


def _commission(world: World, tagged: str) -> Expression:
    world.notes |= {"commission per": "", "commission sides": ""}
    if parts := match(_CHARGE, tagged):
        world.notes |= {"commission per": plain(parts["per"]), "commission sides": plain(parts["sides"])}
        return world.given(parts["money"])
    if match("PART", tagged):
        world.notes["commission is a part"] = tagged
        return world.given(tagged)
    if not (parts := match("PART of (MONEY|name:NAME)", tagged)):
        raise world.refuse("cannot read the commission")
    if parts["name"] and resolve(world, spelt(world, parts["name"])[0])[1] in PRICES:
        raise world.refuse("the commission could be for each share or for all")
    return value(world, tagged, term=True)


def check_ticks(world: World) -> None:
    """A tick has no known size in money, so it can meet nothing but its own value."""
    if not (world.says("tick") and any(map(world.has, (*PRICES, "multiplier")))):
        return
    valued = any(world.says(*words.split()) for words in ("tick value", "per tick", "tick is worth"))
    others = world.says("point") or world.trades or any(world.has(name) for name in PRICES if name != "distance")
    if others or not valued or not match("N (tick|ticks)", world.wordings.get("distance", "")):
        raise world.refuse("ticks need a stop in ticks, a tick value and no other price")
