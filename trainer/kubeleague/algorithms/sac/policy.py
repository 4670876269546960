"""SAC's policy in training: a Gaussian whose samples are squashed into the bounds by tanh."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kubeleague.algorithms.transition_collector import TransitionController
from kubeleague.games.interface import Array, Indices, View
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network

_LEAST_LOG_STD, _MOST_LOG_STD = -10, 2
_LOG_SQRT_TAU, _LOG_TWO = math.log(math.tau) / 2, math.log(2)


def squashed_sample(means: Tensor, log_stds: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
    """Actions in (-1, 1) and their log-densities, of the shapes [rows, elements] and [rows]."""
    unsquashed = means + log_stds.exp() * noise
    # This is log(1 - tanh²), in a form that stays finite where tanh rounds to 1.
    log_slopes = 2 * (_LOG_TWO - unsquashed - functional.softplus(-2 * unsquashed))
    log_densities = -noise.square() / 2 - log_stds - _LOG_SQRT_TAU - log_slopes
    return unsquashed.tanh(), log_densities.sum(1)


def sample_actions(
    network: Network, features: Tensor, seats: Tensor, generator: torch.Generator
) -> tuple[Tensor, Tensor]:
    """A `squashed_sample` of the network's policy, with all parts of the action side by side."""
    return _sample(_gaussian(network, features, seats), generator)


def _gaussian(network: Network, features: Tensor, seats: Tensor) -> TensorTree:
    assert network.log_std is not None
    means = network.policy_outputs(features, seats)
    return {
        "mean": means,
        "log_std": network.log_std(features).clamp(_LEAST_LOG_STD, _MOST_LOG_STD),
    }


def _sample(gaussian: TensorTree, generator: torch.Generator) -> tuple[Tensor, Tensor]:
    means = gaussian["mean"]
    noise = torch.randn(means.shape, generator=generator, device=means.device)
    return squashed_sample(means, gaussian["log_std"], noise)


class SacController(TransitionController):
    """Explores by sampling from the policy."""

    def _heads(self, features: Tensor, seats: Tensor) -> TensorTree:
        return _gaussian(self._network, features, seats)

    def _explore(self, rows: Indices, view: View, outputs: TensorTree) -> tuple[TensorTree, Array]:
        actions, _ = _sample(outputs, self._generator)
        return self._network.distribution.split(actions), np.zeros(len(rows), bool)
