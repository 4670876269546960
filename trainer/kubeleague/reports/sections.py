"""The building blocks of the HTML reports."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any

from plotly.offline import get_plotlyjs

from kubeleague.league.ratings.bradley_terry import PairCounts
from kubeleague.league.state import FrozenPlayer
from kubeleague.league.tournament.state import SideRecord
from kubeleague.reports import charts
from kubeleague.reports.charts import Chart
from kubeleague.reports.pages import render_page
from kubeleague.reports.tables import TextTable
from kubeleague.spec.wire.summary import Summaries

_MAX_GROUPS = 30


@dataclass
class Section:
    """One titled part of a report, with an optional note, a table, charts and replays."""

    title: str
    note: str = ""
    table: TextTable | None = None
    charts: dict[str, Chart] = field(default_factory=dict)
    replays: list[dict[str, Any]] = field(default_factory=list)


def page(title: str, summary: str, warnings: Sequence[str], sections: Sequence[Section]) -> str:
    """Renders a report as HTML, leaving out the sections that are empty."""
    shown = [part for part in sections if part.table or part.charts or part.replays]
    values = {"summary": summary, "warnings": warnings, "sections": shown}
    return render_page("report.html", title=title, plotly=get_plotlyjs(), **values)


def group_labels(players: Sequence[FrozenPlayer]) -> dict[str, str]:
    """Each player's label in a heatmap. With many players, neighbouring ones share a label."""
    size = math.ceil(len(players) / _MAX_GROUPS)
    labels: dict[str, str] = {}
    by_origin = sorted(players, key=lambda player: player.origin or "")
    for origin, same_origin in groupby(by_origin, lambda player: player.origin):
        names = [player.name for player in same_origin]
        step = size if origin or len(names) > _MAX_GROUPS else 1
        for start in range(0, len(names), step):
            first, *rest = group = names[start : start + step]
            last = rest[-1].rpartition("@")[2] if rest else None
            labels |= dict.fromkeys(group, f"{first} to {last}" if last else first)
    return labels


def payoff_chart(counts: PairCounts, players: Sequence[FrozenPlayer]) -> dict[str, Chart]:
    labels = group_labels([player for player in players if player.matches])
    points: dict[tuple[str, str], float] = defaultdict(float)
    played: Counter[tuple[str, str]] = Counter()
    for first, row in counts.pairs.items():
        for second, (won, matches, _) in row.items():
            if first in labels and second in labels:
                pair = labels[first], labels[second]
                for cell, scored in ((pair, won), (pair[::-1], matches - won)):
                    points[cell] += scored
                    played[cell] += matches
    names = list(dict.fromkeys(labels.values()))
    scores = [[points[a, b] / played[a, b] if played[a, b] else None for b in names] for a in names]
    title = "Payoffs: each row's score against each column; grey if they never met"
    return {title: charts.payoff_heatmap(names, scores)} if played else {}


def by_side(sides: Mapping[str, SideRecord], matches: int, has_winner: bool, note: str) -> Section:
    section = Section("Results by side", note)
    if len(sides) > 1 and matches:
        if has_winner:
            firsts = {side: record.firsts / matches for side, record in sides.items()}
            firsts["(tied)"] = 1 - sum(firsts.values())
            section.charts["Share of wins"] = charts.bars({"share": firsts}, are_shares=True)
        returns = {side: record.total_return / matches for side, record in sides.items()}
        section.charts["Mean return"] = charts.bars({"return": returns})
    return section


def histograms(summaries: Summaries) -> dict[str, Chart]:
    series: dict[str, dict[str, dict[str, float]]] = {}
    for player, summary in summaries.items():
        for name, statistic in summary.statistics.items():
            if statistic.bins:
                labels = [
                    f"≤ {statistic.edges[0]:g}",
                    *(f"{low:g} to {high:g}" for low, high in pairwise(statistic.edges)),
                    f"> {statistic.edges[-1]:g}",
                ]
                shares = (count / statistic.count for count in statistic.bins)
                series.setdefault(name, {})[player] = dict(zip(labels, shares, strict=True))
    return {f"{name}: histogram": charts.bars(series[name], are_shares=True) for name in series}
