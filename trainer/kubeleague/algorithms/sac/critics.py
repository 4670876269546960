import itertools
import math

import torch
from torch import Tensor, nn

from kubeleague.games.user_code import Trust
from kubeleague.networks.architecture import NetworkArchitecture
from kubeleague.networks.bodies import build_body
from kubeleague.networks.dense import apply_heads, apply_layers
from kubeleague.networks.network import ValueHead

_HIDDEN = [256, 256]


class _Critic(nn.Module):
    """Dense layers from an encoded observation and an action to a standardised Q-value."""

    def __init__(self, widths: list[int], seats: list[int]) -> None:
        super().__init__()
        self._dense = list(itertools.starmap(nn.Linear, itertools.pairwise(widths)))
        self.dense, self.value = nn.ModuleList(self._dense), ValueHead(widths[-1], seats)
        for layer in self._dense:
            nn.init.orthogonal_(layer.weight, math.sqrt(2))
        for parameter in self.value.parameters():
            nn.init.zeros_(parameter)

    def forward(self, inputs: Tensor, seats: Tensor) -> Tensor:
        outputs = apply_heads([self.value.linear], apply_layers(self._dense, inputs))
        values: Tensor = self.value(outputs, seats)
        return values


class TwinCritics(nn.Module):
    """SAC's two Q-networks. They share an encoder: the policy's kind of body, without its dense
    layers. Only the learner has them, so they are saved with the optimiser."""

    def __init__(self, architecture: NetworkArchitecture, action_width: int, trust: Trust) -> None:
        super().__init__()
        self.encoder = build_body(architecture.model_copy(update={"hidden": []}), trust)
        self.encoder.initialise()
        # With fewer than two layers, a critic could hardly combine the action with the observation.
        hidden = architecture.hidden if len(architecture.hidden) > 1 else _HIDDEN
        widths = [self.encoder.width + action_width, *hidden]
        self.first, self.second = (_Critic(widths, architecture.seats) for _ in range(2))

    def forward(self, encoded: Tensor, actions: Tensor, seats: Tensor) -> Tensor:
        """[2, rows]: both critics' standardised Q-values."""
        inputs = torch.cat([encoded, actions], 1)
        return torch.stack([self.first(inputs, seats), self.second(inputs, seats)])
