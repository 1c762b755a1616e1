"""The plot of reliability and refusals against the amount of practice."""

from collections.abc import Sequence

from tiercel.solver.practice.marking import Score


def practice_page(curve: Sequence[Score]) -> str:
    """A page that needs no network."""
    import plotly.graph_objects as go

    scored = [point for point in curve if point.n]
    lines = {
        "reliability (lower bound on commitments)": [float(point.reliability) for point in scored],
        "refused": [point.refused / point.n for point in scored],
        "first choice right": [point.first_right / point.n for point in scored],
    }
    amounts = [point.practised for point in scored]
    figure = go.Figure([go.Scatter(x=amounts, y=ys, name=name, mode="lines+markers") for name, ys in lines.items()])
    basis = f"on {scored[0].n} tether problems, never learned from" if scored else "with no tether problems to score"
    figure.update_layout(
        title=f"Free text: reliability and refusals against practice, {basis}",
        xaxis_title="problems practised",
        yaxis={"range": [-0.02, 1.02], "tickformat": ".0%"},
        legend={"orientation": "h", "y": -0.15},
        template="simple_white",
    )
    chart = figure.to_html(full_html=False, include_plotlyjs=True, div_id="curve", default_height="90vh")
    return f'<!doctype html><html lang="en"><meta charset="utf-8"><title>Tiercel: practice</title>{chart}</html>'
