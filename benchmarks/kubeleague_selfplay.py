"""KubeLeague's speed on a league, sampling and learning included.

The clock starts after a warm-up. An actor waits while the learner is a batch behind, and the share
of samples that the learner dropped is taken off the steps.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from benchmarks.pools import fill_pool
from kubeleague.runtime.local.run import prepare
from kubeleague.runtime.telemetry.bottleneck import share

HERE = Path(__file__).parent


def measure(manifest, overrides, pool, warm_up, seconds):
    overrides = [f"spec.stop.seconds={warm_up + seconds}", *overrides]
    marks, actor_mib = {}, []

    def watch(progress):
        updates = progress.updates
        if progress.stage == "training" and progress.seconds >= warm_up and updates:
            marks.setdefault(updates, (time.perf_counter(), progress))
            if progress.seconds_left < 2 and not actor_mib:
                actor_mib.append(memory_of_an_actor())

    with tempfile.TemporaryDirectory() as store:
        if pool:
            fill_pool(prepare(manifest, store, False, overrides).config, store, pool)
        prepare(manifest, store, False, overrides).train(
            serial=False, metrics_port=None, watch=watch
        )
    (start, first), *_, (end, last) = marks.values()
    before, after = first.learners[0], last.learners[0]
    learnt, dropped = after.samples - before.samples, after.dropped_samples - before.dropped_samples
    steps = (last.steps - first.steps) * learnt / (learnt + dropped)
    return {
        "steps_per_second": round(steps / (end - start)),
        "samples_per_second": round(learnt / (end - start)),
        "policy_lag": round(after.metrics["policy_lag"], 1),
        "actors": len(last.actor_steps),
        "actor_mib": actor_mib[0],
        "actor_time": shares(first.actor_seconds, last.actor_seconds),
        "learner_time": shares(before.seconds, after.seconds),
    }


def shares(before, after):
    seconds = Counter(after) - Counter(before)
    return {activity: round(share(activity, seconds), 2) for activity in seconds}


def memory_of_an_actor():
    """Resident MiB of the first actor, less the pages that it shares."""
    workers = psutil.Process().children(recursive=True)
    memory = next(p for p in workers if p.cmdline()[0].startswith("ray::actor")).memory_info()
    return round((memory.rss - memory.shared) / 2**20)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--manifest", default="selfplay.yaml", help="in this folder")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--warm-up", type=float, default=18, help="seconds: spare actors join")
    parser.add_argument("--pool", type=int, default=0, help="begin with this many snapshots")
    parser.add_argument("overrides", nargs="*", help="as for `kubeleague run --set`")
    options = parser.parse_args()
    metrics = measure(
        HERE / options.manifest, options.overrides, options.pool, options.warm_up, options.seconds
    )
    print(json.dumps(vars(options) | metrics))


if __name__ == "__main__":
    main()
