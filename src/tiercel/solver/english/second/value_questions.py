"""Questions about prices, names and results."""

from functools import partial

from tiercel.solver.english.problem import Expression, Operation, Question, Unreadable
from tiercel.solver.english.second.formulas import by_formula
from tiercel.solver.english.second.items import written
from tiercel.solver.english.second.names import evaluate, referent, version_of, whole_value
from tiercel.solver.english.second.patterns import Match, Rule, form
from tiercel.solver.english.second.results import ADJUSTMENTS, adjustments, less, result
from tiercel.solver.english.second.story import Story, difference, product, quotient, total
from tiercel.solver.english.second.syntax import (
    MONEY,
    Amount,
    Figure,
    Mention,
    Name,
    Packed,
    Value,
    is_percentage,
    question,
)
from tiercel.solver.english.second.things import is_security, only
from tiercel.solver.english.second.ticket import Ticket

_DERIVED_TERMS = ("risk", "distance", "stop_price", "commission", "position")
_UNITS = {"reward_ratio": "", "position": "", "return": "%"}


def _result_named(story: Story, name: Name) -> str:
    """The row of the table of results that a name in a question means, if any."""
    if name.result:
        return "" if name.key in story.names and story.names[name.key].stated else name.result
    if name.term in ADJUSTMENTS and name.term in story.wording and not name.key.endswith("rate"):
        return name.term if is_percentage(story.wording[name.term].value) else ""
    if name.term == "commission" and (wording := story.wording.get(name.term)):
        recurs = wording.basis or wording.side in ("each way", "per side")
        return name.term if is_percentage(wording.value) or (recurs and name.key == "total commission") else ""
    return name.term if name.term in _DERIVED_TERMS and not story.term(name.term).stated else ""


def _look_up(story: Story, name: Name) -> Expression:
    row = _result_named(story, name)
    if not row or (name.version and row != "final_price"):
        return version_of(referent(story, name), name)
    if name.possessor:
        _check_trader(story, name.possessor)
    if row == "position":
        return _affordable(story, "share", None, None)
    return result(Ticket(story), row)


def _check_trader(story: Story, mention: Mention) -> None:
    """A result covers every trade, so it is one owner's only if every trade is theirs."""
    traders = {trade.owner for trade in (*story.purchases, *story.sales)}
    if len(traders) > 1 or (mention.kind != "pronoun" and traders - {mention.text}):
        raise Unreadable(f"not every trade is by {mention.text!r}")


def _ask(story: Story, match: Match, value: Value) -> Question:
    row = _result_named(story, value) if isinstance(value, Name) else ""
    unit = match.unit or match.currency or (_UNITS.get(row, "dollar") if row else None)
    return Question(evaluate(story, value, look_up=partial(_look_up, story)), match.span, unit, row == "position")


def _value(story: Story, match: Match) -> Question:
    value: Value = match.value
    key = value.key if isinstance(value, Name) and not (value.version or value.term) else ""
    return by_formula(story, key, match) or _ask(story, match, value)


def _made_or_risked(story: Story, match: Match) -> Question:
    trader = Mention("name", story.cast.subject(match.subject)) if match.subject else None
    name = Name("profit", result="profit") if match.says("profit") else Name("risk", term="risk")
    return _ask(story, match, name._replace(possessor=trader))


def _dearer(story: Story, match: Match) -> Question:
    if match.singular == match.other:
        raise Unreadable(f"{match.other!r} is compared with itself")
    prices = [story.price(thing).now for thing in (match.singular, match.other)]
    return Question(difference(*(prices if match.says("much more") else reversed(prices))), match.span, "dollar")


def _price(story: Story, match: Match) -> Question:
    slot, ticket = story.price(match.singular), Ticket(story)
    if match.the and slot.stated and adjustments(ticket):
        return Question(result(ticket, "final_price"), match.span, "dollar")
    if slot.stated:
        return Question(slot.now, match.span, "dollar")
    trades = [trade for trade in (*story.purchases, *story.sales) if trade.thing == match.singular]
    trade = only(trades if all(each.price_each is None for each in trades) else [], f"price of {match.singular!r}")
    return Question(quotient(trade.money, trade.size), match.span, "dollar")


def _bill(story: Story, match: Match) -> Question:
    if not all(isinstance(item, Amount | Packed) for item in match.items):
        raise Unreadable("only plain amounts can be priced")
    lots = [written(story, item) for item in match.items]
    return Question(total(*(product(lot.size, story.price(lot.thing).now) for lot in lots)), match.span, "dollar")


def _how_many_bought(story: Story, match: Match) -> Question:
    if match.says("should") and not _is_sized_by_risk(story, match.countable):
        raise Unreadable("'should' needs a stated risk")
    owner = story.cast.subject(match.subject) if match.subject else None
    money = story.given(match.money.number, match.money.thing.unit) if match.money else None
    return Question(_affordable(story, match.countable, owner, money), match.span, "", counted=True)


def _is_sized_by_risk(story: Story, thing: str) -> bool:
    return is_security(thing) and story.term("risk").stated


def _affordable(story: Story, thing: str, owner: str | None, money: Expression | None) -> Expression:
    ticket = Ticket(story)
    if story.whole.says("short", "shorts", "shorted"):
        raise Unreadable("a short sale gives only the profit or loss of a closed trade")
    if _is_sized_by_risk(story, thing):
        each = product(ticket.distance(), *ticket.multiplier(sizing=True))
        return Operation("floor", (quotient(story.term("risk").now, each),))
    if ticket.is_commission_by_size():
        raise Unreadable("only a flat commission can be taken from the money to spend")
    slot = story.price(thing)
    price = ticket.entry() if is_security(thing) and not slot.stated else slot.now
    budget = less(money or _purse(story, owner), ticket.one_way())
    return Operation("floor", (quotient(budget, product(price, *ticket.multiplier())),))


def _purse(story: Story, owner: str | None) -> Expression:
    if (budget := story.name("budget")).stated:
        return whole_value(budget)
    holders = story.holders(MONEY)
    if owner is None or holders == ["account"]:
        owner = only(holders, "owner of money")
    return story.holding(owner, MONEY).now


def _percentage(story: Story, match: Match) -> Question | None:
    if isinstance(match.operand, Name) and match.operand.key in story.things.labels:
        return None
    whole, part = (evaluate(story, each, look_up=partial(_look_up, story)) for each in (match.whole, match.operand))
    return Question(quotient(part, whole), match.span, "%")


RULES: dict[str, Rule] = {
    "OPERAND": form("value=CASH | N | value=NAME", lambda match: match.value or Figure(match.n)),
}

QUESTIONS = (
    question("how much profit DOES SUBJECT make", _made_or_risked),
    question("(how much [money] | how many dollars) (DOES SUBJECT risk | IS at risk)", _made_or_risked),
    question("how much DOES (each | one | a | an | THE) SINGULAR cost", _price),
    question("how much (more | less) DOES ARTICLE SINGULAR cost than ARTICLE other=NOUN", _dearer),
    question("how much DOES ITEMS cost", _bill),
    question("how many COUNTABLE (can | should) (SUBJECT (buy | afford) | be bought) [with MONEY]", _how_many_bought),
    question("what (percent | percentage) of whole=OPERAND IS OPERAND", _percentage),
    question("(what | how much) IS VALUE [in (UNIT | CURRENCY)]", _value),
    question("how many (UNIT | CURRENCY) IS value=NAME", _value),
    question("how much value=BARE IS (required | due | owed | charged)", _value),
)
