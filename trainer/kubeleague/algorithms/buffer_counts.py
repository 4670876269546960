from collections.abc import Sequence
from typing import Protocol

import numpy as np

from kubeleague.games.interface import Array


class Buffer(Protocol):
    """A replay buffer, whose length is the number of samples that it can draw from."""

    added: int

    def __len__(self) -> int: ...


class BufferCounts:
    """What the replay buffers of all shards held when the shards last exchanged their counts."""

    def __init__(self) -> None:
        self.arrived = 0
        """The samples that this shard has got since then."""

        self.held: Array = np.zeros((1, 1), np.int64)
        self.added: Array = self.held
        """Both are [shards, networks]."""

    def of_this_shard(self, buffers: Sequence[Buffer]) -> list[int]:
        return [self.arrived, *map(len, buffers), *(buffer.added for buffer in buffers)]

    def update(self, by_shard: Array) -> int:
        """Takes every shard's `of_this_shard`, and returns the number of new samples."""
        self.arrived = 0
        self.held, self.added = np.split(by_shard[:, 1:], 2, axis=1)
        return int(by_shard[:, 0].sum())

    def shares(self, rank: int) -> dict[int, float]:
        """The share of a batch that one shard draws for each network.

        A network gets its share of all samples so far, and a shard its share of those held.
        """
        held = self.held.sum(0)
        added = self.added.sum(0) * (held > 0)
        return {
            number: float(added[number] / added.sum() * (self.held[rank, number] / held[number]))
            for number in np.flatnonzero(self.held[rank]).tolist()
        }
