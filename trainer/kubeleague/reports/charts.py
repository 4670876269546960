"""The Plotly charts of a report. Plotly interprets markup in labels, so every name is escaped."""

import html
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, cycle
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import qualitative

from kubeleague.reports.history import Counts, Curve, Points

Chart = Any
Estimate = tuple[float, tuple[float, float]]

_COLOURS = qualitative.D3
_MAX_POINTS = 300
_MAX_COLUMNS = 60
_MAX_MARKERS = 40


def lines(curves: Mapping[str, Curve]) -> Chart:
    return point_lines({name: sorted(curve.items()) for name, curve in curves.items()}, "steps")


def point_lines(curves: Mapping[str, Points], x_title: str) -> Chart:
    traces = []
    for name, curve in sorted(curves.items()):
        bins = np.array_split(np.array(curve), min(len(curve), _MAX_POINTS))
        x, y = np.transpose([points.mean(0) for points in bins])
        traces.append(go.Scatter(x=x, y=y, name=_text(name), mode=_mode(len(x))))
    return _chart(traces, 260, xaxis_title=x_title, showlegend=True)


def step_lines(curves: Mapping[str, Curve], end: int) -> Chart:
    """Step functions on a log scale, for settings that are changed by a factor now and then."""
    traces = []
    for name, curve in sorted(curves.items()):
        x, y = zip(*sorted(curve.items()), strict=True)
        line = go.Scatter(x=[*x, end], y=[*y, y[-1]], name=_text(name), mode="lines")
        traces.append(line.update(line_shape="hv"))
    scale = {"type": "log", "exponentformat": "e"}
    return _chart(traces, 260, xaxis_title="steps", yaxis=scale, showlegend=True)


def bands(curves: Mapping[str, Mapping[int, Estimate]], levels: Mapping[str, float]) -> Chart:
    """Lines with shaded confidence intervals, and a dotted horizontal line for each level."""
    traces = []
    for colour, (name, curve) in zip(cycle(_COLOURS), curves.items()):
        x, (y, intervals) = [*curve], zip(*curve.values(), strict=True)
        lows, highs = zip(*intervals, strict=True)
        shared = {"name": _text(name), "legendgroup": name, "line_color": colour}
        outline = {"x": x + x[::-1], "y": highs + lows[::-1], "line_width": 0, "mode": "lines"}
        shading = {"fill": "toself", "opacity": 0.35, "hoverinfo": "skip", "showlegend": False}
        traces.append(go.Scatter(**shading, **outline, **shared))
        traces.append(go.Scatter(x=x, y=y, mode=_mode(len(x)), **shared))
    chart = _chart(traces, 420, xaxis_title="the player's own steps", showlegend=True)
    dotted = {"dash": "dot", "color": "grey", "width": 1}
    for name, level in levels.items():
        chart.add_hline(level, line=dotted, annotation_text=_text(name))
    return chart


def error_bars(estimates: Mapping[str, Estimate]) -> Chart:
    """A point with an error bar for each estimate, in the order given."""
    values, radii = zip(*((v, high - v) for v, (_, high) in estimates.values()), strict=True)
    errors = {"array": radii, "thickness": 1, "width": 0}
    trace = go.Scatter(x=[*map(_text, estimates)], y=values, mode="markers", error_y=errors)
    has_labels = len(values) <= _MAX_MARKERS
    return _chart([trace], 420, xaxis_type="category", xaxis_showticklabels=has_labels)


def boxes(groups: Mapping[str, Sequence[float]]) -> Chart:
    names = [_text(name) for name, values in groups.items() for _ in values]
    trace = go.Box(x=names, y=[*chain(*groups.values())], boxpoints="all", pointpos=0)
    return _chart([trace], 320, xaxis_type="category")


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
    return _chart(traces, height, xaxis_title="steps", yaxis_type="category", showlegend=False)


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
    return _chart([trace], 420, xaxis=axis, yaxis=y_axis, plot_bgcolor="#c9ced4")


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
    height = min(520, 140 + 18 * len(order))
    return _chart([trace], height, xaxis_title="steps", yaxis_type="category", yaxis_showgrid=False)


def bars(series: Mapping[str, Mapping[str, float]], *, are_shares: bool = False) -> Chart:
    traces = [
        go.Bar(x=[*map(_text, values)], y=[*values.values()], name=_text(name))
        for name, values in series.items()
    ]
    return _chart(traces, 260, xaxis_type="category", yaxis_tickformat=".0%" if are_shares else "")


def _bins(counts: Counts) -> tuple[list[int], list[Counter[str]]]:
    width = math.ceil((max(counts) + 1) / min(len(counts), _MAX_COLUMNS))
    sums: dict[int, Counter[str]] = {}
    for steps in sorted(counts):
        sums.setdefault(steps // width * width + width // 2, Counter()).update(counts[steps])
    return [*sums], [*sums.values()]


def _chart(traces: list[Any], height: int, **layout: Any) -> Chart:
    grid = {"gridcolor": "#e8ecf0", "zerolinecolor": "#d9dee4", "automargin": True}
    theme = {
        "colorway": _COLOURS,
        "font": {"family": "system-ui, sans-serif", "size": 12},
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
        "margin": {"l": 8, "r": 8, "t": 12, "b": 8},
        "xaxis": grid,
        "yaxis": grid,
    }
    return go.Figure(traces, go.Layout(template={"layout": theme}, height=height, **layout))


def _mode(points: int) -> str:
    return "lines+markers" if points <= _MAX_MARKERS else "lines"


def _text(name: str) -> str:
    return html.escape(name, quote=False)
