import itertools
import math
from collections.abc import Sequence

import numpy as np

from kubeleague.league.matchmaking.lineups import Matchup, deal
from kubeleague.league.ratings.bradley_terry import POINTS_PER_LOG_ODDS
from kubeleague.league.ratings.intervals import Z_95
from kubeleague.league.ratings.rating_matches import RatingMatches
from kubeleague.league.results import Array
from kubeleague.league.rules import GameRules
from kubeleague.league.state import FrozenPlayer, LeagueState, PlayoffState
from kubeleague.league.tickets import Ticket
from kubeleague.spec.resources.league import LeagueSpec

_TOP_FINALISTS, _NEWEST_FINALISTS = 4, 4
# The playoff may play this many times `ratings.share` of the training matches.
_TIMES_THE_SHARE, _MAX_MATCHES = 2, 24_000
_ROUNDS, _MIN_MATCHES_OF_A_PAIR = 8, 16
# How far a pair's true score tends to lie from what their ratings predict.
_MISFIT = 0.1
# In standard errors: the lead that drops a finalist, and the margin in choosing the winner.
_CLEAR_LEAD, _CAUTION = 2.0, 1.0


class Playoff:
    """Picks a league's best player after training, by more matches among the likeliest finalists.

    Each round plays only the pairs that could still change the winner. The winner has the highest
    score against its hardest fellow finalist. A rating alone would not do: snapshots often beat
    each other in a circle, which ratings average away.
    """

    def __init__(
        self, spec: LeagueSpec, state: LeagueState, rules: GameRules, ratings: RatingMatches
    ) -> None:
        self._spec, self._state, self._rules, self._ratings = spec, state, rules, ratings

    @property
    def is_over(self) -> bool:
        playoff = self._state.playoff
        return playoff is None or playoff.is_over

    def next_round(self, random: np.random.Generator) -> list[Ticket]:
        """The next round's tickets, or none at the end. Call it once all earlier matches are in."""
        state, playoff = self._state, self._state.playoff
        assert playoff is not None
        candidates = state.candidates(self._rules.has_winner)
        playoff.finalists = playoff.finalists or self._choose_finalists(candidates)
        finalists = [player for player in candidates if player.name in playoff.finalists]
        share = _TIMES_THE_SHARE * self._spec.ratings.share
        budget = min(int(share * state.matches), _MAX_MATCHES)
        size = min(budget - playoff.matches, max(budget // _ROUNDS, _MIN_MATCHES_OF_A_PAIR))
        tickets: list[Ticket] = []
        if self._rules.has_winner and len(finalists) > 1:
            tickets = self._head_to_head(playoff, finalists, size, random)
        elif len(finalists) > 1:
            tickets = self._on_further_seeds(finalists, size)
        playoff.matches += sum(ticket.count for ticket in tickets)
        playoff.is_over = not tickets
        return tickets

    def _choose_finalists(self, candidates: Sequence[FrozenPlayer]) -> list[str]:
        """The leader, its player's newest snapshots, and the players with the top upper bounds."""
        has_winner = self._rules.has_winner
        if not candidates:
            return []
        leader = max(candidates, key=lambda player: player.bounds(has_winner)[0])
        top = sorted(candidates, key=lambda player: -player.bounds(has_winner)[1])[:_TOP_FINALISTS]
        series = [p for p in candidates if leader.origin and p.origin == leader.origin]
        return [*dict.fromkeys(p.name for p in (leader, *top, *series[:_NEWEST_FINALISTS]))]

    def _head_to_head(
        self,
        playoff: PlayoffState,
        finalists: Sequence[FrozenPlayer],
        size: int,
        random: np.random.Generator,
    ) -> list[Ticket]:
        matchups = {
            (a, b): self._matchup(finalists[a], finalists[b])
            for a, b in itertools.combinations(range(len(finalists)), 2)
        }
        scores, errors = np.full((2, len(finalists), len(finalists)), [[[np.inf]], [[0.0]]])
        for (a, b), matchup in matchups.items():
            score, errors[a, b] = self._estimate(finalists[a], finalists[b], matchup is not None)
            scores[a, b], scores[b, a], errors[b, a] = score, 1 - score, errors[a, b]
        leader = int((scores - _CAUTION * errors).min(1).argmax())
        pairs = _open_pairs(scores, errors, leader)[: max(0, size) // _MIN_MATCHES_OF_A_PAIR]
        if not pairs:
            playoff.winner = finalists[leader].name
        chosen: list[Matchup] = []
        for a, b in pairs:
            if matchup := matchups[a, b]:
                chosen.append(matchup)
            else:  # The two do not meet, so more rating matches must tell them apart.
                able = [finalists[place] for place in (a, b)]
                chosen += filter(None, (self._ratings.matchup_with_rivals(p, random) for p in able))
        return [self._ratings.ticket(matchup, size // len(chosen), random) for matchup in chosen]

    def _on_further_seeds(self, finalists: Sequence[FrozenPlayer], size: int) -> list[Ticket]:
        """In a game without a winner, the finalists that may be best play up to the same seed."""
        leader = max(finalists, key=lambda player: player.bounds(False)[0])
        least = leader.bounds(False)[0]
        close = [p for p in finalists if p is leader or p.bounds(False)[1] > least]
        if len(close) < 2 or size < len(close):
            return []
        goal = min(player.matches for player in close) + size // len(close)
        behind = [player for player in close if player.matches < goal]
        return [*filter(None, (self._ratings.solo_ticket(p, goal - p.matches) for p in behind))]

    def _matchup(self, first: FrozenPlayer, second: FrozenPlayer) -> Matchup | None:
        """None if either is tied to sides, since a match would not compare like with like."""
        if first.sides or second.sides:
            return None
        return deal([first.ref, second.ref], len(self._rules.sides))

    def _estimate(
        self, first: FrozenPlayer, other: FrozenPlayer, meet: bool
    ) -> tuple[float, float]:
        """The first player's score against the other, and its standard error. Their ratings give
        the prior, and their own matches update it."""
        (low, high), (other_low, other_high) = first.bounds(True), other.bounds(True)
        lead = (low + high - other_low - other_high) / 2 / POINTS_PER_LOG_ODDS
        spread = math.hypot(high - low, other_high - other_low) / 2 / Z_95 / POINTS_PER_LOG_ODDS
        predicted, error = (1 + math.tanh(lead / 2)) / 2, spread / 4
        if not meet:
            return predicted, error
        prior_matches = 0.25 / (error**2 + _MISFIT**2)
        score, matches = self._state.counts.head_to_head(first.name, other.name)
        total = matches + prior_matches
        return (matches * score + prior_matches * predicted) / total, math.sqrt(0.25 / total)


def _open_pairs(scores: Array, errors: Array, leader: int) -> list[tuple[int, int]]:
    """The pairs that may still decide a possible winner's worst score, the least certain first."""
    low, high = scores - _CLEAR_LEAD * errors, scores + _CLEAR_LEAD * errors
    may_win = high.min(1) > low[leader].min()
    if may_win.sum() < 2:
        return []
    is_open = may_win[:, None] & (low < high.min(1, keepdims=True))
    pairs = np.argwhere(np.triu(is_open | is_open.T)).tolist()
    return sorted(((a, b) for a, b in pairs), key=lambda pair: -errors[pair])
