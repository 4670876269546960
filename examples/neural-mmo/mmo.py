"""Neural MMO on a small map."""

from pathlib import Path

import numpy as np
from gymnasium import spaces
from pettingzoo.utils import BaseParallelWrapper

np.in1d = np.isin  # Neural MMO 2.1 still calls np.in1d, which NumPy has removed.

import nmmo  # noqa: E402


class WithSelf(BaseParallelWrapper):
    """Adds an agent's own row of `Entity` as `Self`, since attention knows no order of the rows."""

    def observation_space(self, agent):
        space = self.env.observation_space(agent)
        own = spaces.Box(-(2**15), 2**15 - 1, space["Entity"].shape[1:], np.int16)
        # As the Discrete that it is declared to be, the tick would become 32,767 one-hot inputs.
        tick = spaces.Box(0, 2**15, (), np.int32)
        return spaces.Dict({**space, "Self": own, "CurrentTick": tick})

    def reset(self, seed=None, options=None):
        observations, infos = self.env.reset(seed=seed)
        return with_self(observations), infos

    def step(self, actions):
        observations, *rest = self.env.step(actions)
        return with_self(observations), *rest


def with_self(observations):
    return {
        agent: seen | {"Self": seen["Entity"][seen["Entity"][:, 0] == agent].sum(0)}
        for agent, seen in observations.items()
    }


def make(instance, agents=16, ticks=64):
    class Config(nmmo.config.Small, nmmo.config.AllGameSystems):
        PLAYER_N = agents
        HORIZON = ticks
        # The path is absolute, because Neural MMO reads the working directory only at import.
        PATH_MAPS = str(Path(f"maps-{instance}").absolute())

    return WithSelf(nmmo.Env(Config(), seed=0))  # The same map for every instance.
