"""A plan's reading against its intent's: agreement, or each difference by name."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import msgspec
from msgspec.structs import replace

from tiercel.base.canonical import identity
from tiercel.readback.facts import OPTIONAL, Fact, amount, facts, strike, structure
from tiercel.readback.reading import Comparison, Leg, Logic, Named, Number, Reading
from tiercel.readback.spelling import Speller, terms_of
from tiercel.trust.equivalence import compare

# An intent's fact and the plan's that answers to it. Either may be absent.
_Pair = tuple[Fact | None, Fact | None]


class PlanVerdict(msgspec.Struct, frozen=True):
    """`code` is one of the agreement gate's reasons. `unchecked` is what the intent says and only a tape can settle."""

    plan: str
    agreed: bool
    reason: str | None = None
    code: str | None = None
    unchecked: tuple[str, ...] = ()


def judge(name: str, plan: Reading, intent: Reading, signal: str | None, r_usd: Decimal) -> PlanVerdict:
    unchecked: list[str] = []
    if signal is None:
        strangers = _tickers(intent) - _tickers(plan)
        signal = strangers.pop() if len(strangers) == 1 else None
        unchecked += filter(None, [signal and f"symbol {signal}", intent.expiry and f"expiry {intent.expiry}"])
        intent = replace(intent, expiry=None, symbol=None if (intent.symbol or "").upper() == signal else intent.symbol)
    shares = all(leg.instrument == "shares" for leg in plan.legs)
    speller = Speller(signal, (plan.symbol or signal) if shares else None)
    pairs = _paired(list(facts(_with_ttl(intent, plan), speller, r_usd)), list(facts(plan, speller, r_usd)))
    case_id = identity([plan, intent])
    verdict = compare(
        structure(case_id, [said for said, _ in pairs if said], "intent"),
        structure(case_id, [done for _, done in pairs if done], "plan"),
    )
    if verdict.agreed:
        return PlanVerdict(name, True, unchecked=tuple(unchecked))
    differences = "; ".join(difference for pair in pairs for difference in _differences(*pair))
    return PlanVerdict(name, False, differences or verdict.detail, str(verdict.reason), tuple(unchecked))


def _tickers(node: Any) -> set[str]:
    own = {node.symbol.upper()} if isinstance(node, Named | Reading) and node.symbol else set()
    parts = msgspec.structs.astuple(node) if isinstance(node, msgspec.Struct) else node
    return own.union(*map(_tickers, parts)) if isinstance(parts, tuple) else own


def _deadlines(reading: Reading) -> list[Comparison]:
    terms = terms_of(reading.trigger, "and") if reading.trigger else ()
    return [
        each for each in terms if isinstance(each, Comparison) and each.op in ("<", "<=") and each.left == Named("time")
    ]


def _with_ttl(intent: Reading, plan: Reading) -> Reading:
    """An intent's "before 15:30" can describe the plan's ttl."""
    deadlines = _deadlines(intent)
    if intent.ttl or intent.trigger is None or len(deadlines) != 1 or _deadlines(plan):
        return intent
    if not isinstance(ttl := deadlines[0].right, Number):
        return intent
    rest = tuple(term for term in terms_of(intent.trigger, "and") if term != deadlines[0])
    return replace(intent, ttl=ttl, trigger=Logic("and", rest) if len(rest) > 1 else next(iter(rest), None))


def _paired(said: list[Fact], done: list[Fact]) -> list[_Pair]:
    """Pair the closest facts first, and keep of the plan's only what the intent speaks of or must."""
    pairs: list[_Pair] = []
    # A fact that says more has fewer partners, so it chooses first.
    said.sort(key=lambda fact: (len(fact.spellings), -len(fact.details)))
    for closeness in (3, 2, 1):
        for fact in list(said):
            if other := next((each for each in done if _closeness(fact, each) >= closeness), None):
                said.remove(fact)
                done.remove(other)
                spelling = other.spellings if closeness > 1 else fact.spellings[:1]
                details = {name: other.details.get(name, "none") for name in fact.details}
                pairs.append((fact._replace(spellings=spelling), other._replace(details=details)))
    return [*pairs, *((fact, None) for fact in said), *((None, fact) for fact in done if fact.kind not in OPTIONAL)]


def _closeness(said: Fact, done: Fact) -> int:
    if said.kind != done.kind:
        return 0
    if done.spellings[0] not in said.spellings:
        return 1
    return 3 if said.details.items() <= done.details.items() else 2


def _differences(said: Fact | None, done: Fact | None) -> Iterator[str]:
    if said is None or done is None:
        if said:
            yield f"the intent has the {said.kind} '{said.spellings[0]}', which the plan lacks"
        if done:
            yield f"the plan has the {done.kind} '{done.spellings[0]}', which the intent does not state"
        return
    if said.spellings[0] != done.spellings[0]:
        if said.leg and done.leg:
            yield _leg_difference(said.leg, done.leg)
        else:
            yield f"the intent's {said.kind} is '{said.spellings[0]}', the plan's is '{done.spellings[0]}'"
    for name, value in said.details.items():
        if value != done.details[name]:
            yield f"the intent's {said.kind} has the {name} '{value}', the plan's has '{done.details[name]}'"


def _leg_difference(said: Leg, done: Leg) -> str:
    side = "" if said.side == done.side else f"{said.side} "
    shown = said.instrument == done.instrument and strike(said) != strike(done)
    ours, theirs = (amount(leg) + (strike(leg) if shown else "") for leg in (said, done))
    return f"the intent says {side}{ours}, the plan {done.side}s {theirs}"
