"""Searches many matches together, with one forward pass for each round of simulations."""

from typing import NamedTuple

import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.interface import SLOTS_PER_SEARCHED_MATCH, Array, Indices
from kubeleague.games.turns import TurnStepper
from kubeleague.search.game_properties import GameProperties
from kubeleague.search.halving import candidate_count, halving_schedule
from kubeleague.search.immediate_wins import NO_WIN, find_immediate_wins
from kubeleague.search.leaf_evaluator import Estimates, LeafEvaluator
from kubeleague.search.selection import choose_moves, select_at_roots, select_below_roots
from kubeleague.search.tree import Trees, back_up, expand, follow

_TINY = 1e-12
# An edge takes 64 bytes in a game of two seats. More matches are searched one group after another.
_MAX_EDGES = 2**21
# Looking for an immediate win costs a step of the game for each legal action.
_MOST_CHOICES_TO_TRY_AT_A_LEAF = 32
_SEEDS, _SEED_STRIDE = 2**31, 1_000_003


class SearchResult(NamedTuple):
    """What a search has found for each of its matches."""

    choices: Indices
    policies: Array
    """[matches, choices]: the improved policy."""

    values: Array
    """[matches, seats]: the expected returns under that policy."""


class Search:
    """One player's tree search in a game that has two spare slots for each of its matches.

    Each simulation copies the match into its first spare slot, and plays down the tree from there.
    So the trees hold no game states, and chance is drawn afresh in every simulation. The other
    spare slots are for trying whether an action wins at once.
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
        self._matches = len(stepper.seats) // SLOTS_PER_SEARCHED_MATCH
        self._trial_slots = np.arange(2 * self._matches, len(stepper.seats))

    def run(self, slots: Indices, *, explores: bool) -> SearchResult:
        """`explores` is for training. Gumbel noise then makes each choice a sample of the improved
        policy, and only the roots are tried for an immediate win, which is quicker."""
        self.stepper.find_movers(slots)
        estimates = self.evaluator.evaluate(slots)
        size = max(1, _MAX_EDGES // (self._simulations * max(1, estimates.masks.sum(1).max())))
        groups = (slice(start, start + size) for start in range(0, len(slots), size))
        results = [
            self._search(slots[group], Estimates(*(part[group] for part in estimates)), explores)
            for group in groups
        ]
        return SearchResult(*map(np.concatenate, zip(*results, strict=True)))

    def _search(self, slots: Indices, estimates: Estimates, explores: bool) -> SearchResult:
        roots, masks = np.arange(len(slots)), estimates.masks
        trees = Trees.empty(len(slots), self._simulations, len(self.properties.side_of_seat))
        trees = self._expand(trees, roots, slots, estimates)
        self._back_up(trees, self._follow_wins(trees, roots, slots, masks))
        noise = self._random.gumbel(size=masks.shape) if explores else np.zeros(masks.shape)
        seeds = self._random.integers(_SEEDS, size=len(slots))
        counts = (candidate_count(n, self._simulations) for n in masks.sum(1).tolist())
        schedules = np.array([halving_schedule(count, self._simulations) for count in counts])
        for visits in schedules.T:
            if not len(roots := roots[~trees.nodes["is_proven"][roots]]):
                break
            edges = select_at_roots(trees, roots, noise, visits[roots])
            # The nth visits of all a root's actions meet the same chance, so luck cancels out.
            by_visit = (seeds[roots] + _SEED_STRIDE * trees.edges["visits"][edges]) % _SEEDS
            self.stepper.copy(slots[roots], copies := slots[roots] + self._matches, by_visit)
            trees = self._simulate(trees, copies, edges, finds_wins=not explores)
        return _result(trees, noise)

    def _simulate(self, trees: Trees, copies: Indices, edges: Indices, finds_wins: bool) -> Trees:
        """Plays one simulation in each of these slots, starting with these edges."""
        leaves, places = np.empty_like(copies), np.arange(len(copies))
        value_std = self.evaluator.value_std
        while len(places):
            leaves[places] = nodes = self._step(trees, copies[places], edges)
            goes_on = (trees.nodes["end_edge"][nodes] > 0) & ~trees.nodes["is_proven"][nodes]
            places = places[goes_on]
            edges = select_below_roots(trees, nodes[goes_on], value_std)
        if (is_new := ~(trees.nodes["is_proven"][leaves] | self.stepper.timed_out[copies])).any():
            estimates = self.evaluator.evaluate(copies := copies[is_new])
            trees = self._expand(trees, leaves[is_new], copies, estimates)
            if finds_wins:
                has_few = estimates.masks.sum(1, keepdims=True) <= _MOST_CHOICES_TO_TRY_AT_A_LEAF
                masks = estimates.masks & has_few
                leaves[is_new] = self._follow_wins(trees, leaves[is_new], copies, masks)
        self._back_up(trees, leaves)
        return trees

    def _step(self, trees: Trees, copies: Indices, edges: Indices) -> Indices:
        properties = self.properties
        rewards, ended = self.stepper.step(copies, trees.edges["action"][edges])
        outcomes = np.zeros(len(copies), np.uint64)
        if properties.may_have_chance:
            outcomes = self.stepper.hashes(copies, rewards, ended)
        rewards = np.ascontiguousarray(properties.own_rewards(rewards, ended))
        is_final = ended & ~self.stepper.timed_out[copies]
        winners = properties.winners(rewards, is_final)
        return follow(trees, edges, outcomes, rewards, is_final, winners)

    def _expand(self, trees: Trees, leaves: Indices, slots: Indices, estimates: Estimates) -> Trees:
        if not estimates.masks.any(1).all():
            raise InputError("spec.game: search has reached a position with no legal action")
        trees, seats = trees.with_room_for(int(estimates.masks.sum())), self.stepper.seats[slots]
        expand(trees, leaves, seats, self.properties.side_of_seat[seats], *estimates)
        return trees

    def _follow_wins(self, trees: Trees, leaves: Indices, slots: Indices, masks: Array) -> Indices:
        """The newly expanded `leaves`, each replaced by its child if an action wins at once."""
        if self.properties.has_chance or not self.properties.last_rewards_decide:
            return leaves
        wins, rewards = find_immediate_wins(
            self.stepper, self.properties, slots, masks, self._trial_slots
        )
        places, leaves = np.flatnonzero(wins != NO_WIN), leaves.copy()
        winners, count = trees.nodes[leaves[places]], len(places)
        edges = winners["first_edge"] + masks[places].cumsum(1)[np.arange(count), wins[places]] - 1
        outcomes, ended = np.zeros(count, np.uint64), np.ones(count, bool)
        sides = np.ascontiguousarray(winners["side"])
        leaves[places] = follow(trees, edges, outcomes, rewards[places], ended, sides)
        return leaves

    def _back_up(self, trees: Trees, leaves: Indices) -> None:
        back_up(trees, leaves, float(self.properties.discount), self.properties.has_chance)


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
