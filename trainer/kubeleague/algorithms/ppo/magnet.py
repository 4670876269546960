"""The slowly moving copy of a network, toward which a KL term pulls it."""

import copy

import torch

from kubeleague.networks.network import Network


class Magnet:
    def __init__(self, network: Network, rate: float) -> None:
        self.network = copy.deepcopy(network).requires_grad_(False)
        self._source, self._rate = network, rate

    @torch.no_grad()
    def update(self) -> None:
        """In place, since a CUDA graph reads these tensors."""
        current = self._source.state_dict()
        for name, tensor in self.network.state_dict().items():
            if tensor.is_floating_point():
                tensor.lerp_(current[name], self._rate)
