import itertools
from contextlib import nullcontext

import torch
from torch import Tensor, nn

from kubeleague.games.spaces import nested_under
from kubeleague.games.user_code import Trust
from kubeleague.networks.architecture import NetworkArchitecture
from kubeleague.networks.bodies import build_body
from kubeleague.networks.dense import apply_heads, is_large, last_columns
from kubeleague.networks.distributions import ActionDistribution, TensorTree
from kubeleague.networks.memory import Memory
from kubeleague.networks.precision import Precision, has_bfloat16, tolerates_bfloat16
from kubeleague.networks.standard_body import Body

# With more seats than this, all share one value output. So many seats are usually symmetric, and
# separate outputs would each get too little data.
_MAX_VALUE_HEADS = 8
# Convolutions use each weight many times, so they repay its conversion to bfloat16 with few rows.
_MANY_PRODUCTS = 2**24


class ValueHead(nn.Module):
    """Predicts standardised returns, so that one setting suits any size of reward.

    Each seat has its own output, because seats may see the same position, and a position that is
    good for one is bad for another. With nine or more seats, all of them share a single output.
    """

    output_of_seat: Tensor
    mean: Tensor
    std: Tensor

    def __init__(
        self, width: int, seats: list[int], values_all_seats: bool = False, critic_width: int = 0
    ) -> None:
        super().__init__()
        outputs = len(seats) if len(seats) <= _MAX_VALUE_HEADS else 1
        self.seat_count, self.linear = len(seats), nn.Linear(width, outputs)
        # An output for each pair of a mover and a seat, which search needs unless the seats'
        # returns follow from the mover's.
        self.of_all_seats = nn.Linear(width, len(seats) ** 2) if values_all_seats else None
        self.of_critic = nn.Linear(critic_width, outputs) if critic_width else None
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
        return _is_zero(self.linear)

    @property
    def needs_fitting(self) -> bool:
        """Whether the output that training's advantages come from has learnt nothing."""
        return _is_zero(self.of_critic or self.linear)

    def to_returns(self, standardised: Tensor) -> Tensor:
        return standardised.double() * self.std + self.mean

    @torch.no_grad()
    def rescale(self, std: Tensor) -> None:
        """Changes the standard deviation while every predicted return stays the same (PopArt)."""
        if not self.is_blank:
            for parameter in self.parameters():
                parameter.mul_(self.std / std)
        self.std.copy_(std)

    @torch.no_grad()
    def recentre(self, mean: Tensor) -> None:
        """Changes the mean while the predictions of `linear` stay the same, unless it is blank."""
        if not self.is_blank:
            self.linear.bias.add_((self.mean - mean) / self.std)
        self.mean.copy_(mean)


def _is_zero(layer: nn.Linear) -> bool:
    return not (layer.weight.any() or layer.bias.any())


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
        features = last_columns(features, self.linear.in_features)
        by_seat = self.linear(features.float()).unflatten(1, (-1, self._outputs))
        places = self.place_of_seat[seats.long()].reshape(-1, 1, 1).expand(-1, 1, self._outputs)
        outputs: Tensor = by_seat.gather(1, places).squeeze(1)
        return outputs


class Network(nn.Module):
    """An actor-critic network for seats of one kind: a body, optional memory, and two heads."""

    pointer_columns: Tensor

    def __init__(self, architecture: NetworkArchitecture, seat_count: int, trust: Trust) -> None:
        """`seat_count` is the number of all the game's seats, even those of other networks."""
        super().__init__()
        self.seat_count = seat_count
        self.architecture, model = architecture, architecture.model
        self.body = build_body(architecture, trust)
        self.body_size = sum(parameter.numel() for parameter in self.body.parameters())
        self._tolerates_bfloat16 = tolerates_bfloat16(architecture)
        width = self.body.width
        self.memory = Memory(model.memory, width, model.memory_size) if model.memory else None
        self.state_width = self.memory.state_width if self.memory else 0
        width = self.memory.width if self.memory else width
        self.distribution = ActionDistribution(
            architecture.action,
            architecture.deterministic,
            architecture.action_scales,
            architecture.is_squashed,
        )
        self.policy = nn.Linear(width, self.distribution.width)
        self.critic = build_body(architecture.critic, trust) if architecture.critic else None
        critic_width = self.critic.width if self.critic else 0
        self.value = ValueHead(
            width, architecture.seats, architecture.values_all_seats, critic_width
        )
        # A squashed policy is trained with noise whose size depends on the observation.
        self.log_std = (
            nn.Linear(width, self.distribution.width) if architecture.is_squashed else None
        )
        columns = _pointer_columns(architecture)
        self.register_buffer(
            "pointer_columns", torch.tensor(columns, dtype=torch.long), persistent=False
        )
        self.seat_policy = None
        if architecture.seat_input:
            self.seat_policy = SeatPolicy(width, self.distribution.width, architecture.seats)

    @property
    def device(self) -> torch.device:
        return self.policy.weight.device

    def initialise(self) -> None:
        """Sets the first weights, which give a nearly uniform policy and a value of zero."""
        self.body.initialise()
        policy_gain = 0.0 if self.architecture.predicts_q_values else 0.01
        for head, gain in ((self.policy, policy_gain), (self.value.linear, 0.0)):
            nn.init.orthogonal_(head.weight, gain)
            nn.init.zeros_(head.bias)
        optional = self.seat_policy, self.log_std, self.value.of_all_seats, self.value.of_critic
        for module in filter(None, optional):
            for parameter in module.parameters():
                nn.init.zeros_(parameter)
        if self.critic:
            self.critic.initialise()

    def features(self, observations: TensorTree, precision: Precision = "float32") -> Tensor:
        """The body's output, before any memory. The heads compute in its dtype, which is float32
        if memory or a continuous action needs the digits."""
        precision = self.precision_for(precision, next(iter(observations.values())))
        features = self._run(self.body, observations, precision)
        stays_narrow = precision == "bfloat16" and self._tolerates_bfloat16 and not self.memory
        return features if stays_narrow else features.float()

    def policy_outputs(self, features: Tensor, seats: Tensor) -> Tensor:
        """[rows, distribution.width]: the policy head's outputs, before any mask."""
        return self._completed(apply_heads([self.policy], features), features, seats)

    def outputs(self, features: Tensor, seats: Tensor) -> tuple[Tensor, Tensor]:
        """The policy head's outputs and the standardised values, in one pass over the features."""
        if self.critic:  # The body then serves the policy alone. The value is kept for search.
            values = apply_heads([self.value.linear], features.detach())
            return self.policy_outputs(features, seats), self.value(values, seats)
        outputs = apply_heads([self.policy, self.value.linear], features)
        widths = [self.policy.out_features, self.value.linear.out_features]
        policy, values = outputs.split(widths, 1)
        return self._completed(policy, features, seats), self.value(values, seats)

    def action_parameters(self, features: Tensor, masks: TensorTree, seats: Tensor) -> TensorTree:
        parameters: TensorTree = self.distribution(self.policy_outputs(features, seats), masks)
        return parameters

    def heads(
        self, features: Tensor, masks: TensorTree, seats: Tensor
    ) -> tuple[TensorTree, Tensor]:
        """The action's parameters and the standardised values."""
        outputs, values = self.outputs(features, seats)
        return self.distribution(outputs, masks), values

    def policy_and_returns(
        self, features: Tensor, masks: TensorTree, seats: Tensor
    ) -> tuple[TensorTree, Tensor]:
        """The action's parameters, and the discounted return that each row's seat expects."""
        outputs, values = self.outputs(features, seats)
        parameters = self.distribution(outputs, masks)
        if self.architecture.predicts_q_values:  # It will take the action with the highest one.
            best = self.distribution.mode(parameters)
            for path, advantages in self.distribution.advantages(outputs, masks).items():
                values = values + advantages.gather(2, best[path].unsqueeze(2)).sum((1, 2))
        return parameters, self.value.to_returns(values)

    def critic_observations(self, observations: TensorTree, more: TensorTree) -> TensorTree:
        """The critic's whole input, given `more` than the seat's own observation, if any."""
        return nested_under("own", observations) | more if more else observations

    def critic_values(
        self, observations: TensorTree, more: TensorTree, seats: Tensor, precision: Precision
    ) -> Tensor:
        """The critic's standardised values."""
        assert self.critic is not None
        assert self.value.of_critic is not None
        inputs = self.critic_observations(observations, more)
        features = self._run(self.critic, inputs, self.precision_for(precision, seats))
        values: Tensor = self.value(apply_heads([self.value.of_critic], features.float()), seats)
        return values

    @torch.no_grad()
    def scale_policy(self, factor: Tensor) -> None:
        """Multiplies the policy head's outputs."""
        for head in filter(None, [self.policy, self.seat_policy, *self.body.pointer_outputs()]):
            for parameter in head.parameters():
                parameter.mul_(factor)

    def precision_for(self, setting: Precision, inputs: Tensor) -> Precision:
        """The precision of a forward pass with as many rows as `inputs`, and on their device."""
        if setting != "auto":
            return setting
        is_possible = self._tolerates_bfloat16 and has_bfloat16(inputs.device)
        convolves_much = len(inputs) * self.body.convolution_products >= _MANY_PRODUCTS
        is_quicker = convolves_much or is_large(len(inputs), self.body_size)
        return "bfloat16" if is_possible and is_quicker else "float32"

    def _run(self, body: Body, observations: TensorTree, precision: Precision) -> Tensor:
        # A CUDA graph cannot replay autocast's cache.
        with (
            torch.autocast(self.device.type, torch.bfloat16, cache_enabled=False)
            if precision == "bfloat16"
            else nullcontext()
        ):
            features: Tensor = body(observations)
        return features

    def _completed(self, outputs: Tensor, features: Tensor, seats: Tensor) -> Tensor:
        """The policy head's outputs, with those of the seat's own layer and of any pointers."""
        if self.seat_policy:
            outputs = outputs + self.seat_policy(features, seats)
        if width := self.body.pointer_width:
            return outputs.index_copy(1, self.pointer_columns, features[:, :width])
        return outputs


def _pointer_columns(architecture: NetworkArchitecture) -> list[int]:
    """For each of the body's pointer logits, its place among the policy head's outputs."""
    leaves = architecture.action.leaves
    widths = (leaf.width for leaf in leaves.values())
    starts = dict(zip(leaves, itertools.accumulate(widths, initial=0), strict=False))
    pointers = (pointer for group in architecture.entities for pointer in group.pointers.items())
    return [starts[path] + choice for path, choices in pointers for choice in range(choices)]
