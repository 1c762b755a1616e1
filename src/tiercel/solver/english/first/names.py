"""Named quantities: referring to them and changing them, and the qualities of owners."""

import re

from tiercel.solver.english.first.doubts import is_plural, one_or_many
from tiercel.solver.english.first.groups import measure, price_name
from tiercel.solver.english.first.phrases import party, subject
from tiercel.solver.english.first.rules import Rules, verb_of
from tiercel.solver.english.first.templates import DEFINED, RESULTS, TERMS, Parts, match, plain
from tiercel.solver.english.first.world import MONEY, World, add, divide, is_person, moved, multiply
from tiercel.solver.english.problem import Expression
from tiercel.solver.english.vocabulary import WORDS

NAMES: Rules[None] = Rules()

Key = tuple[str, str]
QUOTE = price_name("share")
QUALITIES: dict[str, list[str]] = WORDS["qualities"]
PRICES = ("entry", "exit", "target", QUOTE, "stop", "stop_price", "distance", "call_strike", "put_strike")


def canonical(spelling: str) -> str:
    """A term's key is `distance` too, so the plain name takes another."""
    name = TERMS.get(spelling, "distance covered" if spelling == "distance" else spelling)
    return QUOTE if spelling in TERMS and name == "quote" else name


def _strike(world: World) -> str:
    return world.only((f"{kind}_strike" for kind in ("call", "put") if world.says(kind)), "kind of option")


def spelt(world: World, tagged: str) -> tuple[str, str]:
    """A name's canonical spelling, and the `new`, `final` or `original` before it."""
    parts = match("(THE [owner:WORD 's]|A|person:PROPER 's) rest:ANY", tagged) or {}
    words = plain(parts["rest"])
    age = words.split()[0] if re.match("(new|final|original) .", words) else ""
    rest = parts["rest"].split(" ", 1)[1] if age else parts["rest"]
    if plain(rest) in TERMS:
        note_trader(world, tagged)
        return _strike(world) if TERMS[plain(rest)] == "strike" else canonical(plain(rest)), age
    found = match("qualifier:[QUALIFIER] head:NOUN [link:(of|per) article:[THE|A] tail:NOUN]", rest)
    if (not found or found["qualifier"]) and plain(rest) in {*RESULTS, *DEFINED}:
        note_trader(world, tagged)
        return plain(rest), age
    if not found:
        raise world.refuse(f"the text does not give the {words}")
    if plain(rest) not in RESULTS:
        _check_number(world, found)
    head, link, tail = world.noun(found["head"]), plain(found["link"]), found["tail"] and world.noun(found["tail"])
    if tail and head in ("price", "cost") and not found["qualifier"]:
        return price_name(tail), age
    owner = parts["person"][1:].strip() or plain(parts["owner"])
    name = " ".join(filter(None, (plain(found["qualifier"]), head, link, tail, owner and f"of {owner}")))
    return canonical(name) if name == "distance" else name, age


def _check_number(world: World, name: Parts) -> None:
    """A price is of one thing, and "the tickets" or "the cost of the tickets" may be of all."""
    if name["tail"] and not name["article"]:
        return
    noun = name["tail"] or name["head"]
    is_price = one_or_many(world, noun) in world.priced or (name["tail"] and plain(name["head"]) in ("price", "cost"))
    if is_price and is_plural(noun):
        raise world.refuse("the price could be for each or for all")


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
    if key[1] in world.rates and " times " not in world.text[slice(*world.span)].lower():
        raise world.refuse(f"the {name} could be for each {world.rates[key[1]]} or for all")
    if key == ("account", MONEY) and not plain(tagged).endswith("balance"):
        check_account_is_cash(world)
    return world.history(*key)[0 if age == "original" else -1]


def check_account_is_cash(world: World) -> None:
    if "account traded" in world.notes:
        raise world.refuse("the account could be its cash alone, or include the position")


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
    if term and noun not in ("point", "tick", "share", "contract"):
        raise world.refuse("cannot read the value")
    return world.given(parts["number"], unit=("dollar" if noun in ("point", "tick") else "") if term else noun, per=per)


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


@NAMES.on("SUBJECT (lasts|lasted|takes|took) number:N unit:WORD")
def _lasts(world: World, parts: Parts) -> None:
    owner, time = subject(world, parts["subject"]), measure(world, parts["number"], parts["unit"])
    if is_person(owner) or world.units.family(time.unit) not in map(world.units.family, ("hour", "year")):
        raise world.refuse("cannot read the duration")
    world.state("", f"duration of {owner}", time)


def _check_change(world: World, key: Key, by_part: bool) -> None:
    if key[1] in world.lot_prices and not by_part:
        raise world.refuse("the change could be for each or for all: give the price of one")
    if key[1] == "risk" and by_part:
        raise world.refuse("the risk could change by points or by a part of itself: give the change in dollars")
    if key[1] == "position" and by_part:
        raise world.refuse("the position could change in size or in value: say that the price changes")


@NAMES.on("[name:NAME|it] [also|then|now] verb:(RISE|FALL) to money:MONEY [TIME]")
def _moves_to(world: World, parts: Parts) -> None:
    name = spelt(world, parts["name"])[0] if parts["name"] else world.last_name or world.subject
    if name in ("price", QUOTE) and not prices(world):
        name = QUOTE
        world.state("", name, world.given(parts["money"]))
    elif (key := resolve(world, name)) in world.stated:
        _check_change(world, key, by_part=False)
        world.change(*key, verb_of(parts["verb"])[0] == "rise", None)
        world.equate(world.value(*key), world.given(parts["money"]))
    else:
        raise world.refuse(f"the text does not give the {name or 'subject'}")
    world.last_name, world.subject = name, ""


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
    _check_change(world, key, (parts["by"] or parts["off"])[0] == "%")
    up = bool(parts["gains"] or (parts["verb"] and verb_of(parts["verb"])[0] == "rise"))
    term = key[1] in PRICES or key[1] in WORDS["terms"]
    world.change(*key, up, step(world, parts["by"] or parts["off"], world.value(*key), term))
    world.last_name, world.subject = name, ""
