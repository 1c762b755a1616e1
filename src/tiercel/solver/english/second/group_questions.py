"""Questions about groups, labels and conversions."""

from tiercel.solver.english.problem import Expression, MissingConversion, Operation, Question, Unreadable
from tiercel.solver.english.second.count_questions import about
from tiercel.solver.english.second.items import unpacked
from tiercel.solver.english.second.patterns import Match
from tiercel.solver.english.second.story import Lot, Story, difference, quotient
from tiercel.solver.english.second.syntax import Thing, question
from tiercel.solver.english.second.things import only

# What each cow gives is not what the cows need.
_CONSUMING = ("need", "get", "eat")


def _thing(story: Story, match: Match) -> str:
    asked: Thing = only(match.many.things, "thing to ask about")
    return story.things.identify(asked)


def _in_each(story: Story, match: Match) -> Question:
    if match.says("pay") and match.group in story.each:
        raise Unreadable(f"nothing says what each {match.group} pays")
    return about(story, match, story.size(match.group, _thing(story, match)).now)


def _in_so_many(story: Story, match: Match) -> Question:
    asked: Thing = only(match.many.things, "thing to ask about")
    if story.things.layers(match.noun):
        lot = unpacked(story, Lot(story.given(match.count, counted=True), match.noun))
        return about(story, match, lot.size)
    thing = story.things.identify(asked)
    if match.says("in a", "in an") and match.noun in story.holders(thing):
        return about(story, match, story.holding(match.noun, thing).now, [match.noun], holding=True)
    unit = match.many.unit or asked.noun
    if unit != match.noun and not story.things.are_akin(unit, match.noun):
        raise MissingConversion(match.noun, unit)
    return Question(story.given(match.count, match.noun), match.span, unit)


def _needed(story: Story, match: Match) -> Question:
    thing = _thing(story, match)
    feeding = [each for group, each in story.each.items() if story.things.groups[group].noun == thing]
    if thing in story.each and not any(each.row for each in feeding):
        return about(story, match, Operation("ceiling", (_groups(story, thing, match),)))
    if not feeding or not all(each.row in _CONSUMING for each in feeding):
        raise Unreadable(f"nothing says who needs {thing!r}")
    if match.subject:
        story.cast.subject(match.subject)
    owner = only((owner for owner, held in story.holdings if held == thing), f"holding of {thing!r}")
    return about(story, match, story.holding(owner, thing).now, [owner], holding=True)


def _filled(story: Story, match: Match) -> Question:
    return about(story, match, Operation("floor", (_groups(story, match.countable, match),)))


def _groups(story: Story, group: str, match: Match) -> Expression:
    if group not in story.each:
        raise Unreadable(f"nothing says what each {group} holds")
    thing = story.things.groups[group].noun
    owner = story.cast.subject(match.subject) if match.subject else only(story.holders(thing), f"owner of {thing!r}")
    return quotient(story.holding(owner, thing).now, story.size(group, thing).now)


def _label_and_whole(story: Story, match: Match) -> tuple[str, Expression, Expression]:
    if story.things.labels.get(match.noun) != match.countable:
        raise Unreadable(f"{match.noun!r} is not a label of {match.countable!r}")
    owner = only(story.holders(match.noun), f"owner of {match.noun!r}")
    return owner, story.holding(owner, match.noun).now, story.holding(owner, match.countable).now


def _labelled(story: Story, match: Match) -> Question:
    owner, label, whole = _label_and_whole(story, match)
    return about(story, match, difference(whole, label) if match.says("not") else label, [owner], holding=True)


def _percentage(story: Story, match: Match) -> Question:
    _, label, whole = _label_and_whole(story, match)
    return Question(quotient(label, whole), match.span, "%")


QUESTIONS = (
    question("MANY DOES each group=NOUN (get | receive | have | hold | contain | pay)", _in_each),
    question("MANY IS [there] (in | on) each group=NOUN", _in_each),
    question("MANY IS [there] in COUNT NOUN", _in_so_many),
    question("MANY IS count=N (noun=UNIT | noun=CURRENCY | NOUN)", _in_so_many),
    question("MANY (IS needed | DOES SUBJECT need)", _needed),
    question("how many [full] COUNTABLE can (SUBJECT (fill | make) | be (filled | made))", _filled),
    question("how many [full] COUNTABLE DOES SUBJECT fill", _filled),
    question("how many COUNTABLE IS [not] [a | an] NOUN", _labelled),
    question("what (percent | percentage) of THE COUNTABLE IS [a | an] NOUN", _percentage),
)
