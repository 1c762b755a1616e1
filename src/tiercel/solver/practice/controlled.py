"""Practice for controlled English: its answers are marked for the ledger, and its knowledge refusals become packs."""

from collections.abc import Sequence
from typing import NamedTuple

from tiercel.solver.arena import Problem
from tiercel.solver.english.lane import CLASS, NAME, lane, outcome
from tiercel.solver.practice.packs import discover, ratified_facts
from tiercel.store.store import Store
from tiercel.trust import ledger
from tiercel.trust.gate import decide
from tiercel.trust.licences import standing
from tiercel.trust.proposals import propose
from tiercel.trust.thresholds import load_thresholds
from tiercel.trust.trial import Case, attempt_of


class Sifted(NamedTuple):
    unread: list[Problem]  # These go on to the free-text lane.
    lacking: int  # Refused for want of a conversion.
    proposals: list[str]


def sift(store: Store, problems: Sequence[Problem], *, proposing: bool = True) -> Sifted:
    english = lane(ratified_facts(store))
    unread, lacking, attempts = [], [], []
    for problem in problems:
        decision = decide(english, problem.question)
        refusal = outcome(problem.question, decision).refusal
        if refusal and not refusal.missing:
            unread.append(problem)
        elif refusal:
            lacking.append(problem)
        else:
            attempts.append(attempt_of(english, Case(problem.question, str(problem.gold)), decision))
    ledger.record(store, NAME, attempts)
    earned = standing(store, english, CLASS).reliability >= load_thresholds().theta("propose", NAME, CLASS)
    return Sifted(
        unread, len(lacking), [propose(store, each) for each in discover(lacking)] if proposing and earned else []
    )
