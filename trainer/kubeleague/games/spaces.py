"""Gymnasium's spaces as plain data that a store can save."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np
from pydantic import Field

from kubeleague.games.interface import ROOT, Array, Tree
from kubeleague.games.masks.forms import flatten_mask
from kubeleague.spec.base import Data


class Space(Data):
    """An observation space or action space, as plain data.

    It is a `box` of numbers, an array of `discrete` choices, or a `dict` or `tuple` of spaces. Each
    box or discrete space inside is a *leaf*, and has a *path* such as `hand/cards`.
    """

    type: Literal["box", "discrete", "dict", "tuple"]
    shape: list[int] = Field(default_factory=list)
    dtype: str = "float32"

    sizes: list[int] = Field(default_factory=list)
    """For `discrete`: each element's number of choices."""

    starts: list[int] = Field(default_factory=list)
    """For `discrete`: each element's first choice."""

    low: list[float | None] = Field(default_factory=list)
    high: list[float | None] = Field(default_factory=list)
    """For a `box`: each element's bounds, or one bound for all elements. None means unbounded."""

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
            # Cache a copy: `==` also compares the cache, and would recurse forever on `self`.
            return {ROOT: self.model_copy()}
        return {
            join(key, path): leaf for key, part in self.parts for path, leaf in part.leaves.items()
        }

    @property
    def elements(self) -> int:
        return math.prod(self.shape)

    def bounds(self) -> tuple[Array, Array]:
        low = [-np.inf if bound is None else bound for bound in self.low]
        high = [np.inf if bound is None else bound for bound in self.high]
        return np.resize(low, self.elements), np.resize(high, self.elements)

    def all_legal(self, rows: int) -> Tree:
        """Masks that allow every choice. The masks of a leaf's elements are concatenated."""
        leaves = self.leaves.items()
        return {path: np.ones((rows, sum(leaf.sizes)), bool) for path, leaf in leaves if leaf.sizes}

    def zeros(self, rows: int) -> Tree:
        leaves = self.leaves.items()
        return {path: np.zeros((rows, *leaf.shape), leaf.dtype) for path, leaf in leaves}

    def clip(self, tree: Tree) -> Tree:
        """Clip the values of every box to the box's bounds."""
        boxes = {path: leaf for path, leaf in self.leaves.items() if leaf.type == "box"}
        return tree | {
            path: tree[path].clip(*(bound.reshape(leaf.shape) for bound in leaf.bounds()))
            for path, leaf in boxes.items()
        }

    def flatten(self, value: Any) -> dict[str, Any]:
        """Split one nested value into its leaves' values, by path."""
        if self.type in ("box", "discrete"):
            return {ROOT: value}
        return {
            join(key, path): leaf
            for key, part in self.parts
            for path, leaf in part.flatten(value[key]).items()
        }

    def flatten_mask(self, mask: Any) -> Tree:
        """Split a mask that is nested like this action space by path. It may omit parts."""
        return flatten_mask(self, mask)

    def nest(self, by_path: Mapping[str, Any], path: str = ROOT) -> Any:
        """The inverse of `flatten`. A missing path becomes None."""
        if self.type in ("box", "discrete"):
            return by_path.get(path)
        values = {key: part.nest(by_path, join(path, key)) for key, part in self.parts}
        return values if self.type == "dict" else tuple(values.values())

    def value_at(self, tree: Tree, row: int) -> Any:
        """A copy of one row of a batch, nested as the original Gymnasium space expects."""
        if self.type == "discrete" and not self.shape:  # Fast path for the most common action.
            return int(tree[ROOT][row])
        return self.nest(
            {
                path: int(tree[path][row])
                if leaf.type == "discrete" and not leaf.shape
                else np.array(tree[path][row])
                for path, leaf in self.leaves.items()
            }
        )

    def json_at(self, tree: Tree, row: int) -> Any:
        """One row as nested lists and numbers. A leaf that the tree lacks becomes None."""
        return self.nest({path: values[row].tolist() for path, values in tree.items()})


def join(outer: str | int, inner: str | int) -> str:
    return "/".join(str(key) for key in (outer, inner) if key != ROOT)
