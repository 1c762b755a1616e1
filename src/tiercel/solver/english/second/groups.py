"""`Each` clauses, in all their wordings."""

from tiercel.solver.english.problem import Unreadable
from tiercel.solver.english.second.items import counted_out
from tiercel.solver.english.second.patterns import Match, Parser, Readings, Rule, form
from tiercel.solver.english.second.story import Story
from tiercel.solver.english.second.syntax import Thing, state
from tiercel.solver.english.second.words import is_person_noun, longest
from tiercel.solver.english.vocabulary import WORDS, singular

_ROWS: dict[tuple[str, ...], str] = {(verb,): row for row, verbs in WORDS["each"].items() for verb in verbs.split()}


def each(story: Story, match: Match) -> None:
    if match.group in story.each:
        raise Unreadable(f"{match.group!r} has two 'each' clauses")
    if match.amount.further:
        raise Unreadable("'more' and 'another' cannot say what each has")
    if match.filling:
        story.cast.subject(match.subject)
    lot = counted_out(story, match.amount)
    if lot.thing == match.group:
        raise Unreadable(f"each {match.group} holds itself")
    story.things.unit_of.setdefault(match.group, "")
    story.things.groups[match.group] = Thing(lot.thing, lot.unit)
    story.each[match.group] = match
    story.state(story.size(match.group, lot.thing), lot.size)


def _any_one(parser: Parser, at: int) -> Readings:
    """The noun of "a pack", where the text speaks of packs and never of the pack."""
    whole = parser.whole
    for end, noun in parser.read("SINGULAR", at).items():
        last = noun.split()[-1]
        has_plural = any(word != last and singular(word) == last for word in whole.words)
        is_definite = whole.says(*(f"{the} {noun}" for the in ("the", "his", "her", "its", "their")))
        if has_plural and not is_definite and not is_person_noun(noun):
            yield noun, end


RULES: dict[str, Rule] = {
    # A verb of the table `each`, as the name of its row.
    "ROW": longest(_ROWS),
    "GENERIC": _any_one,
    "GROUP": form(
        "(each | every) noun=HEAD | one noun=SINGULAR | (a | an) noun=GENERIC",
        lambda match: match.noun,
    ),
}

CLAUSES = (
    state("GROUP (HAVE | [ADVERBS] ROW) AMOUNT", each),
    state("there IS AMOUNT (in | on) (each | every) group=NOUN", each),
    state("[SUBJECT] (filling=PUT | filling=SHARE) AMOUNT (in | into | on) (each | every) group=NOUN", each),
)
