"""The structured lane, wired to the gate and served under its licence."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import msgspec

from tiercel.solver.structured import equations, geometric, oracle, symbolic
from tiercel.solver.structured.problem import check_problem
from tiercel.store.store import Store
from tiercel.trust.equivalence import describe
from tiercel.trust.gate import Lane, decide
from tiercel.trust.independence import Independence
from tiercel.trust.licences import Standing, standing
from tiercel.trust.structure import Structure

Problem = Mapping[str, Any]
_ADDITIVE = {"add", "subtract", "transfer", "compare_additive"}


class Solution(msgspec.Struct, frozen=True):
    """`answer` is exact, such as `500` or `10/3`. `reason` is one of the gate's ten, or `unlicensed`."""

    status: Literal["served", "practice", "refused"]
    answer: str | None
    unit: str | None
    reason: str | None
    detail: str
    steps: tuple[str, ...]
    standing: Standing


def classify(problem: Problem) -> str:
    kinds = {relation["kind"] for relation in problem["relations"]}
    return "additive" if kinds <= _ADDITIVE else "multiplicative" if kinds.isdisjoint(_ADDITIVE) else "mixed"


def citable(problem: Problem) -> set[str]:
    return {f"{part}/{index}" for part in ("quantities", "relations") for index in range(len(problem[part]))}


LANE: Lane[Problem] = Lane(
    name="structured",
    independence=Independence(
        reader_a_module=symbolic.__name__,
        reader_b_module=geometric.__name__,
        oracle_module=oracle.__name__,
        forbidden_shared_modules=(equations.__name__, check_problem.__module__, "z3"),
    ),
    read_a=symbolic.read,
    read_b=geometric.read,
    solve=equations.solve,
    classify=classify,
    oracle=oracle.answer,
    citable=citable,
    shipped=Path(__file__).with_name("licence"),
)


def solve_structured(problem: Problem, *, practice: bool = False) -> Solution:
    """Answer under licence, or say why not. `practice` shows an agreed answer even without a licence."""
    check_problem(problem)
    with Store() as store:
        record = standing(store, LANE, classify(problem))
    decision = decide(LANE, problem)
    if decision.answer is None:
        return Solution("refused", None, None, str(decision.verdict.reason), decision.verdict.detail, (), record)
    if not record.licensed and not practice:
        return Solution("refused", None, None, "unlicensed", record.reason, (), record)
    structure = decision.structures[0]
    unit, steps = dict(structure.units_or_types)[problem["target"]], _steps(structure)
    if record.licensed:
        return Solution("served", decision.answer, unit, None, record.reason, steps, record)
    return Solution("practice", decision.answer, unit, "unlicensed", record.reason, steps, record)


def _steps(structure: Structure) -> tuple[str, ...]:
    """Each relation that the answer needs, with the values that satisfy it and the place that states it."""
    known = equations.derive(structure)
    needed = sorted(structure.graph.needed().relations, key=lambda relation: int(relation.source.partition("/")[2]))
    return tuple(
        f"{describe(relation)}, with {', '.join(f'{name} = ' + str(known.get(name, '?')) for name in relation.names)}"
        f" [{relation.source}]"
        for relation in needed
    )
