"""The searched positions of one match, and the training targets that follow from them.

A sample has these columns:

    observation/PATH, seat   what the mover saw, and who it was
    policy                   the improved policy, with ILLEGAL for each action that was not legal
    returns                  the lambda-return of every seat
"""

import math
from dataclasses import dataclass, field

import numpy as np

from kubeleague.data.samples import Columns
from kubeleague.games.interface import Array

ILLEGAL = -1

Sample = tuple[int, Columns]
"""The number of a network, and one row of each column."""

_NEGLIGIBLE_WEIGHT = 0.01


def horizon(trace_decay: float) -> float:
    """The number of moves after which the rest of a match hardly affects a lambda-return."""
    if trace_decay == 1:
        return math.inf
    return math.ceil(math.log(_NEGLIGIBLE_WEIGHT, max(trace_decay, _NEGLIGIBLE_WEIGHT)))


@dataclass
class Position:
    """One searched decision, with what followed it until the player's next one."""

    network: int
    columns: Columns
    """One row of each column but `returns`."""

    values: Array
    """[seats], from the search."""

    rewards: Array | float = 0
    discount: float = 1


@dataclass
class Trajectory:
    """The positions of one running match."""

    seats_held: int = 0
    """How many seats the learning player has in this match."""

    random_moves_left: int = 0
    positions: list[Position] = field(default_factory=list)

    def add_step(self, rewards: Array, discount: float) -> None:
        if self.positions:
            last = self.positions[-1]
            last.rewards = last.rewards + last.discount * rewards
            last.discount *= discount

    def samples(self, last_values: Array, trace_decay: float) -> list[Sample]:
        """A sample for each position. `last_values` stand for what follows the last one."""
        returns, samples = last_values, []
        for position in reversed(self.positions):
            played = position.rewards + position.discount * returns
            returns = (1 - trace_decay) * position.values + trace_decay * played
            row = position.columns | {"returns": returns.astype(np.float32)}
            samples.append((position.network, row))
        return samples[::-1]

    def take_oldest(self, count: int, trace_decay: float) -> list[Sample]:
        """Removes the oldest positions as samples, whose returns bootstrap from the newest one."""
        *earlier, newest = self.positions
        del self.positions[:count]
        return Trajectory(positions=earlier).samples(newest.values, trace_decay)[:count]
