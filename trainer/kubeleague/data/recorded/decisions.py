"""Recorded decisions as the user gave them, before any check."""

import itertools
from typing import NamedTuple

import numpy as np

from kubeleague.games.interface import Array, Tree

ARRAY_NAMES = ("observations", "actions", "masks", "seats", "returns", "matches")


class Decisions(NamedTuple):
    """Some consecutive rows of recorded play."""

    source: str
    """The file or episode, for error messages."""

    arrays: Tree
    """By the names of an `.npz` file, such as `observations/hand/cards`."""

    first_row: int = 0


def discounted_returns(rewards: Array, discount: float) -> Array:
    """The return from each of a seat's decisions on, given the reward that followed each."""
    backward = itertools.accumulate(rewards[::-1], lambda later, reward: reward + discount * later)
    return np.array(list(backward), float)[::-1]
