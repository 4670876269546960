import math

import numpy as np

from kubeleague.algorithms.alphazero.update import AlphaZeroUpdate
from kubeleague.algorithms.by_network import mean_metrics, restore_parts, with_parts
from kubeleague.algorithms.interface import LearnerContext, Metrics, State, Trainer
from kubeleague.data.minibatches import upload
from kubeleague.data.replay_buffer import ReplayBuffer
from kubeleague.data.samples import Columns, length
from kubeleague.networks.weights import Networks
from kubeleague.spec.algorithms.alphazero import AlphaZeroSpec

_MINIBATCHES_PER_UPDATE = 16
# Training draws from this share of all samples so far, because early play is soon outdated.
_WINDOW_SHARE, _SMALLEST_WINDOW = 1 / 3, 10_000
# The buffer is not saved. After a restart, training waits until this share of its window is back.
_SHARE_TO_REFILL = 1 / 8
# Running matches hold samples that the learner has not seen. So they start few, and grow in number.
_FEWEST_MATCHES, _SAMPLES_PER_MATCH = 64, 256
_UPDATES_AHEAD = 4
# The samples that actors have not sent when training ends are lost, so they stay below this share.
_MAX_UNSENT = 1 / 8

Samples = dict[int, Columns]
"""Samples, by the number of the network that played them."""


class AlphaZeroTrainer(Trainer):
    """Trains from a replay buffer for each network, at a fixed ratio to the samples that arrive."""

    def __init__(self, networks: Networks, context: LearnerContext, spec: AlphaZeroSpec) -> None:
        networks.set_simulations(spec.simulations)  # The manifest may have been edited.
        super().__init__(networks, context)
        self._spec = spec
        self._by_network = [AlphaZeroUpdate(network, spec, context) for network in networks]
        self._buffers = [ReplayBuffer(spec.buffer_size) for _ in networks]
        self._batch_size = _MINIBATCHES_PER_UPDATE * spec.minibatch_size
        self._new_per_update = self._batch_size / spec.replay_ratio
        self._unused = 0.0
        """The samples that have arrived, less those that updates have been made for."""

    def default_reply(self) -> int:
        """Every reply is the number of samples that an actor should collect before it sends."""
        unsent = min(self._new_per_update, 1 + _MAX_UNSENT * self.samples)
        return math.ceil(unsent / self.context.actors)

    def add(self, batch: Samples) -> int:
        for network, samples in batch.items():
            self._buffers[network].add(samples)
            self._unused += length(samples)
            self.samples += length(samples)
        return self.default_reply()

    def has_room(self) -> bool:
        return not self.is_ready() or self._unused < _UPDATES_AHEAD * self._new_per_update

    def is_ready(self) -> bool:
        held = sum(map(len, self._buffers))
        return self._unused >= self._new_per_update and held >= _SHARE_TO_REFILL * self._window

    def next_batch(self) -> Samples:
        self._unused -= self._new_per_update
        added, batch = sum(buffer.added for buffer in self._buffers), {}
        for network, buffer in enumerate(self._buffers):
            if share := buffer.added / added:
                count, newest = math.ceil(share * self._batch_size), math.ceil(share * self._window)
                batch[network] = buffer.draw(count, newest, self.context.random)
        return batch

    def last_batch(self) -> Samples | None:
        """A run that was too short for any update gets one."""
        return self.next_batch() if self._unused > 0 and not self.updates else None

    def step(self, batch: Samples) -> Metrics:
        means = mean_metrics(
            (self._update(n, columns), length(columns)) for n, columns in batch.items()
        )
        size = sum(map(length, batch.values()))
        self.updates += 1
        replay_size = min(self._window, sum(map(len, self._buffers)))
        return {**means, "batch_size": size, "replay_size": replay_size}

    def matches_at_once(self) -> int:
        return max(_FEWEST_MATCHES, min(self.samples, self._spec.buffer_size) // _SAMPLES_PER_MATCH)

    def state_dict(self) -> State:
        return with_parts(super().state_dict(), self._by_network)

    def load_state_dict(self, state: State) -> None:
        super().load_state_dict(state)
        restore_parts(state, self._by_network)

    @property
    def _window(self) -> int:
        """How many of the newest samples training draws from."""
        capacity = min(buffer.capacity for buffer in self._buffers)
        return min(max(_SMALLEST_WINDOW, int(_WINDOW_SHARE * self.samples)), capacity)

    def _update(self, network: int, columns: Columns) -> Metrics:
        samples = upload(self._with_symmetries(columns), self.context.device)
        return self._by_network[network].run(samples, self.samples)

    def _with_symmetries(self, columns: Columns) -> Columns:
        """Applies one of the game's symmetries, or none, to each sample."""
        symmetries = self.context.player.symmetries
        drawn = self.context.random.integers(-1, len(symmetries), size=length(columns))
        for number, orders in enumerate(symmetries):
            rows = np.flatnonzero(drawn == number)
            for name, order in zip(("observation/", "policy"), orders, strict=True):
                flat = columns[name].reshape(len(drawn), -1)
                flat[rows] = flat[rows][:, order]
        return columns
