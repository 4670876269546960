"""Retries store calls without limit while a bucket is unreachable or a disk is full.

A blocked thread cannot report its wait, so `outage` reports it for the whole process.
"""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from kubeleague.store.backend import Backend, UnavailableError

T = TypeVar("T")

_RETRY_SECONDS = 2
# A call this slow is an outage: a bucket's client retries silently, and a lost NFS server hangs.
_NO_ANSWER_SECONDS = 15

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Call:
    """A store call in progress. `cause` is its first error, if it has had one."""

    address: str
    began: float
    cause: str | None = None

    @property
    def outage(self) -> str | None:
        is_late = time.monotonic() - self.began > _NO_ANSWER_SECONDS
        return self.cause or (f"the store {self.address} does not answer" if is_late else None)


_pending_calls: set[_Call] = set()
_seconds_lost = 0.0


def outage() -> str | None:
    """The store failure that blocks this process, if any. The text is constant while it lasts."""
    return next(filter(None, (call.outage for call in _pending_calls.copy())), None)


def clock_without_outages() -> float:
    """A monotonic clock for timeouts. It omits outages, in which no worker can train or report."""
    return time.monotonic() - _seconds_lost


def log_outage(cause: str) -> None:
    _log.warning("Waiting for the store, and going on when it is back: %s", cause)


class RetryingBackend:
    """Wraps a backend, and retries each call for as long as the storage is unavailable."""

    def __init__(self, backend: Backend) -> None:
        self.address, self._backend = backend.address, backend

    def read(self, name: str, limit: int | None = None) -> bytes | None:
        return retry_until_done(self.address, partial(self._backend.read, name, limit))

    def create(self, name: str, data: bytes) -> bool:
        return retry_until_done(self.address, partial(self._backend.create, name, data))

    def names(self, folder: str) -> list[str]:
        return retry_until_done(self.address, partial(self._backend.names, folder))

    def delete(self, name: str) -> None:
        retry_until_done(self.address, partial(self._backend.delete, name))


def retry_until_done(address: str, attempt: Callable[[], T]) -> T:
    """Calls `attempt` again for as long as it raises `UnavailableError`."""
    global _seconds_lost
    _pending_calls.add(call := _Call(address, time.monotonic()))
    try:
        while True:
            try:
                return attempt()
            except UnavailableError as error:
                if call.cause is None:  # Later errors differ only in file names and times.
                    call.cause = str(error)
                    log_outage(call.cause)
            time.sleep(_RETRY_SECONDS)
    finally:
        _seconds_lost += time.monotonic() - call.began if call.outage else 0
        _pending_calls.remove(call)
