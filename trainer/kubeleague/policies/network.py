"""One network: a body, with heads for the policy and the value."""

import math
from contextlib import nullcontext
from typing import Literal

import torch
from torch import Tensor, nn

from kubeleague.policies.blueprint import NetworkBlueprint
from kubeleague.policies.distributions import ActionDistribution, TensorTree
from kubeleague.policies.encoding import FlatEncoder
from kubeleague.policies.normaliser import Normaliser

Precision = Literal["float32", "bfloat16"]

# Crowds of like seats are symmetric, and would only thin each other's data out.
_MOST_VALUE_HEADS = 8


class ValueHead(nn.Module):
    """Predicts returns in standard deviations, so that one setting suits rewards of any size.

    Each seat has its own output: many games show every seat the same board, which is good for one
    and bad for the other. The policy needs no seat, since the legal moves and the board imply it.
    """

    output_of_seat: Tensor
    mean: Tensor
    std: Tensor

    def __init__(self, width: int, seats: list[int]) -> None:
        super().__init__()
        outputs = len(seats) if len(seats) <= _MOST_VALUE_HEADS else 1
        self.linear = nn.Linear(width, outputs)
        output_of_seat = torch.zeros(max(seats) + 1, dtype=torch.long)
        output_of_seat[seats] = torch.arange(len(seats)) % outputs
        self.register_buffer("output_of_seat", output_of_seat, persistent=False)
        self.register_buffer("mean", torch.zeros(()))
        self.register_buffer("std", torch.ones(()))

    def forward(self, features: Tensor, seats: Tensor) -> Tensor:
        outputs: Tensor = self.linear(features)
        return outputs.gather(1, self.output_of_seat[seats.long()].unsqueeze(1)).squeeze(1)

    def to_returns(self, standardised: Tensor) -> Tensor:
        return standardised * self.std + self.mean

    @torch.no_grad()
    def rescale(self, mean: Tensor, std: Tensor) -> None:
        """Change the unit while every predicted return stays as it is (PopArt)."""
        self.linear.weight.mul_(self.std / std)
        self.linear.bias.copy_((self.to_returns(self.linear.bias) - mean) / std)
        self.mean.copy_(mean)
        self.std.copy_(std)


class Network(nn.Module):
    def __init__(self, blueprint: NetworkBlueprint) -> None:
        super().__init__()
        self.blueprint = blueprint
        self.encoder = FlatEncoder(blueprint.observation)
        width = self.encoder.width
        self.normaliser = Normaliser(width) if blueprint.model.normalize else None
        self.body = nn.Sequential()
        for next_width in blueprint.model.hidden:
            self.body.extend([nn.Linear(width, next_width), nn.ReLU(inplace=True)])
            width = next_width
        self.distribution = ActionDistribution(blueprint.action)
        self.policy = nn.Linear(width, self.distribution.width)
        self.value = ValueHead(width, blueprint.seats)

    def initialise(self) -> None:
        """Start from a nearly uniform policy and a value of zero."""
        hidden = [(layer, math.sqrt(2)) for layer in self.body if isinstance(layer, nn.Linear)]
        for layer, gain in [*hidden, (self.policy, 0.01), (self.value.linear, 0.0)]:
            nn.init.orthogonal_(layer.weight, gain)
            nn.init.zeros_(layer.bias)

    def follow_inputs(self, observations: TensorTree, rate: float) -> None:
        if self.normaliser:
            self.normaliser.follow(self.encoder(observations), rate)

    def features(self, observations: TensorTree, precision: Precision = "float32") -> Tensor:
        inputs: Tensor = self.encoder(observations)
        if self.normaliser:
            inputs = self.normaliser(inputs)
        # A CUDA graph cannot replay autocast's cache.
        with (
            torch.autocast(inputs.device.type, torch.bfloat16, cache_enabled=False)
            if precision == "bfloat16"
            else nullcontext()
        ):
            features: Tensor = self.body(inputs)
        return features.float()

    def action_parameters(self, features: Tensor, masks: TensorTree) -> TensorTree:
        parameters: TensorTree = self.distribution(self.policy(features), masks)
        return parameters
