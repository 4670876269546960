import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Protocol

from kubeleague.algorithms.by_network import SavedPart, mean_metrics, restore_parts, with_parts
from kubeleague.algorithms.interface import LearnerContext, Metrics, State, Trainer
from kubeleague.data.samples import Columns, Samples, length
from kubeleague.networks.weights import Networks

MINIBATCHES_PER_UPDATE = 16
SHARE_TO_REFILL = 1 / 8
"""A buffer is not saved. After a restart, training waits until this share of it is back."""

_UPDATES_AHEAD = 4
# The samples that actors have not sent when training ends are lost, so they stay below this share.
_MAX_UNSENT = 1 / 8


class Buffer(Protocol):
    """A replay buffer, whose length is the number of samples that it can draw from."""

    added: int

    def __len__(self) -> int: ...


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

        self._samples_at_reset = 0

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
        return not self.is_ready() or self._unused < _UPDATES_AHEAD * self._new_per_update

    def is_ready(self) -> bool:
        is_due = self._unused >= self._new_per_update
        return is_due and self._held >= max(1, self._samples_to_start())

    def next_batch(self) -> Samples:
        self._unused -= self._new_per_update
        added = {number: buffer.added for number, buffer in enumerate(self._buffers) if len(buffer)}
        return {n: self._draw(n, count / sum(added.values())) for n, count in added.items()}

    def last_batch(self) -> Samples | None:
        """A run that was too short for any update gets one."""
        return self.next_batch() if self._held and not self.updates else None

    def step(self, batch: Samples) -> Metrics:
        means = mean_metrics((self._update(n, part), length(part)) for n, part in batch.items())
        self.updates += 1
        return {**means, "batch_size": sum(map(length, batch.values())), "replay_size": self._held}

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
        self._samples_at_reset = state.metadata.get("samples_at_reset", 0)
        restore_parts(state, self._by_network)

    @property
    def _samples_since_reset(self) -> int:
        return self.samples - self._samples_at_reset

    @property
    def _held(self) -> int:
        return sum(map(len, self._buffers))

    def _count_new(self, samples: int) -> None:
        self._unused += samples
        self.samples += samples
        if self._held < self._samples_to_start():  # Catching up on a refill would stop the actors.
            self._unused = min(self._unused, self._new_per_update)
