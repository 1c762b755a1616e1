"""Prices, purchases and sales."""

from tiercel.solver.english.problem import Expression, Given, Unreadable
from tiercel.solver.english.second.items import Setting, counted_out, lot_of, portion_thing, unpacked, written
from tiercel.solver.english.second.names import evaluate, state_once
from tiercel.solver.english.second.patterns import Match, Rule, form, series
from tiercel.solver.english.second.stores import payer_of_trade
from tiercel.solver.english.second.story import Deed, Lot, Story, Trade, product, quotient
from tiercel.solver.english.second.syntax import MONEY, Amount, Arithmetic, Packed, Portion, Thing, event, state
from tiercel.solver.english.second.things import is_contract, is_security


def _money(story: Story, money: Amount, per: str = "") -> Given:
    return story.given(money.number, money.thing.unit, per)


def _check_per(noun: str | None, thing: str) -> None:
    if noun and noun not in (thing, thing.split()[-1]):
        raise Unreadable(f"a price per {noun} is not a price of {thing!r}")


def _set_price(story: Story, thing: str, price: Expression) -> None:
    story.cast.current = thing
    state_once(story, story.price(thing), price)


def _price_each(story: Story, match: Match) -> None:
    _check_per(match.noun, match.head)
    thing = story.things.name(Thing(match.head, match.unit or ""))
    _set_price(story, thing, _money(story, match.money, match.unit or ""))


def _price_of_one(story: Story, match: Match) -> None:
    if story.things.units.family(match.singular):
        raise Unreadable(f"nothing says what the {match.singular} is of")
    _set_price(story, story.things.name(Thing(match.singular)), evaluate(story, match.value))


def _price_of_many(story: Story, match: Match) -> None:
    lot = counted_out(story, Amount(match.count, match.measure or Thing(match.countable)))
    _set_price(story, lot.thing, quotient(_money(story, match.money), lot.size))


def _trade(story: Story, match: Match) -> None:
    subject = story.cast.subject(match.subject)
    buying = match.verb.kind == "buy"
    for deal in match.deals:
        if deal.owner and deal.link != ("from" if buying else "to"):
            raise Unreadable(f"{match.verb.name!r} does not go with {deal.link!r}")
        if deal.back and match.verb.name != "buy":
            raise Unreadable(f"{match.verb.name!r} does not go with 'back'")
        owners = (subject, story.cast.party(deal.owner)) if deal.owner else (subject,)
        as_written, goods = _goods(story, deal, Setting(match.verb, owners))
        if as_written.thing == MONEY:
            raise Unreadable("money cannot be bought or sold")
        price_each, money = _cost(story, deal, as_written) if deal.money else _listed(story, buying, as_written)
        trade = Trade(subject, as_written.thing, as_written.size, price_each, money)
        (story.purchases if buying else story.sales).append(trade)
        _settle(story, owners, buying, goods, Lot(money, MONEY, "dollar"))


def _goods(story: Story, deal: Match, setting: Setting) -> tuple[Lot, Lot]:
    """As written, and unpacked."""
    if isinstance(deal.item, Amount | Packed):
        has_per = deal.unit or deal.noun
        as_written = written(story, deal.item) if has_per else written(story, deal.item, "event", setting.owners)
        return as_written, unpacked(story, as_written)
    named = portion_thing(story, deal.item) if isinstance(deal.item, Portion) else deal.item.thing.noun
    if story.things.layers(named) and (not deal.money or deal.each or deal.at):
        raise Unreadable(f"{named!r} is unpacked, so its cost cannot be worked out")
    lot = lot_of(story, deal.item, setting)
    return lot, lot


def _cost(story: Story, deal: Match, lot: Lot) -> tuple[Expression | None, Expression]:
    """The price each, where there is one, and the money that changes hands."""
    if not deal.each and not deal.at:
        return None, _money(story, deal.money)
    if not deal.each and not is_security(lot.thing):
        raise Unreadable("'at' needs 'each' or 'per'")
    if isinstance(deal.item, Packed) and not (deal.noun or deal.unit):
        raise Unreadable(f"the price could be for each {deal.item.group} or each {lot.thing}")
    if (deal.unit or lot.unit) and not story.things.are_akin(deal.unit or "", lot.unit):
        raise Unreadable(f"the price is not per a unit of {lot.thing!r}")
    _check_per(deal.noun, lot.thing)
    return _at(story, lot, _money(story, deal.money, deal.unit or ""))


def _listed(story: Story, buying: bool, lot: Lot) -> tuple[Expression | None, Expression]:
    """The same for a trade that names no price."""
    agreed = story.term("entry" if buying else "exit")
    if is_security(lot.thing) and agreed.stated:
        return _at(story, lot, agreed.now)
    price = story.price(lot.thing).now
    return price, product(lot.size, price)


def _at(story: Story, lot: Lot, each: Expression) -> tuple[Expression | None, Expression]:
    return each, product(lot.size, each, *([story.term("multiplier").now] if is_contract(lot.thing) else []))


def _settle(story: Story, owners: tuple[str, ...], buying: bool, goods: Lot, money: Lot) -> None:
    payers = (payer_of_trade(story, owners, goods.thing), *owners[1:])
    for owner, payer, gets_goods in zip(owners, payers, (buying, not buying), strict=False):
        kinds: tuple[Arithmetic, Arithmetic] = ("add", "subtract") if gets_goods else ("subtract", "add")
        story.move(owner, kinds[0], goods)
        story.move(payer, kinds[1], money)
        if gets_goods:
            story.cast.include(owner)
    story.record(Deed(owners[0], "buy" if buying else "sell", goods.thing), goods)
    story.record(Deed(owners[0], "spend" if buying else "earn", MONEY), money)


RULES: dict[str, Rule] = {
    "THEM": form("them", lambda _: Portion(None, "", False)),
    "DEAL": form(
        "(ITEM | item=THEM back=(back)) [TIME] [(for | at=(at)) MONEY [each=(each | apiece | PER (UNIT | NOUN))]]"
        " [link=(from | to) OWNER] [TIME]",
        lambda match: match,
    ),
    "DEALS": series("DEAL", "AND"),
}

CLAUSES = (
    state("[THE] HEAD COST MONEY (each | PER (UNIT | NOUN))", _price_each),
    state("(each | one | ARTICLE) SINGULAR COST VALUE", _price_of_one),
    state("COUNT (MEASURE | COUNTABLE) COST MONEY", _price_of_many),
    event("[SUBJECT] (verb=BUY | verb=SELL) DEALS", _trade),
)
