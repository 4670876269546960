"""Sequential halving, which divides a search's simulations among the actions at its root."""

import functools
import math

import numpy as np

from kubeleague.games.interface import Indices

_FEWEST_CANDIDATES = 16


def candidate_count(legal: int, simulations: int) -> int:
    """How many actions the search tries. A large budget tries more than the paper's 16, so that
    an immediate win is found even if the policy overlooks it."""
    return min(legal, simulations, max(_FEWEST_CANDIDATES, simulations // 2))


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
