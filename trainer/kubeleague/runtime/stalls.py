"""Notices a game or a learner that hangs. Its thread can tell nobody, so any other may ask."""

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
_LEAST_SUSPECT_AFTER = 10
_OUR_FOLDER = Path(__file__).parents[1]


class HangError(KubeLeagueError):
    """A game or a learner has been given up."""


@dataclass(frozen=True)
class StallLimit:
    """How long a game or a learner may make no progress."""

    subject: str
    setting: str
    seconds: float


@dataclass(frozen=True)
class Stall:
    """A hang or, below the limit, a call that has taken so long that it may be one."""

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
        """The error of a run whose last matches nobody can play."""
        advice = "Training is saved: run it again to play the last matches."
        return f"stop.seconds has passed, and {self}\n{advice}"


class StallWatch:
    """Times what is done inside `with`."""

    latest: ClassVar["StallWatch | None"] = None
    """The one that was entered last. A process plays or learns in one thread."""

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
        usual = max(_LEAST_SUSPECT_AFTER, 2 * self._longest)
        return self.seconds if self._is_building else min(usual, self.seconds)

    @property
    def since(self) -> float | None:
        """When it last made progress. None outside `with`."""
        return None if self._thread is None else self._since

    def __enter__(self) -> None:
        self._since, self._thread = self._clock(), threading.get_ident()
        StallWatch.latest = self

    def __exit__(self, *_: object) -> None:
        self._thread = None
        self.restart()

    @contextmanager
    def building(self) -> Iterator[None]:
        """Imports and maps take long, so only the limit applies to building."""
        self._is_building = True
        try:
            with self:
                yield
        finally:
            self._is_building = False

    def restart(self) -> None:
        """There has been progress in a long `with`."""
        now = self._clock()
        if not self._is_building:
            self._longest = max(self._longest, now - self._since)
        self._since = now

    def ignore_elapsed_time(self) -> None:
        """The time so far was not its fault."""
        self._since = self._clock()

    def untimed(self, wait: Callable[..., T], *arguments: object) -> T:
        """A call whose time is not the game's fault."""
        if (thread := self._thread) != threading.get_ident():
            return wait(*arguments)
        self._thread = None
        try:
            return wait(*arguments)
        finally:
            self._since, self._thread = self._clock(), thread

    def look(self) -> Stall | None:
        """Call it every second or so. A long tick of many short calls is not suspected."""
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
    """The frame of KubeLeague's innermost call to other code. Each call has a new one."""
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
    """For a process whose pulse nobody takes."""

    def watch() -> None:
        while not (
            (stall := StallWatch.latest and StallWatch.latest.look()) and stall.is_over_limit
        ):
            time.sleep(POLL_SECONDS)
        end(str(stall))

    threading.Thread(target=watch, daemon=True).start()
