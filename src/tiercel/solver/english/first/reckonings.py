"""Questions about groups, prices and named quantities."""

from tiercel.solver.english.first import bills, names, outcomes, phrases, trading
from tiercel.solver.english.first.groups import price_name
from tiercel.solver.english.first.phrases import Setting, listed, subject
from tiercel.solver.english.first.questions import MANY, asked, question
from tiercel.solver.english.first.rules import Rules
from tiercel.solver.english.first.templates import RESULTS, Parts, match, plain
from tiercel.solver.english.first.world import MONEY, World, add, divide, is_lot, is_person, multiply, subtract
from tiercel.solver.english.first.worth import exceeds
from tiercel.solver.english.problem import Expression, MissingConversion, Operation, Question

RECKONINGS: Rules[Question] = Rules()


@RECKONINGS.on(
    "how much name:(profit) DOES subject:OWNER (make|earn) [TOTAL]",
    "how (much [money]|many dollars) DOES subject:OWNER name:(risk)",
)
def _result(world: World, parts: Parts) -> Question:
    owner = subject(world, parts["subject"])
    if any(trade.owner != owner for trade in world.trades):
        raise world.refuse("someone else traded")
    world.traders |= {owner} if is_person(owner) else set()
    found = named(world, f"the {parts['name']}")
    trading.check_one_trader(world)
    return found


@RECKONINGS.on("how much [money] IS at risk")
def _at_risk(world: World, parts: Parts) -> Question:
    return named(world, "the ~risk ")


@RECKONINGS.on("how much (more|less:(less)) DOES (the|A) thing:NOUN cost than (the|A) other:NOUN")
def _dearer(world: World, parts: Parts) -> Question:
    sides = [world.value("", price_name(world.noun(parts[side]))) for side in ("thing", "other")]
    return Question(subtract(*(sides[::-1] if parts["less"] else sides)), world.span, "dollar")


@RECKONINGS.on(
    f"{MANY} DOES EVERY group:NOUN (get|receive|have|hold|contain|pays:(pay))",
    f"{MANY} IS [there] (in|on) EVERY group:NOUN",
)
def _each(world: World, parts: Parts) -> Question:
    _single(world, parts)
    if parts["pays"] and world.noun(parts["group"]) in world.contents:
        raise world.refuse("the text does not say what each pays")
    return question(world, parts, world.size(world.noun(parts["group"]), asked(world, parts)[0]), [])


def _single(world: World, parts: Parts) -> None:
    if parts["second"]:
        raise world.refuse("only one thing can be asked for here")


@RECKONINGS.on(f"{MANY} IS [[there] in] count:COUNT group:THING [TOTAL]")
def _inside(world: World, parts: Parts) -> Question:
    _single(world, parts)
    group = world.noun(parts["group"].partition(" of ")[0])
    if group in world.contents:
        found = phrases.unpack(world, phrases.amount(world, parts["count"] + parts["group"], Setting()))
        if found.thing != asked(world, parts)[0]:
            raise world.refuse("the group holds something else")
        return question(world, parts, found.amount, [])
    unit = world.noun(parts["thing"] or "~dollar")
    if not world.units.family(group) or world.units.family(group) != world.units.family(unit):
        raise MissingConversion(group, unit)
    return Question(world.given(parts["count"], unit=group), world.span, unit)


@RECKONINGS.on("how many unit:WORD IS [[there] in] money:MONEY")
def _in_money(world: World, parts: Parts) -> Question:
    return Question(world.given(parts["money"]), world.span, world.noun(parts["unit"]))


@RECKONINGS.on(
    f"{MANY} (DOES subject:OWNER need|IS needed) end:[TOTAL]",
    "how many [full] thing:NOUN fits:(can (subject:OWNER (fill|make)|be (filled|made)))",
    "how many [full] thing:NOUN DOES subject:OWNER fits:(fill)",
)
def _needed(world: World, parts: Parts) -> Question:
    _single(world, parts)
    thing = asked(world, parts)[0]
    held = world.contents.get(thing) or thing
    owner = subject(world, parts["subject"]) if parts["subject"] else world.only(world.holders(held), "owner")
    if held != thing:
        if world.holders(thing) and not parts["fits"]:
            raise world.refuse("the need could be before or after what is already there")
        if world.each_does.get(thing) in (("make", "earn", "give") if parts["fits"] else ("need", "get", "eat")):
            raise world.refuse(f"the text does not say what each {thing} holds")
        groups = divide(world.value(owner, held), world.size(thing, held))
        return question(world, parts, Operation("floor" if parts["fits"] else "ceiling", (groups,)), [])
    if parts["fits"] or "each needs" not in world.notes or not world.unpacked:
        raise world.refuse("the text does not say what each needs")
    if any(given.thing == thing for given in world.givens):
        raise world.refuse("the need could be before or after what is already there")
    return question(world, parts, world.value(owner, thing), [])


@RECKONINGS.on(
    "how many [whole] thing:NOUN (can|should) (subject:OWNER (buy|afford|trade)|be (bought|traded)) [with money:MONEY]"
)
def _affordable(world: World, parts: Parts) -> Question:
    thing = world.noun(parts["thing"])
    owner = parts["subject"] and subject(world, parts["subject"])
    lot = is_lot(thing)
    if lot and world.says("contract") != thing.endswith("contract"):
        raise world.refuse("shares and contracts are mixed")
    if lot and world.has("risk"):
        world.traders |= {owner} if owner and is_person(owner) else set()
        trading.check_one_trader(world)
        if not match("ANY (trade|traded)", parts[""]):
            trading.check_stop_is_below(world)
        if match("ANY can ANY", parts[""]) and not world.has("multiplier"):
            _check_cash(world)
        return Question(trading.position(world), world.span, "", True)
    if lot and trading.is_future(world):
        raise world.refuse("a future is bought on margin: give the risk and the stop")
    if lot and not world.has(price_name(thing)):
        trading.check_one_trader(world)
    money: Expression
    if parts["money"]:
        money = world.given(parts["money"])
    elif world.has("budget"):
        if world.holders(MONEY):
            raise world.refuse("either the budget or the money could be the limit")
        money = names.refer(world, "the ~budget ")
    else:
        money = world.value(owner if owner in world.holders(MONEY) else _payer(world, owner), MONEY)
    if world.has("commission") and (world.notes["commission per"] in ("share", "contract") or not lot):
        raise world.refuse("the commission depends on the size")
    if (fee := trading.commission(world, 1)) is not None:
        money = subtract(money, fee)
    price: Expression = world.value("", price_name(thing))
    if lot and not world.has(price_name(thing)):
        price = multiply(trading.entry(world), *trading.multiplier(world))
    elif lot and world.has("multiplier"):
        price = multiply(price, *trading.multiplier(world))
    return Question(Operation("floor", (divide(money, price),)), world.span, "", True)


def _check_cash(world: World) -> None:
    """What "can be bought" within the risk may be more than the money pays for."""
    if not (world.has("entry") or world.has(names.QUOTE)):
        return
    cost = multiply(trading.position(world), trading.entry(world))
    if any(exceeds(world, cost, world.value(owner, MONEY)) for owner in world.holders(MONEY)):
        raise world.refuse("the risk allows more than the money pays for: for that size, ask for the position size")


def _payer(world: World, owner: str) -> str:
    """Someone who was not said to have money can spend only the account's."""
    return world.only((each for each in world.holders(MONEY) if not owner or each == "account"), "owner of money")


@RECKONINGS.on("how much DOES (the:(the)|EVERY|A) thing:NOUN cost later:[now]")
def _price(world: World, parts: Parts) -> Question:
    name = price_name(world.noun(parts["thing"]))
    if parts["the"] and world.has(name) and any(map(world.has, bills.ADJUSTMENTS)):
        return Question(bills.final_price(world), world.span, "dollar")
    lots = [trade for trade in world.trades if price_name(trade.item.thing) == name]
    if not world.has(name) and len(lots) == 1 and lots[0].each is None:
        return Question(divide(lots[0].total, lots[0].item.amount), world.span, "dollar")
    if parts["later"] and not world.has_changed("", name):
        raise world.refuse("the price has not changed")
    return Question(world.value("", name), world.span, "dollar")


@RECKONINGS.on("how much DOES items:ITEMS cost [TOTAL]")
def _prices(world: World, parts: Parts) -> Question:
    if (one := match("count:N thing:NOUN", parts["items"])) and world.is_one(one["count"]):
        return _price(world, {"thing": one["thing"], "the": "", "later": ""})
    items = [phrases.item(world, member[""], Setting()) for member in listed(world, "(PACKED|AMOUNT)", parts["items"])]
    costs = [multiply(each.amount, world.value("", price_name(each.thing))) for each in items]
    return Question(add(*costs), world.span, "dollar")


@RECKONINGS.on(
    "how [many unit:WORD] quality:QUALITY IS subject:OWNER [in last:WORD]",
    "how (many unit:WORD|much) DOES subject:OWNER weigh",
)
def _quality(world: World, parts: Parts) -> Question:
    word = plain(parts["quality"]) or "heavy"
    quality = next(name for name, words in names.QUALITIES.items() if words[0] == word)
    unit = world.noun(parts["unit"] or parts["last"]) if parts["unit"] or parts["last"] else None
    return Question(world.value("", f"{quality} of {subject(world, parts['subject'])}"), world.span, unit)


@RECKONINGS.on("what (percent|percentage) of whole:(N|MONEY|NAME) IS part:(N|MONEY|NAME)")
def _percentage(world: World, parts: Parts) -> Question:
    return Question(divide(names.value(world, parts["part"]), names.value(world, parts["whole"])), world.span, "%")


@RECKONINGS.on(
    "(what|how much) IS value:((MONEY|PART|N|TWICE|THE|A|PROPER) [ANY]) [in unit:WORD] later:[now]",
    "how many unit:WORD IS value:NAME",
)
def _what(world: World, parts: Parts) -> Question:
    if match("NAME", parts["value"]):
        found = named(world, parts["value"], bool(parts["later"]))
    else:
        found = Question(names.value(world, parts["value"]), world.span, None)
    if found.unit is None and all(world.text[slice(*given.span)].endswith(("%", "percent")) for given in world.givens):
        raise world.refuse("a percentage must be of something")
    return Question(found.answer, found.span, world.noun(parts["unit"])) if parts["unit"] else found


def named(world: World, tagged: str, later: bool = False) -> Question:
    words = plain((match("(THE [WORD 's]|A|PROPER 's) words:ANY", tagged) or {})["words"])
    names.note_trader(world, tagged)
    name = RESULTS.get(words) or names.spelt(world, tagged)[0]
    key = ("", name) if name == "cost" and world.trades else names.resolve(world, name)
    if name == "cost" and not world.has(name) and (words != "cost" or any(map(world.has, bills.ADJUSTMENTS))):
        key = "", name
    if f"{name} is a part" in world.notes and name in bills.ADJUSTMENTS:
        return Question(bills.adjustment(world, name), world.span, "dollar")
    spoken = words in RESULTS and (world.has(words) or ("", words) in world.values)
    if key not in world.stated and not spoken and (formula := outcomes.result(world, key[1])):
        return Question(formula[0], world.span, formula[1], key[1] == "position")
    if later and not world.has_changed(*key):
        raise world.refuse("nothing has changed")
    return Question(names.refer(world, tagged), world.span, None)
