from contextlib import nullcontext

import torch
from torch import Tensor, nn

from kubeleague.games.user_code import Trust
from kubeleague.networks.architecture import NetworkArchitecture
from kubeleague.networks.bodies import StandardBody, UsersBody
from kubeleague.networks.dense import apply_heads, is_large
from kubeleague.networks.distributions import ActionDistribution, TensorTree
from kubeleague.networks.memory import Memory
from kubeleague.networks.precision import Precision, has_bfloat16, tolerates_bfloat16

# With more seats than this, all share one value output. So many seats are usually symmetric, and
# separate outputs would each get too little data.
_MAX_VALUE_HEADS = 8
# Convolutions use each weight many times, so they repay its conversion to bfloat16 with few rows.
_MANY_PRODUCTS = 2**24


class ValueHead(nn.Module):
    """The critic. It predicts standardised returns, so that one setting suits any size of reward.

    Each seat has its own output, because seats may see the same position, and a position that is
    good for one is bad for another. With nine or more seats, all of them share a single output.
    """

    output_of_seat: Tensor
    mean: Tensor
    std: Tensor

    def __init__(self, width: int, seats: list[int], values_all_seats: bool) -> None:
        super().__init__()
        outputs = len(seats) if len(seats) <= _MAX_VALUE_HEADS else 1
        self.seat_count, self.linear = len(seats), nn.Linear(width, outputs)
        # An output for each pair of a mover and a seat, which search needs unless the seats'
        # returns follow from the mover's.
        self.of_all_seats = nn.Linear(width, len(seats) ** 2) if values_all_seats else None
        output_of_seat = torch.zeros(max(seats) + 1, dtype=torch.long)
        output_of_seat[seats] = torch.arange(len(seats)) % outputs
        self.register_buffer("output_of_seat", output_of_seat, persistent=False)
        # In float32, a large mean would round away the differences between returns.
        self.register_buffer("mean", torch.zeros((), dtype=torch.float64))
        self.register_buffer("std", torch.ones((), dtype=torch.float64))

    def forward(self, outputs: Tensor, seats: Tensor) -> Tensor:
        """Picks each row's seat from the outputs of `linear`, which the network has computed."""
        return outputs.gather(1, self.output_of_seat[seats.long()].unsqueeze(1)).squeeze(1)

    def for_all_seats(self, features: Tensor, movers: Tensor) -> Tensor:
        """[rows, seats]: the standardised value of each seat, while `movers` are to move."""
        assert self.of_all_seats is not None
        by_mover: Tensor = apply_heads([self.of_all_seats], features).unflatten(
            1, (self.seat_count, -1)
        )
        return by_mover[torch.arange(len(movers), device=movers.device), movers.long()]

    @property
    def is_blank(self) -> bool:
        """Whether the head has learnt nothing, and so predicts `mean` everywhere."""
        return not (self.linear.weight.any() or self.linear.bias.any())

    def to_returns(self, standardised: Tensor) -> Tensor:
        return standardised.double() * self.std + self.mean

    @torch.no_grad()
    def rescale(self, std: Tensor) -> None:
        """Changes the standard deviation while every predicted return stays the same (PopArt)."""
        if not self.is_blank:
            for parameter in self.parameters():
                parameter.mul_(self.std / std)
        self.std.copy_(std)


class SeatPolicy(nn.Module):
    """A linear head for each seat that adds to the policy's outputs, so seats can play differently.

    It comes after the body, so it works with any body. It starts at zero, so the seats start alike.
    """

    place_of_seat: Tensor

    def __init__(self, width: int, outputs: int, seats: list[int]) -> None:
        super().__init__()
        self._outputs = outputs
        self.linear = nn.Linear(width, len(seats) * outputs)
        place_of_seat = torch.zeros(max(seats) + 1, dtype=torch.long)
        place_of_seat[seats] = torch.arange(len(seats))
        self.register_buffer("place_of_seat", place_of_seat, persistent=False)

    def forward(self, features: Tensor, seats: Tensor) -> Tensor:
        by_seat = self.linear(features.float()).unflatten(1, (-1, self._outputs))
        places = self.place_of_seat[seats.long()].reshape(-1, 1, 1).expand(-1, 1, self._outputs)
        outputs: Tensor = by_seat.gather(1, places).squeeze(1)
        return outputs


class Network(nn.Module):
    """An actor-critic network for seats of one kind: a body, optional memory, and two heads."""

    def __init__(self, architecture: NetworkArchitecture, seat_count: int, trust: Trust) -> None:
        """`seat_count` is the number of all the game's seats, even those of other networks."""
        super().__init__()
        self.seat_count = seat_count
        self.architecture, model = architecture, architecture.model
        self.body = (
            UsersBody(architecture, trust) if model.is_custom else StandardBody(architecture)
        )
        self.body_size = sum(parameter.numel() for parameter in self.body.parameters())
        self._tolerates_bfloat16 = tolerates_bfloat16(architecture)
        width = self.body.width
        self.memory = Memory(model.memory, width, model.memory_size) if model.memory else None
        self.state_width = self.memory.state_width if self.memory else 0
        width = self.memory.width if self.memory else width
        self.distribution = ActionDistribution(
            architecture.action, architecture.deterministic, architecture.action_scales
        )
        self.policy = nn.Linear(width, self.distribution.width)
        self.value = ValueHead(width, architecture.seats, architecture.values_all_seats)
        self.seat_policy = None
        if architecture.seat_input:
            self.seat_policy = SeatPolicy(width, self.distribution.width, architecture.seats)

    def initialise(self) -> None:
        """Sets the first weights, which give a nearly uniform policy and a value of zero."""
        self.body.initialise()
        for head, gain in ((self.policy, 0.01), (self.value.linear, 0.0)):
            nn.init.orthogonal_(head.weight, gain)
            nn.init.zeros_(head.bias)
        for module in filter(None, [self.seat_policy, self.value.of_all_seats]):
            for parameter in module.parameters():
                nn.init.zeros_(parameter)

    def features(self, observations: TensorTree, precision: Precision = "float32") -> Tensor:
        """The body's output, before any memory. The heads compute in its dtype, which is float32
        if memory or a continuous action needs the digits."""
        precision = self.precision_for(precision, next(iter(observations.values())))
        # A CUDA graph cannot replay autocast's cache.
        with (
            torch.autocast(self.policy.weight.device.type, torch.bfloat16, cache_enabled=False)
            if precision == "bfloat16"
            else nullcontext()
        ):
            features: Tensor = self.body(observations)
        stays_narrow = precision == "bfloat16" and self._tolerates_bfloat16 and not self.memory
        return features if stays_narrow else features.float()

    def action_parameters(self, features: Tensor, masks: TensorTree, seats: Tensor) -> TensorTree:
        return self._parameters_from(apply_heads([self.policy], features), features, masks, seats)

    def heads(
        self, features: Tensor, masks: TensorTree, seats: Tensor
    ) -> tuple[TensorTree, Tensor]:
        """The action's parameters and the standardised values, in one pass over the features."""
        outputs = apply_heads([self.policy, self.value.linear], features)
        widths = [self.policy.out_features, self.value.linear.out_features]
        policy, values = outputs.split(widths, 1)
        return self._parameters_from(policy, features, masks, seats), self.value(values, seats)

    def precision_for(self, setting: Precision, inputs: Tensor) -> Precision:
        """The precision of a forward pass with as many rows as `inputs`, and on their device."""
        if setting != "auto":
            return setting
        is_possible = self._tolerates_bfloat16 and has_bfloat16(inputs.device)
        convolves_much = len(inputs) * self.body.convolution_products >= _MANY_PRODUCTS
        is_quicker = convolves_much or is_large(len(inputs), self.body_size)
        return "bfloat16" if is_possible and is_quicker else "float32"

    def _parameters_from(
        self, outputs: Tensor, features: Tensor, masks: TensorTree, seats: Tensor
    ) -> TensorTree:
        if self.seat_policy:
            outputs = outputs + self.seat_policy(features, seats)
        parameters: TensorTree = self.distribution(outputs, masks)
        return parameters
