"""Cut a text into sentences of pieces, and give each condition and detail to its action."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from tiercel.base.errors import Refused
from tiercel.readback.intent import entries, exits, settings  # noqa: F401  (each adds its rules to the grammar)
from tiercel.readback.intent.conditions import TIME
from tiercel.readback.intent.grammar import Chart, Meanings
from tiercel.readback.intent.pieces import Facts, Piece
from tiercel.readback.intent.tokens import tokenise, unreadable
from tiercel.readback.reading import Comparison, Condition, Logic

NEEDS_CONDITION = ("reload", "exit", "invalidation", "cancellation")
_CLOSES = ("target", "stop", "exit")
_NOT_ACTIONS = ("link", "filler", "setting", "detail", "condition")


@dataclass(eq=False)
class Clause:
    """A piece in its place. An action gathers the facts and conditions that qualify it."""

    kind: str
    words: str
    facts: list[tuple[str, Any]]
    starts_line: bool = False
    conditions: list[Condition] = field(default_factory=list)

    def all(self, key: str) -> list[Any]:
        return [value for name, value in self.facts if name == key]

    def one(self, key: str, default: Any = None) -> Any:
        values = set(self.all(key))
        if len(values) > 1:
            raise self.refusal(f"gives the {key.replace('_', ' ')} two values")
        return values.pop() if values else default

    def refusal(self, why: str) -> Refused:
        return unreadable(f'"{self.words}" {why}')


def _quote(chart: Chart, start: int, end: int) -> str:
    return " ".join(chart.text[chart.tokens[start].start : chart.tokens[end - 1].end].split())


def _cut(chart: Chart, start: int, stop: int) -> list[Clause]:
    """Cover the sentence with pieces: as few conditions with no "if" as can be, then each piece as long as can be."""
    ends: dict[int, Meanings] = {start: []}
    for at in range(start, stop):
        if at in ends:
            ends[at] = chart.meanings("piece", at)
            ends |= {end: [] for end, _ in ends[at]}
    if stop not in ends:
        raise unreadable(f'"{_quote(chart, max(ends), stop)[:200]}" has no place in a plan')
    guesses, following = {stop: 0}, {}
    for at in sorted(ends, reverse=True):
        ways = [(guesses[end] + (("unmarked", True) in piece.facts), -end) for end, piece in ends[at] if end in guesses]
        if ways:
            guesses[at], following[at] = min(ways)[0], -min(ways)[1]
    path = [start]
    while path[-1] != stop:
        path.append(following[path[-1]])
    return [_clause(chart, at, end) for at, end in pairwise(path)]


def _clause(chart: Chart, start: int, end: int) -> Clause:
    pieces: list[Piece] = [piece for at, piece in chart.meanings("piece", start) if at == end]
    # A reading that had to guess at a missing word yields to one that did not.
    pieces = [piece for piece in pieces if not _guessed(piece.facts)] or pieces
    if len({(piece.kind, frozenset(fact for fact in piece.facts if fact[0] != "way")) for piece in pieces}) > 1:
        raise unreadable(f'"{_quote(chart, start, end)}" can be read in two ways')
    gap = chart.text[chart.tokens[start - 1].end : chart.tokens[start].start] if start else ""
    said = max((piece.facts for piece in pieces), key=len)
    return Clause(pieces[0].kind, _quote(chart, start, end), list(said), "\n" in gap)


def _guessed(facts: Facts) -> bool:
    return any(key in ("unmarked", "neutral", "count", "bare") for key, _ in facts)


def sentences(text: str) -> list[list[Clause]]:
    chart = Chart(text, tokenise(text))
    stops = [index for index, word in enumerate(chart.words) if word in (".", "")]
    starts = [0] + [stop + 1 for stop in stops]
    return [_cut(chart, start, stop) for start, stop in zip(starts, stops, strict=False) if start < stop]


def _actions(clauses: list[Clause]) -> list[Clause]:
    return [clause for clause in clauses if clause.kind not in _NOT_ACTIONS]


def _owner(sentence: list[Clause], index: int) -> Clause | None:
    """The action in its own sentence that a condition governs."""
    before, after = _actions(sentence[:index])[-1:], _actions(sentence[index:])[:1]
    if not before or not after:
        return next(iter(before + after), None)
    (earlier,), (later,), clause = before, after, sentence[index]
    if earlier.kind in NEEDS_CONDITION and not earlier.conditions:
        return earlier
    link = sentence[index - 1]
    if link.kind != "link" and not clause.starts_line:
        return earlier
    following = sentence[sentence.index(later) + 1 :][:1]
    has_its_own = bool(following) and following[0].kind == "condition" and not following[0].starts_line
    if later.kind in NEEDS_CONDITION and not has_its_own:
        return later
    if clause.words.lower().startswith("only"):
        return earlier
    leads = link.one("onward") or sentence[index + 1] is later or earlier.kind != "leg"
    return later if leads and not has_its_own else earlier


def _govern(owner: Clause, clause: Clause, link: Clause | None) -> None:
    condition = clause.one("condition")
    if clause.one("deadline") and owner.kind not in ("exit", "cancellation"):
        condition = Comparison("<", TIME, condition.right)
    if owner.kind not in ("leg", "entry", *NEEDS_CONDITION):
        raise clause.refusal(f'cannot be a condition of "{owner.words}"')
    # "Exit if A and if B" may be one exit or two.
    if owner.conditions and owner.kind in NEEDS_CONDITION and link and link.kind == "link":
        raise clause.refusal(f'may or may not be a second condition of "{owner.words}"')
    either = any(isinstance(term, Logic) and term.op == "or" for term in (*owner.conditions, condition))
    if owner.conditions and either and (clause.one("unmarked") or (link and link.one("onward"))):
        raise clause.refusal('mixes "and" with "or"; group them with "either" or "both"')
    owner.conditions.append(condition)


def gather(text: str) -> tuple[Clause, list[Clause]]:
    """What is said of the plan as a whole, and its actions."""
    plan, actions = Clause("entry", " ".join(text.split())[:200], []), []
    for sentence in sentences(text):
        own = _actions(sentence)
        _check_links(sentence)
        for index, clause in enumerate(sentence):
            if clause in own:
                actions.append(clause)
            elif clause.kind == "setting":
                if (
                    clause.one("alone")
                    and index
                    and sentence[index - 1].kind not in ("link", "filler")
                    and not clause.starts_line
                ):
                    raise clause.refusal("may or may not be the budget")
                plan.facts += clause.facts
            elif clause.kind == "detail":
                _detail(clause, plan, actions, in_sentence=bool(actions) and actions[-1] in own)
            elif clause.kind == "condition":
                owner = plan if clause.one("trigger") else _owner(sentence, index)
                if owner is None and not _stands_alone(clause, sentence, actions):
                    raise clause.refusal("does not say what happens then")
                _govern(owner or plan, clause, sentence[index - 1] if index else None)
    return plan, actions


def _check_links(sentence: list[Clause]) -> None:
    for index, (link, following) in enumerate(pairwise(sentence)):
        earlier = _actions(sentence[:index])
        # Two ways out are both in force. Any other choice is one that the author has not made.
        if link.one("either") and not (earlier and earlier[-1].kind in _CLOSES and following.kind in _CLOSES):
            raise following.refusal("is offered as a choice")
    if sentence[-1].one("onward"):
        raise sentence[-1].refusal("leads to nothing")


def _stands_alone(clause: Clause, sentence: list[Clause], actions: list[Clause]) -> bool:
    """A condition with no action in its sentence is the trigger, if nothing else could claim it."""
    if clause.one("unmarked") and actions:
        return False
    only = clause.words.lower().startswith("only")
    alone = all(other.kind != "setting" for other in sentence)
    return (only or alone) and (
        not actions or actions[-1].kind == "leg" or (only and actions[-1].kind not in NEEDS_CONDITION)
    )


def _detail(clause: Clause, plan: Clause, actions: list[Clause], in_sentence: bool) -> None:
    (key, _), *_ = clause.facts
    legs = [action for action in actions if action.kind == "leg"]
    if key == "each_price" and actions and actions[-1].kind == "leg":
        for leg in legs:
            leg.facts.append(("price", clause.one(key)))
    elif (
        key in ("symbol", "expiry")
        or (key == "ttl" and (not in_sentence or actions[-1].kind in ("leg", "repeat")))
        or (key == "at_once" and (not in_sentence or actions[-1].kind == "leg"))
    ):
        plan.facts += clause.facts
    elif key == "at_once" and actions[-1].kind in NEEDS_CONDITION:
        return
    elif in_sentence or (actions and (actions[-1].kind == "leg" or key == "trailing")):
        actions[-1].facts += clause.facts
    elif len(legs) == 1 and (key == "strike" or not any(action.kind in ("exit", "reload") for action in actions)):
        legs[0].facts += clause.facts
    else:
        raise clause.refusal("belongs to no one order")
