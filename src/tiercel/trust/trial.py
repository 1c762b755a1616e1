"""The six checks, run over held-out cases with known answers."""

from collections.abc import Sequence
from typing import Any

import msgspec

from tiercel.base.canonical import identity
from tiercel.trust.equivalence import Reason
from tiercel.trust.gate import Check, Decision, Lane, decide
from tiercel.trust.tally import Attempt, Outcome


class Case(msgspec.Struct, frozen=True, omit_defaults=True):
    """A source, as JSON, and its right answer. With no `gold` it has none, and any answer is wrong."""

    source: Any
    gold: str | None
    trained_on: bool = False


class Trial(msgspec.Struct, frozen=True):
    """`failed` is the first of the six checks that did not hold. `replay` hashes every reading and answer."""

    failed: Check | None
    detail: str
    attempts: tuple[Attempt, ...]
    replay: str


def six_checks(lane: Lane[Any], cases: Sequence[Case]) -> Trial:
    decisions = [decide(lane, case.source) for case in cases]
    attempts = tuple(attempt_of(lane, case, decision) for case, decision in zip(cases, decisions, strict=True))
    replay = _fingerprint(decisions)
    stopped = {decision.failed: decision.verdict.detail for decision in decisions}
    overruled = [each.verdict.detail for each in decisions if each.verdict.reason is Reason.ORACLE_DISAGREEMENT]
    wrong = sum(attempt.outcome == "wrong" for attempt in attempts)
    held_out = any(attempt.outcome == "correct" and not attempt.trained_on for attempt in attempts)
    faults = {
        Check.INDEPENDENT: lane.independent.detail,
        Check.CANONICAL: stopped.get(Check.CANONICAL),
        # To refuse some cases is no fault, but there must be something on which the readers agree.
        Check.EQUIVALENT: stopped.keys() == {Check.EQUIVALENT} and "the readers agree on no case",
        Check.ARBITER: overruled and overruled[0],
        Check.REPLAY: replay != _fingerprint([decide(lane, case.source) for case in cases]) and "a second run differs",
        Check.HELD_OUT: f"{wrong} of the answers are wrong"
        if wrong
        else not held_out and "nothing held out was answered",
    }
    failed = next((check for check in Check if faults[check]), None)
    return Trial(failed, str(faults[failed]) if failed else "", attempts, replay)


def attempt_of(lane: Lane[Any], case: Case, decision: Decision) -> Attempt:
    """A decision, marked against gold for the ledger. Agreement is a tier-2 check, so it feeds the tether too."""
    committed = decision.answer is not None
    outcome: Outcome = "refused" if not committed else "correct" if decision.answer == case.gold else "wrong"
    if lane.case_key:
        key: object = lane.case_key(case.source)
    else:
        key = decision.structures[0].graph.needed().shape() if committed else case.source
    return Attempt(lane.classify(case.source), identity(key)[:16], outcome, committed, case.trained_on)


def _fingerprint(decisions: Sequence[Decision]) -> str:
    return identity(
        [([each.trace_sha256 for each in made.structures], made.verdict.reason, made.answer) for made in decisions]
    )
