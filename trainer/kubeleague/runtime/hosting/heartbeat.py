"""How a process is, apart from its work, and what whoever started it makes of that."""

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
    outage: str | None = None
    limit: StallLimit = _DEFAULT_LIMIT
    suspect_after: float = STALL_SECONDS
    stall: Stall | None = None

    @classmethod
    def of_this_process(cls) -> Self:
        if watch := StallWatch.latest:
            return cls(retry.outage(), watch.limit, watch.suspect_after, watch.look())
        return cls(retry.outage())

    def stall_after(self, silence: float) -> Stall | None:
        """How a worker is stuck, if this was its last pulse that many seconds ago."""
        return self.stall if silence < self.suspect_after else Stall(self.limit, silence, None)


class Watchdog:
    """Kept by a thread that waits for the coordinator, for other threads to read."""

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
