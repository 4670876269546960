import math

import numpy as np

from kubeleague.algorithms.alphazero.update import AlphaZeroUpdate
from kubeleague.algorithms.interface import LearnerContext, Metrics
from kubeleague.algorithms.replay_trainer import SHARE_TO_REFILL, ReplayTrainer
from kubeleague.data.replay_buffer import ReplayBuffer
from kubeleague.data.samples import Columns, Samples, length
from kubeleague.networks.transfer import as_tensors
from kubeleague.networks.weights import Networks
from kubeleague.spec.algorithms.alphazero import AlphaZeroSpec

# Training draws from this share of all samples so far, because early play is soon outdated.
_WINDOW_SHARE, _SMALLEST_WINDOW = 1 / 3, 10_000
# Running matches hold samples that the learner has not seen. So they start few, and grow in number.
_FEWEST_MATCHES, _SAMPLES_PER_MATCH = 64, 256


class AlphaZeroTrainer(ReplayTrainer):
    """Trains on the newest searched positions, under the game's symmetries."""

    _buffers: list[ReplayBuffer]
    _by_network: list[AlphaZeroUpdate]

    def __init__(self, networks: Networks, context: LearnerContext, spec: AlphaZeroSpec) -> None:
        networks.set_simulations(spec.simulations)  # The manifest may have been edited.
        super().__init__(networks, context, spec.minibatch_size, spec.replay_ratio)
        self._spec = spec
        self._by_network = [AlphaZeroUpdate(network, spec, context) for network in networks]
        capacity = math.ceil(spec.buffer_size / context.shards)
        self._buffers = [ReplayBuffer(capacity) for _ in networks]

    def add(self, batch: Samples) -> int:
        for network, samples in batch.items():
            self._buffers[network].add(samples)
            self._count_new(length(samples))
        return self.default_reply()

    def step(self, batch: Samples) -> Metrics:
        return super().step(batch) | {"replay_size": min(self._window, self._held)}

    def matches_at_once(self) -> int:
        samples = min(self._samples_since_reset, self._spec.buffer_size)
        return max(_FEWEST_MATCHES, samples // _SAMPLES_PER_MATCH)

    @property
    def _window(self) -> int:
        """How many of the newest samples training draws from."""
        wanted = max(_SMALLEST_WINDOW, int(_WINDOW_SHARE * self._samples_since_reset))
        return min(wanted, self.context.shards * self._capacity)

    @property
    def _capacity(self) -> int:
        return min(buffer.capacity for buffer in self._buffers)

    def _samples_to_start(self) -> float:
        """At most one shard's capacity, since the others may have no actor."""
        return min(SHARE_TO_REFILL * self._window, self._capacity)

    def _draw(self, network: int, share: float) -> Columns:
        count, newest = math.ceil(share * self._batch_size), math.ceil(share * self._window)
        return self._buffers[network].draw(count, newest, self.context.random)

    def _update(self, network: int, columns: Columns) -> Metrics:
        samples = as_tensors(self._with_symmetries(columns), self.context.device)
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
