"""The workers of a serial run."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import closing, contextmanager
from typing import Any, TypeVar

import torch

from kubeleague.runtime.actor.actor import Actor
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.hosting.reaper import LazyReaper
from kubeleague.runtime.learner.worker import LearnerWorker
from kubeleague.runtime.local.backoff import BackoffCounter
from kubeleague.runtime.stall_interrupt import raising_on_stall
from kubeleague.runtime.stalls import HangError, Stall
from kubeleague.runtime.worker_group import CLOSING, AnyCoordinator

T = TypeVar("T")

_SECONDS_PER_ROUND = 0.01
_LEARNER_WORKER = "learners"

_log = logging.getLogger(__name__)


class InlineExecutor(Executor):
    """An executor that runs each function at once, in the caller's thread."""

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(fn(*args, **kwargs))
        return future


class SerialWorkers:
    """Runs one actor and all learners in turn in one thread, so a seeded run is reproducible."""

    def __init__(self, coordinator: AnyCoordinator, backoff_limit: int = 0) -> None:
        self.coordinator = coordinator
        self._backoff, self._reaper = BackoffCounter(backoff_limit), LazyReaper()
        self._stop = threading.Event()
        self._rounds = self._hangs = 0
        self._learner_workers: dict[str, LearnerWorker] = {}
        self._actor: Actor | None = None
        self._actor_name = self._current_worker = "actor"
        self._actor_has_failed = self._learners_have_failed = False

    def work_for(self, seconds: float, stop: threading.Event) -> None:
        self._stop, deadline = stop, time.monotonic() + seconds
        try:
            self.work()
            while time.monotonic() < deadline:
                self.work()
        except HangError as error:
            self._replace(error.args[0])
        # The actor reports after a number of rounds, which may take long in a slow game.
        self.coordinator.keep_alive(self._actor_name)
        self._reaper.poll()

    def work(self) -> None:
        self._current_worker = _LEARNER_WORKER
        if isinstance(self.coordinator, Coordinator) and not self._learner_workers:
            with self._removing_learners_on_error():
                self._register(self.coordinator)
        self._rounds += 1
        self._current_worker = self._actor_name
        if not self._actor_has_failed:
            self._actor_has_failed = True
            self._play()
            self._actor_has_failed = False
        self._current_worker = _LEARNER_WORKER
        with self._removing_learners_on_error():
            for worker in self._learner_workers.values():
                while worker.work() and not worker.has_room():
                    pass

    def close(self) -> None:
        self._current_worker = self._actor_name
        try:
            if self._actor:
                self._actor.close()
        except HangError as error:  # Everything is saved by now.
            self._hangs += 1
            _log.warning("The game could not be closed: %s", error)
        finally:
            self._reaper.close(end_children=self._hangs > 0)

    def is_urgent(self, stall: Stall) -> bool:
        """Whether to end a stall before its limit. Called on another thread during the stall."""
        response = self.coordinator.report_hang(self._current_worker, stall.seconds)
        return response != "wait" or self._stop.is_set()

    def _register(self, coordinator: Coordinator) -> None:
        if not self._learners_have_failed:
            self._learner_workers[_LEARNER_WORKER] = LearnerWorker(
                _LEARNER_WORKER, coordinator, waits_for_room=False, clock=self._clock
            )

    def _play(self) -> None:
        if self._actor is None:
            connect, name = self._learner_workers.__getitem__, self._actor_name
            self._actor = Actor(name, self.coordinator, connect, InlineExecutor(), self._clock)
        if not self._actor.work() and not self._learner_workers:
            time.sleep(_SECONDS_PER_ROUND)  # A tournament may wait long for new players.

    @contextmanager
    def _removing_learners_on_error(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            self._learners_have_failed = True
            self.coordinator.progress()  # Counts the hang's time, which needs the learner present.
            self.coordinator.remove_worker(_LEARNER_WORKER)
            raise

    def _replace(self, stall: Stall) -> None:
        """Replaces the hung worker. A hung game is not closed, since closing may hang too."""
        self._hangs += 1
        self._reaper.poll()
        worker = self._current_worker
        if worker != _LEARNER_WORKER:
            self._actor = None
        response = self.coordinator.report_hang(worker, stall.seconds)
        progress = self.coordinator.progress()
        self.coordinator.remove_worker(worker)
        if self._stop.is_set() or progress.stage in CLOSING:
            _log.warning("A worker is given up: %s", stall)
            return
        if worker != _LEARNER_WORKER and response == "end":
            raise HangError(stall.out_of_time_message())
        if not self._backoff.allow_restart(progress.updates):
            raise HangError(str(stall))
        _log.warning("A worker is replaced: %s", stall)
        if worker == _LEARNER_WORKER:
            self._learner_workers.clear()
            self._learners_have_failed = False
        else:
            # An actor's seeds follow from its name, and the same seeds would hang again.
            self._actor_name, self._actor_has_failed = f"actor-{self._hangs}", False

    def _clock(self) -> float:
        """A clock that counts rounds, so that results do not depend on the machine's speed."""
        return self._rounds * _SECONDS_PER_ROUND


@contextmanager
def serial_workers(
    make_coordinator: Callable[[], AnyCoordinator], backoff_limit: int
) -> Iterator[SerialWorkers]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # The order of a sum depends on the number of threads.
    try:
        workers = SerialWorkers(make_coordinator(), backoff_limit)
        with raising_on_stall(workers.is_urgent, workers.coordinator.time_left), closing(workers):
            yield workers
    finally:
        torch.set_num_threads(threads)
