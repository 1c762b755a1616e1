"""Questions about what people have and do."""

from tiercel.solver.english.first import bills, phrases
from tiercel.solver.english.first.groups import LABOUR, measure, running_time
from tiercel.solver.english.first.phrases import Setting, deed_verb, listed, party, subject
from tiercel.solver.english.first.rules import Rules, verb_of
from tiercel.solver.english.first.templates import Parts, match, plain
from tiercel.solver.english.first.world import MONEY, World, add, divide, is_person, multiply, subtract
from tiercel.solver.english.problem import Expression, Question

QUESTIONS: Rules[Question] = Rules()

MANY = "how (many thing:THING [and second:NOUN]|much:(much) [stuff:(money|NOUN)]|far:(far))"
END = "end:((now|left|remaining|in the end|TOTAL)*)"


def asked(world: World, parts: Parts) -> tuple[str, str | None]:
    """The thing that the question names, and the unit that it asks for."""
    if parts["far"]:
        return str(world.units.family("mile")), None
    if parts["thing"]:
        return phrases.thing_of(world, parts["thing"])
    thing = phrases.thing_of(world, parts["stuff"])[0] if parts["stuff"] else MONEY
    return thing, "dollar" if thing == MONEY else None


def question(world: World, parts: Parts, answer: Expression, owners: list[str], holding: bool = False) -> Question:
    thing, unit = asked(world, parts)
    total = any(word in parts["end"].split() for word in ("total", "all", "altogether", "together", "combined"))
    if total and len(world.givens) < 2:
        raise world.refuse("there is nothing to total")
    counted = world.is_counted(thing) and not unit
    return Question(answer, world.span, unit, counted, tuple(owners), thing if owners else "", holding, total)


def _who(world: World, tagged: str) -> list[str]:
    if plain(tagged) != "they":
        return [subject(world, member[""]) for member in listed(world, "OWNER", tagged)]
    if len(everyone := list(dict.fromkeys(world.parties))) < 2:
        raise world.refuse("'they' stands for no group")
    if len({is_person(each) for each in everyone}) > 1:
        raise world.refuse("'they' may be the people alone")
    return everyone


def _kinds(world: World, parts: Parts, present: list[str]) -> list[str]:
    """The things to sum for one owner, who has or did those `present`."""
    things = [asked(world, parts)[0], *([world.noun(parts["second"])] if parts["second"] else [])]
    kinds = [each for each in world.things if each.endswith(f" {things[0]}")]
    if len(things) > 1 or things[0] in world.things or len(kinds) < 2:
        return things
    return [kind for kind in kinds if kind in present] or things


def _holdings(world: World, parts: Parts, owners: list[str], first: bool = False) -> Question:
    keys = []
    for owner in owners:
        present = [thing for holder, thing in world.values if holder == owner]
        keys += [(owner, thing) for thing in _kinds(world, parts, present)]
        if keys[-1] not in world.values:
            _note_unit(world, parts)
            world.suspect_conversion(keys[-1][1], present)
    changed = any(world.has_changed(*key) for key in keys)
    later = parts["later"] or {"now", "left", "remaining", "end"} & set(plain(parts["end"]).split())
    if (later or first) and not changed:
        raise world.refuse("nothing has changed")
    if plain(parts["does"]) in ("did", "was", "were") and changed and not (first or later or parts["end"]):
        raise world.refuse("it could mean before or after the change")
    if {"left", "remaining", "remain", "remains"} & set(parts[""].split()) and world.fallen.isdisjoint(keys):
        raise world.refuse("nothing has been taken away")
    if world.tense == "present" and not changed and any(world.tenses[key] == {"past"} for key in keys):
        raise world.refuse("the text says only what there was before")
    if len(set(keys)) < len(keys):
        raise world.refuse("something is counted twice")
    return question(world, parts, add(*(world.history(*key)[0 if first else -1] for key in keys)), owners, True)


def _note_unit(world: World, parts: Parts) -> None:
    """So that a missing conversion can be named in the question's own unit."""
    thing, unit = asked(world, parts)
    if unit and world.units.family(thing):
        world.things.setdefault(thing, unit)


@QUESTIONS.on(
    "how (many (more|fewer:(fewer)) thing:THING|much (more|less:(less)) [stuff:(money|NOUN)]) DOES subject:OWNER"
    f" verb:(HAVE|VERB) than (other:OWNER|kind:NOUN) [does|has] {END}"
)
def _difference(world: World, parts: Parts) -> Question:
    owner, thing = subject(world, parts["subject"]), asked(world, parts)[0]
    other = party(world, parts["other"]) if parts["other"] else owner
    keys = [(owner, thing), (other, phrases.thing_of(world, parts["kind"])[0] if parts["kind"] else thing)]
    verb = verb_of(parts["verb"])[1]
    sides = [world.value(*key) if verb == "have" else _done(world, key[0], verb, key[1]) for key in keys]
    answer = subtract(*(sides[::-1] if parts["fewer"] or parts["less"] else sides))
    return question(world, parts, answer, list(dict.fromkeys((owner, other))), verb == "have")


@QUESTIONS.on(
    f"{MANY} does:DOES who:WHO [later:(now)] (have|hold|own|contain) {END}",
    f"{MANY} DOES who:WHO first:(have (at first|at the start|originally)|start with)",
)
def _have(world: World, parts: Parts) -> Question:
    return _holdings(world, parts, _who(world, parts["who"]), bool(parts["first"]))


@QUESTIONS.on(f"{MANY} (does:IS [there] later:[left|now]|remains:(remain|remains)) [PLACE place:OWNER] {END}")
def _there(world: World, parts: Parts) -> Question:
    parts["later"] = parts["later"] or parts["remains"]
    if parts["place"]:
        return _holdings(world, parts, [subject(world, parts["place"])])
    things = _kinds(world, parts, list(world.things))
    owners = list(dict.fromkeys(owner for thing in things for owner in world.holders(thing)))
    if not question(world, parts, add(), owners).total:
        return _holdings(world, parts, [world.only(owners, "owner")])
    # Whoever was given some counts too, though what they had is not known.
    everyone = [owner for owner, thing in world.values if owner and thing in things]
    if not owners or set(everyone) != set(owners):
        raise world.refuse("the text does not say what everyone has")
    return _holdings(world, parts, owners)


def _done(world: World, owner: str, verb: str, thing: str) -> Expression:
    key = owner, deed_verb(verb, thing), thing
    if verb == "spend" and any(map(world.has, ("commission", *bills.ADJUSTMENTS))):
        raise world.refuse("ask for the total cost")
    if key not in world.paces:
        return world.done(*key)
    pace, per = _pace(world, key)
    family = world.units.family(per) or per
    for other in (key[1], *_ways_to_spend_time(owner, key[1])):
        if (owner, other, family) in world.deeds and (other, family) != key[1:]:
            for given in world.givens:
                if given.thing == family and given.owners[:1] == (owner,):
                    running_time(world, key, per, given.unit)
            running_time(world, key, per, world.things[family])
            return multiply(pace, world.done(owner, other, family))
    raise world.refuse("the text does not say for how long")


def _ways_to_spend_time(owner: str, verb: str) -> list[str]:
    """The verbs whose hours count for a pace. Nobody walks or spends for as long as they work."""
    if verb in LABOUR:
        return ["work"] if is_person(owner) else ["work", "run"]
    return ["drive"] if verb == "travel" else []


def _pace(world: World, key: tuple[str, str, str]) -> tuple[Expression, str]:
    if key not in world.paces or key in world.deeds:
        raise world.refuse("the text does not give one pace")
    return world.paces[key]


@QUESTIONS.on(f"{MANY} (DOES|can) subject:OWNER verb:ACT (in time:COUNT unit:WORD|(per|EVERY) per:WORD)")
def _at_pace(world: World, parts: Parts) -> Question:
    owner, (thing, unit) = subject(world, parts["subject"]), asked(world, parts)
    key = owner, deed_verb(verb_of(parts["verb"])[1], thing), thing
    pace, per = _pace(world, key)
    if parts["per"]:
        running_time(world, key, per, world.noun(parts["per"]))
        return Question(pace, world.span, f"{unit or ''}/{world.noun(parts['per'])}")
    time, factors = measure(world, parts["time"], parts["unit"]), [pace]
    working = owner, "work", world.units.family(per) or per
    if key[1] in LABOUR and working in world.paces and time.unit != per:
        running_time(world, key, per, world.things[working[2]])
        key, (hours, per) = working, _pace(world, working)
        factors.append(hours)
    running_time(world, key, per, time.unit)
    return question(world, parts, multiply(*factors, time), [])


@QUESTIONS.on("how many unit:WORD DOES it take [subject:OWNER] to verb:ACT amount:AMOUNT")
def _time_taken(world: World, parts: Parts) -> Question:
    world.subject = ""
    name = parts["subject"] and party(world, parts["subject"])
    found, unit = phrases.amount(world, parts["amount"], Setting()), world.noun(parts["unit"])
    verb = deed_verb(verb_of(parts["verb"])[1], found.thing)
    owners = (key[0] for key in world.paces if key[1:] == (verb, found.thing) and name in ("", key[0]))
    key = world.only(owners, "pace"), verb, found.thing
    pace, per = _pace(world, key)
    running_time(world, key, per, unit)
    return Question(divide(found.amount, pace), world.span, unit)


@QUESTIONS.on(f"{MANY} DOES who:WHO verb:VERB end:[TOTAL]")
def deeds(world: World, parts: Parts) -> Question:
    owners, verb = _who(world, parts["who"]), verb_of(parts["verb"])[1]
    _note_unit(world, parts)
    amounts = [
        _done(world, owner, verb, thing)
        for owner in owners
        for thing in _kinds(world, parts, [key[2] for key in world.deeds if key[:2] == (owner, verb)])
    ]
    found = question(world, parts, add(*amounts), owners)
    tenses = {tense for owner in owners for tense in world.tenses[owner, found.thing]}
    if {"past", "present"} <= tenses and not found.total and _repeats(world, owners, verb):
        raise world.refuse("the question may count only one of the times")
    return found


def _repeats(world: World, owners: list[str], verb: str) -> bool:
    return any(len(amounts) > 1 for key, amounts in world.deeds.items() if key[0] in owners and key[1] == verb)


@QUESTIONS.on(
    "how many thing:NOUN IS negated:[not] label:NOUN", "what (percent|percentage) of the noun:NOUN IS label:NOUN"
)
def _labelled(world: World, parts: Parts) -> Question:
    thing, label = world.noun(parts["thing"] or parts["noun"]), world.noun(parts["label"])
    owner = world.only((key[0] for key, labels in world.labels.items() if key[1] == thing and label in labels), "kind")
    whole, part = world.value(owner, thing), world.value(owner, label)
    if parts["noun"]:
        return Question(divide(part, whole), world.span, "%")
    return question(world, parts, subtract(whole, part) if parts["negated"] else part, [owner], True)


def is_about(tagged: str) -> str:
    """The noun phrase that a question counts, before anything else is read."""
    parts = match(
        "how (many [more|fewer] [full] thing:THING|much [stuff:(money|NOUN)]) (DOES|IS|can|remain|remains) [ANY]",
        tagged,
    )
    return (parts["thing"] or parts["stuff"] or MONEY) if parts else ""
