import numpy as np

from kubeleague.data.samples import Columns, length

_MAX_BYTES = 2**30


class ReplayBuffer:
    """A ring of the newest samples, from which training draws at random. It holds at most 1 GiB."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self.added = capacity, 0
        self._columns: Columns = {}

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, samples: Columns) -> None:
        if not self._columns:
            row_bytes = sum(column[:1].nbytes for column in samples.values())
            self.capacity = min(self.capacity, max(1, _MAX_BYTES // row_bytes))
        count = min(length(samples), self.capacity)
        rows = (self.added + np.arange(count)) % self.capacity
        for name, values in samples.items():
            if name not in self._columns:
                self._columns[name] = np.zeros((self.capacity, *values.shape[1:]), values.dtype)
            if not np.can_cast(values.dtype, self._columns[name].dtype):
                # All earlier values fitted in bytes.
                self._columns[name] = self._columns[name].astype(values.dtype)
            self._columns[name][rows] = values[-count:]
        self.added += count

    def draw(self, count: int, newest: int, random: np.random.Generator) -> Columns:
        """Copies of `count` samples, drawn with replacement from the `newest` ones."""
        ages = random.integers(min(newest, len(self)), size=count)
        rows = (self.added - 1 - ages) % self.capacity
        return {name: column[rows] for name, column in self._columns.items()}
