"""The 300 model-labelled problems in controlled English that were written one by one, and their arithmetic.

In a `working`, a number in brackets is a numeral of the question, so that a copy with other numbers has an answer too.
"""

import ast
import json
import math
import operator
import re
from fractions import Fraction
from pathlib import Path

PROBLEMS = Path(__file__).parents[1] / "tests" / "solver" / "english_held_out.jsonl"
NUMERAL = re.compile(r"(?<![\d/.,])\d+(?:,\d{3})*(?:\.\d+)?(?![\d/])")

_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
_FUNCTIONS = {"floor": math.floor, "ceil": math.ceil, "abs": abs}


def problems() -> list[dict]:
    return [json.loads(line) for line in PROBLEMS.read_text("utf-8").splitlines()]


def evaluate(working: str) -> Fraction:
    """Exactly, and with none of the solver's code."""

    def value(node: ast.expr) -> Fraction:
        if isinstance(node, ast.BinOp):
            return _OPERATORS[type(node.op)](value(node.left), value(node.right))
        if isinstance(node, ast.Call):
            return Fraction(_FUNCTIONS[node.func.id](value(node.args[0])))
        if isinstance(node, ast.List):
            return value(node.elts[0])
        return Fraction(ast.get_source_segment(working, node))

    return value(ast.parse(working, mode="eval").body)
