"""Totals over a group: so many cakes, times what each needs."""

from tiercel.solver.english.first.phrases import subject
from tiercel.solver.english.first.questions import MANY, asked, question
from tiercel.solver.english.first.rules import Rules
from tiercel.solver.english.first.templates import EACH_VERBS, VERBS, Parts, match, plain
from tiercel.solver.english.first.world import World, is_person, multiply
from tiercel.solver.english.problem import Expression, Given, Question

MULTIPLES: Rules[Question | None] = Rules()

_MAKING = {name for kind, name in VERBS.values() if kind in ("gain", "do")}


def _amounts(world: World, thing: str) -> list[Given]:
    return [given for given in world.givens if given.thing.split()[-1:] == thing.split()[-1:]]


def count(world: World, group: str) -> Given:
    """The only number of that group in the text."""
    found = _amounts(world, group)
    if len(found) != 1 or found[0].thing != group or not found[0].counted:
        raise world.refuse(f"the text does not give one number of {group}s")
    changes = sum(len(each) for key, each in world.changes.items() if key[1] in (group, world.contents.get(group)))
    if changes > (found[0].role == "event"):
        raise world.refuse(f"the number of {group}s changes")
    return found[0]


@MULTIPLES.on(f"{MANY} DOES subject:OWNER verb:EACH_DOES end:[TOTAL]")
def _over_group(world: World, parts: Parts) -> Question | None:
    thing, row = asked(world, parts)[0], EACH_VERBS[plain(parts["verb"])]
    groups = [group for group, does in world.each_does.items() if does == row and world.contents[group] == thing]
    if len(groups) != 1 or parts["second"] or _amounts(world, thing):
        return None
    group, owner = groups[0], subject(world, parts["subject"])
    if owner == group:
        if not match("THE NOUN", parts["subject"]) or plain(parts["subject"]).endswith(f" {group}"):
            raise world.refuse(f"it could be one {group} or all of them")
    elif not _made_by(world, owner, group) or is_person(group) or row not in ("need", "make", "earn"):
        return None
    return question(world, parts, multiply(count(world, group), world.size(group, thing)), [])


def _made_by(world: World, owner: str, group: str) -> bool:
    things = group, world.contents[group]
    return any(key[0] == owner and key[1] in _MAKING and key[2] in things for key in world.deeds)


@MULTIPLES.on("(what|how much) IS the total name:NOUN")
def _total(world: World, parts: Parts) -> Question | None:
    name = world.noun(parts["name"])
    if name not in world.rates or world.has(f"total {name}"):
        return None
    group = world.rates[name]
    sized = group in ("share", "contract") and world.has("position")
    if sized and (world.says("share") == world.says("contract") or _amounts(world, group)):
        raise world.refuse(f"the position may not be the number of {group}s")
    number: Expression = world.value("", "position") if sized else count(world, group)
    return Question(multiply(world.value("", name), number), world.span, "dollar")
