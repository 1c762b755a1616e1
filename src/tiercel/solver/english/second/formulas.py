"""Names that follow from others by a row of `formulas`, and the questions of speed and duration."""

from typing import Any

from tiercel.solver.english.problem import Expression, Operation, Question, Unreadable
from tiercel.solver.english.second.names import spelt, whole_value
from tiercel.solver.english.second.paces import check_fit
from tiercel.solver.english.second.patterns import Match
from tiercel.solver.english.second.qualities import quality_of
from tiercel.solver.english.second.story import Slot, Story
from tiercel.solver.english.second.syntax import Figure, is_percentage, question
from tiercel.solver.english.second.things import only
from tiercel.solver.english.second.ticket import Ticket
from tiercel.solver.english.vocabulary import WORDS

_SIZE = ["Q"]
_MOTION = ("speed", "distance", "time")


def by_formula(story: Story, key: str, match: Match) -> Question | None:
    """The question for a name that has not been stated, if a row defines it from names that have."""
    rows = [row for row in WORDS["formulas"] if key in row["name"] and _is_complete(story, row)]
    if not rows or spelt(story, key).stated:
        return None
    row = only(rows, f"formula for the {key}")
    operands = tuple(_operand(story, spellings) for spellings in row["operands"])
    _check_times(story, row, match.unit)
    return Question(Operation(row["kind"], operands), match.span, match.unit or match.currency or row.get("unit"))


def _stated(story: Story, spellings: list[str]) -> list[Slot]:
    slots = (spelt(story, spelling) for spelling in spellings)
    return list({slot.label: slot for slot in slots if slot.stated}.values())


def _is_complete(story: Story, row: dict[str, Any]) -> bool:
    return all(Ticket(story).size_if_any() if each == _SIZE else _stated(story, each) for each in row["operands"])


def _operand(story: Story, spellings: list[str]) -> Expression:
    if spellings == _SIZE:
        if story.whole.says("contract", "contracts"):
            raise Unreadable("an amount per share cannot be multiplied by a number of contracts")
        return Ticket(story).size()
    slot = only(_stated(story, spellings), spellings[0])
    if not _is_well_stated(story, spellings[0], slot):
        raise Unreadable(f"the {spellings[0]} cannot be given in that way for a formula")
    if slot is story.term("exit") and any(given.counted for given in story.givens.values()):
        raise Unreadable("the selling price could be of one thing or of them all")
    return whole_value(slot)


def _is_well_stated(story: Story, name: str, slot: Slot) -> bool:
    wording = slot.wording
    if wording is None or wording.basis or wording.side:
        return False
    value = wording.value
    if name in _MOTION:
        is_measure = isinstance(value, Figure) and story.things.units.family(value.noun) is not None
        return is_measure and bool(value.per) == (name == "speed")
    if name == "interest rate":
        return not isinstance(value, Figure) or value.percent
    return name != "commission" or not is_percentage(value)


def _check_times(story: Story, row: dict[str, Any], asked: str | None) -> None:
    """A rate runs only for a time that its own unit fits."""
    wordings = (slot.wording for each in row["operands"] if each != _SIZE for slot in _stated(story, each))
    figures = [each.value for each in wordings if each and isinstance(each.value, Figure)]
    times = [unit for unit in (*(figure.noun for figure in figures), asked or "") if story.things.is_time(unit)]
    for per in filter(None, (figure.per for figure in figures)):
        for unit in times:
            check_fit("travel", per, unit)


def _speed(story: Story, match: Match) -> Question | None:
    named = [key for key, slot in story.names.items() if slot.stated and not set(_MOTION).isdisjoint(key.split())]
    if named or not story.paces:
        return None
    deed, pace = only(story.paces.items(), "pace")
    if not (story.things.are_akin(pace.unit, "meter") and story.things.is_time(pace.per)):
        raise Unreadable("the pace is not a length per time")
    if match.owner and story.cast.owner(match.owner) != deed.owner:
        raise Unreadable(f"the only speed is that of {deed.owner}")
    return Question(pace.rate, match.span, None)


def _duration(story: Story, match: Match) -> Question | None:
    if match.unit and not story.things.is_time(match.unit):
        return None
    slot = quality_of(story, "duration", story.cast.subject(match.subject))
    return Question(slot.now, match.span, match.unit) if slot.stated else by_formula(story, "time", match)


QUESTIONS = (
    question("what IS THE [average] speed [of OWNER]", _speed),
    question("how (many UNIT | long) DOES SUBJECT (last | take)", _duration),
)
