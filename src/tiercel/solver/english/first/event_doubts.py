"""Events that fit the grammar, but may be told twice, go the other way, or touch someone who is not named."""

from itertools import pairwise

from tiercel.solver.english.first.templates import Parts, match, plain
from tiercel.solver.english.first.world import MONEY, Item, World
from tiercel.solver.english.first.worth import worth
from tiercel.solver.english.problem import Expression, Question
from tiercel.solver.english.vocabulary import singular

_RETELLING = ("spend", "earn", "make", "get", "receive", "collect", "give", "hand", "send", "transfer")
_TWO_SIDED = ("give", "lend", "hand", "send", "transfer", "borrow", "win", "pay")


def check_new_event(world: World, owner: str, verb: str, found: Item, member: Parts) -> None:
    """In "buys a book for $5 and pays $5", the money leaves once."""
    earlier = world.exchanged.get((owner, found.thing))
    bought = [trade.item.thing for trade in world.trades if trade.buying and trade.owner == owner]
    purpose = match("ITEM (on|for) [THE|A] noun:NOUN [TIME]", member[""])
    for_another = purpose and singular(plain(purpose["noun"])) not in bought
    is_further = {"more", "another"} & set(member[""].split()) or for_another
    if earlier is None or is_further or verb not in (*_RETELLING, "pay"):
        return
    if (verb == "pay" and bought) or worth(world, earlier) == worth(world, found.amount):
        raise world.refuse("it could be the same exchange told again: say 'more', or what the money is for")


def check_unpaid(world: World, owner: str, cost: Expression) -> None:
    paid = [worth(world, amount) for amount in world.deeds.get((owner, "spend", MONEY), [])]
    if (owner, MONEY) in world.unnamed and worth(world, cost) in paid:
        raise world.refuse("the earlier payment could be for this: say what it was for")


def check_part_of_them(world: World, holder: str, item: str) -> None:
    """In "uses 8 eggs and breaks 2 of them", the 2 may be among the 8."""
    last = next((given for given in reversed(world.givens) if given.thing == world.last_thing), None)
    if not (last and last.role == "event" and match("N of them", item)):
        return
    is_last_named = not world.text[last.span[1] :].lower().lstrip().startswith("of them")
    if is_last_named and (holder, last.thing) in world.fallen:
        raise world.refuse("'them' could be those that have gone: name the thing")


def check_arrival(world: World, parts: Parts) -> None:
    """Birds that land leave the sky, and parcels that are delivered leave the van."""
    words, verb = parts["amount"].split(), plain(parts["verb"])
    either_way = verb.startswith("land") or verb.endswith("delivered") or (verb.endswith(" on") and world.says("at"))
    if (either_way or "them" in words) and not {"more", "another"}.intersection(words):
        raise world.refuse("they could be coming or going: say 'more', as in '3 more arrive'")


def check_events(world: World, words: list[str], asked: str, question: Question) -> None:
    _check_parties(world, words, question)
    _check_overdrawn(world, question)
    verbs = [verb for who, verb, thing in world.deeds if who in question.owners and thing == question.thing]
    if "~own" in asked.split() and any(verb in ("lend", "borrow", "break") for _, verb, _ in world.deeds):
        raise world.refuse("what one owns may not be what one has: ask with 'have'")
    if question.holding and "save" in verbs:
        before = verbs[: verbs.index("save")]
        if question.thing != MONEY or {"spend", "lose", "give"}.intersection(before):
            raise world.refuse("what was saved may be a part of what was there: say 'gets'")
    if " to ~save " in asked and world.holders(MONEY):
        raise world.refuse("the sum to save may include the money already there: leave that out")
    if any(verb == "break" and not world.is_counted(thing) for _, verb, thing in world.deeds):
        raise world.refuse("what breaks is a thing, and the noun is a measure: use another noun")


def note_unnamed_party(world: World, owner: str, verb: str, thing: str) -> None:
    if verb in _TWO_SIDED and not world.says("away"):
        world.unnamed.add((owner, thing))


def _check_overdrawn(world: World, question: Question) -> None:
    """A tank of 50 liters does not leak 100. A holding that the answer rests on is checked when it is solved."""
    for owner in () if question.holding else question.owners:
        if any((worth(world, each) or 0) < 0 for each in world.values.get((owner, question.thing), [])):
            raise world.refuse(f"more is taken away than {owner} has")


def _check_parties(world: World, words: list[str], question: Question) -> None:
    for owner, thing in sorted(world.unnamed):
        if question.holding and thing == question.thing and owner not in question.owners:
            raise world.refuse(f"the text does not say with whom {owner} dealt: say 'to' or 'from' whom")
    told = words[: max(index for index, word in enumerate(words) if word in ("how ", "what "))]
    strangers = [plain(noun) for article, noun in pairwise(told) if article[0] == "@" and plain(noun) in world.people]
    if len(set(strangers)) < len(strangers):
        raise world.refuse("'a' may bring in a second person: say 'the', or use names")
    if "we" in question.owners and len(question.owners) > 1:
        raise world.refuse("'we' may include the others: use names")
