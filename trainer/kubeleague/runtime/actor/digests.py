"""Hashes of matches."""

from collections.abc import Sequence

import numpy as np

from kubeleague.games.description import GameDescription
from kubeleague.games.interface import Array, Indices, Tree

# SplitMix64's constants.
_STRIDE, _FIRST_FACTOR, _SECOND_FACTOR = map(
    np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
)


class MoveDigests:
    """Hashes the moves of each running match, so that a repeated match can be recognised."""

    def __init__(self, game: GameDescription, slots: int) -> None:
        self._kinds = np.array([seat.kind for seat in game.seats])
        self._is_hashed = np.zeros(slots, bool)
        self.by_slot = np.zeros(slots, np.uint64)

    def begin(self, slots: Indices, *, is_hashed: bool) -> None:
        self._is_hashed[slots], self.by_slot[slots] = is_hashed, 0

    def add(self, movers: Indices, actions: Sequence[Tree], steps: Indices) -> None:
        """Adds each move's hash, mixed with its step and seat. `steps` is indexed by slot."""
        if not self._is_hashed.any():
            return
        movers = movers[self._is_hashed[movers // len(self._kinds)]]
        for kind, tree in enumerate(actions):
            if not len(rows := movers[self._kinds[movers % len(self._kinds)] == kind]):
                continue
            slots, seats = np.divmod(rows, len(self._kinds))
            numbers = np.hstack([part[rows].reshape(len(rows), -1) for part in tree.values()])
            turns = _mix((steps[slots] * len(self._kinds) + seats).astype(np.uint64) + _STRIDE)
            places = turns[:, None] + _STRIDE * np.arange(numbers.shape[1], dtype=np.uint64)
            hashes = _mix(_mix(places) ^ numbers.astype(np.float64).view(np.uint64))
            np.add.at(self.by_slot, slots, hashes.sum(1))


def _mix(values: Array) -> Array:
    values = (values ^ (values >> 30)) * _FIRST_FACTOR
    values = (values ^ (values >> 27)) * _SECOND_FACTOR
    return np.asarray(values ^ (values >> 31))
