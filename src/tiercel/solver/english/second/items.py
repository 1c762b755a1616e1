"""How much of what an AMOUNT, PACKED, PORTION or MORE is."""

from typing import NamedTuple

from tiercel.solver.english.problem import Expression, Given, Operation, Unreadable
from tiercel.solver.english.second.story import Deed, Lot, Role, Story, product, total
from tiercel.solver.english.second.syntax import MONEY, Amount, Comparison, Item, Packed, Portion, Thing, Verb


class Setting(NamedTuple):
    """The clause around an item."""

    verb: Verb
    owners: tuple[str, ...]  # The subject, and then any other party.
    source: str = ""  # Whose holding a portion is of, if not the subject's.
    past: bool = False  # The clause says `had`.


def deed_of(owner: str, verb: Verb, thing: str) -> Deed:
    if verb.kind in ("spend", "buy", "sell"):
        return Deed(owner, verb.kind, thing)
    return Deed(owner, "earn" if (verb.name, thing) == ("make", MONEY) else verb.name, thing)


def done(story: Story, deed: Deed) -> Expression:
    """D."""
    if deed not in story.deeds:
        raise Unreadable(f"nothing says that {deed.owner} did {deed.verb} any {deed.thing}")
    return total(*(lot.size for lot in story.deeds[deed]))


def counted_out(story: Story, amount: Amount, per: str = "", role: Role = "", owners: tuple[str, ...] = ()) -> Lot:
    """An AMOUNT as it is written."""
    thing, unit = story.things.name(amount.thing), amount.thing.unit
    if amount.number.value is None:
        unit = unit or ("dollar" if thing == MONEY else story.things.unit_of[thing])
    counted = story.things.is_counted(thing)
    given = Given(amount.number.value, amount.number.span, unit, per, counted, role, owners, thing if role else "")
    story.amounts.setdefault(thing, []).append(given)
    return Lot(story.keep(given), thing, unit)


def written(story: Story, item: Amount | Packed, role: Role = "", owners: tuple[str, ...] = ()) -> Lot:
    if isinstance(item, Amount):
        return counted_out(story, item, "", role, owners)
    story.things.name(Thing(item.group))
    return counted_out(story, item.inner).times(story.given(item.number, counted=True))


def unpacked(story: Story, lot: Lot) -> Lot:
    for group, inner in story.things.layers(lot.thing):
        thing = _inside(story, inner)
        lot = Lot(product(lot.size, story.size(group, thing).now), thing, inner.unit)
    return lot


def lot_of(story: Story, item: Item, setting: Setting) -> Lot:
    """Any item of a state or event, unpacked."""
    if isinstance(item, Portion):
        return _portion(story, item, setting)
    if isinstance(item, Comparison):
        return _compared(story, item, setting)
    if setting.verb.kind == "share":
        return unpacked(story, written(story, item))
    return unpacked(story, written(story, item, "state" if setting.verb.kind == "have" else "event", setting.owners))


def portion_thing(story: Story, portion: Portion) -> str:
    if not (portion.noun or story.things.last):
        raise Unreadable("nothing was named for 'them' or 'it' to stand for")
    return portion.noun or story.things.last


def innermost(story: Story, thing: str) -> str:
    """The thing as which amounts of this one are held."""
    layers = story.things.layers(thing)
    return _inside(story, layers[-1][1]) if layers else thing


def _inside(story: Story, inner: Thing) -> str:
    thing = story.things.identify(inner)
    if inner.unit:
        story.things.unit_of.setdefault(thing, inner.unit)
    return thing


def _portion(story: Story, portion: Portion, setting: Setting) -> Lot:
    owner, thing = setting.source or setting.owners[0], portion_thing(story, portion)
    if thing == "account":
        thing = story.account_holder()
    if thing in story.holders(MONEY):
        owner, thing = thing, MONEY
    elif setting.verb.kind == "have":
        raise Unreadable(f"what {owner} has is given as a portion of itself")
    named = story.things.last = thing
    thing = innermost(story, named)
    slot = story.holding(owner, thing)
    whole: Expression = slot.now
    if not slot.stated and len(slot.events) == 1:
        kind, whole = slot.events[0]
        if portion.remaining and kind != "add":
            raise Unreadable(f"nothing says how much {thing} remains")
    elif slot.changed and portion.part and not portion.remaining:
        raise Unreadable(f"the {slot.label} has changed, so a part of it needs 'remaining' or 'the rest'")
    size = product(story.given(portion.part), whole) if portion.part else whole
    story.amounts.setdefault(named, []).append(size)
    return Lot(size, thing, story.things.unit_of.get(thing, ""))


def _compared(story: Story, comparison: Comparison, setting: Setting) -> Lot:
    named = story.things.name(comparison.thing)
    thing = innermost(story, named)
    if isinstance(comparison.other, Thing):
        other = setting.owners[0], innermost(story, story.things.name(comparison.other))
        story.things.last = named
    else:
        other = story.cast.party(comparison.other), thing
    if other == (setting.owners[0], thing):
        raise Unreadable(f"{thing!r} is compared with itself")
    reference = _reference(story, setting, *other)
    step: Expression
    if comparison.proportional:
        step = story.given(comparison.number)
        step = step if comparison.kind == "multiply" else product(step, reference)
    else:
        step = unpacked(
            story, counted_out(story, Amount(comparison.number, comparison.thing._replace(noun=named)))
        ).size
    return Lot(Operation(comparison.kind, (reference, step)), thing, story.things.unit_of.get(thing, ""))


def _reference(story: Story, setting: Setting, owner: str, thing: str) -> Expression:
    if setting.verb.kind != "have":
        return done(story, deed_of(owner, setting.verb, thing))
    slot = story.holding(owner, thing)
    if setting.past and slot.changed:
        raise Unreadable(f"'had' could mean the {slot.label} before or after it changed")
    return slot.now
