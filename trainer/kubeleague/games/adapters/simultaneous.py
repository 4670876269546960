"""The interfaces in which several agents act at once: PettingZoo's parallel one, and RLlib's."""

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
    Tick,
)
from kubeleague.games.adapters.step_results import (
    is_sequence,
    read_ending,
    read_reward,
    split_reset,
    split_step,
)

# By identity, since a flag may be an array. A crowd has hundreds of flags at every step.
_FALSE = {id(False), id(np.False_), id(None)}


class Simultaneous(Environment):
    """The live agents that get an observation act. The match ends when no agent is live."""

    def reset(self, seed: int) -> Tick:
        self._finished: set[Agent] = set()
        self._appeared: set[Agent] = set()
        observations, infos = self._first_observations(seed)
        tick = Tick(self._by_agent(observations, "observations"), self._infos(infos), [])
        self._find_movers(tick, set())
        if tick.over:
            problem = "no agent is live after reset(); it must fill `agents` for every match"
            raise SeatError(self.agents[0], problem)
        return tick

    def step(self, actions: dict[Agent, Any]) -> Tick:
        observations, rewards, terminations, truncations, infos = self._step_native(actions)
        tick = Tick(self._by_agent(observations, "observations"), self._infos(infos), [])
        rewards = self._by_agent(rewards, "rewards", shared_by=actions)
        tick.rewards = {agent: read_reward(reward, agent) for agent, reward in rewards.items()}
        all_terminated, all_truncated = self._read_endings(tick, terminations, truncations)
        done = {*tick.terminated, *tick.truncated}
        self._finished |= done
        if all_terminated or all_truncated:
            tick.over, tick.timed_out = True, all_truncated
        else:
            self._find_movers(tick, done)
        if tick.timed_out:
            self._terminate_absent(tick, present={*actions, *tick.observations})
        if tick.terminated:  # Nobody reads a final observation, so it may be None.
            gone = set(tick.terminated)
            tick.observations = {a: seen for a, seen in tick.observations.items() if a not in gone}
        return tick

    def cut_short(self, tick: Tick) -> None:
        self._terminate_absent(tick, present=self._live(tick))

    def _first_observations(self, seed: int) -> tuple[Any, Any]:
        return split_reset(self._reset_native(seed), self.agents[0])

    def _step_native(self, actions: dict[Agent, Any]) -> Any:
        return split_step(self.native.step(actions), self.agents[0])

    def _live(self, tick: Tick) -> Collection[Agent]:
        live = getattr(self.native, "agents", None)
        return self._appeared.union(tick.observations) if live is None else live

    def _find_movers(self, tick: Tick, done: set[Agent]) -> None:
        live = set(self._live(tick)) - done
        tick.movers = [agent for agent in tick.observations if agent in live]
        self._appeared.update(tick.movers)
        if self._finished:  # An agent may come back to life.
            self._finished.difference_update(tick.movers)
        if len(tick.movers) < len(live) and (unseen := live - self._finished - {*tick.movers}):
            self._without_observation(tick, [agent for agent in self.agents if agent in unseen])
        elif not tick.movers:
            tick.over, tick.timed_out = True, bool(tick.truncated)

    def _without_observation(self, tick: Tick, unseen: list[Agent]) -> None:
        problem = f"the live agents {reprlib.repr(unseen)} got no observation"
        if not tick.movers:
            remedy = "give each an observation, or end the match with terminations"
            raise SeatError((unseen or self.agents)[0], f"{problem}, so nobody can act; {remedy}")
        self.warnings.add("no observation", f"{problem} at a step, so they did not act in the next")

    def _terminate_absent(self, tick: Tick, present: Collection[Agent]) -> None:
        """An agent that left without a flag must not bootstrap from an old observation."""
        live = self._live(tick)
        tick.terminated += [
            agent
            for agent in self._appeared - self._finished
            if agent not in present and agent not in live
        ]

    def _read_endings(self, tick: Tick, terminations: Any, truncations: Any) -> tuple[bool, bool]:
        """Lists the agents that are done, and returns the flags of the whole match."""
        has_four_values = truncations is None
        terminations = self._by_agent(terminations, "terminations", shared_by=[ALL])
        truncations = self._by_agent(truncations, "truncations", shared_by=[ALL])
        whole_match = False, False
        for agent in {**terminations, **truncations}:
            terminated = terminations.get(agent, False)
            truncated = None if has_four_values else truncations.get(agent, False)
            if id(terminated) in _FALSE and id(truncated) in _FALSE:
                continue
            info = tick.infos.get(agent) or tick.infos.get(COMMON) or tick.infos
            ending = read_ending(terminated, truncated, info, agent)
            if agent == ALL:
                whole_match = ending
            elif any(ending):
                (tick.terminated if ending[0] else tick.truncated).append(agent)
        return whole_match

    def _infos(self, infos: Any) -> ByAgent:
        return self._by_agent(infos, "infos") if isinstance(infos, dict) or infos else {}

    def _by_agent(
        self, value: Any, name: str, shared_by: Collection[Agent] | None = None
    ) -> ByAgent:
        """From a dict, a list in the order of `agents`, or a value that `shared_by` all get."""
        if isinstance(value, (dict, Mapping)):
            return value
        if is_sequence(value) and len(value) == len(self.agents):
            return dict(zip(self.agents, value, strict=True))
        if shared_by is not None and not is_sequence(value):
            return dict.fromkeys(shared_by, value)
        wanted = f"one value for each of the {len(self.agents)} agents"
        raise SeatError(self.agents[0], f"the {name} are {reprlib.repr(value)}, not {wanted}")


class RllibStyle(Simultaneous):
    """Any agent that gets an observation acts, and the key `__all__` ends the match."""

    _has_all_key = True

    def _live(self, tick: Tick) -> Collection[Agent]:
        # While the game has yet to set `__all__`, agents that have not appeared may still come.
        expected = self.agents if self._has_all_key else self._appeared
        return {*expected, *tick.observations}

    def _read_endings(self, tick: Tick, terminations: Any, truncations: Any) -> tuple[bool, bool]:
        self._has_all_key = not isinstance(terminations, dict) or ALL in terminations
        return super()._read_endings(tick, terminations, truncations)

    def _without_observation(self, tick: Tick, unseen: list[Agent]) -> None:
        """In this interface, an agent with no observation waits for its turn."""
