"""Hotelling's model: a seller at each end of a street sets a price, and each buyer picks a seller.

A buyer pays the price plus the cost of travelling to the seller. In equilibrium, both sellers set
the price to cost + travel.
"""

import numpy as np
from gymnasium import spaces

from kubeleague import Events, Game, Kind, Seat, View

SELLER, BUYER = 0, 1
HIGHEST_PRICE = 8


class Market(Game):
    def __init__(self, slots, buyers=8, cost=1.0, travel=1.0):
        self.seats = [Seat("seller_0"), Seat("seller_1")]
        self.seats += [Seat(f"buyer_{number}", BUYER) for number in range(buyers)]
        self.kinds = [
            Kind(spaces.Box(0, 1, (1,)), spaces.Box(0, HIGHEST_PRICE, (1,))),
            Kind(spaces.Box(0, np.inf, (2,)), spaces.Discrete(2)),
        ]
        self.cost, self.travel = cost, travel
        self.are_sellers = np.array([seat.kind == SELLER for seat in self.seats])
        self.homes = np.zeros((slots, len(self.seats)))
        self.prices = np.zeros((slots, 2))
        self.is_open = np.zeros(slots, bool)

    def reset(self, slots, seeds, params):
        self.is_open[slots] = False
        self.homes[slots] = [np.random.default_rng(seed).random(len(self.seats)) for seed in seeds]

    def movers(self, slots):
        rows = slots[:, None] * len(self.seats) + np.arange(len(self.seats))
        return rows[self.is_open[slots, None] != self.are_sellers]

    def observe(self, kind, rows):
        """A seller observes a constant. A buyer observes each seller's price plus travel cost."""
        if kind == SELLER:
            return View({"": np.ones((len(rows), 1), np.float32)})
        ways = abs(self.homes.ravel()[rows, None] - [0, 1])
        totals = self.prices[rows // len(self.seats)] + self.travel * ways
        return View({"": totals.astype(np.float32)})

    def step(self, slots, actions):
        asked, picked = (tree[""].reshape(-1, len(self.seats))[slots] for tree in actions)
        ended = self.is_open[slots]
        self.prices[slots[~ended]] = asked[~ended, :2]
        self.is_open[slots] = True

        shares = (picked[:, 2:, None] == [0, 1]).mean(1)
        profits, prices = np.zeros(asked.shape), np.full(asked.shape, np.nan)
        profits[ended, :2] = (shares * (self.prices[slots] - self.cost))[ended]
        prices[ended, :2] = self.prices[slots[ended]]
        return Events(profits, ended, infos={"price": prices})


class Thrifty:
    def act_batch(self, rows, view):
        return {"": view.observations[""].argmin(1)}
