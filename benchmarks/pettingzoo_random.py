"""How fast two processes step PettingZoo's Connect Four, with random moves and no learning."""

import argparse
import json
import random
import time
from concurrent.futures import ProcessPoolExecutor

from pettingzoo.classic import connect_four_v3

PROCESSES = 2


def steps_per_second(seconds):
    game, steps, began = connect_four_v3.env(), 0, time.perf_counter()
    while (elapsed := time.perf_counter() - began) < seconds:
        game.reset()
        for _ in game.agent_iter():
            observation, _, terminated, truncated, _ = game.last()
            if terminated or truncated:
                game.step(None)
            else:
                # The space's own `sample` is slower, and would flatter a trainer.
                game.step(random.choice(observation["action_mask"].nonzero()[0].tolist()))
                steps += 1
    return steps / elapsed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()
    with ProcessPoolExecutor(PROCESSES) as pool:
        speed = sum(pool.map(steps_per_second, [options.seconds] * PROCESSES))
    print(json.dumps(vars(options) | {"steps_per_second": round(speed)}))


if __name__ == "__main__":
    main()
