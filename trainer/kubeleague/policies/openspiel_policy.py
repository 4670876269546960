"""A trained player as OpenSpiel's algorithms expect one."""

from collections.abc import Callable
from typing import Any

import numpy as np
from open_spiel.python.policy import Policy

from kubeleague.games.interface import Array
from kubeleague.games.openspiel_loading import TensorReader, load_openspiel
from kubeleague.spec.game import GameSpec


class OpenSpielPolicy(Policy):  # type: ignore[misc]  # OpenSpiel has no types
    def __init__(self, spec: GameSpec, probabilities: Callable[[Array, Array, int], Array]) -> None:
        game = load_openspiel(spec.name, spec.params)
        super().__init__(game, list(range(game.num_players())))
        self._reader = TensorReader(game)
        self._probabilities = probabilities

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        seat = state.current_player() if player_id is None else player_id
        legal = state.legal_actions(seat)
        mask = np.zeros(self.game.num_distinct_actions(), bool)
        mask[legal] = True
        probabilities = self._probabilities(self._reader.read(state, seat), mask, seat)
        return {action: float(probabilities[action]) for action in legal}
