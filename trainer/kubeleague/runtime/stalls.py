"""Notices a game that hangs. Its thread can tell nobody, so any other may ask."""

import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import ClassVar, NoReturn, TypeVar

T = TypeVar("T")

_FRAMES_SHOWN = 5
_POLL_SECONDS = 0.5


class StallWatch:
    """Times what is done inside `with`."""

    latest: ClassVar["StallWatch | None"] = None
    """A process plays one game at a time."""

    def __init__(self, game: str, seconds: float) -> None:
        self.game, self.seconds = game, seconds
        self._since: float | None = None
        self._thread = 0
        StallWatch.latest = self

    def __enter__(self) -> None:
        self._thread, self._since = threading.get_ident(), time.monotonic()

    def __exit__(self, *_: object) -> None:
        self._since = None

    def excuse(self, wait: Callable[[str], T], argument: str) -> T:
        """A call whose time is not the game's fault."""
        if self._since is None or threading.get_ident() != self._thread:
            return wait(argument)
        self._since = None
        try:
            return wait(argument)
        finally:
            self._since = time.monotonic()

    @property
    def stall(self) -> str | None:
        since = self._since
        if since is None or time.monotonic() - since < self.seconds:
            return None
        frame = sys._current_frames().get(self._thread)
        place = "".join(traceback.format_stack(frame, _FRAMES_SHOWN)).rstrip()
        return f"{no_progress(self.game, self.seconds)}. It hangs at:\n{place}"


def no_progress(game: str, seconds: float) -> str:
    return f"the game {game} has made no progress in {seconds:g} s (actors.stallSeconds)"


def end_on_stall(end: Callable[[str], NoReturn]) -> None:
    """For a process whose pulse nobody takes."""

    def watch() -> None:
        while not (stall := StallWatch.latest and StallWatch.latest.stall):
            time.sleep(_POLL_SECONDS)
        end(stall)

    threading.Thread(target=watch, daemon=True).start()
