"""Gymnasium's spaces as plain data that a store can save."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np
from pydantic import Field

from kubeleague.errors import InputError
from kubeleague.games.interface import ROOT, Array, Tree
from kubeleague.games.masks.forms import flatten_mask
from kubeleague.spec.base import Data

T = TypeVar("T")

ITEMS, PRESENT = "items", "present"


class Space(Data):
    """An observation space or action space, as plain data.

    It is a `box` of numbers, an array of `discrete` choices, or a `dict` or `tuple` of spaces. Each
    box or discrete space inside is a *leaf*, and has a *path* such as `hand/cards`.

    A `sequence` is held in arrays of a fixed length, `shape[0]`. It has two parts: `items`, whose
    leaves have that length as their first axis, and `present`, which is 0 for the padding.
    """

    type: Literal["box", "discrete", "dict", "tuple", "sequence"]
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

    is_stacked: bool = Field(False, exclude_if=operator.not_)
    """For a `sequence`: whether a value holds its items in arrays, and not one by one."""

    @classmethod
    def sequence_of(cls, item: "Space", limit: int, is_stacked: bool) -> "Space":
        present = cls(type="box", shape=[limit], dtype="uint8", low=[0], high=[1])
        parts: list[tuple[str | int, Space]] = [(ITEMS, item._padded(limit)), (PRESENT, present)]
        return cls(type="sequence", shape=[limit], parts=parts, is_stacked=is_stacked)

    def __str__(self) -> str:
        if self.type == "box":
            return f"{self.dtype}{self.shape}"
        if self.type == "discrete":
            return f"one of {self.sizes if self.shape else self.sizes[0]}"
        if self.type == "sequence":
            return f"up to {self.shape[0]} of {self._item}"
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
    def sequences(self) -> dict[str, "Space"]:
        """The sequences inside, by path."""
        if self.type == "sequence":
            return {ROOT: self}
        return {
            join(key, p): each for key, part in self.parts for p, each in part.sequences.items()
        }

    def with_max_entities(self, limit: int) -> "Space":
        if self.type == "sequence":
            return self.sequence_of(self._item, limit, self.is_stacked)
        return self._with(parts=[(key, part.with_max_entities(limit)) for key, part in self.parts])

    def unpadded(self) -> "Space":
        """The space of one entity, if the first axis of each leaf counts entities."""
        if self.parts:
            return self._with(parts=[(key, part.unpadded()) for key, part in self.parts])
        count = math.prod(self.shape[1:])
        lists = {name: getattr(self, name)[:count] for name in ("sizes", "starts", "low", "high")}
        return self._with(shape=self.shape[1:], **lists)

    @property
    def elements(self) -> int:
        return math.prod(self.shape)

    @property
    def width(self) -> int:
        """A leaf's columns in a network: one for each element of a box, or for each choice."""
        return sum(self.sizes) or self.elements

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
        if self.type == "sequence":
            return self._flatten_sequence(value)
        return {
            join(key, path): leaf
            for key, part in self.parts
            for path, leaf in part.flatten(value[key]).items()
        }

    def flatten_mask(self, mask: Any) -> Tree:
        """Split a mask that is nested like this action space by path. It may omit parts."""
        return flatten_mask(self, mask)

    def nest(self, by_path: Mapping[str, Any], path: str = ROOT) -> Any:
        """The inverse of `flatten`, but a sequence stays padded. A missing path becomes None."""
        if self.type in ("box", "discrete"):
            return by_path.get(path)
        values = {key: part.nest(by_path, join(path, key)) for key, part in self.parts}
        return tuple(values.values()) if self.type == "tuple" else values

    def value_at(self, tree: Tree, row: int) -> Any:
        """A copy of one row of a batch, nested as the original Gymnasium space expects."""
        if self.type == "discrete" and not self.shape:  # Fast path for the most common action.
            return int(tree[ROOT][row])
        return self._read({path: values[row] for path, values in tree.items()}, ROOT, _copied)

    def json_at(self, tree: Tree, row: int) -> Any:
        """One row as nested lists and numbers. A leaf that the tree lacks becomes None."""
        by_path = {path: values[row] for path, values in tree.items()}
        return self._read(by_path, ROOT, lambda _, values: values.tolist())

    def _read(self, row: Tree, path: str, convert: Callable[["Space", Array], Any]) -> Any:
        """Nests one row's converted values, and takes the padding out of sequences."""
        if self.type in ("box", "discrete"):
            return convert(self, row[path]) if path in row else None
        if self.type != "sequence":
            values = {key: part._read(row, join(path, key), convert) for key, part in self.parts}
            return values if self.type == "dict" else tuple(values.values())
        (_, items), present = self.parts[0], np.flatnonzero(row[join(path, PRESENT)])
        columns = {leaf: row[join(join(path, ITEMS), leaf)][present] for leaf in items.leaves}
        if self.is_stacked:
            return items._read(columns, ROOT, convert)
        each = ({leaf: values[i] for leaf, values in columns.items()} for i in range(len(present)))
        return tuple(self._item._read(item, ROOT, convert) for item in each)

    @cached_property
    def _item(self) -> "Space":
        return self.parts[0][1].unpadded()

    def _flatten_sequence(self, value: Any) -> Tree:
        item, (limit,) = self._item, self.shape
        if self.is_stacked:
            columns = item.flatten(value)
        else:
            rows = [item.flatten(each) for each in value]
            columns = {path: [row[path] for row in rows] for path in item.leaves}
        if (count := len(next(iter(columns.values())))) > limit:
            problem = f"an observation has a Sequence of {count} items, but the limit is {limit}"
            raise InputError(f"spec.game.maxEntities: {problem}")
        padded: Tree = {PRESENT: np.arange(limit) < count}
        for path, leaf in item.leaves.items():
            padding = np.zeros((limit - count, leaf.elements), leaf.dtype)
            padding[:] = leaf.starts or 0
            given = np.reshape(columns[path], (count, leaf.elements)) if count else padding[:0]
            padded[join(ITEMS, path)] = np.concatenate([given, padding]).reshape(limit, *leaf.shape)
        return padded

    def _padded(self, count: int) -> "Space":
        """The space of `count` of these. A box's bounds take in 0, which its padding is."""
        if self.parts:
            return self._with(parts=[(key, part._padded(count)) for key, part in self.parts])
        low, high = (
            [b and limit(b, 0) for b in bounds]
            for limit, bounds in ((min, self.low), (max, self.high))
        )
        choices = {"sizes": self.sizes * count, "starts": self.starts * count}
        return self._with(shape=[count, *self.shape], low=low, high=high, **choices)

    def _with(self, **changes: Any) -> "Space":
        """`model_copy` would also copy the cached leaves."""
        return Space(**{name: getattr(self, name) for name in type(self).model_fields} | changes)


def _copied(leaf: Space, values: Array) -> Any:
    return int(values) if leaf.type == "discrete" and not leaf.shape else np.array(values)


def join(outer: str | int, inner: str | int) -> str:
    return "/".join(str(key) for key in (outer, inner) if key != ROOT)


def nested_under(outer: str, tree: Mapping[str, T]) -> dict[str, T]:
    """The tree's values by their paths in a larger space, of which the tree is the part `outer`."""
    return {join(outer, path): values for path, values in tree.items()}
