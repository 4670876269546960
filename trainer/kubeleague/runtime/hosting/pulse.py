"""How a process is, apart from its work, and what whoever started it makes of that."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

from kubeleague.runtime.stalls import StallWatch, no_progress
from kubeleague.spec.placement import STALL_SECONDS
from kubeleague.store import patience

_SILENCE_THAT_MEANS_FROZEN = 10


@dataclass(frozen=True)
class Pulse:
    outage: str | None = None
    game: str | None = None
    stall_seconds: float = STALL_SECONDS
    stall: str | None = None

    @classmethod
    def of_this_process(cls) -> Self:
        if watch := StallWatch.latest:
            return cls(patience.outage(), watch.game, watch.seconds, watch.stall)
        return cls(patience.outage())

    def problem(self, silence: float) -> str | None:
        """Why a worker is to be replaced, if this was its last pulse that many seconds ago."""
        if self.stall or silence < self.stall_seconds:
            return self.stall
        if self.game is None:
            return f"it has been frozen for {self.stall_seconds:g} s"
        cause = "It hangs in compiled code, or its process is frozen"
        return f"{no_progress(self.game, self.stall_seconds)}. {cause}"


class Vigil:
    """Kept by a thread that waits for the coordinator, for other threads to read."""

    def __init__(self, on_outage: Callable[[str], None] = lambda _: None) -> None:
        self._on_outage = on_outage
        self._silent_since: float | None = None
        self._outage: str | None = None

    @property
    def outage(self) -> str | None:
        return self._outage or patience.outage()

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

    def feel(self, pulse: Pulse) -> None:
        if pulse.outage and pulse.outage != self._outage:
            self._on_outage(pulse.outage)
        self._silent_since, self._outage = time.monotonic(), pulse.outage
