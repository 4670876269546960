"""Small games for search, whose exact values are known."""

import numpy as np
from gymnasium import Env, spaces

import kubeleague

CHOICES, LUCKY = 3, 0.25


class RandomTree(kubeleague.Game):
    """The seats in `turns` each pick one of three branches, whose rewards are drawn from `tree`.

    With `chance`, a biased coin then picks one of two positions. A position is a node's number.
    """

    turn_based = True

    def __init__(self, slots, turns=(0, 1, 0), tree=0, chance=False, pays_early=False):
        self.turns, self._lucky = np.array(turns), LUCKY * chance
        self.seats = [kubeleague.Seat(f"seat_{n}") for n in range(max(turns) + 1)]
        nodes = sum((2 * CHOICES) ** depth for depth in range(len(turns) + 1))
        self.kinds = [kubeleague.Kind(spaces.Discrete(nodes), spaces.Discrete(CHOICES))]
        self.rewards = np.random.default_rng(tree).normal(size=(nodes, len(self.seats)))
        if len(self.seats) > 1:
            self.rewards -= self.rewards.mean(1, keepdims=True)
        self.rewards[: nodes - (2 * CHOICES) ** len(turns)] *= pays_early
        self._nodes, self._depths = np.zeros((2, slots), np.int64)
        self._coins = np.zeros((slots, len(turns)), np.int64)

    def reset(self, slots, seeds, params):
        self._nodes[slots] = self._depths[slots] = 0
        self._toss(slots, seeds)

    def movers(self, slots):
        return slots * len(self.seats) + self.turns[self._depths[slots] % len(self.turns)]

    def observe(self, kind, rows):
        return kubeleague.View({"": self._nodes[rows // len(self.seats)]})

    def step(self, slots, actions):
        coins = self._coins[slots, self._depths[slots]]
        self._nodes[slots] = child(self._nodes[slots], actions[0][""][self.movers(slots)], coins)
        self._depths[slots] += 1
        ended = self._depths[slots] == len(self.turns)
        return kubeleague.Events(self.rewards[self._nodes[slots]], ended)

    def copy(self, sources, targets, seeds):
        self._nodes[targets], self._depths[targets] = self._nodes[sources], self._depths[sources]
        self._toss(targets, seeds)

    def action_values(self, discount, node=0, depth=0):
        """[choices, seats], by exact expectimax."""
        values = np.zeros((CHOICES, len(self.seats)))
        for choice in range(CHOICES):
            for coin, probability in enumerate([1 - self._lucky, self._lucky]):
                later = self.rewards[after := child(node, choice, coin)].copy()
                if depth + 1 < len(self.turns):
                    next_values = self.action_values(discount, after, depth + 1)
                    later += discount * next_values[next_values[:, self.turns[depth + 1]].argmax()]
                values[choice] += probability * later
        return values

    def _toss(self, slots, seeds):
        for slot, seed in zip(slots, seeds, strict=True):
            self._coins[slot] = np.random.default_rng(seed).random(len(self.turns)) < self._lucky


def child(node, choice, coin):
    return 2 * CHOICES * node + 1 + 2 * choice + coin


class CoinToss(RandomTree):
    """One move, whose reward depends on the coin alone."""

    def __init__(self, slots):
        super().__init__(slots, turns=[0], chance=True)
        self.rewards[:, 0] = np.arange(len(self.rewards)) % 2


class Clairvoyant(RandomTree):
    def copy(self, sources, targets, seeds):
        super().copy(sources, targets, seeds)
        self._coins[targets] = self._coins[sources]


class KnowsTheNextRoll(kubeleague.Game):
    """A seat sees a roll, and guesses the next. So few matches begin alike."""

    turn_based, seats = True, (kubeleague.Seat("guesser"),)
    kinds = (kubeleague.Kind(spaces.Discrete(100), spaces.Discrete(100)),)

    def __init__(self, slots):
        self._rolls, self._steps = np.zeros((slots, 4), np.int64), np.zeros(slots, np.int64)

    def reset(self, slots, seeds, params):
        self._rolls[slots] = [np.random.default_rng(seed).integers(100, size=4) for seed in seeds]
        self._steps[slots] = 0

    def movers(self, slots):
        return slots

    def observe(self, kind, rows):
        return kubeleague.View({"": self._rolls[rows, self._steps[rows]]})

    def step(self, slots, actions):
        self._steps[slots] += 1
        is_right = actions[0][""][slots] == self._rolls[slots, self._steps[slots]]
        return kubeleague.Events(is_right[:, None].astype(float), self._steps[slots] == 3)

    def copy(self, sources, targets, seeds):
        self._rolls[targets], self._steps[targets] = self._rolls[sources], self._steps[sources]


class CopiesNothing(RandomTree):
    def copy(self, sources, targets, seeds):
        self.reset(targets, seeds, [])


class MovesItsSource(RandomTree):
    def step(self, slots, actions):
        events = super().step(slots, actions)
        self._nodes[0] = self._nodes[slots[0]]
        return events


class ForgetsWhatIsNotSeen(RandomTree):
    """A hidden count of the steps so far is added to the rewards, and is not copied."""

    def __init__(self, slots):
        super().__init__(slots)
        self._counts = np.zeros(slots)

    def reset(self, slots, seeds, params):
        super().reset(slots, seeds, params)
        self._counts[slots] = 1

    def step(self, slots, actions):
        events = super().step(slots, actions)
        self._counts[slots] += 1
        events.rewards[:, 0] += self._counts[slots]
        return events


class Endless(Env):
    """Each step pays 1 or 2, until a time limit after the second."""

    observation_space, action_space = spaces.Discrete(1), spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        self.steps = 0
        return 0, {}

    def step(self, action):
        self.steps += 1
        return 0, 1.0 + action, False, self.steps == 2, {}


class Dice(Env):
    """Guess the next of four rolls. The mask, which is a method, forbids the last guess."""

    observation_space, action_space = spaces.Discrete(5), spaces.Discrete(3)

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.rolls, self.guess = 0, 0
        return 0, {}

    def action_masks(self):
        return np.arange(3) != self.guess

    def step(self, action):
        assert action != self.guess
        self.rolls, self.guess = self.rolls + 1, action
        return self.rolls, float(action == self.np_random.integers(3)), self.rolls == 4, False, {}
