"""The structured lane, wired to the gate."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tiercel.solver.results import Line
from tiercel.solver.structured import equations, geometric, oracle, symbolic
from tiercel.solver.structured.problem import check_problem
from tiercel.trust.equivalence import describe
from tiercel.trust.gate import Lane
from tiercel.trust.independence import Independence
from tiercel.trust.structure import Structure

Problem = Mapping[str, Any]
_ADDITIVE = {"add", "subtract", "transfer", "compare_additive"}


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


def steps(structure: Structure) -> tuple[Line, ...]:
    """Each relation that the answer needs, with the values that satisfy it and the place that states it."""
    known = equations.derive(structure)
    needed = sorted(structure.graph.needed().relations, key=lambda relation: int(relation.source.partition("/")[2]))
    lines = []
    for relation in needed:
        values = ", ".join(f"{name} = {known.get(name, '?')}" for name in relation.names)
        lines.append(Line(f"{describe(relation)}, with {values} [{relation.source}]"))
    return tuple(lines)
