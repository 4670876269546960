"""Decides when each resource is reconciled: on a change, on request, and after a failure."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from kubeleague_operator import metrics
from kubeleague_operator.resources import Key

RESYNC_SECONDS = 300.0
_MAX_BACKOFF_SECONDS = 60.0

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Requeue:
    """A reconcile's result: when to reconcile again. After a failure, the retry comes sooner."""

    seconds: float = RESYNC_SECONDS
    failed: bool = False


class WorkQueue:
    """A queue of resources to reconcile, like client-go's. It holds each key once, and gives it to
    one worker at a time. `sync` reconciles a key, and returns None if the resource is gone."""

    def __init__(
        self, sync: Callable[[Key], Awaitable[Requeue | None]], first_backoff: float = 0.5
    ) -> None:
        self._sync = sync
        self._first_backoff = first_backoff
        self._ready: asyncio.Queue[Key] = asyncio.Queue()
        self._dirty: set[Key] = set()
        self._running: set[Key] = set()
        self._timers: dict[Key, asyncio.TimerHandle] = {}
        self._failures: Counter[Key] = Counter()

    @property
    def depth(self) -> int:
        return self._ready.qsize()

    def add(self, key: Key) -> None:
        if timer := self._timers.pop(key, None):
            timer.cancel()
        if key not in self._dirty and key not in self._running:
            self._ready.put_nowait(key)
        self._dirty.add(key)

    async def work(self) -> None:
        while True:
            key = await self._ready.get()
            self._dirty.remove(key)
            self._running.add(key)
            delay = await self._run(key)
            self._running.remove(key)
            if key in self._dirty:
                self._ready.put_nowait(key)
            elif delay is not None:
                self._timers[key] = asyncio.get_running_loop().call_later(delay, self.add, key)

    async def _run(self, key: Key) -> float | None:
        try:
            with metrics.RECONCILE_SECONDS.time():
                requeue = await self._sync(key)
        except Exception:
            _log.exception("%s: the reconcile failed", key)
            requeue = Requeue(failed=True)
        if requeue is None or not requeue.failed:
            del self._failures[key]
            return requeue.seconds if requeue else None
        metrics.RECONCILE_ERRORS.inc()
        backoff = self._first_backoff * 2.0 ** min(self._failures[key], 16)
        self._failures[key] += 1
        return min(backoff, _MAX_BACKOFF_SECONDS, requeue.seconds)
