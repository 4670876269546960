"""Small games with known answers, one for each interface. Manifests name them as `python:...`."""

import ctypes
import os
import subprocess
import time
from pathlib import Path

import gymnasium
import numpy as np
import pyspiel
import torch
from gymnasium import spaces
from pettingzoo import ParallelEnv
from pettingzoo.utils import parallel_to_aec

import kubeleague


class Recall(kubeleague.Game):
    """A sign is shown at the first step, and is to be repeated at the fourth."""

    seats = (kubeleague.Seat("solo"),)
    kinds = (kubeleague.Kind(spaces.Box(-1, 3, (2,)), spaces.Discrete(2)),)

    def __init__(self, slots):
        self.signs, self.steps = np.zeros(slots, int), np.zeros(slots, int)

    def reset(self, slots, seeds, params):
        self.signs[slots], self.steps[slots] = seeds * 2654435761 >> 13 & 1, 0

    def movers(self, slots):
        return slots

    def observe(self, kind, rows):
        shown = (2 * self.signs[rows] - 1) * (self.steps[rows] == 0)
        return kubeleague.View({"": np.stack([shown, self.steps[rows]], 1).astype(np.float32)})

    def step(self, slots, actions):
        self.steps[slots] += 1
        ended = self.steps[slots] == 4
        right = ended & (actions[0][""][slots] == self.signs[slots])
        return kubeleague.Events(right[:, None].astype(float), ended)


class Aim(gymnasium.Env):
    """One shot at a target between 100 and 200, which the action's bounds just cover."""

    observation_space = spaces.Box(100, 200, (1,))
    action_space = spaces.Box(100, 200, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.target = self.np_random.uniform(100, 200, 1).astype(np.float32)
        return self.target, {}

    def step(self, action):
        assert self.action_space.contains(action), action
        return self.target, -abs(action - self.target)[0], True, False, {}


class Order(gymnasium.Env):
    """A nested action. The highest legal dish pays, and so does repeating the observed sauces."""

    observation_space = spaces.Dict(
        menu=spaces.Tuple([spaces.MultiBinary(4), spaces.MultiDiscrete([2, 3], start=[1, 1])])
    )
    action_space = spaces.Dict(
        dish=spaces.Discrete(4), extras=spaces.Tuple([spaces.MultiDiscrete([2, 3], start=[1, 1])])
    )

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.legal = np.append(1, self.np_random.integers(2, size=3)).astype(np.int8)
        self.sauces = self.np_random.integers(1, [3, 3])
        mask = {"dish": self.legal, "extras": ((np.ones(2), np.array([1, 1, 0])),)}
        return {"menu": (self.legal, self.sauces)}, {"action_mask": mask}

    def step(self, action):
        dish, (sauces,) = action["dish"], action["extras"]
        assert self.legal[dish]
        assert sauces[1] != 3
        reward = (dish == np.flatnonzero(self.legal)[-1]) / 2 + (sauces == self.sauces).all() / 2
        return {"menu": (self.legal, self.sauces)}, reward, True, False, {}


class Sacrifice(ParallelEnv):
    """The scout dies at once. If it chose 1, the runner is paid 2, but three steps later."""

    possible_agents = ("scout", "runner")

    def __init__(self, continuous=False):
        self.continuous = continuous

    def observation_space(self, agent):
        return spaces.Discrete(5)

    def action_space(self, agent):
        size = 2 if agent == "scout" else 3
        return spaces.Box(-1, 1, (size - 1,)) if self.continuous else spaces.Discrete(size)

    def reset(self, seed=None, options=None):
        self.agents, self.steps, self.signalled = list(self.possible_agents), 0, 0
        return dict.fromkeys(self.agents, 0), {}

    def step(self, actions):
        assert list(actions) == self.agents
        self.steps += 1
        self.signalled += int(np.sum(actions.get("scout", 0)) > 0)
        done = {agent: agent == "scout" or self.steps == 4 for agent in self.agents}
        self.agents = [agent for agent in self.agents if not done[agent]]
        rewards = {"runner": 2 * self.signalled * (self.steps == 4)}
        return dict.fromkeys(done, self.steps), rewards, done, {}, {}


class Auction:
    """RLlib's style, with numbers for ids. Each bids in turn, and is paid its bid at the end."""

    action_names = ("low", "middle", "high")

    def __init__(self, bidders=4, rounds=1, prize=1):
        self.possible_agents, self.rounds, self.prize = list(range(1, bidders + 1)), rounds, prize
        self.observation_space, self.action_space = spaces.Discrete(1), spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        self.bids = []
        return {1: 0}, {}

    def step(self, actions):
        ((bidder, bid),) = actions.items()
        self.bids.append(bid)
        infos = {
            bidder: {"bid": bid, "thrift": {"left": 2 - bid}},
            "__common__": {"prize": self.prize},
        }
        if len(self.bids) < self.rounds * len(self.possible_agents):
            return {bidder % len(self.possible_agents) + 1: 0}, {}, {"__all__": False}, {}, infos
        last = self.bids[-len(self.possible_agents) :]
        rewards = {a: self.prize * bid for a, bid in zip(self.possible_agents, last, strict=True)}
        return {}, rewards, {"__all__": True}, {}, infos


class Flawed(ParallelEnv):
    """At step 2, seat b shows the flaw that it is asked for."""

    possible_agents = ("a", "b")

    def __init__(self, flaw=None):
        self.flaw = flaw

    def observation_space(self, agent):
        return spaces.Dict(x=spaces.Box(0, 1, (2,)), pixel=spaces.Box(0, 255, (1,), np.uint8))

    def action_space(self, agent):
        return spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        self.agents, self.steps, self.seed = list(self.possible_agents), 0, seed
        return {agent: {"x": [0, 0], "pixel": [0]} for agent in self.agents}, {}

    def step(self, actions):
        self.steps += 1
        flaw = self.flaw if self.steps == 2 else None
        if flaw == "raises" or (flaw == "raises later" and self.seed > 10_000):
            raise ZeroDivisionError("the user's own bug")
        x = {"range": [0, 7.5], "nan": [np.nan, 0], "shape": 0.5}.get(flaw, [0, 0])
        seen = {"a": {"x": [0, 0], "pixel": [0]}, "b": {"x": x, "pixel": [300 * (flaw == "wraps")]}}
        seen |= {"stranger": {"c": seen["a"]}, "nesting": {"b": [0, 0]}}.get(flaw, {})
        infos = {"b": {"action_mask": [flaw != "mask", False], "n": "x" if flaw == "info" else 1}}
        rewards = {"b": np.inf if flaw == "reward" else 0}
        over = self.steps == 3 and self.flaw != "endless"
        self.agents = [] if over else self.agents
        return seen, rewards, dict.fromkeys(seen, over), {}, infos


class Untidy(Aim):
    """Writes to the working folder, reads a file of the user's, and logs its life."""

    def __init__(self, log, instance, level="level.txt"):
        self.log, self.name = Path(log), f"{os.getpid()}-{instance}"
        Path(f"litter-{instance}").write_text(Path(level).read_text())
        self._note("open")

    def close(self):
        self._note("close")

    def _note(self, event):
        with self.log.open("a") as log:
            print(event, self.name, file=log)


class Bright(gymnasium.Env):
    """Which half of an image is lit?"""

    observation_space = spaces.Box(0, 255, (40, 40, 3), np.uint8)
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.half, self.image = self.np_random.integers(2), np.zeros((40, 40, 3), np.uint8)
        self.image[:, 20 * self.half : 20 * self.half + 20] = 200
        return self.image, {}

    def step(self, action):
        return self.image, float(action == self.half), True, False, {}


class Crowd(ParallelEnv):
    """Seat i leaves after i + 1 steps, but goes on being shown. Each step it finds one coin."""

    metadata = {"name": "crowd"}  # noqa: RUF012
    render_mode = None

    def __init__(self, seats=3, choices=2, leave=True):
        self.possible_agents, self.choices = [f"p{seat}" for seat in range(seats)], choices
        self.leave = leave

    def observation_space(self, agent):
        return spaces.Box(0, 10, (1,))

    def action_space(self, agent):
        return spaces.Discrete(self.choices)

    def reset(self, seed=None, options=None):
        self.agents, self.steps = self.possible_agents[:], 0
        return {agent: np.zeros(1) for agent in self.agents}, {agent: {} for agent in self.agents}

    def step(self, actions):
        assert list(actions) == self.agents
        self.steps += 1
        done = {a: self.steps == 5 or (self.leave and a == self.agents[0]) for a in self.agents}
        self.agents = [agent for agent in self.agents if not done[agent]]
        seen = {agent: np.ones(1) for agent in self.possible_agents}
        infos = {agent: {"coins": 1} for agent in done}
        return seen, dict(actions), done, dict.fromkeys(done, False), infos


def crowd_in_turns():
    return parallel_to_aec(Crowd(leave=False))


class Inventory(Aim):
    """Its own `slots`, `instance` and `agents` mean something else."""

    def __init__(self, slots=3, instance=7):
        assert (slots, instance) == (3, 7)
        self.agents = ["a shopkeeper"]


class ConfiguredAuction(Auction):
    def __init__(self, config=None):
        super().__init__(**config)


class Windy(Recall):
    def reset(self, slots, seeds, params):
        super().reset(slots, seeds, params)
        self.signs[slots] = [drawn["sign"] for drawn in params]


class Careless:
    def __init__(self, bare):
        self.bare = bare

    def act_batch(self, rows, view):
        return rows if self.bare else {"": np.full(len(rows), 9)}


def matching_pennies():
    return pyspiel.load_game("matrix_mp")


class Escalating:
    """Bids one higher at each of its turns in a match."""

    def __init__(self, seat, first=0):
        assert seat in "1234"
        self.bid = first - 1

    def act(self, observation, mask):
        assert mask.tolist() == [True] * 3
        self.bid += 1
        return self.bid


class Overshoot:
    def act(self, observation, mask):
        return np.array([999.0])


class Features(torch.nn.Module):
    def __init__(self, space, width=32, flat=False):
        super().__init__()
        assert np.isfinite(space.high).all()
        self.flat = flat
        self.layers = torch.nn.Sequential(
            torch.nn.Linear(space.shape[0], width), torch.nn.Dropout(), torch.nn.Tanh()
        )

    def forward(self, observations):
        features = self.layers(observations)
        return features.ravel() if self.flat else features


class Reader(torch.nn.Module):
    """It takes an observation's numbers in one by one."""

    def __init__(self, space):
        super().__init__()
        self.layer = torch.nn.GRU(1, 8, num_layers=2, dropout=0.5, batch_first=True)

    def forward(self, observations):
        return self.layer(observations.flatten(1).unsqueeze(2))[0][:, -1]


class Diarist(Aim):
    """It writes replays of its own."""

    def __init__(self, replay_folder=None):
        super().__init__()
        self._folder = replay_folder

    def reset(self, *, seed=None, options=None):
        if self._folder:
            Path(self._folder, f"{seed}.log").touch()
        return super().reset(seed=seed)


def higher_wins():
    return pyspiel.create_matrix_game([[0, -1], [1, 0]], [[0, 1], [-1, 0]])


class Sticky(Recall):
    """It hangs while the file `curse` is there, and notes each process that it hangs."""

    def __init__(self, slots, curse):
        super().__init__(slots)
        self.curse = Path(curse)

    def step(self, slots, actions):
        if self.curse.exists():
            # A test may change the file once it sees the note, so the file is read first.
            is_compiled = "compiled" in self.curse.read_text()
            with self.curse.open("a") as victims:
                print(os.getpid(), file=victims)
            if is_compiled:
                ctypes.PyDLL(None).sleep(3600)  # It holds the interpreter's lock.
            time.sleep(3600)
        return super().step(slots, actions)


class Hosted(Recall):
    """It has a server of its own, which nothing but a signal ends."""

    def __init__(self, slots):
        super().__init__(slots)
        self.server = subprocess.Popen(["sleep", "600"], start_new_session=True)

    def close(self):
        self.server.kill()
        self.server.wait()
