"""One trial's process, and its parent's hold on it."""

import os
import select
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress

from kubeleague.errors import KubeLeagueError
from kubeleague.games.user_code import users_traceback
from kubeleague.runtime.local.league import LocalRun
from kubeleague.spec.base import Data
from kubeleague.spec.resources.league import League
from kubeleague.spec.wire.code import Code

# A trial that does not even hear a request to stop hangs in compiled code.
_SECONDS_TO_HEAR = 15
_FRAMES_SHOWN = 3


class TrialJob(Data):
    league: League
    code: Code
    store: str
    serial: bool


class TrialProcess:
    def __init__(self, order: TrialJob) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115  (closed in `outcome`)
        self._receipt, its_end = os.pipe()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(its_end)],
            pass_fds=[its_end],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=self._errors,
            env=os.environ | ({"OMP_NUM_THREADS": "1"} if order.serial else {}),
            start_new_session=True,  # Ctrl-C is for the parent to pass on.
        )
        os.close(its_end)
        self._hear_by = 0.0
        assert self._process.stdin is not None
        self._line = self._process.stdin
        self._line.write(f"{order.model_dump_json()}\n".encode())
        self._line.flush()

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def stop(self) -> None:
        """It saves first."""
        self._hear_by = time.monotonic() + _SECONDS_TO_HEAR
        self._line.close()

    def outcome(self) -> str | None:
        """Once it has ended or been told to stop: None if it finished, or else why not."""
        if not select.select([self._receipt], [], [], max(0, self._hear_by - time.monotonic()))[0]:
            self._process.kill()
        os.close(self._receipt)
        status = self._process.wait()
        self._line.close()
        with self._errors:
            self._errors.seek(0)
            words = self._errors.read().decode(errors="replace").strip()
        return (_shortened(words) or f"its process ended with {status}") if status else None


def _shortened(words: str) -> str:
    """`faulthandler` prints the stack of every thread, the main one last and from its top."""
    _, timeout, stacks = words.rpartition("Timeout (")
    if not (timeout and (heading := "(most recent call first):\n") in stacks):
        return words
    frames = stacks.rpartition(heading)[2].splitlines()[:_FRAMES_SHOWN]
    return "\n".join(["it hangs in compiled code, called from:", *frames])


def _stop_with_the_parent(receipt: int) -> None:
    """The line also closes when the parent is killed."""
    os.read(sys.stdin.fileno(), 1)
    with suppress(BrokenPipeError):
        os.write(receipt, b".")
    os.kill(os.getpid(), signal.SIGTERM)


def main() -> None:
    order = TrialJob.model_validate_json(sys.stdin.buffer.readline())
    threading.Thread(target=_stop_with_the_parent, args=[int(sys.argv[1])], daemon=True).start()
    try:
        # The sweep's own store keeps a second sweep out, so any other writer is a stale one.
        LocalRun(order.league, order.code, order.store, take_over=True).train(
            serial=order.serial, metrics_port=None
        )
    except KubeLeagueError as error:
        sys.exit(str(error))
    except Exception as error:
        sys.exit(users_traceback(error))


if __name__ == "__main__":
    main()
