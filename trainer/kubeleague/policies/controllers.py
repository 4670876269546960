"""Controllers choose the actions of the rows that one player holds."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from kubeleague.games.interface import Indices, Tree, View


class Controller(ABC):
    """Plays some seats of one kind for one player, in any number of matches."""

    seats: Sequence[int]

    @abstractmethod
    def act(self, rows: Indices, view: View) -> Tree:
        """An action for each row, in the game's own terms."""


def draw_seed(random: np.random.Generator) -> int:
    return int(random.integers(2**31))
