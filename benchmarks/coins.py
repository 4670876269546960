"""A game of entities, to compare attention with a padded MLP."""

import numpy as np
from gymnasium import spaces

import kubeleague

MOST = 30


class Coins(kubeleague.Game):
    """2 to 30 coins lie around the player, each with a place and a value. It collects one of the
    four quadrants, and is paid that quadrant's value as a share of the best one's."""

    seats = (kubeleague.Seat("collector"),)
    seen = spaces.Dict(coins=spaces.Box(-1, 1, (MOST, 3)), coin_mask=spaces.MultiBinary(MOST))
    kinds = (kubeleague.Kind(seen, spaces.Discrete(4)),)

    def __init__(self, slots):
        self.coins = np.zeros((slots, MOST, 3), np.float32)
        self.present = np.zeros((slots, MOST), np.int8)

    def reset(self, slots, seeds, params):
        for slot, seed in zip(slots, seeds, strict=True):
            random = np.random.default_rng(seed)
            self.present[slot] = np.arange(MOST) < random.integers(2, MOST + 1)
            self.coins[slot] = (
                random.uniform([-1, -1, 0], 1, (MOST, 3)) * self.present[slot, :, None]
            )

    def movers(self, slots):
        return slots

    def observe(self, kind, rows):
        return kubeleague.View({"coins": self.coins[rows], "coin_mask": self.present[rows]})

    def step(self, slots, actions):
        x, y, values = self.coins[slots].transpose(2, 0, 1)
        sums = np.stack([(values * (2 * (x > 0) + (y > 0) == q)).sum(1) for q in range(4)], 1)
        shares = sums[np.arange(len(slots)), actions[0][""][slots]] / sums.max(1)
        return kubeleague.Events(shares[:, None], np.ones(len(slots), bool))
