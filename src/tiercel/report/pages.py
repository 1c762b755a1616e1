"""The pages of stored runs. Each is one file that needs no network, and all text in it is escaped."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from itertools import accumulate

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from msgspec.structs import asdict

from tiercel.base.canonical import plain
from tiercel.base.fixed import to_text
from tiercel.grading.results import Grade
from tiercel.record.result import Runs, ShownRun
from tiercel.report.day_chart import Sheet, day_figures
from tiercel.report.equity_chart import equity_figure


def run_page(run: ShownRun, grades: Sequence[Grade], sheets: Sequence[Sheet]) -> str:
    from plotly.offline import get_plotlyjs

    figures = {f"day-{n}-{i}": figure for n, sheet in enumerate(sheets) for i, figure in enumerate(day_figures(sheet))}
    for n, grade in enumerate(grades):
        dates, equity = [point.date for point in grade.curve], [point.equity_r for point in grade.curve]
        figures[f"grade-{n}"] = equity_figure(grade.name, dates, equity, grade)
    if not grades:
        figures["equity"] = equity_figure(
            "this run", [day.date for day in run.days], accumulate(day.pnl_r for day in run.days)
        )
    profile = {name: plain(value) for name, value in asdict(run.profile).items() if value not in (None, ())}
    values = {"run": run, "grades": grades, "sheets": sheets, "figures": figures, "profile": profile}
    return _environment().get_template("run.html").render(values, plotly=Markup(get_plotlyjs()))


def index_page(runs: Runs, link: str) -> str:
    """`link` has a `{}` for the id."""
    return _environment().get_template("index.html").render(runs=runs, link=link)


@cache
def _environment() -> Environment:
    loader = PackageLoader("tiercel.report")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {
        "fixed": to_text,
        "money": _money,
        "r": _r,
        "percent": lambda share: "" if share is None else f"{share:.0%}",
    }
    return environment


def _money(amount: Decimal) -> str:
    return f"{'-' if amount < 0 else ''}${abs(amount):,.2f}"


def _r(amount: Decimal | None) -> str:
    return "" if amount is None else f"{amount:+.3f}R"
