"""A turn-based PettingZoo game, which declares nothing about its secrets."""

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from tests.support.browser import MARKUP


def name_of(game):
    return f"python:{__name__}:{game}"


class Count(AECEnv):
    """Each turn adds 1 or 2 to a random start, and the last turn decides by the sum's parity.

    The `secret` is one move such as `move 5`, a `card` or a large `hand` that each seat draws in
    the fourth turn, a `prize` that nobody sees before the end, or only `declared`.
    """

    possible_agents = ("even", "odd")
    action_names = ("one", MARKUP)
    metadata = {"render_modes": ["ansi"]}  # noqa: RUF012

    def __init__(self, secret=None, length=10, render_mode=None):
        self.secret, self.length, self.render_mode = secret, length, render_mode
        self.hides_information = secret == "declared"

    def observation_space(self, agent):
        return spaces.Box(0, 1e6, (2,))

    def action_space(self, agent):
        return spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        self.random = np.random.default_rng(seed)
        self.agents, self.agent_selection = [*self.possible_agents], "even"
        self.total, self.unseen, self.turns = self.random.integers(8), 0, 0
        self.cards, self.rewards = dict.fromkeys(self.agents, 0), dict.fromkeys(self.agents, 0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        if self.secret == "prize":
            self.unseen = self.random.integers(2)

    def observe(self, agent):
        return np.array([self.total, self.cards[agent]], np.float32)

    def step(self, action):
        if self.terminations[self.agent_selection]:
            return self._was_dead_step(action)
        self.turns += 1
        self.agent_selection = self.possible_agents[self.turns % 2]
        if self.secret == f"move {self.turns}":
            self.unseen += 2 * action  # Only the rendering can show it.
        else:
            self.total += action + 1
        if self.secret in ("card", "hand") and self.turns == 4:
            kinds = 3 if self.secret == "card" else 10**6
            self.cards = {agent: int(self.random.integers(kinds)) for agent in self.agents}
        if self.turns == self.length:
            sign = 1 - 2 * int((self.total + self.unseen) % 2)
            self.rewards = {"even": sign, "odd": -sign}
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        return None

    def render(self):
        return f"<b>Total {self.total}. Cards {self.cards}. Unseen {self.unseen}"
