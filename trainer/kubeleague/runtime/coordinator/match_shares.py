"""Divides the training matches that may run at once among the actors.

The total follows the players' batch sizes. If every actor filled its slots instead, more actors
would mean older samples and shorter advantage traces, and so another result.
"""

from dataclasses import dataclass

# An actor is slow for each step when it plays much less than this share of its slots, so a small
# total goes to a few actors. A slow game needs several, however small the total is.
_SMALLEST_SHARE_OF_SLOTS = 1 / 8
_ACTORS_FOR_ANY_TOTAL = 8


@dataclass(frozen=True)
class MatchShares:
    total: int
    actors: int
    slots: int
    """The most matches that one actor can play at once."""

    @property
    def training_actors(self) -> int:
        """How many actors get a share. The others play only ratings and evaluations."""
        worthwhile = int(self.total / (self.slots * _SMALLEST_SHARE_OF_SLOTS))
        return max(1, min(self.actors, self.total, max(_ACTORS_FOR_ANY_TOTAL, worthwhile)))

    def of(self, rank: int) -> int:
        """The share of an actor. The one that joined first has the rank 0."""
        if rank >= self.training_actors:
            return 0
        even, rest = divmod(self.total, self.training_actors)
        return min(self.slots, even + (rank < rest))
