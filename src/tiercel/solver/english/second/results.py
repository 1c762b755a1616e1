"""The table of results: what a question may ask for without its being stated."""

from collections.abc import Callable

from tiercel.solver.english.problem import Condition, Expression, Operation, Unreadable
from tiercel.solver.english.second.names import stated_prices, whole_value
from tiercel.solver.english.second.story import Slot, Trade, difference, product, quotient, total
from tiercel.solver.english.second.syntax import is_percentage
from tiercel.solver.english.second.things import is_contract, only
from tiercel.solver.english.second.ticket import Ticket, needed

ADJUSTMENTS = ("discount", "tax", "tip")


def less(value: Expression, fees: list[Expression]) -> Expression:
    return difference(value, *fees) if fees else value


def adjustments(ticket: Ticket) -> list[str]:
    return [term for term in ADJUSTMENTS if ticket.stated(term)]


def result(ticket: Ticket, name: str) -> Expression:
    story = ticket.story
    if story.whole.says("short", "shorts", "shorted") and not (name in ("profit", "loss") and _is_closed(ticket)):
        raise Unreadable("a short sale gives only the profit or loss of a closed trade")
    if name not in _FORMULAS:
        raise Unreadable(f"the text does not give the {name}")
    return _FORMULAS[name](ticket)


def _money(ticket: Ticket, trades: list[Trade]) -> Expression:
    if len(trades) > 1 and ticket.stated("commission"):
        raise Unreadable("a commission cannot be spread over several orders")
    return total(*(trade.money for trade in trades))


def _size(trades: list[Trade]) -> Expression:
    return total(*(trade.size for trade in trades))


def _worth(ticket: Ticket, price: Expression) -> Expression:
    return product(ticket.size(), price, *ticket.multiplier())


def _cost(ticket: Ticket) -> Expression:
    purchases = ticket.story.purchases
    if adjustments(ticket) and not purchases:
        return _final_price(ticket)
    gross = _money(ticket, purchases) if purchases else _worth(ticket, ticket.entry())
    return total(gross, *ticket.one_way(gross))


def _proceeds(ticket: Ticket) -> Expression:
    sales = ticket.story.sales
    gross = _money(ticket, sales) if sales else _worth(ticket, ticket.exit())
    return less(gross, ticket.one_way(gross))


def _commission(ticket: Ticket) -> Expression:
    story = ticket.story
    needed(ticket.stated("commission"), "commission")
    if ticket.is_commission_a_percentage():
        return ticket.one_way(only((*story.purchases, *story.sales), "trade").money)[0]
    if story.wording["commission"].side:
        return ticket.round_trip()[0]
    if not ticket.is_commission_by_size():
        raise Unreadable("the text does not say how often the commission is paid")
    return (ticket.round_trip() if _is_closed(ticket) else ticket.one_way())[0]


def _is_closed(ticket: Ticket) -> bool:
    return bool(ticket.story.purchases and ticket.story.sales)


def _closed(ticket: Ticket) -> tuple[Expression, Expression]:
    """The costs and the proceeds of a position that was opened and closed."""
    story = ticket.story
    only({(trade.owner, trade.thing) for trade in (*story.purchases, *story.sales)}, "owner and thing traded")
    story.conditions.append(Condition(_size(story.purchases), "equals", _size(story.sales)))
    return _money(ticket, story.purchases), _money(ticket, story.sales)


def _profit(ticket: Ticket) -> Expression:
    if _is_closed(ticket):
        costs, proceeds = _closed(ticket)
        return less(difference(proceeds, costs), ticket.round_trip())
    return less(_worth(ticket, _gain_per_share(ticket)), ticket.round_trip())


def _loss(ticket: Ticket) -> Expression:
    if _is_closed(ticket):
        return total(difference(*_closed(ticket)), *ticket.round_trip())
    return total(_worth(ticket, difference(ticket.entry(), ticket.exit(or_stop=True))), *ticket.round_trip())


def _gain_per_share(ticket: Ticket) -> Expression:
    return difference(ticket.exit(), ticket.entry())


def _break_even(ticket: Ticket) -> Expression:
    if strike := ticket.stated("call_strike"):
        return total(strike, ticket.entry())
    if strike := ticket.stated("put_strike"):
        return difference(strike, ticket.entry())
    if not ticket.stated("commission"):
        return ticket.entry()
    if ticket.story.wording["commission"].basis == "share" and ticket.size_if_any() is None:
        return total(ticket.entry(), *ticket.round_trip(one_share=True))
    return total(ticket.entry(), quotient(ticket.round_trip()[0], product(ticket.size(), *ticket.multiplier())))


def _average(ticket: Ticket) -> Expression:
    purchases = ticket.story.purchases
    if is_contract(only({trade.thing for trade in purchases}, "thing bought")):
        raise Unreadable("the average price of contracts could be per share or per contract")
    return quotient(total(*(trade.money for trade in purchases)), _size(purchases))


def _reward_ratio(ticket: Ticket) -> Expression:
    reward = Operation("distance", (needed(ticket.stated("target"), "target"), ticket.entry()))
    return quotient(reward, ticket.distance())


def _list_price(ticket: Ticket) -> Slot:
    bill = ticket.story.name("bill")
    return only(stated_prices(ticket.story) or ([bill] if bill.stated else []), "price")


def _adjustment(ticket: Ticket, term: str, price: Expression) -> Expression:
    amount = ticket.story.term(term).now
    return product(amount, price) if is_percentage(ticket.story.wording[term].value) else amount


def _final_price(ticket: Ticket) -> Expression:
    slot, terms = _list_price(ticket), adjustments(ticket)
    if {"tax", "tip"} <= set(terms):
        raise Unreadable("the tip could be on the price with the tax or without it")
    if not terms and not slot.changed:
        raise Unreadable("nothing changes the price")
    price: Expression = whole_value(slot)
    for term in terms:
        price = Operation("subtract" if term == "discount" else "add", (price, _adjustment(ticket, term, price)))
    return price


def _adjustment_alone(ticket: Ticket) -> Expression:
    return _adjustment(ticket, only(adjustments(ticket), "discount, tax or tip"), whole_value(_list_price(ticket)))


_FORMULAS: dict[str, Callable[[Ticket], Expression]] = {
    "cost": _cost,
    "value": lambda ticket: _worth(ticket, ticket.stated("quote") or ticket.entry()),
    "proceeds": _proceeds,
    "profit": _profit,
    "loss": _loss,
    "profit_per_share": _gain_per_share,
    "loss_per_share": lambda ticket: difference(ticket.entry(), ticket.exit()),
    "break_even": _break_even,
    "average": _average,
    "reward_ratio": _reward_ratio,
    "return": lambda ticket: quotient(_gain_per_share(ticket), ticket.entry()),
    "risk": lambda ticket: _worth(ticket, ticket.distance()),
    "distance": Ticket.distance,
    "stop_price": lambda ticket: difference(ticket.entry(), needed(ticket.stated("distance"), "stop distance")),
    "commission": _commission,
    "final_price": _final_price,
    **dict.fromkeys(ADJUSTMENTS, _adjustment_alone),
}
