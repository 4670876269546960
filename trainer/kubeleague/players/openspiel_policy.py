"""Lets OpenSpiel's algorithms use a trained player."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from open_spiel.python.policy import Policy

from kubeleague.games.adapters.openspiel_loading import TensorReader, load_openspiel
from kubeleague.games.interface import Array
from kubeleague.spec.sections.game import GameSpec

# A traversal of the game tree reaches the same observation by many paths.
_CACHED_VIEWS = 2**14


class OpenSpielPolicy(Policy):  # type: ignore[misc]  # OpenSpiel has no types
    """An OpenSpiel `Policy` that takes its action probabilities from a trained network."""

    def __init__(
        self,
        spec: GameSpec,
        probabilities: Callable[[Array, Array, int], Array],
        search: Callable[[Any], int] | None,
    ) -> None:
        game = load_openspiel(spec.name, spec.params)
        super().__init__(game, list(range(game.num_players())))
        self._reader, self._parameters = TensorReader(game), game.get_parameters()
        self._probabilities, self._search = probabilities, search
        self._cached = functools.lru_cache(_CACHED_VIEWS)(self._at_view)

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        if state.get_game().get_parameters() != self._parameters:
            # A parameter may change what a state shows, so rebuild it in the training game.
            state = self.game.deserialize_state(state.serialize())
        seat = state.current_player() if player_id is None else player_id
        legal = tuple(state.legal_actions(seat))
        if self._search and legal:
            return dict.fromkeys(legal, 0.0) | {self._search(state): 1.0}
        return dict(self._cached(self._reader.read(state, seat).tobytes(), legal, seat))

    def _at_view(self, view: bytes, legal: tuple[int, ...], seat: int) -> dict[int, float]:
        mask = np.zeros(self.game.num_distinct_actions(), bool)
        mask[list(legal)] = True
        observation = np.frombuffer(view, self._reader.tensor.dtype)
        probabilities = self._probabilities(observation, mask, seat)
        return {action: float(probabilities[action]) for action in legal}
