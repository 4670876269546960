"""The adapter for the interface of SMAC and PyMARL."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from kubeleague.games.adapters.environment import COMMON, Agent, StepResult
from kubeleague.games.adapters.simultaneous import SimultaneousAdapter
from kubeleague.games.adapters.step_results import split_step


class SmacAdapter(SimultaneousAdapter):
    """Adapts a SMAC-style environment: one team, whose observations and masks come from methods."""

    @cached_property
    def agents(self) -> list[Agent]:
        return [f"agent_{index}" for index in range(self._sizes["n_agents"])]

    def native_id(self, agent: Agent) -> Any:
        return self.agents.index(agent)

    def space(self, layer: Any, name: str, agent: Agent) -> Any:
        if name == "action_space":
            return spaces.Discrete(self._sizes["n_actions"])
        return spaces.Box(-np.inf, np.inf, np.ravel(self._sizes["obs_shape"]).tolist())

    @cached_property
    def _sizes(self) -> Any:
        return self.native.get_env_info()

    def _first_observations(self, seed: int) -> tuple[Any, Any]:
        self._reset_native(seed)
        return self.native.get_obs(), None

    def _step_native(self, actions: dict[Agent, Any]) -> Any:
        answer = self.native.step([actions[agent] for agent in self.agents])
        if isinstance(answer, tuple) and len(answer) == 3:
            reward, done, info = answer
            timed_out = bool(done and info and info.get("episode_limit"))
            answer = None, reward, done and not timed_out, timed_out, info
        _, reward, terminated, truncated, info = split_step(answer, self.agents[0])
        return self.native.get_obs(), reward, terminated, truncated, {COMMON: info}

    def _live(self, result: StepResult) -> Collection[Agent]:
        return self.agents
