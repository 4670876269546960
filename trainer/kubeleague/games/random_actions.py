"""Draws random legal actions, for the short test matches that examine a game before a run."""

import numpy as np

from kubeleague.games.interface import Tree
from kubeleague.games.spaces import Space


def random_actions(space: Space, masks: Tree, rows: int, random: np.random.Generator) -> Tree:
    actions, masks = space.zeros(rows), space.all_legal(rows) | masks
    for path, leaf in space.leaves.items():
        if leaf.sizes:
            weights = masks[path] * random.uniform(1, 2, masks[path].shape)
            elements = np.split(weights, np.cumsum(leaf.sizes)[:-1], axis=1)
            values = np.stack([element.argmax(1) for element in elements], 1) + leaf.starts
        else:
            values = random.standard_normal((rows, leaf.elements)).clip(*leaf.bounds())
        actions[path][:] = values.reshape(rows, *leaf.shape)
    return actions
