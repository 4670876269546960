"""Cleans up the processes of a local run.

After `kill -9` of a run, Ray's agents would linger for a minute, and a game's processes for ever.
"""

import os
import select
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Self

import psutil

_POLL_SECONDS_WHILE_ADOPTING, _POLL_SECONDS = 0.2, 2


class Reaper:
    """A helper process that kills every process that a run has started, however the run ends."""

    def __init__(self, scratch: str, earlier: Iterable[psutil.Process] | None = None) -> None:
        """`earlier` are the children to leave alone. By default, these are all present children."""
        children = psutil.Process().children() if earlier is None else earlier
        ignored = [str(child.pid) for child in children]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, scratch, str(os.getpid()), *ignored],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,  # Signals to the run's process group must not reach it.
        )

    def stop_tracking(self) -> None:
        """Leaves children that start from now on alone, since they belong to the user's program."""
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        with suppress(BrokenPipeError):
            self._process.stdin.write(b".")
        self._process.stdout.read(1)

    def cancel(self) -> None:
        """Stops the reaper without killing any other process."""
        self._process.kill()
        self._process.communicate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        assert self._process.stdin is not None
        with self._process, suppress(BrokenPipeError):
            self._process.stdin.write(b".")


class LazyReaper:
    """Starts a `Reaper` only once a serial run has a child process. Most games start none."""

    def __init__(self) -> None:
        self._earlier, self._next_poll = set(psutil.Process().children()), 0.0
        self._reaper: Reaper | None = None

    def poll(self) -> None:
        if self._reaper is None and time.monotonic() >= self._next_poll:
            self._next_poll = time.monotonic() + _POLL_SECONDS
            self._start_if_needed()

    def close(self, *, end_children: bool) -> None:
        """A game that closed normally has ended its children, so any others are the user's."""
        if end_children:
            self._start_if_needed()
            if self._reaper:
                self._reaper.__exit__()
        elif self._reaper:
            self._reaper.cancel()

    def _start_if_needed(self) -> None:
        if self._reaper is None and set(psutil.Process().children()) - self._earlier:
            self._reaper = Reaper(scratch="", earlier=self._earlier)


def _children(parents: Iterable[psutil.Process], *, recursive: bool) -> set[psutil.Process]:
    children = set()
    for parent in parents:
        with suppress(psutil.NoSuchProcess):
            children.update(parent.children(recursive))
    return children


def _wait_for_message(seconds: float) -> bool:
    """Whether the run sent a byte within `seconds`, or was killed, which closes the pipe."""
    if select.select([sys.stdin], [], [], seconds)[0]:
        os.read(sys.stdin.fileno(), 1)
        return True
    return False


def main(scratch: str, run_id: int, ignored: set[int]) -> None:
    # psutil also compares start times, so a new process that reuses an id is left alone.
    run = [parent for parent in [psutil.Process().parent()] if parent and parent.pid == run_id]
    adopted, tracked, has_message = set[psutil.Process](), set[psutil.Process](), False
    while not has_message:
        has_message = _wait_for_message(_POLL_SECONDS_WHILE_ADOPTING)
        adopted |= {child for child in _children(run, recursive=False) if child.pid not in ignored}
        adopted = set(filter(psutil.Process.is_running, adopted))
        # Listing one process's children scans all processes, and a game may start hundreds.
        others = _children(run, recursive=False) - adopted
        tracked = set(filter(psutil.Process.is_running, tracked))
        tracked |= _children(run, recursive=True) - others - _children(others, recursive=True)
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), b".")
    while not _wait_for_message(_POLL_SECONDS):
        tracked = set(filter(psutil.Process.is_running, tracked))
        tracked |= _children(adopted, recursive=True)
    tracked |= adopted
    for process in tracked | _children(tracked, recursive=True):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), {os.getpid(), *map(int, sys.argv[3:])})
