"""Saves a trainer's optimisers, modules and tensors, as `nn.Module` does with its attributes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from kubeleague.algorithms.interface import Trainer
from kubeleague.data.samples import subtree, under
from kubeleague.networks.distributions import TensorTree

Saveable = Optimizer | nn.Module | Tensor

# Ends the key of an entry that its optimiser keeps as a plain number, as some do their step count.
_NUMBER = ":number"


def attribute_state(trainer: Trainer) -> TensorTree:
    state: TensorTree = {}
    for path, value in _saveable_attributes(trainer):
        if isinstance(value, Tensor):
            state[path] = value
        else:
            tensors = optimizer_state(value) if isinstance(value, Optimizer) else value.state_dict()
            state |= under(path, tensors)
    return state


def load_attribute_state(trainer: Trainer, state: TensorTree) -> None:
    """Restores the attributes. Any that the state lacks, as after an edit, stay as they are."""
    for path, value in _saveable_attributes(trainer):
        if isinstance(value, Tensor):
            value.data = state.get(path, value.data).to(value.device)
        elif isinstance(value, Optimizer):
            load_optimizer_state(value, subtree(path, state))
        elif tensors := subtree(path, state):
            value.load_state_dict(tensors)


def optimizer_state(optimizer: Optimizer) -> TensorTree:
    """The optimiser's state, without its settings, under keys such as `0/exp_avg`."""
    state = {}
    for number, entries in optimizer.state_dict()["state"].items():
        for name, value in entries.items():
            if isinstance(value, Tensor):
                state[f"{number}/{name}"] = value
            elif isinstance(value, int | float):
                state[f"{number}/{name}{_NUMBER}"] = torch.from_numpy(np.array(value))
    return state


def load_optimizer_state(optimizer: Optimizer, state: Mapping[str, Tensor]) -> None:
    """Keys that do not start with a parameter's number are ignored."""
    by_parameter: dict[int, dict[str, Any]] = defaultdict(dict)
    for key, value in state.items():
        number, _, name = key.removesuffix(_NUMBER).partition("/")
        if number.isdigit():
            by_parameter[int(number)][name] = value.item() if key.endswith(_NUMBER) else value
    optimizer.load_state_dict(optimizer.state_dict() | {"state": by_parameter})


def _saveable_attributes(trainer: Trainer) -> Iterator[tuple[str, Saveable]]:
    """The player's networks are left out, since the runtime saves them as its weights."""
    networks = set(trainer.networks.modules())
    public = ((name, value) for name, value in vars(trainer).items() if not name.startswith("_"))
    for path, value in _leaves(public):
        if not (isinstance(value, nn.Module) and value in networks):
            yield path, value


def _leaves(entries: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Saveable]]:
    for path, value in entries:
        if isinstance(value, Saveable):
            yield path, value
        elif isinstance(value, dict | list | tuple):
            # Items are numbered, since a dict's key may be a network, which has no stable name.
            items = value.values() if isinstance(value, dict) else value
            yield from _leaves((f"{path}/{place}", item) for place, item in enumerate(items))
