"""The wording of the kernel, which is on every screen."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from tiercel.percept import words
from tiercel.percept.frame import ArmedPlan, Frame, Order, Position, Value
from tiercel.percept.sections import Entry, Section, fact

_T = TypeVar("_T")


def kernel_sections(frame: Frame) -> Iterator[Section]:
    kernel = frame.kernel
    yield Section("Now", tuple(_moment(frame)))
    yield _listing("Positions", "pos", kernel.positions, _position)
    marks = (entry for position in kernel.positions or () for entry in _marks(position))
    yield Section("Marks", tuple(dict.fromkeys(marks)), changes="series")
    yield _listing("Working orders", "ord", kernel.orders, _order)
    yield _listing("Plans", "plan", kernel.plans, _plan)
    yield Section("Standing", tuple(_standing(frame)))


def _moment(frame: Frame) -> Iterator[Entry]:
    if frame.broker:
        yield fact("Broker", "broker", words.prose(frame.broker))
    if frame.date:
        yield fact("Date", "date", frame.date.isoformat())
    now = words.UNKNOWN if frame.time is None else words.clock(frame.time) + (" New York" if frame.broker else "")
    yield fact("Time", "t", now)
    if frame.closes is not None:
        yield fact("Market closes", "close", words.clock(frame.closes))
    yield fact("Wake reason", "wake", words.prose(frame.kernel.reason))


def _standing(frame: Frame) -> Iterator[Entry]:
    kernel = frame.kernel
    yield fact("Result so far", "pnl", words.money(kernel.result, kernel.currency))
    yield fact("Budget left", "budget", "no limit" if kernel.budget_left is None else words.money(kernel.budget_left))
    if kernel.r_usd is not None:
        yield fact("Size of 1R", "1R", words.money(Value(kernel.r_usd)))
    yield fact("Wakes left", "wakes", "no limit" if kernel.wakes_left is None else str(kernel.wakes_left))


def _listing(title: str, short: str, items: Sequence[_T] | None, entry: Callable[[_T], Entry]) -> Section:
    if not items:
        return Section(title, (fact(title, short, words.UNKNOWN if items is None else "none"),), changes="all")
    return Section(title, tuple(map(entry, items)), changes="all")


def _owner(plan: str | None) -> str:
    return "" if plan is None else f", plan {words.name(plan)}"


def _currency(position: Position) -> str:
    return "" if position.currency in (None, "USD") else f" in {words.name(position.currency or '')}"


def _position(position: Position) -> Entry:
    lot, cost = words.lot(position.qty, position.contract), words.price(position.cost) + _currency(position)
    side, sign = ("long", "+") if position.qty > 0 else ("short", "-")
    stop, owner = position.stop and words.price(position.stop), _owner(position.plan)
    # In one line with the rest, small models took a working order's quantity for the position's.
    facts = {"side": side, "quantity": words.number(position.qty.copy_abs()), "average cost": cost, "stop": stop}
    lines = (f"Position {label}: {text}" for label, text in facts.items() if text)
    dense = f"pos {sign}{lot} @{cost}{f', stop {stop}' if stop else ''}{owner}"
    return Entry(lot, (f"Position in {words.described(position.contract)}{owner}:", *lines), dense)


def _marks(position: Position) -> Iterator[Entry]:
    contract = position.contract
    held = words.title(contract) if contract.days_left == 0 else words.described(contract)
    yield fact(f"Mark of {held}", f"mark {held}", words.price(position.mark) + _currency(position))
    if position.unrealised:
        yield fact(f"Unrealised result of {held}", f"upl {held}", words.money(position.unrealised, position.currency))


def _order(order: Order) -> Entry:
    prices = [f"{word} {words.price(at)}" for word, at in (("stop", order.stop), ("limit", order.limit)) if at]
    terms = [*(prices or ["at market"]), *([words.prose(order.remark)] if order.remark else [])]
    text = f"{order.side} {words.lot(order.qty, order.contract)}, {', '.join(terms)}{_owner(order.plan)}"
    return fact("Working order", "ord", text)


def _plan(plan: ArmedPlan) -> Entry:
    until = "" if plan.until is None else f", may open until {words.clock(plan.until)}"
    ttl = "" if plan.until is None else f" ttl {words.clock(plan.until)}"
    name, state = words.name(plan.name), words.prose(plan.state)
    left = "" if plan.budget_left is None else f", may risk {words.money(plan.budget_left)} more"
    room = "" if plan.budget_left is None else f" left {words.money(plan.budget_left)}"
    return Entry(name, (f"Plan {name}: {state}{until}{left}",), f"plan {name} {state}{ttl}{room}")
