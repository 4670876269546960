"""The controller of a player that searches."""

from typing import TYPE_CHECKING

from kubeleague.games.interface import ROOT, Indices, Tree, View
from kubeleague.networks.network import Network
from kubeleague.players.controller import Controller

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
