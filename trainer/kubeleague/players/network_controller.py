"""The controller for neural networks."""

from functools import partial

import numpy as np
import torch
from torch import Tensor

from kubeleague.games.interface import Indices, Tree, View
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.precision import Precision
from kubeleague.networks.transfer import Download, as_tensors
from kubeleague.players.controller import Controller, PendingActions, Predictions


class NetworkController(Controller):
    """Chooses actions with one network, and keeps recurrent memory for each seat of each match.

    The forward pass runs on the network's device. Masks and sampling are left to the CPU.
    """

    precision: Precision = "float32"

    def __init__(self, network: Network, rows: int, seed: int, greedy: bool = False) -> None:
        self.seats = network.architecture.seats
        self.has_state = network.memory is not None
        self._network, self._device = network, network.device
        self._memory = np.zeros((rows, network.state_width), np.float32)
        self._generator = torch.Generator().manual_seed(seed)
        self._greedy = greedy

    def begin(self, rows: Indices, seeds: Indices) -> None:
        self._memory[rows] = 0

    def act(self, rows: Indices, view: View) -> Tree:
        return self.start(rows, view)()

    def start(self, rows: Indices, view: View) -> PendingActions:
        return partial(self._finish, rows, view, Download(self._forward(rows, view)))

    @torch.inference_mode()
    def act_with_predictions(self, rows: Indices, view: View) -> tuple[Tree, Predictions]:
        network, (features, _) = self._network, self._features(rows, view)
        masks, seats = as_tensors(view.masks), self._seats(rows)
        parameters, values = network.policy_and_returns(features, masks, seats)
        policy = {
            name: {path: part.numpy() for path, part in tree.items()}
            for name, tree in network.distribution.describe(parameters).items()
        }
        predictions = Predictions(policy, None if network.value.is_blank else values.numpy())
        return self.act(rows, view), predictions

    def _heads(self, features: Tensor, seats: Tensor) -> TensorTree:
        """The outputs that `_choose` needs. This runs on the device, and must not wait for it."""
        return {"policy": self._network.policy_outputs(features, seats)}

    def _choose(self, rows: Indices, view: View, outputs: TensorTree) -> Tree:
        distribution = self._network.distribution
        parameters = distribution(outputs["policy"], as_tensors(view.masks))
        if self._greedy:
            return distribution.to_game(distribution.mode(parameters))
        return distribution.to_game(distribution.sample(parameters, self._generator))

    @torch.inference_mode()
    def _forward(self, rows: Indices, view: View) -> TensorTree:
        features, memory = self._features(rows, view)
        outputs = self._heads(features, self._seats(rows))
        return outputs if memory is None else outputs | {"memory": memory}

    def _features(self, rows: Indices, view: View) -> tuple[Tensor, Tensor | None]:
        """The input of the heads, and the next memory if the network has any."""
        network, device = self._network, self._device
        features = network.features(as_tensors(view.observations, device), self.precision)
        if network.memory is None:
            return features, None
        (state,) = as_tensors({"": self._memory[rows]}, device).values()
        return network.memory.step(features, state)

    @torch.inference_mode()
    def _finish(self, rows: Indices, view: View, download: Download) -> Tree:
        outputs = download.result()
        actions = self._choose(rows, view, outputs)
        if "memory" in outputs:
            self._memory[rows] = outputs["memory"].numpy()
        return actions

    def _seats(self, rows: Indices) -> Tensor:
        return as_tensors({"": rows % self._network.seat_count}, self._device)[""]
