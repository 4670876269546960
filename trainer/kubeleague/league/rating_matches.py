"""Chooses the matches between frozen players, and rates them."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from kubeleague.league.lineups import Table, deal, deal_with_rivals, open_sides
from kubeleague.league.ratings import rate, win_chance
from kubeleague.league.results import Matches, by_player, players_of
from kubeleague.league.rules import Rules
from kubeleague.league.state import FrozenPlayer, LeagueState
from kubeleague.league.tickets import Contender, Ticket, draw_first_seed
from kubeleague.spec.league import LeagueSpec

_MATCHES_PER_TICKET, _TICKETS_IN_A_TRAINING_TICKET = 16, 8
_MOST_SAVED_UP = 1024
PLAYERS_IN_A_MATCH = 4
# Even a lopsided pair meets now and then, which ties the far ends of the pool together.
_LEAST_INTEREST = 0.02


class RatingMatches:
    def __init__(self, spec: LeagueSpec, state: LeagueState, rules: Rules) -> None:
        self._spec, self._state = spec, state
        self._sides, self._has_winner = len(rules.sides), rules.has_winner
        most_in_training = 1 + max(
            player.opponents.distinct or 1 for player in spec.learning_players
        )
        self._table_size = min(self._sides, max(PLAYERS_IN_A_MATCH, most_in_training))
        self._awaited: Counter[str] = Counter()
        self._budget = 0.0

    @property
    def complete(self) -> bool:
        return all(player.matches >= self._spec.ratings.min_matches for player in self._ratable())

    def earn(self, training_matches: float) -> None:
        # What cannot be spent, for want of rivals, must not come in a flood later.
        earned = self._spec.ratings.share * training_matches
        self._budget = min(self._budget, _MOST_SAVED_UP) + earned

    def order(self, random: np.random.Generator, training_ticket: int) -> Ticket | None:
        """While training goes on, these matches keep to their share."""
        state, ratings = self._state, self._spec.ratings
        if self._budget <= 0 and not state.stopped:
            return None
        subject = min(self._ratable(), key=self._evidence, default=None)
        if subject is None:
            return None
        lacking = ratings.min_matches - self._evidence(subject)
        if lacking <= 0 and (state.stopped or not self._has_winner):
            return None
        if self._has_winner:
            table = self._table_with_rivals(subject, random)
            # In a fast game, a ticket's own forward passes would cost more than a few matches.
            size = max(_MATCHES_PER_TICKET, training_ticket // _TICKETS_IN_A_TRAINING_TICKET)
            rounds = min(size, ratings.min_matches) // len(table.lineups)
            count = min(max(1, rounds) * len(table.lineups), max(ratings.min_matches, 2))
            first_seed = draw_first_seed(random)
        else:
            # Returns are comparable only in the same company and on the same seeds.
            solo = deal([subject.contender], self._sides, state.listed)
            assert solo is not None
            table, count = solo, lacking
            first_seed = self._spec.seed % 2**30 + self._evidence(subject)
        ticket = Ticket("rating", table.contenders, table.lineups, count, first_seed)
        self._awaited.update(dict.fromkeys(judged_on(ticket, self._has_winner), count))
        self._budget -= count
        return ticket

    def record(self, ticket: Ticket, matches: Matches) -> None:
        judged = judged_on(ticket, self._has_winner)
        self._awaited.subtract(dict.fromkeys(judged, ticket.count))
        self._state.rating_matches += ticket.count
        rate_matches(ticket, matches, self._state.frozen, self._has_winner)

    def _ratable(self) -> list[FrozenPlayer]:
        pool = self._state.pool
        if self._has_winner:
            fills_a_match = len(pool) > 1 and not open_sides(_contenders(pool), self._sides)
            return pool if fills_a_match else []
        lacking = set(open_sides(self._state.listed, self._sides))
        return [player for player in pool if player.sides is None or lacking <= set(player.sides)]

    def _evidence(self, player: FrozenPlayer) -> int:
        return player.matches + self._awaited[player.name]

    def _table_with_rivals(self, subject: FrozenPlayer, random: np.random.Generator) -> Table:
        """An even match tells the most, and one of a pair that has seldom met."""
        others = [player for player in self._state.pool if player is not subject]
        chances = np.array([win_chance(subject.skill, other.skill) for other in others])
        met = np.array([self._state.payoffs.matches(subject.name, other.name) for other in others])
        interest = (chances * (1 - chances) + _LEAST_INTEREST) / (1 + met / _MATCHES_PER_TICKET)
        # Sorting by this key is drawing without replacement, in proportion to the interest.
        order = np.argsort(random.exponential(size=len(others)) / interest)
        rivals = [others[index].contender for index in order]
        return deal_with_rivals(subject.contender, rivals, self._table_size, self._sides)


def judged_on(ticket: Ticket, has_winner: bool) -> list[str]:
    """Where nobody wins, the other players only keep the first one company."""
    return [player.name for player in ticket.contenders[: None if has_winner else 1]]


def rate_matches(
    ticket: Ticket, matches: Matches, frozen: Mapping[str, FrozenPlayer], has_winner: bool
) -> None:
    judged = judged_on(ticket, has_winner)
    by_side, turns = (
        np.stack([matches.scores, matches.returns], 1),
        matches.numbers % len(ticket.lineups),
    )
    results: dict[int, list[list[float]]] = {}
    for turn in np.unique(turns).tolist():
        rows = np.flatnonzero(turns == turn)
        own = by_player(ticket.lineups[turn], by_side[rows]).tolist()
        results |= dict(zip(matches.numbers[rows].tolist(), own, strict=True))
    # In the ticket's order: the order of finishing would put all quick wins first.
    for number, (scores, returns) in sorted(results.items()):
        lineup = ticket.lineups[number % len(ticket.lineups)]
        players = [frozen[name] for name in players_of(lineup)]
        if has_winner:
            rate([player.skill for player in players], scores)
        for player, player_return in zip(players, returns, strict=True):
            if player.name in judged:
                player.matches += 1
                player.total_return += player_return
                player.total_squared_return += player_return**2


def _contenders(players: list[FrozenPlayer]) -> list[Contender]:
    """One for each distinct tie to sides."""
    return [player.contender for player in {player.sides: player for player in players}.values()]
