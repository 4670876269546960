from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from kubeleague.algorithms.interface import ActorContext, Collector
from kubeleague.data.recorder import Recorder
from kubeleague.data.reward_centring import RewardCentring
from kubeleague.data.samples import Columns, under
from kubeleague.games.interface import Array, Events, Game, Indices, View
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.weights import Networks
from kubeleague.players.network_controller import NetworkController


class RecordingController(NetworkController):
    """Plays with one network, and writes each decision to a `Recorder`. A *row* is one seat of one
    running match."""

    def __init__(self, network: Network, rows: int, seed: int, recorder: Recorder) -> None:
        super().__init__(network, rows, seed)
        self.recorder = recorder
        self.update = 0
        # A game may give a mask at one step and none at the next, but a column has no gaps.
        self._all_legal = network.architecture.action.all_legal(1)

    def truncate(self, rows: Indices, game: Game) -> None:
        """Ends the rows that hit a time limit. They bootstrap from their last observation."""
        if len(rows := rows[self.recorder.is_playing(rows)]):
            self._end_at(rows, game.observe(game.seats[self.seats[0]].kind, rows))

    @abstractmethod
    def _end_at(self, rows: Indices, last_view: View) -> None: ...

    def _columns(self, rows: Indices, view: View, raw_actions: TensorTree) -> Columns:
        return {
            **under("observation", view.observations),
            **under("mask", self._all_legal | view.masks),
            **under("action", {path: action.numpy() for path, action in raw_actions.items()}),
            "seat": (rows % self._network.seat_count).astype(np.int16),
        }


class RecordingCollector(Collector):
    """The base of collectors that credit each decision with the rewards that follow it. The
    trainer's reply is the number of decisions to collect for the next batch."""

    controllers: Sequence[RecordingController]

    def __init__(self, networks: Networks, context: ActorContext) -> None:
        self.networks, offsets = networks, context.reward_offsets
        self._centring = RewardCentring(offsets, context.slots) if offsets else None
        self._rows = context.slots * len(networks.architecture.seat_names)
        self._decisions_to_send = 1

    def is_full(self) -> bool:
        return sum(each.recorder.closed for each in self.controllers) >= self._decisions_to_send

    def receive(self, reply: int, update: int) -> None:
        self._decisions_to_send = reply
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
            recorder.pass_time(rows.ravel(), 1 / len(game.seats) if game.turn_based else 1)
            if events.cut is not None:
                controller.truncate(rows[events.cut], game)
            if events.timed_out is not None:
                controller.truncate(rows[events.timed_out].ravel(), game)
            recorder.end(rows[events.ended].ravel())

    def _take_decisions(self, flush: bool) -> dict[int, Columns] | None:
        if not (flush or self.is_full()):
            return None
        recorders = enumerate(controller.recorder for controller in self.controllers)
        return {number: rec.take() for number, rec in recorders if rec.closed} or None
