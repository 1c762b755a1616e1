"""Named quantities: what a NAME refers to, what a VALUE comes to, and how one rises or falls."""

from collections.abc import Callable

from tiercel.solver.english.problem import Expression, Operation, Unknown, Unreadable
from tiercel.solver.english.second.patterns import Match
from tiercel.solver.english.second.story import Slot, Story, product
from tiercel.solver.english.second.syntax import MONEY, Calculation, Figure, Name, Value, event
from tiercel.solver.english.second.things import is_security, only
from tiercel.solver.english.second.values import FIXED


def stated_prices(story: Story) -> list[Slot]:
    return [slot for slot in story.prices.values() if slot.stated]


def own_slot(story: Story, name: Name) -> Slot:
    """The slot that a statement of this name fills."""
    if name.possessor and name.possessor.kind == "name":
        story.cast.owner(name.possessor)
    if name.term == "stop":
        return only((story.term(term) for term in ("distance", "stop_price") if story.term(term).stated), "stop")
    if name.term == "strike":
        return story.term(f"{only(filter(story.whole.says, ('call', 'put')), 'kind of option')}_strike")
    if name.term:
        return story.term(name.term)
    return story.price(name.priced) if name.priced else story.name(name.key)


def spelt(story: Story, spelling: str) -> Slot:
    """The slot of the term with this spelling, or else of the plain name."""
    return own_slot(story, FIXED.get(tuple(spelling.split()), Name(spelling)))


def referent(story: Story, name: Name) -> Slot:
    if name.term == "account":
        return story.holding(story.account_holder(), MONEY)
    if name.term or name.priced or (name.key in story.names and story.names[name.key].stated):
        return own_slot(story, name)
    held = [slot for (owner, _), slot in story.holdings.items() if owner == name.key and slot.stated]
    if len(held) == 1:
        return held[0]
    if name.key in story.prices and story.prices[name.key].stated:
        return story.prices[name.key]
    if name.key in ("price", "cost") and len(prices := stated_prices(story)) == 1:
        return prices[0]
    owned = [slot for key, slot in story.names.items() if key.startswith(f"{name.key} of ") and slot.stated]
    return owned[0] if len(owned) == 1 else own_slot(story, name)


def whole_value(slot: Slot) -> Unknown:
    if slot.per:
        raise Unreadable(f"the {slot.label} is per {slot.per}, so it needs 'times' or a question of its total")
    return slot.now


def version_of(slot: Slot, name: Name) -> Unknown:
    latest = slot.now if name.multiplied else whole_value(slot)
    if name.version in ("new", "final") and not slot.changed:
        raise Unreadable(f"the {slot.label} has no {name.version} value, since it has not changed")
    return slot.values[0] if name.version == "original" else latest


def state_once(story: Story, slot: Slot, value: Expression) -> None:
    if slot.stated or slot.changed:
        raise Unreadable(f"the {slot.label} is stated after it was stated or changed")
    story.state(slot, value)


def evaluate(
    story: Story, value: Value, of_term: bool = False, look_up: Callable[[Name], Expression] | None = None
) -> Expression:
    if isinstance(value, Calculation):
        return Operation(
            value.kind, tuple(evaluate(story, side, of_term, look_up) for side in (value.left, value.right))
        )
    if isinstance(value, Name):
        return look_up(value) if look_up else version_of(referent(story, value), value)
    return story.given(value.number, _term_unit(story, value.noun) if of_term else value.noun, value.per)


def _term_unit(story: Story, noun: str) -> str:
    if not noun or story.things.units.family(noun):
        return noun
    if noun in ("point", "tick"):
        return "dollar"
    if not is_security(noun):
        raise Unreadable(f"a term cannot be given in {noun!r}")
    return ""


def _rise_or_fall(story: Story, match: Match) -> None:
    subject = match.topic or story.cast.carried(by_it=bool(match.it))
    name = subject if isinstance(subject, Name) else Name(subject)
    story.cast.current = subject
    if match.to and (name.key == "price" or name.term == "quote") and not stated_prices(story):
        state_once(story, story.term("quote"), story.given(match.to.number, match.to.thing.unit))
        return
    slot = referent(story, name)
    if version_of(slot, name) != slot.now:
        raise Unreadable(f"the original {slot.label} cannot change")
    if match.to:
        reached = story.given(match.to.number, match.to.thing.unit)
        story.change(slot, None, reached)
        story.equate(slot.now, reached)
    else:
        story.change(slot, "add" if match.rise else "subtract", _step(story, slot, match.step or match))


def _step(story: Story, slot: Slot, step: Match) -> Expression:
    if step.part:
        return product(story.given(step.part), slot.now)
    if step.money:
        return story.given(step.money.number, step.money.thing.unit)
    held = [thing for (_, thing), each in story.holdings.items() if each is slot and story.things.is_counted(thing)]
    if held and step.noun in (None, *held):
        return story.given(step.n, counted=True)
    of_term = any(slot is each for each in (*story.terms.values(), story.prices.get("share")))
    return evaluate(story, Figure(step.n, step.noun or ""), of_term)


CLAUSES = (
    event("[TOPIC | it=(it)] (RISE | FALL) ([by] STEP | to to=MONEY)", _rise_or_fall),
    event("[TOPIC | it=(it)] [ADVERBS] (rise=(gains | gained) | loses | lost) PART", _rise_or_fall),
    event("[TOPIC | it=(it)] IS (PART | MONEY) off", _rise_or_fall),
)
