"""Which action a phrase belongs to. It stays on its own side of a comma or conjunction, and a tie is refused."""

from enum import IntEnum
from itertools import takewhile

from tiercel.base.errors import Refused
from tiercel.readback.intent.clauses import Clause
from tiercel.readback.reading import Number

NEEDS_CONDITION = ("reload", "exit", "invalidation", "cancellation")
_NOT_ACTIONS = ("link", "filler", "setting", "detail", "condition")
# A detail that opens with one of these may stand before its verb: "at the bid, exit".
_PREPOSITIONS = ("at", "@", "on", "for", "until", "till", "til", "within", "during", "in", "as", "via")


class Gap(IntEnum):
    """How firmly two clauses of a sentence are parted."""

    NONE = 0
    COMMA = 1
    CONJUNCTION = 2
    LINE = 3


def actions_in(clauses: list[Clause]) -> list[Clause]:
    return [clause for clause in clauses if clause.kind not in _NOT_ACTIONS]


def _gap(sentence: list[Clause], first: Clause, last: Clause) -> Gap:
    between = sentence[sentence.index(first) + 1 : sentence.index(last)]
    if any(clause.starts_line for clause in (*between, last)):
        return Gap.LINE
    if not any(clause.kind == "link" for clause in between):
        return Gap.NONE
    # ", with a stop" and ", risk 1R," close what came before as firmly as ", and" does.
    closed = any(clause.one("onward") or clause.kind == "setting" or clause.words == "with" for clause in between)
    return Gap.CONJUNCTION if closed else Gap.COMMA


def _gap_before(sentence: list[Clause], earlier: Clause, phrase: Clause) -> Gap:
    """Counted from the earlier action's last detail or setting, since those are a part of its clause."""
    between = sentence[sentence.index(earlier) : sentence.index(phrase)]
    tails = [clause for clause in between if clause.kind in ("detail", "setting")]
    return _gap(sentence, tails[-1] if tails else earlier, phrase)


def _neighbours(sentence: list[Clause], clause: Clause) -> tuple[Clause | None, Clause | None]:
    index = sentence.index(clause)
    before, after = actions_in(sentence[:index]), actions_in(sentence[index + 1 :])
    return before[-1] if before else None, after[0] if after else None


def _torn(clause: Clause, earlier: Clause, later: Clause) -> Refused:
    return clause.refusal(f'may belong to "{earlier.words}" or to "{later.words}"; part them with a full stop')


def _lacks_condition(action: Clause) -> bool:
    return action.kind in NEEDS_CONDITION and not action.conditions and not action.all("condition")


def _has_condition_after(sentence: list[Clause], action: Clause) -> bool:
    following = takewhile(
        lambda clause: clause.kind in _NOT_ACTIONS and not clause.one("onward") and not clause.starts_line,
        sentence[sentence.index(action) + 1 :],
    )
    return any(clause.kind == "condition" for clause in following)


def owner_of(sentence: list[Clause], condition: Clause) -> Clause | None:
    """The action in its own sentence that a condition governs."""
    earlier, later = _neighbours(sentence, condition)
    if not earlier or not later:
        return earlier or later
    left, right = _gap_before(sentence, earlier, condition), _gap(sentence, condition, later)
    # The "then" of "if ... then" joins rather than parts.
    if any(clause.words.lower() == "then" for clause in sentence[sentence.index(condition) : sentence.index(later)]):
        right = min(right, Gap.COMMA)
    if left <= right and condition.seam and right <= (Gap.COMMA if condition.seam == "," else Gap.NONE):
        raise _torn(condition, earlier, later)
    if _lacks_condition(earlier) or left < right:
        return earlier
    if right < left:
        return later
    if left and _lacks_condition(later) and not _has_condition_after(sentence, later):
        return later
    if condition.words.lower().startswith("only") or (not left and later.kind not in NEEDS_CONDITION):
        return earlier
    raise _torn(condition, earlier, later)


def check_detail(sentence: list[Clause], detail: Clause) -> None:
    """A detail qualifies the order before it, so one that may lead the order after it is refused."""
    earlier, later = _neighbours(sentence, detail)
    if not later or detail.all("symbol") or detail.all("expiry"):
        return
    if later.kind == "leg" and (detail.all("ttl") or detail.all("at_once")):
        return
    left, right = _gap_before(sentence, earlier, detail) if earlier else Gap.LINE, _gap(sentence, detail, later)
    if detail.words.lower().split()[0] in _PREPOSITIONS:
        may_lead = right < left or right == left == Gap.COMMA
    else:
        may_lead = right == Gap.NONE < left and not detail.all("at_once") and later.kind in ("leg", "reload", "exit")
    if may_lead:
        raise detail.refusal(f'may or may not belong to "{later.words}"; put it straight after its own order')


def check_fronted(sentence: list[Clause], action: Clause) -> None:
    """A level before its verb, as in "at 103, take profit", must not be one that the order before could claim."""
    earlier, _ = _neighbours(sentence, action)
    if not earlier:
        return
    index = sentence.index(action)
    prices = [price for clause in sentence[index + 1 : index + 2] for price in clause.all("price")]
    if not _gap(sentence, earlier, action) or any(isinstance(price, Number) for price in prices):
        raise action.refusal(f'may begin with a part of "{earlier.words}"; part them with a full stop')


def check_gate(sentence: list[Clause], gate: Clause) -> None:
    """A regime gates the whole plan, and so cannot be said of an exit alone."""
    earlier, later = _neighbours(sentence, gate)
    beside = [earlier] if earlier and not _gap(sentence, earlier, gate) else []
    if not beside and later and _gap(sentence, gate, later) <= Gap.COMMA:
        beside = [later]
    if beside and beside[0].kind != "leg":
        raise gate.refusal(f'may be a condition of "{beside[0].words}", and a regime gates the whole plan')


def check_trigger(sentence: list[Clause], condition: Clause, leg: Clause, first: Clause) -> None:
    """A condition on a later leg is the plan's trigger only where it covers the first leg too."""
    if leg is first or first.conditions:
        return
    trails = first in sentence and sentence.index(leg) < sentence.index(condition)
    parted = trails and any(clause.words == "," for clause in sentence[sentence.index(first) : sentence.index(leg)])
    if not trails or (parted and not _gap(sentence, leg, condition)):
        raise condition.refusal(f'may govern "{leg.words}" alone, and a plan has one trigger')
