"""Reward accounting for turn-based PettingZoo games."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from kubeleague.games.adapters.environment import Agent
from kubeleague.games.adapters.step_results import read_reward
from kubeleague.games.mistakes import WarnOnce

# A game may add its rewards up in float32.
_TOLERANCE = 1e-5


class TurnRewards:
    """Works out each step's rewards in one match of a turn-based PettingZoo game.

    A seat earns what `last()` reports at its turns. But teams and time limits need a reward at the
    step that caused it. So each step's `rewards` are paid in advance, and any difference from
    `last()` is paid at the seat's next turn. A correct game has no difference.
    """

    def __init__(self, native: Any, warnings: WarnOnce) -> None:
        self._native, self._warnings = native, warnings
        self._unpaid: dict[Agent, float] = {}
        self._prepaid: defaultdict[Agent, float] = defaultdict(float)
        self._totals: defaultdict[Agent, float] = defaultdict(float)
        self._repeated: defaultdict[Agent, float] = defaultdict(float)
        self._latest: dict[Agent, float] = {}
        self._last_reported: dict[Agent, float] = {}
        self._last_is_used = self._has_corrected = False

    def add_step(self) -> None:
        self._latest = self._step_rewards()
        for agent, reward in self._latest.items():
            self._unpaid[agent] = self._unpaid.get(agent, 0) + reward
            self._prepaid[agent] += reward
            self._totals[agent] += reward

    def add_dead_step(self) -> None:
        """Note rewards that a game adds again at `step(None)`, as Shimmy's games do."""
        for agent, reward in self._step_rewards().items():
            if reward == self._latest.get(agent):
                self._repeated[agent] += reward

    def report(self, agent: Agent, given: Any) -> None:
        """Reconcile the reward that `last()` gives an agent with what was paid in advance."""
        reported = self._last_reported[agent] = read_reward(given, agent)
        if not reported and agent not in self._prepaid:  # Fast path for a turn with no reward.
            return
        prepaid, repeated = self._prepaid.pop(agent, 0), self._repeated.pop(agent, 0)
        self._last_is_used |= reported != 0
        if math.isclose(reported, prepaid, rel_tol=_TOLERANCE):
            return
        self._last_is_used |= any(self._cumulative().values())
        is_total = math.isclose(reported, self._totals[agent], rel_tol=_TOLERANCE)
        if not self._last_is_used:
            self._prepaid[agent] = prepaid
            outcome = "`rewards` counts, since last() has reported nothing"
            remedy = "call `self._accumulate_rewards()` at the end of step()"
        elif math.isclose(reported, prepaid + repeated, rel_tol=_TOLERANCE):
            outcome = "step(None) repeats the latest rewards, and each counts once"
            remedy = "have step() call `self._was_dead_step(action)` for a finished agent"
        elif is_total and not self._has_corrected:
            outcome = "last() repeats earlier rewards, and each counts once"
            remedy = "set the mover's `_cumulative_rewards` to 0 at the start of step()"
        else:
            self._unpaid[agent] = self._unpaid.get(agent, 0) + (reported - prepaid)
            self._has_corrected = True
            if not prepaid:
                return
            outcome, remedy = "last() counts", "set all of `rewards` at every step"
        problem = f"last() gave {agent} {reported:g}, but `rewards` added up to {prepaid:g}"
        self._warnings.add("last()", f"{problem}: {outcome}. To make them agree, {remedy}")

    def settle(self, agent: Agent) -> None:
        """Reconcile what `last()` would have reported to an agent that gets no further turn."""
        pending = self._cumulative().get(agent)
        # Some correct games leave a reported reward in place until the round ends.
        is_new = pending and pending != self._last_reported.get(agent)
        if pending is not None and (is_new or self._has_corrected):
            self.report(agent, pending)

    def take(self) -> dict[Agent, float]:
        """Return and clear the unpaid rewards. A reset's rewards are paid with the first step."""
        unpaid, self._unpaid = self._unpaid, {}
        return unpaid

    def _step_rewards(self) -> dict[Agent, float]:
        """The game's current `rewards`, without zeros."""
        rewards = getattr(self._native, "rewards", None)
        given = rewards.items() if isinstance(rewards, (dict, Mapping)) else ()
        return {agent: reward for agent, value in given if (reward := read_reward(value, agent))}

    def _cumulative(self) -> Mapping[Agent, Any]:
        return getattr(self._native, "_cumulative_rewards", None) or {}
