"""THING, AMOUNT, PACKED, PORTION, MORE, ITEMS and MANY."""

from tiercel.solver.english.second.patterns import Match, Rule, either, form, series
from tiercel.solver.english.second.syntax import (
    MONEY,
    Amount,
    Asked,
    Comparison,
    Number,
    Packed,
    Portion,
    Thing,
    direction,
)

_THAN = "other=OTHER [DOES | has | have | had]"


def _amount(match: Match) -> Amount:
    return Amount(match.count, match.stuff or Thing(), match.says("more", "another"))


def _portion(match: Match) -> Portion:
    return Portion(match.part, match.noun or match.cash or "", match.says("remaining", "rest"))


def _packed(match: Match) -> Packed | None:
    if match.thing.noun == MONEY or match.noun not in (None, match.countable, match.countable.split()[-1]):
        return None
    return Packed(match.count, match.countable, Amount(match.inner, match.thing))


def _difference(match: Match) -> Comparison:
    number, thing = (match.money.number, match.money.thing) if match.money else (match.n or match.part, match.thing)
    return Comparison(number, direction(match.way), bool(match.part), thing or Thing(), match.other)


def _multiple(match: Match) -> Comparison:
    thing = match.thing or (Thing(MONEY) if match.says("much") else Thing())
    return Comparison(match.factor, "multiply", True, thing, match.other)


def _asked(match: Match) -> Asked:
    return Asked((match.thing,), match.thing.unit or ("dollar" if match.thing.noun == MONEY else ""))


RULES: dict[str, Rule] = {
    "MEASURE": form("UNIT [of NOUN]", lambda match: Thing(match.noun or "", match.unit)),
    "THING": either(
        form("money | CURRENCY", lambda match: Thing(MONEY, match.currency or "")),
        form("MEASURE", lambda match: match.measure),
        form("COUNTABLE", lambda match: Thing(match.countable)),
    ),
    # What may follow the number of an AMOUNT.
    "STUFF": either(
        form("THING", lambda match: None if match.says("money") else match.thing),
        form("COUNTABLE of LABEL", lambda match: Thing(match.countable, contents=match.label)),
    ),
    "SOME": form("some", lambda match: Number(None, match.span)),
    "AMOUNT": either(
        form("[another] MONEY", lambda match: match.money._replace(further=match.says("another"))),
        form("COUNT STUFF | [another] count=N [more] [STUFF | of them]", _amount),
        form("count=SOME [more] [stuff=THING]", _amount),
    ),
    "PACKED": form("COUNT COUNTABLE (of | with) inner=N THING [each | in each [NOUN]]", _packed),
    "PORTION": either(
        form("PART of (them | it | the rest | THE [remaining] (NOUN | cash=(money)))", _portion),
        form("[all [of]] (them | THE (NOUN | cash=(money)))", _portion),
    ),
    "OTHER": either(form("OWNER", lambda match: match.owner), form("PLURAL", lambda match: Thing(match.plural))),
    "MORE": either(
        form(f"MONEY way=(more | less) than {_THAN}", _difference),
        form(f"(N way=(more | fewer | less) [THING] | PART way=(more | fewer | less) THING) than {_THAN}", _difference),
        form(f"FACTOR as (many | much) [THING] as {_THAN}", _multiple),
    ),
    "ITEM": form("item=MORE | item=PACKED | item=PORTION | item=AMOUNT", lambda match: match.item),
    "ITEMS": series("ITEM", "AND"),
    "DATED": form("ITEM [TIME]", lambda match: match.item),
    "MOVED": series("DATED", "AND"),
    "MANY": either(
        form("how many THING", _asked),
        form("how many one=COUNTABLE and two=COUNTABLE", lambda match: Asked((Thing(match.one), Thing(match.two)), "")),
        form("how much [money]", lambda _: Asked((Thing(MONEY),), "dollar")),
        form("how far", lambda _: Asked((Thing(unit="meter"),), None)),
        form("how much COUNTABLE", lambda match: Asked((Thing(match.countable),), None)),
    ),
    "OWNERS": series("SUBJECT", "AND"),
}
