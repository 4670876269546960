"""Builds one player's trainer, and serves it to the actors."""

import json
import threading
import zlib
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
import torch

from kubeleague.algorithms.interface import Batch, LearnerContext, State, Trainer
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
    LearnerReply,
    PeerLostError,
    Registration,
)
from kubeleague.runtime.stalls import StallWatch

# The clone of a deterministic player has too little noise to explore with. This is a share of half
# of a continuous action's range.
_SMALLEST_STD_AFTER_CLONING = 0.2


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


class TrainerHost:
    """Holds a player's trainer and its published weights. It has neither until `start_from`."""

    trainer: Trainer
    weights: bytes

    update: int
    """The number of updates behind `weights`."""

    def __init__(self, player: str, config: LeagueConfig, resources: WorkerResources) -> None:
        self._player, self._config, self._resources = player, config, resources
        self._changed = resources.changed
        uses_gpu = config.spec.player(player).algorithm_settings.traits.uses_gpu
        self._device = resources.device if uses_gpu else CPU
        self._random = np.random.default_rng([config.spec.seed, zlib.crc32(player.encode())])
        self.watch = StallWatch.of_learner(player, config.spec.learners.stall_seconds)
        self.incarnation = 0
        self.is_cloning = self.is_closed = False

        self.is_copy = False
        """Whether the trainer began as a copy of another member of its population."""

    # Actors call these two, on other threads. Both raise `PeerLostError` if the player has been
    # reset, so that `incarnation` is out of date.

    def connect(self, incarnation: int) -> ConnectReply:
        with self._changed:
            self._check_incarnation(incarnation)
            reply = self.trainer.default_reply()
            return ConnectReply(
                self.update, self.weights, reply, self._tuned, self.is_cloning, self._teacher
            )

    def submit(self, incarnation: int, batch: Batch, known_update: int) -> LearnerReply:
        """Adds a batch, and blocks until the trainer has room, so that actors cannot outrun it."""
        with self._changed:
            self._check_incarnation(incarnation)
            had_batch = self.has_batch()
            reply = self.trainer.default_reply() if self.is_closed else self.trainer.add(batch)
            if self.has_batch() and not had_batch:  # This also wakes every actor that waits.
                self._changed.notify_all()
            if self._resources.waits_for_room:
                self._changed.wait_for(self.has_room)
            self._check_incarnation(incarnation)
            weights = None if known_update == self.update else self.weights
            return LearnerReply(self.update, weights, reply)

    # The learner's own thread calls the rest.

    @property
    def is_training(self) -> bool:
        return self.incarnation > 0 and not self.is_closed

    @property
    def ends_cloning(self) -> bool:
        return self.is_cloning and self.trainer.is_finished()

    def has_batch(self) -> bool:
        """The caller holds the lock."""
        return self.is_training and self.trainer.is_ready()

    def has_room(self) -> bool:
        """Whether the actors may play on. The caller holds the lock."""
        return not self.is_training or self.trainer.has_room()

    def close(self) -> None:
        """From now on, batches are discarded and no actor waits."""
        with self._changed:
            self.is_closed = True
            self._changed.notify_all()

    def start_from(self, registration: Registration, *, continues: bool = False) -> None:
        """Builds a new trainer. If it `continues` the present one, it takes over its counters."""
        config, checkpoint, shard = self._config, registration.checkpoint, self._resources.shard
        previous = self.trainer if continues else None
        algorithm = config.algorithm(
            self._player, registration.tuned, is_cloning=registration.is_cloning
        )
        context = LearnerContext(
            self._device,
            self._random,
            algorithm.context,
            config.slots,
            self._draw_tickets,
            self.watch.restart,
            shard.group,
            shard.count,
            self._spare_thread,
            is_untrained=not checkpoint,
            steps=registration.steps,
            actors=previous.context.actors if previous else 1,
        )
        with self.watch.building():
            networks, context.clone = self._networks_for(registration)
            trainer = algorithm.trainer(networks, context)
            if checkpoint:
                _load_training_state(trainer, checkpoint)
        self.is_copy = bool(previous and checkpoint and checkpoint.training)
        if previous and self.is_cloning:
            trainer.updates = previous.updates  # An algorithm's schedules count only its samples.
        elif previous:
            trainer.continue_from(previous, is_copy=self.is_copy)
        with self._changed:
            self.trainer = trainer
            self.adopt(registration)

    def load(self, registration: Registration) -> None:
        """Loads a checkpoint into the present trainer, which keeps its queue or replay buffer."""
        assert registration.checkpoint is not None
        with self._changed:
            self.trainer.networks.load_bytes(registration.checkpoint.weights)
            _load_training_state(self.trainer, registration.checkpoint)
            self.adopt(registration)

    def adopt(self, registration: Registration) -> None:
        """Serves the present trainer under a new incarnation."""
        with self._changed:
            self.incarnation, self._tuned = registration.incarnation, registration.tuned
            self.is_cloning, self._teacher = registration.is_cloning, registration.teacher
            self.publish()

    def publish(self) -> None:
        with self.watch:
            weights = self.trainer.networks.to_bytes()
        with self._changed:
            self.weights, self.update = weights, self.trainer.updates
            self._changed.notify_all()

    def reseed(self, rank: int) -> None:
        """Gives a shard random numbers of its own, after it has loaded those of the leader."""
        own = np.random.default_rng([draw_seed(self._random), rank])
        self._random.bit_generator.state = own.bit_generator.state

    def checkpoint(self) -> CheckpointData:
        state = self.trainer.state_dict()
        training = pack_tensors(state.tensors, json.dumps(state.metadata))
        return CheckpointData(
            self.weights, training, self.trainer.best_weights(), self.ends_cloning
        )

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

    def _check_incarnation(self, incarnation: int) -> None:
        if incarnation != self.incarnation:
            raise PeerLostError(f"{self._player} has been reset")

    def _spare_thread(self) -> Executor | None:
        with self._changed:
            return None if self.trainer.has_room() else self._resources.spare_thread

    def _draw_tickets(self, matches: int) -> list[Ticket]:
        draw = self._resources.coordinator.draw_tickets
        return self.watch.untimed(draw, self._player, self.incarnation, matches)


def _load_training_state(trainer: Trainer, checkpoint: CheckpointData) -> None:
    if checkpoint.training:
        tensors, metadata = unpack_tensors(checkpoint.training)
        trainer.load_state_dict(State(tensors, json.loads(metadata)))
