"""Small leagues that train in a moment."""

import subprocess
import sys

import yaml

import kubeleague
from kubeleague.runtime.saved import open_league
from kubeleague.spec.manifest import read_league

SMALL = {
    "apiVersion": "kubeleague.dev/v1alpha1",
    "kind": "League",
    "metadata": {"name": "small"},
    "spec": {
        "game": {"name": "openspiel:tic_tac_toe"},
        "players": [
            {
                "name": "main",
                "model": {"hidden": [64]},
                "ppo": {"batchSize": 2048, "minibatchSize": 256, "learningRate": 0.003},
                "snapshot": {"everySteps": 10_000},
            }
        ],
        "evaluation": {"everySteps": 10_000},
        "stop": {"steps": 20_000},
    },
}


def small(*overrides):
    return read_league(SMALL, overrides)


def train(store, *overrides):
    return kubeleague.run(small(*overrides), store, serial=True)


def saved(store):
    return open_league(store)[1]


def write_manifest(folder, *overrides):
    path = folder / "league.yaml"
    path.write_text(yaml.safe_dump(small(*overrides).model_dump(mode="json")))
    return path


def command(*arguments):
    return [sys.executable, "-m", "kubeleague", *map(str, arguments)]


def cli(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)
