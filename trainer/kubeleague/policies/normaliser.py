"""Running means and deviations. They are buffers, so they are frozen and saved with the weights."""

import torch
from torch import Tensor, nn

# An input that training has hardly seen must not swamp the others.
_MOST_DEVIATIONS = 5.0
_SMALLEST_STD = 1e-4


def blend_moments(mean: Tensor, std: Tensor, batch: Tensor, rate: float) -> tuple[Tensor, Tensor]:
    """The moments of a mixture, in which the rows of `batch` have the share `rate`."""
    batch_mean = batch.mean(0)
    batch_variance = (batch - batch_mean).square().mean(0)
    shift = batch_mean - mean
    variance = torch.lerp(std.square(), batch_variance, rate) + rate * (1 - rate) * shift.square()
    return mean + rate * shift, variance.sqrt()


class Normaliser(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("std", torch.ones(width))

    def forward(self, inputs: Tensor) -> Tensor:
        deviations = (inputs - self.mean).div_(self.std)
        return deviations.clamp_min_(-_MOST_DEVIATIONS).clamp_max_(_MOST_DEVIATIONS)

    def follow(self, inputs: Tensor, rate: float) -> None:
        mean, std = blend_moments(self.mean, self.std, inputs, rate)
        self.mean.copy_(mean)
        self.std.copy_(std.clamp(min=_SMALLEST_STD))
