"""From Gymnasium's spaces to ours, and back."""

import math
from typing import Any

import gymnasium.spaces as gym
import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.interface import Array
from kubeleague.games.spaces import Space


def to_gymnasium(space: Space) -> gym.Space[Any]:
    if space.type == "dict":
        return gym.Dict([(key, to_gymnasium(part)) for key, part in space.parts])  # type: ignore[misc]  # its keys need not be text
    if space.type == "tuple":
        return gym.Tuple([to_gymnasium(part) for _, part in space.parts])
    if space.type == "discrete" and not space.shape:
        return gym.Discrete(space.sizes[0], start=space.starts[0])
    if space.type == "discrete":
        sizes, starts = np.reshape(space.sizes, space.shape), np.reshape(space.starts, space.shape)
        return gym.MultiDiscrete(sizes, start=starts)
    dtype = np.dtype(space.dtype)
    low, high = (bounds.reshape(space.shape) for bounds in space.bounds())
    if dtype.kind in "iu":  # The widest integers do not survive being floats.
        limit = min(np.iinfo(dtype).max, 2**53)
        low, high = low.clip(min=-limit - 1), high.clip(max=limit)
    return gym.Box(low.astype(dtype), high.astype(dtype), dtype=dtype.type)


def describe_space(space: gym.Space[Any]) -> Space:
    match space:
        case gym.Dict() | gym.Tuple():
            keyed = space.items() if isinstance(space, gym.Dict) else enumerate(space.spaces)
            parts = [(key, describe_space(part)) for key, part in keyed]
            return Space(type="dict" if isinstance(space, gym.Dict) else "tuple", parts=parts)
        case gym.Box():
            low, high = _finite(space.low), _finite(space.high)
            return Space(
                type="box", shape=[*space.shape], dtype=str(space.dtype), low=low, high=high
            )
        case gym.Discrete():
            return _discrete(space, space.n, space.start)
        case gym.MultiDiscrete():
            return _discrete(space, space.nvec, space.start)
        case gym.MultiBinary():
            return _discrete(space, np.full(space.shape, 2), np.zeros(space.shape, int))
    raise InputError(
        f"spec.game: the space {space} is not supported; "
        "use Box, Discrete, MultiDiscrete, MultiBinary, Dict or Tuple"
    )


def _discrete(space: gym.Space[Any], sizes: Any, starts: Any) -> Space:
    return Space(
        type="discrete",
        shape=list(space.shape or ()),
        dtype=str(space.dtype),
        sizes=np.ravel(sizes).tolist(),
        starts=np.ravel(starts).tolist(),
    )


def _finite(bounds: Array) -> list[float | None]:
    distinct = bounds.ravel()[: 1 if len(np.unique(bounds)) == 1 else None]
    return [float(bound) if math.isfinite(bound) else None for bound in distinct]
