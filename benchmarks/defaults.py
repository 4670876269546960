"""Trains a fixed list of games on default settings, and compares each result with its goal.

Each manifest has only `game`, `stop`, a seed and the choice of an algorithm or a model. Runs are
serial, one for each core. They are kept in a folder, so an interrupted benchmark goes on where it
stopped; delete it to measure again.
"""

import argparse
import json
import multiprocessing
import operator
import os
import statistics
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from benchmarks import recorded_mcts
from benchmarks.stores import beside, command, score_across, train, versus
from kubeleague.runtime.hosting.tuning import tune_process
from kubeleague.saved.league import open_league, read_history

SEEDS = 3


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
    train(
        seatless := beside(store, "seatless"),
        task.game,
        task.steps,
        seed,
        {"model": {"seatInput": False}},
    )
    return score_across(store, seatless, task.game), {}


def share_of_losses_to_random(store, task, seed):
    return versus(store, "main", "random", matches=2000)["losses"] / 2000, {}


def lowest_score_against_the_clone(store, task, seed):
    state = open_league(store)[1].state
    later = [f"main@{number}" for number in range(2, state.learning["main"].snapshots + 1)]
    scores = [versus(store, name, "main@1", matches=2000)["score"] for name in later]
    train(fresh := beside(store, "fresh"), task.game, task.steps, seed)
    return min(scores), {
        "held-out accuracy": state.learning["main"].clone.accuracy,
        "last score": scores[-1],
        "against a fresh start": score_across(store, fresh, task.game),
    }


def gain_over_own_critic(store, task, seed):
    train(own := beside(store, "own"), task.game, task.steps, seed, {"critic": {"input": "own"}})
    of_all, of_own = (versus(each, "main", matches=1000)["meanReturn"] for each in (store, own))
    return of_all - of_own, {"all": of_all, "own": of_own}


def steps_of_an_mlp_over_own(store, task, seed):
    """An MLP trains until it reaches this player's return, but at most 20 times as long."""
    reached, most = versus(store, "main", matches=4000)["meanReturn"], 20 * task.steps
    fields = {
        "stop": {"steps": most, "meanReturn": reached},
        "evaluation": {"everySteps": task.steps // 2, "matches": 2000},
    }
    mlp = train(beside(store, "mlp"), task.game, most, seed, **fields)
    return mlp.steps / task.steps, {"return": reached, "the MLP's": mlp.evaluation.mean_return}


def cloning_player(folder):
    if not (data := folder / "mcts.npz").exists():
        recorded_mcts.record(draft := folder / f"mcts-{os.getpid()}.npz")
        draft.rename(data)
    return {"imitation": {"data": str(data)}, "ppo": {}, "snapshot": {"everySteps": 125_000}}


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

    player: dict | Callable | None = None
    """The player's fields, or a function that gives them for the benchmark's folder."""


DQN, SAC, CRITIC = {"dqn": {}}, {"sac": {}}, {"critic": {"input": "all"}}
SMALL_HANABI = "colors=2,ranks=5,players=2,hand_size=2,max_information_tokens=3,max_life_tokens=1"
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
    "sac-lunar-lander": Task(
        "gymnasium:LunarLanderContinuous-v3", 300_000, mean_return, 220, seeds=1, player=SAC
    ),
    "dqn-tic-tac-toe": Task(
        "openspiel:tic_tac_toe", 1_000_000, share_of_losses_to_random, 0.02, operator.le, player=DQN
    ),
    **{
        f"critic-{name}": Task(game, steps, gain_over_own_critic, 0, operator.gt, seeds, CRITIC)
        for name, game, steps, seeds in (
            ("reference", "pettingzoo:mpe2.simple_reference_v3", 500_000, 1),
            ("speaker-listener", "pettingzoo:mpe2.simple_speaker_listener_v4", 300_000, 5),
            ("hanabi", f"openspiel:hanabi({SMALL_HANABI})", 1_000_000, 1),
        )
    },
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
    "imitation": Task(
        "connect-four", 1_000_000, lowest_score_against_the_clone, 0.47, player=cloning_player
    ),
    "attention": Task(
        "python:benchmarks.coins:Coins",
        20_000,
        steps_of_an_mlp_over_own,
        2,
        player={"model": {"type": "attention"}},
    ),
    "sac-pendulum": Task("gymnasium:Pendulum-v1", 20_000, mean_return, -170, player=SAC),
    "dqn-lunar-lander": Task("gymnasium:LunarLander-v3", 100_000, mean_return, 150, player=DQN),
    "dqn-acrobot": Task("gymnasium:Acrobot-v1", 100_000, mean_return, -85, player=DQN),
    "dqn-cartpole": Task("gymnasium:CartPole-v1", 50_000, mean_return, 490, player=DQN),
}


def run_one(name, seed, folder):
    store, task = folder.resolve() / f"{name}-{seed}", TASKS[name]
    if not (result := store.with_suffix(".json")).exists():
        tune_process(threads=1)
        player = task.player(store.parent) if callable(task.player) else task.player
        train(store, task.game, task.steps, seed, player)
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
    parser.add_argument("--seeds", type=int, default=5, help="The most for each game")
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
