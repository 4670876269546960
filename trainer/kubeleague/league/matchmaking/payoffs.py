"""Win rates between pairs of players, which drive matchmaking."""

import itertools
from collections.abc import Collection, Sequence

from pydantic import Field

from kubeleague.league.results import Tally, players_of, record_of
from kubeleague.spec.base import Data

_UNMET = 0.0, 0.0, 0


class Payoffs(Data):
    pairs: dict[str, dict[str, tuple[float, float, int]]] = Field(default_factory=dict)
    """For the first of two names in sorted order against the second: decayed points, decayed
    matches, and all matches."""

    def win_rate(self, player: str, opponent: str) -> float:
        points, weight, _ = self._pair(player, opponent)
        rate = min(1, points / weight) if weight else 0.5
        return rate if player < opponent else 1 - rate

    def matches(self, player: str, opponent: str) -> int:
        return self._pair(player, opponent)[2]

    def record(self, tallies: Sequence[Tally], decay: float) -> None:
        """Matches that come together are taken to be evenly mixed. Taken lineup by lineup, the
        side that came last would outweigh the others."""
        lineups = (sorted(players_of(part.lineup)) for part in tallies)
        met = {pair for players in lineups for pair in itertools.combinations(players, 2)}
        for first, second in sorted(met):
            record = record_of(first, second, tallies)
            kept = decay**record.matches
            added = (1 - kept) / (1 - decay) if decay < 1 else record.matches
            points, weight, matches = self._pair(first, second)
            points, weight = kept * points + added * record.score, kept * weight + added
            self.pairs.setdefault(first, {})[second] = points, weight, matches + record.matches

    def add(self, player: str, opponent: str, points: float, matches: int) -> None:
        """Matches that do not decay."""
        first, second = sorted((player, opponent))
        total, weight, count = self._pair(first, second)
        total += points if player == first else matches - points
        self.pairs.setdefault(first, {})[second] = total, weight + matches, count + matches

    def forget(self, players: Collection[str]) -> None:
        self.pairs = {
            first: {second: pair for second, pair in row.items() if second not in players}
            for first, row in self.pairs.items()
            if first not in players
        }

    def _pair(self, player: str, opponent: str) -> tuple[float, float, int]:
        first, second = sorted((player, opponent))
        return self.pairs.get(first, {}).get(second, _UNMET)
