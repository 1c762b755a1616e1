"""A text as clauses and one question, each matched whole and then given its meaning in order."""

from functools import cache
from typing import NamedTuple

from tiercel.solver.english.first import doubts, phrases, rewording, stores, terms
from tiercel.solver.english.first.event_doubts import check_events
from tiercel.solver.english.first.events import EVENTS
from tiercel.solver.english.first.formulas import FORMULAS
from tiercel.solver.english.first.groups import GROUPS, each_holds
from tiercel.solver.english.first.market_doubts import check_market
from tiercel.solver.english.first.multiples import MULTIPLES
from tiercel.solver.english.first.names import NAMES
from tiercel.solver.english.first.payments import PAYMENTS
from tiercel.solver.english.first.questions import QUESTIONS, is_about
from tiercel.solver.english.first.reckonings import RECKONINGS
from tiercel.solver.english.first.rules import Meaning
from tiercel.solver.english.first.templates import Parts, match, plain
from tiercel.solver.english.first.tokens import tag, tokenise
from tiercel.solver.english.first.world import MONEY, World
from tiercel.solver.english.problem import Problem, Question, Span, Unreadable
from tiercel.solver.english.vocabulary import Units, singular

_LONGEST_SENTENCE = 60
_OPENER = "(opener:(then|later|next|finally|after that|now|at first)|time:TIME) [,] rest:ANY"
_JOINTS = ((",", "and"), (",", "but"), ("and",), ("but",), (",",))


class Clause(NamedTuple):
    meaning: Meaning[None]
    parts: Parts
    opener: str
    span: Span


def parse(text: str, units: Units) -> Problem:
    world = World(text, tokenise(text), units)
    words = [tag(token, index) + " " for index, token in enumerate(world.tokens)]
    *statements, last = _sentences(words)
    if words[last.start] == "if ":
        comma = max((i for i in last if words[i] == ", " and words[i + 1] in ("how ", "what ")), default=last.start)
        statements, last = [*statements, range(last.start + 1, comma)], range(comma + 1, last.stop)
    clauses = [clause for sentence in statements for clause in _clauses(world, words, sentence)]
    asked = rewording.question("".join(words[last.start : last.stop]))
    world.span = _span(world, last)
    if not (readings := _readings(asked)):
        raise world.refuse("cannot read the question")
    _look_ahead(world, clauses, asked)
    for clause in clauses:
        world.span, world.opener = clause.span, clause.opener
        world.tense = doubts.tense(clause.parts[""], clause.parts["verb"])
        world.tenses_used.add(world.tense)
        clause.meaning(world, clause.parts)
    world.span, world.tense = _span(world, last), doubts.tense(asked)
    if not (question := next(filter(None, (meaning(world, parts) for meaning, parts in readings)), None)):
        raise world.refuse("the text does not give what the question needs")
    # What follows is about the whole text, so a refusal quotes no clause.
    world.span = (0, 0)
    doubts.check_whole(world, words, question)
    check_events(world, words, asked, question)
    check_market(world, asked, question)
    stores.check_draws(world)
    terms.check_ticks(world)
    return Problem(tuple(world.givens), tuple(world.equations), question, tuple(world.conditions))


def _readings(asked: str) -> list[tuple[Meaning[Question | None], Parts]]:
    """Those that apply only after certain statements come first, and give None when they do not."""
    particular = [found for rules in (MULTIPLES, FORMULAS, PAYMENTS) for found in rules.matches(asked)]
    general = RECKONINGS.find(asked) or QUESTIONS.find(asked)
    return [*particular, general] if general else particular


def _sentences(words: list[str]) -> list[range]:
    ends = [index for index, word in enumerate(words) if word in (". ", "? ")]
    if words[-1] != "? " or words.count("? ") > 1:
        raise Unreadable("the text must end with its one question")
    sentences = [range(start + 1, end) for start, end in zip([-1, *ends], ends, strict=False)]
    if not all(0 < len(sentence) <= _LONGEST_SENTENCE for sentence in sentences):
        raise Unreadable(f"a sentence is empty or has over {_LONGEST_SENTENCE} words")
    return sentences


def _span(world: World, words: range) -> Span:
    return (world.tokens[words[0]].span[0], world.tokens[words[-1]].span[1]) if words else (0, 0)


def _clauses(world: World, words: list[str], sentence: range) -> list[Clause]:
    """Each clause takes as many words as it can."""

    @cache
    def starting(start: int) -> list[Clause] | None:
        if whole := _clause(world, words, range(start, sentence.stop), start == sentence.start):
            return [whole]
        for end in range(sentence.stop - 1, start, -1):
            for joint in _JOINTS:
                after = end + len(joint)
                if tuple(word.strip() for word in words[end:after]) != joint or after >= sentence.stop:
                    continue
                head = _clause(world, words, range(start, end), start == sentence.start)
                if head and (rest := starting(after)):
                    return [head, *rest]
        return None

    if not (clauses := starting(sentence.start)):
        world.span = _span(world, sentence)
        raise world.refuse("cannot read the sentence")
    return clauses


def _clause(world: World, words: list[str], place: range, opens: bool) -> Clause | None:
    tagged, opener = "".join(words[place.start : place.stop]), ""
    if parts := match(_OPENER, tagged):
        # A time goes to the end, where only the templates of events take it.
        tagged, opener = parts["rest"] + parts["time"], plain(parts["opener"])
    tagged = rewording.clause(world, tagged)
    found = GROUPS.find(tagged) or EVENTS.find(tagged) or NAMES.find(tagged) or terms.STATEMENTS.find(tagged)
    if not found or (opens and found[1].get("subject") == "") or doubts.hides_a_clause(world, tagged):
        return None
    return Clause(found[0], found[1], opener, _span(world, place))


def _look_ahead(world: World, clauses: list[Clause], asked: str) -> None:
    """Find the groups that hold, at any depth, the thing that the question counts."""
    needs = set()
    for clause in clauses:
        world.span = clause.span
        if priced := match("[EVERY|A|the] thing:NOUN COST ANY", clause.parts[""]):
            world.priced.add(singular(plain(priced["thing"])))
        if clause.meaning is each_holds:
            group = world.noun(clause.parts["group"])
            inner = match("(COUNT|SOME) thing:THING", clause.parts["amount"])
            if group in world.contents or not (inner or match("MONEY", clause.parts["amount"])):
                raise world.refuse("cannot tell what the group holds")
            thing, unit = phrases.thing_of(world, inner["thing"]) if inner else (MONEY, "")
            world.contents[group] = thing
            world.measured |= {thing} if unit else set()
            needs |= {group} if clause.parts["needs"] else set()
    if not (world.contents and (about := is_about(asked))):
        return
    wanted = {phrases.thing_of(world, about)[0]}
    wanted |= {thing for thing in world.contents.values() if _measured_in(world, clauses, thing, about)}
    # What each child gets is not part of what anyone has.
    usable = set(world.contents) if match("ANY (need|needed) [TOTAL]", asked) else set(world.contents) - needs
    while found := {group for group in usable if world.contents[group] in wanted} - wanted:
        wanted |= found
        world.unpacked |= found
    if world.unpacked & needs:
        world.notes["each needs"] = asked


def _measured_in(world: World, clauses: list[Clause], thing: str, about: str) -> bool:
    """Whether "How many liters" asks about this thing, of which each group holds so many liters."""
    family = " of " not in about and world.units.family(world.noun(about))
    amounts = (
        match("COUNT unit:WORD of noun:NOUN", each.parts["amount"]) for each in clauses if each.meaning is each_holds
    )
    return bool(family) and any(
        parts and world.noun(parts["noun"]) == thing and world.units.family(world.noun(parts["unit"])) == family
        for parts in amounts
    )
