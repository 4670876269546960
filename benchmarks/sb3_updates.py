"""The gradient steps a second of Stable-Baselines3, on one core.

The networks, minibatches and replay ratio are KubeLeague's defaults. To spare it overhead, it plays
four games at once, trains in bursts, and uses the fused Adam.
"""

import argparse
import json
import time

import torch
from stable_baselines3 import DQN, SAC
from stable_baselines3.common.env_util import make_vec_env

GAMES_AT_ONCE, STEPS_PER_BURST = 4, 64
# The class, the game, the minibatch, and the game's steps for each gradient step.
WORK = {"dqn": (DQN, "CartPole-v1", 128, 4), "sac": (SAC, "Pendulum-v1", 256, 2)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algorithm", choices=WORK)
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args()
    torch.set_num_threads(1)
    algorithm, game, minibatch, steps_per_update = WORK[options.algorithm]
    model = algorithm(
        "MlpPolicy",
        make_vec_env(game, GAMES_AT_ONCE),
        batch_size=minibatch,
        learning_starts=1000,
        train_freq=STEPS_PER_BURST // GAMES_AT_ONCE,
        gradient_steps=STEPS_PER_BURST // steps_per_update,
        policy_kwargs={"net_arch": [256, 256], "optimizer_kwargs": {"fused": True}},
        device="cpu",
    ).learn(1200)
    before, start = model._n_updates, time.perf_counter()
    while (seconds := time.perf_counter() - start) < options.seconds:
        model.learn(8 * STEPS_PER_BURST, reset_num_timesteps=False)
    print(json.dumps({"updates_per_second": round((model._n_updates - before) / seconds)}))


if __name__ == "__main__":
    main()
