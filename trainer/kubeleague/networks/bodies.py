"""Bodies turn a tree of observations into one row of features for each seat."""

import itertools
import math

import torch
from torch import Tensor, nn

from kubeleague.errors import InputError
from kubeleague.games.gymnasium_spaces import to_gymnasium
from kubeleague.games.spaces import Space
from kubeleague.games.user_code import Trust, as_input_error, check_params
from kubeleague.networks import dense
from kubeleague.networks.architecture import NetworkArchitecture
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.inputs import FlatInputs, Planes, ResidualBlock


class Body(nn.Module):
    """The part of a network that turns observations into `width` features, which the heads use."""

    width: int

    convolution_products: int = 0
    """The multiplications that its convolutions need for one row."""

    def initialise(self) -> None:
        """Sets the first weights for training."""

    def update_normaliser(self, observations: TensorTree, rate: float) -> None:
        """Moves the running statistics of any normalisers toward these observations."""


class StandardBody(Body):
    """The built-in body: convolutions for images and boards, then dense layers over all inputs."""

    def __init__(self, architecture: NetworkArchitecture) -> None:
        super().__init__()
        leaves, normalize = architecture.observation.leaves, architecture.model.normalize
        flat = {path: leaf for path, leaf in leaves.items() if path not in architecture.planes}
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


class UsersBody(Body):
    """A body that wraps the user's own torch module, and checks the shape of its output."""

    def __init__(self, architecture: NetworkArchitecture, trust: Trust) -> None:
        super().__init__()
        self._space: Space = architecture.observation
        reference = str(architecture.model.type)
        self._where = f"the model {reference}"
        build = trust.load(reference, self._where)
        check_params(build, architecture.model.params, f"{self._where}: params")
        with as_input_error(self._where):
            self.module = build(to_gymnasium(self._space), **architecture.model.params)
            if not isinstance(self.module, nn.Module):
                raise InputError(f"{self._where} is no torch.nn.Module")
            # With dropout or batch statistics, the policy would differ between training and play.
            self.module.eval()
            for layer in self.module.modules():
                if isinstance(layer, nn.RNNBase):  # cuDNN gives RNN gradients only in train mode.
                    layer.train().dropout = 0.0
            with torch.no_grad():
                self.width = self(self._example()).shape[1]

    def forward(self, observations: TensorTree) -> Tensor:
        leaves = self._space.leaves
        typed = {
            path: values.float() if leaves[path].type == "box" else values.long()
            for path, values in observations.items()
        }
        rows = next(iter(typed.values())).shape[0]  # `len` would fix an export's batch size.
        features = self.module(self._space.nest(typed))
        if not isinstance(features, Tensor):
            given = f"a {type(features).__name__}"
        elif features.ndim != 2 or features.shape[0] != rows or not features.is_floating_point():
            given = f"{features.dtype} of shape {tuple(features.shape)}"
        else:
            return features
        raise InputError(
            f"{self._where} must return one float tensor of features, of shape (rows, width), "
            f"but for {rows} rows it returned {given}"
        )

    def _example(self) -> TensorTree:
        examples = {}
        for path, leaf in self._space.leaves.items():
            row = torch.tensor(leaf.starts or [0] * leaf.elements).reshape(leaf.shape)
            examples[path] = row.expand(3, *leaf.shape).clone()
        return examples
