"""The coordinator and the workers of a run."""

from typing import Protocol

from kubeleague.runtime.messages import Orders, Report
from kubeleague.runtime.venue import Venue
from kubeleague.spec.progress import Progress


class Dispatcher(Protocol):
    """What the coordinators of a league and of a tournament have in common."""

    def setup(self) -> Venue: ...

    def trade(self, report: Report) -> Orders: ...

    def weights(self, file: str) -> bytes: ...

    def dismiss(self, worker: str, /) -> None:
        """Its process is gone, so there is no use in waiting for it."""

    def halt(self, patience: float) -> None: ...

    def progress(self) -> Progress:
        """Call this often: it also does what is due by the clock."""


class Crew(Protocol):
    @property
    def coordinator(self) -> Dispatcher: ...

    def work_for(self, seconds: float) -> None:
        """Let them work. Raises what one of them raised; the others can go on afterwards."""
