"""Interrupts a hang in the main thread, for runs in which no other process can kill the worker."""

import faulthandler
import logging
import math
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from kubeleague.runtime.stalls import POLL_SECONDS, HangError, Stall, StallWatch
from kubeleague.spec.sections.placement import STALL_SECONDS

_log = logging.getLogger(__name__)

_STDERR = 2
# If an exception has not ended the hang after this long, the process exits.
_GRACE_SECONDS = 5
# A shorter timer could fire while a large library loads, which also blocks other threads.
_MIN_SECONDS_TO_EXIT = 15


@contextmanager
def raising_on_stall(
    is_urgent: Callable[[Stall], bool] = lambda _: False,
    time_left: Callable[[], float] = lambda: math.inf,
) -> Iterator[None]:
    """Raises `HangError` in the main thread when a stall there reaches its limit or `is_urgent`.

    Compiled code may never see the exception. The process then prints its stack and exits, at the
    limit or when no time is left.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    interrupter = _Interrupter(is_urgent, time_left)
    handlers = {
        signal.SIGUSR1: interrupter.raise_hang_error,
        signal.SIGTSTP: interrupter.suspend,
        signal.SIGCONT: interrupter.resume,
    }
    StallWatch.latest = None
    with ExitStack() as stack:
        for number, handler in handlers.items():
            stack.callback(signal.signal, number, signal.signal(number, handler))
        interrupter.start()
        stack.callback(interrupter.stop)
        yield


class _Interrupter(threading.Thread):
    """A thread that polls the `StallWatch`, and signals the main thread when that one hangs."""

    def __init__(self, is_urgent: Callable[[Stall], bool], time_left: Callable[[], float]) -> None:
        super().__init__(daemon=True)
        self._is_urgent, self._time_left = is_urgent, time_left
        self._main_thread, self._process = threading.get_ident(), os.getpid()
        self._ended, self._timer_lock = threading.Event(), threading.Lock()
        self._pending: tuple[Stall, float | None] | None = None
        """The stall to interrupt, and when it began."""

    def run(self) -> None:
        was_stalled = False
        self._exit_after(STALL_SECONDS)
        while not self._ended.wait(POLL_SECONDS):
            if not (watch := StallWatch.latest):
                self._exit_after(STALL_SECONDS)
                continue
            since, stall, is_timer_set = watch.since, watch.poll(), self._pending is not None
            if stall and not was_stalled:
                _log.warning(stall.notice)
            # A stall must be seen twice, so that `resume` has had time to run after a Ctrl-Z.
            must_end = stall and (self._is_urgent(stall) or stall.is_over_limit) and was_stalled
            self._pending = (stall, since) if stall and must_end else None
            was_stalled = stall is not None
            if self._pending is None:
                allowed = min(watch.seconds, max(watch.suspect_after, self._time_left()))
                self._exit_after(max(allowed + _GRACE_SECONDS, _MIN_SECONDS_TO_EXIT))
                continue
            if not is_timer_set:
                self._exit_after(_GRACE_SECONDS)
            # Unlike an exception that is set on a thread, a signal also ends a blocked call.
            signal.pthread_kill(self._main_thread, signal.SIGUSR1)

    def stop(self) -> None:
        self._ended.set()
        self.join()
        faulthandler.cancel_dump_traceback_later()

    def raise_hang_error(self, *_: object) -> None:
        """Handles the signal, unless the stalled call has returned since the signal was sent."""
        pending, watch = self._pending, StallWatch.latest
        if pending and watch and watch.since is not None and watch.since == pending[1]:
            raise HangError(pending[0])

    def suspend(self, *_: object) -> None:
        """Handles Ctrl-Z. The exit timer is cancelled, or it would run during the pause."""
        if os.getpid() != self._process:  # A game's fork has this handler, but not the timer.
            os.kill(os.getpid(), signal.SIGSTOP)
            return
        with self._timer_lock:
            faulthandler.cancel_dump_traceback_later()
            os.kill(os.getpid(), signal.SIGSTOP)

    def resume(self, *_: object) -> None:
        if watch := StallWatch.latest:
            watch.ignore_elapsed_time()

    def _exit_after(self, seconds: float) -> None:
        """Sets the exit timer, which fires even while compiled code holds the GIL."""
        if "pydevd" not in sys.modules:  # That debugger stops this thread too.
            with self._timer_lock:
                faulthandler.dump_traceback_later(seconds, file=_STDERR, exit=True)
