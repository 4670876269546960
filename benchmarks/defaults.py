"""Trains a fixed list of games on default settings, and compares each result with its goal.

Each manifest has only `game`, `stop` and a seed. Runs are serial, one for each core. They are kept
in a folder, so an interrupted benchmark goes on where it stopped; delete it to measure again.
"""

import argparse
import json
import multiprocessing
import operator
import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import kubeleague
from kubeleague.runtime.hosting.tuning import tune_process
from kubeleague.saved.league import open_league, read_history

SEEDS = 3


def command(*arguments):
    words = [sys.executable, "-m", "kubeleague", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout)


def versus(store, *players, matches=200):
    return command("versus", store, *players, "--matches", matches, "--allow-code")


def train(store, game, steps, seed, **fields):
    spec = {"game": {"name": game}, "stop": {"steps": steps}, "seed": seed, **fields}
    manifest = {"apiVersion": "kubeleague.dev/v1alpha1", "kind": "League", "spec": spec}
    kubeleague.run(manifest | {"metadata": {"name": "defaults"}}, store, serial=True)


# Each of these measures a trained league. It returns the figure, and any others by their names.


def mean_return(store, task, seed):
    return versus(store, "main")["meanReturn"], {}


def score_against_mcts(store, task, seed):
    return versus(store, "main", "mcts:10", matches=2000)["score"], {}


def return_and_deviation(store, task, seed):
    reader, saved = open_league(store)
    segments = reversed(list(read_history(reader, saved)))
    stds = [own.metrics["action_std"] for s in segments for own in s.learners if own.metrics]
    figure = versus(store, "main", matches=1000)["meanReturn"]
    return figure, {"first deviation": stds[0], "last deviation": stds[-1]}


def gain_over_random(store, task, seed):
    """The gap between the two 95% intervals, so that above 0 is clearly above."""
    trained, random = versus(store, "main"), versus(store, "random")
    returns = {"return": trained["meanReturn"], "random's": random["meanReturn"]}
    return trained["returnInterval"][0] - random["returnInterval"][1], returns


def score_against_seatless(store, task, seed):
    """The seatless player enters a copy of the league, as a frozen player."""
    seatless, meeting = (store.with_name(f"{store.name}-{end}") for end in ("seatless", "meeting"))
    players = [{"name": "main", "model": {"seatInput": False}}]
    train(seatless, task.game, task.steps, seed, players=players)
    imported = [
        {"name": name, "checkpoint": {"store": str(source)}}
        for name, source in {"seated": store, "seatless": seatless}.items()
    ]
    train(meeting, task.game, 1, seed, players=[{"name": "main"}, *imported])
    return versus(meeting, "seated", "seatless", matches=1000)["score"], {}


def nash_conv(store, task, seed):
    return command("exploitability", store, "main")["nashConv"], {}


@dataclass(frozen=True)
class Task:
    game: str
    steps: int
    measure: Callable
    goal: float
    meets: Callable = operator.ge
    seeds: int = SEEDS


# The slowest come first, so that the cores finish together.
TASKS = {
    "slime-volleyball": Task(
        "python:slimevolleygym:SlimeVolleyEnv",
        10_000_000,
        mean_return,
        0,
        operator.gt,
        seeds=1,
    ),
    "simple-spread": Task(
        "pettingzoo:mpe2.simple_spread_v4", 500_000, gain_over_random, 0, operator.gt
    ),
    "lunar-lander": Task("gymnasium:LunarLander-v3", 2_000_000, mean_return, 200),
    "lunar-lander-continuous": Task(
        "gymnasium:LunarLanderContinuous-v3", 2_000_000, mean_return, 200
    ),
    "markov-soccer": Task(
        "openspiel:markov_soccer", 2_000_000, score_against_seatless, 0.5, operator.gt
    ),
    "kuhn-poker": Task("openspiel:kuhn_poker", 4_000_000, nash_conv, 0.1, operator.le),
    "connect-four": Task("connect-four", 3_000_000, score_against_mcts, 0.78),
    "pendulum": Task("gymnasium:Pendulum-v1", 500_000, return_and_deviation, -170),
    "acrobot": Task("gymnasium:Acrobot-v1", 300_000, mean_return, -100),
    "cartpole": Task("gymnasium:CartPole-v1", 200_000, mean_return, 490),
}


def run_one(name, seed, folder):
    store, task = folder.resolve() / f"{name}-{seed}", TASKS[name]
    if not (result := store.with_suffix(".json")).exists():
        tune_process(threads=1)
        train(store, task.game, task.steps, seed)
        result.write_text(json.dumps(task.measure(store, task, seed)))
    return json.loads(result.read_text())


def row(name, results):
    task, (metrics, others) = TASKS[name], zip(*results, strict=True)
    median = statistics.median(metrics)
    notes = [f"{key} {statistics.median(own[key] for own in others):.3g}" for key in others[0]]
    by_seed = ", ".join(f"{figure:.3g}" for figure in metrics)
    verdict = "met" if task.meets(median, task.goal) else "missed"
    cells = name, f"{task.steps:,}", f"{median:.3g}", by_seed, f"{task.goal}, {verdict}"
    return f"| {' | '.join(cells)} | {', '.join(notes)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help=f"Default: all of {', '.join(TASKS)}")
    parser.add_argument("--folder", type=Path, default=Path(".bench/defaults"))
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="Runs at a time")
    parser.add_argument("--seeds", type=int, default=SEEDS, help="The most for each game")
    options = parser.parse_args()
    if unknown := set(options.games) - set(TASKS):
        parser.error(f"unknown games: {', '.join(sorted(unknown))}")
    options.folder.mkdir(parents=True, exist_ok=True)
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(options.jobs, context, max_tasks_per_child=1) as pool:
        runs = {
            name: [
                pool.submit(run_one, name, seed, options.folder)
                for seed in range(min(TASKS[name].seeds, options.seeds))
            ]
            for name in options.games or TASKS
        }
        print(
            "| Game | Steps | Median | By seed | Goal | Other medians |\n|---|--:|--:|---|---|---|"
        )
        for name, futures in runs.items():
            print(row(name, [future.result() for future in futures]), flush=True)


if __name__ == "__main__":
    main()
