"""The boards that the browser draws, for Connect Four and tic-tac-toe from any library."""

from collections.abc import Sequence
from typing import NamedTuple

from kubeleague.spec.sections.game import GameSpec


class Board(NamedTuple):
    """A grid whose stones follow from the moves alone, since they never move."""

    style: str
    rows: int
    columns: int

    cells_of: Sequence[Sequence[int]]
    """For each action, the cells that it fills, in order. Cells count by rows, from the top."""

    names: Sequence[str]
    """The name of each action."""

    def stones(self, moves: Sequence[int]) -> list[int | None]:
        """For each cell, the index of the move that filled it."""
        cells: list[int | None] = [None] * (self.rows * self.columns)
        for index, move in enumerate(moves):
            cells[next(cell for cell in self.cells_of[move] if cells[cell] is None)] = index
        return cells


def _tic_tac_toe(cells: Sequence[int]) -> Board:
    names = [f"row {cell // 3 + 1}, column {cell % 3 + 1}" for cell in cells]
    return Board("tic-tac-toe", 3, 3, [[cell] for cell in cells], names)


_CONNECT_FOUR = Board(
    "connect-four",
    rows=6,
    columns=7,
    cells_of=[[*range(35 + column, -1, -7)] for column in range(7)],
    names=[f"column {column + 1}" for column in range(7)],
)
_BOARDS = {
    "connect-four": _CONNECT_FOUR,
    "openspiel:connect_four": _CONNECT_FOUR,
    "pgx:connect_four": _CONNECT_FOUR,
    "pettingzoo:connect_four_v3": _CONNECT_FOUR,
    "openspiel:tic_tac_toe": _tic_tac_toe(range(9)),
    "pgx:tic_tac_toe": _tic_tac_toe(range(9)),
    "pettingzoo:tictactoe_v3": _tic_tac_toe([0, 3, 6, 1, 4, 7, 2, 5, 8]),
}


def board_for(spec: GameSpec) -> Board | None:
    """None for any other game, and for one with parameters, which may change its size."""
    return None if spec.params or spec.drawn_params else _BOARDS.get(spec.name)
