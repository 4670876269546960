"""The searched positions of one match, and the training targets that follow from them.

A sample has these columns:

    observation/PATH, seat   what the mover saw, and who it was
    policy                   the improved policy, with ILLEGAL for each action that was not legal
    returns                  the lambda-return of every seat
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from kubeleague.data.samples import Columns
from kubeleague.games.interface import Array

ILLEGAL = -1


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

    random_moves_left: int = 0
    positions: list[Position] = field(default_factory=list)

    def add_step(self, rewards: Array, discount: float) -> None:
        if self.positions:
            last = self.positions[-1]
            last.rewards = last.rewards + last.discount * rewards
            last.discount *= discount

    def samples(self, last_values: Array, trace_decay: float) -> Iterator[tuple[int, Columns]]:
        """Each position's network and its row. `last_values` stand for what follows the match."""
        returns = last_values
        for position in reversed(self.positions):
            played = position.rewards + position.discount * returns
            returns = (1 - trace_decay) * position.values + trace_decay * played
            yield position.network, position.columns | {"returns": returns.astype(np.float32)}
