import numpy as np
import torch

from kubeleague.algorithms.interface import ActorContext, Collector
from kubeleague.data.recorder import Recorder
from kubeleague.data.reward_centring import RewardCentring
from kubeleague.data.samples import MEMORY, Columns, under
from kubeleague.games.interface import Array, Events, Game, Indices, Tree, View
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.precision import Precision
from kubeleague.networks.weights import Networks
from kubeleague.players.network_controller import NetworkController, as_tensors


class RecordingController(NetworkController):
    """Plays by sampling from one network's policy, and writes each decision to a `Recorder`.
    A *row* is one seat of one running match."""

    def __init__(
        self, network: Network, rows: int, seed: int, recorder: Recorder, precision: Precision
    ) -> None:
        super().__init__(network, rows, seed)
        self.recorder, self.precision = recorder, precision
        self.update = 0
        # A game may give a mask at one step and none at the next, but a column has no gaps.
        self._all_legal = network.architecture.action.all_legal(1)

    @torch.inference_mode()
    def act(self, rows: Indices, view: View) -> Tree:
        distribution = self._network.distribution
        memory: Tree = {MEMORY: self._memory[rows], "row": rows} if self.has_state else {}
        parameters, values = self._policy_and_value(rows, view)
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
                **memory,
            },
        )
        return distribution.to_game(raw)

    @torch.inference_mode()
    def truncate(self, rows: Indices, game: Game) -> None:
        """Ends the rows that hit a time limit, and bootstraps from their last observation."""
        if len(rows := rows[self.recorder.is_playing(rows)]):
            view = game.observe(game.seats[self.seats[0]].kind, rows)
            self.recorder.end(rows, self._policy_and_value(rows, view)[1])

    def _policy_and_value(self, rows: Indices, view: View) -> tuple[TensorTree, Array]:
        """The parameters of the action distribution, and the critic's expected returns."""
        features, seats = self._compute_features(rows, view), self._seats(rows)
        parameters, values = self._network.heads(features, as_tensors(view.masks), seats)
        return parameters, self._network.value.to_returns(values).numpy()


class RolloutCollector(Collector):
    """The collector of an on-policy algorithm. It samples actions from the policy, and sends the
    decisions with their advantages (GAE) to a `RolloutTrainer`."""

    controllers: list[RecordingController]

    def __init__(
        self,
        networks: Networks,
        context: ActorContext,
        discount: float = 0.99,
        gae_lambda: float = 0.95,
        sequence_length: int = 16,
        precision: Precision = "float32",
    ) -> None:
        self.networks, offsets = networks, context.reward_offsets
        self._centring = RewardCentring(offsets, context.slots) if offsets else None
        self._rollout_size = 1
        rows = context.slots * len(networks.architecture.seat_names)
        self.controllers = []
        for number, network in enumerate(networks):
            recorder = Recorder(rows, discount, gae_lambda, sequence_length)
            seed = context.seed + number
            self.controllers.append(RecordingController(network, rows, seed, recorder, precision))

    def is_full(self) -> bool:
        return sum(each.recorder.closed for each in self.controllers) >= self._rollout_size

    def take(self, flush: bool) -> dict[int, Columns] | None:
        if not (flush or self.is_full()):
            return None
        recorders = enumerate(controller.recorder for controller in self.controllers)
        return {number: rec.take() for number, rec in recorders if rec.closed} or None

    def receive(self, reply: int, update: int) -> None:
        self._rollout_size = reply
        for controller in self.controllers:
            controller.update = update

    def discard(self, slots: Indices) -> None:
        if self._centring:
            self._centring.restart(slots)
        seats = len(self.networks.architecture.seat_names)
        for controller in self.controllers:
            controller.recorder.discard((slots[:, None] * seats + np.arange(seats)).ravel())

    def observe(self, game: Game, slots: Indices, events: Events, shares: Array) -> None:
        """Credits the step's rewards, and closes the decisions of the seats whose play is over."""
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
                controller.truncate(rows[events.cut], game)
            if events.timed_out is not None:
                controller.truncate(rows[events.timed_out].ravel(), game)
            recorder.end(rows[events.ended].ravel())
