"""KubeLeague's speed on Connect Four self-play, sampling and learning included.

As for Sample Factory, only moves that the learner has finished with are counted, and the clock
starts after the warm-up updates.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

from kubeleague.runtime.running import prepare

WARM_UP_UPDATES = 8
WARM_UP_SECONDS = 3


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("overrides", nargs="*", help="as for `kubeleague run --set`")
    options = parser.parse_args()
    overrides = [f"spec.stop.seconds={options.seconds + WARM_UP_SECONDS}", *options.overrides]
    manifest = Path(__file__).with_name("selfplay.yaml")
    first_seen = {}

    def watch(progress):
        for learner in progress.learners:
            if learner.updates >= WARM_UP_UPDATES and progress.stage == "training":
                first_seen.setdefault(learner.samples, time.perf_counter())

    with tempfile.TemporaryDirectory() as store:
        prepare(manifest, store, False, overrides).train(
            serial=False, metrics_port=None, watch=watch
        )
    (first, start), *_, (last, end) = first_seen.items()
    print(json.dumps(vars(options) | {"steps_per_second": round((last - first) / (end - start))}))


if __name__ == "__main__":
    main()
