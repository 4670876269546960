"""A learner trains one player, while other threads take in the actors' rollouts."""

import math
import threading
import time
import zlib
from collections.abc import Callable

import numpy as np

from kubeleague.learning.device import choose_device
from kubeleague.learning.sample_queue import SampleQueue
from kubeleague.learning.student import Student
from kubeleague.policies.controllers import draw_seed
from kubeleague.policies.weights import Networks
from kubeleague.runtime.coordinator import Coordinator
from kubeleague.runtime.messages import Bundle, Receipt, Rollout
from kubeleague.runtime.setup import batch_size
from kubeleague.spec.progress import LearnerProgress

_SAVE_SECONDS = 30
_IDLE_CHECK_IN_SECONDS = 0.2
# An update on a GPU can be quicker than a call to the coordinator.
_LEAST_CHECK_IN_SECONDS = 0.02
# A lone actor sends this many rollouts for a batch, and so hears of new weights as often.
_ROLLOUTS_PER_BATCH = 2


class Learner:
    def __init__(
        self,
        name: str,
        player: str,
        coordinator: Coordinator,
        *,
        in_pod: bool = False,
        waits_for_room: bool = True,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`waits_for_room` is false where one thread does all the work, and waiting would hang."""
        self._player, self._coordinator, self._clock = player, coordinator, clock
        self._waits_for_room = waits_for_room
        setup = coordinator.setup()
        self._ppo = setup.spec.player(player).ppo
        device = choose_device(setup.spec.learners, in_pod=in_pod)
        random = np.random.default_rng([setup.spec.seed, zlib.crc32(player.encode())])
        self._figures: dict[str, float] = {}
        self._checked_in_at = -math.inf
        self._checked_in_update = 0
        self.finished = False
        self._steps = 0

        # Shared with the threads that serve actors.
        self._changed = threading.Condition()
        self._queue = SampleQueue()
        self._actors = 1

        enrolment = coordinator.enrol(player, name)
        self._incarnation = enrolment.incarnation
        if enrolment.bundle:
            networks = Networks.from_bytes(enrolment.bundle.weights, setup.trust)
        else:
            networks = Networks(setup.blueprint(player), setup.trust, draw_seed(random))
        self._student = Student(networks, self._ppo, device, random)
        if enrolment.bundle:
            self._student.restore(enrolment.bundle.training)
        self._publish()
        self._handed_in_update, self._handed_in_at = self._update, clock()
        if not enrolment.bundle:
            self._hand_in(last=False)

    # For actors.

    def greet(self) -> tuple[bytes, Receipt]:
        with self._changed:
            return self._weights, self._receipt(self._update)

    def submit(self, rollouts: list[Rollout], known_update: int) -> Receipt:
        """Returns when the queue has room again, which holds the actors to the learner's pace."""
        with self._changed:
            for rollout in rollouts:
                self._queue.put(rollout.network, rollout.columns, self._oldest_update)
            self._changed.notify_all()
            if self._waits_for_room:
                self._changed.wait_for(lambda: self.finished or not self._has_batch())
            return self._receipt(known_update)

    # For whoever runs it.

    def run(self, stop: threading.Event) -> None:
        while not self.finished:
            if stop.is_set():
                self._finish()
            elif not self.work():
                with self._changed:
                    self._changed.wait_for(self._has_batch, _IDLE_CHECK_IN_SECONDS)

    def work(self) -> bool:
        """Do one update without waiting. False if there was no batch."""
        with self._changed:
            batch = self._queue.take(self._batch_size) if self._has_batch() else None
            self._changed.notify_all()
        if batch:
            self._figures = self._student.learn(batch, self._steps)
            self._publish()
        has_news = self._update != self._checked_in_update
        pause = _LEAST_CHECK_IN_SECONDS if has_news else _IDLE_CHECK_IN_SECONDS
        if self._clock() - self._checked_in_at >= pause:
            self._check_in()
        return batch is not None

    @property
    def _batch_size(self) -> int:
        return batch_size(self._ppo, self._actors)

    @property
    def _oldest_update(self) -> int:
        return self._update - self._ppo.max_lag

    def _has_batch(self) -> bool:
        return self._queue.size >= self._batch_size

    def _receipt(self, known_update: int) -> Receipt:
        weights = None if known_update == self._update else self._weights
        # A rollout's end cuts its advantage traces, so many actors on a fixed batch spend up to
        # half of the allowed lag on keeping their rollouts long.
        share = self._batch_size / self._actors * max(1, self._ppo.max_lag / 2)
        rollout_size = math.ceil(min(share, batch_size(self._ppo, 1)) / _ROLLOUTS_PER_BATCH)
        return Receipt(self._update, weights, rollout_size)

    def _publish(self) -> None:
        weights = self._student.weights()
        with self._changed:
            self._weights, self._update = weights, self._student.updates
            self._queue.drop_stale(self._oldest_update)
            self._changed.notify_all()

    def _check_in(self) -> None:
        progress = LearnerProgress(
            player=self._player,
            updates=self._update,
            samples=self._student.samples,
            dropped_samples=self._queue.dropped,
            figures=self._figures,
        )
        directions = self._coordinator.check_in(self._incarnation, progress)
        self._checked_in_at, self._checked_in_update = self._clock(), self._update
        with self._changed:
            self._actors = directions.actors
        self._steps = directions.steps
        has_new_weights = self._update != self._handed_in_update
        is_due = self._clock() - self._handed_in_at >= _SAVE_SECONDS
        if directions.stop:
            self._finish()
        elif is_due or (directions.wants_new_weights and has_new_weights):
            self._hand_in(last=False)

    def _finish(self) -> None:
        self._hand_in(last=True)
        with self._changed:
            self.finished = True
            self._changed.notify_all()

    def _hand_in(self, *, last: bool) -> None:
        bundle = Bundle(self._weights, self._student.training_state())
        self._coordinator.hand_in(self._player, self._incarnation, bundle, last)
        self._handed_in_update, self._handed_in_at = self._update, self._clock()
