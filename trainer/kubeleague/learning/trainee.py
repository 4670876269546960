"""The controller of a learning player: it plays, and records what it did."""

import numpy as np
import torch

from kubeleague.games.interface import Events, Game, Indices, Tree, View
from kubeleague.learning.recorder import Recorder
from kubeleague.learning.rollout import under
from kubeleague.policies.controllers import Controller
from kubeleague.policies.network import Network
from kubeleague.policies.network_controller import as_tensors
from kubeleague.policies.weights import Networks
from kubeleague.spec.players import PpoSpec


class RecordingController(Controller):
    def __init__(self, network: Network, recorder: Recorder, seat_count: int, seed: int) -> None:
        self.seats = network.blueprint.seats
        self.recorder = recorder
        self.update = 0
        self._network, self._seat_count = network, seat_count
        self._generator = torch.Generator().manual_seed(seed)

    @torch.inference_mode()
    def act(self, rows: Indices, view: View) -> Tree:
        network, distribution = self._network, self._network.distribution
        features = network.features(as_tensors(view.observations))
        parameters = network.action_parameters(features, as_tensors(view.masks))
        raw = distribution.sample(parameters, self._generator)
        self.recorder.decide(
            rows,
            {
                **under("observation", view.observations),
                **under("mask", view.masks),
                **under("action", {path: action.numpy() for path, action in raw.items()}),
                "seat": (rows % self._seat_count).astype(np.int16),
                "log_prob": distribution.log_prob(parameters, raw).numpy(),
                "value": self._values(features, rows).numpy(),
                "update": np.full(len(rows), self.update, np.int32),
            },
        )
        return distribution.to_game(raw)

    @torch.inference_mode()
    def cut_short(self, rows: Indices, last_view: View) -> None:
        """A time limit ended these rows' play, so they bootstrap from what they saw last."""
        features = self._network.features(as_tensors(last_view.observations))
        self.recorder.end(rows, self._values(features, rows).numpy())

    def _values(self, features: torch.Tensor, rows: Indices) -> torch.Tensor:
        head = self._network.value
        return head.to_returns(head(features, torch.from_numpy(rows % self._seat_count)))


class Trainee:
    """An actor's copy of a learning player: its newest known weights, and its controllers."""

    def __init__(self, networks: Networks, ppo: PpoSpec, slots: int, seed: int) -> None:
        self._networks = networks
        seat_count = len(networks.blueprint.seat_names)
        self.controllers = [
            RecordingController(
                network,
                Recorder(slots * seat_count, ppo.discount, ppo.gae_lambda),
                seat_count,
                seed + number,
            )
            for number, network in enumerate(networks)
        ]

    @property
    def closed_samples(self) -> int:
        return sum(controller.recorder.closed for controller in self.controllers)

    def load(self, weights: bytes, update: int) -> None:
        self._networks.load_bytes(weights)
        for controller in self.controllers:
            controller.update = update

    def witness(self, game: Game, slots: Indices, events: Events) -> None:
        """Credit a step's rewards, and close the decisions of the seats whose play is over."""
        rows = slots[:, None] * len(game.seats) + np.arange(len(game.seats))
        paid = events.rewards != 0
        for controller in self.controllers:
            recorder = controller.recorder
            recorder.reward(rows[paid], events.rewards[paid])
            if events.left is not None:
                recorder.end(rows[events.left])
            if events.timed_out is not None:
                cut = rows[events.timed_out].ravel()
                if len(cut := cut[recorder.is_open(cut)]):
                    kind = game.seats[controller.seats[0]].kind
                    controller.cut_short(cut, game.observe(kind, cut))
            recorder.end(rows[events.ended].ravel())
