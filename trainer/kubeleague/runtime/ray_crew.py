"""Runs a league or a tournament in processes on this machine, and replaces those that die."""

import logging
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from kubeleague.runtime.crew import Dispatcher
from kubeleague.runtime.messages import PeerLostError
from kubeleague.runtime.pulse import Vigil
from kubeleague.runtime.quiet_ray import local_ray
from kubeleague.spec.code import Code
from kubeleague.spec.league import LeagueSpec
from kubeleague.spec.placement import RunSpec
from kubeleague.store.patience import warn_of

if TYPE_CHECKING:
    from kubeleague.runtime.ray_hosts import Job

# A small network's matrix products gain nothing from more.
_MOST_LEARNER_THREADS = 8
_STOP_SECONDS = 5

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CoreSplit:
    actors: int
    learners: int
    learner_threads: int


def split_cores(cores: int, players: int, *, on_gpu: bool) -> CoreSplit:
    """On a CPU, learning a sample costs about as much as playing it."""
    learners = 1 if on_gpu else min(players, max(1, cores // 2))
    threads = 1 if on_gpu else min(max(1, cores // 2 // learners), _MOST_LEARNER_THREADS)
    return CoreSplit(max(1, cores - threads * learners), learners, threads)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _split_this_machine(spec: RunSpec) -> CoreSplit:
    cores = usable_cores()
    if not isinstance(spec, LeagueSpec):
        return CoreSplit(actors=cores, learners=0, learner_threads=0)
    on_gpu = False
    if cores > 3:  # With fewer the split is the same, and torch takes seconds to import.
        from kubeleague.learning.device import choose_device

        on_gpu = choose_device(spec.learners, in_pod=False).type == "cuda"
    return split_cores(cores, len(spec.learning_players), on_gpu=on_gpu)


class RayCrew:
    def __init__(
        self,
        split: CoreSplit,
        backoff_limit: int,
        code: Code,
        make_coordinator: Callable[[], Dispatcher],
    ) -> None:
        from kubeleague.runtime import ray_hosts  # Ray must be imported after `local_ray`.

        self._new_worker = ray_hosts.Worker
        self._split, self._backoff_limit = split, backoff_limit
        self._hired = 0
        self._losses, self._most_updates = 0, 0
        self.coordinator = ray_hosts.start_coordinator(
            make_coordinator, code, Vigil(warn_of), str(Path.cwd())
        )
        self._workers: list[ray_hosts.Worker] = []
        for index in range(split.learners):
            self._hire(ray_hosts.Job("learner", index, split.learners))
        for index in range(split.actors):
            self._hire(ray_hosts.Job("actor", index, split.learners))

    def work_for(self, seconds: float) -> None:
        time.sleep(seconds)
        for worker in list(self._workers):
            try:
                worker.has_ended()
            except Exception as error:
                self._workers.remove(worker)
                is_retried = (
                    isinstance(error, PeerLostError) and self._count_loss() <= self._backoff_limit
                )
                self.coordinator.dismiss(worker.name)
                if not is_retried:
                    raise
                _log.warning("A worker is replaced. %s", error)
                self._hire(worker.job)

    def stop(self) -> None:
        """Give the actors time to close their games."""
        for worker in self._workers:
            worker.stop()
        for worker in self._workers:
            worker.has_ended(_STOP_SECONDS)

    def _hire(self, job: "Job") -> None:
        self._hired += 1
        threads = self._split.learner_threads if job.role == "learner" else 1
        self._workers.append(self._new_worker(f"{job.role}-{self._hired}", job, threads))

    def _count_loss(self) -> int:
        """How many workers have been lost with no progress in between."""
        updates = self.coordinator.progress().updates
        self._losses = 1 if updates > self._most_updates else self._losses + 1
        self._most_updates = max(updates, self._most_updates)
        return self._losses


@contextmanager
def ray_crew(
    spec: RunSpec, code: Code, make_coordinator: Callable[[], Dispatcher]
) -> Iterator[RayCrew]:
    split = _split_this_machine(spec)
    with local_ray(workers=1 + split.learners + split.actors):
        crew = RayCrew(split, spec.backoff_limit, code, make_coordinator)
        yield crew
        crew.stop()
