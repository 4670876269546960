"""How long a default Connect Four league trains until a snapshot scores 0.8 against `mcts:10`.

The snapshots are scored after the run, so that scoring takes no time from training. Only the
command line and the metrics are used, so an earlier commit can be measured in the same way.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.scraping import metrics_at
from tests.support.waiting import free_port

HERE = Path(__file__).parent
KUBELEAGUE = [sys.executable, "-m", "kubeleague"]
GOAL, MATCHES = 0.8, 1000


def snapshot_times(store, seed, steps):
    """Trains, and returns the seconds from the first step to each snapshot.

    The run is stopped from outside, because `stop.steps` would change the default schedules.
    """
    port, began, times = free_port(), None, []
    command = ["run", HERE / "league.yaml", "--store", store, "--set", f"spec.seed={seed}"]
    command += ["--metrics-port", str(port)]
    run, played = subprocess.Popen([*KUBELEAGUE, *command], stderr=subprocess.DEVNULL), 0
    try:
        while played < steps:
            assert run.poll() is None, "the run has ended"
            time.sleep(0.5)
            metrics = metrics_at(f"http://127.0.0.1:{port}")
            if played := metrics.get("kubeleague_steps_total", 0):
                began = began or time.perf_counter()
                snapshots = int(metrics["kubeleague_pool_size"]) - 1  # `random` is in the pool.
                times += [time.perf_counter() - began] * (snapshots - len(times))
    finally:
        run.terminate()
        run.wait()
    return times


def seconds_to_goal(store, times):
    """Interpolates between the first snapshot that reaches the goal and the one before it."""
    earlier_time = earlier_score = 0
    for number, seconds in enumerate(times, 1):
        command = ["versus", store, f"main@{number}", "mcts:10", f"--matches={MATCHES}", "--json"]
        output = subprocess.run([*KUBELEAGUE, *command], capture_output=True, check=True).stdout
        if (score := json.loads(output)["score"]) >= GOAL:
            share = (GOAL - earlier_score) / (score - earlier_score)
            return round(earlier_time + share * (seconds - earlier_time), 1)
        earlier_time, earlier_score = seconds, score
    return math.inf


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commit", help="measure this commit, and not the working tree")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=6_000_000, help="how long to train")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.commit:
            export = ["git", "-C", HERE.parent, "archive", options.commit, "trainer"]
            archive = subprocess.run(export, stdout=subprocess.PIPE, check=True).stdout
            subprocess.run(["tar", "-x", "-C", scratch], input=archive, check=True)
            os.environ["PYTHONPATH"] = f"{scratch}/trainer"
        store = f"{scratch}/store"
        seconds = seconds_to_goal(store, snapshot_times(store, options.seed, options.steps))
    print(json.dumps(vars(options) | {"seconds_to_goal": seconds}))


if __name__ == "__main__":
    main()
