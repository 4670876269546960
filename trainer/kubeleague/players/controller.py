"""Controllers choose the actions of the rows that one player holds."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from kubeleague.games.interface import Indices, Tree, View


class Controller(ABC):
    """Plays some seats of one kind for one player, in any number of matches."""

    seats: Sequence[int]

    has_state: bool = False
    """Whether it keeps something for each match and seat, and so needs `begin` and `finish`."""

    @abstractmethod
    def act(self, rows: Indices, view: View) -> Tree:
        """An action for each row, in the game's own terms."""

    def begin(self, rows: Indices, seeds: Indices) -> None:  # noqa: B027
        """These rows start matches with these seeds."""

    def set_match_numbers(self, rows: Indices, numbers: Indices) -> None:  # noqa: B027
        """Called after `begin`, with each row's match number within its ticket."""

    def finish(self, rows: Indices) -> None:  # noqa: B027
        """The matches of these rows are over."""


def draw_seed(random: np.random.Generator) -> int:
    return int(random.integers(2**31))
