"""The arbiter: z3, given the problem itself and not any reader's account of it."""

import threading
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

# Counted in z3's own steps, so that the verdict is the same on every machine. The clock is only a backstop.
STEP_LIMIT = 2_000_000
TIMEOUT_MILLISECONDS = 20_000
# z3's shared context may be used by one thread at a time.
Z3_LOCK = threading.Lock()


def answer(problem: Mapping[str, Any], _structure: object = None) -> str | None:
    """The target's value, if z3 finds the problem consistent and proves that no other value fits."""
    with Z3_LOCK:
        return _prove(problem)


def _prove(problem: Mapping[str, Any]) -> str | None:
    import z3

    terms = {}
    for index, quantity in enumerate(problem["quantities"]):
        value = quantity.get("value")
        terms[quantity["id"]] = z3.Real(f"q{index}") if value is None else z3.RealVal(_rational(value))
    solver = z3.Tactic("qfnra-nlsat").solver()
    solver.set(rlimit=STEP_LIMIT, timeout=TIMEOUT_MILLISECONDS)
    for relation in problem["relations"]:
        solver.add(*_constraints(relation, terms))
    if solver.check() != z3.sat:
        return None
    target = terms[problem["target"]]
    found = solver.model().eval(target, model_completion=True)
    solver.add(target != found)
    return str(found.as_fraction()) if z3.is_rational_value(found) and solver.check() == z3.unsat else None


def _rational(value: str | float) -> str:
    digits, percent, _ = str(value).partition("%")
    return str(Fraction(digits) * (Fraction(1, 100) if percent else 1))


def _constraints(relation: Mapping[str, Any], terms: Mapping[str, Any]) -> list[Any]:
    import z3

    def of(field: str) -> Any:
        return terms[relation[field]]

    match relation["kind"], relation.get("direction"):
        case "add", _:
            return [of("result") == z3.Sum([terms[name] for name in relation["terms"]])]
        case "subtract", _:
            return [of("result") == of("minuend") - of("subtrahend")]
        case "transfer", _:
            gave = of("giver_after") == of("giver_before") - of("amount")
            return [gave, of("receiver_after") == of("receiver_before") + of("amount")]
        case "multiply", _:
            return [of("result") == z3.Product([terms[name] for name in relation["factors"]])]
        case "divide", _:
            return [of("divisor") != 0, of("result") == of("dividend") / of("divisor")]
        case "apply_rate", _:
            return [of("result") == of("rate") * of("amount")]
        case "compare_additive", "more":
            return [of("subject") == of("reference") + of("by")]
        case "compare_additive", "less":
            return [of("subject") == of("reference") - of("by")]
        case "compare_multiplicative", "more":
            return [of("subject") == of("reference") * of("factor")]
        case "compare_multiplicative", "less":
            return [of("factor") != 0, of("subject") == of("reference") / of("factor")]
    return [False]
