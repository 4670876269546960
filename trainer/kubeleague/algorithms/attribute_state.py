"""Saves the tensors, modules and optimisers that a user's trainer keeps in its attributes.

A user's algorithm then resumes with no code of its own. Plain numbers are not saved, because they
usually come from the manifest, where an edit must take effect.
"""

import inspect
import io
from collections import deque
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim.lr_scheduler import LRScheduler

from kubeleague.algorithms.interface import Trainer

_SEQUENCES = (list, tuple, deque)


def attribute_state(trainer: Trainer) -> Tensor | None:
    """The bytes of a `torch.save` file as a tensor, or None if there is nothing to save."""
    # The runtime saves the networks as the player's weights.
    visited = {id(part) for part in (trainer, trainer.context, *trainer.networks.modules())}
    if not (state := _save_parts(trainer, visited)):
        return None
    torch.save(state, file := io.BytesIO())
    return torch.from_numpy(np.frombuffer(file.getbuffer(), np.uint8))


def load_attribute_state(trainer: Trainer, data: Tensor) -> None:
    file = io.BytesIO(data.numpy().tobytes())
    _load_parts(trainer, torch.load(file, trainer.context.device, weights_only=True))


def _save_parts(owner: Any, visited: set[int]) -> dict[Any, tuple[str, Any]]:
    """For each part of `owner` that holds state: the kind of state, and the state."""
    state: dict[Any, tuple[str, Any]] = {}
    for key, part in _parts(owner).items():
        leaves = _leaves(part)
        has_tensor = any(isinstance(leaf, Tensor) for leaf in leaves)
        if isinstance(part, Tensor) or (has_tensor and all(map(_is_plain, leaves))):
            state[key] = "data", list(part) if isinstance(part, deque) else part
        elif id(part) not in visited:
            visited.add(id(part))
            if hasattr(part, "load_state_dict"):
                state[key] = "state_dict", part.state_dict()
            elif nested := _save_parts(part, visited):
                state[key] = "parts", nested
    return state


def _load_parts(owner: Any, state: dict[Any, tuple[str, Any]]) -> None:
    """A part that the state lacks keeps its first value, since the class may have been edited."""
    parts = _parts(owner)
    for key, (kind, saved) in state.items():
        part = parts.get(key)
        if kind == "data":
            _load_data(owner, key, part, saved)
        elif kind == "parts":
            _load_parts(part, saved)
        elif isinstance(part, torch.optim.Optimizer):
            # The optimiser's settings, such as the learning rate, come from the manifest.
            part.load_state_dict(part.state_dict() | {"state": saved["state"]})
        elif part is not None:
            part.load_state_dict(saved)
            if isinstance(part, LRScheduler):
                for group, rate in zip(
                    part.optimizer.param_groups, part.get_last_lr(), strict=True
                ):
                    group["lr"] = rate


def _load_data(owner: Any, key: Any, part: Any, saved: Any) -> None:
    """Loads in place where it can, since an optimiser or another attribute may share the object."""
    if isinstance(part, Tensor):
        part.data = saved.data
    elif isinstance(part, dict):
        part.update(saved)
    elif isinstance(part, list | deque):
        part.clear()
        part.extend(saved)
    elif isinstance(owner, dict | list):
        owner[key] = saved
    else:
        setattr(owner, key, saved)


def _parts(value: Any) -> dict[Any, Any]:
    """The entries of a container, or the public attributes of any other object."""
    if isinstance(value, _SEQUENCES):
        return dict(enumerate(value))
    if isinstance(value, dict):
        # A key such as a network cannot be saved, so its position stands for it.
        keys = (key if isinstance(key, str | int) else (n,) for n, key in enumerate(value))
        return dict(zip(keys, value.values(), strict=True))
    is_code = inspect.ismodule(value) or inspect.isclass(value)
    attributes = {} if is_code else getattr(value, "__dict__", {})
    return {name: part for name, part in attributes.items() if not name.startswith("_")}


def _leaves(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [leaf for entry in value.items() for leaf in _leaves(entry)]
    if isinstance(value, _SEQUENCES):
        return [leaf for entry in value for leaf in _leaves(entry)]
    return [value]


def _is_plain(leaf: Any) -> bool:
    """Whether a copy can replace it. A tensor that is being trained must stay the same object."""
    if isinstance(leaf, Tensor):
        return not (leaf.requires_grad and leaf.is_leaf)
    return leaf is None or type(leaf) in (str, int, float, bool)
