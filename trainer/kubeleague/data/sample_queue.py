from collections import defaultdict, deque

from kubeleague.data.samples import Columns, concatenate, length, played_since, select, split


class SampleQueue:
    """The samples that wait for the next update, first in, first out, for all of a player's
    networks. Samples that were played by too old weights are dropped."""

    def __init__(self) -> None:
        self._parts: deque[tuple[int, Columns]] = deque()
        self.size = 0
        self._oldest_update = 0

    def put(self, network: int, samples: Columns) -> int:
        """Adds one network's samples, and returns how many of them were too old to keep."""
        fresh = played_since(samples, self._oldest_update)
        if not fresh.all():
            samples = select(samples, fresh)
        if length(samples):
            self._parts.append((network, samples))
            self.size += length(samples)
        return len(fresh) - length(samples)

    def drop_before(self, update: int) -> int:
        """Drops samples from before this update, now and in future. Returns the number dropped."""
        if update <= self._oldest_update:
            return 0
        parts, self._parts, self.size, self._oldest_update = self._parts, deque(), 0, update
        return sum(self.put(network, samples) for network, samples in parts)

    def take(self, count: int) -> dict[int, Columns]:
        """The oldest `count` samples, by network."""
        taken: dict[int, list[Columns]] = defaultdict(list)
        while count > 0:
            network, samples = self._parts.popleft()
            if length(samples) > count:
                samples, rest = split(samples, count)
                if length(rest):
                    self._parts.appendleft((network, rest))
            taken[network].append(samples)
            count -= length(samples)
            self.size -= length(samples)
        return {network: concatenate(parts) for network, parts in taken.items()}
