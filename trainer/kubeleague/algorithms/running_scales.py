"""Adapts to the size of observations, values and layers, so that one setting suits all sizes."""

import math

import torch
from torch import Tensor

from kubeleague.data.group import Group
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import ValueHead
from kubeleague.networks.standard_body import Body

ROWS_FOR_MOMENTS = 1024
# Trained weights depend on their normalisers, which therefore count as this many updates old.
UPDATES_BEHIND_TRAINED_WEIGHTS = 1000
_UNIT_RATE = 0.05
# Once all targets are alike, a deviation that kept shrinking would amplify their noise.
SMALLEST_SHARE_OF_LARGEST_UNIT = 0.01
# Targets that differ by less than this share of their mean differ only by rounding.
ROUNDING = 1e-14
_MOST_INPUTS_AT_THE_FULL_RATE = 320


def share_of_learning_rate(parameter: Tensor) -> float:
    """Adam moves every weight about equally, so a step moves a unit in proportion to its inputs.
    At the full rate, the first steps would switch off every ReLU that sees a whole board."""
    return min(1.0, _MOST_INPUTS_AT_THE_FULL_RATE / math.prod(parameter.shape[1:]))


class NormaliserFit:
    """Keeps a body's normalisers at the mean moments of all batches so far."""

    def __init__(self, body: Body, group: Group) -> None:
        self._body, self._group = body, group
        self._updates = UPDATES_BEHIND_TRAINED_WEIGHTS if body.has_fitted_normaliser else 0

    def update(self, observations: TensorTree) -> None:
        self._updates += 1
        first, count = self._group.locate(len(next(iter(observations.values()))))
        stride = max(1, count // ROWS_FOR_MOMENTS)
        sample = {path: values[-first % stride :: stride] for path, values in observations.items()}
        self._body.update_normaliser(self._group.concatenate(sample), rate=1 / self._updates)

    def state(self) -> TensorTree:
        return {"updates": torch.tensor(self._updates)}

    def restore(self, state: TensorTree) -> None:
        self._updates = int(state["updates"])


class PopArt:
    """Keeps the mean and deviation of some value heads near those of their targets, without
    changing what the heads predict. The heads share one mean and deviation, their *unit*."""

    def __init__(self, *heads: ValueHead) -> None:
        self._heads = heads
        self._largest = 0.0 if heads[0].is_blank else float(heads[0].std)

    def fit(self, targets: Tensor) -> None:
        """Moves the unit toward the targets, which must be those of all shards."""
        first, (std, mean) = self._heads[0], torch.std_mean(targets, correction=0)
        if not first.is_blank:
            std = first.std.square().lerp(std.square() + (mean - first.mean).square(), _UNIT_RATE)
            std, mean = std.sqrt(), first.mean.lerp(mean, _UNIT_RATE)
        has_spread = std > ROUNDING * mean.abs()
        self._largest = max(self._largest, float(std * has_spread))
        for head in self._heads:
            head.recentre(mean)
            if has_spread:
                head.rescale(std.clamp(min=SMALLEST_SHARE_OF_LARGEST_UNIT * self._largest))

    def standardise(self, targets: Tensor) -> Tensor:
        return ((targets - self._heads[0].mean) / self._heads[0].std).float()

    def state(self) -> TensorTree:
        return {"largest": torch.tensor(self._largest, dtype=torch.float64)}

    def restore(self, state: TensorTree) -> None:
        self._largest = float(state["largest"])
