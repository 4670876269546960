"""Small leagues that train in a moment."""

import json
import subprocess
import sys

import numpy as np

import kubeleague
from kubeleague.evaluation.local_matches import play
from kubeleague.games.registry import build_game
from kubeleague.games.user_code import Trust
from kubeleague.league.tickets import PlayerRef, Ticket
from kubeleague.players.scripted import ScriptFactory
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.saved.league import open_league
from kubeleague.spec.loading.manifest import read_league
from kubeleague.spec.wire.code import Code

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
                "ppo": {
                    "epochs": 1,
                    "batchSize": 2048,
                    "minibatchSize": 256,
                    "learningRate": 0.003,
                },
                "snapshot": {"everySteps": 10_000},
            }
        ],
        "evaluation": {"everySteps": 10_000},
        "stop": {"steps": 20_000},
    },
}

# A small batch gets few matches at once by default, and each tick costs about the same.
MANY_AT_ONCE = "spec.actors.matches=64"

QUICK_END = "spec.evaluation.matches=0", "spec.ratings={share: 0, minMatches: 1}"
BRIEFLY = "spec.stop.steps=200", *QUICK_END

TRAINED = "spec.stop.steps=120000", "spec.players.main.snapshot.everySteps=40000"
"""The overrides of the fixture `trained_store`."""


def small(*overrides):
    return read_league(SMALL, overrides)


def train(store, *overrides):
    return kubeleague.run(small(*overrides), store, serial=True)


def saved(store):
    return open_league(store)[1]


def write_manifest(folder, *overrides):
    path = folder / "league.yaml"
    path.write_text(small(*overrides).model_dump_json())
    return path


def command(*arguments):
    return [sys.executable, "-m", "kubeleague", *map(str, arguments)]


def cli(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)


def own_game(name):
    """The override for a game of `tests.support.games`."""
    return f"spec.game.name=python:tests.support.games:{name}"


def config_of(*overrides):
    return LeagueConfig.of("small", small(*overrides).spec, Code())


def played(scripts, *overrides, count=2, params=None):
    """Side i goes to `scripts[i]`, and the players are named for their scripts."""
    config = config_of(*overrides)
    player_refs = tuple(
        PlayerRef(s, s, params=json.dumps(params or {})) for s in dict.fromkeys(scripts)
    )
    ticket = Ticket("evaluation", player_refs, (tuple(scripts),), count, first_seed=0)
    game = build_game(config.spec.game, 3, config.trust)
    cast = ScriptFactory(game, config.game, Trust(everything=True), np.random.default_rng(0))
    return play(cast, config.spec.game, 3, [ticket], None)[0]


def on_defaults(game, steps, *overrides, **params):
    """A manifest with only `game` and `stop`. A bare name is one of `tests.support.small_games`."""
    name = f"python:tests.support.small_games:{game}" if game[0].isupper() else game
    spec = {"game": {"name": name, "params": params}, "stop": {"steps": steps}}
    return read_league(SMALL | {"spec": spec}, overrides)
