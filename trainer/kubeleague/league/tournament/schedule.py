import math
from collections.abc import Sequence

import numpy as np

from kubeleague.league.matchmaking.lineups import Matchup, deal_with_rivals, open_sides
from kubeleague.league.ratings.bradley_terry import Fit
from kubeleague.league.ratings.rating_matches import PLAYERS_IN_A_MATCH, rated_players
from kubeleague.league.results import Array
from kubeleague.league.rules import GameRules
from kubeleague.league.tickets import PlayerRef, Ticket, draw_first_seed
from kubeleague.league.tournament.state import TournamentPlayer, TournamentState
from kubeleague.spec.resources.tournament import ALL, MATCHES_PER_PLAYER, TournamentSpec

_LARGEST_TICKET = 32
# Each pair's matches are spread over this many tickets, so a tournament that is cut short is fair.
_ROUNDS = 4
# Even a lopsided pair meets now and then, which links the ratings of the strongest and weakest.
_MIN_INTEREST = 1e-4


def can_fill_a_match(players: Sequence[TournamentPlayer], rules: GameRules) -> bool:
    player_refs = [player.ref for player in players]
    return len(players) > rules.has_winner and not open_sides(player_refs, len(rules.sides))


class Schedule:
    """Chooses a tournament's next matches, for a fixed set of players.

    It counts matches when they are ordered, not when they end, so that many can run at once.
    """

    def __init__(self, spec: TournamentSpec, state: TournamentState, rules: GameRules) -> None:
        self._spec, self._state, self._rules = spec, state, rules
        players = [player for player in state.listed if not player.withdrawn]
        self.can_play = can_fill_a_match(players, rules)
        self._players = [player.ref for player in players]
        self._places = {player.name: place for place, player in enumerate(players)}
        self._matches = np.array([player.matches for player in players])
        self._met = np.zeros((len(players), len(players)))
        for first, row in state.counts.pairs.items():
            for second, (_, matches, _) in row.items():
                if first in self._places and second in self._places:
                    self._met[self._places[first], self._places[second]] += matches
        self._met += self._met.T
        # Two players that are tied to the same single side never meet, and no player meets itself.
        only = [p.sides[0] if len(p.sides or ()) == 1 else ~i for i, p in enumerate(players)]  # type: ignore[index]
        self._met[np.equal.outer(only, only)] = np.inf

    @property
    def is_complete(self) -> bool:
        """Whether every player has been given its matches."""
        return self._subject() is None

    def count(self, ticket: Ticket) -> None:
        rated = rated_players(ticket, self._rules.has_winner)
        places = [self._places[name] for name in rated if name in self._places]
        self._matches[places] += ticket.count
        self._met[np.ix_(places, places)] += ticket.count

    def next_ticket(self, fit: Fit | None, random: np.random.Generator) -> Ticket | None:
        """The next matches, if any are left. With `fit`, the ratings guide the choice of rivals."""
        if (subject := self._subject()) is None:
            return None
        if self._rules.has_winner:
            matchup, first_seed = self._matchup(subject, fit, random), draw_first_seed(random)
            rounds = max(1, min(self._ticket_size(), _LARGEST_TICKET) // len(matchup.lineups))
            count = rounds * len(matchup.lineups)
        else:
            # Returns are comparable only with the same other players and on the same seeds.
            matchup = self._solo_matchup(self._players[subject])
            played = int(self._matches[subject])
            first_seed = self._spec.seed % 2**30 + played
            count = int(np.clip(self._quota(1) - played, 1, _LARGEST_TICKET))
        return Ticket(
            "tournament", matchup.player_refs, matchup.lineups, count, first_seed, self._spec.greedy
        )

    def _subject(self) -> int | None:
        spec = self._spec
        if not self.can_play:
            return None
        if spec.quota is None or self._matches.min() < spec.quota:
            return int(self._matches.argmin())
        if spec.schedule == "roundRobin" and self._rules.has_winner and not spec.matches_per_player:
            return next(iter(np.flatnonzero((self._met == 0).any(1)).tolist()), None)
        return None

    def _matchup(self, subject: int, fit: Fit | None, random: np.random.Generator) -> Matchup:
        if fit is None:
            order = np.lexsort((random.random(len(self._met)), self._matches, self._met[subject]))
        else:
            # Sorting by this key is drawing without replacement, in proportion to the interest.
            keys = random.exponential(size=len(self._met)) / self._interest(subject, fit)
            order = np.argsort(np.where(np.isinf(self._met[subject]), np.inf, keys))
        rivals = [self._players[place] for place in order.tolist() if place != subject]
        sides, requested = len(self._rules.sides), self._spec.players_per_match
        size = sides if requested == ALL else min(sides, requested or PLAYERS_IN_A_MATCH)
        matchup = deal_with_rivals(self._players[subject], rivals, size, sides)
        if rivals[0] not in matchup.player_refs:  # Their tied sides keep the two from meeting.
            rival = self._places[rivals[0].name]
            self._met[subject, rival] = self._met[rival, subject] = np.inf
        return matchup

    def _interest(self, subject: int, fit: Fit) -> Array:
        """Each rival's weight in the draw. It is high for an uncertain and even pairing."""
        places = np.array([fit.places[player.name] for player in self._players])
        place = places[subject]
        variance = fit.variances_from(place)[places]
        evenness = 1 - np.tanh((fit.strengths[place] - fit.strengths[places]) / 2) ** 2
        return np.asarray(variance.clip(min=1e-9) * (evenness**2 + _MIN_INTEREST))

    def _solo_matchup(self, subject: PlayerRef) -> Matchup:
        state, lineup = self._state, []
        # The anchor comes first, and the rest by name, so the manifest's order does not matter.
        ranked = sorted(self._players, key=lambda p: (p.name != state.anchor, p.name))
        for side, name in enumerate(self._rules.sides):
            if not subject.can_take(side):
                state.company.setdefault(name, next(p.name for p in ranked if p.can_take(side)))
            lineup.append(subject.name if subject.can_take(side) else state.company[name])
        names = dict.fromkeys([subject.name, *lineup])
        return Matchup(tuple(state.players[name].ref for name in names), (tuple(lineup),))

    def _quota(self, rated: int) -> float:
        """The matches that each player should get, if a match counts for `rated` players."""
        spec, limit = self._spec, self._spec.stop.matches
        share = rated * limit // len(self._players) if limit else math.inf
        return min(spec.quota or math.inf, share)

    def _ticket_size(self) -> int:
        quota = self._quota(2)
        matches = int(MATCHES_PER_PLAYER if quota == math.inf else quota)
        return matches // (len(self._players) - 1) // _ROUNDS
