"""A trial of two local models of different families as readers of free text.

python bench/solver_models.py $TIERCEL_TEST_DATA/word-problems/gsm8k-train.jsonl.gz [PROBLEMS]
"""

import sys
import time
from itertools import combinations
from pathlib import Path

from tiercel.base.clock import MINUTE
from tiercel.models.model import open_model
from tiercel.models.port import Settings
from tiercel.solver.agreement import compare
from tiercel.solver.arena import Problem, read_problems
from tiercel.solver.free import readers
from tiercel.solver.free.attempt import attempt
from tiercel.solver.free.derivation import Term
from tiercel.solver.free.extraction import extract
from tiercel.solver.free.pruning import shipped

MODELS = ("HuggingFaceTB/SmolLM2-360M-Instruct", "google/flan-t5-base")


def _count(name: str, graphs: list[Term | None], problems: list[Problem]) -> None:
    right = [graph.value == problem.gold for graph, problem in zip(graphs, problems, strict=True) if graph]
    print(f"{name}: of {len(problems)}, {len(right)} grounded graphs and {sum(right)} right", flush=True)


def main(path: str, count: str = "24") -> None:
    problems = read_problems(Path(path), "held-out")[: int(count)]
    extractions = [extract(problem.question) for problem in problems]
    models = [open_model(name, Settings(temperature=0, deadline=10 * MINUTE)) for name in MODELS]
    readers.require_independent(models)
    searched = [attempt(each, shipped()).best for each in extractions]
    graphs = {"the search": [best and best.derivation for best in searched]}
    _count("the search", graphs["the search"], problems)
    for name, model in zip(MODELS, models, strict=True):
        started = time.process_time()
        graphs[name] = readers.read(model, extractions)
        _count(f"{name} ({time.process_time() - started:.0f} CPU s)", graphs[name], problems)
    for one, other in combinations(graphs, 2):
        rows = zip(graphs[one], graphs[other], extractions, problems, strict=True)
        right = [a.value == each.gold for a, b, text, each in rows if a and b and compare([a, b], text).agreed]
        print(f"{one} and {other}: {len(right)} agreed, {right.count(False)} of them wrong")


if __name__ == "__main__":
    main(*sys.argv[1:])
