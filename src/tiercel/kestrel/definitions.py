"""LET and PARAM: putting each name's value in its place."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from types import MappingProxyType
from typing import TypeVar

from msgspec.structs import replace

from tiercel.base.errors import BadInput
from tiercel.base.fixed import EXACT
from tiercel.kestrel import limits
from tiercel.kestrel import syntax as s
from tiercel.kestrel.faults import fault, suggest
from tiercel.kestrel.forms import as_goal, as_price, as_size
from tiercel.kestrel.parse.parser import parse
from tiercel.kestrel.print import expressions as show
from tiercel.kestrel.syntax import Unit, Value
from tiercel.kestrel.tree import find, rewrite
from tiercel.kestrel.vocabulary import origin_of

_N = TypeVar("_N", bound=s.Node)

_PRICES = {Unit.PRICE, Unit.NUMBER}

NO_DEFINITIONS: Mapping[str, Value] = MappingProxyType({})


def definitions_of(document: s.Document, earlier: Mapping[str, Value] = NO_DEFINITIONS) -> dict[str, Value]:
    """Each name's value, itself expanded. The document's own may come in any order, and replace `earlier` ones."""
    own = {line.name: line for line in document.statements if isinstance(line, s.Let | s.Param)}
    if not own:
        return dict(earlier)
    uses = {name: [used.name for used in find(line, s.Series) if used.name in own] for name, line in own.items()}
    try:
        order = list(TopologicalSorter(uses).static_order())
    except CycleError as error:
        circle = error.args[1][::-1]
        message = f"`{circle[0]}` refers to itself: {' -> '.join(circle[:10])}"
        hint = "Define it from series and other names. For an earlier value of x, write `ago(1, 1d, x)`."
        raise fault(own[circle[0]].at, "let-cycle", message, hint) from None
    values, total = dict(earlier), 0
    for name in order:
        values[name] = _expand(own[name].value, values, limits.DEFINITION_NODES)
        total += _size(values[name])
        if total > limits.EXPANDED_NODES or _depth(values[name]) > limits.NESTING:
            raise _too_large(own[name])
    return values


def expand(node: _N, definitions: Mapping[str, Value]) -> _N:
    """A copy with no LET or PARAM name in it, in which a series' counts and windows are plain numbers."""
    return _expand(node, definitions, limits.EXPANDED_NODES)


def with_params(document: s.Document, given: Mapping[str, object]) -> s.Document:
    """The document with new values for its PARAMs, each given as it would be written there."""
    params = {param.name: param for param in document.all(s.Param)}
    values = {}
    for name, text in given.items():
        if name.lower() not in params:
            hint = suggest(name, params, f"To set it, write `PARAM {name.lower()} = {text}` in the file.")
            raise BadInput("unknown-param", f"`set=` names `{name}`, which is no PARAM", hint, file=document.at.file)
        values[name.lower()] = _new_value(params[name.lower()], str(text))
    statements = (
        replace(line, value=values[line.name]) if isinstance(line, s.Param) and line.name in values else line
        for line in document.statements
    )
    return replace(document, statements=tuple(statements))


def params_of(pairs: Iterable[str]) -> dict[str, str]:
    """`name=value` texts, as `with_params` takes them."""
    given: dict[str, str] = {}
    for pair in pairs:
        name, _, text = (part.strip() for part in pair.partition("="))
        if not (name and text):
            raise BadInput(
                "bad-setting", f"`set=` is {pair!r}", "Give a PARAM's name and its value, such as length=30."
            )
        if given.setdefault(name.lower(), text) != text:
            raise BadInput("bad-setting", f"`set=` gives {name!r} two values", "Give one, or use a sweep.")
    return given


def _new_value(param: s.Param, text: str) -> s.Number:
    try:
        found = parse(f"PARAM x = {text}").statements
    except BadInput:
        found = ()
    match found:
        case [s.Param(value=value)] if value.unit is param.value.unit or {value.unit, param.value.unit} == _PRICES:
            return replace(param.value, value=value.value)
    message = f"`set=` gives `{param.name}` the value `{text[:40]}`, but it takes a {param.value.unit}"
    raise fault(param.at, "wrong-unit", message, f"Write it as the file does: {param.name}={show.number(param.value)}.")


def _expand(root: _N, definitions: Mapping[str, Value], most_nodes: int) -> _N:
    room = most_nodes

    def change(node: s.Node) -> s.Node:
        nonlocal room
        if isinstance(node, s.Series) and node.name in definitions:
            room -= _size(definitions[node.name])
            if room < 0:
                raise _too_large(node)
            return _substitute(node, definitions[node.name])
        if isinstance(node, s.Held | s.Within | s.Stop) and node.param:
            return _with_duration(node, node.param)
        return _normalised(node)

    # Most texts have nothing to put in or to work out, and looking is several times quicker than rewriting.
    parts = root.clauses if isinstance(root, s.Plan) else (root,)
    return rewrite(root, change) if definitions or any(map(_has_a_fold, parts)) else root


@lru_cache(2**10)  # a null's plans share their clauses
def _has_a_fold(root: s.Node) -> bool:
    return any(map(_may_fold, find(root, s.Node)))


def _may_fold(node: s.Node) -> bool:
    is_worked_out = isinstance(node, s.Series) and any(isinstance(arg, s.Arithmetic) for arg in node.args)
    return is_worked_out or isinstance(node, s.Level | s.Size)


def _substitute(name: s.Series, value: Value) -> Value:
    """The value stands where the name was written, so that an error in its use points there."""
    if name.args:
        raise fault(name.at, "bad-arguments", f"`{name.name}` takes no arguments", f"Write `{name.name}` alone.")

    def moved(node: s.Node) -> s.Node:
        if isinstance(node, s.Series) and not node.symbol and origin_of(node.name) in ("market", "quote"):
            node = replace(node, symbol=name.symbol)
        return replace(node, at=name.at)

    return rewrite(value, moved)


def _with_duration(node: s.Held | s.Within | s.Stop, given: Value) -> s.Node:
    if isinstance(given, s.Series):
        return node  # no definition has that name, as the checker will say
    duration = _folded(given)
    if not isinstance(duration, s.Number) or duration.unit is not Unit.DURATION:
        message = f"`{show.value(given)}` is not a duration"
        raise fault(given.at, "wrong-unit", message, "Define it like `PARAM wait = 5m`.")
    return replace(node, param=None, **{"held" if isinstance(node, s.Stop) else "duration": int(duration.value)})


def _normalised(node: s.Node) -> s.Node:
    """As the parser would have built it, had the values been written in place."""
    match node:
        case s.Series(args=args) if args:
            return replace(node, args=tuple(map(_folded, args)))
        case s.Call("neg", [s.Number() as number]) if number.unit is not Unit.CLOCK:
            return replace(number, value=EXACT.minus(number.value))
        case s.Pricing():
            prices = {field: getattr(node, field) for field in ("price", "cap", "floor", "on_break")}
            return replace(node, **{field: as_price(price) for field, price in prices.items() if price})
        case s.Escalation():
            return replace(node, price=as_price(node.price))
        case s.Level(s.Number(amount, Unit.PRICE), False) if 0 < amount < 1:
            message = f"`{show.value(node.value)}` could be a distance or a price"
            raise fault(node.at, "wrong-unit", message, "For a distance, put a sign before the name: `STOP -width`.")
        case s.Level():
            return as_goal(_folded(node.value), node.distance, node.at)
        case s.Size("count", value) if value:
            return as_size(_folded(value), node.at)
        case s.Size("risk", value) if value:
            return replace(node, value=_folded(value))
    return node


def _folded(value: Value) -> Value:
    """Arithmetic on written numbers, such as `2 * length`, as the one number that it comes to."""
    if not isinstance(value, s.Arithmetic):
        return value
    left, right = _folded(value.left), _folded(value.right)
    if not isinstance(left, s.Number) or not isinstance(right, s.Number) or Unit.CLOCK in (left.unit, right.unit):
        return value
    if value.op in "+-" and left.unit is right.unit:
        amount, unit = (EXACT.add if value.op == "+" else EXACT.subtract)(left.value, right.value), left.unit
    elif value.op == "*" and Unit.NUMBER in (left.unit, right.unit):
        amount, unit = EXACT.multiply(left.value, right.value), right.unit if left.unit is Unit.NUMBER else left.unit
    elif value.op == "/" and right.unit is Unit.NUMBER and right.value:
        amount, unit = EXACT.divide(left.value, right.value), left.unit
    else:
        return value
    most, places = (limits.DURATION, 0) if unit is Unit.DURATION else (10**limits.WHOLE_DIGITS - 1, limits.DECIMALS)
    writable = amount.copy_abs() <= most and -int(amount.normalize(EXACT).as_tuple().exponent) <= places
    return s.Number(amount, unit, at=value.at) if writable else value


def _size(value: Value) -> int:
    return sum(1 for _ in find(value, s.Node))


def _depth(value: Value) -> int:
    parts = (value.left, value.right) if isinstance(value, s.Arithmetic) else getattr(value, "args", ())
    return 1 + max(map(_depth, parts), default=0)


def _too_large(node: s.Node) -> BadInput:
    return fault(node.at, "too-large", "this is too large once its names are written out", "Use simpler definitions.")
