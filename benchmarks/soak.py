"""Trains for an hour, and shows how each process's memory and the store grow after a warm-up.

Then it kills the run with SIGKILL, and times how long its processes outlive it.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import psutil

from kubeleague.saved.league import open_league

EXAMPLE = Path(__file__).parents[1] / "examples/connect-four.yaml"
SAMPLE_SECONDS = 15
# Replaced weights stay for ten minutes, so the store is warm only after that.
WARM_UP_MINUTES, WINDOW_MINUTES = 12, 3


def memory_of(run: psutil.Process) -> dict[str, float]:
    """Resident MiB. Its own leaves out pages of files and of the object store."""
    sizes = {}
    for process in (run, *run.children(recursive=True)):
        words = [Path(word).name for word in process.cmdline()[:4] if not word.startswith("-")]
        # A Ray actor's title ends in the method that it is running.
        name = words[0].partition(".")[0] if "::" in words[0] else " ".join(words[:2])
        memory = process.memory_info()
        sizes[f"{process.pid} {name}"] = memory.rss / 2**20
        sizes[f"{process.pid} {name}, its own"] = (memory.rss - memory.shared) / 2**20
    return sizes


def parts_of(store: Path) -> dict[str, float]:
    """MiB."""
    _, saved = open_league(store)
    pool = {player.weights for player in saved.state.frozen.values()}
    sizes = defaultdict[str, float](float)
    for file in store.glob("[!.]*/*"):
        folder = file.parent.name
        part = "the pool's weights" if f"{folder}/{file.name}" in pool else folder
        sizes[f"store: {part}"] += file.stat().st_size / 2**20
    return sizes | {"steps, in millions": saved.state.steps / 1e6, "pool": len(saved.state.pool)}


def seconds_to_clear_up(run: psutil.Process) -> float:
    def lives(process: psutil.Process) -> bool:
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE
        return False

    processes, killed_at = run.children(recursive=True), time.monotonic()
    run.kill()
    while any(map(lives, processes)):
        time.sleep(0.05)
    return time.monotonic() - killed_at


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    minutes = parser.parse_args().minutes
    samples = defaultdict[str, dict[float, float]](dict)
    with tempfile.TemporaryDirectory() as store:
        command = ["kubeleague", "run", str(EXAMPLE), "--store", store, "--set", "spec.stop=null"]
        with subprocess.Popen([sys.executable, "-m", *command]) as run:
            began = time.monotonic()
            time.sleep(60 * WARM_UP_MINUTES)
            while (minute := (time.monotonic() - began) / 60) < minutes and run.poll() is None:
                try:
                    sizes = memory_of(psutil.Process(run.pid)) | parts_of(Path(store))
                except FileNotFoundError:  # It was collected just then.
                    continue
                for name, size in sizes.items():
                    samples[name][minute] = size
                time.sleep(SAMPLE_SECONDS)
            dead_but_rewarded = seconds_to_clear_up(psutil.Process(run.pid))
    print("| MiB | After the warm-up | At the end | Growth |\n|---|--:|--:|--:|")
    for name, sizes_by_minute in samples.items():
        first, last = (
            statistics.median(
                v for at, v in sizes_by_minute.items() if abs(at - edge) < WINDOW_MINUTES
            )
            for edge in (min(sizes_by_minute), max(sizes_by_minute))
        )
        print(f"| {name} | {first:.1f} | {last:.1f} | {last / first - 1:.1%} |")
    print(f"\nThe last process ended {dead_but_rewarded:.1f} s after SIGKILL.")


if __name__ == "__main__":
    main()
