"""Runs one trial of a local Sweep in a child process."""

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

# A trial that has not acknowledged a stop request after this long hangs in compiled code.
_SECONDS_TO_HEAR = 15
_FRAMES_SHOWN = 3


class TrialJob(Data):
    """The league that a sweep's child process is to train. It is sent as JSON on standard input."""

    league: League
    code: Code
    store: str
    serial: bool


class TrialProcess:
    """A sweep's handle on the child process that trains one trial."""

    def __init__(self, job: TrialJob) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115  (closed in `outcome`)
        self._ack_pipe, child_end = os.pipe()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(child_end)],
            pass_fds=[child_end],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=self._errors,
            env=os.environ | ({"OMP_NUM_THREADS": "1"} if job.serial else {}),
            start_new_session=True,  # Only the parent gets Ctrl-C, and passes it on.
        )
        os.close(child_end)
        self._ack_deadline = 0.0
        assert self._process.stdin is not None
        self._stdin = self._process.stdin
        self._stdin.write(f"{job.model_dump_json()}\n".encode())
        self._stdin.flush()

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def stop(self) -> None:
        """Asks the trial to save and stop."""
        self._ack_deadline = time.monotonic() + _SECONDS_TO_HEAR
        self._stdin.close()

    def outcome(self) -> str | None:
        """Waits for a trial that has ended or was told to stop. Returns its error, if any."""
        timeout = max(0, self._ack_deadline - time.monotonic())
        if not select.select([self._ack_pipe], [], [], timeout)[0]:
            self._process.kill()
        os.close(self._ack_pipe)
        status = self._process.wait()
        self._stdin.close()
        with self._errors:
            self._errors.seek(0)
            stderr = self._errors.read().decode(errors="replace").strip()
        return (_shortened(stderr) or f"its process ended with {status}") if status else None


def _shortened(stderr: str) -> str:
    """Cuts a `faulthandler` dump down to the top frames of the main thread, which comes last."""
    _, timeout, stacks = stderr.rpartition("Timeout (")
    if not (timeout and (heading := "(most recent call first):\n") in stacks):
        return stderr
    frames = stacks.rpartition(heading)[2].splitlines()[:_FRAMES_SHOWN]
    return "\n".join(["it hangs in compiled code, called from:", *frames])


def _stop_with_the_parent(ack_pipe: int) -> None:
    """Stops the trial when standard input closes: the parent has asked for that, or was killed."""
    os.read(sys.stdin.fileno(), 1)
    with suppress(BrokenPipeError):
        os.write(ack_pipe, b".")
    os.kill(os.getpid(), signal.SIGTERM)


def main() -> None:
    job = TrialJob.model_validate_json(sys.stdin.buffer.readline())
    threading.Thread(target=_stop_with_the_parent, args=[int(sys.argv[1])], daemon=True).start()
    try:
        # The sweep's own store keeps a second sweep out, so any other writer is a stale one.
        run = LocalRun(job.league, job.code, job.store, take_over=True)
        run.train(serial=job.serial, metrics_port=None)
    except KubeLeagueError as error:
        sys.exit(str(error))
    except Exception as error:
        sys.exit(users_traceback(error))


if __name__ == "__main__":
    main()
