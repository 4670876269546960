"""Health checks of the processes that Ray hosts."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

from kubeleague.runtime.stalls import Stall, StallLimit, StallWatch
from kubeleague.spec.sections.placement import STALL_SECONDS
from kubeleague.store import retry

_SILENCE_THAT_MEANS_FROZEN = 10
_DEFAULT_LIMIT = StallLimit("its process", "the default stallSeconds", STALL_SECONDS)


@dataclass(frozen=True)
class Heartbeat:
    """A process's answer to a health check: whether it cannot reach its store, or has stalled."""

    outage: str | None = None
    limit: StallLimit = _DEFAULT_LIMIT
    """How long a stall may last before it counts as a hang."""

    suspect_after: float = STALL_SECONDS
    """The seconds without a newer heartbeat after which the process counts as stalled."""

    stall: Stall | None = None

    @classmethod
    def of_this_process(cls) -> Self:
        if watch := StallWatch.latest:
            return cls(retry.outage(), watch.limit, watch.suspect_after, watch.poll())
        return cls(retry.outage())

    def stall_after(self, silence: float) -> Stall | None:
        """The process's stall, if any, after `silence` seconds without a newer heartbeat."""
        return self.stall if silence < self.suspect_after else Stall(self.limit, silence, None)


class Watchdog:
    """Tracks the coordinator's heartbeats during a slow call, so that other threads can tell a
    coordinator that waits for its store (`outage`) from one that has frozen."""

    def __init__(self, on_outage: Callable[[str], None] = lambda _: None) -> None:
        self._on_outage = on_outage
        self._silent_since: float | None = None
        self._outage: str | None = None

    @property
    def outage(self) -> str | None:
        return self._outage or retry.outage()

    @property
    def is_frozen(self) -> bool:
        since = self._silent_since
        return since is not None and time.monotonic() - since > _SILENCE_THAT_MEANS_FROZEN

    @contextmanager
    def waiting(self) -> Iterator[None]:
        self._silent_since = time.monotonic()
        try:
            yield
        finally:
            self._silent_since = self._outage = None

    def record(self, heartbeat: Heartbeat) -> None:
        if heartbeat.outage and heartbeat.outage != self._outage:
            self._on_outage(heartbeat.outage)
        self._silent_since, self._outage = time.monotonic(), heartbeat.outage
