"""Random opening moves."""

from collections.abc import Sequence

import numpy as np

from kubeleague.games.description import GameDescription
from kubeleague.games.interface import Game, Indices, Tree
from kubeleague.players.standard_scripts import RandomController


class SeededOpenings:
    """Plays random first moves that depend on a match's seed, so all players get the same ones."""

    def __init__(self, game: Game, description: GameDescription, slots: int) -> None:
        self._game, self._description = game, description
        self._seeds, self._lengths = np.zeros((2, slots), np.int64)
        self._is_scripted = np.array([seat.script is not None for seat in description.seats])

    def begin(self, slots: Indices, seeds: Indices, length: int) -> None:
        self._seeds[slots], self._lengths[slots] = seeds, length

    def replace_actions(self, movers: Indices, actions: Sequence[Tree], steps: Indices) -> None:
        """Overwrites the actions of the movers that are in an opening. Their players have still
        been asked, so that a player with memory sees every turn. `steps` is indexed by slot."""
        if not self._lengths.any():
            return
        slots, seats = np.divmod(movers, len(self._is_scripted))
        is_opening = (steps[slots] < self._lengths[slots]) & ~self._is_scripted[seats]
        for index in np.flatnonzero(is_opening).tolist():
            rows, slot, seat = movers[index : index + 1], slots[index], seats[index]
            kind = self._description.seats[seat].kind
            seed = hash((int(self._seeds[slot]), int(steps[slot]), int(seat))) % 2**63
            controller = RandomController(self._description.kinds[kind].action, seed)
            for path, chosen in controller.act(rows, self._game.observe(kind, rows)).items():
                actions[kind][path][rows] = chosen
