"""Builds the searches of all the players that share one instance of a game."""

from functools import cached_property
from typing import TYPE_CHECKING

from kubeleague.games.description import GameDescription
from kubeleague.games.interface import SLOTS_PER_SEARCHED_MATCH, Game
from kubeleague.games.searchability import why_not_searchable
from kubeleague.games.turns import TurnStepper
from kubeleague.games.user_code import Trust
from kubeleague.networks.precision import Precision
from kubeleague.networks.weights import Networks
from kubeleague.search.game_properties import GameProperties
from kubeleague.search.leaf_evaluator import LeafEvaluator
from kubeleague.search.requirements import refuse_unless_searchable
from kubeleague.spec.sections.game import GameSpec

if TYPE_CHECKING:
    from kubeleague.search.search import Search


class SearchFactory:
    """Builds a `Search` for a player. Until the first one, it does no work and imports no numba."""

    def __init__(
        self, game: Game, description: GameDescription, spec: GameSpec, slots: int, trust: Trust
    ) -> None:
        self._game, self._description, self._spec = game, description, spec
        self._slots, self._trust = slots, trust

    def __call__(
        self, networks: Networks, simulations: int, seed: int, precision: Precision
    ) -> "Search":
        refuse_unless_searchable(networks, why_not_searchable(self._game))
        from kubeleague.search.search import Search

        stepper = TurnStepper(self._game, SLOTS_PER_SEARCHED_MATCH * self._slots)
        evaluator = LeafEvaluator(networks, stepper, self._properties, precision)
        return Search(stepper, self._properties, evaluator, simulations, seed)

    @cached_property
    def _properties(self) -> GameProperties:
        return GameProperties.of(self._description, self._spec, self._trust)
