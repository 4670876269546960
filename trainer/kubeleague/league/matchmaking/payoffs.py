import itertools
from collections.abc import Collection, Sequence

from pydantic import Field

from kubeleague.league.results import Tally, players_of, record_of
from kubeleague.spec.base import Data

_UNMET = 0.0, 0.0, 0


class Payoffs(Data):
    """The win rates between pairs of players, which drive matchmaking. Old results may decay."""

    pairs: dict[str, dict[str, tuple[float, float, int]]] = Field(default_factory=dict)
    """For two names in sorted order: the first's decayed points, decayed matches, all matches."""

    def win_rate(self, player: str, opponent: str) -> float:
        points, weight, _ = self._pair(player, opponent)
        rate = min(1, points / weight) if weight else 0.5
        return rate if player < opponent else 1 - rate

    def matches(self, player: str, opponent: str) -> int:
        return self._pair(player, opponent)[2]

    def record(self, tallies: Sequence[Tally], decay: float) -> None:
        """Adds matches, and decays each pair's older results. The tallies count as evenly mixed: if
        they were added lineup by lineup, the last lineup would outweigh the others."""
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
        """Adds matches without decaying the older results."""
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
