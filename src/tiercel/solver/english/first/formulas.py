"""Names that follow from others by the formulas of words.toml, and speeds and durations."""

from tiercel.solver.english.first import names, trading
from tiercel.solver.english.first.groups import running_time
from tiercel.solver.english.first.phrases import subject
from tiercel.solver.english.first.rules import Rules
from tiercel.solver.english.first.templates import Parts, match, plain
from tiercel.solver.english.first.world import World, is_person
from tiercel.solver.english.problem import Expression, Operation, Question
from tiercel.solver.english.vocabulary import WORDS

FORMULAS: Rules[Question | None] = Rules()

_SIZE, _DISTANCE = "Q", names.canonical("distance")
# How an operand must have been stated, since a bare number would hide its unit.
_WORDINGS = {
    "speed": "N unit:WORD per per:WORD",
    _DISTANCE: "N unit:WORD",
    "time": "N per:WORD",
    "interest rate": "PART [per WORD]",
    "commission": "(MONEY|PART of ANY)",
}


def formula(world: World, name: str, unit: str | None = None) -> Question | None:
    if world.has(name):
        return None
    rows = [
        (row, operands)
        for row in WORDS["formulas"]
        if name in map(names.canonical, row["name"]) and (operands := _operands(world, row["operands"]))
    ]
    if len(rows) != 1:
        return None
    row, operands = rows[0]
    _check_wording(world, operands, unit)
    _check_scale(world, operands)
    values: list[Expression] = [trading.size(world) if each == _SIZE else world.value("", each) for each in operands]
    trading.check_one_trader(world)
    return Question(Operation(row["kind"], tuple(values)), world.span, unit or row.get("unit"))


def _operands(world: World, spellings: list[list[str]]) -> list[str]:
    """The stated name for each operand, or nothing if one is lacking."""
    stated = [[name for name in map(names.canonical, each) if name == _SIZE or world.has(name)] for each in spellings]
    return [each[0] for each in stated] if all(len(each) == 1 for each in stated) else []


def _check_wording(world: World, operands: list[str], unit: str | None) -> None:
    times = [unit] if unit and _measures(world, unit, "hour") else []
    for name in operands:
        parts = match(_WORDINGS.get(name, "[ANY]"), world.wordings.get(name, ""))
        if parts is None or name in world.rates or world.notes.get(f"{name} per"):
            raise world.refuse(f"the {name} is not stated as the formula needs it")
        for capture, like in (("unit", ["mile"]), ("per", ["hour", "year"])):
            if parts.get(capture) and not _measures(world, world.noun(parts[capture]), *like):
                raise world.refuse(f"the {name} is not in a unit that suits it")
        times += [world.noun(parts["per"])] if parts.get("per") else []
    for other in times[1:]:
        running_time(world, ("", "travel", ""), times[0], other)


def _check_scale(world: World, operands: list[str]) -> None:
    if _SIZE in operands:
        if world.says("contract") or trading.is_short(world):
            raise world.refuse("the size may not be a number of shares held")
    elif any(given.counted for given in world.givens):
        raise world.refuse("the amounts could be for each thing or for all")


def _measures(world: World, unit: str, *like: str) -> bool:
    return world.units.family(unit) in map(world.units.family, like)


@FORMULAS.on("(what|how much) IS name:NAME [in unit:WORD]", "how many unit:WORD IS name:NAME")
def _by_formula(world: World, parts: Parts) -> Question | None:
    if not match("(THE|A) (TERM|[QUALIFIER] NOUN)", parts["name"]):
        return None
    name, age = names.spelt(world, parts["name"])
    return None if age else formula(world, name, world.noun(parts["unit"]) if parts["unit"] else None)


@FORMULAS.on("what IS own:THE [average] speed [of subject:OWNER]")
def _speed(world: World, parts: Parts) -> Question | None:
    if any(map(world.has, ("speed", _DISTANCE, "time"))) or len(world.paces) != 1:
        return None
    key, (pace, per) = next(iter(world.paces.items()))
    pronoun = {"his": "he ", "her": "she ", "its": "it "}.get(plain(parts["own"]), "")
    named = parts["subject"] or pronoun
    if key in world.deeds or not (_measures(world, key[2], "mile") and _measures(world, per, "hour")):
        raise world.refuse("the text does not give one speed")
    if named and subject(world, named) != key[0]:
        raise world.refuse("the speed is someone else's")
    return Question(pace, world.span, None)


@FORMULAS.on("how (many unit:WORD|long) DOES subject:OWNER (last|take)")
def _duration(world: World, parts: Parts) -> Question | None:
    unit = world.noun(parts["unit"]) if parts["unit"] else None
    if unit and not _measures(world, unit, "hour", "year"):
        return None
    if not any(name.startswith("duration of ") for _, name in world.stated):
        return formula(world, "time", unit)
    if is_person(owner := subject(world, parts["subject"])):
        return None
    return Question(world.value("", f"duration of {owner}"), world.span, unit)
