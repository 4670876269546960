"""Chooses actions in the trees. At the root this follows Danihelka et al., "Policy improvement by
planning with Gumbel" (2022). No simulation is spent on an action whose result is proven."""

import numpy as np
from numba import njit

from kubeleague.games.interface import Array, Indices
from kubeleague.search.tree import NONE, Trees, proven_rank

# The paper's c_visit and c_scale: how much the values count against the policy's logits.
_VISIT_OFFSET, _VALUE_SCALE = 50, 0.1
# PUCT's exploration weight, as a multiple of the returns' standard deviation, and the share of its
# prior that is uniform.
_EXPLORATION, _UNIFORM_SHARE = 2.5, 0.1
# After this many visits for each of its actions, a node tries those that it has not tried yet.
_VISITS_BEFORE_TRYING_ALL = 3
_TINY = 1e-8


@njit(cache=True)
def select_at_roots(trees: Trees, roots: Indices, noise: Array, visits: Indices) -> Indices:
    """The edge that each root's next simulation takes. `visits` is from the halving schedule."""
    chosen, logits = np.empty_like(roots), np.empty(noise.shape[1])
    for row, root in enumerate(roots):
        _improve_logits(trees, root, logits)
        chosen[row] = _best_with_visits(trees, root, logits, noise[root], visits[row], False)
    return chosen


@njit(cache=True)
def select_below_roots(trees: Trees, nodes: Indices, value_std: float) -> Indices:
    """Each node's edge by PUCT. The paper's own rule never returns to an action that once looked
    bad, and so misses forced wins however many simulations it has."""
    chosen = np.empty_like(nodes)
    for row, at in enumerate(nodes):
        first, end = trees.nodes[at].first_edge, trees.nodes[at].end_edge
        (visits, _, unvisited), best = _visit_summary(trees, at), -np.inf
        if visits >= _VISITS_BEFORE_TRYING_ALL * (end - first):
            unvisited = np.inf
        exploration = _EXPLORATION * value_std * np.sqrt(1 + visits)
        for index in range(first, end):
            edge = trees.edges[index]
            value = trees.action_values[index, trees.nodes[at].seat] if edge.visits else unvisited
            prior = (1 - _UNIFORM_SHARE) * edge.prior + _UNIFORM_SHARE / (end - first)
            score = value + exploration * prior / (1 + edge.visits)
            if not (edge.is_proven or score <= best):
                chosen[row], best = index, score
    return chosen


@njit(cache=True)
def choose_moves(trees: Trees, noise: Array, policy: Array) -> Indices:
    """Each root's edge to play. Writes the improved policy of the roots' edges into `policy`."""
    chosen = np.empty(len(noise), np.int64)
    for root in range(len(noise)):
        first, end = trees.nodes[root].first_edge, trees.nodes[root].end_edge
        logits, most_visits = policy[first:end], 0
        if trees.nodes[root].is_proven:
            _keep_best_proven(trees, root, logits)
        else:
            _improve_logits(trees, root, logits)
        for index in range(first, end):
            if not trees.edges[index].is_proven:
                most_visits = max(most_visits, trees.edges[index].visits)
        chosen[root] = _best_with_visits(trees, root, logits, noise[root], most_visits, True)
        _softmax(logits)
    return chosen


@njit(cache=True)
def _visit_summary(trees: Trees, at: int) -> tuple[int, int, float]:
    """A node's visits, the most visits of any edge, and the value to assume for unvisited edges."""
    edges, seat = trees.edges, trees.nodes[at].seat
    visits, most_visits, counted, weighted, priors = 0, 0, 0, 0.0, 0.0
    for index in range(trees.nodes[at].first_edge, trees.nodes[at].end_edge):
        visits += edges[index].visits
        most_visits = max(most_visits, edges[index].visits)
        if edges[index].visits and not edges[index].is_lost:
            counted += edges[index].visits
            weighted += (edges[index].prior + _TINY) * trees.action_values[index, seat]
            priors += edges[index].prior + _TINY
    total = trees.estimates[at, seat] + counted * weighted / max(priors, _TINY)
    return visits, most_visits, total / (1 + counted)


@njit(cache=True)
def _improve_logits(trees: Trees, at: int, logits: Array) -> None:
    """Writes logit + sigma(completed Q) for each of a node's edges, or -inf if it is lost."""
    edges, action_values = trees.edges, trees.action_values
    first, end, seat = trees.nodes[at].first_edge, trees.nodes[at].end_edge, trees.nodes[at].seat
    _, most_visits, unvisited = _visit_summary(trees, at)
    low, high = np.inf, -np.inf
    for index in range(first, end):
        logits[index - first] = value = (
            action_values[index, seat] if edges[index].visits else unvisited
        )
        low, high = min(low, value), max(high, value)
    scale = (_VISIT_OFFSET + most_visits) * _VALUE_SCALE / (high - low) if high > low else 0
    for index in range(first, end):
        improved = edges[index].logit + scale * (logits[index - first] - low)
        logits[index - first] = -np.inf if edges[index].is_lost else improved


@njit(cache=True)
def _keep_best_proven(trees: Trees, at: int, logits: Array) -> None:
    """Writes the logits of a proven node's best edges, and minus infinity for the others."""
    first, end = trees.nodes[at].first_edge, trees.nodes[at].end_edge
    best = proven_rank(trees, trees.nodes[at].best_edge)
    for index in range(first, end):
        is_best = trees.edges[index].is_proven and proven_rank(trees, index) == best
        logits[index - first] = trees.edges[index].logit if is_best else -np.inf


@njit(cache=True)
def _best_with_visits(
    trees: Trees, at: int, logits: Array, noise: Array, visits: int, with_proven: bool
) -> int:
    """The edge with the highest noisy logit among those with this many visits, or else the nearest
    number. A proven edge needs no visits, but counts only `with_proven`."""
    first, chosen, best = trees.nodes[at].first_edge, NONE, (-np.inf, -np.inf)
    for index in range(first, trees.nodes[at].end_edge):
        edge, logit = trees.edges[index], logits[index - first]
        distance = 0.0 if edge.is_proven else abs(float(edge.visits - visits))
        rank = -distance, logit + noise[edge.action]
        if logit > -np.inf and (with_proven or not edge.is_proven) and rank > best:
            chosen, best = index, rank
    return chosen


@njit(cache=True)
def _softmax(logits: Array) -> None:
    highest, total = -np.inf, 0.0
    for logit in logits:
        highest = max(highest, logit)
    for index in range(len(logits)):
        logits[index] = np.exp(logits[index] - highest)
        total += logits[index]
    for index in range(len(logits)):
        logits[index] /= total
