"""One player's learner."""

import json
import logging
import math
import threading
import zlib
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
import torch

from kubeleague.algorithms.by_network import mean_metrics
from kubeleague.algorithms.interface import Batch, LearnerContext, Metrics, State, Trainer
from kubeleague.errors import KubeLeagueError
from kubeleague.league.tickets import Ticket
from kubeleague.networks.transfer import CPU
from kubeleague.networks.weights import Networks, pack_tensors, unpack_tensors
from kubeleague.players.controller import draw_seed
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.learner.shard import Shard
from kubeleague.runtime.messages import (
    CheckpointData,
    ConnectReply,
    LearnerOrders,
    LearnerReply,
    PeerLostError,
    Registration,
)
from kubeleague.runtime.stalls import StallWatch
from kubeleague.spec.wire.progress import LearnerProgress

_SAVE_SECONDS = 30
IDLE_SECONDS = 0.2
# An update on a GPU can be quicker than a call to the coordinator.
_MIN_REPORT_SECONDS = 0.02
# The clone of a deterministic player has too little noise to explore with. This is a share of half
# of a continuous action's range.
_SMALLEST_STD_AFTER_CLONING = 0.2

_log = logging.getLogger(__name__)


class DivergedError(KubeLeagueError):
    """An update has left weights that are not finite."""


@dataclass(frozen=True)
class WorkerResources:
    """The objects that all learners in one `LearnerWorker` process share."""

    shard: Shard
    coordinator: Coordinator
    device: torch.device
    changed: threading.Condition
    """The lock for all state that is shared with the threads which serve the actors' calls."""

    waits_for_room: bool
    """Whether `submit` blocks while the trainer is full. In a serial run that would deadlock."""

    clock: Callable[[], float]
    spare_thread: Executor | None


class Learner:
    """Runs one player's trainer: feeds it the actors' batches, publishes weights and saves.

    With shards, each has a `Learner` for the player, and they all do the same work at once. The
    first of the group is the *leader*. It alone reports and saves, and it passes on the orders.
    """

    def __init__(self, player: str, config: LeagueConfig, resources: WorkerResources) -> None:
        config.algorithm(player).check(config.architecture(player))
        self._player, self._config, self._resources = player, config, resources
        self._coordinator, self._changed = resources.coordinator, resources.changed
        self._shard, self._group, self._clock = (
            resources.shard,
            resources.shard.group,
            resources.clock,
        )
        self._settings = config.spec.player(player).algorithm_settings
        self._device = resources.device if self._settings.traits.uses_gpu else CPU
        self._watch = StallWatch.of_learner(player, config.spec.learners.stall_seconds)
        self._random = np.random.default_rng([config.spec.seed, zlib.crc32(player.encode())])
        self._metrics: Metrics = {}
        self._reported_at = -math.inf
        self._reported_update = self._dropped_samples = self._checksum = self._incarnation = 0
        self._is_cloning: bool = False
        self._is_leader = self._is_copy = self.finished = False

    # Actors call these two, on other threads. Both raise `PeerLostError` if the player has been
    # reset, so that `incarnation` is out of date.

    def connect(self, incarnation: int) -> ConnectReply:
        with self._changed:
            self._check_incarnation(incarnation)
            reply = self._trainer.default_reply()
            return ConnectReply(
                self._update, self._weights, reply, self._tuned, self._is_cloning, self._teacher
            )

    def submit(self, incarnation: int, batch: Batch, known_update: int) -> LearnerReply:
        """Adds a batch, and blocks until the trainer has room, so that actors cannot outrun it."""
        with self._changed:
            self._check_incarnation(incarnation)
            had_batch = self.has_batch()
            reply = self._trainer.default_reply() if self.finished else self._trainer.add(batch)
            if self.has_batch() and not had_batch:  # This also wakes every actor that waits.
                self._changed.notify_all()
            if self._resources.waits_for_room:
                self._changed.wait_for(self.has_room)
            self._check_incarnation(incarnation)
            weights = None if known_update == self._update else self._weights
            return LearnerReply(self._update, weights, reply)

    def has_batch(self) -> bool:
        """Whether `work` has something to do. The caller holds the lock."""
        return self._is_training and self._trainer.is_ready()

    def has_room(self) -> bool:
        """Whether the actors may play on. The caller holds the lock."""
        return not self._is_training or self._trainer.has_room()

    def synchronize(self) -> None:
        """Gives all shards of a new group the leader's state. This comes before any `work`."""
        if self._group.rank == 0 and not (self._is_leader or self.finished):
            self._become_leader()
        if self._group.stack([self.finished]).any():  # None finishes before the last save.
            self.finish()
        elif self._group.size > 1:
            self._copy_leader()

    def work(self) -> bool:
        """Does one step of the trainer without waiting. False if there was none to do."""
        with self._changed:
            self._exchange_counts()
            (is_ready,) = self._from_leader(self._trainer.is_ready())
            batch = self._trainer.next_batch() if is_ready else None
            self._changed.notify_all()
        if is_ready:
            self._step(batch)
        self._follow_orders()
        self._shard.charge("transfer", waited_as="synchronizing" if is_ready else "waiting")
        return bool(is_ready)

    def finish(self) -> None:
        """Stops training. The leader saves a last checkpoint first."""
        if self._is_leader and not self.finished:
            self._save_checkpoint(last=True)
        self.abandon()

    def abandon(self) -> None:
        """Stops training without saving."""
        with self._changed:
            self.finished = True
            self._changed.notify_all()

    @property
    def _is_training(self) -> bool:
        return self._incarnation > 0 and not self.finished

    def _from_leader(self, *numbers: int) -> list[int]:
        return [int(number) for number in self._group.broadcast(np.array(numbers, np.int64))]

    def _become_leader(self) -> None:
        """A shard that has been training keeps its state, which is newer than any checkpoint."""
        is_usable = self._is_training and self._trainer.networks.is_finite()
        held, name = self._incarnation if is_usable else 0, self._shard.progress.name
        registration = self._coordinator.register(self._player, name, self._config.revision, held)
        if held >= registration.continues_since:
            self._adopt(registration, self._trainer)
        else:
            self._start_from(registration)
        self._is_leader = True
        if not registration.checkpoint:
            self._save_checkpoint(last=False)

    def _copy_leader(self, *, keeps_samples: bool = False) -> None:
        """The leader saves, and every shard loads that. A shard keeps its queue and its replay
        buffer if the player has not been reset, or else if it is told so."""
        if self._is_leader:
            if self._trainer.networks.is_finite():
                self._publish(self._trainer)  # It may have been interrupted within an update.
            while self._save_checkpoint(last=False):  # A save may bring a reset, to be saved too.
                pass
        self._wait_for_all_shards()
        registration = self._coordinator.registration(self._player)
        if self._incarnation >= registration.continues_since:
            assert registration.checkpoint is not None
            with self._changed:
                self._trainer.networks.load_bytes(registration.checkpoint.weights)
                _load_training_state(self._trainer, registration.checkpoint)
            self._adopt(registration, self._trainer)
        else:
            self._start_from(registration, self._trainer if keeps_samples else None)
        if rank := self._group.rank:
            own = np.random.default_rng([draw_seed(self._random), rank])
            self._random.bit_generator.state = own.bit_generator.state
        context = self._trainer.context
        context.actors, context.steps = self._from_leader(context.actors, context.steps)

    def _wait_for_all_shards(self) -> None:
        self._group.stack([0])

    def _exchange_counts(self) -> None:
        """The caller holds the lock, so the counts stay true until the batch is taken."""
        trainer, counts = self._trainer, self._trainer.counts()
        by_shard = self._group.stack([trainer.dropped_samples, self._checksum, *counts])
        self._dropped_samples += int(by_shard[:, 0].sum())
        if (by_shard[:, 1] != self._checksum).any():
            self._shard.progress.mismatches += 1
        trainer.dropped_samples = self._checksum = 0
        trainer.receive_counts(by_shard[:, 2:])

    def _step(self, batch: Batch) -> None:
        self._shard.charge("transfer")
        with self._watch:
            metrics = self._trainer.step(batch)
        self._shard.charge("learning")
        if metrics is None:
            return
        if self._trainer.networks.is_finite():
            self._metrics = self._mean_over_shards(metrics)
            self._shard.note_update()
            self._publish(self._trainer)
        elif self._is_leader:
            self._replace_diverged()

    def _mean_over_shards(self, metrics: Metrics) -> Metrics:
        if self._group.size == 1:
            return metrics
        parts = self._group.all_gather({name: np.array([metrics[name]]) for name in metrics})
        return mean_metrics(({name: part[name].item() for name in part}, 1) for part in parts)

    def _replace_diverged(self) -> None:
        if registration := self._coordinator.replace_diverged(self._player, self._incarnation):
            _log.warning("%s has diverged, and goes on from another member.", self._player)
            self._start_from(registration, previous=self._trainer)
            return
        imitation = self._config.spec.player(self._player).imitation
        settings = imitation if imitation and self._is_cloning else self._settings
        raise DivergedError(
            f"{self._player}: training has diverged in update {self._trainer.updates}: "
            + settings.advise("divergence")
        )

    def _start_from(self, registration: Registration, previous: Trainer | None = None) -> None:
        """Builds a new trainer. After a reset, its counters continue from those of `previous`."""
        config, checkpoint = self._config, registration.checkpoint
        algorithm = config.algorithm(
            self._player, registration.tuned, is_cloning=registration.is_cloning
        )
        context = LearnerContext(
            self._device,
            self._random,
            algorithm.context,
            config.slots,
            self._draw_tickets,
            self._watch.restart,
            self._group,
            self._shard.count,
            self._spare_thread,
            is_untrained=not checkpoint,
            steps=registration.steps,
            actors=previous.context.actors if previous else 1,
        )
        with self._watch.building():
            networks, context.clone = self._networks_for(registration)
            trainer = algorithm.trainer(networks, context)
            if checkpoint:
                _load_training_state(trainer, checkpoint)
        self._is_copy = bool(previous and checkpoint and checkpoint.training)
        if previous and self._is_cloning:
            trainer.updates = previous.updates  # An algorithm's schedules count only its samples.
        elif previous:
            trainer.continue_from(previous, is_copy=self._is_copy)
        self._adopt(registration, trainer)

    def _adopt(self, registration: Registration, trainer: Trainer) -> None:
        with self._changed:
            self._incarnation, self._tuned = registration.incarnation, registration.tuned
            self._is_cloning, self._teacher = registration.is_cloning, registration.teacher
            self._publish(trainer)
        self._saved_update, self._saved_at = self._update, self._clock()

    def _networks_for(self, registration: Registration) -> tuple[Networks, Networks | None]:
        """The networks to train and any clone, on the device."""
        config, checkpoint = self._config, registration.checkpoint
        if checkpoint is None:
            architecture, seed = config.architecture(self._player), draw_seed(self._random)
            return Networks(architecture, config.trust, seed).to(self._device), None
        networks = Networks.for_training(checkpoint.weights, config.trust, config.game_spec)
        if registration.clone is None or config.spec.player(self._player).only_clones:
            return networks.to(self._device), None
        clone = Networks.from_bytes(registration.clone, config.trust).requires_grad_(False)
        for network in (*clone, *(() if checkpoint.training else networks)):
            network.distribution.bound_std(_SMALLEST_STD_AFTER_CLONING)
        return networks.to(self._device), clone.to(self._device)

    def _publish(self, trainer: Trainer) -> None:
        with self._watch:
            weights = trainer.networks.to_bytes()
        checksum = zlib.crc32(weights) if self._group.size > 1 else 0
        with self._changed:
            self._trainer, self._weights, self._update = trainer, weights, trainer.updates
            self._checksum = checksum
            self._changed.notify_all()

    def _check_incarnation(self, incarnation: int) -> None:
        if incarnation != self._incarnation:
            raise PeerLostError(f"{self._player} has been reset")

    @property
    def _ends_cloning(self) -> bool:
        return self._is_cloning and self._trainer.is_finished()

    def _spare_thread(self) -> Executor | None:
        with self._changed:
            return None if self._trainer.has_room() else self._resources.spare_thread

    def _draw_tickets(self, matches: int) -> list[Ticket]:
        draw = self._coordinator.draw_tickets
        return self._watch.untimed(draw, self._player, self._incarnation, matches)

    def _progress(self) -> LearnerProgress:
        return LearnerProgress(
            player=self._player,
            updates=self._update,
            samples=self._trainer.samples,
            dropped_samples=self._dropped_samples,
            process=self._shard.progress.name,
            seconds=dict(self._shard.timer.seconds),
            metrics=self._metrics,
        )

    def _follow_orders(self) -> None:
        pause = _MIN_REPORT_SECONDS if self._update != self._reported_update else IDLE_SECONDS
        is_due = self._is_leader and self._clock() - self._reported_at >= pause
        must_stop = self._report_progress() if is_due else False
        context = self._trainer.context
        own = [self._incarnation, self._is_copy, must_stop, context.actors, context.steps]
        by_shard = self._group.stack(own)
        incarnation, is_copy, must_stop, context.actors, context.steps = by_shard[0].tolist()
        if (by_shard[:, 0] != incarnation).any():  # The leader's player has been reset.
            self._copy_leader(keeps_samples=is_copy)
        elif must_stop:
            self._train_on_last_batch()
            if self._is_leader:
                self.finish()
            self._wait_for_all_shards()  # If the leader is lost before its save, another saves.
            self.abandon()

    def _train_on_last_batch(self) -> None:
        with self._changed:
            self._exchange_counts()
            batch = self._trainer.last_batch()
        if batch is not None:
            self._step(batch)
            if self._is_leader:
                self._report()

    def _report(self) -> LearnerOrders:
        matches = self._trainer.matches_at_once()
        return self._coordinator.report_progress(self._incarnation, self._progress(), matches)

    def _report_progress(self) -> bool:
        """Reports, and saves if that is due. Returns whether training must stop."""
        orders, context = self._report(), self._trainer.context
        self._reported_at, self._reported_update = self._clock(), self._update
        context.actors, context.steps = orders.actors, orders.steps
        # An exploiter that waits for a clone has no new weights, but gets the clone when it saves.
        has_new_weights = self._update != self._saved_update or self._is_cloning
        is_due = self._clock() - self._saved_at >= _SAVE_SECONDS or self._ends_cloning
        if not orders.stop and (is_due or (orders.wants_new_weights and has_new_weights)):
            self._save_checkpoint(last=False)
        return orders.stop

    def _save_checkpoint(self, *, last: bool) -> bool:
        """Returns whether the player has been reset."""
        trainer, state = self._trainer, self._trainer.state_dict()
        training = pack_tensors(state.tensors, json.dumps(state.metadata))
        data = CheckpointData(self._weights, training, trainer.best_weights(), self._ends_cloning)
        reset = self._coordinator.save_checkpoint(self._player, self._incarnation, data, last)
        self._saved_update, self._saved_at = self._update, self._clock()
        if reset:
            self._start_from(reset, previous=trainer)
        return reset is not None


def _load_training_state(trainer: Trainer, checkpoint: CheckpointData) -> None:
    if checkpoint.training:
        tensors, metadata = unpack_tensors(checkpoint.training)
        trainer.load_state_dict(State(tensors, json.loads(metadata)))
