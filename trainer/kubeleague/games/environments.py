"""One match at a time, whichever library's interface the environment has."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import gymnasium

from kubeleague.errors import InputError

Agent = Hashable
ByAgent = Mapping[Any, Any]

ALL = "__all__"


@dataclass
class Tick:
    """An environment's answer to a reset or a step."""

    observations: ByAgent
    infos: ByAgent
    movers: list[Agent]
    rewards: ByAgent = field(default_factory=dict)
    terminated: list[Agent] = field(default_factory=list)
    truncated: list[Agent] = field(default_factory=list)
    over: bool = False
    timed_out: bool = False

    reported: ByAgent | None = None
    """The infos that count for statistics, if not all do."""


class Environment(ABC):
    turn_based = False

    def __init__(self, native: Any) -> None:
        self.native = native

    def agents(self) -> list[Agent]:
        return list(self.native.possible_agents)

    def spaces(self, agent: Agent) -> tuple[gymnasium.Space[Any], gymnasium.Space[Any]]:
        """Its observation space and its action space."""
        return self.native.observation_space(agent), self.native.action_space(agent)

    def attribute(self, name: str) -> Any:
        """Of the environment inside all wrappers, or None."""
        return getattr(getattr(self.native, "unwrapped", self.native), name, None)

    @abstractmethod
    def reset(self, seed: int) -> Tick: ...

    @abstractmethod
    def step(self, actions: dict[Agent, Any]) -> Tick: ...

    def close(self) -> None:
        if hasattr(self.native, "close"):
            self.native.close()


class SingleAgent(Environment):
    """Gymnasium's."""

    turn_based = True
    _AGENT = "agent"

    def agents(self) -> list[Agent]:
        return [self._AGENT]

    def spaces(self, agent: Agent) -> tuple[gymnasium.Space[Any], gymnasium.Space[Any]]:
        return self.native.observation_space, self.native.action_space

    def reset(self, seed: int) -> Tick:
        observation, info = self.native.reset(seed=seed)
        return Tick({self._AGENT: observation}, {self._AGENT: info}, self.agents())

    def step(self, actions: dict[Agent, Any]) -> Tick:
        observation, reward, terminated, truncated, info = self.native.step(actions[self._AGENT])
        over = bool(terminated or truncated)
        return Tick(
            {self._AGENT: observation},
            {self._AGENT: info},
            movers=[] if over else self.agents(),
            rewards={self._AGENT: reward},
            over=over,
            timed_out=over and not terminated,
        )


class Simultaneous(Environment):
    """PettingZoo's parallel interface: every live agent acts at every step."""

    def reset(self, seed: int) -> Tick:
        observations, infos = self.native.reset(seed=seed)
        return Tick(observations, infos, self._movers(observations, {}, {}))

    def step(self, actions: dict[Agent, Any]) -> Tick:
        observations, rewards, terminations, truncations, infos = self.native.step(actions)
        terminated = [agent for agent, done in terminations.items() if done and agent != ALL]
        truncated = [
            agent
            for agent, done in truncations.items()
            if done and agent != ALL and not terminations.get(agent)
        ]
        movers = self._movers(observations, terminations, truncations)
        tick = Tick(observations, infos, movers, rewards, terminated, truncated)
        tick.over, tick.timed_out = self._ending(tick, terminations, truncations)
        return tick

    def _movers(self, seen: ByAgent, terminations: ByAgent, truncations: ByAgent) -> list[Agent]:
        done = {agent for agent in seen if terminations.get(agent) or truncations.get(agent)}
        live = set(self._live(seen)) - done
        return [agent for agent in seen if agent in live]

    def _live(self, seen: ByAgent) -> Iterable[Agent]:
        return list(self.native.agents)

    def _ending(self, tick: Tick, terminations: ByAgent, truncations: ByAgent) -> tuple[bool, bool]:
        over = not tick.movers
        return over, over and bool(tick.truncated)


class RllibStyle(Simultaneous):
    """Those who get an observation act, and the key `__all__` ends the match."""

    def agents(self) -> list[Agent]:
        for name in ("possible_agents", "agents"):
            if listed := getattr(self.native, name, None):
                return list(listed)
        if unordered := getattr(self.native, "_agent_ids", None):
            return sorted(unordered)
        raise InputError("spec.game.name: the environment must list its `possible_agents`")

    def spaces(self, agent: Agent) -> tuple[gymnasium.Space[Any], gymnasium.Space[Any]]:
        return self._space("observation_space", agent), self._space("action_space", agent)

    def _live(self, seen: ByAgent) -> Iterable[Agent]:
        return seen

    def _space(self, name: str, agent: Agent) -> gymnasium.Space[Any]:
        space = getattr(self.native, f"{name}s", None) or getattr(self.native, name, None)
        if space is None:
            raise InputError(f"spec.game.name: the environment has no `{name}s`")
        is_by_agent = isinstance(space, Mapping) and agent in space.keys()  # noqa: SIM118
        return space[agent] if is_by_agent else space  # type: ignore[no-any-return]

    def _ending(self, tick: Tick, terminations: ByAgent, truncations: ByAgent) -> tuple[bool, bool]:
        if ALL not in terminations:
            raise InputError(f"spec.game: step() must return terminations with the key {ALL!r}")
        over = bool(terminations[ALL] or truncations.get(ALL))
        return over, over and not terminations[ALL]


class TurnBased(Environment):
    """PettingZoo's AEC interface."""

    turn_based = True

    def reset(self, seed: int) -> Tick:
        self.native.reset(seed=seed)
        self._have_moved: set[Agent] = set()
        return self._advance(Tick({}, {}, []))

    def step(self, actions: dict[Agent, Any]) -> Tick:
        ((agent, action),) = actions.items()
        self._have_moved.add(agent)
        self.native.step(action)
        return self._advance(Tick({}, {}, [], dict(self.native.rewards)))

    def _advance(self, tick: Tick) -> Tick:
        """Past the agents that are done, which PettingZoo wants stepped with None."""
        env, observations = self.native, {}
        tick.infos = dict(env.infos)
        while env.agents:
            agent = env.agent_selection
            if env.terminations[agent]:
                tick.terminated.append(agent)
            else:
                observations[agent] = env.observe(agent)
                if not env.truncations[agent]:
                    tick.movers.append(agent)
                    break
                tick.truncated.append(agent)
            env.step(None)
        # An info stands until it is replaced, so it counts as `last()` gives it: once a move.
        due = [*tick.terminated, *tick.truncated, *self._have_moved.intersection(tick.movers)]
        tick.reported = {agent: tick.infos.get(agent) for agent in due}
        tick.observations, tick.over = observations, not tick.movers
        tick.timed_out = tick.over and bool(tick.truncated)
        return tick


def as_environment(native: Any) -> Environment:
    """By what it has, so that neither PettingZoo nor RLlib need be imported."""
    if hasattr(native, "agent_iter"):
        return TurnBased(native)
    if callable(getattr(native, "observation_space", None)):
        return Simultaneous(native)
    # RLlib's environments are Gymnasium's too, but one of those may have `agents` of its own.
    signs = ["possible_agents", "_agent_ids", "observation_spaces"]
    signs += [] if isinstance(native, gymnasium.Env) else ["agents"]
    if any(hasattr(native, name) for name in signs):
        return RllibStyle(native)
    if hasattr(native, "observation_space") and hasattr(native, "step"):
        return SingleAgent(native)
    raise InputError(
        f"spec.game.name: it returned {type(native).__name__}, but a game is a PettingZoo, "
        "Gymnasium, RLlib-style or OpenSpiel one, or a kubeleague.Game"
    )
