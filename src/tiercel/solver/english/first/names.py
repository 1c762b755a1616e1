"""Named quantities: stating them, changing them and referring to them."""

import re

from tiercel.solver.english.first.groups import measure, price_name
from tiercel.solver.english.first.phrases import party, subject
from tiercel.solver.english.first.rules import Rules, verb_of
from tiercel.solver.english.first.templates import RESULTS, TERMS, Parts, match, plain
from tiercel.solver.english.first.world import MONEY, TWO, World, add, divide, is_person, moved, multiply
from tiercel.solver.english.problem import Condition, Expression, Given
from tiercel.solver.english.vocabulary import WORDS

NAMES: Rules[None] = Rules()

Key = tuple[str, str]
QUOTE = price_name("share")
QUALITIES: dict[str, list[str]] = WORDS["qualities"]
_PRICES = ("entry", "exit", "target", QUOTE, "stop", "stop_price", "distance", "call_strike", "put_strike")
_CHARGE = "money:MONEY [PER per:(trade|order|share|contract)] sides:[each way|per side|round trip]"


def spelt(world: World, tagged: str) -> tuple[str, str]:
    """A name's canonical spelling, and the `new`, `final` or `original` before it."""
    parts = match("(THE [owner:WORD 's]|A|person:PROPER 's) rest:ANY", tagged) or {}
    words = plain(parts["rest"])
    age = words.split()[0] if re.match("(new|final|original) .", words) else ""
    rest = parts["rest"].split(" ", 1)[1] if age else parts["rest"]
    if plain(rest) in TERMS:
        note_trader(world, tagged)
        return QUOTE if TERMS[plain(rest)] == "quote" else TERMS[plain(rest)], age
    if not (found := match("head:NOUN [link:(of|per) [THE|A] tail:NOUN]", rest)):
        if plain(rest) in RESULTS:
            return plain(rest), age
        raise world.refuse(f"the text does not give the {words}")
    head, link, tail = world.noun(found["head"]), plain(found["link"]), found["tail"] and world.noun(found["tail"])
    if tail and head in ("price", "cost"):
        return price_name(tail), age
    owner = parts["person"][1:].strip() or plain(parts["owner"])
    return " ".join(filter(None, (head, link, tail, owner and f"of {owner}"))), age


def note_trader(world: World, tagged: str) -> None:
    """A term drops its possessor, so all of them must be one person."""
    if parts := match("(THE noun:WORD|person:PROPER) 's ANY", tagged):
        world.traders.add(parts["person"][1:].strip() or plain(parts["noun"]))


def prices(world: World) -> list[str]:
    return [name for owner, name in world.stated if not owner and name.startswith(price_name(""))]


def resolve(world: World, name: str) -> Key:
    held = {thing for owner, thing in world.stated if owner == name}
    if name in ("account", MONEY):
        holders = world.holders(MONEY)
        if name == MONEY and len(holders) > 1:
            raise world.refuse("more than one owner of money fits")
        owner = holders[0] if len(holders) == 1 else "account"
        world.traders |= {owner} if is_person(owner) else set()
        return owner, MONEY
    if name == "stop":
        return "", "distance" if world.has("distance") else "stop_price"
    if world.has(name):
        return "", name
    if len(held) == 1:
        return name, held.pop()
    if world.has(price_name(name)) or name in world.priced:
        return "", price_name(name)
    if name in ("price", "cost") and len(set(prices(world))) == 1:
        return "", prices(world)[0]
    possessed = [key for key in world.stated if re.fullmatch(f"{re.escape(name)} of [A-Z].*", key[1])]
    if len(possessed) == 1 and set(world.people) - {possessed[0][1].rpartition(" of ")[2]}:
        raise world.refuse(f"the {name} could be someone else's")
    return possessed[0] if len(possessed) == 1 else ("", name)


def refer(world: World, tagged: str) -> Expression:
    name, age = spelt(world, tagged)
    key = resolve(world, name)
    if age in ("new", "final") and not world.has_changed(*key):
        raise world.refuse(f"the {name} has not changed")
    return world.history(*key)[0 if age == "original" else -1]


def value(world: World, tagged: str, term: bool = False) -> Expression:
    """In a term's value, a noun such as `shares` is not a unit."""
    if match("(NAME|(MONEY|PART|N [NOUN]) [per WORD])", tagged):
        return _atom(world, tagged, term)
    if parts := match("(part:PART of|factor:FACTOR [as much as]) of_what:((MONEY|PART|N|THE|A|PROPER) [ANY])", tagged):
        return multiply(world.given(parts["part"] or parts["factor"]), _atom(world, parts["of_what"], term))
    if parts := match("by:(MONEY|PART|N [NOUN]) (up:(more than|above)|less than|below) base:ANY", tagged):
        base = _atom(world, parts["base"], term)
        return moved(base, bool(parts["up"]), step(world, parts["by"], base, term))
    if parts := match("the sum of left:ANY and right:ANY", tagged):
        return add(_atom(world, parts["left"], term), _atom(world, parts["right"], term))
    if parts := match("left:ANY (times:(times)|divided by) right:ANY", tagged):
        return (multiply if parts["times"] else divide)(
            *(_atom(world, parts[side], term) for side in ("left", "right"))
        )
    first, *rest = re.split(r"(?<= )(plus|minus) ", tagged)
    total = _atom(world, first, term)
    for sign, operand in zip(rest[::2], rest[1::2], strict=True):
        if operand[0] == "%":
            raise world.refuse("a part must be a part of something")
        total = moved(total, sign == "plus", _atom(world, operand, term))
    return total


def step(world: World, tagged: str, base: Expression, term: bool = False) -> Expression:
    """By how much `base` moves."""
    amount = _atom(world, tagged, term)
    return multiply(amount, base) if tagged[0] == "%" else amount


def _atom(world: World, tagged: str, term: bool) -> Expression:
    if match("(his|her) money", tagged):
        return world.value(*resolve(world, MONEY))
    if match("NAME", tagged):
        return refer(world, tagged)
    parts = match("number:(MONEY|PART|N) [noun:NOUN] [per per:WORD]", tagged)
    per = world.noun(parts["per"]) if parts and parts["per"] else ""
    if not parts or (per and not world.units.family(per)) or (parts["noun"] and parts["number"][0] != "#"):
        raise world.refuse("cannot read the value")
    if not parts["noun"]:
        return world.given(parts["number"], per=per)
    noun = world.noun(parts["noun"])
    if term and noun not in ("point", "share", "contract"):
        raise world.refuse("cannot read the value")
    return world.given(parts["number"], unit=("dollar" if noun == "point" else "") if term else noun, per=per)


@NAMES.on("SUBJECT IS number:N unit:WORD (quality:QUALITY|more:COMPARED than other:OWNER)")
@NAMES.on("SUBJECT weighs factor:FACTOR as much as other:OWNER")
@NAMES.on("SUBJECT IS factor:FACTOR as quality:QUALITY as other:OWNER", "SUBJECT weighs number:N unit:WORD")
def _quality(world: World, parts: Parts) -> None:
    owner, other = subject(world, parts["subject"]), parts["other"] and party(world, parts["other"])
    word = plain(parts["quality"] or parts["more"]) or "heavy"
    quality = next(name for name, words in QUALITIES.items() if word in words)
    if word == "shorter" and world.has(f"height of {other}"):
        quality = "height"
    amount: Expression
    if parts["factor"]:
        amount = multiply(world.given(parts["factor"]), world.value("", f"{quality} of {other}"))
    elif other:
        difference = measure(world, parts["number"], parts["unit"])
        amount = moved(world.value("", f"{quality} of {other}"), word == QUALITIES[quality][1], difference)
    else:
        place = {"role": "state", "owners": (owner,), "thing": "age"} if quality == "age" else {}
        amount = world.given(parts["number"], unit=world.noun(parts["unit"]), **place)
    world.state("", f"{quality} of {owner}", amount)


@NAMES.on(
    "[name:NAME|it] [also|then|now] (verb:(RISE|FALL) [by] by:(MONEY|PART|N [NOUN])|IS off:(PART|MONEY) off) [TIME]"
)
@NAMES.on("[name:NAME|it] [also|then] (gains:(gains|gained)|loses|lost) by:PART [TIME]")
def _change(world: World, parts: Parts) -> None:
    name = spelt(world, parts["name"])[0] if parts["name"] else world.last_name or world.subject
    key = resolve(world, name)
    if key not in world.stated:
        raise world.refuse(f"the text does not give the {name or 'subject'}")
    if f"{key[1]} is a part" in world.notes:
        raise world.refuse("a percentage could change by points or by a part of itself")
    up = bool(parts["gains"] or (parts["verb"] and verb_of(parts["verb"])[0] == "rise"))
    term = key[1] in _PRICES or key[1] in WORDS["terms"]
    world.change(*key, up, step(world, parts["by"] or parts["off"], world.value(*key), term))
    world.last_name, world.subject = name, ""


@NAMES.on("EVERY contract (covers|controls|represents) value:N shares")
def _covers(world: World, parts: Parts) -> None:
    _state(world, "multiplier", parts["value"])


@NAMES.on("SUBJECT (risks|risked|risk) value:ANY [per trade|on each trade|on the trade]")
def _risks(world: World, parts: Parts) -> None:
    if is_person(owner := subject(world, parts["subject"])):
        world.traders.add(owner)
    _state(world, "risk", parts["value"])


@NAMES.on("(EVERY|A|the) thing:NOUN COST value:ANY")
def _costs(world: World, parts: Parts) -> None:
    _state(world, price_name(world.noun(parts["thing"])), parts["value"])


@NAMES.on("name:NAME (IS at:[at]|trades:(trades|traded) at) value:((MONEY|PART|N|TWICE|THE|A|PROPER) [ANY])")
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
    if match("(MONEY per (share|contract)|N (point|points))", tagged):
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
    world.state(*key, _term(world, name, tagged))
    world.last_name, world.subject = name, "" if name != "risk" else world.subject


def _term(world: World, name: str, tagged: str) -> Expression:
    if name in ("risk", "discount") and tagged[0] == "%" and (world.token(tagged).value or 0) > 1:
        raise world.refuse(f"the {name} is more than the whole")
    if name == "commission":
        if not (parts := match(_CHARGE, tagged)):
            raise world.refuse("cannot read the commission")
        world.notes |= {"commission per": plain(parts["per"]), "commission sides": plain(parts["sides"])}
        return world.given(parts["money"])
    if name == "multiplier":
        if not match("(N [shares [per contract]]|MONEY [per point])", tagged):
            raise world.refuse("cannot read the multiplier")
        return world.given(tagged, unit="")
    if match("PART", tagged):
        part: Given = world.given(tagged)
        world.notes[f"{name} is a part"] = tagged
        return multiply(part, world.value(*resolve(world, "account"))) if name == "risk" else part
    if name in _PRICES and (parts := match("value:ANY per lot:(share|contract)", tagged)):
        world.notes[f"{name} per"], tagged = plain(parts["lot"]), parts["value"]
    return value(world, tagged, name in _PRICES or name in WORDS["terms"])
