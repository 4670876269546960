"""Converts every accepted form of action mask to arrays by path, with one entry per choice."""

import reprlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from kubeleague.games.interface import ROOT, Array, Tree
from kubeleague.games.mistakes import at

if TYPE_CHECKING:
    from kubeleague.games.spaces import Space

# In Gymnasium's mask for a MultiBinary, 0 and 1 fix a bit, and 2 leaves it free.
_FREE = 2


class MaskError(ValueError):
    """A mask does not fit its action space."""


def flatten_mask(space: "Space", mask: Any, path: str = ROOT) -> Tree:
    """Split a mask by path, without checking its values. Parts that it omits are not returned."""
    if mask is None or space.type == "box":
        return {}
    if space.type == "discrete":
        return {path: _choices(space, mask, path)}
    parts = _by_part(space, mask, path)
    masks: Tree = {}
    for key, part in space.parts:
        masks |= flatten_mask(part, parts.get(key), f"{path}/{key}" if path else str(key))
    return masks


def is_binary(mask: Array) -> bool:
    """Whether a mask consists of bytes that are 0 or 1. This is much faster than NumPy's `==`."""
    return mask.itemsize == 1 and not mask.tobytes().strip(b"\0\1")


def check_mask_values(masks: Tree) -> None:
    """Reject negative values, NaN and lists of indices. Any positive number means legal."""
    for path, mask in masks.items():
        if is_binary(mask):
            continue
        is_list = len(mask) > 2 and mask[-1] > 1 and (mask == np.arange(len(mask))).all()
        if is_list or not mask.min() >= 0:
            shown = np.array2string(mask, threshold=20)
            expected = "1 for each legal choice and 0 for each other"
            raise MaskError(f"{at('the mask', path)} is {shown}, but it must hold {expected}")


def allow_first_where_empty(space: "Space", masks: Tree) -> None:
    """Allow the first choice in each part of an action that has no legal one, as Gymnasium does.

    A row with no legal choice in any part is left unchanged, because that is the game's mistake.
    """
    if all(mask.all() for mask in masks.values()):
        return
    starts = {path: np.cumsum([0, *space.leaves[path].sizes[:-1]]) for path in masks}
    has_choice = {p: np.logical_or.reduceat(masks[p], starts[p], axis=1) for p in masks}
    can_act = np.hstack(list(has_choice.values())).any(1, keepdims=True)
    for path, mask in masks.items():
        mask[:, starts[path]] |= ~has_choice[path] & can_act


def _by_part(space: "Space", mask: Any, path: str) -> Mapping[Any, Any]:
    keys = [key for key, _ in space.parts]
    if isinstance(mask, Mapping):
        unknown = [key for key in mask if key not in keys]
        if unknown and any(_width(part) and key not in mask for key, part in space.parts):
            problem = f"has the key {unknown[0]!r}, but the action has the parts {keys}"
            raise MaskError(f"{at('the mask', path)} {problem}")
        return mask
    is_list = isinstance(mask, (list, tuple))
    if is_list and any(np.isscalar(item) for item in mask):
        is_list = False
    elif not is_list and np.ndim(mask) > 1:
        is_list = True
    if is_list and space.type == "tuple" and len(mask) <= len(keys):
        return dict(enumerate(mask))
    if not is_list and (flat := _numbers(mask, path)).shape == (_width(space),):
        ends = np.cumsum([_width(part) for _, part in space.parts])
        return dict(zip(keys, np.split(flat, ends[:-1]), strict=True))
    expected = f"be nested like the action {space}, or have its {_width(space)} choices end to end"
    raise MaskError(f"{at('the mask', path)} is {reprlib.repr(mask)}, but it must {expected}")


def _choices(space: "Space", mask: Any, path: str) -> Array:
    values, width = _numbers(mask, path), sum(space.sizes)
    if values.size == width:
        return values.ravel()
    is_multi_binary = space.dtype == "int8" and space.shape and set(space.sizes) == {2}
    # Booleans are refused, since true could mean "must be 1" or "may be 1".
    is_gymnasiums = values.size == space.elements and values.dtype != bool
    if is_multi_binary and is_gymnasiums and np.isin(values, (0, 1, _FREE)).all():
        return np.stack([values.ravel() != 1, values.ravel() != 0], 1).ravel()
    expected = f"the shape ({width},), with an entry for each choice"
    if is_multi_binary:
        expected += f", or an integer for each bit: 0 or 1 to fix it, {_FREE} to leave it free"
    elif len(space.sizes) > 1 and values.size == np.prod(space.sizes, dtype=float):
        expected += " (to mask combinations of choices, make the action one Discrete)"
    raise MaskError(f"{at('the mask', path)}: expected {expected}; got the shape {values.shape}")


def _numbers(mask: Any, path: str) -> Array:
    """Convert a mask to an array. A MultiDiscrete's nested tuples of masks are concatenated."""
    try:
        values = np.asarray(mask)
    except ValueError:
        return np.concatenate([_numbers(element, path).ravel() for element in mask])
    if values.dtype.kind not in "biuf":
        raise MaskError(f"{at('the mask', path)} holds no numbers: {reprlib.repr(mask)}")
    return values


def _width(space: "Space") -> int:
    return sum(sum(leaf.sizes) for leaf in space.leaves.values())
