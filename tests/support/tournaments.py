"""Tournaments: real ones, and ones with no game, whose players have known strengths."""

import numpy as np

from kubeleague.league.ratings import bradley_terry
from kubeleague.league.rules import GameRules
from kubeleague.league.summaries import summarise
from kubeleague.league.tournament.plan import TournamentPlan
from kubeleague.league.tournament.results import ranking, results
from kubeleague.league.tournament.state import TournamentPlayer, TournamentState
from kubeleague.spec.loading.manifest import read_resource
from tests.support.simulation import matches_of


def manifest(*entrants, **spec):
    """An entrant that is a string is scripted, and named for its script."""
    listed = [{"name": e, "scripted": e} if isinstance(e, str) else e for e in entrants]
    return {
        "apiVersion": "kubeleague.dev/v1alpha1",
        "kind": "Tournament",
        "metadata": {"name": "finals"},
        "spec": {"entrants": listed} | spec,
    }


class SimulatedTournament:
    """The true ratings are drawn with the deviation `spread`, and their mean is 1500."""

    def __init__(self, players, spread, seed, sides=2, first_side=0, **spec):
        self._random, self._first_side = np.random.default_rng(seed), first_side
        ratings = self._random.normal(0, spread, players)
        self.truth = {f"p{i}": 1500 + rating for i, rating in enumerate(ratings - ratings.mean())}
        self.spec = read_resource(manifest("random", game={"name": "duel"}, seed=seed, **spec)).spec
        self.rules, self.state = GameRules([f"s{i}" for i in range(sides)], True), TournamentState()
        self.plan = TournamentPlan(self.spec, self.state, self.rules)
        for name in self.truth:
            self.plan.add_player(TournamentPlayer(name=name, entrant=name, script="random"))

    def returns(self, ticket):
        """As the Plackett-Luce model has them."""
        points = np.array([[self.truth[name] for name in lineup] for lineup in ticket.lineups])
        points[:, 0] += self._first_side
        points = np.resize(points, (ticket.count, points.shape[1]))
        return points / bradley_terry.POINTS_PER_LOG_ODDS + self._random.gumbel(size=points.shape)

    def play(self, until=np.inf):
        while self.state.matches < until and (ticket := self.plan.next_ticket(now=0)):
            matches = matches_of(self.returns(ticket), first_digest=ticket.id << 32)
            self.plan.record(ticket, matches, summarise(ticket, matches, [], True))
        return self

    def ranking(self):
        fit = bradley_terry.fit(self.state.counts, [*self.truth], by_side=True)
        return ranking(self.state, self.rules, fit)

    def result(self):
        return results("finals", "duel", self.state, self.rules)
