import math
from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from kubeleague.algorithms.buffer_counts import Buffer, BufferCounts
from kubeleague.algorithms.by_network import SavedPart, mean_metrics, restore_parts, with_parts
from kubeleague.algorithms.interface import LearnerContext, Metrics, State, Trainer
from kubeleague.data.rebalancing import rebalanced
from kubeleague.data.samples import Columns, Samples, length
from kubeleague.games.interface import Array
from kubeleague.networks.weights import Networks

MINIBATCHES_PER_UPDATE = 16
SHARE_TO_REFILL = 1 / 8
"""A buffer is not saved. After a restart, training waits until this share of it is back."""

_UPDATES_AHEAD = 4
# The samples that actors have not sent when training ends are lost, so they stay below this share.
_MAX_UNSENT = 1 / 8


class ReplayTrainer(Trainer):
    """The base of trainers with a replay buffer for each network. It makes updates at a fixed ratio
    to the samples that arrive, and so holds back actors that are ahead of it."""

    _buffers: Sequence[Buffer]
    _by_network: Sequence[SavedPart]

    def __init__(
        self, networks: Networks, context: LearnerContext, minibatch_size: int, replay_ratio: float
    ) -> None:
        super().__init__(networks, context)
        self._batch_size = MINIBATCHES_PER_UPDATE * minibatch_size
        self._new_per_update = self._batch_size / replay_ratio
        self._unused = 0.0
        """The samples that have arrived, less those that updates have been made for."""

        self._counts, self._samples_at_reset = BufferCounts(), 0

    @abstractmethod
    def _samples_to_start(self) -> float:
        """How many samples the buffers must hold for an update."""

    @abstractmethod
    def _draw(self, network: int, share: float) -> Columns:
        """Draws one network's `share` of a batch."""

    @abstractmethod
    def _update(self, network: int, columns: Columns) -> Metrics: ...

    def default_reply(self) -> int:
        """Every reply is the number of samples that an actor should collect before it sends."""
        unsent = min(self._new_per_update, 1 + _MAX_UNSENT * self.samples)
        return math.ceil(unsent / self.context.actors)

    def has_room(self) -> bool:
        unused = self._unused + self._counts.arrived * self.context.group.size
        return not self.is_ready() or unused < _UPDATES_AHEAD * self._new_per_update

    def counts(self) -> list[int]:
        return self._counts.of_this_shard(self._buffers)

    def receive_counts(self, by_shard: Array) -> None:
        samples = self._counts.update(by_shard)
        self._unused += samples
        self.samples += samples
        if self._held < self._samples_to_start():  # Catching up on a refill would stop the actors.
            self._unused = min(self._unused, self._new_per_update)

    def is_ready(self) -> bool:
        is_due = self._unused >= self._new_per_update
        return is_due and self._held >= max(1, self._samples_to_start())

    def next_batch(self) -> Samples:
        self._unused -= self._new_per_update
        shares = self._counts.shares(self.context.group.rank)
        return {number: self._draw(number, share) for number, share in shares.items()}

    def last_batch(self) -> Samples | None:
        """A run that was too short for any update gets one."""
        return self.next_batch() if self._held and not self.updates else None

    def step(self, batch: Samples) -> Metrics:
        group = self.context.group
        batch = rebalanced(batch, len(self._buffers), group, may_drop=True)
        means = mean_metrics((self._update(n, part), length(part)) for n, part in batch.items())
        self.updates += 1
        size = group.size * sum(map(length, batch.values()))
        return {**means, "batch_size": size, "replay_size": self._held}

    def continue_from(self, previous: Trainer, *, is_copy: bool) -> None:
        """A copy keeps the buffers. A reset is meant to forget, so it starts like a new player."""
        super().continue_from(previous, is_copy=is_copy)
        self._samples_at_reset = self.samples
        if is_copy and isinstance(previous, ReplayTrainer):
            self._buffers, self._samples_at_reset = previous._buffers, previous._samples_at_reset

    def state_dict(self) -> State:
        state = super().state_dict()
        state.metadata["samples_at_reset"] = self._samples_at_reset
        return with_parts(state, self._by_network)

    def load_state_dict(self, state: State) -> None:
        super().load_state_dict(state)
        self._samples_at_reset, self._unused = state.metadata.get("samples_at_reset", 0), 0
        restore_parts(state, self._by_network)

    @property
    def _samples_since_reset(self) -> int:
        return self.samples - self._samples_at_reset

    @property
    def _held(self) -> int:
        return int(self._counts.held.sum())

    def _count_new(self, samples: int) -> None:
        self._counts.arrived += samples
        if self.context.group.size == 1:
            self.receive_counts(np.array([self.counts()]))
