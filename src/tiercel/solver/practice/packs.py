"""Packs of unit facts: worked out from gold answers, proposed with their proofs, and used only once ratified."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

import msgspec

from tiercel.base.canonical import identity
from tiercel.base.errors import Refused
from tiercel.solver.arena import Problem
from tiercel.solver.english.lane import attempt, lane
from tiercel.solver.english.vocabulary import UnitFact, Units
from tiercel.solver.free.attempt import case_key
from tiercel.solver.free.extraction import extract
from tiercel.store.store import Store
from tiercel.trust.beliefs import beliefs
from tiercel.trust.gate import decide
from tiercel.trust.proposals import Proof, Proposal, Tier

KIND = "pack"
# A fact that turns a single case is a patch.
LEAST_CASES = 2
# Sizes at which to probe a problem. Some make an amount negative or a count fractional, and so tell nothing.
_PROBES = tuple(Fraction(size) for size in "1 2 60 120 3600 720720 1441440 1/2 1/60 1/3600".split())  # noqa: SIM905


class Pack(msgspec.Struct, frozen=True):
    """One `unit` is `size` of `of`. The cases are questions with their gold answers."""

    unit: str
    size: str
    of: str
    cases: tuple[tuple[str, str], ...]

    @property
    def fact(self) -> UnitFact:
        return UnitFact(self.unit, Fraction(self.size), self.of)


def ratified_facts(store: Store) -> tuple[UnitFact, ...]:
    return tuple(msgspec.convert(belief.proposal.payload, Pack).fact for belief in beliefs(store, KIND))


def discover(problems: Sequence[Problem]) -> list[Proposal]:
    """A proposal for each unknown conversion on whose size all its problems agree."""
    wanting: defaultdict[tuple[str, ...], list[Problem]] = defaultdict(list)
    for problem in problems:
        if (refusal := attempt(problem.question).refusal) and refusal.missing:
            wanting[tuple(sorted(refusal.missing))].append(problem)
    found = []
    for (unit, of), group in sorted(wanting.items()):
        sizes = {size for problem in group if (size := _implied_size(problem, unit, of))}
        if len(sizes) == 1:
            size, cases = sizes.pop(), tuple(sorted({(each.question, str(each.gold)) for each in group}))
            pack = Pack(unit, str(size), of, cases) if size >= 1 else Pack(of, str(1 / size), unit, cases)
            if not (proof := prove(pack)).fault:
                found.append(_proposal(pack, proof))
    return found


def recheck(store: Store, proposal: Proposal) -> Proof:
    pack, units = msgspec.convert(proposal.payload, Pack), Units(ratified_facts(store))
    if units.family(pack.unit) == units.family(pack.of) is not None:
        known = units.factor(pack.unit, pack.of)
        if known != pack.fact.size:
            message = f"one {pack.unit} is already {known} {pack.of}, and this pack says {pack.size}"
            raise Refused("clashing-pack", message, "Retract the other pack first, if this one is right.")
    return prove(pack)


def prove(pack: Pack) -> Proof:
    """Each case, by itself, must lead from its gold answer to the fact, and from the fact back to its gold answer."""
    problems = [Problem(question, Fraction(gold)) for question, gold in pack.cases]
    answers = [_answer(problem.question, pack.fact) for problem in problems]
    turned = [problem for problem, answer in zip(problems, answers, strict=True) if answer == problem.gold]
    sizes = [_implied_size(problem, pack.unit, pack.of) for problem in turned]
    fixing = {case_key(extract(each.question)) for each, size in zip(turned, sizes, strict=True) if size}
    return Proof(
        round_trip=len(fixing) >= LEAST_CASES,
        unique_derivation=set(sizes) - {None} == {pack.fact.size},
        cases=len({case_key(extract(problem.question)) for problem in turned}),
        wrong=sum(answer is not None for answer in answers) - len(turned),
        replay=identity([pack, [str(answer) for answer in answers]]),
    )


def _proposal(pack: Pack, proof: Proof) -> Proposal:
    summary = (
        f"One {pack.unit} is {pack.size} {pack.of}. This turns {proof.cases} distinct refusals into right answers."
    )
    subject = f"{pack.unit} in {pack.of}"
    return Proposal(kind=KIND, subject=subject, summary=summary, tier=Tier.GOLD, payload=pack, proof=proof)


def _answer(question: str, fact: UnitFact) -> Fraction | None:
    answer = decide(lane((fact,)), question).answer
    return None if answer is None else Fraction(answer)


def _implied_size(problem: Problem, unit: str, of: str) -> Fraction | None:
    """The one size that gives gold, where the answer is a straight line in the size or in its inverse."""
    points: list[tuple[Fraction, Fraction]] = []
    for size in _PROBES:
        if len(points) < 2 and (answer := _answer(problem.question, UnitFact(unit, size, of))) is not None:
            points.append((size, answer))
    if len(points) < 2 or points[0][1] == points[1][1]:
        return None
    (first, low), (second, high) = points
    along = (problem.gold - low) / (high - low)
    fits = set()
    for power in (1, -1):
        if (size := first**power + along * (second**power - first**power)) > 0:
            fits.add(size**power)
    fits = {size for size in fits if _answer(problem.question, UnitFact(unit, size, of)) == problem.gold}
    return fits.pop() if len(fits) == 1 else None
