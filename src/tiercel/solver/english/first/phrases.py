"""Owners, things and amounts."""

from typing import NamedTuple

from tiercel.solver.english.first.doubts import (
    check_antecedent,
    check_count,
    check_possessor,
    check_pronoun,
    one_or_many,
)
from tiercel.solver.english.first.templates import Parts, match, plain, split
from tiercel.solver.english.first.world import MONEY, Item, World, is_person, moved, multiply
from tiercel.solver.english.problem import Expression


class Setting(NamedTuple):
    """Where an item stands. A portion is of the `holder`'s holding, and a comparison is of deeds of the `verb`."""

    role: str = ""
    owners: tuple[str, ...] = ()
    holder: str = ""
    verb: str = ""


def subject(world: World, tagged: str) -> str:
    word = plain(tagged)
    if word in ("he", "she"):
        found = world.bound.get(word) or world.only(set(world.people) - set(world.bound.values()), "person")
        if word not in world.bound and len(world.people) > 1:
            raise world.refuse("more than one person fits")
        world.bound[word] = check_pronoun(world, word, found)
    elif word in ("", "it"):
        found = world.subject
        if not found or (word and is_person(found)):
            raise world.refuse("there is no subject")
    elif word in ("him", "her"):
        raise world.refuse("there is no subject")
    else:
        found = _named(world, tagged)
    if is_person(found):
        world.bound = {pronoun: person for pronoun, person in world.bound.items() if person == found}
    world.subject, world.last_name = found, ""
    world.parties.append(found)
    return found


def party(world: World, tagged: str) -> str:
    """An owner other than the subject."""
    word = plain(tagged)
    if word in ("him", "her", "he", "she"):
        return check_pronoun(world, word, world.only(set(world.people) - {world.subject}, "person"))
    if word == "it":
        raise world.refuse("'it' could be more than one thing")
    return _named(world, tagged)


def _named(world: World, tagged: str) -> str:
    first, _, rest = tagged.partition(" ")
    owner = one_or_many(world, rest) if rest else first[1:] if first[0] == "~" else first
    if is_person(owner) and owner not in world.people:
        world.people.append(owner)
    return owner


def thing_of(world: World, tagged: str) -> tuple[str, str]:
    """The thing that a noun phrase names, and its unit. With no words, the one counted thing so far."""
    if not tagged:
        return world.only((thing for thing in world.things if thing != MONEY), "thing"), ""
    head, _, tail = tagged.partition(" of ")
    noun, inner = world.noun(head), tail and world.noun(tail)
    if noun in (MONEY, "dollar", "cent"):
        return MONEY, "cent" if noun == "cent" else "dollar"
    if family := world.units.family(noun):
        earlier = [thing for thing, unit in world.things.items() if world.units.family(unit) == family]
        return inner or (world.only(earlier, "substance") if earlier else family), noun
    if inner and world.made_of.setdefault(noun, inner) != inner:
        raise world.refuse(f"there are two kinds of {noun}")
    return noun, ""


def amount(world: World, tagged: str, setting: Setting, per: str = "") -> Item:
    parts = match("more:[another] number:(COUNT|MONEY|SOME) extra:[more] [of them|thing:THING]", tagged)
    if not parts or (setting.role == "state" and (parts["more"] or parts["extra"])):
        raise world.refuse("cannot read the amount")
    if parts["thing"]:
        check_count(world, parts["number"], parts["thing"])
    token = world.token(parts["number"])
    thing, unit = (MONEY, token.unit) if token.sign == "$" else thing_of(world, parts["thing"])
    if token.sign == "?":
        unit = unit or world.things.get(thing, "")
    if bool(world.things.get(thing, unit)) != bool(unit):
        raise world.refuse(f"{thing} is both counted and measured")
    world.things[thing] = unit
    world.last_thing = thing
    place = {"role": setting.role, "owners": setting.owners, "thing": thing} if setting.role else {}
    return Item(world.given(parts["number"], unit=unit, per=per, counted=not unit and not per, **place), thing)


def item(world: World, tagged: str, setting: Setting) -> Item:
    if parts := match("count:COUNT group:NOUN (of|with) inner:(N NOUN [of NOUN]) [each|in each [same:NOUN]]", tagged):
        check_count(world, parts["count"], parts["group"])
        group = world.noun(parts["group"])
        if world.units.family(group) or (parts["same"] and world.noun(parts["same"]) != group):
            raise world.refuse("cannot read the group")
        if match("N NOUN with N NOUN [of NOUN]", tagged):
            raise world.refuse("the amount could be in each or in all: say 'each'")
        inner = amount(world, parts["inner"], Setting())
        return Item(multiply(world.given(parts["count"], counted=True), inner.amount), inner.thing)
    comparison = "(by:(N|MONEY|PART) way:(more|fewer|less)|by_factor:FACTOR as (many|much)) [thing:THING] (than|as)"
    if parts := match(f"{comparison} (other:OWNER|kind:NOUN) [does|has|had]", tagged):
        return _compared(world, parts, setting)
    if match("AMOUNT", tagged):
        return amount(world, tagged, setting)
    if parts := match(
        "[part:PART of|all [of]] (them|it|rest:(the rest)|THE left:[remaining] noun:(NOUN|money))", tagged
    ):
        return _portion(world, parts, setting.holder)
    raise world.refuse("cannot read the amount")


def listed(world: World, template: str, tagged: str) -> list[Parts]:
    if not (members := split(template, tagged)):
        raise world.refuse("cannot read the list")
    return members


def unpack(world: World, found: Item) -> Item:
    while found.thing in world.unpacked:
        inner = world.contents[found.thing]
        found = Item(multiply(found.amount, world.size(found.thing, inner)), inner)
    return found


def _compared(world: World, parts: Parts, setting: Setting) -> Item:
    token = world.token(parts["by"] or parts["by_factor"])
    in_money = token.sign == "$" or (not parts["thing"] and " much " in parts[""])
    thing, unit = (MONEY, token.unit) if in_money else thing_of(world, parts["thing"])
    if (token.sign == "$" and parts["thing"]) or not setting.holder:
        raise world.refuse("cannot read the comparison")
    world.things.setdefault(thing, unit)
    world.last_thing = thing
    owner = party(world, parts["other"]) if parts["other"] else setting.holder
    other_thing = thing_of(world, parts["kind"])[0] if parts["kind"] else thing
    if setting.role != "state" and setting.verb not in ("have", "had"):
        reference = world.done(owner, deed_verb(setting.verb, other_thing), other_thing)
    elif world.has_changed(owner, other_thing) and (setting.verb == "had" or parts[""].endswith(" had ")):
        raise world.refuse("it could mean before or after the change")
    else:
        reference = world.value(owner, other_thing)
    if parts["by_factor"]:
        return Item(multiply(world.given(parts["by_factor"]), reference), thing)
    step: Expression
    if token.sign == "%":
        step = multiply(world.given(parts["by"]), reference)
    else:
        step = world.given(parts["by"], unit=unit, counted=not unit)
    return Item(moved(reference, plain(parts["way"]) == "more", step), thing)


def _portion(world: World, parts: Parts, holder: str) -> Item:
    thing = thing_of(world, parts["noun"])[0] if parts["noun"] else world.last_thing
    if (thing, MONEY) in world.stated:
        holder, thing = thing, MONEY
    if not holder or not thing:
        raise world.refuse("there is nothing to take a part of")
    check_possessor(world, parts[""], holder, thing)
    changes = world.changes[holder, thing]
    whole: Expression
    if (holder, thing) not in world.stated and len(changes) == 1 and changes[0] is not None:
        if parts["rest"] or parts["left"] or (holder, thing) in world.lowered:
            raise world.refuse("the text does not say how many there were")
        whole = changes[0]
    elif not changes and (parts["rest"] or parts["left"]):
        raise world.refuse("nothing has changed")
    elif changes and parts["part"] and not (parts["rest"] or parts["left"]):
        raise world.refuse("it could be a part of the first amount or of what remains")
    else:
        check_antecedent(world, parts[""], holder, thing)
        whole = world.value(holder, thing)
    world.last_thing = thing
    return Item(multiply(world.given(parts["part"]), whole) if parts["part"] else whole, thing)


def deed_verb(verb: str, thing: str) -> str:
    return "earn" if verb == "make" and thing == MONEY else verb
