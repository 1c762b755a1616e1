"""The letters of the trading formulas: Q, E, X, M, F and the distance."""

from fractions import Fraction

from tiercel.solver.english.problem import Expression, Operation, Unreadable
from tiercel.solver.english.second.story import Story, Trade, product
from tiercel.solver.english.second.syntax import is_percentage
from tiercel.solver.english.second.things import is_security


def needed(value: Expression | None, what: str) -> Expression:
    if value is None:
        raise Unreadable(f"the text does not give the {what}")
    return value


def _price_each(trades: list[Trade]) -> Expression | None:
    return trades[0].price_each if len(trades) == 1 else None


class Ticket:
    """What a finished story says of a trade. A factor or term that may be absent is a list of none or one."""

    def __init__(self, story: Story) -> None:
        self.story = story

    def stated(self, term: str) -> Expression | None:
        slot = self.story.term(term)
        return slot.now if slot.stated else None

    def size_if_any(self) -> Expression | None:
        story = self.story
        held = [slot.now for (_, thing), slot in story.holdings.items() if is_security(thing) and slot.stated]
        bought = story.purchases[0].size if len(story.purchases) == 1 else None
        return self.stated("position") or bought or (held[0] if len(held) == 1 else None)

    def size(self) -> Expression:
        return needed(self.size_if_any(), "size of the position")

    def entry(self) -> Expression:
        quote = self.story.term("quote")
        first_quote = quote.values[0] if quote.stated else None
        return needed(self.stated("entry") or _price_each(self.story.purchases) or first_quote, "entry price")

    def exit(self, or_stop: bool = False) -> Expression:
        quote = self.stated("quote")
        return needed(
            self.stated("exit")
            or _price_each(self.story.sales)
            or self.stated("target")
            or (quote if quote != self.entry() else None)
            or (self.stated("stop_price") if or_stop else None),
            "exit price",
        )

    def distance(self) -> Expression:
        return self.stated("distance") or Operation(
            "distance", (self.entry(), needed(self.stated("stop_price"), "stop"))
        )

    def multiplier(self, sizing: bool = False) -> list[Expression]:
        if multiplier := self.stated("multiplier"):
            return [multiplier]
        whole, distance = self.story.whole, self.story.wording.get("distance")
        if sizing and distance and distance.says("per contract") and not whole.says("per share"):
            return []
        if whole.says("contract", "contracts"):
            raise Unreadable("the text speaks of contracts, and does not give the multiplier")
        return []

    def is_commission_by_size(self) -> bool:
        return "commission" in self.story.wording and self.story.wording["commission"].basis in ("share", "contract")

    def is_commission_a_percentage(self) -> bool:
        return "commission" in self.story.wording and is_percentage(self.story.wording["commission"].value)

    def _size_of_order(self) -> Expression:
        story = self.story
        if story.wording["commission"].basis == "share" and story.whole.says("contract", "contracts"):
            raise Unreadable("a commission per share cannot be charged on contracts")
        if (story.purchases or story.sales) and len(story.purchases) != 1 and not self.stated("position"):
            raise Unreadable("what is held after the trades is not the size of an order")
        return self.size()

    def one_way(self, amount: Expression | None = None) -> list[Expression]:
        """F(1), on an order of this much money."""
        if not (commission := self.stated("commission")):
            return []
        if self.is_commission_a_percentage():
            return [product(commission, needed(amount, "amount of which the commission is a percentage"))]
        if self.story.wording["commission"].side == "round trip":
            raise Unreadable("a commission for the round trip does not give that on one order")
        return [product(commission, self._size_of_order()) if self.is_commission_by_size() else commission]

    def round_trip(self, one_share: bool = False) -> list[Expression]:
        """F(2)."""
        if not (commission := self.stated("commission")):
            return []
        if self.is_commission_a_percentage():
            raise Unreadable("a percentage commission could be on the purchase, the sale or both")
        wording = self.story.wording["commission"]
        if self.is_commission_by_size() and not one_share:
            commission = product(commission, self._size_of_order())
        if (wording.side == "round trip" and wording.basis != "order") or not (wording.side or wording.basis):
            return [commission]
        two_trades = wording.basis == "trade" and self.story.purchases and self.story.sales
        if wording.side != "round trip" and (wording.side or wording.basis == "order" or two_trades):
            return [product(Fraction(2), commission)]
        raise Unreadable("the commission could be paid once or twice")
