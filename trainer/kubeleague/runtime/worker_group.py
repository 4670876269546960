"""The coordinator and the workers of a run."""

import threading
from typing import Protocol

from kubeleague.runtime.actor_config import ActorConfig
from kubeleague.runtime.messages import ActorOrders, ActorReport, HangResponse
from kubeleague.spec.wire.progress import Progress

CLOSING = ("halting", "halted", "finished")
"""The stages in which a lost worker is not replaced."""


class AnyCoordinator(Protocol):
    """What the coordinators of a league and of a tournament have in common."""

    def config(self) -> ActorConfig: ...

    def report(self, report: ActorReport) -> ActorOrders: ...

    def weights(self, file: str) -> bytes: ...

    def remove_worker(self, worker: str, /) -> None:
        """Its process is gone, so there is no use in waiting for it."""

    def report_hang(self, worker: str, seconds: float, /) -> HangResponse:
        """It has been in one call for so long. Say it every second, since that time counts."""

    def time_left(self) -> float:
        """The seconds until `stop.seconds`, or 0 once it is halted."""

    def halt(self, timeout: float) -> None: ...

    def progress(self) -> Progress:
        """Call this often: it also does what is due by the clock."""


class WorkerGroup(Protocol):
    @property
    def coordinator(self) -> AnyCoordinator: ...

    def work_for(self, seconds: float, stop: threading.Event) -> None:
        """Let them work. Raises what one of them raised; the others can go on afterwards.

        Once `stop` is set, one that seems to hang is not waited for.
        """
