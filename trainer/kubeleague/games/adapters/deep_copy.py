"""Deep copies of another library's environments, for search."""

import copy
import random
from typing import Any

import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.adapters.environment import Environment


def copy_environment(environment: Environment, seed: int) -> Environment:
    """A deep copy in which every random generator has been seeded again."""
    # Many environments inherit EzPickle, which makes `deepcopy` return a new game in place of the
    # running one. So the layers are created empty here, and are given copies of their attributes.
    layers = {id(layer): layer for layer in environment.layers if hasattr(layer, "__dict__")}
    copies: dict[int, Any] = {key: layer.__new__(type(layer)) for key, layer in layers.items()}
    copies[id(environment.warnings)] = environment.warnings
    try:
        for key, layer in layers.items():
            vars(copies[key]).update(copy.deepcopy(vars(layer), copies))
        duplicate = copy.deepcopy(environment, copies)
    except TypeError as error:
        problem = f"the environment cannot be deep-copied: {error}"
        raise InputError(f"spec.game.perfectInformation: {problem}") from None
    kinds = np.random.Generator, np.random.RandomState, random.Random
    for number, generator in enumerate([each for each in copies.values() if type(each) in kinds]):
        _reseed(generator, (seed + number) % 2**32)
    return duplicate


def _reseed(generator: Any, seed: int) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = type(generator.bit_generator)(seed).state
    else:
        generator.seed(seed)
