"""Moves a module's saved tensors into a copy of the module that has more inputs or outputs."""

from collections.abc import Mapping
from typing import Generic, TypeVar

import torch
from torch import Tensor, nn

from kubeleague.games.interface import Array
from kubeleague.networks.distributions import TensorTree

M = TypeVar("M", bound=nn.Module)


class Widening(Generic[M]):
    """Records where each tensor of the module `old` goes in the module `new`.

    Only the modules' shapes matter, and the values in `new` of vectors that grow, such as a
    normaliser's. So one widening serves all weights of an architecture, and their optimiser.
    """

    def __init__(self, old: M, new: M) -> None:
        self.old, self.new = old, new
        self._old_names, self._new_names = _names_by_id(old), _names_by_id(new)
        self._new_state = new.state_dict()
        self._columns: dict[str, Tensor] = {}
        self._mixtures: dict[str, Tensor] = {}
        self.names = {name: name for name in old.state_dict()}
        """Each tensor's name in `new`, by its name in `old`."""

    def pair(self, old: nn.Module, new: nn.Module) -> None:
        """Declares that two submodules correspond, although their places in a list may differ."""
        now = new.state_dict(keep_vars=True)
        for name, tensor in old.state_dict(keep_vars=True).items():
            self.names[self._old_names[id(tensor)]] = self._new_names[id(now[name])]

    def place_columns(self, old: Tensor, places: Array) -> None:
        """Gives the new place of each input of a layer's weight, or of each element of a vector."""
        self._columns[self._old_names[id(old)]] = torch.from_numpy(places)

    def mix_rows(self, old: Tensor, mixture: Tensor) -> None:
        """Gives a layer's new outputs as a matrix of shape [new outputs, old outputs]."""
        self._mixtures[self._old_names[id(old)]] = mixture

    def state_dict(self, old: Mapping[str, Tensor]) -> TensorTree:
        """Converts a state dict of `old`. New inputs get weights of 0, and so change nothing."""
        state = dict(self._new_state)
        for name, values in old.items():
            new = state[self.names[name]]
            rest = new if new.ndim == 1 else 0
            state[self.names[name]] = self.tensor(name, values.to(new.dtype), rest)
        return state

    def tensor(self, name: str, values: Tensor, rest: Tensor | float) -> Tensor:
        """Widens `values`, which have the shape of the tensor `name`. New columns hold `rest`."""
        if name in self._mixtures:
            values = self._mixtures[name] @ values
        if name not in self._columns:
            return values
        blank = torch.zeros_like(self._new_state[self.names[name]]) + rest
        return blank.index_copy(min(1, values.ndim - 1), self._columns[name], values)


def _names_by_id(module: nn.Module) -> dict[int, str]:
    return {id(tensor): name for name, tensor in module.state_dict(keep_vars=True).items()}
