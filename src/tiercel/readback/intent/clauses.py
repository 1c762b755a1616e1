"""Rules for the pieces of a sentence: orders, what qualifies them, conditions and settings."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from tiercel.readback.intent.conditions import TIME, joined, negated
from tiercel.readback.intent.grammar import constant, rule
from tiercel.readback.intent.quantities import seconds
from tiercel.readback.reading import Comparison, Formula, Ladder, Level, Named, Number

Facts = tuple[tuple[str, Any], ...]
Kind = Literal["link", "filler", "setting", "detail", "condition", "leg", "reload", "target", "stop", "exit",
               "invalidation", "cancellation", "repeat", "ladder", "arm"]  # fmt: skip
ONE = Decimal(1)


@dataclass(frozen=True)
class Piece:
    """A `detail` qualifies the order before it. The kinds after `condition` are actions."""

    kind: Kind
    facts: Facts = ()


def facts(**said: Any) -> Facts:
    return tuple((key, value) for key, value in said.items() if value is not None)


def fact(key: str) -> Callable[[Any], Facts]:
    return lambda value: ((key, value),)


def together(*parts: Facts | None) -> Facts:
    return tuple(item for part in parts for item in part or ())


def piece(kind: Kind, pattern: str, meaning: Callable[..., Facts | None] = together) -> None:
    rule("piece", pattern, lambda *values: None if (said := meaning(*values)) is None else Piece(kind, said))


def _calendar(month: str, day: Decimal, year: Decimal) -> str:
    return f"{int(year)}-{int(month):02}-{int(day):02}"


piece("link", ", | -- | OPENS | CLOSES | /")
piece("link", "and | but | then | plus | -> | after that", constant(facts(onward=True)))
piece("filler", "@filler")

# Tickets
rule("expiry", "<whole> (dte | days to (expiry | expiration))", lambda days: f"{int(days)}dte")
rule("expiry", "same day | today 's | odte | @zero day | @expiring today", constant("0dte"))
rule("expiry", "next day | tomorrow 's | @expiring tomorrow", constant("1dte"))
rule("expiry", "[@expiring [on]] <date>")
rule("expiry", "[@expiring [on]] <month> <whole> [th | st | nd | rd] [,] <whole>", _calendar)
rule("zero", "<whole>", lambda value: value == 0 or None)
rule("expiring", "expiring | (that | which) expire* | expiry | expiration", constant(True))
rule("strike", "at money | atm", constant(("above", Decimal(0))))
rule("strike", "<many> @strikes <moneyness>", lambda steps, way: (way, steps))
rule("strike", "(first | next | nearest) (strike <moneyness> | <moneyness> [strike])", lambda way: (way, ONE))
rule("strike", "+ <whole> [@strikes]", lambda steps: ("above", steps))
rule("strike", "- <whole> [@strikes]", lambda steps: ("below", steps))
rule("strike", "[a] <figure> (delta | d) | delta [of] <figure>", lambda delta: ("delta", delta * 100 if delta < 1 else delta))
rule("strike", "[$] <figure> strike | (strike [price] [of | is | at] | struck at) [$] <figure>", lambda price: ("price", price))
rule("short_strike", "<whole> <moneyness>", lambda steps, way: (way, steps))
rule("trait", "<strike> [strike]", fact("strike"))
rule("trait", "<expiry> [expiry | expiration]", fact("expiry"))
rule("trait", "<symbol>", fact("symbol"))
rule("adjective", "<trait>")
rule("adjective", "<short_strike>", fact("strike"))
rule("adjective", "[$] <figure>", lambda price: facts(strike=("price", price)))
rule("adjectives", "<adjective> [,] [<adjectives>]", together)
rule("noun", "<instrument>", fact("instrument"))
rule("noun", "straddle | straddles", constant(facts(instrument="straddle")))
rule("noun", "contract | contracts | lot | lots", constant(()))
rule("noun", "<figure> / <figure> <instrument> (spread | spreads | vertical | verticals)", lambda one, other, right: facts(instrument=right, spread=(one, other)))
rule("size", "(<many> | x <whole>) [x | lot | lots | contracts | contract] [of]", fact("size"))
rule("goods", "[<adjectives>] <noun> | <trait> [<trait>]", together)
rule("ticket", "<size> <goods>", together)
rule("ticket", "[<adjectives>] <noun> [,] (x <whole> | <whole> (contracts | contract | lots | of them))", lambda traits, noun, size: together(traits, noun, facts(size=size)))
rule("ticket", "<symbol> [,] <whole> shares", lambda symbol, size: facts(symbol=symbol, size=size, instrument="shares"))
rule("verb", "<side> [me | us | in]", fact("side"))
rule("verb", "(enter* | get* in | go* in) [with] long | (enter* | get* in | go* in) with | @i (want | would like | like) | take* | get*", constant(facts(side="buy")))
piece("leg", "<verb> <ticket> [against (it | them)]")
piece("leg", "<ticket> (long | to buy)", lambda ticket: together(ticket, facts(side="buy")))
piece("leg", "and <size> [<adjectives>] <noun>", lambda *parts: together(*parts, facts(side="same")))
piece("detail", "[of | on | in | at | with | trade* | strike [is] | ticker [is] | symbol [is] | both | all | each] <trait>")
piece("detail", "<short_strike>", fact("strike"))
piece("detail", "@now", constant(facts(at_once=True)))
piece("filler", "against (it | them) | as (cover | protection | a hedge) | for protection")

# Adding
rule("more", "<size> (more | extra | additional) [of] | another <size> | (an extra | an additional) <size>")
rule("more", "another", constant(facts(size=ONE)))
piece("reload", "@add (<more> | <size>) [<goods>]")
piece("reload", "<verb> <more> [<goods>]")
piece("reload", "@add <verb> <ticket>")
rule("rungs", "[,] [@most] (<whole> [more] (times | time | rungs | rung | adds) | <count>) [@tops]", lambda count: Decimal(count))
rule("rung", "@add [again | same (size | amount) [again] | (a | another | @one [more]) rung] | ladder* [in] | buy* again | average* (down | in)", constant(True))
piece(
    "ladder",
    "@rung (every | each | for every) (<cash> | <percentage>) [<way> | worse] <rungs>",
    lambda step, way, rungs: None if rungs % 1 else facts(ladder=Ladder(1, step, int(rungs)), way=way),
)

# Pricing
piece("detail", "@pay <limit> [limit | or better | each | apiece | (a | per) (share | contract)] | on <simple_quote> | <lean>", fact("price"))
piece("detail", "<distance> <beyond> <simple_quote>", lambda by, sign, quote: facts(price=Formula(sign, (quote, by))))
rule("simple_quote", "<quote>", Named)
piece("detail", "[a] <limit> limit [order]", fact("price"))
piece("detail", "[a | as a] market order", constant(facts(price=Named("market"))))
piece("detail", "join* <quote>", lambda name: facts(price=Named(name)) if name in ("bid", "ask") else None)
piece("detail", "peg* [it | order]", constant(facts(peg=True)))
piece("detail", "peg* [it | order] (to | at) <limit>", lambda price: facts(peg=True, price=price))
piece("detail", "fixed | not pegged | no peg | unpegged", constant(facts(peg=False)))
piece("detail", "([a] cap* [it] [at | of] | [pay*] (no more | no higher | not more) than | @dont pay (more than | over | above) | pay* (up to | at most)) <limit>", fact("cap"))
piece("detail", "([a] floor* [it] [at | of] | (no lower | no less | not less) than) <limit>", fact("floor"))
rule("higher_price", "@chase [it] [up] to <limit> | pay* <limit> | (go* | hit* | lift* | take*) <simple_quote> | to <simple_quote>")
piece("detail", "<higher_price> [if @unfilled] (after | in) <duration> [if @unfilled]", lambda *step: facts(escalation=step))
piece("detail", "<higher_price> if @unfilled (after | in | within) <duration>", lambda *step: facts(escalation=step))
piece("detail", "(after | if @unfilled (after | in | within)) <duration> [,] <higher_price>", lambda wait, price: facts(escalation=(price, wait)))

# Conditions
rule("when", "[only] (@if | @on) <condition>")
rule("when", "[only] (<moment> | <instant>)")
rule("when", "(<instant> | <deadline>) <alternatives> [[,] whichever (comes | happens | is) first]", lambda *terms: joined("or", *terms))
rule("when", "unless <condition>", negated)
piece("condition", "<when>", fact("condition"))
piece("condition", "(@wait | entry) <condition>", lambda condition: facts(condition=condition, trigger=True))
piece("condition", "(wait* (until | till | for) | @dont (enter | trade | buy) (before | until)) <sure_clock>", lambda clock: facts(condition=Comparison(">=", TIME, clock), trigger=True))
piece("condition", "<deadline>", lambda condition: facts(condition=condition, deadline=True))
piece("condition", "<condition>", lambda condition: facts(condition=condition, unmarked=True))

# Targets and stops
rule("step", "<percentage>", lambda step: Level("percent", step.value))
rule("step", "a quarter", constant(Level("offset", Decimal("0.25"))))
rule("step", "<cash>", lambda step: Level("offset", step.value))
rule("any_step", "<step>")
rule("any_step", "<number>", lambda step: Level("offset", step))
rule("move", "[a] <way> [by | of] <any_step> [from @entry]", lambda way, level: facts(level=level, way=way) if way != "either" else None)
rule("move", "[a] <step> [move] (<way> | <side_of>)", lambda level, way: facts(level=level, way=way))
rule("move", "[a] <way> <step> <way>", lambda way, level, again: together(facts(level=level, way=way), facts(way=again)))
rule("move", "<number> (<way> | <side_of>)", lambda step, way: facts(level=Level("offset", step), way=way) if way in ("up", "down") else None)
rule("factor", "(<multiple> | <number> (x | times)) [@entry | [my] (premium | money) | what @i paid]", lambda by: facts(level=Level("multiple", Decimal(by)), way="up"))
rule("share_of_cost", "<percentage>", lambda step: facts(level=Level("percent", step.value)))
rule("at_price", "<cash> | <plain>", lambda price: facts(level=Level("price", price.value)))
rule("relative", "<move> | [a] <factor> | <share_of_cost>")
rule("level", "(at | for | on) <relative> | <relative> | (at | of) <at_price> | (of | is | =) <relative> | [is | =] [$] <priced>")
rule("priced", "<number>", lambda price: facts(level=Level("price", price)))
rule("level", "[of | is | for] <worded_step>")
rule("thing", "it | they | @price | position | trade | premium | option | options | they're", constant(()))
rule("thing", "<instrument>", lambda held: None if held == "shares" else facts(instrument=held))
rule("reached", "@if [<thing>] [is | are | 's | has | have | @moves] (<move> | <factor>)", together)
rule("reached", "@if [<thing> | @i] (@touches | go* to | get* | is worth | are worth) (<relative> | <at_price>)", together)
rule("level", "<reached>")

rule("held_thing", "it | them | [my | our] (position | trade | size | contracts)", constant(()))
rule("held_thing", "[my | our] <instrument>", fact("instrument"))
rule("portion", "[another | first | second | other | last | final | remaining] <fraction>", fact("fraction"))
rule("portion", "[another | last | final | remaining] <percentage>", lambda share: facts(fraction=share.value / 100))
rule("portion", "[another | first | second | other | last | final | remaining] <whole> [more]", fact("count"))
rule("portion", "<share>", fact("share"))
rule("object", "[of | on] (<portion> [[of] <held_thing>] | <held_thing>) [off [table] | out | back]", together)
rule("closing", "<close> | <scale>", lambda side: facts(holding=None if side == "any" else side))
rule("taking", "<scale>", constant(()))
rule("taking", "<close>", lambda side: facts(holding=None if side == "any" else side, neutral=side == "any" or None))
rule("take", "[@a | first | second | final] <taking> [<object>] | <portion> [[of] <held_thing>] [off | out]", together)
piece("target", "<take> <level> [(for | on) <object> | [,] <share> [out | off]]")
piece("target", "<reached> [,] [then] [@i] <take>")
piece("target", "at (<relative> | <at_price>) [,] [@i] <take>")
piece("target", "[@a] (<relative> | <priced> | $ <priced> | <worded_step>) @target [<object>]")
rule("worded_step", "<worded_cash>", lambda step: facts(level=Level("offset", step.value)))
piece("target", "let* <object> (run | ride) to (<relative> | <at_price>)")

rule("stopping", "[@a] @stop [is | goes | set | sits] | (stop* | stopped) [me | us] out | cut* [my] (loss | losses)", constant(()))
rule("stopping", "[@a] trailing @stop | trail* [it | [@a] @stop] [by]", constant(facts(trailing=True)))
piece("stop", "<stopping> <level>")
piece("stop", "[@a] @stop [is | goes] <side_of> <at_price>", lambda way, level: together(level, facts(way=way)))
piece("stop", "<stopping> [by] $ <figure> (behind | back)", lambda how, step: together(how, facts(level=Level("offset", step))))
piece("stop", "[@a] (<move> | <stepped> | <priced>) (<stopping> | <trail>) [<away>]")
rule("away", "<side_of> @entry", fact("way"))
rule("stepped", "<step>", fact("level"))
rule("trail", "trail | trailer", constant(facts(trailing=True)))
piece("detail", "trailing | trail* [it] | that trails | make it trail*", constant(facts(trailing=True)))

piece("exit", "<close> [<object>]", lambda side, what: together(facts(holding=None if side == "any" else side), what))
piece("exit", "(stop* | stopped) [me | us] out | take* (it | it all | everything | them) off | [@a] @stop [is]")
piece("exit", "hold* [it | them] (until | till) <sure_clock>", lambda clock: facts(condition=Comparison(">=", TIME, clock)))
piece("invalidation", "@invalidate")
piece("cancellation", "[@unfilled_yet [,]] @cancel [@order]")
rule("unfilled_yet", "before (@i [get | am | are] filled | it fills | [a] fill) | (and | while) @unfilled", constant(True))

# Settings
rule("stake", "<risk_units>", lambda stake: facts(budget=stake.value))
rule("stake", "<cash>", lambda stake: facts(budget_dollars=stake.value))
piece("setting", "[@a] @risk [@most] <stake> [@tops] | [@most | on | for] <stake> ([of | at | max] (risk | budget) | risk budget | max loss | on line) [@tops]")
piece("setting", "<risk_units> [@tops]", lambda stake: facts(budget=stake.value, alone=True))
rule("lasting", "[@idea [is | 's] | order [is | 's]] [only] (good | valid | live | active | working | armed) | (work* | leave* | keep*) (it | order) [working | on | live | open]", constant(True))
rule("lapsing", "[@idea | order | entry] (expire* | lapse* | die*) | ttl [is | of] | cutoff [is] | time limit [is | of] | give* up", constant(True))
rule("ttl", "@lasting @until <clock> | @lapsing [at | after | by] <clock>")
rule("ttl", "((no | @dont take) @entries | nothing [new] | @dont (enter | open | trade) [anything]) (after | past) <clock>")
rule("ttl", "@cancel [@order] if @unfilled by <clock> | if @unfilled by <clock> [,] @cancel [@order] | stop* (trying | looking | entering) (at | after) <clock>")
rule("ttl", "(@lasting for [next] | @lapsing [in | after | +] | give* it) <duration> [(from | after) arming]", seconds)
piece("setting", "<ttl>", fact("ttl"))
piece("detail", "(until | till | til) <clock>", fact("ttl"))
rule("regime", "(in | during | under) [a | an] <name> regime | @if (regime (is | =) <name> | @i [are | am] in [a] <name> regime)", lambda tag: (None, tag))
rule("regime", "@if <name> regime (is | = | reads | says) <name> | (in | during) [a | an] <name> <name> regime", lambda *gate: gate)
piece("setting", "[only | only trade [it | this]] <regime> [only]", fact("regime"))
piece("setting", "[at] priority [is | of] <whole>", lambda rank: facts(priority=int(rank)))
piece("setting", "in (<name> book | book <name>)", fact("book"))
rule("again", "[,] [@most] (<whole> [more] (times | time) | <count>) [more] [@tops]", lambda count: facts(times=int(count)))
rule("again", "[,] (after [waiting] <duration> | <duration> later | (wait* | pause*) <duration> [between | in between] [trades | each | tries] | with <duration> (pause | cooldown | wait | between))", fact("after"))
rule("again", "[,] (@flat | indefinitely | as (often | many times) as (needed | it triggers))", constant(()))
piece("repeat", "@repeat [<again> [<again> [<again>]]]")
piece("arm", "[on (fill | a fill) [,] | @if (it | this) fills [,]] (arm* | activate*) [plan] <name> [plan] [on [first] fill | @if (it | this) fills]", fact("plan"))
