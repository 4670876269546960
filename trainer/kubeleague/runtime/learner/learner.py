"""A learner trains one player, while other threads serve the actors."""

import math
import threading
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kubeleague.algorithms.cmaes.strategy import CmaesStrategy
from kubeleague.algorithms.ppo.trainer import PpoTrainer
from kubeleague.networks.weights import Networks
from kubeleague.players.controller import draw_seed
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.messages import CheckpointData, PeerLostError, Receipt, Registration
from kubeleague.runtime.stalls import StallWatch
from kubeleague.runtime.telemetry.activity_timer import ActivityTimer
from kubeleague.spec.wire.progress import LearnerProgress

_SAVE_SECONDS = 30
IDLE_SECONDS = 0.2
# An update on a GPU can be quicker than a call to the coordinator.
_LEAST_REPORT_SECONDS = 0.02


@dataclass(frozen=True)
class WorkerResources:
    """What the learners of one process share."""

    name: str
    coordinator: Coordinator
    is_pod: bool
    changed: threading.Condition
    """Guards all that the threads which serve actors touch."""

    waits_for_room: bool
    """False where one thread does all the work, and waiting would hang."""

    clock: Callable[[], float]
    timer: ActivityTimer


class Learner(ABC):
    """What PPO and CMA-ES have in common: enrolling, checking in and saving."""

    _student: PpoTrainer | CmaesStrategy

    def __init__(self, player: str, config: LeagueConfig, resources: WorkerResources) -> None:
        self._player, self._config, self._resources = player, config, resources
        self._coordinator, self._changed = resources.coordinator, resources.changed
        self._clock = resources.clock
        self._watch = StallWatch.of_learner(player, config.spec.learners.stall_seconds)
        self._random = np.random.default_rng([config.spec.seed, zlib.crc32(player.encode())])
        self._figures: dict[str, float] = {}
        self._reported_at = -math.inf
        self._reported_update = 0
        self._actors = 1
        self.finished = False

        registration = self._coordinator.register(player, resources.name, config.revision)
        self._begin(registration)
        if not registration.bundle:
            self._save_checkpoint(last=False)

    def connect(self, incarnation: int) -> tuple[bytes, Receipt]:
        """Any call raises `PeerLostError` at an actor that knows the player from before a reset."""
        with self._changed:
            self._refuse_other(incarnation)
            return self._weights, self._receipt(self._update)

    @abstractmethod
    def has_batch(self) -> bool:
        """Whether `work` has something to do."""

    def finish(self) -> None:
        """Save, and learn no more."""
        self._save_checkpoint(last=True)
        self.abandon()

    def abandon(self) -> None:
        with self._changed:
            self.finished = True
            self._changed.notify_all()

    def work(self) -> bool:
        """Do one update without waiting. False if there was none to do."""
        has_learnt = self._learn()
        has_news = self._update != self._reported_update
        pause = _LEAST_REPORT_SECONDS if has_news else IDLE_SECONDS
        if self._clock() - self._reported_at >= pause:
            self._report_progress()
        self._resources.timer.charge("transfer")
        return has_learnt

    @abstractmethod
    def _new_student(
        self, networks: Networks, is_untrained: bool
    ) -> PpoTrainer | CmaesStrategy: ...

    @abstractmethod
    def _learn(self) -> bool: ...

    def _learn_the_rest(self) -> bool:
        """Training is ending, so use what has not filled a batch. False if there was no update."""
        return False

    @abstractmethod
    def _drop_pending(self) -> None:
        """What the actors have sent was played before a reset."""

    @property
    def _dropped_samples(self) -> int:
        return 0

    def _begin(
        self, registration: Registration, before: PpoTrainer | CmaesStrategy | None = None
    ) -> None:
        config, bundle, self._tuned = self._config, registration.bundle, registration.tuned
        with self._watch.building():
            if bundle:
                networks = Networks.from_bytes(bundle.weights, config.trust)
            else:
                architecture = config.architecture(self._player)
                networks = Networks(architecture, config.trust, draw_seed(self._random))
            self._student = student = self._new_student(networks, is_untrained=not bundle)
            if bundle and bundle.training:
                student.restore(bundle.training)
        if before:
            student.updates, student.samples = before.updates, before.samples
        with self._changed:
            self._incarnation, self._steps = registration.incarnation, registration.steps
            self._drop_pending()
            self._publish()
        self._saved_update, self._saved_at = self._update, self._clock()

    def _refuse_other(self, incarnation: int) -> None:
        if incarnation != self._incarnation:
            raise PeerLostError(f"{self._player} has begun anew")

    def _receipt(self, known_update: int) -> Receipt:
        return Receipt(self._update, None if known_update == self._update else self._weights)

    def _publish(self) -> None:
        with self._watch:
            weights = self._student.weights()
        with self._changed:
            self._weights, self._update = weights, self._student.updates
            self._changed.notify_all()

    def _progress(self) -> LearnerProgress:
        return LearnerProgress(
            player=self._player,
            updates=self._update,
            samples=self._student.samples,
            dropped_samples=self._dropped_samples,
            process=self._resources.name,
            seconds=dict(self._resources.timer.seconds),
            figures=self._figures,
        )

    def _report_progress(self) -> None:
        directions = self._coordinator.report_progress(self._incarnation, self._progress())
        self._reported_at, self._reported_update = self._clock(), self._update
        with self._changed:
            self._actors = directions.actors
        self._steps = directions.steps
        has_new_weights = self._update != self._saved_update
        is_due = self._clock() - self._saved_at >= _SAVE_SECONDS
        if directions.stop:
            if self._learn_the_rest():
                self._coordinator.report_progress(self._incarnation, self._progress())
            self.finish()
        elif is_due or (directions.wants_new_weights and has_new_weights):
            self._save_checkpoint(last=False)

    def _save_checkpoint(self, *, last: bool) -> None:
        bundle = CheckpointData(
            self._weights, self._student.training_state(), self._student.best_weights()
        )
        reset = self._coordinator.save_checkpoint(self._player, self._incarnation, bundle, last)
        self._saved_update, self._saved_at = self._update, self._clock()
        if reset:
            self._begin(reset, before=self._student)
