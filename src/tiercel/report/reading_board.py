"""The READING board as a page that needs no network."""

from html import escape
from itertools import groupby

from jinja2 import Environment
from markupsafe import Markup

from tiercel.reading.board import Board, Row
from tiercel.reading.templates import TIERS

_COLOURS = ("#1f5fa8", "#d98324", "#3f9c6d", "#b5443c", "#7a5ba6", "#7d8794", "#c2a83e", "#2aa3b5", "#8c5a3c")

_PAGE = """\
<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tiercel: READING board</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem; color: #1c2430 }
table { border-collapse: collapse; width: 100% } th, td { padding: .25rem .6rem; text-align: right }
th:first-child, td:first-child { text-align: left } tr { border-bottom: 1px solid #dde2e8 }
h2 { margin-top: 3rem } p, section { overflow-x: auto } .about { color: #566070; overflow-wrap: anywhere }
</style>
<h1>READING board</h1>
<p>How well each model reads each rendering of the same Frames. It says nothing of money. The gate needs a lower bound
of {{ board.threshold|percent }} in regime {{ board.regime_id }}. Compare rows within a table: they had the same
questions.</p>
{% for rows, chart in measurements %}{% set first = rows[0] %}
<h2>{{ first.model }}: {{ first.purpose }}</h2>
<p class="about">{{ first.questions }} questions of the {{ first.half }} half; {{ first.source }}; {{ first.version }};
{{ first.rendering_identity }}; regime {{ first.regime_id }}
{%- if first.regime_id != board.regime_id %} (not the current one){% endif %}
{%- if first.published %}; published with Tiercel{% endif %}</p>
<section><table><tr><th>Rendering<th>Right<th>95% interval{% for tier in tiers %}<th>{{ tier }}{% endfor %}
<th>Tokens<th>Right per 1,000 tokens<th>Right answers a dollar</tr>
{% for score in rows|map(attribute="score") %}<tr><td>{{ score.arm }}<td>{{ score.accuracy|percent }}
<td>{{ score.low|percent }} to {{ score.high|percent }}
{% for tier in tiers %}<td>{{ score.tiers.get(tier)|percent }}{% endfor %}
<td>{{ score.tokens }}<td>{{ score.per_thousand_tokens|percent }}<td>{{ score.per_dollar or "" }}</tr>
{% endfor %}</table></section>
{{ chart }}
{% else %}<p>Nothing has been measured yet. Run <code>tiercel reading delta</code>.</p>{% endfor %}
</html>
"""


def board_page(board: Board) -> str:
    environment = Environment(autoescape=True)
    environment.filters["percent"] = lambda share: "" if share is None else f"{share:.1%}"
    groups = [list(rows) for _, rows in groupby(board.rows, lambda row: row.measurement_id)]
    compared = [rows for rows in groups if rows[1:]]
    charts = {rows[0].measurement_id: _chart(rows, with_library=rows is compared[0]) for rows in compared}
    measurements = [(rows, charts.get(rows[0].measurement_id, "")) for rows in groups]
    return environment.from_string(_PAGE).render(board=board, tiers=TIERS, measurements=measurements)


def _chart(rows: list[Row], with_library: bool) -> Markup:
    """Accuracy with its interval, and accuracy against tokens."""
    import plotly.graph_objects as go
    from plotly.subplots import make_subplots

    figure = make_subplots(cols=2, shared_yaxes=True, horizontal_spacing=0.04)
    for score in (row.score for row in rows):
        name, style = escape(score.arm), {"legendgroup": score.arm, "y": [score.accuracy]}
        colour = _COLOURS[len(figure.data) // 2 % len(_COLOURS)]
        error = {"array": [score.high - score.accuracy], "arrayminus": [score.accuracy - score.low]}
        figure.add_trace(go.Bar(x=[name], error_y=error, name=name, marker_color=colour, **style), 1, 1)
        point = {"color": colour, "size": 11}
        figure.add_trace(go.Scatter(x=[score.tokens], name=name, marker=point, showlegend=False, **style), 1, 2)
    figure.update_layout(template="simple_white", height=360, margin={"t": 20, "l": 50, "r": 10})
    figure.update_yaxes(range=[0, 1], tickformat=".0%")
    figure.update_xaxes(title="tokens on a screen", rangemode="tozero", col=2)
    div = f"chart-{rows[0].measurement_id}"
    return Markup(figure.to_html(full_html=False, include_plotlyjs=with_library, div_id=div))
