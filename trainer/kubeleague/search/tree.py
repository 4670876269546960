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
    values: Array
    """[nodes, seats]: the network's estimate of the returns that follow a node."""

    rewards: Array
    """[nodes, seats]: the rewards of the step that leads to a node."""

    action_values: Array
    """[edges, seats]: the mean returns of the simulations through an edge (Q)."""

    used: Indices
    """The numbers of nodes and of edges in use."""

    @classmethod
    def empty(cls, count: int, simulations: int, seats: int) -> Self:
        nodes = np.zeros(count * (simulations + 1), _NODE)
        nodes["edge"][:count] = NONE
        values, rewards = np.zeros((2, len(nodes), seats))
        edges, used = np.zeros(0, _EDGE), np.array([count, 0])
        return cls(nodes, edges, values, rewards, np.zeros((0, seats)), used)

    def with_room_for(self, edges: int) -> Self:
        if (needed := self.used[1] + edges) <= len(self.edges):
            return self
        size = max(2 * needed, 4 * len(self.nodes))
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
    """Gives each leaf its values and its edges. Where a value is NaN, the parent's is taken."""
    nodes, edges = trees.nodes, trees.edges
    for row, leaf in enumerate(leaves):
        node = nodes[leaf]
        node.seat, node.side, node.first_edge = seats[row], sides[row], trees.used[1]
        source = trees.values[edges[node.edge].node] if np.isnan(values[row, 0]) else values[row]
        _assign(trees.values[leaf], source)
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
    """The nodes that these edges have led to. A node is added if its outcome is new."""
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
        _assign(trees.rewards[child], rewards[row])
        children[row] = child
    return children


@njit(cache=True)
def back_up(trees: Trees, leaves: Indices, discount: float, has_chance: bool) -> None:
    """Adds each leaf's values to the edges above it, and passes proven results toward the root."""
    nodes, returns = trees.nodes, np.empty(trees.values.shape[1])
    for leaf in leaves:
        at = leaf
        _assign(returns, trees.values[at])
        while nodes[at]["edge"] != NONE:
            index, winner = nodes[at]["edge"], nodes[at]["winner"]
            edge = trees.edges[index]
            edge.visits += 1
            # One outcome of chance proves nothing about the action that led to it.
            edge.is_proven = nodes[at].is_proven and not has_chance
            weight = 1 if edge.is_proven else 1 / edge.visits
            for seat in range(len(returns)):
                returns[seat] = trees.rewards[at, seat] + discount * returns[seat]
                earlier = (1 - weight) * trees.action_values[index, seat]
                trees.action_values[index, seat] = earlier + weight * returns[seat]
            at = edge["node"]
            if edge.is_proven:
                edge.is_lost = winner != NONE and winner != nodes[at].side
                _prove(trees, at)
            # Simulations skip proven edges, but the mover would take one if it is the better.
            best, seat = nodes[at]["best_edge"], nodes[at]["seat"]
            if nodes[at]["is_proven"] or (
                best != NONE and trees.action_values[best, seat] > trees.action_values[index, seat]
            ):
                _assign(returns, trees.action_values[best])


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
