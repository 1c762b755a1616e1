"""Groups, equal shares, prices and paces."""

from tiercel.solver.english.first import phrases
from tiercel.solver.english.first.phrases import Setting, deed_verb, subject
from tiercel.solver.english.first.rules import Rules, verb_of
from tiercel.solver.english.first.templates import EACH_VERBS, Parts, match, plain
from tiercel.solver.english.first.world import MONEY, Item, World, divide, is_person, multiply
from tiercel.solver.english.problem import Expression, Given, MissingConversion, Unknown
from tiercel.solver.english.vocabulary import WORDS

GROUPS: Rules[None] = Rules()

LABOUR = frozenset(WORDS["labour"].split())


@GROUPS.on(
    "EVERY group:NOUN (HAVE|needs:EACH_DOES) amount:AMOUNT",
    "SUBJECT packs:(PUT|SHARE) amount:AMOUNT (in|into|on) EVERY group:NOUN",
    "there IS amount:AMOUNT (in|on) EVERY group:NOUN",
)
def each_holds(world: World, parts: Parts) -> None:
    group = world.noun(parts["group"])
    if world.units.family(group) or "more " in parts["amount"] or "another " in parts["amount"]:
        raise world.refuse("cannot read the group")
    if parts["packs"]:
        subject(world, parts["subject"])
    if parts["needs"]:
        world.each_does[group] = EACH_VERBS[plain(parts["needs"])]
    found = phrases.amount(world, parts["amount"], Setting())
    world.things.setdefault(group, "")
    world.equate(world.size(group, found.thing), found.amount)


@GROUPS.on(
    "SUBJECT (SHARE|PUT) item:ITEM even:[equally|evenly] (among|between|into) [THE] count:N equal:[equal] group:NOUN"
    " last:[equally|evenly]",
    "passive:(item:AMOUNT IS) (shared|divided|split|packed) even:(equally|evenly) (among|between|into) [THE] count:N"
    " group:NOUN",
    "passive:(the) known:(NOUN|money) IS (shared|divided|split|packed) even:(equally|evenly) (among|between|into) [THE]"
    " count:N group:NOUN",
    "count:N group:NOUN (share|shared|split) passive:(item:AMOUNT|the known:(NOUN|money)) even:(equally|evenly)",
)
def _share(world: World, parts: Parts) -> None:
    if not (parts["even"] or parts["equal"] or parts["last"]):
        raise world.refuse("the shares may not be equal")
    owner = "" if parts["passive"] else subject(world, parts["subject"])
    if parts["known"]:
        found, spoiled = _known(world, parts["known"])
    else:
        found = phrases.item(world, parts["item"], Setting(holder=owner))
        spoiled = [owner] if owner else world.holders(found.thing)
    group = world.noun(parts["group"])
    share = divide(found.amount, world.given(parts["count"], counted=True))
    world.equate(world.size(group, found.thing), share)
    for holder in spoiled:
        world.change(holder, found.thing, False, None)


def _known(world: World, tagged: str) -> tuple[Item, list[str]]:
    """All of "the sweets", "the bill" or "the pizza", and whoever had it."""
    noun = world.noun(tagged)
    if not world.holders(noun):
        if match("MONEY", world.wordings.get(noun, "")):
            return Item(world.value("", noun), MONEY), []
        thing = world.only((thing for owner, thing in world.stated if owner == noun), "owner")
        if plain(tagged) != noun:
            raise world.refuse(f"the text does not say how many {plain(tagged)} there are")
        return Item(world.value(noun, thing), thing), [noun]
    owner = world.only(world.holders(noun), "owner")
    return phrases.item(world, f"the {tagged}", Setting(holder=owner)), [owner]


def price_name(thing: str) -> str:
    return f"price of {thing}"


def price_each(world: World, thing: str, money: str, per: str) -> Given:
    noun = per and world.noun(per)
    if world.units.family(noun):
        return world.given(money, per=noun)
    if noun not in ("", thing, thing.split()[-1]) and (thing.split()[-1], noun) != ("contract", "share"):
        raise world.refuse(f"the price is not of one {thing}")
    return world.given(money)


@GROUPS.on(
    "[EVERY|A|the] thing:NOUN COST price:MONEY (each|apiece|PER per:NOUN)",
    "(count:N|one:A unit_of:(WORD of)) thing:THING COST price:MONEY",
)
def _price(world: World, parts: Parts) -> None:
    price: Expression
    if parts["one"]:
        thing, unit = phrases.thing_of(world, parts["unit_of"] + parts["thing"])
        price = world.given(parts["price"], per=unit)
    elif not parts["count"] or (world.is_one(parts["count"]) and " of " not in parts["thing"]):
        thing = world.noun(parts["thing"])
        price = price_each(world, thing, parts["price"], parts["per"])
    else:
        found = phrases.amount(world, parts["count"] + parts["thing"], Setting())
        thing, price = found.thing, divide(world.given(parts["price"]), found.amount)
        world.lot_prices.add(price_name(thing))
    world.state("", price_name(thing), price)
    world.last_name, world.subject = price_name(thing), ""


def running_time(world: World, key: tuple[str, str, str], per: str, unit: str) -> None:
    """Refuse to run a pace for a time in a unit that might hide working hours or days."""
    family = world.units.family
    if family(unit) != family(per):
        raise MissingConversion(unit, per)
    groups = [group for group in WORDS["units"]["paces"] if per in group]
    works = key[1] in ("earn", "work") or (key[1] in LABOUR and is_person(key[0]))
    working_days = works and per in ("day", "week")
    if unit != per and groups and (unit not in groups[0] or working_days):
        raise world.refuse(f"the text does not say how many {per}s count in a {unit}")


def measure(world: World, number: str, tagged_unit: str) -> Given:
    unit = world.noun(tagged_unit)
    if not world.units.family(unit):
        raise world.refuse(f"{unit!r} is not a known unit")
    return world.given(number, unit=unit)


def paced(world: World, parts: Parts) -> tuple[str, Item | None]:
    """Read `AMOUNT per UNIT [for N UNIT]` or `AMOUNT in N UNIT`. Only the first, with its time, is an event."""
    owner, (kind, verb) = subject(world, parts["subject"]), verb_of(parts["verb"])
    per = world.noun(parts["per"] or parts["unit"])
    if not world.units.family(per) or "more " in parts["amount"]:
        raise world.refuse("cannot read the pace")
    amount, thing = phrases.amount(world, parts["amount"], Setting(), per if parts["per"] else "")
    key = owner, deed_verb(verb, thing), thing
    if key in world.paces or thing in world.unpacked or (kind == "spend" and thing != MONEY):
        raise world.refuse("cannot read the pace")
    if parts["per"] and parts["time"]:
        time = measure(world, parts["time"], parts["unit"])
        running_time(world, key, per, time.unit)
        return owner, Item(multiply(amount, time), thing)
    world.paces[key] = Unknown(f"the pace at which {owner} can {key[1]} {world.things[thing] or thing}s"), per
    world.equate(
        world.paces[key][0], amount if parts["per"] else divide(amount, measure(world, parts["time"], parts["unit"]))
    )
    world.change(owner, thing, True, None)
    return owner, None
