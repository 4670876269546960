"""The adapter for single-agent environments."""

from functools import cached_property
from typing import Any

from gymnasium.spaces import Tuple

from kubeleague.games.adapters.environment import Agent, Environment, StepResult
from kubeleague.games.adapters.step_results import (
    is_sequence,
    read_ending,
    read_reward,
    split_reset,
    split_step,
)

_AGENT: Agent = "agent"


class SingleAgentAdapter(Environment):
    """Adapts a Gymnasium or Gym environment as a game with one seat, named `agent`."""

    turn_based = True

    @cached_property
    def agents(self) -> list[Agent]:
        return [_AGENT]

    def space(self, layer: Any, name: str, agent: Agent) -> Any:
        return getattr(layer, name)

    def reset(self, seed: int) -> StepResult:
        observation, info = split_reset(self._reset_native(seed), _AGENT, self._second_space)
        return StepResult({_AGENT: observation}, {_AGENT: info}, self.agents)

    def step(self, actions: dict[Agent, Any]) -> StepResult:
        action = actions[_AGENT]
        answer = self.native.step(action)
        observation, reward, terminated, truncated, info = split_step(answer, _AGENT)
        if isinstance(action, tuple):
            # The one seat controls a team, and each of its members may have a flag.
            terminated, truncated = (
                all(flag) if is_sequence(flag) and len(flag) == len(action) else flag
                for flag in (terminated, truncated)
            )
        terminated, truncated = read_ending(terminated, truncated, info, _AGENT)
        over = terminated or truncated
        observations = {} if terminated else {_AGENT: observation}
        infos = {_AGENT: info} if info else {}
        rewards = {_AGENT: read_reward(reward, _AGENT)}
        return StepResult(observations, infos, self.agents, rewards, [], [], over, truncated)

    @cached_property
    def _second_space(self) -> Any:
        space = self.spaces(_AGENT)[0]
        return space[1] if isinstance(space, Tuple) and len(space) == 2 else None
