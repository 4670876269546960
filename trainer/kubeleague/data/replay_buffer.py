import numpy as np

from kubeleague.data.samples import Columns, length
from kubeleague.games.interface import Indices

_MAX_BYTES = 2**30


class ReplayBuffer:
    """A ring of the newest samples, from which training draws at random. It holds at most 1 GiB."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self.added = capacity, 0
        self._columns: Columns = {}

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, samples: Columns) -> None:
        held = self._columns
        if not (held and all(np.can_cast(c.dtype, held[n].dtype) for n, c in samples.items())):
            self._make_room_for(samples)
        self.added += length(samples)
        self._write_newest(samples)

    def draw(self, count: int, newest: int, random: np.random.Generator) -> Columns:
        """Copies of `count` samples, drawn with replacement from the `newest` ones."""
        return self._at_ages(random.integers(min(newest, len(self)), size=count))

    def contents(self) -> Columns:
        return self._at_ages(np.arange(len(self)))

    def _make_room_for(self, samples: Columns) -> None:
        """Allocates the columns. This recurs if a column that fitted in bytes no longer does."""
        dtypes = {n: np.result_type(c, self._columns.get(n, c)) for n, c in samples.items()}
        row_bytes = sum(column[0].size * dtypes[name].itemsize for name, column in samples.items())
        capacity = min(self.capacity, max(1, _MAX_BYTES // row_bytes))
        kept = self._at_ages(np.arange(min(len(self), capacity))[::-1])
        self.capacity = capacity
        self._columns = {
            n: np.zeros((capacity, *c.shape[1:]), dtypes[n]) for n, c in samples.items()
        }
        self._write_newest(kept)

    def _at_ages(self, ages: Indices) -> Columns:
        rows = (self.added - 1 - ages) % self.capacity
        return {name: column[rows] for name, column in self._columns.items()}

    def _write_newest(self, samples: Columns) -> None:
        for name, values in samples.items():
            newest = values[-self.capacity :]
            rows = np.arange(self.added - len(newest), self.added) % self.capacity
            self._columns[name][rows] = newest
