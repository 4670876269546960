import copy
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor, nn

from kubeleague.data.samples import subtree, under
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.widening import Widening

M = TypeVar("M", bound=nn.Module)


class MovingAverage(Generic[M]):
    """A slowly moving average of a network's weights, such as a target network or PPO's magnet."""

    def __init__(self, network: M) -> None:
        self.network = copy.deepcopy(network).requires_grad_(False)
        self._source = network

    @torch.no_grad()
    def update(self, rate: float) -> None:
        """Moves the average toward the network, in place, since a CUDA graph reads its tensors."""
        for average, current in zip(_floats(self.network), _floats(self._source), strict=True):
            average.lerp_(current, rate)


def widened_average(prefix: str, state: TensorTree, widening: Widening[Any]) -> TensorTree:
    """Widens the copy of a network that `state` holds under `prefix`, if it holds one."""
    average = subtree(prefix, state)
    others = {key: values for key, values in state.items() if not key.startswith(f"{prefix}/")}
    return others | under(prefix, widening.state_dict(average)) if average else others


def _floats(network: nn.Module) -> list[Tensor]:
    return [tensor for tensor in network.state_dict().values() if tensor.is_floating_point()]
