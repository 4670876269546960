"""Turns a tree of observations into one row of numbers for each seat."""

import torch
from torch import Tensor, nn

from kubeleague.games.spaces import Space
from kubeleague.policies.distributions import TensorTree


class _Numbers(nn.Module):
    def __init__(self, space: Space) -> None:
        super().__init__()
        self.width = space.elements

    def forward(self, values: Tensor) -> Tensor:
        return values.reshape(-1, self.width).float()


class _OneHot(nn.Module):
    offsets: Tensor

    def __init__(self, space: Space) -> None:
        super().__init__()
        self.width = sum(space.sizes)
        sizes = torch.tensor(space.sizes)
        offsets = sizes.cumsum(0) - sizes - torch.tensor(space.starts)
        self.register_buffer("offsets", offsets, persistent=False)

    def forward(self, choices: Tensor) -> Tensor:
        positions = choices.reshape(-1, len(self.offsets)).long() + self.offsets
        zeros = torch.zeros(len(positions), self.width, device=positions.device)
        return zeros.scatter_(1, positions, 1.0)


class FlatEncoder(nn.Module):
    """Boxes as they are and choices one-hot, side by side."""

    def __init__(self, space: Space) -> None:
        super().__init__()
        parts = [
            _Numbers(leaf) if leaf.type == "box" else _OneHot(leaf)
            for leaf in space.leaves.values()
        ]
        self._paths = list(space.leaves)
        self.leaves = nn.ModuleList(parts)
        self.width = sum(part.width for part in parts)

    def forward(self, observations: TensorTree) -> Tensor:
        parts: list[Tensor] = [
            encode(observations[path])
            for path, encode in zip(self._paths, self.leaves, strict=True)
        ]
        return parts[0] if len(parts) == 1 else torch.cat(parts, 1)
