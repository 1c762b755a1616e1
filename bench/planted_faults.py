"""What the second reader catches: `python -m bench.planted_faults`.

Every small change that a few mechanical rules allow is planted in the symbolic reader, one at a time, so no fault is
chosen for being easy to catch. Each faulty reader then reads the same problems.
"""

import ast
import inspect
from collections import Counter
from contextlib import suppress
from copy import deepcopy

from tests.structured.problems import cases
from tiercel.solver.structured import equations, geometric, oracle, symbolic
from tiercel.solver.structured.lane import citable
from tiercel.trust.equivalence import compare

PROBLEMS = 120
OPPOSITES = {
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.NotIn: ast.In,
    ast.Add: ast.Sub,
    ast.Mult: ast.Add,
    ast.Div: ast.Mult,
}
FATES = (
    "changes nothing on these problems",
    "never reaches an answer from a changed reading (it crashes, or refuses by itself)",
    "gets a misreading past the second reader, to a wrong answer",
    "gets a misreading past the second reader, to the right answer",
    "is caught by the second reader, and z3 would have caught it too",
    "is caught by the second reader alone",
)


def changes(node, words):
    """Each way to get this one node slightly wrong."""
    match node:
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield ast.Constant(value + 1)
        case ast.Constant(value=str(value)) if value in words:
            yield from (ast.Constant(words[(words.index(value) + step) % len(words)]) for step in (-1, 1))
        case ast.Compare(left, [operator], rights) if type(operator) in OPPOSITES:
            yield ast.Compare(left, [OPPOSITES[type(operator)]()], rights)
        case ast.BinOp(left, operator, right) if type(operator) in OPPOSITES:
            yield ast.BinOp(left, OPPOSITES[type(operator)](), right)
        case ast.IfExp(_, first, second):
            yield from (first, second)
        case ast.UnaryOp(_, operand) | ast.Call(func=ast.Attribute(operand, "lower" | "replace")):
            yield operand
        case ast.Call(func=ast.Name("sorted" | "exact"), args=[operand]):
            yield operand
        case ast.List(items, ast.Load()) | ast.Tuple(items, ast.Load()) if len(items) > 1:
            yield from (type(node)(items[:i] + items[i + 1 :], ast.Load()) for i in range(len(items)))


class Planter(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def faulty_readers():
    tree = ast.parse(inspect.getsource(symbolic))
    del tree.body[0]  # The docstring.
    texts = [node for node in ast.walk(tree) if isinstance(getattr(node, "value", None), str)]
    words = list(dict.fromkeys(node.value for node in sorted(texts, key=lambda node: (node.lineno, node.col_offset))))
    for index, node in enumerate(ast.walk(tree)):
        for change in changes(node, words):
            copy = deepcopy(tree)
            planted = ast.fix_missing_locations(Planter(list(ast.walk(copy))[index], change).visit(copy))
            yield f"line {node.lineno}: {ast.unparse(node)} -> {ast.unparse(change)}", planted


def fate(tree, rows, misreadings):
    scope, seen = {}, Counter()
    try:
        exec(compile(tree, "faulty", "exec"), scope)
    except Exception:
        return FATES[1]
    for problem, right, second, proved in rows:
        structure = answer = None
        with suppress(Exception):
            structure = scope["read"](problem)
            if structure != right and structure.question_target and not structure.unsupported_features:
                answer = equations.solve(structure)
        seen["changed"] += structure != right
        if answer is not None:
            seen[compare(structure, second, citable=citable(problem)).agreed, answer == proved] += 1
    misreadings.update(seen)
    order = (seen[True, False], seen[True, True], seen[False, False], seen[False, True])
    return next((name for name, count in zip(FATES[2:], order, strict=True) if count), FATES[bool(seen["changed"])])


def proved(problem):
    return oracle.answer(problem) if "target" in problem else None


def main():
    problems = [case.source for case in cases("planted faults", PROBLEMS)]
    rows = [(problem, symbolic.read(problem), geometric.read(problem), proved(problem)) for problem in problems]
    misreadings = Counter()
    fates = [(name, fate(tree, rows, misreadings)) for name, tree in faulty_readers()]
    print(f"{len(fates)} faults, each on {PROBLEMS} problems. The fault:")
    for each in FATES:
        print(f"{sum(found == each for _, found in fates):5}  {each}")
    print("Misreadings that one reader alone would have answered from:")
    for right, label in ((False, "wrong answer"), (True, "right answer")):
        print(f"  {label}: the second reader stops {misreadings[False, right]}, and misses {misreadings[True, right]}")
    for name, found in fates:
        if found in FATES[2:4]:
            print("missed:", name)


if __name__ == "__main__":
    main()
