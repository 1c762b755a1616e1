"""Clauses that say what owners and groups have, and how it divides into labels."""

from tiercel.solver.english.problem import Expression, Unreadable
from tiercel.solver.english.second.items import Setting, counted_out, innermost, lot_of, portion_thing, unpacked
from tiercel.solver.english.second.patterns import Match
from tiercel.solver.english.second.story import Slot, Story, difference, product, total
from tiercel.solver.english.second.syntax import Amount, Item, Portion, Verb, state
from tiercel.solver.english.second.things import only
from tiercel.solver.english.vocabulary import singular

_HAVE = Verb("have", "have")


def _have(story: Story, match: Match) -> None:
    _hold(story, story.cast.subject(match.subject), match)


def _there_is(story: Story, match: Match) -> None:
    _hold(story, story.cast.owner(match.owner) if match.owner else "there", match)


def _hold(story: Story, owner: str, match: Match) -> None:
    for item in match.items:
        lot = lot_of(story, _plain(item), Setting(_HAVE, (owner,), past=match.says("had")))
        slot = story.holding(owner, lot.thing)
        if slot.changed and (_is_initial(match) or not match.says("left", "now")):
            raise Unreadable(f"the {slot.label} has changed, so stating it needs 'left' or 'now'")
        story.state(slot, lot.size)


def _have_jointly(story: Story, match: Match) -> None:
    owners = {story.cast.subject(mention): None for mention in (match.subject, match.partner)}
    story.cast.current = ""
    _plain(match.amount)
    lot = unpacked(story, counted_out(story, match.amount))
    slots = [story.holding(owner, lot.thing) for owner in owners]
    if len(slots) < 2 or (_is_initial(match) and any(slot.changed for slot in slots)):
        raise Unreadable("the joint total is not of two holdings as they now stand")
    joint = story.unknown(f"{lot.thing} held by {' and '.join(owners)}")
    story.equate(joint, lot.size)
    story.equate(joint, total(*(slot.now for slot in slots)))


def _is_initial(match: Match) -> bool:
    return match.says("at first") or (match.have is not None and match.have.name == "start_with")


def _plain(item: Item) -> Item:
    if isinstance(item, Amount) and item.further:
        raise Unreadable("'more' and 'another' cannot say what someone has")
    return item


def _label(story: Story, match: Match) -> None:
    named = portion_thing(story, Portion(match.part, match.head or "", False))
    thing = innermost(story, named)
    if thing != named:
        raise Unreadable(f"{named!r} is both labelled and unpacked")
    owner, whole = _labelled(story, thing)
    size = product(story.given(match.part), whole.now) if match.part else story.given(match.n, counted=True)
    _set_label(story, (owner, thing), match.noun, size)
    # After "half of the students are girls", `them` could be either.
    story.things.last = "" if match.head and singular(match.words[-1]) != match.words[-1] else thing


def _rest(story: Story, match: Match) -> None:
    if not story.labelled:
        raise Unreadable("'the rest' follows no label")
    key, labels = next(reversed(story.labelled.items()))
    _set_label(story, key, match.noun, difference(story.holding(*key).now, total(*labels)))


def _labelled(story: Story, thing: str) -> tuple[str, Slot]:
    owner = only(story.holders(thing), f"owner of {thing!r}")
    return owner, story.holding(owner, thing)


def _set_label(story: Story, key: tuple[str, str], label: str, size: Expression) -> None:
    owner, thing = key
    if not story.things.is_counted(thing):
        story.things.unit_of.setdefault(label, story.things.unit_of.get(thing, ""))
    story.things.labels[label] = thing
    slot = story.holding(owner, label)
    story.state(slot, size)
    story.labelled[key] = [*story.labelled.pop(key, []), slot.now]


CLAUSES = (
    state("SUBJECT and partner=SUBJECT HAVE AMOUNT TOTAL", _have_jointly),
    state("[SUBJECT] HAVE ITEMS [left | now]", _have),
    state("there IS ITEMS [left | now] [(in | on | at) OWNER [now]]", _there_is),
    state("(PART | N) of (THE HEAD | them) IS [a | an] NOUN", _label),
    state("the rest IS [a | an] NOUN", _rest),
)
