"""Reads the whole state of environments, for a critic."""

from collections.abc import Sequence

import gymnasium
import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.adapters.environment import Environment
from kubeleague.games.gymnasium_spaces import as_gymnasium
from kubeleague.games.interface import Tree
from kubeleague.games.mistakes import at, copy_into
from kubeleague.games.spaces import Space


def find_state_space(environment: Environment) -> "gymnasium.Space[object] | None":
    """The declared `state_space`, or else a `Box` of the state's shape. A match must have begun."""
    if (state := environment.state()) is None:
        return None
    for layer in environment.layers:
        if (declared := getattr(layer, "state_space", None)) is not None:
            return as_gymnasium(declared)
    if isinstance(state, dict):
        raise InputError("spec.game: its state is a dict, so it must declare its `state_space`")
    return gymnasium.spaces.Box(-np.inf, np.inf, np.shape(state))


def read_states(space: Space, environments: Sequence[Environment]) -> Tree:
    states = space.zeros(len(environments))
    for row, environment in enumerate(environments):
        for path, value in space.flatten(environment.state()).items():
            if problem := copy_into(states[path], row, value):
                raise InputError(f"spec.game: {at('the state', path)} {problem}")
    return states
