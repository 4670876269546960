"""Keeps the unit of a value head at the deviation of the returns, whatever their size."""

import torch
from torch import Tensor

from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import ValueHead

_SLOWEST_RATE = 0.05
# Advantages are an update or two old, so a full correction would overshoot.
_SHIFT_RATE = 0.5
# Once all returns are alike, a unit that kept shrinking would blow the value's noise up.
_SMALLEST_SHARE_OF_LARGEST_UNIT = 0.01
# Returns that differ by less than this share of their mean differ only by rounding.
_ROUNDING = 1e-14


class ValueScale:
    def __init__(self, head: ValueHead) -> None:
        self._head = head
        self._largest_unit = 0.0 if head.is_blank else float(head.std)

    def follow(self, returns: Tensor, advantages: Tensor, updates: int) -> None:
        head, (std, mean) = self._head, torch.std_mean(returns, correction=0)
        if head.is_blank:
            # It takes this batch's moments, however long it has waited for a reward.
            head.mean.copy_(mean)
        else:
            # Left to gradients, a shift of all returns would go into the weights. With negative
            # rewards, unfamiliar states would then look worst, and the policy would avoid them.
            head.mean.add_(_SHIFT_RATE * advantages.mean())
            std = head.std.square().lerp(std.square(), max(_SLOWEST_RATE, 1 / updates)).sqrt()
        if std > _ROUNDING * mean.abs():
            self._largest_unit = max(self._largest_unit, float(std))
            head.rescale(std.clamp(min=_SMALLEST_SHARE_OF_LARGEST_UNIT * self._largest_unit))

    def state(self) -> TensorTree:
        return {"largest_unit": torch.tensor(self._largest_unit, dtype=torch.float64)}

    def restore(self, state: TensorTree) -> None:
        self._largest_unit = float(state["largest_unit"])
