"""The Plotly charts of a report. Plotly interprets markup in labels, so every name is escaped."""

import html
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, cycle
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
from plotly.colors import qualitative

from kubeleague.reports.history import Counts, Curve
from kubeleague.reports.tables import BOX_TITLES, TextTable, box_statistics

Estimate = tuple[float, tuple[float, float]]
Line = Sequence[tuple[float, float]]

STEPS, OWN_STEPS = "steps", "the player's own steps"

_COLOURS = qualitative.D3
_DASHES = "solid", "dash", "dot", "dashdot"
_MAX_POINTS = 300
_MAX_COLUMNS = 60
_MAX_MARKERS = 40
_DOTTED = {"dash": "dot", "color": "grey", "width": 1}


class Chart(NamedTuple):
    """A Plotly figure, and a table of all that hovering shows, for readers without a mouse."""

    figure: Any
    values: TextTable

    def mark(self, marks: Mapping[str, float]) -> "Chart":
        """Adds a labelled vertical line at each of these places."""
        for name, x in marks.items():
            self.figure.add_vline(x, line=_DOTTED, annotation_text=_text(name))
        return self


def lines(curves: Mapping[str, Curve]) -> Chart:
    return point_lines({name: sorted(curve.items()) for name, curve in curves.items()}, STEPS)


def point_lines(
    curves: Mapping[str, Line], x_title: str, colours: Mapping[str, int] | None = None
) -> Chart:
    """`colours` has the number of each line's colour. Lines of one colour get other dashes."""
    traces, rows, uses = [], [], Counter[int]()
    for place, (name, curve) in enumerate(sorted(curves.items())):
        colour = (colours[name] if colours else place) % len(_COLOURS)
        style = {"color": _COLOURS[colour], "dash": _DASHES[uses[colour] % len(_DASHES)]}
        uses[colour] += 1
        bins = np.array_split(np.array(curve), min(len(curve), _MAX_POINTS))
        x, y = np.transpose([points.mean(0) for points in bins]).tolist()
        traces.append(go.Scatter(x=x, y=y, name=_text(name), mode=_mode(len(x)), line=style))
        rows += [(name, *point) for point in zip(x, y, strict=True)]
    figure = _figure(traces, 260, xaxis_title=x_title, showlegend=True)
    return Chart(figure, _table(["Line", x_title.capitalize(), "Value"], rows))


def step_lines(curves: Mapping[str, Curve], end: int) -> Chart:
    """Step functions on a log scale, for settings that are changed by a factor now and then."""
    traces, rows = [], []
    for name, curve in sorted(curves.items()):
        x, y = zip(*sorted(curve.items()), strict=True)
        line = go.Scatter(x=[*x, end], y=[*y, y[-1]], name=_text(name), mode="lines")
        traces.append(line.update(line_shape="hv"))
        rows += [(name, *point) for point in zip(line.x, line.y, strict=True)]
    scale = {"type": "log", "exponentformat": "e"}
    figure = _figure(traces, 260, xaxis_title=STEPS, yaxis=scale, showlegend=True)
    return Chart(figure, _table(["Player", "Steps", "Value"], rows))


def bands(curves: Mapping[str, Mapping[int, Estimate]], levels: Mapping[str, float]) -> Chart:
    """Lines with shaded confidence intervals, and a dotted horizontal line for each level."""
    traces, rows = [], []
    for colour, (name, curve) in zip(cycle(_COLOURS), curves.items()):
        x, (y, intervals) = [*curve], zip(*curve.values(), strict=True)
        lows, highs = zip(*intervals, strict=True)
        shared = {"name": _text(name), "legendgroup": name, "line_color": colour}
        outline = {"x": x + x[::-1], "y": highs + lows[::-1], "line_width": 0, "mode": "lines"}
        shading = {"fill": "toself", "opacity": 0.35, "hoverinfo": "skip", "showlegend": False}
        traces.append(go.Scatter(**shading, **outline, **shared))
        traces.append(go.Scatter(x=x, y=y, mode=_mode(len(x)), **shared))
        rows += [(name, *point) for point in zip(x, y, lows, highs, strict=True)]
    figure = _figure(traces, 420, xaxis_title=OWN_STEPS, showlegend=True)
    for name, level in levels.items():
        figure.add_hline(level, line=_DOTTED, annotation_text=_text(name))
    return Chart(figure, _table(["Player", "Steps", "Value", "Low", "High"], rows))


def error_bars(estimates: Mapping[str, Estimate]) -> Chart:
    """A point with an error bar for each estimate, in the order given."""
    values, radii = zip(*((v, high - v) for v, (_, high) in estimates.values()), strict=True)
    errors = {"array": radii, "thickness": 1, "width": 0}
    trace = go.Scatter(x=[*map(_text, estimates)], y=values, mode="markers", error_y=errors)
    has_labels = len(values) <= _MAX_MARKERS
    figure = _figure([trace], 420, xaxis_type="category", xaxis_showticklabels=has_labels)
    return Chart(figure, _table(["Name", "Value", "±"], zip(estimates, values, radii, strict=True)))


def boxes(groups: Mapping[str, Sequence[float]]) -> Chart:
    names = [_text(name) for name, values in groups.items() for _ in values]
    trace = go.Box(x=names, y=[*chain(*groups.values())], boxpoints="all", pointpos=0)
    rows: list[list[str | float]] = [
        [name, "; ".join(map(_number, sorted(values))), *box_statistics(values)]
        for name, values in groups.items()
        if values
    ]
    table = _table(["Value", "Scores", *BOX_TITLES], rows, text_columns=2)
    return Chart(_figure([trace], 320, xaxis_type="category"), table)


def lineage(members: Sequence[str], copies: Sequence[tuple[int, str, str]], end: int) -> Chart:
    """A line for each member of a population, and an arrow from parent to child at each copy."""
    plain = {"mode": "lines", "line_color": "#c9ced4", "hoverinfo": "skip"}
    traces = [go.Scatter(x=[0, end], y=[_text(name)] * 2, **plain) for name in members]
    for colour, parent in zip(cycle(_COLOURS), members):
        arrows = [(steps, child) for steps, source, child in copies if source == parent]
        traces.append(
            go.Scatter(
                x=[x for steps, _ in arrows for x in (steps, steps, None)],
                y=[y for _, child in arrows for y in (_text(parent), _text(child), None)],
                name=_text(parent),
                mode="lines+markers",
                line_color=colour,
                marker={"symbol": "arrow", "angleref": "previous", "size": 12},
            )
        )
    height = min(600, 140 + 30 * len(members))
    figure = _figure(traces, height, xaxis_title=STEPS, yaxis_type="category", showlegend=False)
    rows = [(child, parent, steps) for steps, parent, child in copies]
    return Chart(figure, _table(["Player", "Copied", "Steps"], rows, text_columns=2))


def payoff_heatmap(names: Sequence[str], scores: Sequence[Sequence[float | None]]) -> Chart:
    labels = [*map(_text, names)]
    trace = go.Heatmap(
        x=labels,
        y=labels,
        z=scores,
        zmin=0,
        zmax=1,
        colorscale="RdBu",
        hoverongaps=False,
        hovertemplate="%{y} scores %{z:.2f} against %{x}<extra></extra>",
        colorbar_thickness=12,
    )
    axis = {"type": "category", "showgrid": False}
    y_axis = axis | {"autorange": "reversed"}
    figure = _figure([trace], 420, xaxis=axis, yaxis=y_axis, plot_bgcolor="#c9ced4")
    rows = _cells(names, names, scores, ".2f")
    return Chart(figure, _table(["Player", "Opponent", "Score"], rows, text_columns=2))


def shares_over_time(counts: Counts, order: Sequence[str]) -> Chart:
    """A heatmap of shares, with a row for each name and a column for each range of steps."""
    x, bins = _bins(counts)
    shares = [[part[name] / part.total() or None for part in bins] for name in order]
    trace = go.Heatmap(
        x=x,
        y=[*map(_text, order)],
        z=shares,
        zmin=0,
        zmax=max(filter(None, chain(*shares))),
        colorscale="Blues",
        hoverongaps=False,
        hovertemplate="%{y}: %{z:.1%}<extra></extra>",
        colorbar={"thickness": 12, "tickformat": ".0%"},
    )
    layout = {"xaxis_title": STEPS, "yaxis_type": "category", "yaxis_showgrid": False}
    figure = _figure([trace], min(520, 140 + 18 * len(order)), **layout)
    return Chart(figure, _table(["Name", "Steps", "Share"], _cells(order, x, shares, ".1%")))


def bars(series: Mapping[str, Mapping[str, float]], *, are_shares: bool = False) -> Chart:
    traces = [
        go.Bar(x=[*map(_text, values)], y=[*values.values()], name=_text(name))
        for name, values in series.items()
    ]
    formats = {"tickformat": ".0%", "hoverformat": ".1%"} if are_shares else {}
    rows = [
        (name, label, f"{value:.1%}" if are_shares else value)
        for name, values in series.items()
        for label, value in values.items()
    ]
    figure = _figure(traces, 260, xaxis_type="category", yaxis=formats)
    return Chart(figure, _table(["Series", "Bar", "Value"], rows, text_columns=2))


def _bins(counts: Counts) -> tuple[list[int], list[Counter[str]]]:
    width = math.ceil((max(counts) + 1) / min(len(counts), _MAX_COLUMNS))
    sums: dict[int, Counter[str]] = {}
    for steps in sorted(counts):
        sums.setdefault(steps // width * width + width // 2, Counter()).update(counts[steps])
    return [*sums], [*sums.values()]


def _figure(traces: list[Any], height: int, **layout: Any) -> Any:
    grid = {"gridcolor": "#e8ecf0", "zerolinecolor": "#d9dee4", "automargin": True}
    theme = {
        "colorway": _COLOURS,
        "font": {"family": "system-ui, sans-serif", "size": 12},
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
        "margin": {"l": 8, "r": 8, "t": 12, "b": 8},
        "xaxis": grid,
        "yaxis": grid | {"hoverformat": ",.6~g"},
    }
    return go.Figure(traces, go.Layout(template={"layout": theme}, height=height, **layout))


def _cells(
    rows: Sequence[str],
    columns: Sequence[str | int],
    values: Sequence[Sequence[float | None]],
    style: str,
) -> list[tuple[str, str | int, str]]:
    """A heatmap's cells that have a value, each with its row and its column."""
    return [
        (row, column, format(value, style))
        for row, of_row in zip(rows, values, strict=True)
        for column, value in zip(columns, of_row, strict=True)
        if value is not None
    ]


def _table(
    titles: list[str], rows: Iterable[Sequence[str | float]], text_columns: int = 1
) -> TextTable:
    cells = [[cell if isinstance(cell, str) else _number(cell) for cell in row] for row in rows]
    return TextTable(titles, cells, text_columns)


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1e5 else f"{value:,.6g}"


def _mode(points: int) -> str:
    return "lines+markers" if points <= _MAX_MARKERS else "lines"


def _text(name: str) -> str:
    return html.escape(name, quote=False)
