"""Rules for what holds for the whole plan: budget, time limit, regime and repeats."""

from tiercel.readback.intent.grammar import constant, rule
from tiercel.readback.intent.pieces import fact, facts, piece
from tiercel.readback.intent.quantities import seconds

rule("stake", "<risk_units>", lambda stake: facts(budget=stake.value))
rule("stake", "<cash>", lambda stake: facts(budget_dollars=stake.value))
piece(
    "setting",
    "[@a] @risk [@most] <stake> [@tops] | [@most | on | for | put*] <stake> ([of | at | max] (risk | budget)"
    " | risk budget | max loss | on line) [@tops]",
)
piece("setting", "<risk_units> [@tops]", lambda stake: facts(budget=stake.value, alone=True))
rule(
    "lasting",
    "[@idea [is | 's] | order [is | 's]] [only] (good | valid | live | active | working | armed) | (work* |"
    " leave* | keep*) (it | order) [working | on | live | open]",
    constant(True),
)
rule(
    "lapsing",
    "[@idea | order | entry] (expire* | lapse* | die*) | ttl [is | of] | cutoff [is] | time limit [is | of] | give* up",
    constant(True),
)
rule("ttl", "@lasting @until <clock> | @lapsing [at | after | by] <clock>")
rule(
    "ttl",
    "((no | @dont take) @entries | nothing [new] | @dont (enter | open | trade) [anything]) (after | past) <clock>",
)
rule(
    "ttl",
    "@cancel [@order] if @unfilled by <clock> | if @unfilled by <clock> [,] @cancel [@order] | stop* (trying"
    " | looking | entering) (at | after) <clock>",
)
rule("ttl", "(@lasting for [next] | @lapsing [in | after | +] | give* it) <duration> [(from | after) arming]", seconds)
piece("setting", "<ttl>", fact("ttl"))
piece("detail", "(until | till | til) <clock>", fact("ttl"))
rule(
    "regime",
    "(in | during | under) [a | an] <name> regime | @if (regime (is | =) <name> | @i [are | am] in [a] <name> regime)",
    lambda tag: (None, tag),
)
rule(
    "regime",
    "@if <name> regime (is | = | reads | says) <name> | (in | during) [a | an] <name> <name> regime",
    lambda *gate: gate,
)
piece("setting", "[only | only trade [it | this]] <regime> [only]", fact("regime"))
piece("setting", "[at] priority [is | of] <whole>", lambda rank: facts(priority=int(rank)))
piece("setting", "in (<name> book | book <name>)", fact("book"))
rule(
    "again",
    "[,] [@most] (<whole> [more] (times | time) | <count>) [more] [@tops]",
    lambda count: facts(times=int(count)),
)
rule(
    "again",
    "[,] (after [waiting] <duration> | <duration> later | (wait* | pause*) <duration> [between | in between]"
    " [trades | each | tries] | with <duration> (pause | cooldown | wait | between))",
    fact("after"),
)
rule("again", "[,] (@flat | indefinitely | as (often | many times) as (needed | it triggers))", constant(()))
piece("repeat", "@repeat [<again> [<again> [<again>]]]")
piece(
    "arm",
    "[on (fill | a fill) [,] | @if (it | this) fills [,]] (arm* | activate*) [plan] <name> [plan] [on [first]"
    " fill | @if (it | this) fills]",
    fact("plan"),
)
