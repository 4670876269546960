"""Distributions over actions, from a network's outputs and the game's masks.

A *raw* action is what a distribution draws and PPO trains on: choices counted from 0, or unclipped
numbers for which -1 and 1 are the game's bounds. Its shape is [rows, elements].
"""

import math
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from kubeleague.games.interface import Array, Tree
from kubeleague.games.spaces import Space

TensorTree = dict[str, Tensor]

# Its exponential is exactly 0, and unlike -inf it keeps entropy and gradients finite.
_IMPOSSIBLE = -1e9
# With fewer choices than this, a softmax is ten times quicker if its vectors run across the rows.
_VECTOR_WIDTH = 16
_LOG_SQRT_TAU = math.log(math.tau) / 2


class Categorical(nn.Module):
    """Independent choices. Its parameters are log-probabilities, [rows, elements, most choices]."""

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
        return torch.from_numpy(noisy.numpy().argmax(-1))  # Quicker than torch's over short rows.

    def mode(self, log_probs: Tensor) -> Tensor:
        return log_probs.argmax(-1)

    def log_prob(self, log_probs: Tensor, raw: Tensor) -> Tensor:
        return log_probs.gather(-1, raw.long().unsqueeze(-1)).sum((1, 2))

    def entropy(self, log_probs: Tensor) -> Tensor:
        return -(log_probs.exp() * log_probs).sum((1, 2))

    def divergence(self, log_probs: Tensor, other: Self, others_log_probs: Tensor) -> Tensor:
        return (log_probs.exp() * (log_probs - others_log_probs)).sum((1, 2))

    def describe(self, log_probs: Tensor) -> TensorTree:
        likeliest = self.mode(log_probs) + torch.from_numpy(self._starts)
        return {
            "action": likeliest.reshape(-1, *self.space.shape),
            "probabilities": log_probs.exp().flatten(1).index_select(1, self.real_choices),
        }

    def to_game(self, raw: Array) -> Array:
        return np.asarray(raw + self._starts, self.space.dtype).reshape(-1, *self.space.shape)


class Gaussian(nn.Module):
    """Independent normals with a learnt spread. Its parameters are the means, [rows, elements]."""

    def __init__(self, space: Space, deterministic: bool) -> None:
        super().__init__()
        self._deterministic = deterministic
        self.space, self.width = space, space.elements
        self.log_std = nn.Parameter(torch.full((self.width,), -0.5))
        self._low, self._high = space.bounds()
        bounded = np.isfinite(self._low) & np.isfinite(self._high)
        low, high = np.where(bounded, self._low, -1), np.where(bounded, self._high, 1)
        self._centre, self._radius = (high + low) / 2, (high - low) / 2

    def forward(self, outputs: Tensor, mask: Tensor | None) -> Tensor:
        return outputs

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

    def describe(self, means: Tensor) -> TensorTree:
        low, high, centre, radius = (
            torch.from_numpy(numbers).float()
            for numbers in (self._low, self._high, self._centre, self._radius)
        )
        mean, std = centre + radius * means, (radius * self._std()).expand_as(means)
        likeliest = mean.maximum(low).minimum(high)
        likeliest = likeliest if np.dtype(self.space.dtype).kind == "f" else likeliest.round()
        figures = {"action": likeliest, "mean": mean, "std": std}
        return {name: values.reshape(-1, *self.space.shape) for name, values in figures.items()}

    def to_game(self, raw: Array) -> Array:
        values = np.clip(self._centre + self._radius * raw, self._low, self._high)
        if np.dtype(self.space.dtype).kind != "f":
            values = values.round()
        return np.asarray(values, self.space.dtype).reshape(-1, *self.space.shape)

    def _std(self) -> Tensor:
        return torch.zeros_like(self.log_std) if self._deterministic else self.log_std.exp()


class ActionDistribution(nn.Module):
    """One independent distribution for each leaf of an action space."""

    def __init__(self, space: Space, deterministic: bool = False) -> None:
        super().__init__()
        self._parts: dict[str, Categorical | Gaussian] = {
            path: (Gaussian if leaf.type == "box" else Categorical)(leaf, deterministic)
            for path, leaf in space.leaves.items()
        }
        self.leaves = nn.ModuleList(self._parts.values())
        self._widths = [part.width for part in self._parts.values()]
        self.width = sum(self._widths)

    def forward(self, outputs: Tensor, masks: TensorTree) -> TensorTree:
        """The parameters that the other methods take, from outputs of shape [rows, width]."""
        shares = zip(self._parts.items(), outputs.split(self._widths, 1), strict=True)
        return {path: part(share, masks.get(path)) for (path, part), share in shares}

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

    def divergence(self, parameters: TensorTree, other: Self, others: TensorTree) -> Tensor:
        """KL(this || other), for a distribution over the same space."""
        pairs = zip(self._parts.items(), other.leaves, strict=True)
        first, *rest = (
            part.divergence(parameters[path], twin, others[path])  # type: ignore[arg-type]
            for (path, part), twin in pairs
        )
        return sum(rest, first)

    def describe(self, parameters: TensorTree) -> dict[str, TensorTree]:
        """In the game's own terms: the likeliest `action`, the `probabilities` of choices, and the
        `mean` and `std` of numbers."""
        figures: dict[str, TensorTree] = {}
        for path, part in self._parts.items():
            for name, values in part.describe(parameters[path]).items():
                figures.setdefault(name, {})[path] = values
        return figures

    def to_game(self, raw: TensorTree) -> Tree:
        return {path: part.to_game(raw[path].numpy()) for path, part in self._parts.items()}
