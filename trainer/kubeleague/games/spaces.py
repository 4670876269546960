"""Gymnasium's spaces as plain data, which a store can keep and which flattens values by path."""

import math
from functools import cached_property
from typing import Any, Literal

import gymnasium.spaces as gym
import numpy as np
from pydantic import Field

from kubeleague.errors import InputError
from kubeleague.games.interface import ROOT, Array, Tree
from kubeleague.spec.base import Data


class Space(Data):
    """A `box` of numbers, an array of `discrete` choices, or a `dict` or `tuple` of spaces."""

    type: Literal["box", "discrete", "dict", "tuple"]
    shape: list[int] = Field(default_factory=list)
    dtype: str = "float32"

    sizes: list[int] = Field(default_factory=list)
    """For `discrete`: each element's number of choices."""

    starts: list[int] = Field(default_factory=list)
    """For `discrete`: each element's first choice."""

    low: list[float | None] = Field(default_factory=list)
    high: list[float | None] = Field(default_factory=list)
    """For a `box` of actions: each element's bounds. None is no bound."""

    parts: list[tuple[str | int, "Space"]] = Field(default_factory=list)

    def __str__(self) -> str:
        if self.type == "box":
            return f"{self.dtype}{self.shape}"
        if self.type == "discrete":
            return f"one of {self.sizes if self.shape else self.sizes[0]}"
        return "{" + ", ".join(f"{key}: {part}" for key, part in self.parts) + "}"

    @cached_property
    def leaves(self) -> dict[str, "Space"]:
        """The boxes and discrete spaces inside, by path."""
        if self.type in ("box", "discrete"):
            return {ROOT: self}
        return {
            join(key, path): leaf for key, part in self.parts for path, leaf in part.leaves.items()
        }

    @property
    def elements(self) -> int:
        return math.prod(self.shape)

    def bounds(self) -> tuple[Array, Array]:
        low = [-np.inf if bound is None else bound for bound in self.low]
        high = [np.inf if bound is None else bound for bound in self.high]
        return np.array(low), np.array(high)

    def zeros(self, rows: int) -> Tree:
        leaves = self.leaves.items()
        return {path: np.zeros((rows, *leaf.shape), leaf.dtype) for path, leaf in leaves}

    def flatten(self, value: Any) -> dict[str, Any]:
        """One nested value, by path."""
        if self.type in ("box", "discrete"):
            return {ROOT: value}
        return {
            join(key, path): leaf
            for key, part in self.parts
            for path, leaf in part.flatten(value[key]).items()
        }

    def nest(self, tree: Tree, row: int, path: str = ROOT) -> Any:
        """One row of a tree, in the form that the original space describes."""
        if self.type == "discrete" and not self.shape:
            return int(tree[path][row])
        if self.type in ("box", "discrete"):
            return np.array(tree[path][row])
        values = {key: part.nest(tree, row, join(path, key)) for key, part in self.parts}
        return values if self.type == "dict" else tuple(values.values())


def join(outer: str | int, inner: str | int) -> str:
    return "/".join(str(key) for key in (outer, inner) if key != ROOT)


def describe_space(space: gym.Space[Any], *, with_bounds: bool) -> Space:
    """An observation's bounds are left out: nothing needs them, and an image has many."""
    match space:
        case gym.Dict() | gym.Tuple():
            keyed = space.items() if isinstance(space, gym.Dict) else enumerate(space.spaces)
            parts = [(key, describe_space(part, with_bounds=with_bounds)) for key, part in keyed]
            return Space(type="dict" if isinstance(space, gym.Dict) else "tuple", parts=parts)
        case gym.Box():
            box = Space(type="box", shape=list(space.shape), dtype=str(space.dtype))
            if with_bounds:
                box.low, box.high = _finite(space.low), _finite(space.high)
            return box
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
    return [float(bound) if math.isfinite(bound) else None for bound in bounds.ravel()]
