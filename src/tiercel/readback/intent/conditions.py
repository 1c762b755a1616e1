"""Rules for conditions: comparisons, times, and the words that join them."""

from decimal import Decimal
from typing import Literal, cast

from tiercel.readback.intent.grammar import constant, rule
from tiercel.readback.intent.quantities import SPOT, negative, seconds
from tiercel.readback.reading import Comparison, Condition, Formula, Logic, Named, Number, Relation, State, Term, Timed

TIME = Named("time")
# Stand-ins for a subject that the comparison before supplies.
_IT, _UNSAID = Named("it"), Named("unsaid")
_HIGHS, _LOWS = ("HOD", "high", "opening_high"), ("LOD", "low", "opening_low")
_UNDIRECTED: dict[str, tuple[Relation, Relation]] = {
    "through": ("moves above", "moves below"),
    "touch": (">=", "<="),
    "cross": ("crosses above", "crosses below"),
}
_OWN = ("pnl", "position", "time", "time_to_close", "fills.avg_px", "bid", "ask", "mid", "fair", "basis")


def joined(op: str, *conditions: Condition) -> Condition:
    terms: list[Condition] = []
    for condition in conditions:
        terms += condition.terms if isinstance(condition, Logic) and condition.op == op else [condition]
    return terms[0] if len(terms) == 1 else Logic("and" if op == "and" else "or", tuple(terms))


def negated(condition: Condition) -> Condition:
    return Logic("not", (condition,))


def _compare(left: Term | None, op: str, right: Term) -> Comparison | None:
    left = left or _UNSAID
    if op in _UNDIRECTED:
        name = right.name if isinstance(right, Named) else ""
        profit = isinstance(right, Number) and isinstance(left, Named) and left.name == "pnl" and right.value
        ranked = isinstance(right, Number) and right.unit == "percentile" and right.value - 50
        way = (name in _HIGHS) - (name in _LOWS) or profit or ranked
        if not way:
            return None
        op = _UNDIRECTED[op][way < 0]
    return Comparison(cast(Relation, op), left, right)


def _moved(
    subject: Term | None, relation: Relation, by: Number, sign: Literal["+", "-"], level: Term
) -> Comparison | None:
    op = {">": "<", ">=": "<="}[relation] if sign == "-" else relation
    return _compare(subject, op, Formula(sign, (level, by)))


def _change(name: str, way: str, relation: Relation | None, amount: Number) -> Comparison:
    if way == "+":
        return Comparison(relation or ">=", Named(name), amount)
    return Comparison("<" if relation == ">" else "<=", Named(name), negative(amount))


def _between(subject: Term | None, low: Term, high: Term) -> Condition:
    return joined("and", Comparison(">", subject or _UNSAID, low), Comparison("<", subject or _UNSAID, high))


def _within(condition: Condition, span: Decimal) -> Timed:
    return Timed("within", condition, span)


def _kept(condition: Condition, side: str, span: Decimal) -> Timed | None:
    ops = (">", "moves above") if side == "up" else ("<", "moves below")
    return Timed("held", condition, span) if isinstance(condition, Comparison) and condition.op in ops else None


def _owned(term: Term, symbol: str | None) -> Term:
    if isinstance(term, Formula):
        return Formula(term.op, tuple(_owned(arg, symbol) for arg in term.args))
    if isinstance(term, Named) and not term.symbol and term.name not in _OWN:
        return Named(term.name, term.args, symbol)
    return term


def _settle(condition: Condition, subjects: list[Term]) -> Condition:
    """Give each comparison its subject, and the subject's ticker to the level: "QQQ is over VWAP and under 450"."""
    if isinstance(condition, Logic):
        return Logic(condition.op, tuple(_settle(term, subjects) for term in condition.terms))
    if isinstance(condition, Timed):
        return Timed(condition.kind, _settle(condition.condition, subjects), condition.seconds)
    if isinstance(condition, State) or condition.left in (TIME, Named("time_to_close")):
        return condition
    left = condition.left
    if left in (_IT, _UNSAID):
        prices = [subject for subject in subjects if isinstance(subject, Named) and subject.name == "spot"]
        left = subjects[-1] if isinstance(condition.right, Number) else prices[-1]
    subjects.append(left)
    right = condition.right
    if right == Number(Decimal(0)) and isinstance(left, Named) and left.name in ("velocity", "gap"):
        right = Number(Decimal(0), "percent")
    return Comparison(condition.op, left, _owned(right, left.symbol if isinstance(left, Named) else None))


rule("subject", "@price", constant(SPOT))
rule("subject", "it", constant(_IT))
rule(
    "subject",
    "<symbol> [['s] (price | spot [price] | stock)] | [spot | current] price of <symbol>",
    lambda symbol: Named("spot", symbol=symbol),
)
rule("subject", "<simple_term>")
rule(
    "doer",
    "<subject> [has | have | 's | is | are | then | ever | to | first | still | also | later | subsequently"
    " | eventually | instead | has ever]",
)

rule(
    "extreme_of_day",
    "<extreme> [(of | for | on) @day] | (@day | daily | intraday) <extreme>",
    lambda end: Named("HOD" if end == "high" else "LOD"),
)
rule("extreme_of_day", "<measure>", lambda level: level if level.name in ("HOD", "LOD", "high", "low") else None)
rule(
    "makes",
    "make* | made | print* | set* | hit* | put* in | reach* | post* | (@moves | trade*) [out] to | at | see*"
    " | get* | there 's | there is",
    constant(True),
)
rule("new_extreme", "[a | any] (new | fresh) <extreme_of_day>")
rule(
    "new_extreme",
    "(@rises [up] to | @moves up to) [a] (new | fresh) <extreme_of_day>",
    lambda level: level if level.name in _HIGHS else None,
)
rule(
    "new_extreme",
    "(@falls [down] to | @moves down to) [a] (new | fresh) <extreme_of_day>",
    lambda level: level if level.name in _LOWS else None,
)
rule("bare", "[<doer>] [@makes] <new_extreme>", lambda subject, level: _compare(subject, "through", level))
rule(
    "bare",
    "[a] <measure> (break | breaks | breakout | gives way | (is | gets) (taken out | broken | breached))",
    lambda level: _compare(SPOT, "through", level),
)
rule("bare", "[a] <measure> cross up", lambda level: Comparison("crosses above", SPOT, level))
rule("bare", "[a] <measure> cross down", lambda level: Comparison("crosses below", SPOT, level))
rule("bare", "[a] <measure> (reclaim | is reclaimed)", lambda level: Comparison("moves above", SPOT, level))
rule("bare", "[a] <measure> (loss | is lost)", lambda level: Comparison("moves below", SPOT, level))
rule("bare", "[<doer>] <relation> <term> [again]", _compare)
rule("bare", "(volume | @day ['s] volume) <relation> <amount> shares", lambda *test: _compare(Named("volume"), *test))
rule(
    "bare",
    "[<doer>] (@is | @moves | @rises | @touches) [to | at] <term> or (higher | more | above | greater)",
    lambda left, right: _compare(left, ">=", right),
)
rule(
    "bare",
    "[<doer>] (@is | @moves | @falls | @touches) [to | at] <term> or (lower | less | below)",
    lambda left, right: _compare(left, "<=", right),
)
rule("bare", "<simple_term> (@is | turn* | go*) positive", lambda left: Comparison(">", left, Number(Decimal(0))))
rule("bare", "<simple_term> (@is | turn* | go*) negative", lambda left: Comparison("<", left, Number(Decimal(0))))
rule("bare", "[<doer>] [@is] between <term> and <term>", _between)
rule("heading", "to upside | upward | upwards | from below", constant("above"))
rule("heading", "to downside | downward | downwards | from above", constant("below"))
rule("passes", "@moves [through | past]", constant("moves"))
rule("passes", "cross* [through]", constant("crosses"))
rule("bare", "[<doer>] <passes> <term> <heading>", lambda left, how, right, way: _compare(left, f"{how} {way}", right))
rule("loss", "[@whose] [open | unrealized] (loss | losses | drawdown) [@for_plan]", constant(True))
rule(
    "bare",
    "@loss (exceed* | (@is | @moves) @above) (<risk_units> | <cash>)",
    lambda loss: _change("pnl", "-", ">", loss),
)
rule("bare", "@loss @touches (<risk_units> | <cash>)", lambda loss: _change("pnl", "-", None, loss))
rule("margin", "more than | greater than | over | by more than", constant(">"))
rule("margin", "at least | by at least", constant(">="))
rule("bare", "[<doer>] [@is | @moves] <margin> <distance> <beyond> <simple_term>", _moved)
rule(
    "bare",
    "[<doer>] @rises <margin> <distance> above <simple_term>",
    lambda left, op, by, level: _moved(left, op, by, "+", level),
)
rule(
    "bare",
    "[<doer>] @falls <margin> <distance> (below | under) <simple_term>",
    lambda left, op, by, level: _moved(left, op, by, "-", level),
)
rule("offset_level", "<distance> <beyond> <simple_term>", lambda by, sign, level: Formula(sign, (level, by)))
rule("bare", "[<doer>] @is <offset_level>", lambda left, level: _compare(left, ">" if level.op == "+" else "<", level))
rule(
    "bare",
    "[<doer>] (@moves | @rises) <offset_level>",
    lambda left, level: _compare(left, "moves above", level) if level.op == "+" else None,
)
rule(
    "bare",
    "[<doer>] (@moves | @falls) <offset_level>",
    lambda left, level: _compare(left, "moves below", level) if level.op == "-" else None,
)
rule("updown", "up | ahead | in profit", constant("+"))
rule("updown", "down | behind", constant("-"))
rule("holder", "(@i | it | [my | our] (trade | position | plan) | pnl | p&l) [@is]", constant(True))
rule("bare", "[@holder] <updown> [<margin> | by] <risk_units>", lambda *change: _change("pnl", *change))
rule(
    "bare",
    "(@i [am | are] | (trade | position) is) <updown> [<margin> | by] <cash>",
    lambda *change: _change("pnl", *change),
)
rule("result", "profit | gain", constant("+"))
rule("result", "loss", constant("-"))
rule(
    "bare",
    "@holder [show* | has | have | at] a <result> of [<margin>] (<risk_units> | <cash>)",
    lambda *change: _change("pnl", *change),
)
rule("bare", "[@price | it] gap* <updown> [<margin> | by] <percentage>", lambda *change: _change("gap", *change))

rule(
    "held",
    "[continuously | consistently] for [at least | more than | over | longer than | a solid | a continuous"
    " | a sustained"
    " | a (period | minimum) of] <duration> [straight | running | or more | or longer | in a row | continuously"
    " | without (a break | interruption)]",
)
rule(
    "held",
    "[,] [and] [it | that | this | (that | this) condition] [has] (hold* | held | stay* | remain* | sustained"
    " | persist*"
    " | been) [there | it | that | true | so] [continuously] [for] [at least] <duration> [straight]",
)
rule("within", "[at (some | any) (point | time) | sometime | any time] (in | within | during) (<window> | <duration>)")
rule("atom", "<bare>")
rule("atom", "<bare> <held>", lambda condition, span: Timed("held", condition, span))
rule("atom", "<bare> [,] and [then] (hold* | stay* | remain*) <side_of> [it | there | that level] <held>", _kept)
rule(
    "atom",
    "[<subject>] <relation> <simple_term> <period>",
    lambda left, op, level, span: Timed("held", Comparison(op, left or _UNSAID, level), span) if op in "<>" else None,
)
rule("atom", "<bare> <within>", _within)
rule(
    "atom",
    "[<doer>] [spend* | spent] <duration> <relation> <term>",
    lambda left, span, op, right: Timed("held", Comparison(op, left or _UNSAID, right), span) if op in "<>" else None,
)
rule("denial", "[is | are | 's] (not | no longer) | isn't | aren't", constant(True))
rule(
    "atom",
    "[<subject>] @denial <relation> <term>",
    lambda left, op, right: negated(Comparison(op, left or _UNSAID, right)) if op in ("<", ">", "<=", ">=") else None,
)
rule("atom", "[plan] <name> [plan] (has [already] fired | fires | has triggered)", lambda name: State("fired", name))
rule("atom", "[plan] <name> [plan] (has not | hasn't) fired", lambda name: negated(State("fired", name)))
rule("atom", "[it ('s | is) | [current] (time | clock) is | there (are | is) | @i [are | am]] <moment>")
rule(
    "atom",
    "(it ('s | is) | (time | clock) (is | @touches | strikes | pass*)) <sure_clock> [or later]",
    lambda clock: Comparison(">=", TIME, clock),
)

rule("to_close", "<duration> (before | to | from | ahead of | until | prior to) @bell | t - <duration>")
rule("to_close", "(last | final) <duration> (of (@day | trading) | before @bell) | <duration> (left | to go) [in @day]")
rule("to_close", "t (- | minus) <whole>", lambda minutes: minutes * 60)
rule(
    "moment", "[at | in | with | from] <to_close>", lambda span: Comparison("<=", Named("time_to_close"), seconds(span))
)
rule(
    "moment",
    "(after | past | from | at or after | not before | no earlier than | starting [at | from] | later than)"
    " <clock> [on | onward | onwards]",
    lambda clock: Comparison(">=", TIME, clock),
)
rule("moment", "(before | earlier than | prior to) <clock>", lambda clock: Comparison("<", TIME, clock))
rule(
    "moment",
    "(between <clock> and <clock> | from <clock> @until <clock>)",
    lambda start, end: joined("and", Comparison(">=", TIME, start), Comparison("<", TIME, end)),
)
rule("moment", "(in | during) <phase> phase", lambda phase: State("phase", phase))
rule("instant", "at [exactly] <sure_clock> [sharp | or later]", lambda clock: Comparison(">=", TIME, clock))

rule("group", "[@i] either <atom> [,] or [@if] <atom>", lambda *terms: joined("or", *terms))
rule(
    "group",
    "[<doer>] <relation> both <term> and <term>",
    lambda left, op, *levels: (
        joined("and", *(Comparison(op, left or _UNSAID, level) for level in levels)) if op not in _UNDIRECTED else None
    ),
)
rule("group", "both <atom> and <atom>", lambda *terms: joined("and", *terms))
rule("unit", "<atom> | <group>")
rule(
    "also",
    "[,] (and | while | with | but | and also | plus | as long as | provided [that]) [only if | at same time]",
    constant(True),
)
rule("all_of", "<unit> @also (<unit> | <all_of>)", lambda *terms: joined("and", *terms))
rule("all_of", "<unit> , <all_of>", lambda *terms: joined("and", *terms))
rule("alternative", "[,] or [else] ([@if | on] <unit> | <instant> | <deadline>)")
rule("alternatives", "<alternative> [<alternatives>]", lambda first, more: joined("or", first, more) if more else first)
rule(
    "any_of",
    "(<unit> | <instant>) <alternatives> [[,] whichever (comes | happens | is) first]",
    lambda *terms: joined("or", *terms),
)
rule("any_of", "<unit> , <any_of>", lambda *terms: joined("or", *terms))
rule("deadline", "(by | no later than) <clock> [at latest]", lambda clock: Comparison(">=", TIME, clock))
rule("condition", "<unit> | <all_of> | <any_of>", lambda condition: _settle(condition, [SPOT]))
