"""Kills a store's writer in mid-write, again and again, and checks the store each time."""

import itertools
import json
import multiprocessing
import random
import signal
import sys
from collections import Counter
from pathlib import Path

import kubeleague.store
from kubeleague.store.backend import DamagedError
from kubeleague.store.reader import StoreReader, open_backend
from kubeleague.store.record import Record, WriterId
from kubeleague.store.takeover import take_store
from kubeleague.store.verifying import verify
from kubeleague.store.writer import GRACE_SECONDS

# The tests' own process has threads, which a fork would lose.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload([__name__, "kubeleague.store.bucket"])
STORE_CODE = str(Path(kubeleague.store.__file__).parent)
# Enough for a takeover and a few commits.
MAX_LINES = 2000
# Each fork would otherwise build the models again.
Record.model_rebuild()
WriterId.model_rebuild()


def weights_of(number):
    return random.Random(number).randbytes(200_000)


def save(writer):
    """Every fifth file stays, as in a pool. Each commit is an age after the last, so others go."""
    before = writer.previous.content if writer.previous else {"number": 0, "history": None}
    number = before["number"] + 1
    writer._clock = lambda: number * GRACE_SECONDS
    file = writer.add_weights(weights_of(number))
    pool = before.get("pool", []) + [file] * (number % 5 == 0)
    history = writer.add_history(json.dumps({"previous": before["history"]}).encode())
    content = {"number": number, "file": file, "pool": pool, "history": history}
    writer.commit(content, {file, *pool}, closed=False)
    return number


def write_until_killed(address, keys, lines, delay, line):
    """An unhandled SIGALRM ends the process on the spot, also inside a system call or a request."""
    backend, countdown = open_backend(address, keys), itertools.count(lines, -1)

    def trace(frame, event, argument):
        code = frame.f_code
        # Most of the lines that open a bucket only look through the environment.
        if (
            not code.co_filename.startswith(STORE_CODE)
            or "_client" in code.co_qualname
            or "_hidden" in code.co_qualname
        ):
            return None
        if not next(countdown):
            line.send(frame.f_code.co_qualname)
            signal.setitimer(signal.ITIMER_REAL, delay)
        return trace

    def write(writer):
        while True:
            line.send(save(writer))

    sys.settrace(trace)
    take_store(backend, WriterId.of_this_process(), True, write)


class WatchfulReader(StoreReader):
    """Notes each record that a listing showed but that could not be read."""

    def __init__(self, backend, fleeting):
        super().__init__(backend)
        self._fleeting = fleeting

    def record(self, number):
        try:
            return super().record(number)
        except DamagedError:
            self._fleeting.append(number)
            raise


def crash_repeatedly(address, keys, seeds, fleeting=None):
    """Returns how often each function was the last to be noted."""
    reader = WatchfulReader(open_backend(address, keys), [] if fleeting is None else fleeting)
    places, acknowledged = Counter(), 0
    for seed in seeds:
        dice, (ours, theirs) = random.Random(seed), PROCESSES.Pipe(duplex=False)
        fuse = dice.randrange(MAX_LINES), 10 ** dice.uniform(-6, -2)
        writer = PROCESSES.Process(target=write_until_killed, args=(address, keys, *fuse, theirs))
        writer.start()
        writer.join()
        assert writer.exitcode == -signal.SIGALRM, seed
        while ours.poll():
            if isinstance(word := ours.recv(), str):
                places[word] += 1
            else:
                acknowledged = word
        if acknowledged or reader.newest_record():
            findings = verify(reader)
            assert (findings.is_intact, findings.damage) == (True, {}), (seed, findings.damage)
            content = findings.last_intact.content
            assert content["number"] >= acknowledged, seed
            assert reader.file(content["file"]) == weights_of(content["number"]), seed
            assert len(content["pool"]) == content["number"] // 5, seed
    return places
