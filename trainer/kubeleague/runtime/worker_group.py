"""The interfaces through which a run's coordinator and workers are driven."""

import threading
from typing import Protocol

from kubeleague.runtime.actor_config import ActorConfig
from kubeleague.runtime.messages import ActorOrders, ActorReport, HangResponse
from kubeleague.spec.wire.progress import Progress

CLOSING = ("halting", "halted", "finished")
"""The stages in which a lost worker is not replaced."""


class AnyCoordinator(Protocol):
    """The methods that a league's coordinator and a tournament's coordinator both have."""

    def config(self) -> ActorConfig: ...

    def report(self, report: ActorReport) -> ActorOrders: ...

    def weights(self, file: str) -> bytes: ...

    def remove_worker(self, worker: str, /) -> None:
        """Forgets a worker whose process is gone, without waiting for a timeout."""

    def keep_alive(self, actor: str, /) -> None:
        """Says that an actor is still playing, although it has not reported."""

    def report_hang(self, worker: str, seconds: float, is_frozen: bool = False, /) -> HangResponse:
        """Reports a worker that is stuck in one call or, with `is_frozen`, does not answer at all.
        Call this every second, so that the time counts."""

    def time_left(self) -> float:
        """The seconds until `stop.seconds` is reached, or 0 once the run is halted."""

    def halt(self, timeout: float) -> None: ...

    def progress(self) -> Progress:
        """The run's status. Call this often: it also runs periodic tasks, such as saving."""


class WorkerGroup(Protocol):
    """The coordinator, actors and learners of a local run, on Ray or in one thread."""

    @property
    def coordinator(self) -> AnyCoordinator: ...

    def work_for(self, seconds: float, stop: threading.Event) -> None:
        """Lets the workers run. A worker's error is raised here, and the others can then continue.

        Once `stop` is set, a worker that seems to hang is not waited for.
        """
