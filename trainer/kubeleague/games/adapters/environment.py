"""The common interface of the adapters for other libraries' environments."""

import inspect
import itertools
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from contextlib import suppress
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
    """An environment's mistake that concerns one agent. `EnvironmentBatch` adds step and seed."""

    def __init__(self, agent: Agent, problem: str) -> None:
        super().__init__(problem)
        self.agent = agent


@dataclass(slots=True)
class StepResult:
    """What an environment returned from a reset or a step, in one form for all libraries."""

    observations: ByAgent
    infos: ByAgent
    movers: list[Agent]
    """The agents that act next, unless the match is over."""

    rewards: dict[Agent, float] = field(default_factory=dict)
    terminated: list[Agent] = field(default_factory=list)
    truncated: list[Agent] = field(default_factory=list)
    over: bool = False
    timed_out: bool = False

    reported: ByAgent | None = None
    """The infos that count for statistics. None means all of `infos`."""


class Environment(ABC):
    """The base class of adapters. Each plays one match at a time in `native`, the user's object."""

    turn_based = False

    def __init__(self, native: Any, warnings: WarnOnce) -> None:
        self.native, self.warnings = native, warnings
        self.layers = layers_of(native)
        self._takes_seed = _takes_seed(self.layers)

    @cached_property
    def agents(self) -> list[Agent]:
        """All agents that may ever appear in a match."""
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
        """The id that the native environment's methods and dicts use for the agent."""
        return agent

    def attribute(self, name: str) -> Any:
        """An attribute of the unwrapped environment, or None."""
        return getattr(self.layers[-1], name, None)

    def state(self) -> Any:
        """The whole state, from PettingZoo's `state()` or SMAC's `get_state()`, or None."""
        for layer, name in itertools.product(self.layers, ("state", "get_state")):
            if callable(read := getattr(layer, name, None)):
                with suppress(NotImplementedError):
                    return read()
        return None

    @abstractmethod
    def reset(self, seed: int) -> StepResult: ...

    @abstractmethod
    def step(self, actions: dict[Agent, Any]) -> StepResult: ...

    def cut_short(self, result: StepResult) -> None:  # noqa: B027
        """Add any outstanding rewards and terminations to the result on which `maxSteps` is hit."""

    def close(self) -> None:
        if hasattr(self.native, "close"):
            self.native.close()

    def _reset_native(self, seed: int) -> Any:
        """Reset with a seed. Before Gym 0.22, an environment took it through `seed()` instead."""
        if self._takes_seed:
            return self.native.reset(seed=seed)
        for layer in self.layers:
            if callable(set_seed := getattr(layer, "seed", None)):
                if inspect.signature(set_seed).parameters:  # SMAC's seed() is a getter.
                    set_seed(seed)
                break
        return self.native.reset()


def _takes_seed(layers: list[Any]) -> bool:
    """Whether `reset` accepts `seed`. If a layer takes `**kwargs`, the layer inside it decides."""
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
