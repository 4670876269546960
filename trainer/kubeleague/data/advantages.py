"""Generalised advantage estimation over each seat's own decisions."""

import itertools
from collections.abc import Sequence

import numpy as np

from kubeleague.games.interface import Array, Indices

ENDED = -1
OPEN = -2


def estimate_advantages(
    rewards: Array,
    values: Array,
    successors: Indices,
    tick_starts: Sequence[int],
    discount: float,
    gae_lambda: float,
) -> Array:
    """The arrays have shape [decisions], in the order of play.

    `successors[i]` is the index of the same seat's next decision; or ENDED if it made none, with
    any bootstrap already in the reward; or OPEN if that is not yet known. An open decision's value
    bootstraps the one before, and its own advantage is 0. A tick is one forward pass. Its decisions
    lie from one of `tick_starts` to the next, and none of them is the successor of another.
    """
    # ENDED and OPEN index the two zeros at the end.
    padding = np.zeros(2)
    errors = rewards + discount * np.append(values, padding)[successors] - values
    advantages = np.append(np.where(successors == OPEN, 0, errors), padding)
    for start, end in reversed(list(itertools.pairwise([*tick_starts, len(values)]))):
        advantages[start:end] += discount * gae_lambda * advantages[successors[start:end]]
    return advantages[:-2]
