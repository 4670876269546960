"""The samples that wait for a learner's next update."""

from collections import defaultdict, deque

from kubeleague.data.samples import Columns, concatenate, length, played_since, select, split


class SampleQueue:
    """First in, first out, over all of a player's networks."""

    def __init__(self) -> None:
        self._parts: deque[tuple[int, Columns]] = deque()
        self.size = 0
        self.dropped = 0

    def put(self, network: int, samples: Columns, oldest_update: int) -> None:
        """Samples played by weights from before `oldest_update` are dropped."""
        fresh = played_since(samples, oldest_update)
        if not fresh.all():
            self.dropped += length(samples) - int(fresh.sum())
            samples = select(samples, fresh)
        if length(samples):
            self._parts.append((network, samples))
            self.size += length(samples)

    def drop_stale(self, oldest_update: int) -> None:
        parts, self._parts, self.size = self._parts, deque(), 0
        for network, samples in parts:
            self.put(network, samples, oldest_update)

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
