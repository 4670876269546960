"""The adapter for turn-based environments."""

import reprlib
from collections.abc import Mapping
from typing import Any

from kubeleague.games.adapters.environment import Agent, Environment, SeatError, StepResult
from kubeleague.games.adapters.step_results import read_ending
from kubeleague.games.adapters.turn_rewards import TurnRewards
from kubeleague.games.mistakes import WarnOnce
from kubeleague.games.user_code import accepted_kwargs

# These PettingZoo wrappers forward attributes slowly, so state is read from the layer inside them.
_FORWARDING = ("OrderEnforcingWrapper", "AssertOutOfBoundsWrapper", "TerminateIllegalWrapper")
_STILL_THERE = (
    "the agent is finished, but it is still in `agents` after step(None); "
    "for a finished agent, step() must call `self._was_dead_step(action)` and return"
)


class TurnBasedAdapter(Environment):
    """Adapts PettingZoo's AEC interface, in which one agent acts at a time."""

    turn_based = True

    def __init__(self, native: Any, warnings: WarnOnce) -> None:
        super().__init__(native, warnings)
        self._state = next(env for env in self.layers if type(env).__name__ not in _FORWARDING)
        last = getattr(self._state, "last", None)
        self._last_arguments = accepted_kwargs(last, {"observe": False}) if last else {}

    def reset(self, seed: int) -> StepResult:
        self._reset_native(seed)
        self._have_moved: set[Agent] = set()
        self._finished: set[Agent] = set()
        self._present: set[Agent] = set()
        self._rewards = TurnRewards(self._state, self.warnings)
        result = self._advance()
        if result.over:
            remedy = "it must fill `agents` and clear `terminations` for every match"
            raise SeatError(self.agents[0], f"no agent is live after reset(); {remedy}")
        return result

    def step(self, actions: dict[Agent, Any]) -> StepResult:
        ((agent, action),) = actions.items()
        self._have_moved.add(agent)
        self.native.step(action)
        self._rewards.add_step()
        result = self._advance()
        result.rewards = self._rewards.take()
        return result

    def cut_short(self, result: StepResult) -> None:
        for agent in self._present.difference(result.movers):
            self._rewards.settle(agent)
        for agent, reward in self._rewards.take().items():
            result.rewards[agent] = result.rewards.get(agent, 0) + reward

    def _advance(self) -> StepResult:
        """Advance to the next mover. PettingZoo requires `step(None)` for each finished agent."""
        env, state, stepped = self.native, self._state, set()
        observations: dict[Agent, Any] = {}
        infos: dict[Agent, Any] = {}
        result = StepResult(observations, infos, [])
        while live := state.agents:
            agent = state.agent_selection
            reward, terminated, truncated, info = self._last(agent)
            if not (terminated or truncated):
                self._finished.discard(agent)
                self._rewards.report(agent, reward)
                observations[agent], infos[agent] = env.observe(agent), info
                result.movers.append(agent)
                break
            if agent in stepped:
                raise SeatError(agent, _STILL_THERE)
            if agent not in self._finished:
                self._rewards.report(agent, reward)
                self._finish(result, agent, terminated)
                infos[agent] = info
                if truncated:
                    observations[agent] = env.observe(agent)
            stepped.add(agent)
            env.step(None)
            self._rewards.add_dead_step()
        if len(live) != len(self._present):
            for agent in self._present.difference(live, self._finished):
                self._read_removed(result, agent, infos)
            self._present = set(live)
        # An info stays until it is replaced, so it counts once per move: at the agent's next turn.
        if result.movers and result.movers[0] not in self._have_moved:
            result.reported = {a: info for a, info in infos.items() if a not in result.movers}
        result.over = not result.movers
        result.timed_out = result.over and bool(result.truncated)
        return result

    def _last(self, agent: Agent) -> tuple[Any, bool, bool, Any]:
        """The reward, the two flags and the info of `last()`."""
        try:
            answer = self._state.last(**self._last_arguments)
        except (AttributeError, KeyError):
            answer = self._last_from_attributes(agent)
        if len(answer) == 4:
            answer = *answer[:3], None, answer[3]
        _, reward, terminated, truncated, info = answer
        return reward, *read_ending(terminated, truncated, info, agent), info

    def _last_from_attributes(self, agent: Agent) -> tuple[Any, ...]:
        """A substitute for `last()`, for a game that lacks an attribute that `last()` reads."""
        if agent not in self.native.agents:
            live = reprlib.repr(self.native.agents)
            raise SeatError(agent, f"it is `agent_selection`, but `agents` is {live}")
        terminated = self._entry("terminations", agent)
        if terminated is None and (terminated := self._entry("dones", agent)) is None:
            raise SeatError(agent, "`terminations` has no entry for it; reset() must make one")
        reward = self._entry("_cumulative_rewards", agent)
        truncated = self._entry("truncations", agent)
        return None, reward or 0, terminated, truncated, self._entry("infos", agent)

    def _read_removed(self, result: StepResult, agent: Agent, infos: dict[Agent, Any]) -> None:
        """Finish an agent that left `agents` without a last turn, which is how many games end."""
        flags = self._entry("terminations", agent), self._entry("truncations", agent)
        infos[agent] = self._entry("infos", agent)
        terminated, truncated = read_ending(*flags, infos[agent], agent)
        self._rewards.settle(agent)
        if terminated or truncated:
            self._finish(result, agent, terminated)

    def _finish(self, result: StepResult, agent: Agent, terminated: bool) -> None:
        self._finished.add(agent)
        (result.terminated if terminated else result.truncated).append(agent)

    def _entry(self, name: str, agent: Agent) -> Any:
        values = getattr(self.native, name, None)
        return values.get(agent) if isinstance(values, Mapping) else None
