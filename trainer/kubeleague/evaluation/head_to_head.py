"""Plays several pairs of players against each other, within a time limit."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np

from kubeleague.evaluation.local_matches import check_playable, play
from kubeleague.evaluation.versus import VersusScore, total_score
from kubeleague.games.interface import Array
from kubeleague.games.registry import build_game
from kubeleague.games.user_code import Trust
from kubeleague.league.matchmaking.lineups import Matchup
from kubeleague.league.ratings.repeats import Repeats, distinct_matches
from kubeleague.league.results import Matches
from kubeleague.league.tickets import Ticket
from kubeleague.players.scripted import ScriptFactory
from kubeleague.saved.league import SavedLeague

# Each round quadruples the matches so far, so the last one ends within about four times this limit.
_SECONDS_TO_BEGIN_A_ROUND, _GROWTH = 30, 4


@dataclass
class _Series:
    """One matchup's matches so far."""

    matchup: Matchup
    parts: list[tuple[Matches, Array]] = field(default_factory=list)
    """The matches of each round, and which of them were distinct."""

    @property
    def played(self) -> int:
        return sum(len(matches) for matches, _ in self.parts)

    def next_ticket(self, goal: int) -> Ticket:
        count = max(len(self.matchup.lineups), (_GROWTH - 1) * self.played)
        return self._ticket(min(count, goal - self.played), first_seed=self.played)

    def score(self, has_winner: bool) -> VersusScore:
        matches, distinct = zip(*self.parts, strict=True)
        whole = self._ticket(self.played, first_seed=0)
        return total_score(whole, Matches.join(matches), np.concatenate(distinct), has_winner)

    def _ticket(self, count: int, first_seed: int) -> Ticket:
        matchup = self.matchup
        return Ticket("exhibition", matchup.player_refs, matchup.lineups, count, first_seed)


def play_matchups(
    saved: SavedLeague,
    matchups: Sequence[Matchup],
    matches: int,
    fetch_weights: Callable[[str], bytes],
    trust: Trust,
) -> list[VersusScore]:
    """The first player's results in each of the matchups that `matchup_of` has made.

    A slow game gets fewer than `matches` matches. Time is checked only between rounds, since a
    round that was cut short would favour short matches. Call it inside a `workspace`.
    """
    if not matchups:
        return []
    spec, has_winner = saved.spec.game, saved.game.has_winner
    players = [*dict.fromkeys(ref for matchup in matchups for ref in matchup.player_refs)]
    slots = min(matches * len(matchups), check_playable(saved, players, trust))
    series, repeats = [*map(_Series, matchups)], Repeats(spec.opening_moves)
    with closing(build_game(spec, slots, trust)) as game:
        scripts = ScriptFactory(game, saved.game, trust, np.random.default_rng(0))
        deadline, goal = time.monotonic() + _SECONDS_TO_BEGIN_A_ROUND, matches
        while due := [one for one in series if one.played < goal]:
            tickets = [repeats.with_openings(one.next_ticket(matches)) for one in due]
            results = play(scripts, spec, slots, tickets, fetch_weights)
            for one, ticket, result in zip(due, tickets, results, strict=True):
                distinct = distinct_matches(repeats, ticket, result.matches, has_winner)
                one.parts = [] if distinct is None else [*one.parts, (result.matches, distinct)]
            if time.monotonic() > deadline:
                goal = 1  # Only a series that has just lost its results to repeats goes on.
    return [one.score(has_winner) for one in series]
