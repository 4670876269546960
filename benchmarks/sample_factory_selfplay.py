"""Sample Factory's speed on Connect Four self-play, sampling and learning included.

One policy (a shared 2x256 ReLU MLP) plays both seats and trains once on every move. Only moves that
the learner has finished with are counted, and the clock starts after the warm-up iterations.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import pyspiel
from open_spiel.python.observation import make_observation
from sample_factory.algo.runners.runner import AlgoObserver
from sample_factory.cfg.arguments import parse_full_cfg, parse_sf_args
from sample_factory.envs.env_utils import register_env
from sample_factory.train import make_runner

WARM_UP_ITERATIONS = 8


class ConnectFours(gym.Env):
    """Many games in one object. To Sample Factory each game is one agent: whoever is to move."""

    observation_space = gym.spaces.Box(0, 1, (126,), np.float32)
    action_space = gym.spaces.Discrete(7)

    def __init__(self, name, cfg, env_config=None, render_mode=None):
        self.game = pyspiel.load_game("connect_four")
        self.observer = make_observation(self.game)
        self.num_agents, self.is_multiagent = cfg.games_per_env, True

    def views(self):
        observer, views = self.observer, []
        for state in self.states:
            observer.set_from(state, state.current_player())
            views.append(observer.tensor.tobytes())
        return np.frombuffer(bytearray().join(views), np.float32).reshape(-1, 126)

    def reset(self, *, seed=None, options=None):
        self.states = [self.game.new_initial_state() for _ in range(self.num_agents)]
        return self.views(), {}

    def step(self, actions):
        rewards, over = np.zeros(self.num_agents, np.float32), np.zeros(self.num_agents, bool)
        for i, (state, move) in enumerate(zip(self.states, actions.tolist(), strict=True)):
            legal = state.legal_actions()
            state.apply_action(move if move in legal else legal[0])
            if state.is_terminal():
                # The last mover has won or drawn.
                rewards[i], over[i] = max(state.returns()), True
                self.states[i] = self.game.new_initial_state()
        return self.views(), rewards, over, np.zeros_like(over), {}


class BitboardConnectFours(ConnectFours):
    """KubeLeague's vectorised game, so that both step at the same cost."""

    observation_space = gym.spaces.Box(0, 1, (126,), np.uint8)

    def reset(self, *, seed=None, options=None):
        sys.path.append(str(Path(__file__).parents[1] / "trainer"))
        from kubeleague.games.builtin.connect_four import ConnectFour

        self.boards, self.slots = ConnectFour(self.num_agents), np.arange(self.num_agents)
        return self.views(), {}

    def views(self):
        view = self.boards.observe(0, self.boards.movers(self.slots))
        self.legal = view.masks[""]
        return view.observations[""].reshape(-1, 126)

    def step(self, actions):
        moves = np.where(self.legal[self.slots, actions], actions, self.legal.argmax(1))
        events = self.boards.step(self.slots, [{"": moves.repeat(2)}])
        self.boards.reset(self.slots[events.ended], None, None)
        return self.views(), events.rewards.max(1), events.ended, np.zeros_like(events.ended), {}


class Stopwatch(AlgoObserver):
    """Reads the learner's own step count after each iteration, and ends the run when time is up."""

    def __init__(self, seconds):
        self.seconds, self.marks = seconds, []

    def on_training_step(self, runner, iteration):
        if iteration >= WARM_UP_ITERATIONS and not runner.stopped:
            self.marks.append((time.perf_counter(), runner.env_steps[0]))
            if self.marks[-1][0] - self.marks[0][0] >= self.seconds:
                runner.cfg.train_for_env_steps = 0


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--splits", type=int, default=2)
    parser.add_argument("--games", type=int, default=2048, help="in all, over workers and splits")
    parser.add_argument("--rollout", type=int, default=8)
    parser.add_argument("--batch", type=int, default=16384)
    parser.add_argument("--minibatch", type=int, default=2048)
    parser.add_argument("--bitboards", action="store_true", help="play KubeLeague's built-in game")
    parser.add_argument("overrides", nargs="*", help="Sample Factory's own flags, after --")
    options = parser.parse_args()
    # glibc: the workers keep and reuse freed memory.
    for knob in ("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"):
        os.environ.setdefault(knob, str(2**30))
    with tempfile.TemporaryDirectory() as scratch:
        # Sample Factory and torch also write outside train_dir.
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = tempfile.tempdir = scratch
        settings = {
            "env": "connect_four",
            "train_dir": scratch,
            "device": options.device,
            "with_wandb": False,
            "log_to_file": False,
            "async_rl": True,
            "batched_sampling": True,
            "num_workers": options.workers,
            "worker_num_splits": options.splits,
            "num_envs_per_worker": options.splits,
            "rollout": options.rollout,
            "env_gpu_observations": False,
            "set_workers_cpu_affinity": False,
            "batch_size": options.minibatch,
            "num_batches_per_epoch": options.batch // options.minibatch,
            "num_epochs": 1,
            "use_rnn": False,
            "nonlinearity": "relu",
            "actor_critic_share_weights": True,
            "normalize_input": False,
            "normalize_returns": False,
            "decorrelate_envs_on_one_worker": False,
            "gamma": -0.99,  # negative, because the next position's value is the opponent's
            "max_policy_lag": 10**9,  # nothing is masked as stale: every counted step is trained on
            "save_best_every_sec": 10**6,
            "save_every_sec": 10**6,
        }
        argv = (
            [f"--{k}={v}" for k, v in settings.items()]
            + ["--encoder_mlp_layers", "256", "256"]
            + options.overrides
        )
        cfg = parse_full_cfg(parse_sf_args(argv)[0], argv)
        cfg.games_per_env = options.games // (options.workers * options.splits)
        register_env("connect_four", BitboardConnectFours if options.bitboards else ConnectFours)
        _, runner = make_runner(cfg)
        runner.register_observer(watch := Stopwatch(options.seconds))
        failed = runner.init() or runner.run()
        for writer in runner.writers.values():
            writer.close()
    if failed or len(watch.marks) < 2:
        sys.exit("Sample Factory did not finish the run: see its log above.")
    (start, first), (end, last) = watch.marks[0], watch.marks[-1]
    print(json.dumps({**vars(options), "steps_per_second": round((last - first) / (end - start))}))


if __name__ == "__main__":
    main()
