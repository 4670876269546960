"""Takes a known offset off the rewards that a player learns from."""

from dataclasses import replace

import numpy as np

from kubeleague.games.interface import Array, Events, Indices


class RewardCentring:
    """Every seat loses the same total in every match, so the best policy stays the best."""

    def __init__(self, offsets: Array, slots: int) -> None:
        """`offsets` has the shape [steps, seats]. Later steps have none."""
        self._offsets = np.pad(offsets, ((0, 1), (0, 0)))
        self._still_to_come = np.cumsum(self._offsets[::-1], 0)[::-1]
        self._steps = np.zeros(slots, np.int64)

    def centred(self, slots: Indices, events: Events, shares: Array) -> Events:
        """`shares` is true for each seat that its side goes on rewarding after it has left."""
        steps = self._steps[slots].clip(max=len(self._offsets) - 1)
        # A time limit is no true end: the value of the last observation stands for the rest.
        ends = events.ended if events.timed_out is None else events.ended & ~events.timed_out
        is_last = ends[:, None] if events.left is None else ends[:, None] | events.left & ~shares
        offsets = np.where(is_last, self._still_to_come[steps], self._offsets[steps])
        self._steps[slots] += 1
        self.restart(slots[events.ended])
        return replace(events, rewards=events.rewards - offsets)

    def restart(self, slots: Indices) -> None:
        self._steps[slots] = 0
