"""Runs a league or a tournament in processes on this machine, and replaces those that die."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from kubeleague.runtime.bottleneck import busiest_learner, share
from kubeleague.runtime.cores import CoreSplit, split_this_machine
from kubeleague.runtime.crew import Dispatcher
from kubeleague.runtime.messages import PeerLostError
from kubeleague.runtime.pulse import Vigil
from kubeleague.runtime.quiet_ray import local_ray
from kubeleague.spec.code import Code
from kubeleague.spec.placement import RunSpec
from kubeleague.spec.progress import Activity
from kubeleague.store.patience import warn_of

if TYPE_CHECKING:
    from kubeleague.runtime.ray_hosts import Job

_STOP_SECONDS = 5
_SECONDS_BETWEEN_REVIEWS = 4
_WAITING_THAT_CALLS_FOR_AN_ACTOR = 0.3

_log = logging.getLogger(__name__)


class RayCrew:
    def __init__(
        self,
        split: CoreSplit,
        backoff_limit: int,
        code: Code,
        make_coordinator: Callable[[], Dispatcher],
    ) -> None:
        from kubeleague.runtime import ray_hosts  # Ray must be imported after `local_ray`.

        self._hosts = ray_hosts
        self._split, self._backoff_limit = split, backoff_limit
        self._hired, self._actors = 0, split.actors
        self._reviewed_at, self._reviewed_seconds = time.monotonic(), Counter[Activity]()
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
        has_room = self._actors < self._split.actors + self._split.spare_actors
        if has_room and time.monotonic() - self._reviewed_at >= _SECONDS_BETWEEN_REVIEWS:
            self._hire_if_learners_wait()

    def stop(self) -> None:
        """Give the actors time to close their games."""
        for worker in self._workers:
            worker.stop()
        for worker in self._workers:
            worker.has_ended(_STOP_SECONDS)

    def _hire(self, job: "Job") -> None:
        self._hired += 1
        threads = self._split.learner_threads if job.role == "learner" else 1
        self._workers.append(self._hosts.Worker(f"{job.role}-{self._hired}", job, threads))

    def _hire_if_learners_wait(self) -> None:
        progress, self._reviewed_at = self.coordinator.progress(), time.monotonic()
        if progress.stage != "training" or len(progress.actor_steps) < self._actors:
            return
        before, self._reviewed_seconds = self._reviewed_seconds, Counter(busiest_learner(progress))
        waiting = share("waiting", self._reviewed_seconds - before)
        if before and waiting > _WAITING_THAT_CALLS_FOR_AN_ACTOR:
            self._hire(self._hosts.Job("actor", self._actors, self._split.learners))
            self._actors += 1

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
    split = split_this_machine(spec)
    with local_ray(workers=1 + split.learners + split.actors):
        crew = RayCrew(split, spec.backoff_limit, code, make_coordinator)
        yield crew
        crew.stop()
