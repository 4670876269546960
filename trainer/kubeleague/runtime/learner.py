"""A learner trains one player, while other threads take in the actors' rollouts."""

import math
import threading
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch

from kubeleague.learning.sample_queue import SampleQueue
from kubeleague.learning.student import Student
from kubeleague.policies.controllers import draw_seed
from kubeleague.policies.weights import Networks
from kubeleague.runtime.coordinator import Coordinator
from kubeleague.runtime.messages import Bundle, Enrolment, PeerLostError, Receipt, Rollout
from kubeleague.runtime.setup import Setup, batch_size
from kubeleague.spec.progress import LearnerProgress

_SAVE_SECONDS = 30
IDLE_SECONDS = 0.2
# An update on a GPU can be quicker than a call to the coordinator.
_LEAST_CHECK_IN_SECONDS = 0.02
# A lone actor sends this many rollouts for a batch, and so hears of new weights as often.
_ROLLOUTS_PER_BATCH = 2


@dataclass(frozen=True)
class Workplace:
    """What the learners of one process share."""

    name: str
    coordinator: Coordinator
    device: torch.device
    changed: threading.Condition
    """Guards all that the threads which serve actors touch."""

    waits_for_room: bool
    """False where one thread does all the work, and waiting would hang."""

    clock: Callable[[], float]


class Learner:
    _student: Student

    def __init__(self, player: str, setup: Setup, workplace: Workplace) -> None:
        self._player, self._setup, self._workplace = player, setup, workplace
        self._coordinator, self._changed = workplace.coordinator, workplace.changed
        self._clock = workplace.clock
        self._ppo = setup.spec.player(player).ppo
        self._random = np.random.default_rng([setup.spec.seed, zlib.crc32(player.encode())])
        self._figures: dict[str, float] = {}
        self._checked_in_at = -math.inf
        self._checked_in_update = 0
        self._queue = SampleQueue()
        self._actors = 1
        self.finished = False
        self.waiting_seconds = 0.0

        enrolment = self._coordinator.enrol(player, workplace.name, setup.revision)
        self._begin(enrolment)
        if not enrolment.bundle:
            self._hand_in(last=False)

    # For actors. Both raise `PeerLostError` at one that knows the player from before a reset.

    def greet(self, incarnation: int) -> tuple[bytes, Receipt]:
        with self._changed:
            self._refuse_other(incarnation)
            return self._weights, self._receipt(self._update)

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

    # For whoever runs it.

    def has_batch(self) -> bool:
        return not self.finished and self._queue.size >= self._batch_size

    def finish(self) -> None:
        """Save, and learn no more."""
        self._hand_in(last=True)
        self.abandon()

    def abandon(self) -> None:
        with self._changed:
            self.finished = True
            self._changed.notify_all()

    def work(self) -> bool:
        """Do one update without waiting. False if there was no batch."""
        with self._changed:
            batch = self._queue.take(self._batch_size) if self.has_batch() else None
            self._changed.notify_all()
        if batch:
            self._figures = self._student.learn(batch, self._steps)
            self._publish()
        has_news = self._update != self._checked_in_update
        pause = _LEAST_CHECK_IN_SECONDS if has_news else IDLE_SECONDS
        if self._clock() - self._checked_in_at >= pause:
            self._check_in()
        return batch is not None

    @property
    def _batch_size(self) -> int:
        return batch_size(self._ppo, self._actors)

    @property
    def _oldest_update(self) -> int:
        return self._update - self._ppo.max_lag

    def _begin(self, enrolment: Enrolment, before: Student | None = None) -> None:
        setup, bundle = self._setup, enrolment.bundle
        if bundle:
            networks = Networks.from_bytes(bundle.weights, setup.trust)
        else:
            networks = Networks(setup.blueprint(self._player), setup.trust, draw_seed(self._random))
        self._student = student = Student(networks, self._ppo, self._workplace.device, self._random)
        if bundle and bundle.training:
            student.restore(bundle.training)
        if before:
            student.updates, student.samples = before.updates, before.samples
        with self._changed:
            self._incarnation, self._steps = enrolment.incarnation, enrolment.steps
            self._queue.take(self._queue.size)
            self._publish()
        self._handed_in_update, self._handed_in_at = self._update, self._clock()

    def _refuse_other(self, incarnation: int) -> None:
        if incarnation != self._incarnation:
            raise PeerLostError(f"{self._player} has begun anew")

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
            waiting_seconds=self.waiting_seconds,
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
            self.finish()
        elif is_due or (directions.wants_new_weights and has_new_weights):
            self._hand_in(last=False)

    def _hand_in(self, *, last: bool) -> None:
        bundle = Bundle(self._weights, self._student.training_state())
        reset = self._coordinator.hand_in(self._player, self._incarnation, bundle, last)
        self._handed_in_update, self._handed_in_at = self._update, self._clock()
        if reset:
            self._begin(reset, before=self._student)
