"""One trial's process, and its parent's hold on it."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from typing import NoReturn

from kubeleague.errors import KubeLeagueError
from kubeleague.games.user_code import users_traceback
from kubeleague.runtime.local.league import LocalRun
from kubeleague.runtime.stalls import end_on_stall
from kubeleague.spec.base import Data
from kubeleague.spec.code import Code
from kubeleague.spec.league import League


class Order(Data):
    league: League
    code: Code
    store: str
    serial: bool


class TrialProcess:
    def __init__(self, order: Order) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115  (closed in `outcome`)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=self._errors,
            env=os.environ | ({"OMP_NUM_THREADS": "1"} if order.serial else {}),
            start_new_session=True,  # Ctrl-C is for the parent to pass on.
        )
        assert self._process.stdin is not None
        self._line = self._process.stdin
        self._line.write(f"{order.model_dump_json()}\n".encode())
        self._line.flush()

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def stop(self) -> None:
        """It saves first."""
        self._line.close()

    def outcome(self) -> str | None:
        """Waits for its end. None if it finished, and otherwise why not."""
        status = self._process.wait()
        self._line.close()
        with self._errors:
            self._errors.seek(0)
            words = self._errors.read().decode(errors="replace").strip()
        return (words or f"its process ended with {status}") if status else None


def _stop_with_the_parent() -> None:
    """The line also closes when the parent is killed."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _give_up(problem: str) -> NoReturn:
    print(problem, file=sys.stderr, flush=True)
    os._exit(KubeLeagueError.exit_status)


def main() -> None:
    order = Order.model_validate_json(sys.stdin.buffer.readline())
    threading.Thread(target=_stop_with_the_parent, daemon=True).start()
    end_on_stall(_give_up)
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
