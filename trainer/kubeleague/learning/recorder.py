"""Collects one network's decisions, and credits each with the rewards that follow it."""

import numpy as np

from kubeleague.games.interface import Array, Indices
from kubeleague.learning.advantages import ENDED, OPEN, estimate_advantages
from kubeleague.learning.rollout import Columns, compact, select

_NONE = -1


class Recorder:
    """Rewards add to a row's open decision, which its next decision or its exit closes."""

    def __init__(self, rows: int, discount: float, gae_lambda: float) -> None:
        self._discount, self._gae_lambda = discount, gae_lambda
        self._open_decision = np.full(rows, _NONE)
        self._unclaimed = np.zeros(rows, np.float32)
        self._buffers: Columns = {}
        self._used = 0
        self._tick_starts: list[int] = []
        self.closed = 0

    def decide(self, rows: Indices, decisions: Columns) -> None:
        """Copy one decision for each row. `decisions` has the column `value`."""
        indices = np.arange(self._used, self._used + len(rows))
        self._close(rows, indices)
        blank = {"reward": np.zeros(len(rows), np.float32), "successor": np.full(len(rows), OPEN)}
        self._append(decisions | blank)
        self._open_decision[rows] = indices

    def reward(self, rows: Indices, rewards: Array) -> None:
        self._unclaimed[rows] += rewards

    def is_open(self, rows: Indices) -> Array:
        return np.asarray(self._open_decision[rows] != _NONE)

    def end(self, rows: Indices, last_values: Array | None = None) -> None:
        """These rows decide no more. `last_values` stand for what a time limit kept from them."""
        if last_values is not None:
            self._unclaimed[rows] += self._discount * last_values
        self._close(rows, np.full(len(rows), ENDED))
        self._open_decision[rows] = _NONE

    def take(self) -> Columns:
        """Hand over the closed decisions with their advantages. The open ones stay."""
        recorded = select(self._buffers, slice(self._used))
        advantages = estimate_advantages(
            recorded["reward"],
            recorded["value"],
            recorded["successor"],
            self._tick_starts,
            self._discount,
            self._gae_lambda,
        )
        rollout = select(recorded | {"advantage": advantages}, recorded["successor"] != OPEN)
        del rollout["reward"], rollout["successor"]

        waiting = np.flatnonzero(self._open_decision != _NONE)
        carried = select(recorded, self._open_decision[waiting])
        self.clear()
        self._append(carried)
        self._open_decision[waiting] = np.arange(len(waiting))
        return {name: compact(v) if "/" in name else v for name, v in rollout.items()}

    def clear(self) -> None:
        self._open_decision[:] = _NONE
        self._used, self._tick_starts, self.closed = 0, [], 0

    def _close(self, rows: Indices, successors: Indices) -> None:
        is_open = self.is_open(rows)
        if is_open.any():
            closing = rows[is_open]
            decisions = self._open_decision[closing]
            self._buffers["successor"][decisions] = successors[is_open]
            self._buffers["reward"][decisions] = self._unclaimed[closing]
            self.closed += len(closing)
        self._unclaimed[rows] = 0

    def _append(self, columns: Columns) -> None:
        start, end = self._used, self._used + len(columns["value"])
        for name, values in columns.items():
            buffer = self._buffers.get(name, values[:0])
            if len(buffer) < end:
                buffer = self._buffers[name] = np.resize(buffer, (2 * end, *values.shape[1:]))
            buffer[start:end] = values
        self._tick_starts.append(start)
        self._used = end
