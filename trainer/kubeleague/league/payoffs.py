"""Recent win rates between pairs of players, which drive matchmaking."""

import itertools
from collections.abc import Sequence

from pydantic import Field

from kubeleague.league.results import Tally, players_of, record_of
from kubeleague.spec.base import Data

DECAY = 0.99


class Payoffs(Data):
    pairs: dict[str, dict[str, tuple[float, float]]] = Field(default_factory=dict)
    """Decayed points and matches, for the first of two names in sorted order against the second."""

    def win_rate(self, player: str, opponent: str) -> float:
        first, second = sorted((player, opponent))
        points, matches = self.pairs.get(first, {}).get(second, (0.5, 1))
        return points / matches if player == first else 1 - points / matches

    def have_met(self, player: str, opponent: str) -> bool:
        first, second = sorted((player, opponent))
        return second in self.pairs.get(first, {})

    def record(self, tallies: Sequence[Tally]) -> None:
        """Matches that come together are taken to be evenly mixed. Taken lineup by lineup, the
        side that came last would outweigh the others."""
        met = {
            pair
            for part in tallies
            for pair in itertools.combinations(sorted(players_of(part.lineup)), 2)
        }
        for first, second in sorted(met):
            record = record_of(first, second, tallies)
            kept = DECAY**record.matches
            added = (1 - kept) / (1 - DECAY)
            row = self.pairs.setdefault(first, {})
            points, matches = row.get(second, (0, 0))
            row[second] = kept * points + added * record.score, kept * matches + added
