import numpy as np

from kubeleague.games.interface import Array, Indices


class SumTree:
    """Weights in a binary tree of partial sums, so that setting or drawing one takes log time."""

    def __init__(self, size: int) -> None:
        self._depth = (size - 1).bit_length()
        self._first_leaf = 2**self._depth
        self._sums = np.zeros(2 * self._first_leaf)

    @property
    def total(self) -> float:
        return float(self._sums[1])

    def __getitem__(self, indices: Indices) -> Array:
        return np.asarray(self._sums[self._first_leaf + indices])

    def __setitem__(self, indices: Indices, weights: Array | float) -> None:
        nodes, children = self._first_leaf + indices, self._sums.reshape(-1, 2)
        self._sums[nodes] = weights
        for _ in range(self._depth):
            nodes = nodes >> 1
            self._sums[nodes] = children[nodes, 0] + children[nodes, 1]

    def draw(self, count: int, random: np.random.Generator) -> Indices:
        """Draws indices in proportion to their weights, with replacement."""
        nodes, rests = np.ones(count, np.int64), self.total * random.random(count)
        for _ in range(self._depth):
            nodes *= 2
            left = self._sums[nodes]
            # Rounding must not lead into a subtree that has no weight.
            goes_right = (rests >= left) & (self._sums[nodes + 1] > 0)
            rests -= left * goes_right
            nodes += goes_right
        return np.asarray(nodes - self._first_leaf)
