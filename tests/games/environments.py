"""Correct games of each interface. Tests vary one thing in them."""

import gymnasium
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv


class Solo(gymnasium.Env):
    """Three steps, each of which pays 1."""

    observation_space, action_space = spaces.Discrete(4), spaces.Discrete(3)

    def see(self):
        return self.steps

    def info(self):
        return {}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return self.see(), self.info()

    def step(self, action):
        self.steps += 1
        return self.answer(self.see(), 1.0, self.steps == 3, False, self.info())

    def answer(self, *values):
        return values


class Pair(ParallelEnv):
    """Three steps, each of which pays a seat its own action."""

    possible_agents, metadata, render_mode = ("a", "b"), {}, None

    def observation_space(self, agent):
        return spaces.Discrete(4)

    def action_space(self, agent):
        return spaces.Discrete(3)

    def see(self):
        return dict.fromkeys("ab", self.steps)

    def info(self):
        return {"a": {}, "b": {}}

    def reset(self, seed=None, options=None):
        self.agents, self.steps = ["a", "b"], 0
        return self.see(), self.info()

    def step(self, actions):
        self.steps += 1
        done, never = dict.fromkeys("ab", self.steps == 3), dict.fromkeys("ab", False)
        self.agents = [] if self.steps == 3 else self.agents
        return self.answer(self.see(), dict(actions), done, never, self.info())

    def answer(self, *values):
        return values


class Turns(AECEnv):
    """Three rounds. At the end of each, a seat is paid its own action."""

    possible_agents, metadata, render_mode = ("a", "b"), {}, None

    def observation_space(self, agent):
        return spaces.Discrete(7)

    def action_space(self, agent):
        return spaces.Discrete(3)

    def observe(self, agent):
        return self.turn

    def reset(self, seed=None, options=None):
        self.agents, self.agent_selection, self.turn, self.picks = ["a", "b"], "a", 0, {}
        self.rewards, self._cumulative_rewards = dict.fromkeys("ab", 0), dict.fromkeys("ab", 0)
        self.terminations, self.truncations = dict.fromkeys("ab", False), dict.fromkeys("ab", False)
        self.infos = {"a": {}, "b": {}}

    def step(self, action):
        mover = self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            self._was_dead_step(action)
            return
        self.picks[mover] = action
        self.pay(mover, dict(self.picks) if mover == "b" else dict.fromkeys("ab", 0))
        self.turn, self.agent_selection = self.turn + 1, "b" if mover == "a" else "a"
        if self.turn == 6:
            self.end()

    def pay(self, mover, rewards):
        self._cumulative_rewards[mover], self.rewards = 0, rewards
        self._accumulate_rewards()

    def end(self):
        self.terminations = dict.fromkeys("ab", True)


class Team(gymnasium.Env):
    """Two agents in lists, as in rware. Three steps, each of which pays a seat its own action."""

    observation_space = spaces.Tuple([spaces.Discrete(4)] * 2)
    action_space = spaces.Tuple([spaces.Discrete(3)] * 2)

    def info(self):
        return {}

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return (0, 0), self.info()

    def step(self, actions):
        self.steps += 1
        return self.answer((self.steps,) * 2, list(actions), self.steps == 3, False, self.info())

    def answer(self, *values):
        return values


def vary(base, **members):
    """A subclass with these attributes and methods."""
    return type(base.__name__, (base,), members)


def answering(base, change):
    """A subclass whose step() passes its five values through `change`."""
    return vary(base, answer=lambda self, *values: change(*values))
