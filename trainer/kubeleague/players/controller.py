"""The interface between the match runner and whatever chooses actions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kubeleague.games.interface import Array, Indices, Tree, View

PendingActions = Callable[[], Tree]


class Predictions(NamedTuple):
    """What a player's actions were chosen from, with a row for each action."""

    policy: dict[str, Tree]
    """The `probabilities` of discrete actions, and the `mean` and `std` of continuous ones."""

    values: Array | None
    """The discounted returns that the player expects. None if it has not learnt any."""


class Controller(ABC):
    """Chooses one player's actions for seats of one kind, in many matches at once.

    Seats of one *kind* have the same spaces. A *row* is one seat of one running match.
    """

    seats: Sequence[int]

    has_state: bool = False
    """Whether the controller keeps state for each row, and so needs `begin` and `finish`."""

    @abstractmethod
    def act(self, rows: Indices, view: View) -> Tree:
        """Return an action for each row, in the game's action space."""

    def start(self, rows: Indices, view: View) -> PendingActions:
        """Begins `act`, and returns a function that ends it. A GPU can work in between."""
        actions = self.act(rows, view)
        return lambda: actions

    def act_with_predictions(self, rows: Indices, view: View) -> tuple[Tree, Predictions | None]:
        """As `act`, for a match that a person watches. A scripted player has no predictions."""
        return self.act(rows, view), None

    def begin(self, rows: Indices, seeds: Indices) -> None:  # noqa: B027
        """Called when these rows start matches with these seeds."""

    def set_match_numbers(self, rows: Indices, numbers: Indices) -> None:  # noqa: B027
        """Called after `begin`, with each match's index in its ticket (an order for matches)."""

    def finish(self, rows: Indices) -> None:  # noqa: B027
        """Called when the matches of these rows are over."""


def draw_seed(random: np.random.Generator) -> int:
    return int(random.integers(2**31))
