"""Notices a game that hangs. Its thread can tell nobody, so any other may ask."""

import logging
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ClassVar, NoReturn, TypeVar

from kubeleague.errors import KubeLeagueError

T = TypeVar("T")

_log = logging.getLogger(__name__)

_FRAMES_SHOWN = 5
_POLL_SECONDS = 0.5
_NOTICE_SECONDS = 10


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

    def restart(self) -> None:
        """The game has made progress in a long `with`."""
        self._since = time.monotonic()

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
        place = self.place_after(self.seconds)
        return place and f"{no_progress(self.game, self.seconds)}. It hangs at:\n{place}"

    def place_after(self, seconds: float) -> str | None:
        """The top of the game's stack, if its current call has taken this long."""
        since = self._since
        if since is None or time.monotonic() - since < seconds:
            return None
        frame = sys._current_frames().get(self._thread)
        return "".join(traceback.format_stack(frame, _FRAMES_SHOWN)).rstrip()


def no_progress(game: str, seconds: float) -> str:
    return f"the game {game} has made no progress in {seconds:g} s (actors.stallSeconds)"


def end_on_stall(end: Callable[[str], NoReturn]) -> None:
    """For a process whose pulse nobody takes."""

    def watch() -> None:
        while not (stall := StallWatch.latest and StallWatch.latest.stall):
            time.sleep(_POLL_SECONDS)
        end(stall)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def raising_on_stall() -> Iterator[None]:
    """For a game that is played in the main thread: a stall becomes an error in that thread.

    Someone is waiting at the terminal, so it says much sooner where a slow game is.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    ended, stalls = threading.Event(), list[str]()

    def watch() -> None:
        has_told = False
        while not ended.wait(_POLL_SECONDS):
            if not (latest := StallWatch.latest):
                continue
            if stall := latest.stall:
                stalls.append(stall)
                # Unlike an exception that is set on a thread, a signal also ends a blocked call.
                signal.pthread_kill(main_thread, signal.SIGUSR1)
            elif not has_told and (place := latest.place_after(_NOTICE_SECONDS)):
                has_told = True
                wait = f"Waiting up to {latest.seconds:g} s (actors.stallSeconds)"
                _log.warning("%s for the game, which is at:\n%s", wait, place)

    def give_up(*_: object) -> None:
        if stalls and not ended.is_set():
            raise KubeLeagueError(stalls[-1])

    main_thread, previous = threading.get_ident(), signal.signal(signal.SIGUSR1, give_up)
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
        signal.signal(signal.SIGUSR1, previous)
