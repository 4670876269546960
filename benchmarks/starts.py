"""How long commands take to start: medians of five, after one that fills the disk's cache."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.scraping import metrics_at
from tests.support.waiting import free_port

KUBELEAGUE = [sys.executable, "-m", "kubeleague"]
ROOT = Path(__file__).parents[1]


def seconds_of(*arguments):
    began = time.perf_counter()
    subprocess.run([*KUBELEAGUE, *arguments], check=True, capture_output=True)
    return time.perf_counter() - began


def seconds_to_first_step():
    """Until the run's own metrics show one."""
    with tempfile.TemporaryDirectory() as store:
        port, began = free_port(), time.perf_counter()
        command = ["run", ROOT / "examples/connect-four.yaml", "--store", store]
        command += ["--metrics-port", str(port)]
        with subprocess.Popen([*KUBELEAGUE, *command], stderr=subprocess.DEVNULL) as run:
            while not metrics_at(f"http://127.0.0.1:{port}").get("kubeleague_steps_total"):
                assert run.poll() is None, "the run has ended"
                time.sleep(0.1)
            seconds = time.perf_counter() - began
            run.terminate()
    return seconds


def measure():
    store = ROOT / "tests/store/released/format-1/league"
    timings = {
        "From `kubeleague run` to the first step": seconds_to_first_step,
        "`kubeleague --help`": lambda: seconds_of("--help"),
        "`kubeleague standings`": lambda: seconds_of("standings", store),
    }
    return {
        name: statistics.median([timing() for _ in range(6)][1:])
        for name, timing in timings.items()
    }


if __name__ == "__main__":
    for name, seconds in measure().items():
        print(f"| {name} | {seconds:.2f} s |")
