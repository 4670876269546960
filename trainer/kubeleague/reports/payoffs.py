"""The parts of a report that show who beats whom: the heatmap of payoffs, and cycles."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from kubeleague.league.ratings.bradley_terry import PairCounts
from kubeleague.league.ratings.cycles import ClearWin
from kubeleague.league.state import FrozenPlayer
from kubeleague.reports import charts
from kubeleague.reports.charts import Chart
from kubeleague.reports.sections import Section

_MAX_GROUPS = 30
_MAX_CYCLES = 10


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


def payoff_chart(
    counts: PairCounts, players: Sequence[FrozenPlayer], guests: Sequence[str] = ()
) -> dict[str, Chart]:
    """`guests` are opponents from outside the pool, such as those of evaluations."""
    labels = {name: name for name in guests} | group_labels([p for p in players if p.matches])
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


def describe_cycles(cycles: Sequence[Sequence[ClearWin]]) -> str:
    if not cycles:
        return ""
    chain = " beats ".join(win.winner for win in (*cycles[0], cycles[0][0]))
    return f"Some players beat each other in a cycle, which ratings cannot show: {chain}."


def cycles_section(cycles: Sequence[Sequence[ClearWin]]) -> Section:
    note = "Each win, shown with its score, is too clear to be luck."
    if len(cycles) > _MAX_CYCLES:
        note += f" These are the {_MAX_CYCLES} shortest and clearest of {len(cycles):,} cycles."
    sentences = [
        ", ".join(f"{win.winner} beats {win.loser} ({win.score:.2f})" for win in cycle) + "."
        for cycle in cycles[:_MAX_CYCLES]
    ]
    return Section("Cycles", note, sentences=sentences)
