"""From text to a problem: match every sentence, tell its clauses to a story, and ask the question of that story."""

from fractions import Fraction

from tiercel.solver.english.problem import Condition, Problem, Question, Unreadable
from tiercel.solver.english.second import (
    count_questions,
    events,
    formulas,
    group_questions,
    groups,
    names,
    numbers,
    paces,
    payments,
    phrases,
    prices,
    qualities,
    sharing,
    states,
    tallies,
    terms,
    value_questions,
    values,
    words,
)
from tiercel.solver.english.second.patterns import Match, Parser, Rule, either, every, form, series
from tiercel.solver.english.second.story import Story, product
from tiercel.solver.english.second.syntax import Clause
from tiercel.solver.english.second.ticket import Ticket
from tiercel.solver.english.second.tokens import Token, sentences
from tiercel.solver.english.vocabulary import Units

# Where two patterns cover the same words, the earlier wins.
_RULES: dict[str, Rule] = {
    **numbers.RULES,
    **words.RULES,
    **phrases.RULES,
    **values.RULES,
    **events.RULES,
    **prices.RULES,
    **groups.RULES,
    **sharing.RULES,
    **terms.RULES,
    **value_questions.RULES,
    "CLAUSE": either(
        *terms.EARLY_CLAUSES,
        *groups.CLAUSES,
        *qualities.CLAUSES,
        *names.CLAUSES,
        *paces.CLAUSES,
        *sharing.CLAUSES,
        *payments.CLAUSES,
        *events.CLAUSES,
        *states.CLAUSES,
        *terms.CLAUSES,
        *prices.CLAUSES,
    ),
    "CLAUSES": series("CLAUSE", "JOINT"),
    "QUESTION": every(
        *tallies.QUESTIONS,
        *formulas.QUESTIONS,
        *payments.QUESTIONS,
        *qualities.QUESTIONS,
        *value_questions.QUESTIONS,
        *paces.QUESTIONS,
        *group_questions.QUESTIONS,
        *count_questions.QUESTIONS,
    ),
    "STATEMENT": form("CLAUSES .", lambda match: match),
    "LAST": form("[if CLAUSES ,] QUESTION ?", lambda match: match),
}


def parse(text: str, units: Units) -> Problem:
    *statements, last = cut = sentences(text)
    story = Story(units, Match({}, [token for sentence in cut for token in sentence]))
    matches = [*(_matched(story, "STATEMENT", each) for each in statements), _matched(story, "LAST", last)]
    _look_ahead(story, matches)
    for match in matches:
        for place, clause in enumerate(match.clauses or ()):
            _begin(story, clause, opens_sentence=place == 0)
            clause.meaning(story, clause.match)
    terms.check_ticks(story)
    question = _ask(story, matches[-1].question)
    if "stop_price" in story.wording and terms.is_bare_stop(story.wording["stop_price"]):
        half_the_entry = product(Fraction(1, 2), Ticket(story).entry())
        story.conditions.append(Condition(story.term("stop_price").values[0], "exceeds", half_the_entry))
    return Problem(tuple(story.givens.values()), tuple(story.equations), question, tuple(story.conditions))


def _ask(story: Story, readings: list[Clause]) -> Question:
    _begin(story, readings[0], opens_sentence=True)
    for meaning, match in readings:
        question: Question | None = meaning(story, match)
        if question:
            return question
    raise Unreadable(f"the statements do not answer {' '.join(readings[0].match.words)!r}")


def _matched(story: Story, phrase: str, tokens: list[Token]) -> Match:
    parser = Parser(tokens, _RULES, story.things.units, story.whole)
    match: Match | None = parser.read(phrase, 0).get(len(tokens))
    if match is None:
        unread = tokens[min(parser.furthest, max(len(tokens) - 2, 0)) :]
        raise Unreadable(f"reading stopped at {' '.join(token.text for token in unread[:6])!r}")
    return match


def _look_ahead(story: Story, matches: list[Match]) -> None:
    """Unpacking depends on the question, and on `Each` clauses that may come after the amounts."""
    if asked := count_questions.asked_of(matches[-1].question[0].match):
        story.things.wanted = asked.things
    for meaning, match in (clause for sentence in matches for clause in sentence.clauses or ()):
        if meaning is groups.each:
            story.things.groups.setdefault(match.group, match.amount.thing)


def _begin(story: Story, clause: Clause, opens_sentence: bool) -> None:
    story.span = clause.match.span
    story.cast.begin_clause(opens_sentence)
