"""Converts between the spaces of Gymnasium or Gym and KubeLeague's `Space`."""

import math
from typing import Any

import gymnasium.spaces as gym
import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.interface import Array
from kubeleague.games.spaces import Space


def to_gymnasium(space: Space) -> gym.Space[Any]:
    """A sequence becomes a `Dict` of its padded `items` and of `present`."""
    if space.type in ("dict", "sequence"):
        return gym.Dict([(key, to_gymnasium(part)) for key, part in space.parts])  # type: ignore[misc]  # Dict keys need not be strings
    if space.type == "tuple":
        return gym.Tuple([to_gymnasium(part) for _, part in space.parts])
    if space.type == "discrete" and not space.shape:
        return gym.Discrete(space.sizes[0], start=space.starts[0])
    if space.type == "discrete":
        sizes, starts = np.reshape(space.sizes, space.shape), np.reshape(space.starts, space.shape)
        return gym.MultiDiscrete(sizes, start=starts)
    dtype = np.dtype(space.dtype)
    low, high = (bounds.reshape(space.shape) for bounds in space.bounds())
    if dtype.kind in "iu":  # Bounds are stored as floats, which are exact only up to 2**53.
        limit = min(np.iinfo(dtype).max, 2**53)
        low, high = low.clip(min=-limit - 1), high.clip(max=limit)
    return gym.Box(low.astype(dtype), high.astype(dtype), dtype=dtype.type)


def as_gymnasium(space: Any) -> gym.Space[Any]:
    """Convert a Gym space, or a plain dict or list of spaces, to a Gymnasium space."""
    if isinstance(space, gym.Space):
        return space
    in_gym = {base.__name__ for base in type(space).__mro__ if base.__module__.startswith("gym.")}
    if isinstance(space, dict) or "Dict" in in_gym:
        parts = getattr(space, "spaces", space).items()
        return gym.Dict([(key, as_gymnasium(part)) for key, part in parts])
    if isinstance(space, list | tuple) or "Tuple" in in_gym:
        return gym.Tuple([as_gymnasium(part) for part in getattr(space, "spaces", space)])
    if "Box" in in_gym:
        return gym.Box(space.low, space.high, space.shape, space.dtype)
    if "Discrete" in in_gym:
        return gym.Discrete(space.n, start=getattr(space, "start", 0))
    if "MultiDiscrete" in in_gym:
        return gym.MultiDiscrete(space.nvec, space.dtype)
    if "MultiBinary" in in_gym:
        return gym.MultiBinary(space.n)
    raise _unsupported(space)


def describe_space(space: gym.Space[Any], max_entities: int | None = None) -> Space:
    """Without `max_entities`, the space is an action's, which cannot be a `Sequence`."""
    match space := as_gymnasium(space):
        case gym.Dict() | gym.Tuple():
            keyed = space.items() if isinstance(space, gym.Dict) else enumerate(space.spaces)
            parts = [(key, describe_space(part, max_entities)) for key, part in keyed]
            return Space(type="dict" if isinstance(space, gym.Dict) else "tuple", parts=parts)
        case gym.Sequence() if max_entities:
            item = describe_space(space.feature_space)
            return Space.sequence_of(item, max_entities, space.stack)
        case gym.Box():
            low, high = _finite(space.low), _finite(space.high)
            shape, dtype = [*space.shape], str(space.dtype)
            return Space(type="box", shape=shape, dtype=dtype, low=low, high=high)
        case gym.Discrete():
            return _discrete(space, space.n, space.start)
        case gym.MultiDiscrete():
            return _discrete(space, space.nvec, space.start)
        case gym.MultiBinary():
            return _discrete(space, np.full(space.shape, 2), np.zeros(space.shape, int))
    raise _unsupported(space)


def _unsupported(space: Any) -> InputError:
    name = f"{type(space).__module__}.{type(space).__name__}"
    return InputError(
        f"spec.game: the space {space} ({name}) is not supported; "
        "use Gymnasium's Box, Discrete, MultiDiscrete, MultiBinary, Dict or Tuple, "
        "or in an observation a Sequence of those"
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
