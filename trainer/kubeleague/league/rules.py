"""What the league's logic needs to know of the game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class GameRules:
    sides: Sequence[str]
    has_winner: bool
    tied_sides: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """For the manifest's players that may not take every side."""

    discrete: bool = True
    """Whether all actions are choices, so that an entropy near 0 means certainty."""
