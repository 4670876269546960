"""Converts a network's continuous actions to the game's own units."""

import numpy as np
from pydantic import Field

from kubeleague.games.interface import Array
from kubeleague.games.spaces import Space
from kubeleague.spec.base import Data

# People write the largest number of a type where they mean no bound.
_LARGEST_REAL_BOUND, _LARGEST_WHOLE_BOUND = 1e18, 2**31 - 1


class ActionScale(Data):
    """The map from a network's raw action x to the game's action, `centre + radius * x`."""

    centre: list[float]
    radius: list[float]

    uses_sinh: list[bool] = Field(default_factory=list)
    """The elements for which sinh(x) replaces x. Nothing says how large a useful action is when it
    lacks a bound. sinh is linear near 0 and exponential further out, so it reaches any size."""


def bounded_scale(space: Space) -> ActionScale:
    """Maps -1 and 1 to an element's bounds if it has both. Other elements are left unscaled."""
    low, high = space.bounds()
    is_bounded = np.isfinite(low) & np.isfinite(high)
    return _between(np.where(is_bounded, low, -1), np.where(is_bounded, high, 1))


def fitting_scale(space: Space) -> ActionScale:
    """The scale of a new network. An element with one bound starts on the legal side of it."""
    low, high = real_bounds(space)
    is_bounded = np.isfinite(low) & np.isfinite(high)
    centre = np.minimum(np.maximum(0, low + 1), high - 1)
    scale = _between(np.where(is_bounded, low, centre - 1), np.where(is_bounded, high, centre + 1))
    scale.uses_sinh = [] if is_bounded.all() else (~is_bounded).tolist()
    return scale


def real_bounds(space: Space) -> tuple[Array, Array]:
    """Each element's bounds, with infinity in place of a huge number that means no bound."""
    largest = _LARGEST_REAL_BOUND if np.dtype(space.dtype).kind == "f" else _LARGEST_WHOLE_BOUND
    low, high = space.bounds()
    return np.where(low <= -largest, -np.inf, low), np.where(high >= largest, np.inf, high)


def _between(low: Array, high: Array) -> ActionScale:
    return ActionScale(centre=(high / 2 + low / 2).tolist(), radius=(high / 2 - low / 2).tolist())
