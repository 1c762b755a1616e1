"""Questions whose answer is so much for each of a group, times the count of that group."""

from tiercel.solver.english.problem import Expression, Given, Question, Unreadable, leaves
from tiercel.solver.english.second.count_questions import about
from tiercel.solver.english.second.patterns import Match
from tiercel.solver.english.second.story import Story, product
from tiercel.solver.english.second.syntax import Figure, question
from tiercel.solver.english.second.things import is_security
from tiercel.solver.english.second.words import is_person_noun
from tiercel.solver.english.vocabulary import WORDS

_PRODUCTIVE = frozenset(forms.split()[0] for kind in ("gain", "do") for forms in WORDS["verbs"][kind])


def _count(story: Story, group: str) -> Given | None:
    """C(G)."""
    amounts = story.amounts.get(group, [])
    count = amounts[0] if len(amounts) == 1 else None
    return count if isinstance(count, Given) and count.role and count.counted else None


def _group_total(story: Story, match: Match) -> Question | None:
    groups = [group for group, each in story.each.items() if each.row == match.row]
    if not groups or len(match.many.things) > 1:
        return None
    thing = story.things.identify(match.many.things[0])
    if len(story.amounts.get(thing, ())) != 1:
        return None
    for group in groups:
        count = _count(story, group)
        if count and story.things.groups[group].noun == thing and _is_asked_of(story, match, group, count):
            return about(story, match, product(count, story.size(group, thing).now))
    return None


def _is_asked_of(story: Story, match: Match, group: str, count: Given) -> bool:
    """Whether the question is about the group itself, or about the one who made it."""
    if match.plural:
        return bool(match.plural == group)
    if is_person_noun(group) or match.row not in ("need", "make", "earn"):
        return False
    owner = story.cast.subject(match.subject)
    made = (lots for deed, lots in story.deeds.items() if deed.owner == owner and deed.verb in _PRODUCTIVE)
    return any(count in leaves(lot.size) for lots in made for lot in lots)


def _name_total(story: Story, match: Match) -> Question | None:
    slot, whole = story.names.get(match.noun), story.names.get(f"total {match.noun}")
    if slot is None or not slot.per or (whole and whole.stated):
        return None
    return Question(product(slot.now, _how_many(story, slot.per)), match.span, "dollar")


def _how_many(story: Story, noun: str) -> Expression:
    position = story.term("position")
    if is_security(noun) and position.stated:
        size: Figure = story.wording["position"].value
        if size.noun not in ("", noun):
            raise Unreadable(f"the position is not counted by the {noun}")
        return position.now
    if count := _count(story, noun):
        return count
    raise Unreadable(f"the text gives no one count of {noun!r}")


QUESTIONS = (
    question("MANY DOES (THE PLURAL | SUBJECT) ROW", _group_total),
    question("what IS the total NOUN", _name_total),
)
