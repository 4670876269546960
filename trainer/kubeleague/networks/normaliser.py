import torch
from torch import Tensor, nn

# An input that training has hardly seen must not swamp the others.
MAX_DEVIATIONS = 5.0
# An input that has always been 0 is divided by this.
_SMALLEST_STD = 1e-30
# A constant input gets this deviation, or this share of its size if the size is less than 1.
# Rounding the input, as a caller's float32 does, then changes nothing.
_STD_OF_A_CONSTANT = 1e-4


def blend_moments(mean: Tensor, std: Tensor, batch: Tensor, rate: float) -> tuple[Tensor, Tensor]:
    """The moments of a mixture, in which the rows of `batch` have the share `rate`.

    They are float64, where the squares of very large and very small numbers still fit.
    """
    batch_std, batch_mean = (moment.double() for moment in torch.std_mean(batch, 0, correction=0))
    shift = batch_mean - mean
    within = torch.lerp(std.double().square(), batch_std.square(), rate)
    variance = within + rate * (1 - rate) * shift.square()
    return torch.lerp(mean.double(), batch_mean, rate), variance.sqrt()


class Normaliser(nn.Module):
    """Standardises and clips inputs of `dtype` by a running mean and deviation, to float32.

    The statistics are buffers, so they are saved with the weights and frozen in a snapshot.
    """

    mean: Tensor
    std: Tensor

    def __init__(self, width: int, dtype: torch.dtype) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width, dtype=dtype))
        self.register_buffer("std", torch.ones(width, dtype=dtype))

    def forward(self, inputs: Tensor) -> Tensor:
        deviations = (inputs - self.mean).div_(self.std)
        return deviations.clamp_min_(-MAX_DEVIATIONS).clamp_max_(MAX_DEVIATIONS).float()

    @property
    def needs_float64(self) -> bool:
        """Whether inputs that are rounded to float32 would be noticeably off."""
        rounding = self.mean.abs() * torch.finfo(torch.float32).eps
        return self.mean.dtype == torch.float64 and bool((rounding > 0.01 * self.std).any())

    def update(self, inputs: Tensor, rate: float) -> None:
        mean, std = blend_moments(self.mean, self.std, inputs, rate)
        is_constant = (inputs == inputs[0]).all(0)
        std = std.maximum(is_constant * _STD_OF_A_CONSTANT * mean.abs().clamp(max=1))
        self.mean.copy_(mean)
        self.std.copy_(std.clamp(min=_SMALLEST_STD))
