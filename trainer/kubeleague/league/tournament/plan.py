from collections import Counter, deque
from dataclasses import replace

import numpy as np

from kubeleague.league.ratings import bradley_terry
from kubeleague.league.ratings.rating_matches import rate_matches, rated_players
from kubeleague.league.ratings.repeats import Repeats
from kubeleague.league.results import Matches, count_by_lineup, tally
from kubeleague.league.rules import GameRules
from kubeleague.league.tickets import Ticket
from kubeleague.league.tournament.schedule import Schedule
from kubeleague.league.tournament.state import SideRecord, TournamentPlayer, TournamentState
from kubeleague.spec.resources.tournament import TOO_FEW_ENTRANTS, TournamentSpec
from kubeleague.spec.wire.summary import Summaries

_GROWTH_BETWEEN_FITS = 1.1
# An actor waits while a remote player thinks, so a player that hangs must not hold many tickets.
_MAX_TICKETS_OF_A_REMOTE = 2
_FAILURES_TO_WITHDRAWAL = 5
_PAUSE_SECONDS_PER_FAILURE = 2


class TournamentPlan:
    """Decides what a tournament does next. It writes tickets (orders for matches), records their
    results, and knows when the tournament is done."""

    def __init__(
        self, spec: TournamentSpec, state: TournamentState, rules: GameRules, opening_moves: int = 0
    ) -> None:
        """`opening_moves` is the number of random first steps that the game has anyway."""
        self.state, self._spec, self._rules = state, spec, rules
        self.is_watching = False
        """Whether the tournament watches a running league, so that more players may enter."""

        self._pending: dict[int, Ticket] = {}
        self._repeats, self._to_play_again = Repeats(opening_moves), deque[Ticket]()
        self._failures: Counter[str] = Counter()
        self._paused_until: dict[str, float] = {}
        self._fit: tuple[int, bradley_terry.Fit] | None = None
        self._schedule: Schedule | None = None
        for player in state.players.values():
            player.withdrawn = False

    @property
    def stop_reason(self) -> str | None:
        """The manifest's field whose stop condition has been met, if any."""
        stop, state = self._spec.stop, self.state
        if stop.seconds and state.seconds >= stop.seconds:
            return "stop.seconds"
        if stop.matches and state.matches >= stop.matches:
            return "stop.matches"
        if self._pending or self.is_watching or not self._scheduled().is_complete:
            return None
        return "matchesPerPlayer" if self._scheduled().can_play else TOO_FEW_ENTRANTS

    def add_player(self, player: TournamentPlayer) -> None:
        self.state.players[player.name] = player
        self._fit = self._schedule = None

    def fit(self) -> bradley_terry.Fit:
        """The fitted ratings. They are fitted again only when the matches have grown by 10%."""
        state = self.state
        if self._fit is None or state.matches > _GROWTH_BETWEEN_FITS * self._fit[0]:
            by_side = len(self._rules.sides) == 2
            fitted = bradley_terry.fit(state.counts, [*state.players], by_side=by_side)
            self._fit = state.matches, fitted
        return self._fit[1]

    def forget_fit(self) -> None:
        self._fit = None

    def next_ticket(self, now: float) -> Ticket | None:
        state, spec = self.state, self._spec
        if self._to_play_again:
            return self._to_play_again.popleft()
        ordered = state.matches + sum(ticket.count for ticket in self._pending.values())
        if spec.stop.matches and ordered >= spec.stop.matches:
            return None
        random = np.random.default_rng([spec.seed, state.tickets])
        fit = self.fit() if spec.schedule == "adaptive" else None
        ticket = self._scheduled().next_ticket(fit, random)
        # All wait for a busy player, or the others would use up the matches among themselves.
        if ticket is None or any(self._is_busy(player.name, now) for player in ticket.player_refs):
            return None
        state.tickets += 1
        left = spec.stop.matches - ordered if spec.stop.matches else ticket.count
        count = min(ticket.count, left)
        ticket = self._repeats.with_openings(replace(ticket, id=state.tickets, count=count))
        self._pending[ticket.id] = ticket
        self._scheduled().count(ticket)
        return ticket

    def record(self, ticket: Ticket, matches: Matches, summaries: Summaries) -> None:
        state, tallies = self.state, tally(ticket, matches)
        del self._pending[ticket.id]
        distinct = None
        if self._rules.has_winner:
            if (distinct := self._repeats.distinct(ticket, matches)) is None:
                state.tickets += 1
                retry = replace(self._repeats.with_openings(ticket), id=state.tickets)
                self._pending[retry.id] = retry
                self._to_play_again.append(retry)
                return
            state.counts.add(tallies, count_by_lineup(ticket, matches, distinct))
        state.matches += len(matches)
        state.varied_matches += len(matches) if ticket.opening_moves else 0
        state.steps += int(matches.steps.sum())
        rate_matches(ticket, matches, state.players, distinct)
        sides = self._rules.sides
        for part in tallies:
            for side, firsts, total in zip(sides, part.firsts, part.returns, strict=True):
                state.sides.setdefault(side, SideRecord()).add(firsts, total)
        for name in rated_players(ticket, self._rules.has_winner):
            state.players[name].summary += summaries[name]
            del self._failures[name]

    def void(self, ticket: Ticket, name: str, problem: str, now: float) -> None:
        """Cancels a ticket because the remote player `name` has failed to answer. None of its
        matches counts, since keeping the finished ones would favour short matches."""
        del self._pending[ticket.id]
        player, self._schedule = self.state.players[name], None
        self._failures[name] += 1
        self._paused_until[name] = now + _PAUSE_SECONDS_PER_FAILURE * (self._failures[name] - 1)
        player.voided += ticket.count
        player.problem = problem
        player.withdrawn |= self._failures[name] >= _FAILURES_TO_WITHDRAWAL

    def _scheduled(self) -> Schedule:
        if self._schedule is None:
            self._schedule = Schedule(self._spec, self.state, self._rules)
            for ticket in self._pending.values():
                self._schedule.count(ticket)
        return self._schedule

    def _is_busy(self, name: str, now: float) -> bool:
        if self.state.players[name].kind != "remote":
            return False
        tickets = sum(name in ticket.lineups[0] for ticket in self._pending.values())
        return tickets >= _MAX_TICKETS_OF_A_REMOTE or now < self._paused_until.get(name, now)
