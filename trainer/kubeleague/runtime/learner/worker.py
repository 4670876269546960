"""A learner process."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import torch

from kubeleague.algorithms.interface import Batch
from kubeleague.errors import KubeLeagueError
from kubeleague.networks.transfer import CPU
from kubeleague.runtime.buffer_memory import check_buffers_fit_a_pod
from kubeleague.runtime.coordinator.coordinator import Coordinator, SupersededError
from kubeleague.runtime.device import choose_device, describe_device, whole_gpu_id
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.learner.learner import IDLE_SECONDS, Learner
from kubeleague.runtime.learner.process_group import LOOPBACK
from kubeleague.runtime.learner.rendezvous import GroupLostError
from kubeleague.runtime.learner.shard import Shard
from kubeleague.runtime.learner.trainer_host import TrainerHost, WorkerResources
from kubeleague.runtime.messages import ConnectReply, LearnerReply, PeerLostError
from kubeleague.runtime.telemetry.activity_timer import ActivityTimer
from kubeleague.spec.sections.players import PlayerSpec
from kubeleague.spec.wire.pods import PodSettings
from kubeleague.spec.wire.progress import ShardProgress

# A shard cannot see that another has completed the batch, so idle shards ask this often.
_IDLE_SECONDS_WITH_SHARDS = 0.01


class LearnerWorker:
    """One process's learners, which take turns on its device and restart after a live edit.

    The shards of a group have the same learners, and run them in the same order.
    """

    def __init__(
        self,
        name: str,
        coordinator: Coordinator,
        index: int = 0,
        groups: int | None = 1,
        *,
        pod: PodSettings | None = None,
        address: str | None = None,
        has_spare_thread: bool = False,
        waits_for_room: bool = True,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """Players are dealt in turn to `groups` groups (None: as many as the manifest has), and so
        are workers, by `index`. A worker without an `address` for its peers trains alone."""
        self._name, self._coordinator, self._index, self._groups = name, coordinator, index, groups
        self._pod, self._address = pod, address
        self._waits_for_room, self._clock = waits_for_room, clock
        self._changed, self._timer = threading.Condition(), ActivityTimer()
        self._spare_thread = ThreadPoolExecutor(1) if has_spare_thread else None
        self._learners: dict[str, Learner] = {}
        self._shard: Shard | None = None
        self._revision = -1
        self._surviving_changes(self._keep_up_to_date)

    # Actors call these.

    def connect(self, player: str, incarnation: int) -> ConnectReply:
        return self._host(player).connect(incarnation)

    def submit(
        self, player: str, incarnation: int, batch: Batch, known_update: int
    ) -> LearnerReply:
        return self._host(player).submit(incarnation, batch, known_update)

    # The process's host calls these.

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            if not self.work():
                has_peers = self._shard and self._shard.group.size > 1 and self._active()
                seconds = _IDLE_SECONDS_WITH_SHARDS if has_peers else IDLE_SECONDS
                with self._changed:
                    self._changed.wait_for(self._has_batch, seconds)
                self._timer.charge("waiting")
        for learner in self._active():
            learner.finish()
        if self._shard:
            self._coordinator.leave_group(self._name)
            self._shard.group.close()

    def work(self) -> bool:
        """One update for each learner that has a batch. False if none had."""
        return bool(self._surviving_changes(self._run_learners))

    def has_room(self) -> bool:
        with self._changed:
            return all(learner.host.has_room() for learner in self._learners.values())

    def _surviving_changes(self, work: Callable[[], bool | None]) -> bool | None:
        """Runs `work`, which an edit or a change of the group may interrupt."""
        try:
            return work()
        except GroupLostError as error:
            assert self._shard is not None
            self._shard.give_up_group(error)
        except SupersededError:
            if self._active() and self._coordinator.revision() == self._revision:
                raise
            for learner in self._active():  # An edit has timed out waiting for their saves.
                learner.host.close()
            self._leave_group()
        return None

    def _run_learners(self) -> bool:
        self._keep_up_to_date()
        self._timer.skip()
        worked = [self._run_learner(learner) for learner in self._active()]
        return any(worked)

    def _keep_up_to_date(self) -> None:
        if not self._active() and self._coordinator.revision() != self._revision:
            self._join(self._coordinator.config())
        if self._shard and self._shard.regroup_if_due():
            for learner in self._learners.values():
                learner.synchronize()
            self._shard.group.take_seconds_waited()
            self._shard.report_ready()

    def _join(self, config: LeagueConfig) -> None:
        self._leave_group()
        self._revision, self._learners = config.revision, {}
        groups = self._groups or config.spec.learner_groups
        count = config.spec.learners.shards if self._address else 1
        number, group = divmod(self._index, groups)
        if number >= count or not (players := config.spec.learning_players[group::groups]):
            return
        if self._pod and self._pod.memory_limit:
            check_buffers_fit_a_pod(config, players, self._pod.memory_limit)
        device, names = self._choose_device(config, players), [player.name for player in players]
        progress = ShardProgress(
            name=self._name, players=names, shard=number, device=describe_device(device)
        )
        address = self._address or LOOPBACK
        shard = Shard(progress, count, address, self._coordinator, self._timer, self._clock)
        resources = WorkerResources(
            shard,
            self._coordinator,
            device,
            self._changed,
            self._waits_for_room,
            self._clock,
            self._spare_thread,
        )
        self._learners = {name: Learner(name, config, resources) for name in names}
        self._coordinator.join_group(progress, whole_gpu_id(device), config.revision)
        self._shard = shard

    def _leave_group(self) -> None:
        if self._shard:
            self._shard.group.close()
        self._shard = None

    def _choose_device(self, config: LeagueConfig, players: list[PlayerSpec]) -> torch.device:
        if not any(player.algorithm_settings.traits.uses_gpu for player in players):
            return CPU
        index = 0 if self._pod else self._index
        return choose_device(config.spec.learners.device, "learners", self._pod, index)

    def _run_learner(self, learner: Learner) -> bool:
        try:
            return learner.work()
        except (SupersededError, GroupLostError):
            raise
        except Exception:
            # This process is about to end, so the other learners save their work first.
            learner.host.close()
            for other in self._active():
                with suppress(KubeLeagueError):
                    other.finish()
            raise

    def _host(self, player: str) -> TrainerHost:
        if learner := self._learners.get(player):
            return learner.host
        raise PeerLostError(f"{self._name} does not train {player}")

    def _active(self) -> list[Learner]:
        return [learner for learner in self._learners.values() if not learner.host.is_closed]

    def _has_batch(self) -> bool:
        return any(learner.host.has_batch() for learner in self._learners.values())
