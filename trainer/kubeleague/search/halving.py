"""Sequential halving, which divides a search's simulations among the actions at its root."""

import functools
import math

import numpy as np

from kubeleague.games.interface import Indices

_USUAL_CANDIDATES = 16


def candidate_count(legal: int, simulations: int) -> int:
    """How many actions the search tries: the paper's 16, or more with a large budget. A small
    budget tries fewer, so that half of it is left to look at the replies."""
    return min(legal, max(_USUAL_CANDIDATES, simulations // 8), max(2, simulations // 2))


@functools.cache
def halving_schedule(candidates: int, simulations: int) -> Indices:
    """For each simulation, the number of visits that the action it takes has had before.

    All survivors of a phase have equally many visits, and the actions that dropped out have fewer.
    So this number is enough to tell the survivors from the rest.
    """
    if candidates < 2:
        return np.arange(simulations)
    phases, survivors, visits = math.ceil(math.log2(candidates)), candidates, 0
    schedule: list[int] = []
    while len(schedule) < simulations:
        for _ in range(max(1, simulations // (phases * survivors))):
            schedule += [visits] * survivors
            visits += 1
        survivors = max(2, survivors // 2)
    return np.array(schedule[:simulations])
