"""The arrays that hold a batch of search trees, and the compiled functions that grow them.

A *node* is a position, and an *edge* is one of its legal actions. An edge has one child node for
each outcome of chance that a simulation has met. Node i is the root of tree i. Every value has an
entry for each seat, because turns need not alternate.
"""

from typing import NamedTuple, Self

import numpy as np
from numba import njit

from kubeleague.games.interface import Array, Indices

NONE = -1

_NODE = np.dtype(
    [
        ("outcome", np.uint64),  # A hash that tells this node from its siblings.
        ("sibling", np.int64),
        ("edge", np.int64),  # The edge that leads here.
        ("visits", np.int64),
        ("seat", np.int64),
        ("side", np.int64),
        ("first_edge", np.int64),
        ("end_edge", np.int64),
        ("best_edge", np.int64),  # The best of its proven edges.
        # A proven node's `values` are exact. The match ends after `steps_left` more steps of best
        # play, and then the side `winner` has won, or NONE has.
        ("is_proven", np.bool_),
        ("winner", np.int64),
        ("steps_left", np.int64),
    ],
    align=True,
)
_EDGE = np.dtype(
    [
        ("node", np.int64),
        ("action", np.int64),
        ("child", np.int64),  # The first of the siblings.
        ("visits", np.int64),
        ("logit", np.float32),
        ("prior", np.float32),
        ("is_proven", np.bool_),
        ("is_lost", np.bool_),  # Another side wins by force.
    ],
    align=True,
)


class Trees(NamedTuple):
    """The nodes and edges of all trees of one search."""

    nodes: Array
    edges: Array
    estimates: Array
    """[nodes, seats]: the network's estimate of the returns that follow a node."""

    values: Array
    """[nodes, seats]: the search's estimate of the same returns."""

    rewards: Array
    """[nodes, seats]: the rewards of the step that leads to a node."""

    action_values: Array
    """[edges, seats]: the search's estimate of the returns through an edge (Q)."""

    used: Indices
    """The numbers of nodes and of edges in use."""

    @classmethod
    def empty(cls, count: int, simulations: int, seats: int) -> Self:
        # A simulation adds a leaf, and a second node if an action wins there at once.
        nodes = np.zeros(count * 2 * (simulations + 1), _NODE)
        nodes["edge"][:count] = NONE
        estimates, values, rewards = np.zeros((3, len(nodes), seats))
        edges, used = np.zeros(0, _EDGE), np.array([count, 0])
        return cls(nodes, edges, estimates, values, rewards, np.zeros((0, seats)), used)

    def with_room_for(self, edges: int) -> Self:
        if (needed := self.used[1] + edges) <= len(self.edges):
            return self
        size = max(2 * needed, 2 * len(self.nodes))
        more_edges, more_values = np.empty(size, _EDGE), np.empty((size, self.values.shape[1]))
        more_edges[: len(self.edges)] = self.edges
        more_values[: len(self.edges)] = self.action_values
        return self._replace(edges=more_edges, action_values=more_values)


@njit(cache=True)
def expand(
    trees: Trees,
    leaves: Indices,
    seats: Indices,
    sides: Indices,
    log_priors: Array,
    masks: Array,
    values: Array,
) -> None:
    """Gives each leaf its values and its edges. Where a value is NaN, the leaf keeps its own."""
    nodes, edges = trees.nodes, trees.edges
    for row, leaf in enumerate(leaves):
        node = nodes[leaf]
        node.seat, node.side, node.first_edge = seats[row], sides[row], trees.used[1]
        if not np.isnan(values[row, 0]):
            _assign(trees.estimates[leaf], values[row])
            _assign(trees.values[leaf], values[row])
        for action in range(masks.shape[1]):
            if masks[row, action]:
                edge = edges[trees.used[1]]
                edge.node, edge.action, edge.child, edge.visits = leaf, action, NONE, 0
                edge.logit, edge.prior = log_priors[row, action], np.exp(log_priors[row, action])
                edge.is_proven = edge.is_lost = False
                trees.action_values[trees.used[1]] = 0
                trees.used[1] += 1
        node.end_edge, node.best_edge = trees.used[1], NONE


@njit(cache=True)
def follow(
    trees: Trees, taken: Indices, outcomes: Array, rewards: Array, ended: Array, winners: Indices
) -> Indices:
    """The nodes that these edges have led to. A node is added if its outcome is new.

    A new node has its parent's estimate until it is expanded. After a time limit it never is.
    """
    nodes, children = trees.nodes, np.empty_like(taken)
    for row, index in enumerate(taken):
        edge = trees.edges[index]
        child = edge.child
        while child != NONE and nodes[child].outcome != outcomes[row]:
            child = nodes[child].sibling
        if child == NONE:
            child = trees.used[0]
            trees.used[0] += 1
            node = nodes[child]
            node.outcome, node.sibling, node.edge = outcomes[row], edge.child, index
            node.is_proven, node.winner = ended[row], winners[row]
            edge.child = child
            if not ended[row]:
                _assign(trees.estimates[child], trees.estimates[edge.node])
                _assign(trees.values[child], trees.estimates[edge.node])
        _assign(trees.rewards[child], rewards[row])
        children[row] = child
    return children


@njit(cache=True)
def back_up(trees: Trees, leaves: Indices, discount: float, has_chance: bool) -> None:
    """Updates the values above each leaf, and passes proven results toward the root."""
    nodes = trees.nodes
    for leaf in leaves:
        at = leaf
        while nodes[at]["edge"] != NONE:
            index, winner = nodes[at]["edge"], nodes[at]["winner"]
            edge = trees.edges[index]
            nodes[at]["visits"] += 1
            edge.visits += 1
            # One outcome of chance proves nothing about the action that led to it.
            edge.is_proven = nodes[at].is_proven and not has_chance
            _update_action_values(trees, index, discount)
            at = edge["node"]
            if edge.is_proven:
                edge.is_lost = winner != NONE and winner != nodes[at].side
                _prove(trees, at)
            if not nodes[at]["is_proven"]:
                _update_values(trees, at)


@njit(cache=True)
def _update_action_values(trees: Trees, index: int, discount: float) -> None:
    """An edge's values are the mean over its outcomes of chance."""
    for seat in range(trees.values.shape[1]):
        child, total = trees.edges[index]["child"], 0.0
        while child != NONE:
            returns = trees.rewards[child, seat] + discount * trees.values[child, seat]
            total += trees.nodes[child]["visits"] / trees.edges[index]["visits"] * returns
            child = trees.nodes[child]["sibling"]
        trees.action_values[index, seat] = total


@njit(cache=True)
def _update_values(trees: Trees, at: int) -> None:
    """A node's values are the mean of its estimate and of its edges' values, by their visits.

    The mover would never take a lost edge, so such an edge does not count. Simulations skip a
    proven edge, so the best proven edge stands in for any edge that is worse.
    """
    node, action_values = trees.nodes[at], trees.action_values
    for seat in range(trees.values.shape[1]):
        total, visits = trees.estimates[at, seat], 1
        for index in range(node.first_edge, node.end_edge):
            edge, best = trees.edges[index], node.best_edge
            if edge.visits and not edge.is_lost:
                mover = node.seat
                is_worse = best != NONE and action_values[index, mover] < action_values[best, mover]
                total += edge.visits * action_values[best if is_worse else index, seat]
                visits += edge.visits
        trees.values[at, seat] = total / visits


@njit(cache=True)
def proven_rank(trees: Trees, index: int) -> tuple[bool, float, int]:
    """Orders a node's proven edges: by their result, and then a quick win and a slow loss first."""
    edge = trees.edges[index]
    parent, child = trees.nodes[edge.node], trees.nodes[edge.child]
    is_won = child.winner == parent.side
    steps = -child.steps_left if is_won else child.steps_left * edge.is_lost
    return is_won, trees.action_values[index, parent.seat], steps


@njit(cache=True)
def _prove(trees: Trees, at: int) -> None:
    """A node is proven once one of its actions wins by force, or all of them are proven."""
    node, best, are_all_proven = trees.nodes[at], NONE, True
    for index in range(node.first_edge, node.end_edge):
        if not trees.edges[index].is_proven:
            are_all_proven = False
        elif best == NONE or proven_rank(trees, index) > proven_rank(trees, best):
            best = index
    node.best_edge, child = best, trees.nodes[trees.edges[best].child]
    if are_all_proven or child.winner == node.side:
        node.is_proven, node.winner, node.steps_left = True, child.winner, child.steps_left + 1
        _assign(trees.values[at], trees.action_values[best])


@njit(cache=True)
def _assign(target: Array, source: Array) -> None:
    """numba takes seconds to compile `target[:] = source`."""
    for index in range(len(target)):
        target[index] = source[index]
