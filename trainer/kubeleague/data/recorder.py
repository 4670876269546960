from abc import ABC, abstractmethod

import numpy as np

from kubeleague.data.advantages import ENDED, OPEN
from kubeleague.data.samples import Columns, compact
from kubeleague.games.interface import Array, Indices

_NONE = -1


class Recorder(ABC):
    """Records the decisions of one network, and credits each with the rewards that follow.

    A row is one seat of one running match. The row's last decision is open: it collects rewards
    until the row decides again or its play ends. Only closed decisions become samples.
    """

    def __init__(self, rows: int, discount: float) -> None:
        self._discount = discount
        self._dead_but_rewarded = np.zeros(rows, bool)
        self._reward_discounts = np.ones(rows, np.float32)
        self._open_decision = np.full(rows, _NONE)
        self._pending_rewards = np.zeros(rows)
        self._buffers: Columns = {}
        self._used = 0
        self._tick_starts: list[int] = []
        self.closed = 0

    def decide(self, rows: Indices, decisions: Columns) -> None:
        indices = np.arange(self._used, self._used + len(rows))
        self._close(rows, indices)
        blank = {"reward": np.zeros(len(rows)), "successor": np.full(len(rows), OPEN)}
        # The columns are compacted now, while they are in the processor's cache.
        compacted = {name: compact(values) for name, values in decisions.items() if "/" in name}
        self._append(decisions | compacted | blank)
        self._open_decision[rows] = indices

    def reward(self, rows: Indices, rewards: Array) -> None:
        self._pending_rewards[rows] += rewards * self._reward_discounts[rows]

    def mark_dead_but_rewarded(self, rows: Indices) -> None:
        """Marks rows that have left their match, but still get their side's rewards."""
        self._dead_but_rewarded[rows] = True

    def pass_time(self, rows: Indices, rounds: float) -> None:
        """Discounts the later rewards of dead rows, or dying would look better than playing on."""
        self._reward_discounts[rows[self._dead_but_rewarded[rows]]] *= self._discount**rounds

    def is_playing(self, rows: Indices) -> Array:
        return np.asarray((self._open_decision[rows] != _NONE) & ~self._dead_but_rewarded[rows])

    def end(self, rows: Indices, last_values: Array | None = None) -> None:
        """Ends these rows' play. After a time limit, `last_values` bootstrap their returns."""
        if last_values is not None:
            self._pending_rewards[rows] += self._discount * last_values
        self._close(rows, np.full(len(rows), ENDED))
        self._open_decision[rows] = _NONE

    def discard(self, rows: Indices) -> None:
        """Drops the open decisions of rows whose matches were cancelled."""
        self._open_decision[rows] = _NONE

    @abstractmethod
    def take(self) -> Columns:
        """Removes and returns the closed decisions. The open ones stay."""

    def _recorded(self) -> Columns:
        return {name: buffer[: self._used] for name, buffer in self._buffers.items()}

    def _carry_over(self, recorded: Columns) -> None:
        waiting = np.flatnonzero(self._open_decision != _NONE)
        carried = {name: values[self._open_decision[waiting]] for name, values in recorded.items()}
        self._used, self._tick_starts, self.closed = 0, [], 0
        self._append(carried)
        self._open_decision[waiting] = np.arange(len(waiting))

    def _close(self, rows: Indices, successors: Indices) -> None:
        is_open = self._open_decision[rows] != _NONE
        if is_open.any():
            closing = rows[is_open]
            decisions = self._open_decision[closing]
            self._buffers["successor"][decisions] = successors[is_open]
            self._buffers["reward"][decisions] = self._pending_rewards[closing]
            self.closed += len(closing)
        self._pending_rewards[rows], self._reward_discounts[rows] = 0, 1
        self._dead_but_rewarded[rows] = False

    def _append(self, columns: Columns) -> None:
        start, end = self._used, self._used + len(columns["reward"])
        for name, values in columns.items():
            buffer = self._buffers.get(name, values[:0])
            if not np.can_cast(values.dtype, buffer.dtype):  # Earlier values all fitted in bytes.
                buffer = self._buffers[name] = buffer.astype(values.dtype)
            if len(buffer) < end:
                buffer = self._buffers[name] = np.resize(buffer, (2 * end, *values.shape[1:]))
            buffer[start:end] = values
        self._tick_starts.append(start)
        self._used = end
