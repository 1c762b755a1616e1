"""Rules for targets, stops, exits and cancellations."""

from decimal import Decimal

from tiercel.readback.intent.conditions import TIME
from tiercel.readback.intent.grammar import constant, rule
from tiercel.readback.intent.pieces import fact, facts, piece, together
from tiercel.readback.intent.quantities import seconds
from tiercel.readback.reading import Comparison, Level, Named

rule("step", "<percentage>", lambda step: Level("percent", step.value))
rule("step", "a quarter", constant(Level("offset", Decimal("0.25"))))
rule("step", "<cash>", lambda step: Level("offset", step.value))
rule("any_step", "<step>")
rule("any_step", "<number>", lambda step: Level("offset", step))
rule(
    "move",
    "[a] <way> [by | of] <any_step> [from @entry]",
    lambda way, level: facts(level=level, way=way) if way != "either" else None,
)
rule("move", "[a] <step> [move] (<way> | <side_of>)", lambda level, way: facts(level=level, way=way))
rule(
    "move", "[a] <way> <step> <way>", lambda way, level, again: together(facts(level=level, way=way), facts(way=again))
)
rule(
    "move",
    "<number> (<way> | <side_of>)",
    lambda step, way: facts(level=Level("offset", step), way=way) if way in ("up", "down") else None,
)
rule(
    "factor",
    "(<multiple> | <number> (x | times)) [@entry | [my] (premium | money) | what @i paid]",
    lambda by: facts(level=Level("multiple", Decimal(by)), way="up"),
)
rule("share_of_cost", "<percentage>", lambda step: facts(level=Level("percent", step.value)))
rule("at_price", "<cash> | <plain>", lambda price: facts(level=Level("price", price.value)))
rule("relative", "<move> | [a] <factor> | <share_of_cost>")
rule(
    "level",
    "(at | for | on) <relative> | <relative> | (at | of) <at_price> | (of | is | =) <relative> | [is | =] [$] <priced>",
)
rule("priced", "<number>", lambda price: facts(level=Level("price", price)))
rule("level", "[of | is | for] <worded_step>")
rule("thing", "it | they | @price | position | trade | premium | option | options | they're | they've", constant(()))
rule("thing", "<instrument>", lambda held: None if held == "shares" else facts(instrument=held))
rule("reached", "@if [<thing>] [is | are | 's | has | have | @moves] (<move> | <factor>)", together)
rule(
    "reached",
    "@if [<thing> | @i] (@touches | go* to | get* | is worth | are worth) (<relative> | <at_price>)",
    together,
)
rule("level", "<reached>")

rule("held_thing", "it | them | [my | our] (position | trade | size | contracts | spread)", constant(()))
rule("held_thing", "[my | our] <instrument>", fact("instrument"))
rule("portion", "[another | first | second | other | last | final | remaining] <fraction_alone>", fact("fraction"))
rule("portion", "[another | last | final | remaining] <percentage>", lambda share: facts(fraction=share.value / 100))
rule("portion", "[another | first | second | other | last | final | remaining] <whole> [more]", fact("count"))
rule("portion", "<share>", fact("share"))
rule("object", "[of | on] (<portion> [[of] <held_thing>] | <held_thing>) [off [table] | out | back]", together)
rule("closing", "<close> | <scale>", lambda side: facts(holding=None if side == "any" else side))
rule("taking", "<scale>", constant(()))
rule("taking", "<close>", lambda side: facts(holding=None if side == "any" else side, neutral=side == "any" or None))
rule(
    "take",
    "[@a | first | second | final] <taking> [<object>] | <portion> [[of] <held_thing>] [[come* | goes] (off | out)]",
    together,
)
piece("target", "<take> <level> [(for | on) <object> | [,] <share> [out | off]]")
piece("target", "<reached> [,] [then] [@i] <take>")
piece("target", "at (<relative> | <at_price>) [,] [@i] <take>")
piece("target", "[@a] (<relative> | <priced> | $ <priced> | <worded_step>) @target [<object>]")
rule("worded_step", "<worded_cash>", lambda step: facts(level=Level("offset", step.value)))
piece("target", "let* <object> (run | ride) to (<relative> | <at_price>)")

rule(
    "stopping",
    "[@a] @stop [is | goes | set | sits] | (stop* | stopped) [me | us] out | cut* [my] (loss | losses)",
    constant(()),
)
rule("stopping", "[@a] trailing @stop | trail* [it | [@a] @stop] [by]", constant(facts(trailing=True)))
piece("stop", "<stopping> <level>")
piece("stop", "<reached> [,] [then] [@i] <stopping>")
piece("stop", "[@a] @stop [is | goes] <side_of> <at_price>", lambda way, level: together(level, facts(way=way)))
piece(
    "stop",
    "<stopping> [by] $ <figure> (behind | back)",
    lambda how, step: together(how, facts(level=Level("offset", step))),
)
piece("stop", "or [at | on] <move>", lambda move: move if ("way", "loss") in move else None)
piece("stop", "trail* [it] with [@a] <stepped> @stop", lambda level: together(level, facts(trailing=True)))
piece("stop", "[@a] (<move> | <stepped> | <priced>) (<stopping> | <trail>) [<away>]")
rule("away", "<side_of> @entry", fact("way"))
rule("stepped", "<step>", fact("level"))
rule("trail", "trail | trailer", constant(facts(trailing=True)))
piece("detail", "trailing | trail* [it] | that trails | make it trail*", constant(facts(trailing=True)))

piece("exit", "<close> [<object>]", lambda side, what: together(facts(holding=None if side == "any" else side), what))
piece("exit", "(stop* | stopped) [me | us] out | take* (it | it all | everything | them) off | [@a] @stop [is]")
piece(
    "exit",
    "hold* [it | them] (until | till) <sure_clock>",
    lambda clock: facts(condition=Comparison(">=", TIME, clock)),
)
piece(
    "exit",
    "hold* [it | them] (until | till) <to_close>",
    lambda span: facts(condition=Comparison("<=", Named("time_to_close"), seconds(span))),
)
piece("invalidation", "@invalidate")
piece("cancellation", "[@unfilled_yet [,]] @cancel [@order]")
rule(
    "unfilled_yet",
    "before (@i [get | am | are] filled | it fills | [a] fill) | (and | while) @unfilled",
    constant(True),
)
