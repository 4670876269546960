import math

import numpy as np

from kubeleague.algorithms.imitation.trainer import ImitationTrainer
from kubeleague.algorithms.interface import LearnerContext, Metrics, State
from kubeleague.algorithms.replay_trainer import SHARE_TO_REFILL
from kubeleague.data.samples import Samples, length
from kubeleague.games.interface import Array
from kubeleague.networks.weights import Networks
from kubeleague.spec.algorithms.imitation import ImitationSpec

_DEFAULT_SAMPLES = 100_000
_REPLAY_RATIO = 8
# A short run makes at least this many updates, by replaying its samples more often.
_FEWEST_UPDATES = 32
_UPDATES_AHEAD = 2
# A teacher may be slow, and few matches at once let the first ones end early.
_DECISIONS_PER_TICK = 64


class TeacherTrainer(ImitationTrainer):
    """Trains on all of the teacher's decisions so far, at a fixed ratio to the new ones."""

    def __init__(self, networks: Networks, context: LearnerContext, spec: ImitationSpec) -> None:
        super().__init__(networks, context, spec)
        new_samples = min(self._batch_size / _REPLAY_RATIO, self._goal / _FEWEST_UPDATES)
        self._new_per_update, self._unused = math.ceil(new_samples), 0

    @property
    def _goal(self) -> int:
        return self._spec.samples or _DEFAULT_SAMPLES

    def default_reply(self) -> int:
        """Every reply is the number of samples that an actor should collect before it sends."""
        return math.ceil(self._new_per_update / self.context.actors)

    def add(self, batch: Samples) -> int:
        self._counts.arrived += sum(map(length, batch.values()))
        self._keep(batch)
        if self.context.group.size == 1:
            self.receive_counts(np.array([self.counts()]))
        return self.default_reply()

    def has_room(self) -> bool:
        unused = self._unused + self._counts.arrived * self.context.group.size
        return not self.is_ready() or unused < _UPDATES_AHEAD * self._new_per_update

    def counts(self) -> list[int]:
        return self._counts.of_this_shard(self._buffers)

    def receive_counts(self, by_shard: Array) -> None:
        self._unused += self._counts.update(by_shard)
        if not self._has_refilled:
            self._unused = min(self._unused, self._new_per_update)

    def is_ready(self) -> bool:
        return (
            self._unused >= self._new_per_update and self._has_refilled and not self.is_finished()
        )

    def next_batch(self) -> tuple[Samples, Samples]:
        """Copies of a batch and of the held-out samples, since `add` may run during the step."""
        self._unused -= self._new_per_update
        return self._draw(), self._held_out_samples()

    def step(self, batch: tuple[Samples, Samples]) -> Metrics:
        samples, held_out = batch
        return self._train(samples, self._new_per_update) | self._measure(held_out)

    def matches_at_once(self) -> int:
        return math.ceil(_DECISIONS_PER_TICK / self.context.player.decisions_per_step)

    def load_state_dict(self, state: State) -> None:
        super().load_state_dict(state)
        self._unused = 0

    @property
    def _has_refilled(self) -> bool:
        before = min(self.samples, *(buffer.capacity for buffer in self._buffers))
        return bool(self._counts.held.sum() > SHARE_TO_REFILL * before)
