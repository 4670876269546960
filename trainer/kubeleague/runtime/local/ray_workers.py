"""The workers of a local run on Ray."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from kubeleague.runtime.hosting.heartbeat import Watchdog
from kubeleague.runtime.hosting.quiet_ray import local_ray
from kubeleague.runtime.local.backoff import BackoffCounter
from kubeleague.runtime.local.cores import ActorScaler, CoreSplit, split_this_machine
from kubeleague.runtime.messages import PeerLostError
from kubeleague.runtime.worker_group import CLOSING, AnyCoordinator
from kubeleague.spec.sections.placement import RunSpec
from kubeleague.spec.wire.code import Code
from kubeleague.store.retry import log_outage

if TYPE_CHECKING:
    from kubeleague.runtime.hosting.ray_hosts import Job

_STOP_SECONDS = 5

_log = logging.getLogger(__name__)


class RayWorkers:
    """Runs a local league or tournament as Ray processes, and replaces the workers that die."""

    def __init__(
        self,
        split: CoreSplit,
        backoff_limit: int,
        code: Code,
        make_coordinator: Callable[[], AnyCoordinator],
    ) -> None:
        from kubeleague.runtime.hosting import ray_hosts  # Ray must be imported after `local_ray`.

        self._hosts = ray_hosts
        self._split, self._backoff = split, BackoffCounter(backoff_limit)
        self._started, self._scaler = 0, ActorScaler(split)
        watchdog, folder = Watchdog(log_outage), str(Path.cwd())
        self.coordinator = ray_hosts.start_coordinator(make_coordinator, code, watchdog, folder)
        self._workers: list[ray_hosts.Worker] = []
        for index in range(split.learners * split.shards):
            spare = split.has_spare_thread
            self._start_worker(
                ray_hosts.Job("learner", index, split.learners, has_spare_thread=spare)
            )
        for index in range(split.actors):
            self._start_worker(ray_hosts.Job("actor", index, split.learners))

    def work_for(self, seconds: float, stop: threading.Event) -> None:
        """After `stop`, the caller halts the coordinator, which then has hung workers killed."""
        time.sleep(seconds)
        for worker in list(self._workers):
            try:
                worker.has_ended()
            except Exception as error:
                self._workers.remove(worker)
                progress = self.coordinator.progress()
                self.coordinator.remove_worker(worker.name)
                if not isinstance(error, PeerLostError):
                    raise
                if stop.is_set() or progress.stage in CLOSING:
                    _log.warning("A worker is given up. %s", error)
                    continue
                if not self._backoff.allow_restart(progress.updates):
                    raise
                _log.warning("A worker is replaced. %s", error)
                self._start_worker(worker.job)
        for index in self._scaler.actors_to_add(self.coordinator.progress, time.monotonic()):
            self._start_worker(self._hosts.Job("actor", index, self._split.learners))

    def stop(self) -> None:
        """Stops all workers, and gives the actors time to close their games."""
        for worker in self._workers:
            worker.stop()
        deadline = time.monotonic() + _STOP_SECONDS
        for worker in self._workers:
            with suppress(PeerLostError):  # Everything is saved by now.
                worker.has_ended(max(0, deadline - time.monotonic()))

    def _start_worker(self, job: "Job") -> None:
        self._started += 1
        threads = self._split.learner_threads if job.role == "learner" else 1
        self._workers.append(self._hosts.Worker(f"{job.role}-{self._started}", job, threads))


@contextmanager
def ray_workers(
    spec: RunSpec, code: Code, make_coordinator: Callable[[], AnyCoordinator]
) -> Iterator[RayWorkers]:
    split = split_this_machine(spec)
    with local_ray(workers=1 + split.learners * split.shards + split.actors):
        workers = RayWorkers(split, spec.backoff_limit, code, make_coordinator)
        yield workers
        workers.stop()
