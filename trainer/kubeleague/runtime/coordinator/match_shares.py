"""How many training matches each actor plays.

The total follows the players' batch sizes. If every actor filled its slots instead, more actors
would mean older samples and shorter advantage traces, and so a different result.
"""

from dataclasses import dataclass

# An actor that uses much less than this share of its slots is inefficient, so a small total goes to
# only a few actors. But a slow game needs several actors, however small the total is.
_SMALLEST_SHARE_OF_SLOTS = 1 / 8
_ACTORS_FOR_ANY_TOTAL = 8


@dataclass(frozen=True)
class MatchShares:
    """Divides `total` simultaneous training matches among actors that can each play `slots`."""

    total: int
    actors: int
    slots: int

    @property
    def training_actors(self) -> int:
        """How many actors get a share. The others play only ratings and evaluations."""
        worthwhile = int(self.total / (self.slots * _SMALLEST_SHARE_OF_SLOTS))
        return max(1, min(self.actors, self.total, max(_ACTORS_FOR_ANY_TOTAL, worthwhile)))

    def of(self, rank: int) -> int:
        """The number of matches for one actor. The actor that joined first has rank 0."""
        if rank >= self.training_actors:
            return 0
        even, rest = divmod(self.total, self.training_actors)
        return min(self.slots, even + (rank < rest))
