"""Detects a game or a learner that hangs. A hung thread cannot report, so other threads poll."""

import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import ClassVar, NoReturn, Self, TypeVar

from kubeleague.errors import KubeLeagueError

T = TypeVar("T")

POLL_SECONDS = 0.5
_FRAMES_SHOWN = 5
_MIN_SUSPECT_AFTER = 10
_OUR_FOLDER = Path(__file__).parents[1]


class HangError(KubeLeagueError):
    """A game or a learner has made no progress for too long, and was stopped."""


@dataclass(frozen=True)
class StallLimit:
    """How long a game or a learner may make no progress, and the manifest field that says so."""

    subject: str
    setting: str
    seconds: float


@dataclass(frozen=True)
class Stall:
    """A call that has run suspiciously long. Once it is over its limit, it counts as a hang."""

    limit: StallLimit
    seconds: float
    place: str | None
    """The top of the stack. None if the process does not answer."""

    @property
    def is_over_limit(self) -> bool:
        return self.seconds >= self.limit.seconds

    @property
    def notice(self) -> str:
        wait = f"Waiting up to {self.limit.seconds:g} s ({self.limit.setting})"
        where = f"is at:\n{self.place}" if self.place else "does not answer"
        return f"{wait} for {self.limit.subject}, which {where}"

    def __str__(self) -> str:
        limit = self.limit
        span = f"{limit.seconds:g} s ({limit.setting})"
        span = span if self.is_over_limit else f"{self.seconds:.0f} s"
        where = f"at:\n{self.place}" if self.place else "in compiled code, or its process is frozen"
        return f"{limit.subject} has made no progress in {span}. It hangs {where}"

    def out_of_time_message(self) -> str:
        """The error for a run whose time is up, and whose last matches no actor can play."""
        advice = "Training is saved: run it again to play the last matches."
        return f"stop.seconds has passed, and {self}\n{advice}"


class StallWatch:
    """A stopwatch around calls to a game or a trainer (`with watch:`), for detecting hangs."""

    latest: ClassVar["StallWatch | None"] = None
    """The watch that was entered last. One is enough, since a process works in one thread."""

    def __init__(
        self, game: str, seconds: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.limit, self._clock = (
            StallLimit(f"the game {game}", "actors.stallSeconds", seconds),
            clock,
        )
        self._thread: int | None = None
        self._since = self._longest = 0.0
        self._is_building = False
        self._call: tuple[object, float] = None, 0

    @classmethod
    def of_learner(cls, player: str, seconds: float) -> Self:
        watch = cls("", seconds)
        watch.limit = StallLimit(f"the learner of {player}", "learners.stallSeconds", seconds)
        return watch

    @property
    def seconds(self) -> float:
        return self.limit.seconds

    @property
    def suspect_after(self) -> float:
        """How long one call may take before it is suspected. A slow game gets more time."""
        usual = max(_MIN_SUSPECT_AFTER, 2 * self._longest)
        return self.seconds if self._is_building else min(usual, self.seconds)

    @property
    def since(self) -> float | None:
        """When the timed code last made progress. None outside `with`."""
        return None if self._thread is None else self._since

    def __enter__(self) -> None:
        self._since, self._thread = self._clock(), threading.get_ident()
        StallWatch.latest = self

    def __exit__(self, *_: object) -> None:
        self._thread = None
        self.restart()

    @contextmanager
    def building(self) -> Iterator[None]:
        """Times start-up. Imports and maps load slowly, so no call is suspected below the limit."""
        self._is_building = True
        try:
            with self:
                yield
        finally:
            self._is_building = False

    def restart(self) -> None:
        """Records progress within a long `with` block."""
        now = self._clock()
        if not self._is_building:
            self._longest = max(self._longest, now - self._since)
        self._since = now

    def ignore_elapsed_time(self) -> None:
        """Restarts the stopwatch after a pause that was not the timed code's fault."""
        self._since = self._clock()

    def untimed(self, wait: Callable[..., T], *arguments: object) -> T:
        """Calls `wait` with the stopwatch paused, since waiting for another process is no hang."""
        if (thread := self._thread) != threading.get_ident():
            return wait(*arguments)
        self._thread = None
        try:
            return wait(*arguments)
        finally:
            self._since, self._thread = self._clock(), thread

    def poll(self) -> Stall | None:
        """The current stall, if any. Poll this: many short calls in one tick are not suspected."""
        frame, since = sys._current_frames().get(self._thread or 0), self._since
        now = self._clock()
        if frame is None or self._thread is None:
            self._call = None, now
            return None
        if (call := (since, _external_call(frame))) != self._call[0]:
            self._call = call, now
        seconds = now - (since if now - since >= self.seconds else self._call[1])
        if seconds < self.suspect_after or _is_in_a_debugger(frame):
            return None
        place = "".join(traceback.format_stack(frame, _FRAMES_SHOWN)).rstrip()
        return Stall(self.limit, seconds, place)


def _external_call(top: FrameType) -> FrameType:
    """The frame of KubeLeague's innermost call to other code. Each call has a new frame."""
    callee = top
    for frame, _ in traceback.walk_stack(top):
        if Path(frame.f_code.co_filename).is_relative_to(_OUR_FOLDER):
            break
        callee = frame
    return callee


def _is_in_a_debugger(top: FrameType) -> bool:
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(top))
    return any(module in ("bdb", "pdb") or "pydevd" in module for module in modules)


def end_on_stall(end: Callable[[str], NoReturn]) -> None:
    """Calls `end` from a new thread on a hang. For a process whose heartbeat nobody checks."""

    def watch() -> None:
        while True:
            if (stall := StallWatch.latest and StallWatch.latest.poll()) and stall.is_over_limit:
                end(str(stall))
            time.sleep(POLL_SECONDS)

    threading.Thread(target=watch, daemon=True).start()
