"""The controller of a learning player: it plays, and records what it did."""

import numpy as np
import torch

from kubeleague.data.recorder import Recorder
from kubeleague.data.reward_centring import RewardCentring
from kubeleague.data.samples import MEMORY, under
from kubeleague.games.interface import Array, Events, Game, Indices, Tree, View
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.weights import Networks
from kubeleague.players.network_controller import NetworkController, as_tensors
from kubeleague.probe.reward_offsets import RewardOffsets
from kubeleague.spec.algorithms.ppo import PpoSpec


class RecordingController(NetworkController):
    def __init__(self, network: Network, ppo: PpoSpec, slots: int, seats: int, seed: int) -> None:
        super().__init__(network, slots * seats, seed)
        self.recorder = Recorder(slots * seats, ppo)
        self.update = 0
        # A game may give a mask at one step and none at the next, but a column has no gaps.
        self._all_legal = network.architecture.action.all_legal(1)

    @torch.inference_mode()
    def act(self, rows: Indices, view: View) -> Tree:
        distribution = self._network.distribution
        remembered: Tree = {MEMORY: self._memory[rows], "row": rows} if self.has_state else {}
        parameters, values = self._judge(rows, view)
        raw = distribution.sample(parameters, self._generator)
        self.recorder.decide(
            rows,
            {
                **under("observation", view.observations),
                **under("mask", self._all_legal | view.masks),
                **under("action", {path: action.numpy() for path, action in raw.items()}),
                "seat": (rows % self._network.seat_count).astype(np.int16),
                "log_prob": distribution.log_prob(parameters, raw).numpy(),
                "value": values,
                "update": np.full(len(rows), self.update, np.int32),
                **remembered,
            },
        )
        return distribution.to_game(raw)

    @torch.inference_mode()
    def cut_short(self, rows: Indices, game: Game) -> None:
        """A time limit ended these rows' play, so they bootstrap from what they see last."""
        if len(rows := rows[self.recorder.is_playing(rows)]):
            view = game.observe(game.seats[self.seats[0]].kind, rows)
            self.recorder.end(rows, self._judge(rows, view)[1])

    def _judge(self, rows: Indices, view: View) -> tuple[TensorTree, Array]:
        """The action's parameters, and the expected returns."""
        features, seats = self._perceive(rows, view), self._seats(rows)
        parameters, values = self._network.heads(features, as_tensors(view.masks), seats)
        return parameters, self._network.value.to_returns(values).numpy()


class RolloutCollector:
    """An actor's copy of a learning player: its newest known weights, and its controllers."""

    def __init__(
        self,
        networks: Networks,
        ppo: PpoSpec,
        slots: int,
        seed: int,
        reward_offsets: RewardOffsets | None = None,
    ) -> None:
        self.networks = networks
        self._centring = RewardCentring(reward_offsets, slots) if reward_offsets else None
        seats = len(networks.architecture.seat_names)
        self.controllers = [
            RecordingController(network, ppo, slots, seats, seed + number)
            for number, network in enumerate(networks)
        ]

    @property
    def closed_samples(self) -> int:
        return sum(controller.recorder.closed for controller in self.controllers)

    def load(self, weights: bytes, update: int) -> None:
        self.networks.load_bytes(weights)
        for controller in self.controllers:
            controller.update = update

    def discard(self, slots: Indices) -> None:
        if self._centring:
            self._centring.restart(slots)
        seats = len(self.networks.architecture.seat_names)
        for controller in self.controllers:
            controller.recorder.discard((slots[:, None] * seats + np.arange(seats)).ravel())

    def record_results(self, game: Game, slots: Indices, events: Events, shares: Array) -> None:
        """Credit a step's rewards, and close the decisions of the seats whose play is over.

        `shares` is true for each seat that its side goes on rewarding after it has left.
        """
        if self._centring:
            events = self._centring.centred(slots, events, shares)
        rows = slots[:, None] * len(game.seats) + np.arange(len(game.seats))
        paid = events.rewards != 0
        for controller in self.controllers:
            recorder = controller.recorder
            recorder.reward(rows[paid], events.rewards[paid])
            if events.left is not None:
                recorder.end(rows[events.left & ~shares])
                recorder.mark_dead_but_rewarded(rows[events.left & shares])
            recorder.pass_time(1 / len(game.seats) if game.turn_based else 1)
            if events.cut is not None:
                controller.cut_short(rows[events.cut], game)
            if events.timed_out is not None:
                controller.cut_short(rows[events.timed_out].ravel(), game)
            recorder.end(rows[events.ended].ravel())
