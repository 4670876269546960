"""Trains leagues for the benchmarks of learning, and plays their players."""

import json
import subprocess
import sys

import kubeleague


def command(*arguments):
    words = [sys.executable, "-m", "kubeleague", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout)


def versus(store, *players, matches=200):
    return command("versus", store, *players, "--matches", matches, "--allow-code")


def train(store, game, steps, seed, player=None, **fields):
    """`player` holds the fields of `main`, and `fields` are others of the spec."""
    spec = {"game": {"name": game}, "stop": {"steps": steps}, "seed": seed}
    spec |= {"players": [{"name": "main", **(player or {})}], **fields}
    manifest = {"apiVersion": "kubeleague.dev/v1alpha1", "kind": "League", "spec": spec}
    return kubeleague.run(manifest | {"metadata": {"name": "defaults"}}, store, serial=True)


def beside(store, suffix):
    return store.with_name(f"{store.name}-{suffix}")


def score_across(store, other, game):
    """The score of one store's `main` against another's. They meet in a third league."""
    imported = [
        {"name": name, "checkpoint": {"store": str(source)}}
        for name, source in {"one": store, "other": other}.items()
    ]
    train(meeting := beside(store, "meeting"), game, 1, 0, players=[{"name": "main"}, *imported])
    return versus(meeting, "one", "other", matches=1000)["score"]
