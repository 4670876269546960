"""Builds a body, which turns a tree of observations into one row of features for each seat."""

import torch
from torch import Tensor, nn

from kubeleague.errors import InputError
from kubeleague.games.gymnasium_spaces import to_gymnasium
from kubeleague.games.spaces import Space
from kubeleague.games.user_code import Trust, as_input_error, check_params
from kubeleague.networks.architecture import BodyArchitecture
from kubeleague.networks.attention_body import AttentionBody
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.standard_body import Body, StandardBody


class UsersBody(Body):
    """A body that wraps the user's own torch module, and checks the shape of its output."""

    def __init__(self, architecture: BodyArchitecture, trust: Trust) -> None:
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


def build_body(architecture: BodyArchitecture, trust: Trust) -> Body:
    if architecture.model.is_custom:
        return UsersBody(architecture, trust)
    return AttentionBody(architecture) if architecture.entities else StandardBody(architecture)
