"""Fitting a Frame to a token budget, by shedding detail in a fixed order."""

from collections.abc import Callable, Iterator
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from tiercel.base.errors import BadInput
from tiercel.percept.frame import Bar, Frame, Quote, Tape
from tiercel.percept.render import CANONICAL, Style, render

Count = Callable[[str], int]

FEWEST_BARS = 3


class Percept(Struct, frozen=True):
    """`frame` is what the model now knows, after shedding. When `keyframe` is false, `text` has only the changes."""

    text: str
    tokens: int
    frame: Frame
    keyframe: bool = True


def fit(frame: Frame, count: Count, budget: int | None = None, style: Style = CANONICAL) -> Percept:
    """The fullest percept within the budget. A budget that the kernel does not fit is an error."""
    percept = squeeze(frame, count, budget, style)
    if budget is not None and percept.tokens > budget:
        raise BadInput(
            "budget-below-kernel",
            f"the budget is {budget} tokens, and the kernel, which is always shown, needs {percept.tokens}",
            f"Give a budget of {percept.tokens} or more.",
        )
    return percept


def squeeze(frame: Frame, count: Count, budget: int | None = None, style: Style = CANONICAL) -> Percept:
    """As `fit`, but a kernel that has outgrown the budget is shown alone, over budget."""
    tried = []
    for smaller in _ever_smaller(frame):
        text = render(smaller, style)
        tried.append(Percept(text, count(text), smaller))
        if budget is None or tried[-1].tokens <= budget:
            return tried[-1]
    return min(tried, key=lambda percept: percept.tokens)


def ever_fewer_strikes(whole: Frame, shown: Frame) -> Iterator[Frame]:
    """`shown`, and then with less of its chain each time, down to the strike at the money."""
    yield shown
    while (smaller := _farthest_strikes(shown)) != shown:
        shown = smaller
        yield replace(shown, left_out=tuple(_difference(whole, shown)))


def _ever_smaller(whole: Frame) -> Iterator[Frame]:
    yield whole
    frame = whole
    for shed in SHEDDING_ORDER:
        while (smaller := shed(frame)) != frame:
            frame = smaller
            yield replace(frame, left_out=tuple(_difference(whole, frame)))
    if frame != whole:
        yield replace(frame, left_out=("all panes",))


def _bar_detail(frame: Frame) -> Frame:
    def closes(tape: Tape) -> Tape:
        return replace(tape, bars=tuple(Bar(bar.time, bar.close, date=bar.date) for bar in tape.bars))

    return replace(frame, tapes=tuple(map(closes, frame.tapes)))


def _cut(length: int) -> int:
    """How many to shed at once: one, but more from a long list, since each try renders and counts the screen."""
    return max(1, length // 16)


def _oldest_bars(frame: Frame) -> Frame:
    def shorter(tape: Tape) -> Tape:
        return replace(tape, bars=tape.bars[_cut(len(tape.bars)) :]) if len(tape.bars) > FEWEST_BARS else tape

    return replace(frame, tapes=tuple(map(shorter, frame.tapes)))


def _farthest_strikes(frame: Frame) -> Frame:
    strikes = _strikes(frame)
    if not frame.chain or len(strikes) < 2:
        return frame
    centre = frame.chain.at_the_money or strikes[len(strikes) // 2]
    kept = sorted(strikes, key=lambda strike: abs(strike - centre))[: -_cut(len(strikes))]
    quotes = tuple(quote for quote in frame.chain.quotes if quote.contract.strike in kept)
    return replace(frame, chain=replace(frame.chain, quotes=quotes))


def _strikes(frame: Frame) -> list[Decimal]:
    quotes = frame.chain.quotes if frame.chain else ()
    return sorted({quote.contract.strike for quote in quotes if quote.contract.strike is not None})


def _quote_detail(frame: Frame) -> Frame:
    return replace(frame, quotes=tuple(map(_bare, frame.quotes)))


def _bare(quote: Quote) -> Quote:
    return Quote(quote.contract, quote.bid, quote.ask, last=quote.last)


def _last_of(field: str) -> Callable[[Frame], Frame]:
    def shed(frame: Frame) -> Frame:
        items = getattr(frame, field)
        if not items:
            return frame
        return replace(frame, **{field: items[: -_cut(len(items))] or getattr(Frame(frame.kernel), field)})

    return shed


def _whole(field: str) -> Callable[[Frame], Frame]:
    return lambda frame: replace(frame, **{field: getattr(Frame(frame.kernel), field)})


SHEDDING_ORDER = (
    _bar_detail,
    _oldest_bars,
    _quote_detail,
    _last_of("fills"),
    _farthest_strikes,
    _last_of("peers"),
    *map(_whole, ("peers", "volume", "tapes", "velocity")),
    _last_of("quotes"),
    _last_of("scan"),
    *map(_whole, ("scan", "regime", "balances", "chain", "levels")),
)

_PANES = ("tapes", "quotes", "fills", "chain", "peers", "volume", "velocity", "scan", "regime", "balances", "levels")


def _difference(whole: Frame, shown: Frame) -> Iterator[str]:
    """In words, what `shown` lacks."""
    if shown.tapes and _bar_detail(whole) != whole:
        yield "bar detail"
    if shown.quotes and _quote_detail(whole) != whole and _quote_detail(shown) == shown:
        yield "quote detail"
    fewer = {
        "tapes": (sum(len(t.bars) for t in whole.tapes) - sum(len(t.bars) for t in shown.tapes), "older bar"),
        "chain": (len(_strikes(whole)) - len(_strikes(shown)), "farther strike"),
        "quotes": (len(whole.quotes) - len(shown.quotes), "quote"),
        "fills": (len(whole.fills) - len(shown.fills), "fill"),
        "peers": (len(whole.peers or ()) - len(shown.peers or ()), "peer"),
        "scan": (len(whole.scan or ()) - len(shown.scan or ()), "scan hit"),
    }
    for pane in _PANES:
        lost, noun = fewer.get(pane, (0, ""))
        if getattr(shown, pane) != getattr(whole, pane) and not getattr(shown, pane):
            yield "tape" if pane == "tapes" else pane
        elif lost:
            yield f"{lost} {noun}{'s' * (lost > 1)}"
