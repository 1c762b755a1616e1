"""The wording of each pane. Only what the Frame holds is shown: nothing is worked out here."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from msgspec.structs import replace

from tiercel.percept import words
from tiercel.percept.frame import Bar, Chain, Frame, Hit, Levels, Peer, Quote, Tag, Tape, Value, Window
from tiercel.percept.sections import Entry, Section, fact

_BLOCKS = "▁▂▃▄▅▆▇█"

_QUOTE_FIELDS: tuple[tuple[str, str, str, Callable[[Value], str]], ...] = (
    ("bid", "bid", "b", words.price),
    ("bid_size", "bid size", "bs", words.count),
    ("ask", "ask", "a", words.price),
    ("ask_size", "ask size", "as", words.count),
    ("last", "last trade", "last", words.price),
    ("open", "open", "o", words.price),
    ("high", "high of day", "h", words.price),
    ("low", "low of day", "l", words.price),
    ("prior_close", "prior close", "pc", words.price),
    ("volume", "volume", "v", words.count),
    ("delta", "delta", "d", words.count),
    ("iv", "implied volatility", "iv", words.percent),
)


def pane_sections(frame: Frame) -> Iterator[Section]:
    """Panes always come in this order, however the View lists them, so that a model meets one screen."""
    yield from _account(frame)
    if frame.levels:
        yield _levels(frame.levels)
    if frame.velocity is not None:
        yield _pane("Velocity", map(_velocity, frame.velocity))
    if frame.volume is not None:
        yield _pane("Volume", map(_volume, frame.volume))
    if frame.regime is not None:
        yield _pane("Regime", map(_tag, frame.regime))
    if frame.peers is not None:
        yield _pane("Peers", (entry for peer in frame.peers for entry in _peer(peer)))
    if frame.scan is not None:
        yield _pane("Scan hits", map(_hit, frame.scan))._replace(changes="all")
    yield from map(_quote, frame.quotes)
    if frame.chain:
        yield _chain(frame.chain)
    yield from map(_tape, frame.tapes)


def _pane(title: str, entries: Iterable[Entry]) -> Section:
    return Section(title, tuple(entries) or (fact(title, title.lower(), "none"),))


def _levels(levels: Levels) -> Section:
    symbol = words.name(levels.symbol)
    rows = (
        ("price", symbol, levels.spot),
        ("open", "o", levels.open),
        ("high of day", "hod", levels.high),
        ("low of day", "lod", levels.low),
        ("VWAP", "vwap", levels.vwap),
        ("prior close", "pc", levels.prior_close),
    )
    return _pane("Levels", (fact(f"{symbol} {label}", short, words.price(value)) for label, short, value in rows))


def _velocity(window: Window) -> Entry:
    symbol, span = words.name(window.symbol), words.span(window.seconds) if window.seconds else "day"
    return fact(f"{symbol} velocity over {span}", f"{symbol} vel{span}", words.percent(window.value))


def _volume(window: Window) -> Entry:
    symbol, span = words.name(window.symbol), words.span(window.seconds) if window.seconds else ""
    label = f"{symbol} volume over {span}" if span else f"{symbol} volume today"
    return fact(label, f"{symbol} vol{span}", words.count(window.value))


def _tag(tag: Tag) -> Entry:
    axis = words.name(tag.axis)
    return fact(f"Regime {axis}", f"regime {axis}", "no tag" if tag.tag is None else words.name(tag.tag))


def _peer(peer: Peer) -> Iterator[Entry]:
    symbol = words.name(peer.symbol)
    yield fact(f"Peer {symbol} price", symbol, words.price(peer.spot))
    yield fact(f"Peer {symbol} open", f"{symbol} o", words.price(peer.open))


def _hit(hit: Hit) -> Entry:
    scan = words.name(hit.scan)
    return fact(f"Scan {scan} found", f"scan {scan}", f"{words.name(hit.symbol)} at {words.price(hit.spot)}")


def _shared_staleness(values: Iterable[Value]) -> tuple[str, Callable[[Value], Value]]:
    """When all values are stale alike, a heading says so once. Returns its words, and what strips them from a value."""
    kinds = Counter(words.staleness(value) for value in values if value.amount is not None)
    if len(kinds) != 1 or "" in kinds:
        return "", lambda value: value
    return f" ({next(iter(kinds))})", lambda value: replace(value, age=0)


def _chain(chain: Chain) -> Section:
    symbol = words.name(chain.symbol)
    if not chain.quotes:
        return Section("Chain", (fact(f"{symbol} option quotes", f"{symbol} chain", words.UNKNOWN),))
    age, plain = _shared_staleness(side for quote in chain.quotes for side in (quote.bid, quote.ask))
    entries = []
    for amount, quotes in groupby(chain.quotes, lambda quote: quote.contract.strike):
        strike = words.UNKNOWN if amount is None else words.number(amount)
        sides = [(q.contract.right, words.price(plain(q.bid)), words.price(plain(q.ask))) for q in quotes]
        full = [
            line
            for right, bid, ask in sides
            for line in (f"{strike} {right} bid: {bid}", f"{strike} {right} ask: {ask}")
        ]
        dense = " ".join(f"{right} {bid}/{ask}" for right, bid, ask in sides)
        entries.append(Entry(strike, tuple(full), f"{strike} {dense}"))
    expires = words.expiry(chain.quotes[0].contract)
    heading, dense = f"{symbol} option chain, {expires}{age}", f"{symbol} bid/ask, {expires}{age}"
    return Section("Chain", tuple(entries), heading, dense, changes="table")


def _tape(tape: Tape) -> Section:
    bars = f"{words.described(tape.contract)} {words.span(tape.width) + ' ' if tape.width else ''}bars"
    if not tape.bars:
        return Section(bars, (fact(bars, bars, "none yet"),), changes="series")
    entries = tuple(_bar(bar, tape) for bar in tape.bars)
    dense = f"{bars}, close by {'end' if tape.stamped == 'close' else 'start'} time"
    return Section(bars, entries, f"{bars}, oldest first", dense, "series", _sparkline(tape.bars))


def _bar(bar: Bar, tape: Tape) -> Entry:
    when = f"{bar.date} {words.clock(bar.time)}" if bar.date else words.clock(bar.time)
    label = f"Close at {when}" if tape.stamped == "close" else f"Close of the bar from {when}"
    # A bar is history, so its age says nothing that its stamp does not.
    close = words.price(replace(bar.close, age=0))
    detail = [
        (field, (words.count if field == "volume" else words.price)(replace(value, age=0)))
        for field in ("open", "high", "low", "volume")
        if (value := getattr(bar, field))
    ]
    full = "".join(f", {field} {text}" for field, text in detail)
    dense = "".join(f" {field[0]} {text}" for field, text in detail)
    return Entry(when, (f"{label}: {close}{full}",), f"{when} {close}{dense}")


def _sparkline(bars: tuple[Bar, ...]) -> str:
    closes = [bar.close.amount for bar in bars]
    known = [close for close in closes if close is not None]
    if len(set(known)) < 2:
        return ""
    low, height = min(known), max(known) - min(known)
    return "".join("·" if close is None else _BLOCKS[int((close - low) * 7 / height)] for close in closes)


def _quote(quote: Quote) -> Section:
    shown = [
        (value, label, short, spell) for field, label, short, spell in _QUOTE_FIELDS if (value := getattr(quote, field))
    ]
    age, plain = _shared_staleness(value for value, *_ in shown)
    title, described = words.title(quote.contract), words.described(quote.contract)
    entries = tuple(fact(f"{title} {label}", short, spell(plain(value))) for value, label, short, spell in shown)
    return Section(f"Quote of {described}", entries, f"Quote of {described}{age}", f"{described}{age}")


def _account(frame: Frame) -> Iterator[Section]:
    balances = [(words.prose(each.name), words.money(each.value, each.currency)) for each in frame.balances]
    yield Section("Account", tuple(fact(f"Account {name}", f"acct {name}", text) for name, text in balances))
    fills = (f"{fill.side} {words.lot(fill.qty, fill.contract)}, at {words.price(fill.price)}" for fill in frame.fills)
    yield Section("Fills", tuple(fact("Filled", "fill", text) for text in fills), changes="all")
