"""Games that each punish one mistake in an algorithm. Each has a discrete form, and
a continuous one in which a positive number means the second choice."""

import numpy as np
from gymnasium import spaces

import kubeleague


class _TwoChoices(kubeleague.Game):
    seats = (kubeleague.Seat("solo"),)

    def __init__(self, slots, continuous=False):
        action = spaces.Box(-1, 1, (1,)) if continuous else spaces.Discrete(2)
        self.kinds = (kubeleague.Kind(spaces.Discrete(4), action),)
        self.steps, self.states = np.zeros((2, slots), int)
        self.random = np.random.default_rng(0)

    def reset(self, slots, seeds, params):
        self.steps[slots], self.states[slots] = 0, 0

    def movers(self, slots):
        return slots

    def observe(self, kind, rows):
        return kubeleague.View({"": self.states[rows // len(self.seats)]})

    def chosen(self, actions, rows):
        return actions[0][""][rows].ravel() > 0


class OffTurn(_TwoChoices):
    """The first seat answers a cue, but is paid for it only when the second seat moves."""

    seats, turn_based = (kubeleague.Seat("first"), kubeleague.Seat("second")), True

    def reset(self, slots, seeds, params):
        self.steps[slots], self.states[slots] = 0, seeds * 2654435761 >> 13 & 1

    def movers(self, slots):
        return 2 * slots + self.steps[slots]

    def step(self, slots, actions):
        is_right = self.chosen(actions, self.movers(slots)) == self.states[slots] % 2
        ended = self.steps[slots] == 1
        rewards = np.stack([ended * (self.states[slots] >= 2), 0 * slots], 1)
        self.states[slots] += 2 * (is_right & ~ended)
        self.steps[slots] += ~ended
        return kubeleague.Events(rewards.astype(float), ended)


class Annuity(_TwoChoices):
    """Take 2 and end the match, or take 1 and go on. A time limit ends it at once either way."""

    def step(self, slots, actions):
        goes_on = self.chosen(actions, slots)
        return kubeleague.Events(
            2.0 - goes_on[:, None], np.ones(len(slots), bool), timed_out=goes_on
        )


class Lottery(_TwoChoices):
    """Take 0.5, or a ticket that pays 10 one time in ten. The median ticket is the worse choice."""

    def step(self, slots, actions):
        prizes = 10.0 * (self.random.random(len(slots)) < 0.1)
        rewards = np.where(self.chosen(actions, slots), prizes, 0.5)
        return kubeleague.Events(rewards[:, None], np.ones(len(slots), bool))


class LockedDoor(_TwoChoices):
    """Take 1, or go to a door that is locked. Half of the matches start at a door that looks the
    same, but opens and pays 10."""

    def reset(self, slots, seeds, params):
        self.steps[slots], self.states[slots] = 0, seeds * 2654435761 >> 13 & 1

    def observe(self, kind, rows):
        masks = np.stack([self.steps[rows] >= 0, self.steps[rows] == 0], 1)
        return kubeleague.View({"": self.states[rows]}, {"": masks})

    def step(self, slots, actions):
        chosen, at_door = self.chosen(actions, slots), self.states[slots] == 1
        assert not (chosen & (self.steps[slots] > 0)).any()
        rewards = np.where(at_door, 10.0 * chosen, 1.0 * ~chosen)
        self.steps[slots], self.states[slots] = 1, 1
        return kubeleague.Events(rewards[:, None], at_door | ~chosen)
