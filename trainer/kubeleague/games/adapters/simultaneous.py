"""The adapters for interfaces in which several agents act at once."""

import reprlib
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from kubeleague.games.adapters.environment import (
    ALL,
    COMMON,
    Agent,
    ByAgent,
    Environment,
    SeatError,
    StepResult,
)
from kubeleague.games.adapters.step_results import (
    is_sequence,
    read_ending,
    read_reward,
    split_reset,
    split_step,
)

# Flags are compared by identity: a flag may be an array, and a step may have hundreds of them.
_FALSE = {id(False), id(np.False_), id(None)}

_Ending = tuple[bool, bool]


class SimultaneousAdapter(Environment):
    """Adapts PettingZoo's parallel interface, and is the base of similar adapters.

    Every live agent that gets an observation acts. The match ends when no agent is live.
    """

    def reset(self, seed: int) -> StepResult:
        self._finished: set[Agent] = set()
        self._appeared: set[Agent] = set()
        observations, infos = self._first_observations(seed)
        result = StepResult(self._by_agent(observations, "observations"), self._infos(infos), [])
        self._find_movers(result, set())
        if result.over:
            problem = "no agent is live after reset(); it must fill `agents` for every match"
            raise SeatError(self.agents[0], problem)
        return result

    def step(self, actions: dict[Agent, Any]) -> StepResult:
        observations, rewards, terminations, truncations, infos = self._step_native(actions)
        result = StepResult(self._by_agent(observations, "observations"), self._infos(infos), [])
        rewards = self._by_agent(rewards, "rewards", shared_by=actions)
        result.rewards = {agent: read_reward(reward, agent) for agent, reward in rewards.items()}
        all_terminated, all_truncated = self._read_endings(result, terminations, truncations)
        done = {*result.terminated, *result.truncated}
        self._finished |= done
        if all_terminated or all_truncated:
            result.over, result.timed_out = True, all_truncated
        else:
            self._find_movers(result, done)
        if result.timed_out:
            self._terminate_absent(result, present={*actions, *result.observations})
        if result.terminated:  # A terminated agent's observation is not needed, and may be None.
            gone = set(result.terminated)
            result.observations = {a: o for a, o in result.observations.items() if a not in gone}
        return result

    def cut_short(self, result: StepResult) -> None:
        self._terminate_absent(result, present=self._live(result))

    def _first_observations(self, seed: int) -> tuple[Any, Any]:
        return split_reset(self._reset_native(seed), self.agents[0])

    def _step_native(self, actions: dict[Agent, Any]) -> Any:
        return split_step(self.native.step(actions), self.agents[0])

    def _live(self, result: StepResult) -> Collection[Agent]:
        live = getattr(self.native, "agents", None)
        return self._appeared.union(result.observations) if live is None else live

    def _find_movers(self, result: StepResult, done: set[Agent]) -> None:
        live = set(self._live(result)) - done
        result.movers = [agent for agent in result.observations if agent in live]
        self._appeared.update(result.movers)
        if self._finished:  # An agent may come back to life.
            self._finished.difference_update(result.movers)
        if len(result.movers) < len(live) and (missing := live - self._finished - {*result.movers}):
            self._without_observation(result, [agent for agent in self.agents if agent in missing])
        elif not result.movers:
            result.over, result.timed_out = True, bool(result.truncated)

    def _without_observation(self, result: StepResult, missing: list[Agent]) -> None:
        problem = f"the live agents {reprlib.repr(missing)} got no observation"
        if not result.movers:
            remedy = "give each an observation, or end the match with terminations"
            raise SeatError((missing or self.agents)[0], f"{problem}, so nobody can act; {remedy}")
        self.warnings.add("no observation", f"{problem} at a step, so they did not act in the next")

    def _terminate_absent(self, result: StepResult, present: Collection[Agent]) -> None:
        """Terminate agents that left with no flag, so that no old observation is bootstrapped."""
        live = self._live(result)
        result.terminated += [
            agent
            for agent in self._appeared - self._finished
            if agent not in present and agent not in live
        ]

    def _read_endings(self, result: StepResult, terminations: Any, truncations: Any) -> _Ending:
        """Add finished agents to `result`, and return the match's (terminated, truncated)."""
        has_four_values = truncations is None
        terminations = self._by_agent(terminations, "terminations", shared_by=[ALL])
        truncations = self._by_agent(truncations, "truncations", shared_by=[ALL])
        whole_match = False, False
        for agent in {**terminations, **truncations}:
            terminated = terminations.get(agent, False)
            truncated = None if has_four_values else truncations.get(agent, False)
            if id(terminated) in _FALSE and id(truncated) in _FALSE:
                continue
            info = result.infos.get(agent) or result.infos.get(COMMON) or result.infos
            ending = read_ending(terminated, truncated, info, agent)
            if agent == ALL:
                whole_match = ending
            elif any(ending):
                (result.terminated if ending[0] else result.truncated).append(agent)
        return whole_match

    def _infos(self, infos: Any) -> ByAgent:
        return self._by_agent(infos, "infos") if isinstance(infos, dict) or infos else {}

    def _by_agent(
        self, value: Any, name: str, shared_by: Collection[Agent] | None = None
    ) -> ByAgent:
        """Key a value by agent. A list follows `agents`, and a scalar goes to all `shared_by`."""
        if isinstance(value, (dict, Mapping)):
            return value
        if is_sequence(value) and len(value) == len(self.agents):
            return dict(zip(self.agents, value, strict=True))
        if shared_by is not None and not is_sequence(value):
            return dict.fromkeys(shared_by, value)
        expected = f"one value for each of the {len(self.agents)} agents"
        raise SeatError(self.agents[0], f"the {name} are {reprlib.repr(value)}, not {expected}")


class RllibAdapter(SimultaneousAdapter):
    """Adapts RLlib's multi-agent interface: observed agents act, and `__all__` ends the match."""

    _has_all_key = True

    def _live(self, result: StepResult) -> Collection[Agent]:
        # While the game has yet to set `__all__`, agents that have not appeared may still come.
        expected = self.agents if self._has_all_key else self._appeared
        return {*expected, *result.observations}

    def _read_endings(self, result: StepResult, terminations: Any, truncations: Any) -> _Ending:
        self._has_all_key = not isinstance(terminations, dict) or ALL in terminations
        return super()._read_endings(result, terminations, truncations)

    def _without_observation(self, result: StepResult, missing: list[Agent]) -> None:
        """In this interface, an agent with no observation waits for its turn."""
