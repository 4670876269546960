"""The base class of bodies, and the body of `mlp`, `cnn` and `resnet`."""

import itertools
import math

import torch
from torch import Tensor, nn

from kubeleague.networks import dense
from kubeleague.networks.architecture import BodyArchitecture
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.inputs import FlatInputs, Planes, ResidualBlock
from kubeleague.networks.normaliser import Normaliser


class Body(nn.Module):
    """The part of a network that turns observations into `width` features, which the heads use."""

    width: int

    pointer_width: int = 0
    """The logits of actions that point at entities. In its output, they precede the features."""

    convolution_products: int = 0
    """The multiplications that its convolutions need for one row."""

    @property
    def has_fitted_normaliser(self) -> bool:
        normalisers = (module for module in self.modules() if isinstance(module, Normaliser))
        return any(each.mean.any() or (each.std != 1).any() for each in normalisers)

    def initialise(self) -> None:
        """Sets the first weights for training."""

    def pointer_outputs(self) -> list[nn.Module]:
        """The layers whose parameters those logits are proportional to."""
        return []

    def update_normaliser(self, observations: TensorTree, rate: float) -> None:
        """Moves the running statistics of any normalisers toward these observations."""


class StandardBody(Body):
    """The built-in body: convolutions for images and boards, then dense layers over all inputs."""

    def __init__(self, architecture: BodyArchitecture) -> None:
        super().__init__()
        leaves, normalize = architecture.observation.leaves, architecture.model.normalize
        of_entities = {
            path for group in architecture.entities for path in (*group.paths, group.mask)
        }
        flat = {
            p: leaf for p, leaf in leaves.items() if p not in {*architecture.planes, *of_entities}
        }
        self._inputs: list[FlatInputs | Planes] = [FlatInputs(flat, normalize)] if flat else []
        planes = [
            Planes(path, leaves[path], plane, normalize)
            for path, plane in architecture.planes.items()
        ]
        self._inputs += planes
        self.convolution_products = sum(part.products for part in planes)
        self.inputs = nn.ModuleList(self._inputs)
        self.width = sum(part.width for part in self._inputs)
        widths = [self.width, *architecture.hidden]
        self._dense = list(itertools.starmap(nn.Linear, itertools.pairwise(widths)))
        self.dense, self.width = nn.ModuleList(self._dense), widths[-1]

    def initialise(self) -> None:
        for layer in self.modules():
            if isinstance(layer, nn.Linear | nn.Conv2d) and layer.bias is not None:
                nn.init.orthogonal_(layer.weight, math.sqrt(2))
                nn.init.zeros_(layer.bias)
        for block in self.modules():
            if isinstance(block, ResidualBlock):
                block.initialise()
        # An observation that never changes is normalised to zeros, which would leave all units off.
        if self._dense:
            nn.init.uniform_(self._dense[0].bias, -0.5, 0.5)

    def update_normaliser(self, observations: TensorTree, rate: float) -> None:
        for part in self._inputs:
            part.update_normaliser(observations, rate)

    def forward(self, observations: TensorTree) -> Tensor:
        parts = [part(observations) for part in self._inputs]
        return dense.apply_layers(self._dense, parts[0] if len(parts) == 1 else torch.cat(parts, 1))
