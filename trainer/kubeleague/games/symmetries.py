"""Validates the symmetries that a game declares."""

import math

import numpy as np
from gymnasium.spaces import Box, Discrete

from kubeleague.errors import InputError
from kubeleague.games.interface import Game


def checked_symmetries(game: Game) -> list[tuple[list[int], list[int]]]:
    if not len(game.symmetries):
        return []
    kind, *others = game.kinds
    if others or not (isinstance(kind.observation, Box) and isinstance(kind.action, Discrete)):
        problem = "need one kind of seat, with a Box observation and a Discrete action"
        raise InputError(f"spec.game.name: its `symmetries` {problem}")
    sizes = math.prod(kind.observation.shape), int(kind.action.n)
    pairs = [[np.ravel(order).tolist() for order in pair] for pair in game.symmetries]
    for index, pair in enumerate(pairs):
        if [sorted(order) for order in pair] != [list(range(size)) for size in sizes]:
            problem = f"must be two permutations, of {sizes[0]} and of {sizes[1]} indices"
            raise InputError(f"spec.game.name: its symmetries[{index}] {problem}")
    return [(observation, action) for observation, action in pairs]
