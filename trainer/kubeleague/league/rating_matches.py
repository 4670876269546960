"""Chooses the matches between frozen players, and rates them."""

from collections import Counter

import numpy as np

from kubeleague.league.ratings import rate, win_chance
from kubeleague.league.results import Matches, by_player, players_of
from kubeleague.league.state import FrozenPlayer, LeagueState
from kubeleague.league.tickets import Ticket, deal, draw_first_seed
from kubeleague.spec.league import LeagueSpec

_MATCHES_PER_TICKET = 16
_MOST_PLAYERS_IN_A_MATCH = 4
# Even a lopsided pair meets now and then, which ties the far ends of the pool together.
_LEAST_INTEREST = 0.02


class RatingMatches:
    def __init__(self, spec: LeagueSpec, state: LeagueState, sides: int, has_winner: bool) -> None:
        self._spec, self._state = spec, state
        self._sides, self._has_winner = sides, has_winner
        self._awaited: Counter[str] = Counter()
        self._awaited_matches = 0

    @property
    def complete(self) -> bool:
        least = self._spec.ratings.min_matches
        return not self._can_rate or all(player.matches >= least for player in self._state.pool)

    def order(self, random: np.random.Generator) -> Ticket | None:
        """While training goes on, these matches keep to their share."""
        state, ratings = self._state, self._spec.ratings
        budget = ratings.share * state.matches - state.rating_matches - self._awaited_matches
        if not self._can_rate or (budget <= 0 and not state.stopped):
            return None
        subject = min(state.pool, key=self._evidence)
        lacking = ratings.min_matches - self._evidence(subject)
        if lacking <= 0 and (state.stopped or not self._has_winner):
            return None
        if self._has_winner:
            players = [subject, *self._draw_rivals(subject, random)]
            lineups = deal([player.name for player in players], self._sides)
            most = min(_MATCHES_PER_TICKET, ratings.min_matches)
            count = max(1, most // len(lineups)) * len(lineups)
            first_seed = draw_first_seed(random)
        else:
            # Returns are comparable only on the same seeds.
            players, lineups = [subject], deal([subject.name], self._sides)
            count = lacking
            first_seed = self._spec.seed % 2**30 + self._evidence(subject)
        self._awaited.update({player.name: count for player in players})
        self._awaited_matches += count
        return Ticket("rating", tuple(p.contender for p in players), lineups, count, first_seed)

    def record(self, ticket: Ticket, matches: Matches) -> None:
        self._awaited.subtract({player.name: ticket.count for player in ticket.contenders})
        self._awaited_matches -= ticket.count
        self._state.rating_matches += ticket.count
        # In the ticket's order: the order of finishing would put all quick wins first.
        for row in np.argsort(matches.numbers):
            lineup = ticket.lineups[matches.numbers[row] % len(ticket.lineups)]
            players = [self._state.frozen[name] for name in players_of(lineup)]
            results = by_player(lineup, np.stack([matches.scores[row], matches.returns[row]]))
            scores, returns = results.tolist()
            if self._has_winner:
                rate([player.skill for player in players], scores)
            for player, player_return in zip(players, returns, strict=True):
                player.matches += 1
                player.total_return += player_return

    @property
    def _can_rate(self) -> bool:
        return not self._has_winner or len(self._state.pool) > 1

    def _evidence(self, player: FrozenPlayer) -> int:
        return player.matches + self._awaited[player.name]

    def _draw_rivals(
        self, subject: FrozenPlayer, random: np.random.Generator
    ) -> list[FrozenPlayer]:
        """An even match tells the most."""
        others = [player for player in self._state.pool if player is not subject]
        chances = np.array([win_chance(subject.skill, other.skill) for other in others])
        interest = chances * (1 - chances) + _LEAST_INTEREST
        count = min(len(others), self._sides - 1, _MOST_PLAYERS_IN_A_MATCH - 1)
        drawn = random.choice(len(others), count, replace=False, p=interest / interest.sum())
        return [others[index] for index in drawn]
