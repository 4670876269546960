"""Tickets, which are the coordinator's orders for matches, and the players that they name."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kubeleague.spec.sections.scripts import SEARCH

Purpose = Literal["training", "evaluation", "rating", "exhibition", "tournament"]
Lineup = tuple[str, ...]
"""The name of the player on each side."""


class PlayerRef(NamedTuple):
    """Says where an actor gets a player: from a script, a weights file, or else its learner."""

    name: str
    script: str | None = None
    weights: str | None = None
    params: str = "{}"
    """The script's parameters. They are JSON text, so that a `PlayerRef` is hashable."""

    sides: tuple[int, ...] | None = None
    """The only sides that the player may take (it is "tied" to them), or None for all sides."""

    simulations: int | None = None
    """The simulations of search for each move. None leaves them to the weights file."""

    def with_search(self, simulations: int) -> "PlayerRef":
        return self._replace(name=f"{self.name}{SEARCH}:{simulations}", simulations=simulations)

    def can_take(self, side: int) -> bool:
        return self.sides is None or side in self.sides

    def can_meet(self, other: "PlayerRef") -> bool:
        """For a game of several sides. False if both players are tied to the same single side."""
        return self.sides is None or other.sides is None or len({*self.sides, *other.sides}) > 1

    @property
    def is_live(self) -> bool:
        return not (self.script or self.weights)


class Task(NamedTuple):
    """A stage or task of a curriculum, with its overrides for the game's parameters."""

    name: str
    params: Mapping[str, Any]


@dataclass(frozen=True)
class Ticket:
    """An order to an actor to play `count` matches among the same players.

    Match i has the seed `first_seed + i`, and the matches cycle through the `lineups`.
    """

    purpose: Purpose
    player_refs: tuple[PlayerRef, ...]
    lineups: tuple[Lineup, ...]
    count: int
    first_seed: int
    greedy: bool = False
    id: int = 0

    trainees: tuple[str, ...] = ()
    """The players that train on these matches."""

    params: Mapping[str, Any] = field(default_factory=dict)
    """Overrides for the game's parameters."""

    period: int | None = None
    """Set only on the tickets that an algorithm schedules itself. The seeds repeat after this many
    matches, so that several sets of weights can be compared on the same seeds."""

    opening_moves: int | None = None
    """Overrides the game's number of random first steps. Every lineup plays each opening once."""

    tasks: tuple[Task, ...] = ()
    """Draws from the curriculum. Each round of the lineups takes the next one."""

    reward_weights: tuple[float, ...] = ()
    """The present weight of each term of `game.rewards`. Only training tickets have any."""

    def tasks_of(self, numbers: NDArray[np.int64]) -> list[Task]:
        """The task of each of these matches. Matches with the same seed have the same task."""
        rounds = (numbers % self.period if self.period else numbers) // len(self.lineups)
        return [self.tasks[index] for index in rounds % len(self.tasks)]

    @property
    def live_players(self) -> set[str]:
        """The players that use their learners' newest weights, whether they train here or not."""
        return {player.name for player in self.player_refs if player.is_live}

    def split(self, most: int) -> list["Ticket"]:
        """The same matches on smaller tickets, each of whole rounds of the lineups."""
        size = max(1, most // len(self.lineups)) * len(self.lineups)
        return [
            replace(self, count=min(size, self.count - start), first_seed=self.first_seed + start)
            for start in range(0, self.count, size)
        ]


def draw_first_seed(random: np.random.Generator) -> int:
    # Many games take only 32-bit seeds, and a ticket adds to this one.
    return int(random.integers(2**30))
