import copy

import torch

from kubeleague.networks.network import Network


class Magnet:
    """A slowly moving average of a network. A KL term in PPO's loss pulls the policy toward it."""

    def __init__(self, network: Network, rate: float) -> None:
        self.network = copy.deepcopy(network).requires_grad_(False)
        self._source, self._rate = network, rate

    @torch.no_grad()
    def update(self) -> None:
        """Moves the average toward the network, in place, since a CUDA graph reads its tensors."""
        current = self._source.state_dict()
        for name, tensor in self.network.state_dict().items():
            if tensor.is_floating_point():
                tensor.lerp_(current[name], self._rate)
