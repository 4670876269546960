"""RLlib's speed on Connect Four self-play, sampling and learning included.

One policy plays both seats and trains on every move. With --pool N it meets N frozen ones instead.
"""

import argparse
import json
import time

from benchmarks import quiet_ray  # isort: skip
import gymnasium as gym
import numpy as np
import pyspiel
import ray
from open_spiel.python.observation import make_observation
from ray.rllib.algorithms.appo import APPOConfig
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.default_model_config import DefaultModelConfig
from ray.rllib.env.multi_agent_env import MultiAgentEnv

SEATS = (0, 1)


class ConnectFour(MultiAgentEnv):
    def __init__(self, config=None):
        super().__init__()
        self.game = pyspiel.load_game("connect_four")
        self.observer = make_observation(self.game)
        self.agents = self.possible_agents = list(SEATS)
        self.observation_spaces = {s: gym.spaces.Box(0, 1, (126,), np.float32) for s in SEATS}
        self.action_spaces = {seat: gym.spaces.Discrete(7) for seat in SEATS}

    def view(self, seat):
        self.observer.set_from(self.state, seat)
        return self.observer.tensor.copy()

    def reset(self, *, seed=None, options=None):
        self.state = self.game.new_initial_state()
        return {0: self.view(0)}, {}

    def step(self, actions):
        move, legal = int(actions[self.state.current_player()]), self.state.legal_actions()
        self.state.apply_action(move if move in legal else legal[0])
        if self.state.is_terminal():
            views, rewards = {s: self.view(s) for s in SEATS}, dict(enumerate(self.state.returns()))
            return views, rewards, dict.fromkeys([*SEATS, "__all__"], True), {}, {}
        seat = self.state.current_player()
        return {seat: self.view(seat)}, {}, {"__all__": False}, {}, {}


def build_algorithm(options):
    frozen = [f"v{number}" for number in range(options.pool)]

    def policy_of(agent, episode, **_):
        draw = hash(episode.id_)
        return "main" if not frozen or draw % 2 == agent else frozen[draw // 2 % len(frozen)]

    if options.algo == "ppo":
        config = PPOConfig().training(
            num_epochs=1,
            minibatch_size=options.minibatch,
            train_batch_size_per_learner=options.batch,
        )
    else:
        config = APPOConfig().training(train_batch_size_per_learner=options.minibatch)
    model = DefaultModelConfig(
        fcnet_hiddens=[256, 256], fcnet_activation="relu", vf_share_layers=True
    )
    return (
        config.environment(ConnectFour)
        .env_runners(num_env_runners=options.runners, num_envs_per_env_runner=options.envs)
        .learners(num_gpus_per_learner=options.gpus)
        .multi_agent(
            policies={"main", *frozen}, policy_mapping_fn=policy_of, policies_to_train=["main"]
        )
        .rl_module(model_config=model)
        .reporting(min_time_s_per_iteration=2)
        .build_algo()
    )


def steps_after_an_iteration(algorithm):
    return algorithm.train().get("env_runners", {}).get("num_env_steps_sampled_lifetime")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--algo", choices=["ppo", "appo"], default="ppo")
    parser.add_argument("--runners", type=int, default=2)
    parser.add_argument("--envs", type=int, default=256)
    parser.add_argument("--pool", type=int, default=0)
    parser.add_argument("--gpus", type=int, default=0)
    parser.add_argument("--batch", type=int, default=16384)
    parser.add_argument("--minibatch", type=int, default=2048)
    options = parser.parse_args()
    ray.init(
        address="local",
        num_cpus=options.runners + 2,
        resources=quiet_ray.RESOURCES,
        include_dashboard=False,
        log_to_driver=False,
        logging_level="ERROR",
    )
    algorithm = build_algorithm(options)
    while (first := steps_after_an_iteration(algorithm)) is None:
        pass
    start = time.perf_counter()
    while time.perf_counter() - start < options.seconds:
        last = steps_after_an_iteration(algorithm)
    speed = round((last - first) / (time.perf_counter() - start))
    print(json.dumps(vars(options) | {"steps_per_second": speed}), flush=True)
    ray.shutdown()


if __name__ == "__main__":
    main()
