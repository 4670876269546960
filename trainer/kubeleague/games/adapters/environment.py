"""The interface that every adapter gives to an environment of another library."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import gymnasium

from kubeleague.errors import InputError
from kubeleague.games.adapters.wrappers import layers_of
from kubeleague.games.gymnasium_spaces import as_gymnasium
from kubeleague.games.mistakes import WarnOnce

Agent = Hashable
ByAgent = Mapping[Any, Any]

# RLlib's keys for a flag and for an info that concern all agents.
ALL, COMMON = "__all__", "__common__"


class SeatError(Exception):
    """A mistake of the environment. The batch adds the step and the seed to the message."""

    def __init__(self, agent: Agent, problem: str) -> None:
        super().__init__(problem)
        self.agent = agent


@dataclass(slots=True)
class StepResult:
    """An environment's answer to a reset or a step."""

    observations: ByAgent
    infos: ByAgent
    movers: list[Agent]
    """Those who act next, unless the match is over."""

    rewards: dict[Agent, float] = field(default_factory=dict)
    terminated: list[Agent] = field(default_factory=list)
    truncated: list[Agent] = field(default_factory=list)
    over: bool = False
    timed_out: bool = False

    reported: ByAgent | None = None
    """The infos that count for statistics, if not all do."""


class Environment(ABC):
    """Plays one match at a time in `native`, the user's own object."""

    turn_based = False

    def __init__(self, native: Any, warnings: WarnOnce) -> None:
        self.native, self.warnings = native, warnings
        self.layers = layers_of(native)
        self._takes_seed = _takes_seed(self.layers)

    @cached_property
    def agents(self) -> list[Agent]:
        """All that may ever appear."""
        for name in ("possible_agents", "agents"):
            if listed := getattr(self.native, name, None):
                return list(listed)
        if unordered := getattr(self.native, "_agent_ids", None):
            return sorted(unordered)
        raise InputError("spec.game.name: the environment must list its `possible_agents`")

    def spaces(self, agent: Agent) -> tuple[gymnasium.Space[Any], gymnasium.Space[Any]]:
        """The agent's observation space and action space."""
        return (
            as_gymnasium(self.space(self.native, "observation_space", agent)),
            as_gymnasium(self.space(self.native, "action_space", agent)),
        )

    def space(self, layer: Any, name: str, agent: Agent) -> Any:
        """An agent's `observation_space` or `action_space`, as one of `layers` declares it."""
        space = getattr(layer, name, None)
        if callable(space):
            return space(agent)
        space = getattr(layer, f"{name}s", None) or space
        if space is None and hasattr(layer, f"get_{name}"):
            space = getattr(layer, f"get_{name}")(agent)
        if space is None:
            raise InputError(f"spec.game.name: the environment has no `{name}s`")
        if isinstance(space, list) and len(space) == len(self.agents):
            return space[self.agents.index(agent)]
        is_by_agent = isinstance(space, Mapping) and agent in space.keys()  # noqa: SIM118
        return space[agent] if is_by_agent else space

    def native_id(self, agent: Agent) -> Any:
        """What the environment's own methods and dicts call the agent."""
        return agent

    def attribute(self, name: str) -> Any:
        """An attribute of the environment inside all wrappers, or None."""
        return getattr(self.layers[-1], name, None)

    @abstractmethod
    def reset(self, seed: int) -> StepResult: ...

    @abstractmethod
    def step(self, actions: dict[Agent, Any]) -> StepResult: ...

    def cut_short(self, result: StepResult) -> None:  # noqa: B027
        """Complete the last tick of a match that `maxSteps` ends."""

    def close(self) -> None:
        if hasattr(self.native, "close"):
            self.native.close()

    def _reset_native(self, seed: int) -> Any:
        """Before Gym 0.22, an environment took its seed through a method of its own."""
        if self._takes_seed:
            return self.native.reset(seed=seed)
        for layer in self.layers:
            if callable(set_seed := getattr(layer, "seed", None)):
                if inspect.signature(set_seed).parameters:  # SMAC's only returns the seed.
                    set_seed(seed)
                break
        return self.native.reset()


def _takes_seed(layers: list[Any]) -> bool:
    """A `reset` that takes any keywords leaves the answer to the layer inside it."""
    for layer in layers:
        try:
            parameters = inspect.signature(layer.reset).parameters
        except ValueError:  # A compiled function may have no signature.
            return True
        if "seed" in parameters:
            return True
        if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters.values()):
            return False
    return True
