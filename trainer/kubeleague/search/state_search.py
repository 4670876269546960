"""Search from an OpenSpiel state of the user's own."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from kubeleague.games.adapters.openspiel import OpenSpielGame
from kubeleague.games.description import GameDescription
from kubeleague.games.registry import build_game
from kubeleague.games.user_code import Trust
from kubeleague.networks.weights import Networks
from kubeleague.search.factory import SearchFactory
from kubeleague.spec.sections.game import GameSpec

if TYPE_CHECKING:
    from kubeleague.search.search import Search


class StateSearch:
    """A function from a state to the action that a search chooses. Its first call builds a game."""

    def __init__(
        self, networks: Networks, simulations: int, description: GameDescription, spec: GameSpec
    ) -> None:
        self._networks, self._simulations = networks, simulations
        self._description, self._spec = description, spec

    def __call__(self, state: Any) -> int:
        game = self._search.stepper.game
        assert isinstance(game, OpenSpielGame)
        game.set_state(0, state)
        return int(self._search.run(np.zeros(1, np.int64), explores=False).choices[0])

    @cached_property
    def _search(self) -> "Search":
        game = build_game(self._spec, 1, Trust())
        searches = SearchFactory(game, self._description, self._spec, 1, Trust())
        return searches(self._networks, self._simulations, 0, "float32")
