"""Distributions over actions, from a network's outputs and the game's masks.

A *raw* action is what a distribution draws and an algorithm trains on: choices counted from 0, or
unclipped numbers on an `ActionScale`, where -1 and 1 are the game's bounds if it has both. Its
shape is [rows, elements].
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from kubeleague.games.interface import Array, Tree
from kubeleague.games.spaces import Space
from kubeleague.networks.action_scale import ActionScale, bounded_scale, real_bounds

TensorTree = dict[str, Tensor]

# Its exponential is exactly 0, and unlike -inf it keeps entropy and gradients finite.
_IMPOSSIBLE = -1e9
# With fewer choices than this, a softmax is ten times quicker if its vectors run across the rows.
_VECTOR_WIDTH = 16
FIRST_LOG_STD = -0.5
_LOG_SQRT_TAU = math.log(math.tau) / 2
# These are in raw units. With a deviation above half its range, an action is mostly clipped.
_SMALLEST_STD, _LARGEST_STD, _LARGEST_UNBOUNDED_STD = 1e-4, 1.0, 100.0
# Its sinh is about 1e17, which float32 and int64 both hold.
_LARGEST_SINH_INPUT = 40
# A mean may pass a bound by this much before it is pulled back, so that it can rest on the bound.
_FREE_EXCESS = 0.5


class Categorical(nn.Module):
    """The distribution of a discrete action, with an independent choice for each element.

    Its parameters are log-probabilities, of shape [rows, elements, most choices].
    """

    source: Tensor
    exists: Tensor
    real_choices: Tensor

    def __init__(self, space: Space, deterministic: bool) -> None:
        super().__init__()
        self._deterministic = deterministic
        self.space, self.width = space, sum(space.sizes)
        self._is_ragged = len(set(space.sizes)) > 1
        self._starts = np.array(space.starts)
        sizes = torch.tensor(space.sizes)[:, None]
        choices = torch.arange(max(space.sizes))
        source = (sizes.cumsum(0) - sizes + choices).clamp(max=self.width - 1)
        self.register_buffer("source", source, persistent=False)
        self.register_buffer("exists", choices < sizes, persistent=False)
        self.register_buffer("real_choices", self.exists.ravel().nonzero()[:, 0], persistent=False)

    def forward(self, outputs: Tensor, mask: Tensor | None) -> Tensor:
        logits = outputs if mask is None else torch.where(mask, outputs, _IMPOSSIBLE)
        if self._is_ragged:
            # Below even a masked choice, so that an element with no legal choice stays in range.
            logits = torch.where(self.exists, logits[:, self.source], 2 * _IMPOSSIBLE)
        logits = logits.reshape(-1, *self.source.shape)
        if self._deterministic:
            logits = torch.full_like(logits, _IMPOSSIBLE).scatter(-1, logits.argmax(-1, True), 0)
        if self.source.shape[1] < _VECTOR_WIDTH:
            return logits.permute(2, 1, 0).log_softmax(0).permute(2, 1, 0)
        return logits.log_softmax(-1)

    def sample(self, log_probs: Tensor, generator: torch.Generator) -> Tensor:
        # Gumbel-max. The noise is bounded, so it never lifts an impossible choice.
        uniform = torch.empty_like(log_probs).uniform_(1e-20, 1, generator=generator)
        noisy = log_probs.detach() - uniform.log_().neg_().log_()
        return torch.from_numpy(noisy.numpy().argmax(-1))  # On short rows, quicker than torch.

    def mode(self, log_probs: Tensor) -> Tensor:
        return log_probs.argmax(-1)

    def log_prob(self, log_probs: Tensor, raw: Tensor) -> Tensor:
        return log_probs.gather(-1, raw.long().unsqueeze(-1)).sum((1, 2))

    def entropy(self, log_probs: Tensor) -> Tensor:
        return -(log_probs.exp() * log_probs).sum((1, 2))

    def divergence(self, log_probs: Tensor, other: Self, others_log_probs: Tensor) -> Tensor:
        return (log_probs.exp() * (log_probs - others_log_probs)).sum((1, 2))

    def advantages(self, outputs: Tensor, mask: Tensor) -> Tensor:
        """[rows, elements, most choices]: the outputs less their mean, as in a duelling network.

        An illegal choice gets 0. It still counts in the mean, or the Q-values of one observation
        would depend on its mask.
        """
        if not self._is_ragged:
            by_element = outputs.reshape(-1, *self.source.shape)
            return (by_element - by_element.mean(2, keepdim=True)) * mask.reshape_as(by_element)
        by_element = outputs[:, self.source] * self.exists
        means = by_element.sum(2, keepdim=True) / self.exists.sum(1, keepdim=True)
        return (by_element - means) * (mask[:, self.source] & self.exists)

    def uniform_entropy(self, masks: Tensor) -> float:
        """The mean entropy of a policy that is uniform over each row's legal choices."""
        legal = (masks[:, self.source] & self.exists).sum(-1)
        return float(legal.clamp(min=1).log().sum(1).mean())

    def describe(self, log_probs: Tensor) -> TensorTree:
        likeliest = self.mode(log_probs) + torch.from_numpy(self._starts)
        probabilities = log_probs.exp().flatten(1).index_select(1, self.real_choices)
        return {"action": likeliest.reshape(-1, *self.space.shape), "probabilities": probabilities}

    def to_game(self, raw: Array) -> Array:
        return np.asarray(raw + self._starts, self.space.dtype).reshape(-1, *self.space.shape)

    def from_game(self, actions: Array) -> Array:
        return np.asarray(actions.reshape(-1, len(self._starts)) - self._starts, np.int64)


class Gaussian(nn.Module):
    """The distribution of a continuous action: independent normals with a learnt deviation.

    Its parameters are the means, of shape [rows, elements].
    """

    lowest_mean: Tensor
    highest_mean: Tensor
    largest_log_std: Tensor

    def __init__(
        self, space: Space, deterministic: bool, scale: ActionScale, is_squashed: bool
    ) -> None:
        super().__init__()
        self._deterministic, self._is_squashed = deterministic, is_squashed
        self.space, self.width = space, space.elements
        self.log_std = nn.Parameter(torch.full((self.width,), FIRST_LOG_STD))
        self._low, self._high = space.bounds()
        self._centre, self._radius = np.array(scale.centre), np.array(scale.radius)
        # Bounds that are equal give a radius of 0.
        low, high = (real_bounds(space) - self._centre) / np.where(self._radius, self._radius, 1)
        self._uses_sinh = np.array(scale.uses_sinh or [False] * self.width)
        is_narrow = np.isfinite(high - low) | self._uses_sinh
        largest_std = np.where(is_narrow, _LARGEST_STD, _LARGEST_UNBOUNDED_STD)
        low, high = np.where(self._uses_sinh, np.arcsinh([low, high]), [low, high])
        limits = {
            "lowest_mean": low - _FREE_EXCESS,
            "highest_mean": high + _FREE_EXCESS,
            "largest_log_std": np.log(largest_std),
        }
        for name, limit in limits.items():
            self.register_buffer(name, torch.from_numpy(limit).float(), persistent=False)

    def forward(self, outputs: Tensor, mask: Tensor | None) -> Tensor:
        return outputs.tanh() if self._is_squashed else outputs

    def sample(self, means: Tensor, generator: torch.Generator) -> Tensor:
        return means + self._std() * torch.randn(means.shape, generator=generator)

    def mode(self, means: Tensor) -> Tensor:
        return means

    def log_prob(self, means: Tensor, raw: Tensor) -> Tensor:
        deviations = (raw - means) / self.log_std.exp()
        return (-deviations.square() / 2 - self.log_std - _LOG_SQRT_TAU).sum(1)

    def entropy(self, means: Tensor) -> Tensor:
        return (self.log_std + _LOG_SQRT_TAU + 0.5).sum().expand(len(means))

    def divergence(self, means: Tensor, other: Self, others_means: Tensor) -> Tensor:
        log_ratio = self.log_std - other.log_std
        shift = (means - others_means) / other.log_std.exp()
        return ((shift.square() + (2 * log_ratio).exp() - 1) / 2 - log_ratio).sum(1)

    def excess_over_bounds(self, means: Tensor) -> Tensor:
        """A penalty for means far beyond a bound. All their actions are clipped to the same value,
        so no reward could bring them back."""
        return (means - means.detach().clamp(self.lowest_mean, self.highest_mean)).square().sum(1)

    @torch.no_grad()
    def bound_std(self, smallest: float) -> None:
        self.log_std.clamp_min_(math.log(smallest)).clamp_max_(self.largest_log_std)

    def describe(self, means: Tensor) -> TensorTree:
        arrays = self._low, self._high, self._centre, self._radius
        low, high, centre, radius = (torch.from_numpy(array).float() for array in arrays)
        stds = self._std().expand_as(means)
        if self._uses_sinh.any():
            uses_sinh = torch.from_numpy(self._uses_sinh)
            inputs = means.clamp(-_LARGEST_SINH_INPUT, _LARGEST_SINH_INPUT)
            means = inputs.sinh().where(uses_sinh, means)
            stds = (stds * inputs.cosh()).where(uses_sinh, stds)
        mean, std = centre + radius * means, radius * stds
        likeliest = mean.maximum(low).minimum(high)
        likeliest = likeliest if np.dtype(self.space.dtype).kind == "f" else likeliest.round()
        fields = {"action": likeliest, "mean": mean, "std": std}
        return {name: values.reshape(-1, *self.space.shape) for name, values in fields.items()}

    def action_scale(self) -> dict[str, Any]:
        """All that an export needs to turn the head's outputs into an action, as `to_game` does."""
        bounds = {"low": self._low, "high": self._high, "limit": _LARGEST_SINH_INPUT}
        scale = {"centre": self._centre, "radius": self._radius, "uses_sinh": self._uses_sinh}
        return {**bounds, **scale, "std": self._std(), "is_squashed": self._is_squashed}

    def to_game(self, raw: Array) -> Array:
        if self._uses_sinh.any():
            inputs = raw.clip(-_LARGEST_SINH_INPUT, _LARGEST_SINH_INPUT)
            raw = np.where(self._uses_sinh, np.sinh(inputs), raw)
        values = np.clip(self._centre + self._radius * raw, self._low, self._high)
        if np.dtype(self.space.dtype).kind != "f":
            values = values.round()
        return np.asarray(values, self.space.dtype).reshape(-1, *self.space.shape)

    def from_game(self, actions: Array) -> Array:
        values = actions.reshape(-1, self.width).clip(self._low, self._high)
        raw = (values - self._centre) / np.where(self._radius, self._radius, 1)
        return np.asarray(np.where(self._uses_sinh, np.arcsinh(raw), raw), np.float32)

    def _std(self) -> Tensor:
        return torch.zeros_like(self.log_std) if self._deterministic else self.log_std.exp()


class ActionDistribution(nn.Module):
    """A policy's distribution over actions, with an independent part for each leaf of the space."""

    def __init__(
        self,
        space: Space,
        deterministic: bool = False,
        scales: Mapping[str, ActionScale] | None = None,
        is_squashed: bool = False,
    ) -> None:
        super().__init__()
        scales = scales or {}
        self._parts: dict[str, Categorical | Gaussian] = {
            path: Gaussian(
                leaf, deterministic, scales.get(path) or bounded_scale(leaf), is_squashed
            )
            if leaf.type == "box"
            else Categorical(leaf, deterministic)
            for path, leaf in space.leaves.items()
        }
        parts = self._parts.items()
        self._gaussians = {path: part for path, part in parts if isinstance(part, Gaussian)}
        self._choices = {path: part for path, part in parts if isinstance(part, Categorical)}
        self.leaves = nn.ModuleList(self._parts.values())
        self._widths = [part.width for part in self._parts.values()]
        self.width = sum(self._widths)

    def forward(self, outputs: Tensor, masks: TensorTree) -> TensorTree:
        """The parameters that the other methods take, from outputs of shape [rows, width]."""
        shares = self.split(outputs)
        return {path: part(shares[path], masks.get(path)) for path, part in self._parts.items()}

    def split(self, outputs: Tensor) -> TensorTree:
        """Each part's columns of outputs of the shape [rows, width]."""
        return dict(zip(self._parts, outputs.split(self._widths, 1), strict=True))

    def advantages(self, outputs: Tensor, masks: TensorTree) -> TensorTree:
        shares = self.split(outputs)
        return {path: p.advantages(shares[path], masks[path]) for path, p in self._choices.items()}

    def sample(self, parameters: TensorTree, generator: torch.Generator) -> TensorTree:
        return {path: p.sample(parameters[path], generator) for path, p in self._parts.items()}

    def mode(self, parameters: TensorTree) -> TensorTree:
        return {path: part.mode(parameters[path]) for path, part in self._parts.items()}

    def log_prob(self, parameters: TensorTree, raw: TensorTree) -> Tensor:
        first, *rest = (p.log_prob(parameters[path], raw[path]) for path, p in self._parts.items())
        return sum(rest, first)

    def entropy(self, parameters: TensorTree) -> Tensor:
        first, *rest = (part.entropy(parameters[path]) for path, part in self._parts.items())
        return sum(rest, first)

    def mean_entropies(self, parameters: TensorTree, weights: Tensor) -> tuple[Tensor, Tensor]:
        """The weighted means over the rows: of the discrete parts alone, and of all parts."""
        means = {path: weights @ p.entropy(parameters[path]) for path, p in self._parts.items()}
        of_choices = sum((means[path] for path in self._choices), weights.new_zeros(()))
        return of_choices, sum((means[path] for path in self._gaussians), of_choices)

    def uniform_entropy(self, masks: TensorTree) -> float:
        """The most that the mean entropy of the discrete parts can be under these masks."""
        return sum(part.uniform_entropy(masks[path]) for path, part in self._choices.items())

    def mean_std(self) -> float | None:
        """The mean standard deviation of the raw continuous actions, or None if there are none."""
        log_stds = [part.log_std.detach() for part in self._gaussians.values()]
        return float(torch.cat(log_stds).exp().mean()) if log_stds else None

    def excess_over_bounds(self, parameters: TensorTree) -> Iterator[Tensor]:
        """A penalty of shape [rows] for each continuous part."""
        return (part.excess_over_bounds(parameters[path]) for path, part in self._gaussians.items())

    def bound_std(self, smallest: float = _SMALLEST_STD) -> None:
        for part in self._gaussians.values():
            part.bound_std(smallest)

    def divergence(self, parameters: TensorTree, other: Self, others: TensorTree) -> Tensor:
        """KL(this || other), for a distribution over the same space."""
        pairs = zip(self._parts.items(), other.leaves, strict=True)
        first, *rest = (
            part.divergence(parameters[path], twin, others[path])  # type: ignore[arg-type]
            for (path, part), twin in pairs
        )
        return sum(rest, first)

    def describe(self, parameters: TensorTree) -> dict[str, TensorTree]:
        """The policy in the game's own units: the likeliest `action`, the `probabilities` of
        discrete choices, and the `mean` and `std` of continuous actions."""
        fields: dict[str, TensorTree] = {}
        for path, part in self._parts.items():
            for name, values in part.describe(parameters[path]).items():
                fields.setdefault(name, {})[path] = values
        return fields

    def to_game(self, raw: TensorTree) -> Tree:
        return {path: part.to_game(raw[path].numpy()) for path, part in self._parts.items()}

    def from_game(self, actions: Tree) -> TensorTree:
        """The raw actions that `to_game` would turn into these."""
        parts = self._parts.items()
        return {path: torch.from_numpy(part.from_game(actions[path])) for path, part in parts}
