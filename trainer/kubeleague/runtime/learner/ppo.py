"""The learner of a PPO player: it queues the actors' rollouts, and learns from each batch."""

import math
from dataclasses import replace

from kubeleague.learning.device import choose_device
from kubeleague.learning.sample_queue import SampleQueue
from kubeleague.learning.student import Student
from kubeleague.policies.weights import Networks
from kubeleague.runtime.learner.learner import Learner, Workplace
from kubeleague.runtime.messages import Receipt, Rollout
from kubeleague.runtime.setup import Setup, batch_size

# A lone actor sends this many rollouts for a batch, and so hears of new weights as often.
_ROLLOUTS_PER_BATCH = 2


class PpoLearner(Learner):
    _student: Student

    def __init__(self, player: str, setup: Setup, workplace: Workplace) -> None:
        self._ppo, self._queue = setup.spec.player(player).ppo, SampleQueue()
        self._device = choose_device(setup.spec.learners, in_pod=workplace.is_pod)
        super().__init__(player, setup, workplace)

    def submit(self, incarnation: int, rollouts: list[Rollout], known_update: int) -> Receipt:
        """Returns when the queue has room again, which holds the actors to the learner's pace."""
        with self._changed:
            self._refuse_other(incarnation)
            for rollout in rollouts:
                self._queue.put(rollout.network, rollout.columns, self._oldest_update)
            self._changed.notify_all()
            if self._workplace.waits_for_room:
                self._changed.wait_for(lambda: not self.has_batch())
            self._refuse_other(incarnation)
            return self._receipt(known_update)

    def has_batch(self) -> bool:
        return not self.finished and self._queue.size >= self._batch_size

    def _new_student(self, networks: Networks, is_untrained: bool) -> Student:
        return Student(networks, self._ppo.tuned(self._tuned), self._device, self._random)

    def _learn(self) -> bool:
        with self._changed:
            batch = self._queue.take(self._batch_size) if self.has_batch() else None
            self._changed.notify_all()
        if batch:
            self._workplace.timesheet.book("transfer")
            self._figures = self._student.learn(batch, self._steps)
            self._workplace.timesheet.book("learning")
            self._publish()
            with self._changed:
                self._queue.drop_stale(self._oldest_update)
                self._changed.notify_all()
        return batch is not None

    def _drop_pending(self) -> None:
        self._queue.take(self._queue.size)

    @property
    def _dropped_samples(self) -> int:
        return self._queue.dropped

    @property
    def _batch_size(self) -> int:
        return batch_size(self._ppo, self._actors)

    @property
    def _oldest_update(self) -> int:
        return self._update - self._ppo.max_lag

    def _receipt(self, known_update: int) -> Receipt:
        # A rollout's end cuts its advantage traces, so many actors on a fixed batch spend up to
        # half of the allowed lag on keeping their rollouts long.
        share = self._batch_size / self._actors * max(1, self._ppo.max_lag / 2)
        rollout_size = math.ceil(min(share, batch_size(self._ppo, 1)) / _ROLLOUTS_PER_BATCH)
        return replace(super()._receipt(known_update), rollout_size=rollout_size, tuned=self._tuned)
