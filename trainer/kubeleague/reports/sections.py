"""The building blocks of the HTML reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from plotly.offline import get_plotlyjs

from kubeleague.league.tournament.state import SideRecord
from kubeleague.reports import charts
from kubeleague.reports.charts import Chart
from kubeleague.reports.pages import render_page
from kubeleague.reports.tables import TextTable
from kubeleague.spec.wire.summary import Summaries


@dataclass
class Section:
    """One titled part of a report. It is left out if it has nothing but its note."""

    title: str
    note: str = ""
    table: TextTable | None = None
    charts: dict[str, Chart] = field(default_factory=dict)
    replays: list[dict[str, Any]] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Report:
    """A whole report. It opens with its answers and warnings, and the sections give the details."""

    title: str
    summary: str
    answers: Sequence[str]
    warnings: Sequence[str]
    sections: Sequence[Section]

    def html(self) -> str:
        sections = [s for s in self.sections if s.table or s.charts or s.replays or s.sentences]
        shown = {"answers": [*filter(None, self.answers)], "sections": sections}
        return render_page("report.html", **vars(self) | shown, plotly=get_plotlyjs())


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
