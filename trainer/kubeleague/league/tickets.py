"""Orders for matches."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

Purpose = Literal["training", "evaluation", "rating", "exhibition", "tournament"]
Lineup = tuple[str, ...]
"""The name of the player on each side."""


class PlayerRef(NamedTuple):
    """How to get hold of a player: by a script, by a weights file, or else from its learner."""

    name: str
    script: str | None = None
    weights: str | None = None
    params: str = "{}"
    """The script's, as JSON, so that a contender can be a key."""

    sides: tuple[int, ...] | None = None
    """Those that it is tied to, if any."""

    def can_take(self, side: int) -> bool:
        return self.sides is None or side in self.sides

    def can_meet(self, other: "PlayerRef") -> bool:
        """In a game of several sides. Two that are tied to the same single side never do."""
        return self.sides is None or other.sides is None or len({*self.sides, *other.sides}) > 1

    @property
    def is_live(self) -> bool:
        return not (self.script or self.weights)


@dataclass(frozen=True)
class Ticket:
    """Match i has the seed `first_seed + i`, and the lineups take turns."""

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
    """Laid over the game's."""

    period: int | None = None
    """Set only on the tickets that an algorithm hands out itself. The seeds repeat after so many
    matches, so that several sets of weights can be compared on the same ones."""

    opening_moves: int | None = None
    """Random first steps in place of the game's. Each opening is played once in every lineup."""

    @property
    def live_players(self) -> set[str]:
        """Those that play with their learners' newest weights, whether they train or not."""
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
