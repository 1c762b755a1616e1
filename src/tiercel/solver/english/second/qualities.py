"""Age, size, weight and duration."""

from tiercel.solver.english.problem import Expression, Given, Operation, Question, Unreadable
from tiercel.solver.english.second.patterns import Match
from tiercel.solver.english.second.story import Slot, Story, product
from tiercel.solver.english.second.syntax import Arithmetic, question, state
from tiercel.solver.english.vocabulary import WORDS

_QUALITIES: dict[str, list[str]] = WORDS["qualities"]
_STATED_BY = {adjectives[0]: quality for quality, adjectives in _QUALITIES.items()}
_COMPARED_BY: dict[str, tuple[str, Arithmetic]] = {
    **{adjectives[1]: (quality, "add") for quality, adjectives in _QUALITIES.items()},
    **{adjectives[2]: (quality, "subtract") for quality, adjectives in _QUALITIES.items()},
}


def quality_of(story: Story, quality: str, owner: str) -> Slot:
    """The same slot as the name "Tom's age"."""
    return story.name(f"{quality} of {owner.lower()}")


def _measure(story: Story, match: Match) -> None:
    owner, quality = story.cast.subject(match.subject), _STATED_BY[match.adjective or "heavy"]
    number = match.count
    if quality == "age":
        given = story.keep(Given(number.value, number.span, match.unit, role="state", owners=(owner,), thing="age"))
    else:
        given = story.given(number, match.unit)
    _state(story, quality_of(story, quality, owner), given)


def _differ(story: Story, match: Match) -> None:
    owner, other = story.cast.subject(match.subject), story.cast.party(match.owner)
    quality, kind = _COMPARED_BY[match.adjective]
    if match.adjective == "shorter":
        quality = "height" if quality_of(story, "height", other).stated else "length"
    value = Operation(kind, (quality_of(story, quality, other).now, story.given(match.count, match.unit)))
    _state(story, quality_of(story, quality, owner), value)


def _scale(story: Story, match: Match) -> None:
    owner, other = story.cast.subject(match.subject), story.cast.party(match.owner)
    quality = _STATED_BY[match.adjective or "heavy"]
    _state(
        story,
        quality_of(story, quality, owner),
        product(story.given(match.factor), quality_of(story, quality, other).now),
    )


def _lasts(story: Story, match: Match) -> None:
    owner = story.cast.subject(match.subject)
    if story.cast.is_person(owner) or not story.things.is_time(match.unit):
        raise Unreadable("only a thing lasts, and only for a time")
    _state(story, quality_of(story, "duration", owner), story.given(match.count, match.unit))


def _state(story: Story, slot: Slot, value: Expression) -> None:
    if slot.changed:
        raise Unreadable(f"the {slot.label} is stated after it has changed")
    story.state(slot, value)


def _ask(story: Story, match: Match) -> Question:
    slot = quality_of(story, _STATED_BY[match.adjective or "heavy"], story.cast.subject(match.subject))
    return Question(slot.now, match.span, match.unit)


_PLAIN, _COMPARATIVE = (f"adjective=({'|'.join(adjectives)})" for adjectives in (_STATED_BY, _COMPARED_BY))

CLAUSES = (
    state("[SUBJECT] IS COUNT UNIT adjective=(old | long | tall | wide | deep)", _measure),
    state("[SUBJECT] [ADVERBS] (weigh | weighs | weighed) COUNT UNIT", _measure),
    state(f"[SUBJECT] IS COUNT UNIT {_COMPARATIVE} than OWNER", _differ),
    state(f"[SUBJECT] IS FACTOR as {_PLAIN} as OWNER", _scale),
    state("[SUBJECT] [ADVERBS] (weigh | weighs | weighed) FACTOR as much as OWNER", _scale),
    state("[SUBJECT] [ADVERBS] (last | lasts | lasted | take | takes | took) COUNT UNIT", _lasts),
)

QUESTIONS = (
    question(f"how [many UNIT] {_PLAIN} IS SUBJECT", _ask),
    question("how (many UNIT | much) DOES SUBJECT weigh", _ask),
)
