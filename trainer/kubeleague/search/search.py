"""Searches many matches together, with one forward pass for each round of simulations."""

from typing import NamedTuple

import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.interface import Array, Indices
from kubeleague.games.turns import TurnStepper
from kubeleague.search.game_properties import GameProperties
from kubeleague.search.halving import candidate_count, halving_schedule
from kubeleague.search.leaf_evaluator import Estimates, LeafEvaluator
from kubeleague.search.selection import choose_moves, select_at_roots, select_below_roots
from kubeleague.search.tree import Trees, back_up, expand, follow

_TINY = 1e-12


class SearchResult(NamedTuple):
    """What a search has found for each of its matches."""

    choices: Indices
    policies: Array
    """[matches, choices]: the improved policy."""

    values: Array
    """[matches, seats]: the expected returns under that policy."""


class Search:
    """One player's tree search in a game that has a spare slot for each of its matches.

    Each simulation copies the match into its spare slot, and plays down the tree from there. So
    the trees hold no game states, and chance is drawn afresh in every simulation.
    """

    def __init__(
        self,
        stepper: TurnStepper,
        properties: GameProperties,
        evaluator: LeafEvaluator,
        simulations: int,
        seed: int,
    ) -> None:
        self.stepper, self.properties, self.evaluator = stepper, properties, evaluator
        self._simulations, self._random = simulations, np.random.default_rng(seed)
        self._first_spare_slot = len(stepper.seats) // 2

    def run(self, slots: Indices, *, explores: bool) -> SearchResult:
        """With `explores`, Gumbel noise makes each choice a sample of the improved policy."""
        self.stepper.find_movers(slots)
        roots, estimates = np.arange(len(slots)), self.evaluator.evaluate(slots)
        trees = Trees.empty(len(slots), self._simulations, len(self.properties.side_of_seat))
        trees = self._expand(trees, roots, slots, estimates)
        shape = estimates.masks.shape
        noise = self._random.gumbel(size=shape) if explores else np.zeros(shape)
        counts = (candidate_count(n, self._simulations) for n in estimates.masks.sum(1).tolist())
        schedules = np.array([halving_schedule(count, self._simulations) for count in counts])
        for visits in schedules.T:
            if not len(roots := roots[~trees.nodes["is_proven"][roots]]):
                break
            edges = select_at_roots(trees, roots, noise, visits[roots])
            trees = self._simulate(trees, slots[roots], edges)
        return _result(trees, noise)

    def _simulate(self, trees: Trees, slots: Indices, edges: Indices) -> Trees:
        """Plays one simulation in each of these matches, starting with these edges."""
        copies = slots + self._first_spare_slot
        self.stepper.copy(slots, copies, self._random.integers(2**31, size=len(slots)))
        leaves, places = np.empty_like(slots), np.arange(len(slots))
        value_std = self.evaluator.value_std
        while len(places):
            leaves[places] = nodes = self._step(trees, copies[places], edges)
            goes_on = (trees.nodes["end_edge"][nodes] > 0) & ~trees.nodes["is_proven"][nodes]
            places = places[goes_on]
            edges = select_below_roots(trees, nodes[goes_on], value_std)
        if (is_new := ~trees.nodes["is_proven"][leaves]).any():
            estimates = self.evaluator.evaluate(copies[is_new])
            trees = self._expand(trees, leaves[is_new], copies[is_new], estimates)
        back_up(trees, leaves, float(self.properties.discount), self.properties.has_chance)
        return trees

    def _step(self, trees: Trees, copies: Indices, edges: Indices) -> Indices:
        rewards, ended = self.stepper.step(copies, trees.edges["action"][edges])
        outcomes = np.zeros(len(copies), np.uint64)
        if self.properties.has_chance:
            outcomes = self.stepper.hashes(copies, rewards, ended)
        rewards = np.ascontiguousarray(self.properties.own_rewards(rewards, ended))
        return follow(
            trees, edges, outcomes, rewards, ended, self.properties.winners(rewards, ended)
        )

    def _expand(self, trees: Trees, leaves: Indices, slots: Indices, estimates: Estimates) -> Trees:
        if not estimates.masks.any(1).all():
            raise InputError("spec.game: search has reached a position with no legal action")
        trees, seats = trees.with_room_for(int(estimates.masks.sum())), self.stepper.seats[slots]
        expand(trees, leaves, seats, self.properties.side_of_seat[seats], *estimates)
        return trees


def _result(trees: Trees, noise: Array) -> SearchResult:
    roots = trees.nodes[: len(noise)]
    edges = trees.edges[: roots["end_edge"][-1]]  # The roots' edges come first.
    policy, policies = np.empty(len(edges)), np.zeros(noise.shape)
    choices = edges["action"][choose_moves(trees, noise, policy)]
    policies[edges["node"], edges["action"]] = policy
    weights = ((policy + _TINY) * (edges["visits"] > 0))[:, None]
    totals = np.add.reduceat(weights * trees.action_values[: len(edges)], roots["first_edge"])
    means = totals / np.add.reduceat(weights, roots["first_edge"])
    values = np.where(roots["is_proven"][:, None], trees.values[: len(roots)], means)
    return SearchResult(choices, policies, values)
