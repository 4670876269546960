"""Small games with known best returns, for which the defaults have something to get right."""

import gymnasium
import numpy as np
import torch
from gymnasium import spaces

import kubeleague


class Cue(gymnasium.Env):
    """In each round a cue of 0 or 1 asks for the same action. The params shift and scale it all."""

    observation_space = spaces.Discrete(2)
    action_space = spaces.Discrete(2)

    def __init__(
        self, prize=1, wage=0, bonus=0, extra=0, seen=None, dtype="float64", bounds=None, aim=0
    ):
        """A match has five rounds and up to `extra` more, and ends with the `bonus`."""
        self.prize, self.wage, self.seen, self.aim = prize, wage, seen, aim
        self.bonus, self.extra = bonus, extra
        if seen:
            limits = np.iinfo(dtype) if "int" in dtype else np.finfo(dtype)
            self.observation_space = spaces.Box(limits.min, limits.max, (1,), dtype)
        if bounds:
            self.action_space = spaces.Box(*map(float, bounds), (1,))

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.round, self.rounds = 0, 5 + seed % (1 + self.extra)
        return self.show(), {}

    def step(self, action):
        self.round += 1
        miss = abs(float(np.ravel(action)[0]) - self.aim - self.cue)
        reward = self.wage + self.prize * (1 - miss)
        is_over = self.round == self.rounds
        return self.show(), reward + self.bonus * is_over, is_over, False, {}

    def show(self):
        self.cue = int(self.np_random.integers(2))
        if not self.seen:
            return self.cue
        return np.array([self.seen[self.cue]], self.observation_space.dtype)


class TwoSeats(kubeleague.Game):
    """Two seats answer a cue at once. `view` says what they see, and `pay` what they earn."""

    seats = (kubeleague.Seat("left"), kubeleague.Seat("right"))
    kinds = (kubeleague.Kind(spaces.Box(-np.inf, np.inf, (2,)), spaces.Discrete(2)),)

    def __init__(self, slots, view="shared", pay="opposite"):
        self.view, self.pay = view, pay
        self.cues, self.noise = np.zeros((slots, 2), int), np.zeros((slots, 2))
        self.steps, self.seeds = np.zeros(slots, int), np.zeros(slots, int)

    def reset(self, slots, seeds, params):
        for slot, seed in zip(slots, seeds, strict=True):
            random = np.random.default_rng(seed)
            self.cues[slot] = random.integers(2, size=1 if self.view == "shared" else 2)
            self.noise[slot], self.steps[slot], self.seeds[slot] = random.random(2), 0, seed

    def movers(self, slots):
        return (2 * slots[:, None] + [0, 1]).ravel()

    def observe(self, kind, rows):
        cues, noise, seats = self.cues.ravel()[rows], self.noise.ravel()[rows], rows % 2
        extra = {
            "shared": 0 * noise,
            "private": noise,
            "flag": seats,
            "sum": 3 * cues + seats,
            "mostly apart": noise + 2 * seats,
        }
        return kubeleague.View({"": np.stack([cues, extra[self.view]], 1).astype(np.float32)})

    def step(self, slots, actions):
        self.steps[slots] += 1
        right = actions[0][""].reshape(-1, 2)[slots] == self.cues[slots]
        together, ended = right.sum(1, keepdims=True) + np.zeros(2), self.steps[slots] >= 3
        if self.pay == "survival":  # The match goes on while neither errs.
            return kubeleague.Events(right * 1.0, ~right.all(1))
        if self.pay == "lopsided":  # Both pay for each step, and the left seat always wins.
            return kubeleague.Events(~right.all(1)[:, None] * [1, -1] - 0.01, ~right.all(1))
        if self.pay == "undecided":
            return kubeleague.Events(np.full((len(slots), 2), -0.01), ended)
        if self.pay in ("unseen joint", "unseen own"):  # The probe's seeds never meet the prize.
            is_open = self.seeds[slots, None] >= 1000
            paid = right.all(1)[:, None] * [1, 2] if self.pay == "unseen joint" else right
            return kubeleague.Events(is_open * paid * 1.0, ended)
        if self.pay == "rare joint":  # A success ends the match early.
            won = right.all(1) & (self.noise[slots, 0] < 0.2)
            return kubeleague.Events(won[:, None] + np.full(2, -0.01), ended | won)
        rewards = {
            "opposite": right == [True, False],
            "own": right,
            "shared luck": right + 100 * self.noise[slots, :1],
            "joint": together,
            "mostly joint": together + 0.2 * right,
        }
        return kubeleague.Events(rewards[self.pay] * 1.0, ended)


class RandomWeights(torch.nn.Module):
    """A body that draws random numbers in several ways while it is built."""

    def __init__(self, space):
        super().__init__()
        self.layer = torch.nn.Linear(27, 8)
        torch.nn.init.xavier_uniform_(self.layer.weight)
        torch.nn.init.trunc_normal_(self.layer.bias)
        self.shift = torch.nn.Parameter(torch.randn(8) + torch.rand_like(self.layer.bias))

    def forward(self, observations):
        return self.layer(observations.flatten(1)) + self.shift


class Mixed(torch.nn.Module):
    """A body with a frozen parameter, an unused one, and one of another type."""

    def __init__(self, space, dtype):
        super().__init__()
        ones = torch.ones(27, dtype=getattr(torch, dtype))
        self.first = torch.nn.Parameter(ones, ones.is_floating_point())
        self.layer, self.unused = torch.nn.Linear(27, 8), torch.nn.Linear(1, 1)
        self.layer.bias.requires_grad_(False).zero_()

    def forward(self, observations):
        return self.layer((observations.flatten(1) * self.first).float())
