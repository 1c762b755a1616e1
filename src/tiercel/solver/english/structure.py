"""From a reader's equations to the canonical structure that the gate compares. No grammar lives here."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

from tiercel.base.canonical import identity
from tiercel.solver.english.problem import (
    Equation,
    Expression,
    Given,
    MissingConversion,
    Operation,
    Problem,
    Span,
    Unknown,
    Unreadable,
    leaves,
)
from tiercel.solver.english.relevance import excuse, goals, needed_equations, symbols
from tiercel.solver.english.vocabulary import UnitFact, Units
from tiercel.trust.structure import Quantity, Relation, Structure, build, exact

LONGEST_TEXT = 2000
ANSWER = "the answer"
# What a quantity or relation cites when it is not in the text.
UNIT_FACT, DEFINITION = "a fact about units", "the language's definition"

_SYMMETRIC = ("add", "multiply", "distance", "equals")


class _Fault(Exception):
    """A code and a message."""


def structure_of(text: str, facts: Iterable[UnitFact], parse: Callable[[str, Units], Problem]) -> Structure:
    """A text that cannot be served gives a structure whose one unsupported feature is `code: message`."""
    units = Units(facts)
    try:
        _screen(text)
        drawing = _draw(parse(text, units), units)
        return build(identity(text), drawing.quantities, drawing.relations, ANSWER)
    except MissingConversion as error:
        feature = f"missing-conversion: {error.args[0]}, {error.args[1]}"
    except Unreadable as error:
        feature = f"unreadable: {error}"
    except _Fault as error:
        feature = ": ".join(error.args)
    return build(identity(text), (), (), None, [feature])


def _screen(text: str) -> None:
    if not text.strip():
        raise _Fault("empty-text", "the text is empty")
    if len(text) > LONGEST_TEXT:
        raise _Fault("too-long", f"the text has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}")
    if "?" not in text:
        raise _Fault("no-question", "the text asks no question")


def _draw(problem: Problem, units: Units) -> "_Drawing":
    equations = needed_equations(problem)
    expressions = [*goals(problem), *(side for each in equations for side in (each.left, each.right))]
    _check_determined(equations, expressions)
    used = {leaf for each in expressions for leaf in leaves(each) if isinstance(leaf, Given)}
    drawing = _Drawing(units, _working_units(problem, units))
    for given in problem.givens:
        shown = "some" if given.value is None else exact(given.value)
        if given.counted and given.value is not None and given.value.denominator != 1:
            raise _Fault("not-whole", f"{shown} is not a whole number of things")
        if given not in used:
            if not (why := excuse(given, problem, used)):
                raise _Fault("unused-quantity", f"nothing accounts for the {shown} at character {given.span[0] + 1}")
            drawing.given(given, why)
    for equation in equations:
        drawing.define(drawing.name(equation.left, equation.span), equation.right, equation.span)
    drawing.ask(problem)
    return drawing


def _check_determined(equations: list[Equation], expressions: list[Expression]) -> None:
    unknowns = symbols(*expressions)
    if len(equations) > len(unknowns):
        raise _Fault("stated-twice", "the text gives one quantity in two ways")
    if len(equations) < len(unknowns):
        lacking = unknowns - {equation.left for equation in equations}
        names = sorted(each.name if isinstance(each, Unknown) else "'some'" for each in lacking)
        raise _Fault("missing-quantity", f"the text does not give {' or '.join(names)}")


def _working_units(problem: Problem, units: Units) -> dict[str | None, str]:
    """For each family, the unit asked for, or else the first that the text uses."""
    written = (unit for given in sorted(problem.givens, key=lambda each: each.span) for unit in (given.unit, given.per))
    working: dict[str | None, str] = {}
    for unit in (*(problem.question.unit or "").split("/"), "dollar", *written):
        working.setdefault(units.family(unit), unit)
    working.pop(None, None)
    return working


def _flattened(operation: Operation) -> Iterator[Expression]:
    for operand in map(_bare, operation.operands):
        if isinstance(operand, Operation) and operand.kind == operation.kind in ("add", "multiply"):
            yield from _flattened(operand)
        else:
            yield operand


def _bare(expression: Expression) -> Expression:
    """Without any sum or product of one operand around it."""
    if isinstance(expression, Operation) and expression.kind in ("add", "multiply") and len(expression.operands) == 1:
        return _bare(expression.operands[0])
    return expression


def _cite(span: Span) -> str:
    return f"{span[0]}:{span[1]}"


class _Drawing:
    """Quantities and relations as they are gathered. Equal expressions are one quantity."""

    def __init__(self, units: Units, working: dict[str | None, str]) -> None:
        self.quantities: list[Quantity] = []
        self.relations: list[Relation] = []
        self._units, self._working = units, working
        self._names: dict[object, str] = {}

    def ask(self, problem: Problem) -> None:
        question = problem.question
        self.quantities.append(Quantity(ANSWER, None, "any" if question.unit is None else question.unit))
        self.define(ANSWER, question.answer, question.span)
        if question.counted:
            self._require("whole", (ANSWER,), question.span)
        sides = {
            (self.name(c.left, question.span), c.kind, self.name(c.right, question.span)) for c in problem.conditions
        }
        for left, kind, right in sorted(sides):
            self._require(kind, (left, right), question.span)

    def define(self, name: str, expression: Expression, span: Span) -> None:
        expression = _bare(expression)
        if isinstance(expression, Operation):
            kind, operands = str(expression.kind), self._operands(expression, span)
        else:
            kind, operands = "is", (self.name(expression, span),)
        self.relations.append(Relation(kind, operands, name, _cite(span), kind in _SYMMETRIC))

    def name(self, expression: Expression, span: Span) -> str:
        expression = _bare(expression)
        key: object = expression
        if isinstance(expression, Operation):
            key = (expression.kind, self._operands(expression, span))
        if key not in self._names:
            self._names[key] = self._introduce(expression, span)
        return self._names[key]

    def given(self, given: Given, why: str = "") -> str:
        value = None if given.value is None else exact(given.value)
        unit = f"{given.unit}/{given.per}" if given.per else given.unit
        return self._quantity(value, unit, " and ".join(given.owners), _cite(given.span), why)

    def _operands(self, operation: Operation, span: Span) -> tuple[str, ...]:
        return tuple(self.name(operand, span) for operand in _flattened(operation))

    def _introduce(self, expression: Expression, span: Span) -> str:
        if isinstance(expression, Fraction):
            return self._quantity(exact(expression), source=DEFINITION)
        if isinstance(expression, Given):
            return self._converted(expression)
        if isinstance(expression, Operation):
            name = self._quantity(None)
            self.define(name, expression, span)
            return name
        self.quantities.append(Quantity(expression.name))
        if expression.counted:
            self._require("whole", (expression.name,), span)
        return expression.name

    def _converted(self, given: Given) -> str:
        name = self.given(given)
        for unit, kind in ((given.unit, "multiply"), (given.per, "divide")):
            working = self._working.get(self._units.family(unit), unit)
            if working != unit:
                factor = self._quantity(exact(self._units.factor(unit, working)), f"{working}/{unit}", source=UNIT_FACT)
                operands, name = (name, factor), self._quantity(None)
                self.relations.append(Relation(kind, operands, name, _cite(given.span), kind in _SYMMETRIC))
        return name

    def _quantity(self, value: str | None, unit: str = "", entity: str = "", source: str = "", why: str = "") -> str:
        self.quantities.append(Quantity(f"#{len(self.quantities)}", value, unit, entity, source, why))
        return self.quantities[-1].name

    def _require(self, kind: str, operands: tuple[str, ...], span: Span) -> None:
        self.relations.append(Relation(kind, operands, None, _cite(span), kind in _SYMMETRIC, obligation=True))
