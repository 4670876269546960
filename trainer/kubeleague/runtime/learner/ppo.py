"""The learner of a PPO player: it queues the actors' rollouts, and learns from each batch."""

import logging
import math
from dataclasses import replace

from kubeleague.algorithms.ppo.defaults import entropy_target
from kubeleague.algorithms.ppo.trainer import DivergedError, PpoTrainer
from kubeleague.data.sample_queue import SampleQueue
from kubeleague.data.samples import Columns
from kubeleague.networks.weights import Networks
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.learner.device import choose_device
from kubeleague.runtime.learner.learner import Learner, WorkerResources
from kubeleague.runtime.messages import Receipt, Rollout

# Each actor sends this many rollouts for a batch, and so hears of new weights as often.
_ROLLOUTS_PER_BATCH = 2
# What the actors have not sent when training ends is lost, so it stays below this share of all
# samples even if a batch is larger than that.
_MOST_UNSENT, _ALWAYS_UNSENT = 1 / 8, 2048
# A last batch below this share of all samples would add more noise than it is worth.
_SMALLEST_LAST_BATCH = 0.02

_log = logging.getLogger(__name__)


class PpoLearner(Learner):
    _student: PpoTrainer

    def __init__(self, player: str, config: LeagueConfig, resources: WorkerResources) -> None:
        self._ppo, self._queue = config.spec.player(player).ppo, SampleQueue()
        self._schedule = config.batch_schedules[player]
        self._device = choose_device(config.spec.learners, in_pod=resources.is_pod)
        super().__init__(player, config, resources)

    def submit(self, incarnation: int, rollouts: list[Rollout], known_update: int) -> Receipt:
        """Returns when the queue has room again, which holds the actors to the learner's pace."""
        with self._changed:
            self._refuse_other(incarnation)
            for rollout in rollouts:
                self._queue.put(rollout.network, rollout.columns, self._oldest_update)
            self._changed.notify_all()
            if self._resources.waits_for_room:
                self._changed.wait_for(lambda: not self.has_batch())
            self._refuse_other(incarnation)
            return self._receipt(known_update)

    def has_batch(self) -> bool:
        return not self.finished and self._queue.size >= self._batch_size

    def _new_student(self, networks: Networks, is_untrained: bool) -> PpoTrainer:
        schedule = replace(self._schedule, ppo=self._ppo.tuned(self._tuned))
        spec, has_winner = self._config.spec, self._config.game.has_winner
        target = entropy_target(spec, schedule.ppo, schedule.defaults, has_winner)
        return PpoTrainer(networks, schedule, target, self._device, self._random)

    def _learn(self) -> bool:
        with self._changed:
            batch = self._queue.take(self._batch_size) if self.has_batch() else None
            self._changed.notify_all()
        if batch:
            self._learn_from(batch)
        return batch is not None

    def _learn_the_rest(self) -> bool:
        with self._changed:
            is_enough = self._queue.size > _SMALLEST_LAST_BATCH * self._student.samples
            batch = self._queue.take(self._queue.size) if is_enough else None
        if batch:
            self._learn_from(batch)
        return batch is not None

    def _learn_from(self, batch: dict[int, Columns]) -> None:
        self._resources.timer.charge("transfer")
        try:
            with self._watch:
                self._figures = self._student.learn(batch, self._steps, self._watch.restart)
        except DivergedError as error:
            self._copy_a_sound_member(error)
        self._resources.timer.charge("learning")
        self._publish()
        with self._changed:
            self._queue.drop_stale(self._oldest_update)
            self._changed.notify_all()

    def _copy_a_sound_member(self, error: DivergedError) -> None:
        registration = self._coordinator.replace_diverged(self._player, self._incarnation)
        if registration is None:
            raise DivergedError(f"{self._player}: {error}") from None
        _log.warning("%s has diverged, and goes on from another member.", self._player)
        self._begin(registration, before=self._student)

    def _drop_pending(self) -> None:
        self._queue.take(self._queue.size)

    @property
    def _dropped_samples(self) -> int:
        return self._queue.dropped

    @property
    def _batch_size(self) -> int:
        return self._schedule.batch_size(self._student.samples)

    @property
    def _oldest_update(self) -> int:
        return self._update - self._ppo.max_lag

    def _receipt(self, known_update: int) -> Receipt:
        received = self._student.samples + self._queue.size
        unsent = max(_ALWAYS_UNSENT, _MOST_UNSENT * received)
        rollout_size = math.ceil(min(self._batch_size / _ROLLOUTS_PER_BATCH, unsent) / self._actors)
        return replace(super()._receipt(known_update), rollout_size=rollout_size, tuned=self._tuned)
