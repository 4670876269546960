"""The first stage of a standard body: from observations to scaled rows of numbers."""

import math
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

from kubeleague.games.spaces import Space
from kubeleague.networks.architecture import ConvArchitecture, plane_sides
from kubeleague.networks.dense import runs_on_cpu, with_padded_rows
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.normaliser import Normaliser

_LARGEST_WHOLE_FLOAT32 = 2**24
_ROWS_MULTIPLE = 4


def needs_float64(space: Space) -> bool:
    """Whether float32 could round away the differences between the numbers of a box."""
    dtype = np.dtype(space.dtype)
    if space.type != "box" or np.can_cast(dtype, np.float32):
        return False
    return dtype.kind == "f" or np.abs(space.bounds()).max() > _LARGEST_WHOLE_FLOAT32


def _input_dtype(spaces: Iterable[Space], normalize: bool) -> torch.dtype:
    """Inputs that need float64 keep it until the normaliser has subtracted their mean."""
    return torch.float64 if normalize and any(map(needs_float64, spaces)) else torch.float32


class _Numbers(nn.Module):
    """Flattens a box observation into one row of numbers."""

    def __init__(self, space: Space, dtype: torch.dtype) -> None:
        super().__init__()
        self.width, self._dtype = space.elements, dtype

    def forward(self, values: Tensor) -> Tensor:
        return values.reshape(-1, self.width).to(self._dtype)


class _OneHot(nn.Module):
    """Encodes a discrete observation as one row, with a one-hot part for each element."""

    offsets: Tensor

    def __init__(self, space: Space) -> None:
        super().__init__()
        self.width = sum(space.sizes)
        sizes = torch.tensor(space.sizes)
        offsets = sizes.cumsum(0) - sizes - torch.tensor(space.starts)
        self.register_buffer("offsets", offsets, persistent=False)

    def forward(self, choices: Tensor) -> Tensor:
        positions = choices.reshape(-1, len(self.offsets)).long() + self.offsets
        zeros = torch.zeros(positions.shape[0], self.width, device=positions.device)
        return zeros.scatter(1, positions, 1.0)


class FlatInputs(nn.Module):
    """Joins the observation's flat parts into one normalised row. Discrete parts become one-hot."""

    def __init__(self, leaves: dict[str, Space], normalize: bool) -> None:
        super().__init__()
        self.spaces, dtype = leaves, _input_dtype(leaves.values(), normalize)
        self.parts = {
            path: _Numbers(leaf, dtype) if leaf.type == "box" else _OneHot(leaf)
            for path, leaf in leaves.items()
        }
        self.leaves = nn.ModuleList(self.parts.values())
        self.width = sum(part.width for part in self.parts.values())
        self.normaliser = Normaliser(self.width, dtype) if normalize else None

    def update_normaliser(self, observations: TensorTree, rate: float) -> None:
        if self.normaliser:
            self.normaliser.update(self._rows(observations), rate)

    def forward(self, observations: TensorTree) -> Tensor:
        rows = self._rows(observations)
        return self.normaliser.forward(rows) if self.normaliser else rows

    def _rows(self, observations: TensorTree) -> Tensor:
        parts = [part.forward(observations[path]) for path, part in self.parts.items()]
        return parts[0] if len(parts) == 1 else torch.cat(parts, 1)


class ResidualBlock(nn.Module):
    """Two padded 3x3 convolutions, whose output is added to their input.

    There is no batch normalisation, which would make a network play differently than it trained.
    `initialise` keeps a deep stack trainable in its place.
    """

    def __init__(self, filters: int) -> None:
        super().__init__()
        self.first, self.second = (nn.Conv2d(filters, filters, 3, padding=1) for _ in range(2))

    @staticmethod
    def weights(filters: int) -> int:
        return 2 * (3 * filters) ** 2

    def initialise(self) -> None:
        """Makes the block pass its input on unchanged."""
        nn.init.zeros_(self.second.weight)

    def forward(self, planes: Tensor) -> Tensor:
        change: Tensor = self.second(self.first(planes).relu_())
        return change.add_(planes).relu_()


class Planes(nn.Module):
    """Normalises a board or an image, and runs its convolutions to give one row of features."""

    def __init__(
        self, path: str, space: Space, architecture: ConvArchitecture, normalize: bool
    ) -> None:
        super().__init__()
        self.path, self.channels_last = path, architecture.channels_last
        sides = plane_sides(space.shape, architecture.channels_last)
        channels = space.elements // math.prod(sides)
        self._dtype = _input_dtype([space], normalize)
        self.normaliser = Normaliser(channels, self._dtype) if normalize else None
        self.layers = nn.Sequential()
        self.products = 0
        """The multiplications that the convolutions need for one row."""

        for layer in architecture.convolutions:
            padding = layer.size // 2 if architecture.blocks else 0
            convolution = nn.Conv2d(channels, layer.filters, layer.size, layer.stride, padding)
            self.layers.extend([convolution, nn.ReLU(inplace=True)])
            channels = layer.filters
            sides = [(side + 2 * padding - layer.size) // layer.stride + 1 for side in sides]
            self.products += convolution.weight.numel() * math.prod(sides)
        self.layers.extend(ResidualBlock(channels) for _ in range(architecture.blocks))
        self.width = channels * math.prod(sides)
        self.products += architecture.blocks * ResidualBlock.weights(channels) * math.prod(sides)

    def update_normaliser(self, observations: TensorTree, rate: float) -> None:
        if self.normaliser:
            self.normaliser.update(self._pixels(observations).flatten(0, 2), rate)

    def forward(self, observations: TensorTree) -> Tensor:
        pixels = self._pixels(observations)
        if self.normaliser:
            pixels = self.normaliser(pixels)
        if runs_on_cpu(pixels):
            return with_padded_rows(self._convolve, pixels, _ROWS_MULTIPLE)
        return self._convolve(pixels)

    def _convolve(self, pixels: Tensor) -> Tensor:
        # Channels stay last in memory throughout, which is the quicker layout on any device.
        features: Tensor = self.layers(pixels.permute(0, 3, 1, 2))
        return features.permute(0, 2, 3, 1).flatten(1)

    def _pixels(self, observations: TensorTree) -> Tensor:
        """[rows, height, width, channels]"""
        values = observations[self.path]
        pixels = values if self.channels_last else values.permute(0, 2, 3, 1)
        return pixels.contiguous().to(self._dtype)
