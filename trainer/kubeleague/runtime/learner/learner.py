"""One player's learner."""

import logging
import math
import zlib

import numpy as np

from kubeleague.algorithms.by_network import mean_metrics
from kubeleague.algorithms.interface import Batch, Metrics
from kubeleague.errors import KubeLeagueError
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.learner.trainer_host import TrainerHost, WorkerResources
from kubeleague.runtime.messages import LearnerOrders
from kubeleague.spec.wire.progress import LearnerProgress

_SAVE_SECONDS = 30
IDLE_SECONDS = 0.2
# An update on a GPU can be quicker than a call to the coordinator.
_MIN_REPORT_SECONDS = 0.02

_log = logging.getLogger(__name__)


class DivergedError(KubeLeagueError):
    """An update has left weights that are not finite."""


class Learner:
    """Runs one player's trainer: makes its updates, reports them and saves.

    With shards, each has a `Learner` for the player, and they all do the same work at once. The
    first of the group is the *leader*. It alone reports and saves, and it passes on the orders.
    """

    def __init__(self, player: str, config: LeagueConfig, resources: WorkerResources) -> None:
        config.algorithm(player).check(config.architecture(player))
        self.host = TrainerHost(player, config, resources)
        self._player, self._config, self._clock = player, config, resources.clock
        self._coordinator, self._changed = resources.coordinator, resources.changed
        self._shard, self._group = resources.shard, resources.shard.group
        self._metrics: Metrics = {}
        self._reported_at = -math.inf
        self._reported_update = self._dropped_samples = self._checksum = 0
        self._is_leader = False

    def synchronize(self) -> None:
        """Gives all shards of a new group the leader's state. This comes before any `work`."""
        if self._group.rank == 0 and not (self._is_leader or self.host.is_closed):
            self._become_leader()
        if self._group.stack([self.host.is_closed]).any():  # None closes before the last save.
            self.finish()
        elif self._group.size > 1:
            self._copy_leader()

    def work(self) -> bool:
        """Does one step of the trainer without waiting. False if there was none to do."""
        with self._changed:
            self._exchange_counts()
            (is_ready,) = self._from_leader(self.host.trainer.is_ready())
            batch = self.host.trainer.next_batch() if is_ready else None
            self._changed.notify_all()
        if is_ready:
            self._step(batch)
        self._follow_orders()
        self._shard.charge("transfer", waited_as="synchronizing" if is_ready else "waiting")
        return bool(is_ready)

    def finish(self) -> None:
        """Stops training. The leader saves a last checkpoint first."""
        if self._is_leader and not self.host.is_closed:
            self._save_checkpoint(last=True)
        self.host.close()

    def _become_leader(self) -> None:
        """A shard that has been training keeps its state, which is newer than any checkpoint."""
        host, name = self.host, self._shard.progress.name
        held = host.incarnation if host.is_training and host.trainer.networks.is_finite() else 0
        registration = self._coordinator.register(self._player, name, self._config.revision, held)
        if held >= registration.continues_since:
            host.adopt(registration)
        else:
            host.start_from(registration)
        self._is_leader = True
        self._note_save()
        if not registration.checkpoint:
            self._save_checkpoint(last=False)

    def _copy_leader(self, *, is_copy: bool = False) -> None:
        """The leader saves, and every shard loads that. `is_copy` says that the player has just
        copied another member of its population, and so keeps its replay buffers."""
        host, self._checksum = self.host, 0
        if self._is_leader:
            if host.trainer.networks.is_finite():
                host.publish()  # It may have been interrupted within an update.
            while self._save_checkpoint(last=False):  # A save may bring a reset, to be saved too.
                pass
        self._wait_for_all_shards()
        registration = self._coordinator.registration(self._player)
        if host.incarnation >= registration.continues_since:
            host.load(registration)
        else:
            host.start_from(registration, continues=is_copy)
        if not self._is_leader:
            host.reseed(self._group.rank)
        context = host.trainer.context
        context.actors, context.steps = self._from_leader(context.actors, context.steps)

    def _from_leader(self, *numbers: int) -> list[int]:
        return [int(number) for number in self._group.broadcast(np.array(numbers, np.int64))]

    def _wait_for_all_shards(self) -> None:
        self._group.stack([0])

    def _exchange_counts(self) -> None:
        """The caller holds the lock, so the counts stay true until the batch is taken."""
        trainer, counts = self.host.trainer, self.host.trainer.counts()
        by_shard = self._group.stack([trainer.dropped_samples, self._checksum, *counts])
        self._dropped_samples += int(by_shard[:, 0].sum())
        if (by_shard[:, 1] != self._checksum).any():
            self._shard.progress.mismatches += 1
        trainer.dropped_samples = self._checksum = 0
        trainer.receive_counts(by_shard[:, 2:])

    def _step(self, batch: Batch) -> None:
        self._shard.charge("transfer")
        with self.host.watch:
            metrics = self.host.trainer.step(batch)
        self._shard.charge("learning")
        if metrics is None:
            return
        if self.host.trainer.networks.is_finite():
            self._metrics = self._mean_over_shards(metrics)
            self.host.publish()
            self._checksum = zlib.crc32(self.host.weights) if self._group.size > 1 else 0
            self._shard.note_update()
        elif self._is_leader:
            self._replace_diverged()

    def _mean_over_shards(self, metrics: Metrics) -> Metrics:
        if self._group.size == 1:
            return metrics
        parts = self._group.all_gather({name: np.array([metrics[name]]) for name in metrics})
        return mean_metrics(({name: part[name].item() for name in part}, 1) for part in parts)

    def _replace_diverged(self) -> None:
        host, player = self.host, self._config.spec.player(self._player)
        if registration := self._coordinator.replace_diverged(self._player, host.incarnation):
            _log.warning("%s has diverged, and goes on from another member.", self._player)
            host.start_from(registration, continues=True)
            self._note_save()
            return
        settings = (host.is_cloning and player.imitation) or player.algorithm_settings
        raise DivergedError(
            f"{self._player}: training has diverged in update {host.trainer.updates}: "
            + settings.advise("divergence")
        )

    def _follow_orders(self) -> None:
        host = self.host
        pause = _MIN_REPORT_SECONDS if host.update != self._reported_update else IDLE_SECONDS
        is_due = self._is_leader and self._clock() - self._reported_at >= pause
        must_stop = self._report_and_save() if is_due else False
        context = host.trainer.context
        own = [host.incarnation, host.is_copy, must_stop, context.actors, context.steps]
        by_shard = self._group.stack(own)
        incarnation, is_copy, must_stop, context.actors, context.steps = by_shard[0].tolist()
        if (by_shard[:, 0] != incarnation).any():  # The leader's player has been reset.
            self._copy_leader(is_copy=is_copy)
        elif must_stop:
            self._train_on_last_batch()
            if self._is_leader:
                self.finish()
            self._wait_for_all_shards()  # If the leader is lost before its save, another saves.
            host.close()

    def _train_on_last_batch(self) -> None:
        with self._changed:
            self._exchange_counts()
            batch = self.host.trainer.last_batch()
        if batch is not None:
            self._step(batch)
            if self._is_leader:
                self._report()

    def _report_and_save(self) -> bool:
        """Reports, and saves if that is due. Returns whether training must stop."""
        host, orders = self.host, self._report()
        self._reported_at, self._reported_update = self._clock(), host.update
        host.trainer.context.actors, host.trainer.context.steps = orders.actors, orders.steps
        # An exploiter that waits for a clone has no new weights, but gets the clone when it saves.
        has_new_weights = host.update != self._saved_update or host.is_cloning
        is_due = self._clock() - self._saved_at >= _SAVE_SECONDS or host.ends_cloning
        if not orders.stop and (is_due or (orders.wants_new_weights and has_new_weights)):
            self._save_checkpoint(last=False)
        return orders.stop

    def _report(self) -> LearnerOrders:
        host = self.host
        progress = LearnerProgress(
            player=self._player,
            updates=host.update,
            samples=host.trainer.samples,
            dropped_samples=self._dropped_samples,
            process=self._shard.progress.name,
            seconds=dict(self._shard.timer.seconds),
            metrics=self._metrics,
        )
        matches = host.trainer.matches_at_once()
        return self._coordinator.report_progress(host.incarnation, progress, matches)

    def _save_checkpoint(self, *, last: bool) -> bool:
        """Returns whether the player has been reset."""
        host, save = self.host, self._coordinator.save_checkpoint
        if reset := save(self._player, host.incarnation, host.checkpoint(), last):
            host.start_from(reset, continues=True)
        self._note_save()
        return reset is not None

    def _note_save(self) -> None:
        self._saved_update, self._saved_at = self.host.update, self._clock()
