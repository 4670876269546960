"""The names that libraries give an action mask, and how to find one in an observation."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

import numpy as np

from kubeleague.games.interface import ROOT, Tree
from kubeleague.games.masks.forms import MaskError, flatten_mask
from kubeleague.games.spaces import Space
from kubeleague.spec.sections.game import GameSpec

DEFAULT_KEY: str = GameSpec.model_fields["mask_key"].default

# Under these names, some games list the legal actions and others give a mask.
LIST_NAMES = (
    *("legal_actions", "legal_moves", "valid_actions", "valid_moves"),
    *("available_actions", "allowed_actions"),
)
_TIANSHOU = "mask"
_USUAL_KEYS = (
    DEFAULT_KEY,
    "action_masks",
    "legal_action_mask",
    "legal_actions_mask",
    "valid_action_mask",
    "avail_actions",
    *LIST_NAMES,
    _TIANSHOU,
)
# In an observation, `mask` often masks entities. It counts as an action mask only beside these.
_BESIDE_TIANSHOU = frozenset({"obs", "observation", "observations"})

KeyPath = tuple[str | int, ...]


def keys_for(mask_key: str) -> tuple[str, ...]:
    """The keys to look for, in order of precedence. A custom `maskKey` replaces the usual keys."""
    return _USUAL_KEYS if mask_key == DEFAULT_KEY else (mask_key,)


def nested_paths(space: Space, mask_key: str) -> dict[str, list[KeyPath]]:
    """For each mask key, the paths at which it occurs below the top level of an observation."""
    paths: dict[str, list[KeyPath]] = {}
    for path in _key_paths(space):
        if len(path) > 1 and (key := path[-1]) in keys_for(mask_key):
            paths.setdefault(str(key), []).append(path)
    return paths if mask_key == _TIANSHOU else {k: p for k, p in paths.items() if k != _TIANSHOU}


def observed_masks(
    observation: Any, nested: Mapping[str, list[KeyPath]], mask_key: str
) -> Iterator[tuple[str, Any]]:
    """The key and the value of everything in an observation that may be its mask."""
    if isinstance(observation, Mapping):
        for key in keys_for(mask_key):
            if key in observation and (
                key == mask_key or key != _TIANSHOU or not _BESIDE_TIANSHOU.isdisjoint(observation)
            ):
                yield key, observation[key]
    for key, paths in nested.items():
        # If several parts of the observation have a mask, each masks that part of the action.
        values = {path[0]: reduce(getitem, path, observation) for path in paths}
        yield key, values if len(paths) > 1 else values[paths[0][0]]


def proves_a_mask_of_two(value: Any, action: Space) -> bool:
    """Whether a value for two choices must be a mask. [0, 1] could also list the legal actions."""
    is_pair = action.sizes == [2] and isinstance(value, (list, tuple, np.ndarray))
    return is_pair and np.shape(value) == (2,) and list(value) in ([1, 0], [1, 1])


def as_mask(name: str, value: Any, action: Space) -> Any:
    """Turns a list of the legal actions into a mask, and leaves anything else as it is."""
    if name.removeprefix("get_") not in LIST_NAMES or action.type != "discrete" or action.shape:
        return value
    listed = np.zeros(0, bool)
    with suppress(TypeError, ValueError):
        listed = np.array(value if hasattr(value, "dtype") else list(value))
    if listed.ndim != 1 or listed.dtype.kind not in "iu" or len(np.unique(listed)) < len(listed):
        return value
    if listed.itemsize == 1 and len(listed) == action.sizes[0] <= 2:  # Gymnasium's masks are int8.
        return value
    if proves_a_mask_of_two(listed, action):
        return value
    choices = listed.astype(int) - action.starts[0]
    if ((choices < 0) | (choices >= action.sizes[0])).any():
        raise MaskError(f"it lists {listed.tolist()}, but the action is {action}")
    mask = np.zeros(action.sizes[0], bool)
    mask[choices] = True
    return mask


def read_possible_mask(name: str, value: Any, action: Space) -> Tree:
    """Read a value that only its name suggests is a mask. Raise MaskError if it may not be one."""
    masks = flatten_mask(action, as_mask(name, value, action))
    if not all(((mask == 0) | (mask == 1)).all() for mask in masks.values()):
        raise MaskError("it holds other numbers than 0 and 1")
    if masks.keys() == {ROOT} and not masks[ROOT].any():
        raise MaskError("it leaves no legal action")
    return masks


def mask_in(observation: Any, space: Space, action: Space, mask_key: str) -> Any:
    """The mask that training would use for this observation, or None."""
    with suppress(LookupError, TypeError):  # The caller reports a malformed observation.
        for key, value in observed_masks(observation, nested_paths(space, mask_key), mask_key):
            if key == mask_key and key in observation:
                return value
            with suppress(MaskError):
                return action.nest(read_possible_mask(key, value, action))
    return None


def _key_paths(space: Space) -> Iterator[KeyPath]:
    for key, part in () if space.type == "sequence" else space.parts:
        yield (key,)
        yield from ((key, *path) for path in _key_paths(part))
