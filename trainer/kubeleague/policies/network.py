"""One network: a body, any memory, and heads for the policy and the value."""

from contextlib import nullcontext
from typing import Literal

import torch
from torch import Tensor, nn

from kubeleague.games.user_code import Trust
from kubeleague.policies.blueprint import NetworkBlueprint
from kubeleague.policies.bodies import StandardBody, UsersBody
from kubeleague.policies.distributions import ActionDistribution, TensorTree
from kubeleague.policies.memory import Memory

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

    def forward(self, outputs: Tensor, seats: Tensor) -> Tensor:
        """`outputs` are those of `linear`, which the network computes with its policy's."""
        return outputs.gather(1, self.output_of_seat[seats.long()].unsqueeze(1)).squeeze(1)

    @property
    def has_unit(self) -> bool:
        """Whether it has ever been fitted to returns."""
        return bool(self.mean != 0 or self.std != 1)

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
    def __init__(self, blueprint: NetworkBlueprint, trust: Trust) -> None:
        super().__init__()
        self.blueprint, model = blueprint, blueprint.model
        self.body = UsersBody(blueprint, trust) if model.is_users else StandardBody(blueprint)
        width = self.body.width
        self.memory = Memory(model.memory, width, model.memory_size) if model.memory else None
        self.state_width = self.memory.state_width if self.memory else 0
        width = self.memory.width if self.memory else width
        self.distribution = ActionDistribution(blueprint.action, blueprint.deterministic)
        self.policy = nn.Linear(width, self.distribution.width)
        self.value = ValueHead(width, blueprint.seats)

    def initialise(self) -> None:
        """Start from a nearly uniform policy and a value of zero."""
        self.body.initialise()
        for head, gain in ((self.policy, 0.01), (self.value.linear, 0.0)):
            nn.init.orthogonal_(head.weight, gain)
            nn.init.zeros_(head.bias)

    def features(self, observations: TensorTree, precision: Precision = "float32") -> Tensor:
        """The body's output, before any memory."""
        # A CUDA graph cannot replay autocast's cache.
        with (
            torch.autocast(self.policy.weight.device.type, torch.bfloat16, cache_enabled=False)
            if precision == "bfloat16"
            else nullcontext()
        ):
            features: Tensor = self.body(observations)
        return features.float()

    def action_parameters(self, features: Tensor, masks: TensorTree) -> TensorTree:
        parameters: TensorTree = self.distribution(_linear(features, self.policy), masks)
        return parameters

    def heads(
        self, features: Tensor, masks: TensorTree, seats: Tensor
    ) -> tuple[TensorTree, Tensor]:
        """The action's parameters and the standardised values, in one pass over the features."""
        outputs = _linear(features, self.policy, self.value.linear)
        policy, values = outputs.split(
            [self.policy.out_features, self.value.linear.out_features], 1
        )
        return self.distribution(policy, masks), self.value(values, seats)


def _linear(features: Tensor, *layers: nn.Linear) -> Tensor:
    """The layers' outputs, side by side."""
    weight = torch.cat([layer.weight for layer in layers])
    bias = torch.cat([layer.bias for layer in layers])
    return torch.addmm(bias[:, None], weight, features.T).T
