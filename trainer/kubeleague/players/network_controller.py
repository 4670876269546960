"""The controller for neural networks."""

import numpy as np
import torch
from torch import Tensor

from kubeleague.games.interface import Indices, Tree, View
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.precision import Precision
from kubeleague.players.controller import Controller


def as_tensors(tree: Tree) -> TensorTree:
    # torch.from_numpy supports neither read-only arrays nor negative strides.
    return {
        path: torch.from_numpy(array if array.flags.carray else array.copy())
        for path, array in tree.items()
    }


class NetworkController(Controller):
    """Chooses actions with one network, and keeps recurrent memory for each seat of each match."""

    precision: Precision = "float32"

    def __init__(self, network: Network, rows: int, seed: int, greedy: bool = False) -> None:
        self.seats = network.architecture.seats
        self.has_state = network.memory is not None
        self._network = network
        self._memory = np.zeros((rows, network.state_width), np.float32)
        self._generator = torch.Generator().manual_seed(seed)
        self._greedy = greedy

    def begin(self, rows: Indices, seeds: Indices) -> None:
        self._memory[rows] = 0

    @torch.inference_mode()
    def act(self, rows: Indices, view: View) -> Tree:
        distribution = self._network.distribution
        features, masks = self._compute_features(rows, view), as_tensors(view.masks)
        parameters = self._network.action_parameters(features, masks, self._seats(rows))
        if self._greedy:
            return distribution.to_game(distribution.mode(parameters))
        return distribution.to_game(distribution.sample(parameters, self._generator))

    def _seats(self, rows: Indices) -> Tensor:
        return torch.from_numpy(rows % self._network.seat_count)

    def _compute_features(self, rows: Indices, view: View) -> Tensor:
        """Compute the input of the policy and value heads, and advance the rows' memory."""
        features = self._network.features(as_tensors(view.observations), self.precision)
        if self._network.memory is None:
            return features
        features, state = self._network.memory.step(features, torch.from_numpy(self._memory[rows]))
        self._memory[rows] = state.numpy()
        return features
