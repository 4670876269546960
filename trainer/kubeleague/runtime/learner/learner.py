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

from kubeleague.algorithms.interface import Batch, LearnerContext, Metrics, State, Trainer
from kubeleague.errors import KubeLeagueError
from kubeleague.league.tickets import Ticket
from kubeleague.networks.weights import Networks, pack_tensors, unpack_tensors
from kubeleague.players.controller import draw_seed
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.learner.device import choose_device
from kubeleague.runtime.messages import (
    CheckpointData,
    ConnectReply,
    LearnerReply,
    PeerLostError,
    Registration,
)
from kubeleague.runtime.stalls import StallWatch
from kubeleague.runtime.telemetry.activity_timer import ActivityTimer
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

    name: str
    coordinator: Coordinator
    is_pod: bool
    changed: threading.Condition
    """The lock for all state that is shared with the threads which serve the actors' calls."""

    waits_for_room: bool
    """Whether `submit` blocks while the trainer is full. In a serial run that would deadlock."""

    clock: Callable[[], float]
    timer: ActivityTimer
    spare_thread: Executor | None


class Learner:
    """Runs one player's trainer: feeds it the actors' batches, publishes weights and saves."""

    def __init__(self, player: str, config: LeagueConfig, resources: WorkerResources) -> None:
        config.algorithm(player).check(config.architecture(player))
        self._player, self._config, self._resources = player, config, resources
        self._coordinator, self._changed = resources.coordinator, resources.changed
        self._clock = resources.clock
        self._settings = config.spec.player(player).algorithm_settings
        self._device = torch.device("cpu")
        if self._settings.traits.uses_gpu:
            self._device = choose_device(config.spec.learners, in_pod=resources.is_pod)
        self._watch = StallWatch.of_learner(player, config.spec.learners.stall_seconds)
        self._random = np.random.default_rng([config.spec.seed, zlib.crc32(player.encode())])
        self._metrics: Metrics = {}
        self._reported_at = -math.inf
        self._reported_update = 0
        self._is_cloning: bool = False
        self.finished = False

        registration = self._coordinator.register(player, resources.name, config.revision)
        self._start_from(registration)
        if not registration.checkpoint:
            self._save_checkpoint(last=False)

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
            reply = self._trainer.default_reply() if self.finished else self._trainer.add(batch)
            self._changed.notify_all()
            if self._resources.waits_for_room:
                self._changed.wait_for(self.has_room)
            self._check_incarnation(incarnation)
            weights = None if known_update == self._update else self._weights
            return LearnerReply(self._update, weights, reply)

    def has_batch(self) -> bool:
        """Whether `work` has something to do. The caller holds the lock."""
        return not self.finished and self._trainer.is_ready()

    def has_room(self) -> bool:
        """Whether the actors may play on. The caller holds the lock."""
        return self.finished or self._trainer.has_room()

    def work(self) -> bool:
        """Does one step of the trainer without waiting. False if there was none to do."""
        with self._changed:
            is_ready = self.has_batch()
            batch = self._trainer.next_batch() if is_ready else None
            self._changed.notify_all()
        if is_ready:
            self._step(batch)
        pause = _MIN_REPORT_SECONDS if self._update != self._reported_update else IDLE_SECONDS
        if self._clock() - self._reported_at >= pause:
            self._report_progress()
        self._resources.timer.charge("transfer")
        return is_ready

    def finish(self) -> None:
        """Saves a last checkpoint, and stops training."""
        self._save_checkpoint(last=True)
        self.abandon()

    def abandon(self) -> None:
        """Stops training without saving."""
        with self._changed:
            self.finished = True
            self._changed.notify_all()

    def _step(self, batch: Batch) -> None:
        self._resources.timer.charge("transfer")
        with self._watch:
            metrics = self._trainer.step(batch)
        self._resources.timer.charge("learning")
        if metrics is None:
            return
        if self._trainer.networks.is_finite():
            self._metrics = metrics
            self._publish(self._trainer)
        elif registration := self._coordinator.replace_diverged(self._player, self._incarnation):
            _log.warning("%s has diverged, and goes on from another member.", self._player)
            self._start_from(registration, previous=self._trainer)
        else:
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
            self._spare_thread,
            is_untrained=not checkpoint,
            steps=registration.steps,
            actors=previous.context.actors if previous else 1,
        )
        with self._watch.building():
            networks, context.clone = self._networks_for(registration)
            trainer = algorithm.trainer(networks, context)
            if training := checkpoint and checkpoint.training:
                tensors, metadata = unpack_tensors(training)
                trainer.load_state_dict(State(tensors, json.loads(metadata)))
        if previous and self._is_cloning:
            trainer.updates = previous.updates  # An algorithm's schedules count only its samples.
        elif previous:
            trainer.continue_from(previous, is_copy=bool(training))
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
        with self._changed:
            self._trainer, self._weights, self._update = trainer, weights, trainer.updates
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
            dropped_samples=self._trainer.dropped_samples,
            process=self._resources.name,
            seconds=dict(self._resources.timer.seconds),
            metrics=self._metrics,
        )

    def _report_progress(self) -> None:
        report, context = self._coordinator.report_progress, self._trainer.context
        orders = report(self._incarnation, self._progress(), self._trainer.matches_at_once())
        self._reported_at, self._reported_update = self._clock(), self._update
        context.actors, context.steps = orders.actors, orders.steps
        # An exploiter that waits for a clone has no new weights, but gets the clone when it saves.
        has_new_weights = self._update != self._saved_update or self._is_cloning
        is_due = self._clock() - self._saved_at >= _SAVE_SECONDS or self._ends_cloning
        if orders.stop:
            with self._changed:
                batch = self._trainer.last_batch()
            if batch is not None:
                self._step(batch)
                report(self._incarnation, self._progress(), self._trainer.matches_at_once())
            self.finish()
        elif is_due or (orders.wants_new_weights and has_new_weights):
            self._save_checkpoint(last=False)

    def _save_checkpoint(self, *, last: bool) -> None:
        trainer, state = self._trainer, self._trainer.state_dict()
        training = pack_tensors(state.tensors, json.dumps(state.metadata))
        data = CheckpointData(self._weights, training, trainer.best_weights(), self._ends_cloning)
        reset = self._coordinator.save_checkpoint(self._player, self._incarnation, data, last)
        self._saved_update, self._saved_at = self._update, self._clock()
        if reset:
            self._start_from(reset, previous=trainer)
