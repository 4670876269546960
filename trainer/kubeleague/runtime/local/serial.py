"""Runs a whole league or tournament in one thread, bit-reproducibly, for debugging."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import closing, contextmanager
from typing import Any, TypeVar

import torch

from kubeleague.runtime.actor.actor import Actor
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.crew import Dispatcher
from kubeleague.runtime.learner.faculty import Faculty

T = TypeVar("T")

_SECONDS_PER_ROUND = 0.01
_FACULTY = "learners"


class InlineExecutor(Executor):
    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(fn(*args, **kwargs))
        return future


class SerialCrew:
    def __init__(self, coordinator: Dispatcher) -> None:
        self.coordinator = coordinator
        self._rounds = 0
        self._faculties = {}
        if isinstance(coordinator, Coordinator):
            faculty = Faculty(_FACULTY, coordinator, waits_for_room=False, clock=self._clock)
            self._faculties[_FACULTY] = faculty
        self._actor = Actor(
            "actor", coordinator, self._faculties.__getitem__, InlineExecutor(), self._clock
        )
        self._actor_has_failed = False

    def work_for(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        self.work()
        while time.monotonic() < deadline:
            self.work()

    def work(self) -> None:
        self._rounds += 1
        if not self._actor_has_failed:
            self._actor_has_failed = True
            if not self._actor.work() and not self._faculties:
                time.sleep(_SECONDS_PER_ROUND)  # A tournament may wait long for new players.
            self._actor_has_failed = False
        try:
            while any(faculty.work() for faculty in self._faculties.values()):
                pass
        except Exception:
            self.coordinator.dismiss(_FACULTY)
            raise

    def close(self) -> None:
        self._actor.close()

    def _clock(self) -> float:
        """Time by the count of rounds, so that the machine's speed decides nothing."""
        return self._rounds * _SECONDS_PER_ROUND


@contextmanager
def serial_crew(make_coordinator: Callable[[], Dispatcher]) -> Iterator[SerialCrew]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # The order of a sum depends on the number of threads.
    try:
        with closing(SerialCrew(make_coordinator())) as crew:
            yield crew
    finally:
        torch.set_num_threads(threads)
