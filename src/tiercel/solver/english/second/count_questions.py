"""Questions about holdings and deeds."""

from collections.abc import Callable, Sequence

from tiercel.solver.english.problem import Expression, MissingConversion, Question, Unreadable
from tiercel.solver.english.second.items import deed_of
from tiercel.solver.english.second.paces import achieved
from tiercel.solver.english.second.patterns import Match
from tiercel.solver.english.second.results import ADJUSTMENTS
from tiercel.solver.english.second.story import Slot, Story, difference, total
from tiercel.solver.english.second.syntax import MONEY, Asked, Thing, Verb, question
from tiercel.solver.english.second.things import only

_TOTAL = ("in total", "in all", "altogether", "together", "combined")


def asked_of(match: Match) -> Asked | None:
    """What a question counts, for those that count something."""
    if match.way:
        thing = match.thing or Thing(MONEY)
        return Asked((thing,), thing.unit or ("dollar" if thing.noun == MONEY else ""))
    asked: Asked | None = match.many
    return asked


def about(
    story: Story, match: Match, answer: Expression, owners: Sequence[str] = (), holding: bool = False
) -> Question:
    """The question whose answer is so much of the thing asked about."""
    asked = asked_of(match) or Asked((Thing(match.countable),), "")
    thing = story.things.identify(asked.things[0])
    counted = not asked.things[0].unit and all(map(story.things.is_counted, story.things.kinds(thing)))
    total = match.says(*_TOTAL)
    return Question(answer, match.span, asked.unit, counted, tuple(owners), thing if owners else "", holding, total)


def _things(story: Story, match: Match) -> list[str]:
    return _distinct([story.things.identify(thing) for thing in match.many.things])


def _who(story: Story, match: Match) -> list[str]:
    if match.owners:
        return _distinct([story.cast.subject(mention) for mention in match.owners])
    if not story.cast.they:
        raise Unreadable("'they' stands for nobody")
    return story.cast.they


def _distinct(names: list[str]) -> list[str]:
    if len(set(names)) < len(names):
        raise Unreadable("the question names one thing or owner twice")
    return names


def _kinds(story: Story, thing: str, has: Callable[[str], bool]) -> list[str]:
    return [kind for kind in story.things.kinds(thing) if has(kind)] or [thing]


def _slots(story: Story, owner: str, thing: str) -> list[Slot]:
    return [story.holding(owner, kind) for kind in _kinds(story, thing, lambda kind: (owner, kind) in story.holdings)]


def _held(slots: list[Slot], match: Match) -> Expression:
    if match.start or (match.have and match.have.name == "start_with"):
        if match.says("now", "left", "remaining", "in the end"):
            raise Unreadable("the question asks for both the start and the end")
        return total(*(slot.values[0] for slot in slots))
    return total(*(slot.now for slot in slots))


def _check_tense(slots: list[Slot], match: Match) -> None:
    if match.start or (match.have and match.have.name == "start_with"):
        return
    changed = any(slot.changed for slot in slots)
    afterwards = match.says("now", "left", "remaining", "remain", "remains")
    if afterwards and not changed:
        raise Unreadable("the question asks what is left, but nothing has changed")
    if changed and match.says("did", "was", "were") and not afterwards and not match.says("in the end"):
        raise Unreadable("the question could be about before the change or after it")


def _have(story: Story, match: Match) -> Question:
    owners = _who(story, match)
    slots = [slot for owner in owners for thing in _things(story, match) for slot in _slots(story, owner, thing)]
    _check_tense(slots, match)
    return about(story, match, _held(slots, match), owners, holding=True)


def _there(story: Story, match: Match) -> Question:
    places: dict[str, None] = {}
    slots = []
    for thing in _things(story, match):
        holders = dict.fromkeys(owner for kind in story.things.kinds(thing) for owner in story.holders(kind))
        if match.owner:
            holders = {story.cast.owner(match.owner): None}
        elif not holders or not match.says(*_TOTAL):
            only(holders, f"owner of {thing!r}")
        places |= holders
        slots += [slot for owner in holders for slot in _slots(story, owner, thing)]
    _check_tense(slots, match)
    return about(story, match, _held(slots, match), list(places), holding=True)


def _deeds(story: Story, owner: str, verb: Verb, asked: Thing) -> Expression:
    if verb.kind == "spend" and any(story.term(term).stated for term in ("commission", *ADJUSTMENTS)):
        raise Unreadable("with a commission, discount, tax or tip, ask for the total cost")
    thing = story.things.identify(asked)
    kinds = _kinds(story, thing, lambda kind: deed_of(owner, verb, kind) in story.deeds)
    deeds = [deed_of(owner, verb, kind) for kind in kinds]
    others = [deed for deed in story.deeds if deed[:2] == deeds[0][:2]]
    if asked.unit and not asked.noun and len(others) == 1 and deeds[0] not in (*others, *story.paces):
        raise MissingConversion(story.deeds[others[0]][0].unit or others[0].thing, asked.unit)
    return total(*(achieved(story, deed) for deed in deeds))


def _did(story: Story, match: Match) -> Question:
    owners = _who(story, match)
    _things(story, match)
    answer = total(*(_deeds(story, owner, match.act, thing) for owner in owners for thing in match.many.things))
    return about(story, match, answer, owners)


def _compare(story: Story, match: Match) -> Question:
    subject, thing = story.cast.subject(match.subject), match.thing or Thing(MONEY)
    if isinstance(match.other, Thing):
        sides = [(subject, thing), (subject, match.other)]
    else:
        sides = [(subject, thing), (story.cast.party(match.other), thing)]
    if match.have:
        held = [_slots(story, owner, story.things.identify(each)) for owner, each in sides]
        _check_tense([*held[0], *held[1]], match)
        amounts = [_held(slots, match) for slots in held]
    else:
        amounts = [_deeds(story, owner, match.act, each) for owner, each in sides]
    answer = difference(*(amounts if match.way == "more" else reversed(amounts)))
    return about(story, match, answer, list(dict.fromkeys(owner for owner, _ in sides)), holding=bool(match.have))


QUESTIONS = (
    question("MANY DOES (OWNERS | they) HAVE [start=(at first | at the start | originally) | LEFT]", _have),
    question("MANY (IS [there] [LEFT] | remain | remains) [ENDING] [(in | on | at) OWNER] [LEFT]", _there),
    question("MANY DOES (OWNERS | they) ACT", _did),
    question(
        "(how many way=(more | fewer) THING | how much way=(more | less) [money])"
        " DOES SUBJECT (HAVE [LEFT] | ACT) than OTHER [DOES | has | have] [LEFT]",
        _compare,
    ),
)
