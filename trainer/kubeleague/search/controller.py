"""The controller of a player that searches."""

from typing import TYPE_CHECKING

import numpy as np

from kubeleague.games.interface import ROOT, Indices, Tree, View
from kubeleague.networks.network import Network
from kubeleague.players.controller import Controller, Predictions

if TYPE_CHECKING:
    from kubeleague.search.search import Search


class SearchController(Controller):
    """Chooses the actions of one network's seats by a search, which may use other networks too."""

    def __init__(self, network: Network, search: "Search", *, explores: bool) -> None:
        self.seats, self._seat_count = network.architecture.seats, network.seat_count
        self._first_action = network.architecture.action.starts[0]
        self._search, self._explores = search, explores

    def act(self, rows: Indices, view: View) -> Tree:
        result = self._search.run(rows // self._seat_count, explores=self._explores)
        return {ROOT: result.choices + self._first_action}

    def act_with_predictions(self, rows: Indices, view: View) -> tuple[Tree, Predictions]:
        slots, seats = np.divmod(rows, self._seat_count)
        result = self._search.run(slots, explores=self._explores)
        values = result.values[np.arange(len(rows)), seats]
        predictions = Predictions({"probabilities": {ROOT: result.policies}}, values)
        return {ROOT: result.choices + self._first_action}, predictions
