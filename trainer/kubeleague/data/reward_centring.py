from dataclasses import replace

import numpy as np

from kubeleague.games.interface import Array, Events, Indices
from kubeleague.probe.reward_offsets import RewardOffsets


class RewardCentring:
    """Subtracts the part of the rewards that no action changes, which would drown out the rest.

    No action changes the total that is subtracted from a seat, so the best policy stays the best.
    """

    def __init__(self, offsets: RewardOffsets, slots: int) -> None:
        self._before_the_end = np.array(offsets.before_the_end)
        self._at_the_end = np.array(offsets.at_the_end)
        # The last row is for all later steps.
        self._offsets = np.array([*offsets.by_step, np.zeros_like(self._at_the_end)])
        self._still_to_come = np.cumsum(self._offsets[::-1], 0)[::-1]
        self._steps = np.zeros(slots, np.int64)

    def centred(self, slots: Indices, events: Events, shares: Array) -> Events:
        """Centres the events' rewards. `shares` marks seats that are rewarded after leaving."""
        steps = self._steps[slots].clip(max=len(self._offsets) - 1)
        # A time limit is no true end: the value of the last observation stands for the rest.
        ends = events.ended if events.timed_out is None else events.ended & ~events.timed_out
        is_last = ends[:, None] if events.left is None else ends[:, None] | events.left & ~shares
        offsets = np.where(is_last, self._still_to_come[steps], self._offsets[steps])
        offsets += np.where(events.ended[:, None], self._at_the_end, self._before_the_end)
        self._steps[slots] += 1
        self.restart(slots[events.ended])
        return replace(events, rewards=events.rewards - offsets)

    def restart(self, slots: Indices) -> None:
        self._steps[slots] = 0
