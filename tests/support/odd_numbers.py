"""A game that gives a number of your choice once."""

import itertools
import os

import gymnasium
from gymnasium import spaces


class OddNumber(gymnasium.Env):
    """Ten steps that each pay 1. The variable ODD, as in `reward,30,nan`, says what is odd at the
    last step of which match of this process, and its value. It is no part of the manifest, so a
    store can go on without it."""

    observation_space = action_space = spaces.Discrete(2)
    ends = itertools.count()

    def reset(self, seed=None, options=None):
        self.steps = 0
        return 0, {}

    def step(self, action):
        self.steps += 1
        values = {"reward": 1.0, "damage": 1.0}
        if self.steps == 10 and (odd := os.environ.get("ODD")):
            what, match, value = odd.split(",")
            values |= {what: float(value)} if next(self.ends) == int(match) else {}
        return 0, values.pop("reward"), self.steps == 10, False, values
