"""A learner process."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from kubeleague.algorithms.interface import Batch
from kubeleague.errors import KubeLeagueError
from kubeleague.runtime.coordinator.coordinator import Coordinator, SupersededError
from kubeleague.runtime.learner.learner import IDLE_SECONDS, Learner, WorkerResources
from kubeleague.runtime.messages import ConnectReply, LearnerReply, PeerLostError
from kubeleague.runtime.telemetry.activity_timer import ActivityTimer


class LearnerWorker:
    """One process's learners, which take turns on its device and restart after a live edit."""

    def __init__(
        self,
        name: str,
        coordinator: Coordinator,
        index: int = 0,
        count: int | None = 1,
        *,
        in_pod: bool = False,
        has_spare_thread: bool = False,
        waits_for_room: bool = True,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """Of `count` workers (None: one for each pod), each trains every `count`th player."""
        self._coordinator, self._index, self._count = coordinator, index, count
        self._changed, self._timer = threading.Condition(), ActivityTimer()
        spare = ThreadPoolExecutor(1) if has_spare_thread else None
        self._resources = WorkerResources(
            name, coordinator, in_pod, self._changed, waits_for_room, clock, self._timer, spare
        )
        self._learners: dict[str, Learner] = {}
        self._revision = -1
        with suppress(SupersededError):  # The league was just edited. `work` will try again.
            self._register()

    # Actors call these.

    def connect(self, player: str, incarnation: int) -> ConnectReply:
        return self._learner(player).connect(incarnation)

    def submit(
        self, player: str, incarnation: int, batch: Batch, known_update: int
    ) -> LearnerReply:
        return self._learner(player).submit(incarnation, batch, known_update)

    # The process's host calls these.

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            if not self.work():
                with self._changed:
                    self._changed.wait_for(self._has_batch, IDLE_SECONDS)
                self._timer.charge("waiting")
        for learner in self._active():
            learner.finish()

    def work(self) -> bool:
        """One update for each learner that has a batch. False if none had."""
        try:
            if not self._active() and self._coordinator.revision() != self._revision:
                self._register()
            self._timer.skip()
            worked = [self._run_learner(learner) for learner in self._active()]
        except SupersededError:
            if self._coordinator.revision() == self._revision:
                raise
            for learner in self._active():  # An edit has timed out waiting for their saves.
                learner.abandon()
            return False
        return any(worked)

    def has_room(self) -> bool:
        with self._changed:
            return all(learner.has_room() for learner in self._learners.values())

    def _register(self) -> None:
        config = self._coordinator.config()
        self._revision, self._learners = config.revision, {}
        count = self._count or config.spec.learner_pods
        players = config.spec.learning_players[self._index :: count] if self._index < count else []
        for player in players:
            self._learners[player.name] = Learner(player.name, config, self._resources)

    def _run_learner(self, learner: Learner) -> bool:
        try:
            return learner.work()
        except SupersededError:
            raise
        except Exception:
            # This process is about to end, so the other learners save their work first.
            learner.abandon()
            for other in self._active():
                with suppress(KubeLeagueError):
                    other.finish()
            raise

    def _learner(self, player: str) -> Learner:
        if learner := self._learners.get(player):
            return learner
        raise PeerLostError(f"{self._resources.name} does not train {player}")

    def _active(self) -> list[Learner]:
        return [learner for learner in self._learners.values() if not learner.finished]

    def _has_batch(self) -> bool:
        return any(learner.has_batch() for learner in self._learners.values())
