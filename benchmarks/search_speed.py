"""KubeLeague's speed at search in self-play, with a process on each core. Nothing is learnt.

Only simulations that are really played count, and a search that has proven its result stops early.
"""

import argparse
import json
import multiprocessing
import os
import time

import numpy as np

from kubeleague.games.registry import build_game
from kubeleague.networks.weights import Networks
from kubeleague.runtime.hosting.tuning import tune_process
from kubeleague.search.factory import SearchFactory
from tests.support.leagues import config_of

WARM_UP_MOVES = 4


def measure(options, all_ready):
    tune_process(threads=1)
    player = "{name: main, alphazero: {}, model: {type: resnet, blocks: 2, filters: 32}}"
    config = config_of(f"spec.game.name={options.game}", f"spec.players=[{player}]")
    game = build_game(config.spec.game, options.games, config.trust)
    networks = Networks(config.architecture("main"), config.trust, seed=0)
    searches = SearchFactory(game, config.game, config.spec.game, options.games, config.trust)
    search = searches(networks, options.simulations, 0, options.precision)
    copy, copies, slots = game.copy, [], np.arange(options.games)
    game.copy = lambda sources, *rest: (copies.append(len(sources)), copy(sources, *rest))
    game.reset(slots, slots, [{}] * len(slots))

    def move():
        _, ended = search.stepper.step(slots, search.run(slots, explores=True).choices)
        game.reset(slots[ended], slots[ended], [{}] * ended.sum())

    for _ in range(WARM_UP_MOVES):
        move()
    all_ready.wait()
    copies.clear()
    start = time.perf_counter()
    while (seconds := time.perf_counter() - start) < options.seconds:
        move()
    return sum(copies) / seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--game", default="pgx:connect_four")
    parser.add_argument("--games", type=int, default=256, help="in each process")
    parser.add_argument("--simulations", type=int, default=32)
    parser.add_argument("--precision", choices=["float32", "auto"], default="auto")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    options, context = parser.parse_args(), multiprocessing.get_context("spawn")
    with context.Manager() as manager, context.Pool(options.processes) as pool:
        all_ready = manager.Barrier(options.processes)
        speeds = pool.starmap(measure, [(options, all_ready)] * options.processes)
    print(json.dumps(vars(options) | {"simulations_per_second": round(sum(speeds))}))


if __name__ == "__main__":
    main()
