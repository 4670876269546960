"""The adapter for multi-agent Gymnasium environments, such as rware and lbforaging."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

from kubeleague.games.adapters.environment import COMMON, Agent, ByAgent, StepResult
from kubeleague.games.adapters.simultaneous import SimultaneousAdapter
from kubeleague.games.adapters.step_results import split_reset, split_step


def agent_keys(native: Any) -> list[Any]:
    """The indices or keys that the observation space and the action space share, if all match."""
    observation, action = native.observation_space, native.action_space
    if isinstance(observation, Mapping) and isinstance(action, Mapping):
        return list(action.keys()) if observation.keys() == action.keys() else []
    if isinstance(observation, Sequence) and isinstance(action, Sequence):
        return list(range(len(action))) if len(observation) == len(action) else []
    return []


class JointSpacesAdapter(SimultaneousAdapter):
    """Adapts a Gymnasium environment whose spaces and rewards have one part for each agent."""

    @cached_property
    def agents(self) -> list[Agent]:
        return list(self._keys)

    def native_id(self, agent: Agent) -> Any:
        return self._keys[agent]

    def space(self, layer: Any, name: str, agent: Agent) -> Any:
        return getattr(layer, name)[self._keys[agent]]

    def joint_action(self, actions: dict[Agent, Any]) -> Any:
        """Combine the agents' actions. In a list, a finished agent repeats its last action."""
        if self._is_keyed:
            return actions
        self._last_actions |= actions
        ordered = [self._last_actions[agent] for agent in self.agents]
        return ordered if isinstance(self.native.action_space, list) else tuple(ordered)

    @cached_property
    def _is_keyed(self) -> bool:
        return isinstance(self.native.action_space, Mapping)

    @cached_property
    def _keys(self) -> dict[Agent, Any]:
        return {key if self._is_keyed else f"agent_{key}": key for key in agent_keys(self.native)}

    @cached_property
    def _second_space(self) -> Any:
        is_pair = len(self.agents) == 2 and not self._is_keyed
        return self.spaces(self.agents[1])[0] if is_pair else None

    def _first_observations(self, seed: int) -> tuple[Any, Any]:
        self._last_actions: dict[Agent, Any] = {}
        return split_reset(self._reset_native(seed), self.agents[0], self._second_space)

    def _step_native(self, actions: dict[Agent, Any]) -> Any:
        return split_step(self.native.step(self.joint_action(actions)), self.agents[0])

    def _live(self, result: StepResult) -> Collection[Agent]:
        return [agent for agent in self.agents if agent not in self._finished]

    def _infos(self, infos: Any) -> ByAgent:
        if isinstance(infos, Mapping) and self._keys.keys().isdisjoint(infos):
            return {COMMON: infos} if infos else {}
        return super()._infos(infos)
