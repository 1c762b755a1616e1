"""A Frame for people: its percept, and charts of its bars and its chain. Nothing is drawn that the screen lacks."""

from markupsafe import Markup

from tiercel.percept import words
from tiercel.percept.frame import Bar, Chain, Frame, Levels, Tape, Value
from tiercel.report.day_chart import DOWN, INK, MUTED, UP, Figure, layout
from tiercel.report.templating import page


def frame_page(frame: Frame, percept: str) -> str:
    from plotly.offline import get_plotlyjs

    return page("frame.html", percept=percept, figures=frame_figures(frame), plotly=Markup(get_plotlyjs()))


def frame_figures(frame: Frame) -> list[Figure]:
    figures = [_tape(tape, frame.levels) for tape in frame.tapes if tape.bars]
    return [*figures, _chain(frame.chain)] if frame.chain and frame.chain.quotes else figures


def _tape(tape: Tape, levels: Levels | None) -> Figure:
    def when(bar: Bar) -> str:
        return f"{bar.date or ''} {words.clock(bar.time)}".strip()

    times = [when(bar) for bar in tape.bars]
    traces = [_line("close", times, [bar.close for bar in tape.bars], INK)]
    if any(bar.high for bar in tape.bars):
        traces.append(_line("high", times, [bar.high or bar.close for bar in tape.bars], UP, "dot"))
        traces.append(_line("low", times, [bar.low or bar.close for bar in tape.bars], DOWN, "dot"))
    width = f" {words.span(tape.width)}" if tape.width else ""
    shapes = _levels(levels) if levels and levels.symbol == tape.contract.symbol else []
    title = f"{words.described(tape.contract)}{width} bars"
    return {"data": traces, "layout": layout(title, xaxis={"type": "category"}, shapes=shapes)}


def _levels(levels: Levels) -> list[Figure]:
    # The open is often the high or the low, so the labels keep to places of their own.
    named = (
        ("high of day", levels.high, "start"),
        ("low of day", levels.low, "start"),
        ("open", levels.open, "middle"),
        ("VWAP", levels.vwap, "end"),
        ("prior close", levels.prior_close, "end"),
    )
    across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": MUTED, "width": 1, "dash": "dash"}}
    return [
        across | {"y0": price, "y1": price, "label": {"text": name, "textposition": place, "font": {"size": 11}}}
        for name, value, place in named
        if (price := _price(value)) is not None
    ]


def _chain(chain: Chain) -> Figure:
    traces = []
    for right, colour in (("call", UP), ("put", DOWN)):
        quotes = [quote for quote in chain.quotes if quote.contract.right == right]
        strikes = [words.number(quote.contract.strike) if quote.contract.strike else words.UNKNOWN for quote in quotes]
        traces.append(_line(f"{right} bid", strikes, [quote.bid for quote in quotes], colour))
        traces.append(_line(f"{right} ask", strikes, [quote.ask for quote in quotes], colour, "dot"))
    title = f"{words.name(chain.symbol)} option chain by strike, {words.expiry(chain.quotes[0].contract)}"
    return {"data": traces, "layout": layout(title)}


def _line(name: str, places: list[str], values: list[Value], colour: str, dash: str = "solid") -> Figure:
    """An unknown value leaves a gap."""
    style = {"mode": "lines+markers", "line": {"color": colour, "dash": dash}}
    return {"name": name, "x": places, "y": [_price(value) for value in values], **style}


def _price(value: Value) -> float | None:
    return None if value.amount is None else float(value.amount)
