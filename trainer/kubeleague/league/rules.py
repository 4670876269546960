from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class GameRules:
    """The facts about a game that matchmaking and ratings need. A side is a team of seats, which
    one player controls in a match."""

    sides: Sequence[str]
    has_winner: bool
    tied_sides: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """The sides that a player may take, for each player that the manifest restricts."""

    discrete: bool = True
    """Whether all actions are choices, so that an entropy near 0 means certainty."""
