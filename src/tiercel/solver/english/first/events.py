"""Having, gaining, losing, buying and selling."""

from tiercel.solver.english.first import event_doubts, phrases, stores
from tiercel.solver.english.first.groups import paced, price_each, price_name
from tiercel.solver.english.first.phrases import Setting, deed_verb, listed, party, subject, unpack
from tiercel.solver.english.first.rules import Rules, verb_of
from tiercel.solver.english.first.templates import Parts, match, plain
from tiercel.solver.english.first.world import MONEY, Item, Trade, World, add, is_lot, is_person, multiply, subtract
from tiercel.solver.english.first.worth import exceeds
from tiercel.solver.english.problem import Expression, Unknown

EVENTS: Rules[None] = Rules()

_BOUGHT = "item:ITEM [how:(for|at) price:MONEY [each:(each|apiece)|PER per:NOUN]] [TIME]"


@EVENTS.on("first:OWNER and second:OWNER HAVE amount:AMOUNT TOTAL")
def _joint(world: World, parts: Parts) -> None:
    owners = subject(world, parts["first"]), subject(world, parts["second"])
    total = phrases.amount(world, parts["amount"], Setting())
    if any(world.has_changed(owner, total.thing) for owner in owners):
        raise world.refuse("it could mean before or after the change")
    joint = Unknown(f"the total of {' and '.join(owners)}")
    world.equate(joint, total.amount)
    world.equate(joint, add(*(world.value(owner, total.thing) for owner in owners)))
    world.subject = ""


@EVENTS.on(
    "SUBJECT verb:HAVE items:ITEMS later:[left|now] early:[at first]",
    "there:(there) IS [now:(now)] items:ITEMS later:[left] [PLACE place:OWNER] last:[now]",
)
def _have(world: World, parts: Parts) -> None:
    if parts["there"]:
        owner = subject(world, parts["place"]) if parts["place"] else "there"
    else:
        owner = subject(world, parts["subject"])
    early = parts["early"] or world.opener == "at first" or "start" in parts["verb"]
    later = not early and (parts["later"] or parts["last"] or parts["now"] or world.opener == "now")
    setting = Setting("state", (owner,), owner, "had" if plain(parts["verb"]) == "had" else "have")
    members = listed(world, "ITEM", parts["items"])
    for member in members:
        found = _held(world, owner, phrases.item(world, member[""], setting))
        if world.has_changed(owner, found.thing) and not later:
            raise world.refuse("it could mean before or after the change")
        world.state(owner, found.thing, found.amount)
    _forget_several(world, members)


def _forget_several(world: World, members: list[Parts]) -> None:
    """After "8 apples and 4 pens", `them` could be either or both."""
    if len(members) > 1:
        world.last_thing = ""


def _held(world: World, owner: str, found: Item) -> Item:
    if found.thing in world.unpacked and is_person(found.thing) and is_person(owner):
        raise world.refuse(f"what each {found.thing} has is not {owner}'s")
    return unpack(world, found)


@EVENTS.on("SUBJECT verb:GIVE amount:AMOUNT to each of [THE] count:N NOUN [TIME]")
def _give_each(world: World, parts: Parts) -> None:
    owner = subject(world, parts["subject"])
    each = phrases.amount(world, parts["amount"], Setting())
    given = Item(multiply(each.amount, world.given(parts["count"], counted=True)), each.thing)
    happen(world, owner, parts["verb"], given)


@EVENTS.on(
    "SUBJECT verb:GAIN items:DATED [from other:OWNER] [TIME]",
    "SUBJECT verb:LOSE items:DATED",
    "SUBJECT verb:GIVE items:DATED [away|to other:OWNER] [TIME]",
    "SUBJECT verb:(GIVE|SPEND) other:OWNER items:DATED",
    "SUBJECT verb:SPEND items:(ITEM [(on|for) [THE|A] NOUN] [TIME] (AND ITEM [(on|for) [THE|A] NOUN] [TIME])*)"
    " [to other:OWNER] [TIME]",
    "SUBJECT verb:PUT items:ITEMS (in|into|on|to) other:OWNER [TIME]",
    "SUBJECT verb:TAKE items:ITEMS (from|out of) other:OWNER [TIME]",
    "SUBJECT verb:DO timed:[for] items:DATED",
)
def _event(world: World, parts: Parts) -> None:
    owner = subject(world, parts["subject"])
    other = parts["other"] and party(world, parts["other"])
    kind, verb = verb_of(parts["verb"])
    holder = other if other and kind in ("gain", "take") else owner
    setting = Setting("event", (owner, other) if other else (owner,), holder, verb)
    members = listed(world, "item:ITEM [(on|for) [THE|A] NOUN] [TIME]", parts["items"])
    for member in members:
        if (
            kind == "gain"
            and not other
            and match("(PORTION|N [more] of them)", member["item"])
            and not _is_growth(verb, member)
        ):
            raise world.refuse("what one already has cannot be gained")
        event_doubts.check_part_of_them(world, holder, member["item"])
        found = phrases.item(world, member["item"], setting)
        if parts["timed"] and world.units.family(found.thing) != world.units.family("hour"):
            raise world.refuse("'for' is not followed by a time")
        spoken = "pay" if plain(parts["verb"]) in ("pay", "pays", "paid") else verb
        # A sum paid to a third party is not the price of what was bought.
        event_doubts.check_new_event(world, owner, verb if other else spoken, found, member)
        happen(world, owner, parts["verb"], found, other)
        if other:
            world.exchanged[other, found.thing] = found.amount
        elif member[""] == member["item"]:
            event_doubts.note_unnamed_party(world, owner, spoken, found.thing)
    _forget_several(world, members)


def _is_growth(verb: str, member: Parts) -> bool:
    """An account that "gains 5% of its money" does grow, and so does a pile to which "3 more of them" come."""
    return verb == "gain" or " more " in member["item"]


def happen(world: World, owner: str, tagged_verb: str, found: Item, other: str = "") -> None:
    kind, verb = verb_of(tagged_verb)
    if (kind == "spend" and found.thing != MONEY) or other == owner:
        raise world.refuse("cannot read the event")
    amount, thing = _held(world, owner, found)
    rises = kind in ("gain", "take")
    spoils = kind in ("do", "put") or verb in ("remove", "withdraw")
    world.deeds[owner, deed_verb(verb, thing), thing].append(amount)
    holder = owner if other else stores.holder(world, owner, kind, verb, thing)
    world.change(holder, thing, rises, None if spoils and holder == owner else amount)
    if not rises:
        world.lowered.add((holder, thing))
    if other:
        world.change(other, thing, not rises, amount)
        if rises:
            world.lowered.add((other, thing))
        else:
            world.parties.append(other)


@EVENTS.on("SUBJECT verb:(BUY|SELL) items:(ITEM [(for|at) MONEY [each|apiece|PER NOUN]] [TIME] (AND ITEM"
           " [(for|at) MONEY [each|apiece|PER NOUN]] [TIME])*) [way:(from|to) other:OWNER] [TIME]")  # fmt: skip
def _trade(world: World, parts: Parts) -> None:
    owner = subject(world, parts["subject"])
    other = parts["other"] and party(world, parts["other"])
    verb = verb_of(parts["verb"])[1]
    buying = verb == "buy"
    if match("(cover|covers|covered|WORD back)", parts["verb"]) and all(trade.buying for trade in world.trades):
        raise world.refuse("nothing was sold before: give the short sale first")
    members = listed(world, _BOUGHT, parts["items"])
    # In "3 pens and 2 books for $9" the price could be of both.
    shared_price = members[-1]["price"] and not all(member["price"] for member in members)
    if shared_price or other == owner or (other and plain(parts["way"]) != ("from" if buying else "to")):
        raise world.refuse("cannot tell what was paid for what")
    for member in members:
        role = "" if member["per"] else "event"
        found = phrases.item(world, member["item"], Setting(role, (owner, other) if other else (owner,), owner, verb))
        each, total = _paid(world, found, member, "entry" if buying else "exit")
        if buying:
            event_doubts.check_unpaid(world, owner, total)
        world.trades.append(Trade(buying, owner, found, each, total))
        amount, thing = _held(world, owner, found)
        world.deeds[owner, verb, thing].append(amount)
        world.deeds[owner, "spend" if buying else "earn", MONEY].append(total)
        payer = stores.purse(world, owner) if is_lot(found.thing) and not other else owner
        if payer != owner:
            world.notes["account traded"] = payer
        for who, purse, gains in ((owner, payer, buying), (other, other, not buying)):
            if who:
                world.change(who, thing, gains, amount)
                world.change(purse, MONEY, not gains, total)
                world.exchanged[who, MONEY] = total
    world.parties += [other] if other and not buying else []
    _forget_several(world, members)


def _paid(world: World, found: Item, parts: Parts, term: str) -> tuple[Expression | None, Expression]:
    """The price each, and the total. `term` names the price of shares and contracts that are given none."""
    if found.thing == MONEY:
        raise world.refuse("money is not bought or sold")
    contracts = [world.value("", "multiplier")] if found.thing.split()[-1] == "contract" else []
    if not parts["price"] and is_lot(found.thing) and world.has(term):
        return world.value("", term), multiply(found.amount, world.value("", term), *contracts)
    if not parts["price"]:
        price = world.value("", price_name(found.thing))
        return price, multiply(found.amount, price)
    quoted = plain(parts["how"]) == "at"
    if not (parts["each"] or parts["per"] or (quoted and is_lot(found.thing))):
        if quoted:
            raise world.refuse("the price could be for each or for all")
        return None, world.given(parts["price"])
    if parts["each"] and _is_sold_in_lots(world, parts["item"]):
        raise world.refuse("'each' could be each thing or each lot: say 'per'")
    if contracts and (parts["each"] or plain(parts["per"]).endswith("contract")):
        world.notes["priced by the contract"] = parts["price"]
    each = price_each(world, found.thing, parts["price"], parts["per"])
    return each, multiply(found.amount, each, *contracts)


def _is_sold_in_lots(world: World, tagged: str) -> bool:
    """Such as "a pair of socks" or "3 dozen eggs"."""
    parts = match("[another] count:COUNT [ANY]", tagged)
    return parts is not None and world.wording(parts["count"]).split()[-1] in ("a", "an", "dozen")


@EVENTS.on("SUBJECT verb:(pay|pays|paid) with money:MONEY")
def _tender(world: World, parts: Parts) -> None:
    if world.tendered:
        raise world.refuse("there is more than one payment")
    world.tendered[subject(world, parts["subject"])] = world.given(parts["money"])


@EVENTS.on("amount:AMOUNT [also|then] verb:(ARRIVE|DEPART) [TIME]")
def _come_or_go(world: World, parts: Parts) -> None:
    noun = match("[another] (COUNT|SOME) [more] [of them|thing:THING]", parts["amount"])
    thing = phrases.thing_of(world, noun["thing"])[0] if noun else MONEY
    owner = world.only(world.holders(unpack(world, Item(Unknown(""), thing)).thing), "owner")
    found = unpack(world, phrases.amount(world, parts["amount"], Setting("event", (owner,))))
    if arrives := verb_of(parts["verb"])[0] == "arrive":
        event_doubts.check_arrival(world, parts)
    world.change(owner, found.thing, arrives, found.amount)
    world.subject = ""


@EVENTS.on("number:(PART|N) of (them|the noun:NOUN) IS [A] label:NOUN", "the rest IS label:NOUN")
def _label(world: World, parts: Parts) -> None:
    thing = world.noun(parts["noun"]) if parts["noun"] else world.last_thing
    owner, label = world.only(world.holders(thing), "owner"), world.noun(parts["label"])
    whole, labels = world.value(owner, thing), world.labels[owner, thing]
    if not world.is_counted(thing) or (owner, label) in world.values or not (parts["number"] or labels):
        raise world.refuse("cannot sort that into kinds")
    value: Expression
    if not parts["number"]:
        value = subtract(whole, add(*(world.value(owner, each) for each in labels)))
    elif parts["number"][0] == "%":
        value = multiply(world.given(parts["number"]), whole)
    else:
        value = world.given(parts["number"], counted=True)
    if exceeds(world, value, whole):
        raise world.refuse("a part is more than the whole")
    world.state(owner, label, value)
    labels.append(label)
    world.last_thing = thing


@EVENTS.on(
    "SUBJECT verb:ACT [at] amount:AMOUNT PER per:WORD [for time:COUNT unit:WORD]",
    "SUBJECT verb:ACT amount:AMOUNT in time:N unit:WORD",
)
def _pace(world: World, parts: Parts) -> None:
    owner, event = paced(world, parts)
    if event:
        happen(world, owner, parts["verb"], event)
