"""Lets a network play."""

import torch

from kubeleague.games.interface import Indices, Tree, View
from kubeleague.policies.controllers import Controller
from kubeleague.policies.distributions import TensorTree
from kubeleague.policies.network import Network


def as_tensors(tree: Tree) -> TensorTree:
    return {path: torch.from_numpy(array) for path, array in tree.items()}


class NetworkController(Controller):
    def __init__(self, network: Network, seed: int, greedy: bool = False) -> None:
        self.seats = network.blueprint.seats
        self._network = network
        self._generator = torch.Generator().manual_seed(seed)
        self._greedy = greedy

    @torch.inference_mode()
    def act(self, rows: Indices, view: View) -> Tree:
        network, distribution = self._network, self._network.distribution
        features = network.features(as_tensors(view.observations))
        parameters = network.action_parameters(features, as_tensors(view.masks))
        if self._greedy:
            return distribution.to_game(distribution.mode(parameters))
        return distribution.to_game(distribution.sample(parameters, self._generator))
