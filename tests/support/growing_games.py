"""Games that come in several versions, for forks and curricula."""

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete


class Guess(gymnasium.Env):
    """The player guesses a hidden number. Only the second version shows it, at a tiny scale, and
    has an action for its last value."""

    def __init__(self, version=1, continuous=False):
        self._version = version
        hint = {"hint": Box(0, 1, (1,))} if version > 1 else {}
        self.observation_space = Dict(noise=Box(0, 1, (2,)), **hint)
        self.action_space = Box(0, 2, (version,)) if continuous else Discrete(1 + version)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self._secret = self.np_random.integers(3)
        seen = {"noise": self.np_random.random(2), "hint": [self._secret / 1000]}
        self._seen = {key: np.float32(seen[key]) for key in self.observation_space}
        return self._seen, {}

    def step(self, action):
        return self._seen, float(round(np.ravel(action)[0]) == self._secret), True, False, {}


class Levers(gymnasium.Env):
    """The first lever pays `prize`. The second pays nothing, and reports a `spark`."""

    observation_space, action_space = Box(0, 1, (1,)), Discrete(2)

    def __init__(self, prize=1.0):
        self._prize = prize

    def reset(self, *, seed=None, options=None):
        return np.ones(1, np.float32), {}

    def step(self, action):
        reward, info = (0.0, {"spark": 1}) if action else (self._prize, {})
        return np.ones(1, np.float32), reward, True, False, info
