from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from kubeleague.league.matchmaking.lineups import Matchup, deal, deal_with_rivals, open_sides
from kubeleague.league.ratings.bradley_terry import Fit
from kubeleague.league.ratings.repeats import Repeats
from kubeleague.league.ratings.skill import rate, win_chance
from kubeleague.league.results import (
    Array,
    Matches,
    Tally,
    by_player,
    count_by_lineup,
    players_of,
    tally,
)
from kubeleague.league.rules import GameRules
from kubeleague.league.state import FrozenPlayer, LeagueState
from kubeleague.league.tickets import PlayerRef, Ticket, draw_first_seed
from kubeleague.spec.resources.league import LeagueSpec

_MATCHES_PER_TICKET, _TICKETS_IN_A_TRAINING_TICKET = 16, 8
_MAX_SAVED_UP = 1024
PLAYERS_IN_A_MATCH = 4
# Even a lopsided pair meets now and then, which links the ratings of the strongest and weakest.
_MIN_INTEREST = 0.02
# Once every player has `ratings.minMatches`, this share of the tickets goes to the strongest.
_SHARE_FOR_THE_TOP = 0.5
# A fit's cost grows with the pool, so it is spread over one ticket for every so many players.
_MIN_TICKETS_BETWEEN_FITS, _PLAYERS_PER_TICKET_BETWEEN_FITS = 8, 4
_PLAYERS_OF_A_QUICK_FIT = 256
# Every pair that has met is written with every save. So that a long run does not fill the whole
# matrix, a player with this many past rivals chooses among them. Newer players still choose it.
MAX_RIVALS = 48


class RatingMatches:
    """Schedules matches among a league's frozen players, and turns the results into ratings.

    During training, these matches have a budget: `ratings.share` of the training matches.
    """

    def __init__(self, spec: LeagueSpec, state: LeagueState, rules: GameRules) -> None:
        self._spec, self._state, self._rules = spec, state, rules
        self._sides, self._has_winner = len(rules.sides), rules.has_winner
        most_in_training = 1 + max(p.opponents.distinct or 1 for p in spec.learning_players)
        self._matchup_size = min(self._sides, max(PLAYERS_IN_A_MATCH, most_in_training))
        self._pending: Counter[str] = Counter()
        self._budget = 0.0
        self.repeats = Repeats(spec.game.opening_moves)
        self._fit: Fit | None = None

    @property
    def complete(self) -> bool:
        """Whether every player has had its matches, and none is still being played."""
        least = self._spec.ratings.min_matches
        has_had_them = all(player.rating_matches >= least for player in self._ratable())
        return has_had_them and not any(self._pending.values())

    def add_budget(self, training_matches: float) -> None:
        # A budget that is unspent for lack of rivals is capped, or it would cause a burst later.
        earned = self._spec.ratings.share * training_matches
        self._budget = min(self._budget, _MAX_SAVED_UP) + earned

    def next_ticket(self, random: np.random.Generator, training_ticket: int) -> Ticket | None:
        """The next rating ticket, or None if the budget is spent or no player needs one."""
        state, ratings = self._state, self._spec.ratings
        if self._budget <= 0 and not state.stopped:
            return None
        # Among equals the newest goes first, as it is the likeliest to be the best.
        pool = self._ratable()[::-1]
        subject = min(pool, key=self._ordered_matches, default=None)
        if subject is None:
            return None
        lacking = ratings.min_matches - self._ordered_matches(subject)
        if lacking <= 0 and (state.stopped or not self._has_winner):
            return None
        if not self._has_winner:
            return self.solo_ticket(subject, lacking)
        is_for_the_top = lacking <= 0 and random.random() < _SHARE_FOR_THE_TOP
        matchup = self._top_matchup(pool, random) if is_for_the_top else None
        matchup = matchup or self.matchup_with_rivals(subject, random)
        assert matchup is not None
        # In a fast game, a ticket's own forward passes would cost more than a few matches.
        size = max(_MATCHES_PER_TICKET, training_ticket // _TICKETS_IN_A_TRAINING_TICKET)
        return self.ticket(matchup, min(size, ratings.min_matches), random)

    def ticket(self, matchup: Matchup, size: int, random: np.random.Generator) -> Ticket:
        """Orders whole rounds of the lineups, unless one round is far more than `size`."""
        lineups, least = matchup.lineups, max(self._spec.ratings.min_matches, 2)
        count = size // len(lineups) * len(lineups) or min(len(lineups), least)
        ticket = Ticket("rating", matchup.player_refs, lineups, count, draw_first_seed(random))
        return self._add_pending(self.repeats.with_openings(ticket))

    def solo_ticket(self, subject: FrozenPlayer, count: int) -> Ticket | None:
        """A ticket for a game without a winner. Every subject gets the same other players and
        seeds, so that returns compare. None if the listed players cannot fill the other sides."""
        if (matchup := deal([subject.ref], self._sides, self._state.listed)) is None:
            return None
        first_seed = self._spec.seed % 2**30 + self._ordered_matches(subject)
        ticket = Ticket("rating", matchup.player_refs, matchup.lineups, count, first_seed)
        return self._add_pending(ticket)

    def matchup_with_rivals(
        self, subject: FrozenPlayer, random: np.random.Generator
    ) -> Matchup | None:
        """Draws rivals for the subject. It prefers even matches and pairs that have seldom met,
        since those tell the most. None if the pool cannot fill a match."""
        others = [player for player in self._ratable() if player is not subject]
        if not others:
            return None
        chances = np.array([win_chance(subject.skill, other.skill) for other in others])
        met = np.array([self._state.payoffs.matches(subject.name, other.name) for other in others])
        interest = (chances * (1 - chances) + _MIN_INTEREST) / (1 + met / _MATCHES_PER_TICKET)
        # Sorting by this key is drawing without replacement, in proportion to the interest.
        keys = random.exponential(size=len(others)) / interest
        order = np.lexsort([keys, _are_over_rival_limit(met)])
        rivals = [others[index].ref for index in order]
        return deal_with_rivals(subject.ref, rivals, self._matchup_size, self._sides)

    def record(self, ticket: Ticket, matches: Matches, tallies: list[Tally]) -> None:
        state, rated = self._state, rated_players(ticket, self._has_winner)
        self._pending.subtract(dict.fromkeys(rated, ticket.count))
        if not self._has_winner:
            rate_matches(ticket, matches, state.frozen, None)
        elif (distinct := self.repeats.distinct(ticket, matches)) is not None:
            self._count(ticket, matches, tallies, distinct)
            if self._fit_is_due(rated, ticket.count):
                self.refit_if_stale()
        else:
            return  # The players still lack these matches. Their next ticket gets random openings.
        state.rating_matches += ticket.count

    def record_evaluation(self, rounds: Iterable[tuple[Ticket, Matches, Array]]) -> None:
        """Counts an evaluation for the snapshot that has the evaluated weights, if there is one."""
        state = self._state
        for ticket, matches, distinct in rounds:
            subject, *opponents = ticket.player_refs
            series = (p for p in reversed(state.frozen.values()) if p.origin == subject.name)
            if not (snapshot := next((p for p in series if p.weights == subject.weights), None)):
                return
            # No player's name has a colon, so one that is listed later cannot inherit results.
            names = {p.name: p.name if p.name in state.frozen else f":{p.name}" for p in opponents}
            names[subject.name] = snapshot.name
            player_refs = tuple(p._replace(name=names[p.name]) for p in ticket.player_refs)
            lineups = tuple(tuple(names[name] for name in lineup) for lineup in ticket.lineups)
            renamed = replace(ticket, player_refs=player_refs, lineups=lineups)
            self._count(renamed, matches, tally(renamed, matches), distinct)
            for name in state.frozen.keys() & names.values():
                state.frozen[name].evaluation_matches += len(matches)
        if len(state.frozen) <= _PLAYERS_OF_A_QUICK_FIT:
            self.refit_if_stale()

    def refit_if_stale(self) -> None:
        if self._state.tickets_since_fit:
            self._fit = self._state.refit(self._sides, self._fit)

    def _count(
        self, ticket: Ticket, matches: Matches, tallies: list[Tally], distinct: Array
    ) -> None:
        state = self._state
        if all(player.name in state.frozen for player in ticket.player_refs):
            # Frozen players do not change, so what is known of a pair does not age.
            state.payoffs.record(tallies, decay=1)
        state.tickets_since_fit += 1
        state.varied_matches += len(matches) if ticket.opening_moves else 0
        rate_matches(ticket, matches, state.frozen, distinct)
        state.counts.add(tallies, count_by_lineup(ticket, matches, distinct))

    def _fit_is_due(self, rated: list[str], count: int) -> bool:
        """A learning player shows its newest snapshot's rating, which therefore must not lag. So a
        fit is also due after that snapshot's first ticket, and at `ratings.minMatches`."""
        state = self._state
        newest = filter(None, map(state.newest_snapshot, state.learning))
        period = _MIN_TICKETS_BETWEEN_FITS + len(state.frozen) // _PLAYERS_PER_TICKET_BETWEEN_FITS
        return state.tickets_since_fit > period or any(
            player.rating_matches - count < mark <= player.rating_matches
            for player in newest
            if player.name in rated
            for mark in (1, self._spec.ratings.min_matches)
        )

    def _add_pending(self, ticket: Ticket) -> Ticket:
        rated = rated_players(ticket, self._has_winner)
        self._pending.update(dict.fromkeys(rated, ticket.count))
        self._budget -= ticket.count
        return ticket

    def _ratable(self) -> list[FrozenPlayer]:
        pool = self._state.pool
        if self._has_winner:
            fills_a_match = len(pool) > 1 and not open_sides(_one_per_sides(pool), self._sides)
            return pool if fills_a_match else []
        lacking = set(open_sides(self._state.listed, self._sides))
        return [player for player in pool if player.sides is None or lacking <= set(player.sides)]

    def _ordered_matches(self, player: FrozenPlayer) -> int:
        return player.rating_matches + self._pending[player.name]

    def _top_matchup(self, pool: list[FrozenPlayer], random: np.random.Generator) -> Matchup | None:
        """Thompson sampling: each skill is drawn from OpenSkill's belief, and the highest meet."""
        draws = random.normal([p.skill.mu for p in pool], [p.skill.sigma for p in pool])
        # Only a player with weights can be `best`.
        order = np.lexsort(np.array([-draws, [not player.weights for player in pool]]))
        if not pool[order[1]].weights:
            return None
        subject, *rivals = (pool[index].ref for index in order)
        met = np.array([self._state.payoffs.matches(subject.name, rival.name) for rival in rivals])
        rivals = [rivals[index] for index in np.argsort(_are_over_rival_limit(met), kind="stable")]
        return deal_with_rivals(subject, rivals, self._matchup_size, self._sides)


def _are_over_rival_limit(met: Array) -> Array:
    """Marks the rivals that a player has never met, if it has already met `MAX_RIVALS` others."""
    return np.asarray((met == 0) & (np.count_nonzero(met) >= MAX_RIVALS))


def rated_players(ticket: Ticket, has_winner: bool) -> list[str]:
    """The players that a ticket measures: all of them or, without a winner, only the first."""
    return [player.name for player in ticket.player_refs[: None if has_winner else 1]]


def rate_matches(
    ticket: Ticket, matches: Matches, frozen: Mapping[str, FrozenPlayer], distinct: Array | None
) -> None:
    """Updates the players' totals, and their OpenSkill ratings by the `distinct` matches. In a game
    without a winner, `distinct` is None."""
    players = [name for name in rated_players(ticket, distinct is not None) if name in frozen]
    by_side = np.stack([matches.scores, matches.returns], 1)
    turns = matches.numbers % len(ticket.lineups)
    results: dict[int, list[list[float]]] = {}
    for turn in np.unique(turns).tolist():
        rows = np.flatnonzero(turns == turn)
        means = by_player(ticket.lineups[turn], by_side[rows]).tolist()
        results |= dict(zip(matches.numbers[rows].tolist(), means, strict=True))
    # OpenSkill has no belief about an evaluation opponent from outside the pool.
    is_rated = distinct is not None and len(players) == len(ticket.player_refs)
    rated = set(matches.numbers[distinct].tolist()) if is_rated else set()
    # Matches are rated in the ticket's order, since the order of finishing puts quick wins first.
    for number, (scores, returns) in sorted(results.items()):
        names = players_of(ticket.lineups[number % len(ticket.lineups)])
        if number in rated:
            rate([frozen[name].skill for name in names], scores)
        for name, player_return in zip(names, returns, strict=True):
            if name in players:
                frozen[name].matches += 1
                frozen[name].total_return += player_return
                frozen[name].total_squared_return += player_return**2


def _one_per_sides(players: list[FrozenPlayer]) -> list[PlayerRef]:
    """One player for each distinct set of tied sides."""
    return [player.ref for player in {player.sides: player for player in players}.values()]
