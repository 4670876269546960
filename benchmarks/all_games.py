"""Trains every game of some libraries for a few batches, and lists what came of each.

    python -m benchmarks.all_games [openspiel] [classic] [mpe2] [magent2] [gymnasium]

It fails if a game neither trains nor is refused with a reason.
"""

import importlib
import pkgutil
import re
import sys
import tempfile
import time
from collections import Counter

import gymnasium
import pettingzoo
import pyspiel

from kubeleague import InputError
from kubeleague.runtime.local.run import prepare

BATCH, BATCHES = 16, 3


def openspiel():
    importlib.import_module("open_spiel.python.games")
    kinds = pyspiel.registered_games()
    return [f"openspiel:{kind.short_name}" for kind in kinds if kind.default_loadable]


def versioned_modules(package):
    modules = pkgutil.iter_modules(importlib.import_module(package).__path__)
    return [f"pettingzoo:{package}.{m.name}" for m in modules if re.search(r"_v\d+$", m.name)]


FAMILIES = {
    "openspiel": openspiel,
    "classic": lambda: [
        f"pettingzoo:{key}" for key in pettingzoo.aec_registry if "classic/" in key
    ],
    "mpe2": lambda: versioned_modules("mpe2"),
    "magent2": lambda: versioned_modules("magent2.environments"),
    "gymnasium": lambda: [
        f"gymnasium:{key}"
        for key, spec in gymnasium.registry.items()
        if re.search("classic_control|toy_text", str(spec.entry_point))
    ],
}


def updates_after_a_short_run(game):
    player = {
        "name": "main",
        "model": {"hidden": [16]},
        "ppo": {"batchSize": BATCH},
        "opponents": {"strategy": "self"},
    }
    spec = {
        "game": {"name": game, "maxSteps": 20},
        "players": [player],
        "evaluation": {"matches": 2},
        "ratings": {"minMatches": 2},
        "stop": {"steps": 2 * BATCH * BATCHES},
    }
    manifest = {"apiVersion": "kubeleague.dev/v1alpha1", "kind": "League", "spec": spec}
    manifest["metadata"] = {"name": "trial"}
    seen = []
    with tempfile.TemporaryDirectory() as store:
        run = prepare(manifest, store, take_over=False)
        if len(run.config.game.seats) > 20:  # One step of a crowd is many batches.
            run = prepare(manifest, store, False, ["spec.stop.steps=5", "spec.game.maxSteps=3"])
        run.train(serial=True, metrics_port=None, watch=seen.append)
    return seen[-1].learners[0].updates


def verdict_on(game):
    try:
        updates = updates_after_a_short_run(game)
    except InputError as error:
        reason = str(error).partition(": ")[2]
        return "FAILED" if "Traceback" in reason else "refused", reason
    except Exception as error:
        return "FAILED", repr(error)
    return "trained" if updates >= BATCHES else "FAILED", f"{updates} updates"


def main():
    totals = {}
    for family in sys.argv[1:] or FAMILIES:
        counts = totals[family] = Counter()
        for game in sorted(FAMILIES[family]()):
            start = time.perf_counter()
            verdict, detail = verdict_on(game)
            counts[verdict] += 1
            print(f"{verdict:8}{game}: {detail} ({time.perf_counter() - start:.1f} s)", flush=True)
    for family, counts in totals.items():
        print(f"{family}: {', '.join(f'{count} {verdict}' for verdict, count in counts.items())}")
    sys.exit(any(counts["FAILED"] for counts in totals.values()))


if __name__ == "__main__":
    main()
