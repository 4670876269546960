"""Finds players that beat each other in a cycle, which a single rating for each cannot show."""

import math
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from kubeleague.league.ratings.bradley_terry import PairCounts

_CHANCE_OF_A_FALSE_WIN = 0.05


class ClearWin(NamedTuple):
    """One player's score against another, which is too high to be luck."""

    winner: str
    loser: str
    score: float


def find_cycles(clear: Iterable[ClearWin]) -> list[list[ClearWin]]:
    """The shortest cycle through each clear win that is in one. Short, clear cycles come first."""
    wins = {(win.winner, win.loser): win for win in clear}
    if not wins:
        return []
    # scipy is slow to import, and most readers of a store do not need it.
    from scipy.sparse import csgraph, csr_array

    names, places = np.unique([*wins], return_inverse=True)
    winners, losers = places.reshape(-1, 2).T
    graph = csr_array((np.ones(len(wins)), (winners, losers)), shape=(len(names),) * 2)
    _, components = csgraph.connected_components(graph, connection="strong")
    in_a_cycle = components[winners] == components[losers]
    cycles: dict[frozenset[ClearWin], list[ClearWin]] = {}
    for start in np.unique(losers[in_a_cycle]):
        _, predecessors = csgraph.breadth_first_order(graph, start)
        for last in winners[in_a_cycle & (losers == start)]:
            path = [last, start]
            while path[0] != start:
                path.insert(0, predecessors[path[0]])
            cycle = [wins[pair] for pair in zip(names[path[:-1]], names[path[1:]], strict=True)]
            cycles.setdefault(frozenset(cycle), cycle)
    return sorted(cycles.values(), key=lambda cycle: (len(cycle), -min(w.score for w in cycle)))


def clear_wins(counts: PairCounts) -> list[ClearWin]:
    """The pairs in which one player's lead is significant. Among thousands of even pairs, some
    would pass a test at 95% by luck, so the test is Bonferroni-corrected for their number."""
    pairs = {
        tuple(sorted((first, second))) for first, row in counts.pairs.items() for second in row
    }
    least = -NormalDist().inv_cdf(_CHANCE_OF_A_FALSE_WIN / 2 / max(1, len(pairs)))
    wins = []
    for first, second in sorted(pairs):
        score, matches = counts.head_to_head(first, second)
        if abs(2 * score - 1) * math.sqrt(matches) > least:
            win = ClearWin(first, second, score)
            wins.append(win if score > 0.5 else ClearWin(second, first, 1 - score))
    return wins
