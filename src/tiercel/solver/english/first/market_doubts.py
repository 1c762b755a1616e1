"""Trades that fit the grammar, but in which a price, a size or a term could be something else."""

from fractions import Fraction

from tiercel.solver.english.first.names import PRICES, QUOTE, prices
from tiercel.solver.english.first.templates import match, plain
from tiercel.solver.english.first.trading import is_future, is_option, is_short, only_trade, term, trades_of
from tiercel.solver.english.first.world import MONEY, TWO, World, add, divide, is_lot, multiply
from tiercel.solver.english.first.worth import exceeds, worth
from tiercel.solver.english.problem import Question, leaves

# Under this many dollars a share, the money of "100 shares for $40" is as likely to be the price of one.
_LEAST_PRICE = Fraction(5)
# The most that an option's target, and any contract's second price, is taken to multiply the first.
_FURTHEST_TARGET, _WIDEST_MOVE = Fraction(5), 20
_PRICE_WORDS = {"entry", "exit", "target", "stop", "price", "stock", "premium", "position"}


def check_market(world: World, asked: str, question: Question) -> None:
    _check_contract_prices(world)
    _check_contract_sizes(world)
    _check_lump_sums(world)
    _check_short_prices(world)
    _check_senses(world, asked)
    _check_risk(world)
    _check_option_target(world)
    _check_open_position(world, question)


def _check_contract_prices(world: World) -> None:
    priced = {name.split()[-1] for name in prices(world)}
    traded = {trade.item.thing.split()[-1] for trade in world.trades}
    if (priced | traded) & {"call", "put", "option", "future"}:
        raise world.refuse("the price could be per share or per point: say 'contracts' and give the multiplier")
    by_contract = any(world.notes.get(f"{name} per") == "contract" for name in PRICES if name != "distance")
    each = "contract" in priced or world.says("price", "per", "contract") or "priced by the contract" in world.notes
    if world.has("multiplier") and (by_contract or each or _differ_in_scale(world)):
        raise world.refuse(
            "a contract's price may already include the multiplier: quote it, as in '2 contracts at $3' or 'the"
            " premium is $3 per share'"
        )
    if is_option(world) and world.has(QUOTE) and (world.has("entry") or world.trades):
        raise world.refuse("the price could be the option's or the stock's: give the option's as the exit")


def _differ_in_scale(world: World) -> bool:
    quotes = term(world, "entry"), term(world, "exit"), *(trade.each for trade in world.trades)
    values = [value for quote in quotes if (value := worth(world, quote))]
    return bool(values) and max(values) > _WIDEST_MOVE * min(values)


def _check_contract_sizes(world: World) -> None:
    position = worth(world, term(world, "position"))
    if position and position.denominator != 1 and (world.says("contract") or world.has("multiplier")):
        raise world.refuse("contracts come in whole numbers")
    if not world.has("multiplier"):
        return
    others = any(thing.split()[-1] not in ("contract", MONEY) for thing in world.things)
    shares = world.says("many", "share") or world.says("number", "of", "share")
    if others or shares or match("N (share|shares)", world.wordings.get("position", "")):
        raise world.refuse(
            "a multiplier is for contracts, and other things are counted: count contracts, or leave it out"
        )
    if is_future(world) and match("MONEY [ANY]", world.wordings.get("distance", "")):
        raise world.refuse("a stop in dollars may already include the point value: give it in points")


def _check_lump_sums(world: World) -> None:
    scale = [term(world, "multiplier") or Fraction(1), 1 / TWO]
    doubtful = [_LEAST_PRICE, *(multiply(trade.each, *scale) for trade in world.trades if trade.each is not None)]
    for trade in world.trades:
        if trade.each is None and is_lot(trade.item.thing):
            each = divide(trade.total, trade.item.amount)
            if exceeds(world, trade.item.amount, Fraction(1)) and any(exceeds(world, low, each) for low in doubtful):
                raise world.refuse("the money after 'for' could be for one or for all: say 'at', with the price of one")


def _check_short_prices(world: World) -> None:
    """A trade with no price buys at the entry and sells at the exit, and a short does the reverse."""
    sells_first = bool(trades_of(world, True)) and not world.trades[0].buying
    levels = [level for name in ("entry", "exit") if (level := term(world, name))]
    if (sells_first or is_short(world)) and any(trade.each in levels for trade in world.trades):
        raise world.refuse("a short enters by selling: give each trade's price after 'at'")


def _check_senses(world: World, tagged: str) -> None:
    """Words that the readers take alike, and a trader does not."""
    asked, sold = f" {plain(tagged)} ", [trade.item.thing for trade in trades_of(world, False)]
    if world.says("buying", "power") and any(map(world.says, ("account", "balance", "capital"))):
        raise world.refuse("the buying power may be more than the account: name only one of them")
    by_contract = world.notes.get("distance per") == "contract"
    if (" risk per contract " in asked and not by_contract) or (
        " risk per share " in asked and world.says("per", "contract")
    ):
        raise world.refuse("a share's risk is not a contract's: give the position, and ask for the risk")
    if " total risk " in asked and world.has("risk") and world.says("per", "trade"):
        raise world.refuse("the text does not say how many trades there are: ask for the risk per trade")
    if match("ANY (earn|make) [TOTAL]", tagged) and " profit " not in asked and any(map(is_lot, sold)):
        raise world.refuse("it could be the proceeds or the profit: ask for one of them")
    if is_option(world) and (" notional " in asked or " of the shares " in asked):
        raise world.refuse("an option's price is not that of its shares: ask for the position value")


def _check_risk(world: World) -> None:
    whole = match("PART of name:ANY", world.wordings.get("risk", ""))
    if whole and _PRICE_WORDS.intersection(plain(whole["name"]).split()):
        raise world.refuse("the risk could be for each share or for all: give it in dollars or of the account")
    if any(exceeds(world, term(world, "risk"), world.value(owner, MONEY)) for owner in world.holders(MONEY)):
        raise world.refuse("the risk is more than the money")


def _check_option_target(world: World) -> None:
    bought = only_trade(world, True)
    premium = term(world, "entry") or (bought.each if bought else None)
    if is_option(world) and premium and exceeds(world, term(world, "target"), multiply(_FURTHEST_TARGET, premium)):
        raise world.refuse("the target could be the option's or the stock's: give the option's as the exit")


def _check_open_position(world: World, question: Question) -> None:
    """A short sale and a future move margin, of which the text says nothing."""
    bought, sold = (add(*(trade.item.amount for trade in trades_of(world, buying))) for buying in (True, False))
    is_open = worth(world, bought) != worth(world, sold)
    cash = {value for key, history in world.values.items() if key[1] == MONEY for value in history[1:]}
    if is_open and (is_short(world) or is_future(world)) and not cash.isdisjoint(leaves(question.answer)):
        raise world.refuse("an open short or future is held on margin: close it before asking for the money")
