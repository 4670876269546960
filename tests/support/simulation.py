"""Leagues with no game, whose players have known strengths."""

import numpy as np

from kubeleague.league.plan import LeaguePlan
from kubeleague.league.ratings.bradley_terry import POINTS_PER_LOG_ODDS
from kubeleague.league.results import Matches, Tally, tally
from kubeleague.league.rules import GameRules
from kubeleague.league.state import Checkpoint, LeagueState
from kubeleague.league.summaries import summarise
from tests.support.leagues import small

TICKET_SIZE, STEPS_PER_MATCH = 50, 10
SIDES = ["first", "second"]


def matches_of(returns, timed_out=None, first_digest=0):
    """No two of them have the same moves."""
    returns, count = np.array(returns, float), len(returns)
    timed_out, steps = np.array(timed_out or [False] * count), np.full(count, STEPS_PER_MATCH)
    no_statistics = np.empty((*returns.shape, 0))
    digests = first_digest + np.arange(count, dtype=np.uint64)
    return Matches(np.arange(count), returns, returns, timed_out, steps, no_statistics, digests)


def tally_of(lineup, returns, timed_out=None):
    return Tally.of("training", tuple(lineup), matches_of(returns, timed_out))


class Simulation:
    """A file is named for its steps, and by default 10,000 steps add one log-odds."""

    def __init__(self, *overrides, state=None, has_winner=True, sides=SIDES):
        self.spec = small(*overrides).spec
        tied = {p.name: tuple(map(sides.index, p.sides)) for p in self.spec.players if p.sides}
        self.rules = GameRules(sides, has_winner, tied)
        self.plan = LeaguePlan(self.spec, state or LeagueState(), self.rules, TICKET_SIZE)
        self.state = self.plan.state
        self.tickets = []
        self._random = np.random.default_rng(self.spec.seed)

    def strength(self, player):
        return 0 if player.script else int(player.weights or self.state.steps) / 10_000

    def returns(self, lineup):
        """For one match, as the Plackett-Luce model has it."""
        return [self.strength(player) + self._random.gumbel() for player in lineup]

    def run(self):
        learning = {player.name for player in self.spec.learning_players}
        while not self.plan.done:
            for name in sorted(learning):
                if (last := bool(self.state.stopped)) or self.plan.wants_weights(name):
                    self.save_checkpoint(name, last=last)
                    learning -= {name} if last else set()
            if ticket := self.plan.next_ticket(learning):
                self.play(ticket)
        return self

    def save_checkpoint(self, name, file=None, last=False):
        file = file or str(self.state.learning[name].steps)
        self.plan.receive(name, Checkpoint(weights=file, training="-"), last=last)

    def matches(self, ticket):
        players = {player.name: player for player in ticket.player_refs}
        lineups = [[players[name] for name in lineup] for lineup in ticket.lineups]
        returns = [self.returns(lineups[n % len(lineups)]) for n in range(ticket.count)]
        return matches_of(returns, first_digest=len(self.tickets) << 32)

    def play(self, ticket):
        self.tickets.append(ticket)
        matches = self.matches(ticket)
        summaries = summarise(ticket, matches, [], self.rules.has_winner)
        if ticket.purpose == "training":
            steps = int(matches.steps.sum())
            own_steps = dict.fromkeys(ticket.trainees, steps)
            self.plan.record_training(steps, own_steps, tally(ticket, matches), summaries)
            self.plan.record_time(1)
        else:
            self.plan.record(ticket, matches, summaries)

    def covered(self):
        """For each frozen player, whether its interval holds its true distance from the mean."""
        players = self.state.frozen.values()
        misses = np.array([p.rating - POINTS_PER_LOG_ODDS * self.strength(p) for p in players])
        return abs(misses - misses.mean()) < [p.interval[1] - p.rating for p in players]

    def of_purpose(self, purpose):
        return [ticket for ticket in self.tickets if ticket.purpose == purpose]

    def freeze(self, name, count=1):
        for _ in range(count):
            steps = 1000 * (self.state.learning[name].snapshots + 1)
            self.state.take_snapshot(name, str(steps), steps)
        return self

    def score(self, player, rates, matches=100):
        """Have it known that the player wins so often against each opponent."""
        for opponent, rate in rates.items():
            wins = round(rate * matches)
            returns = [[1, 0]] * wins + [[0, 1]] * (matches - wins)
            self.state.payoffs.record([tally_of([player, opponent], returns)], decay=1e-9)
        return self
