"""Connect Four on bitboards, vectorised over matches."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyspiel
from gymnasium import spaces
from numpy.typing import NDArray

from kubeleague.games.interface import ROOT, Events, Game, Indices, Kind, Params, Seat, Tree, View

ROWS, COLUMNS = 6, 7
_CELLS = ROWS * COLUMNS

# A bitboard gives each column a byte, bottom cell first. Its two spare bits keep a line from
# wrapping into the next column.
_DIRECTIONS = np.array([[1], [7], [8], [9]], np.uint64)
_OWN, _OPPOSING, _EMPTY = range(3)
_EMPTY_BOARD = (np.arange(3 * _CELLS) // _CELLS == _EMPTY).astype(np.uint8)
_MIRROR = np.arange(3 * _CELLS).reshape(-1, COLUMNS)[:, ::-1].ravel(), np.arange(COLUMNS)[::-1]


class ConnectFour(Game):
    """Connect Four. A seat sees 6 by 7 planes, bottom row first: own, opposing and empty cells."""

    seats = (Seat("first"), Seat("second"))
    kinds = (Kind(spaces.Box(0, 1, (3, ROWS, COLUMNS), np.uint8), spaces.Discrete(COLUMNS)),)

    turn_based = True
    symmetries = (_MIRROR,)

    def __init__(self, slots: int) -> None:
        self._stones = np.zeros(slots * 2, np.uint64)
        # The observation of each row. Changing two cells at a move costs less than building it.
        self._planes = np.tile(_EMPTY_BOARD, (slots * 2, 1))
        self._heights = np.zeros((slots, COLUMNS), np.int64)
        self._history = np.zeros((slots, _CELLS), np.int8)
        self._moves = np.zeros(slots, np.int64)

    def reset(self, slots: Indices, seeds: Indices, params: Sequence[Params]) -> None:
        self._stones.reshape(-1, 2)[slots] = 0
        self._planes.reshape(-1, 2, 3 * _CELLS)[slots] = _EMPTY_BOARD
        self._heights[slots] = 0
        self._moves[slots] = 0

    def movers(self, slots: Indices) -> Indices:
        return slots * 2 + (self._moves[slots] & 1)

    def observe(self, kind: int, rows: Indices) -> View:
        planes = self._planes.take(rows, axis=0).reshape(-1, 3, ROWS, COLUMNS)
        return View({ROOT: planes}, {ROOT: planes[:, _EMPTY, -1].astype(bool)})

    def step(self, slots: Indices, actions: Sequence[Tree]) -> Events:
        rows = self.movers(slots)
        columns = actions[0][ROOT][rows]
        heights, moves = self._heights[slots, columns], self._moves[slots]
        stones = self._stones[rows] | (1 << (8 * columns + heights)).astype(np.uint64)
        self._stones[rows] = stones
        self._place(rows, _OWN, cells := heights * COLUMNS + columns)
        self._place(rows ^ 1, _OPPOSING, cells)
        self._heights[slots, columns] = heights + 1
        self._history[slots, moves] = columns
        self._moves[slots] = moves + 1

        won = _has_four(stones)
        to_first = (won * (1 - 2 * (moves & 1))).astype(np.float32)
        return Events(np.stack([to_first, -to_first], axis=1), ended=won | (moves + 1 == _CELLS))

    def copy(self, sources: Indices, targets: Indices, seeds: Indices) -> None:
        for array in (self._stones, self._planes, self._heights, self._history, self._moves):
            by_slot = array.reshape(len(self._moves), -1)
            by_slot[targets] = by_slot.take(sources, axis=0)

    def openspiel_state(self, slot: int) -> Any:
        state = self._openspiel_game.new_initial_state()
        for column in self._history[slot, : self._moves[slot]].tolist():
            state.apply_action(column)
        return state

    def render(self, slot: int) -> str:
        rows = (" ".join(row) for row in str(self.openspiel_state(slot)).split())
        return "\n".join([*rows, " ".join(map(str, range(COLUMNS)))])

    def _place(self, rows: Indices, plane: int, cells: Indices) -> None:
        planes, places = self._planes.ravel(), rows * (3 * _CELLS) + cells
        planes[places + plane * _CELLS] = 1
        planes[places + _EMPTY * _CELLS] = 0

    @cached_property
    def _openspiel_game(self) -> Any:
        return pyspiel.load_game("connect_four")


def _has_four(stones: NDArray[np.uint64]) -> NDArray[np.bool_]:
    pairs = stones & (stones >> _DIRECTIONS)
    return np.asarray((pairs & (pairs >> 2 * _DIRECTIONS)).any(axis=0))
