"""Finds the controllers for the players that tickets name."""

import functools
from collections.abc import Callable, Sequence

import numpy as np

from kubeleague.games.description import GameDescription
from kubeleague.games.interface import Game
from kubeleague.league.tickets import Contender, Ticket
from kubeleague.learning.trainee import Trainee
from kubeleague.policies.controllers import Controller, draw_seed
from kubeleague.policies.network_controller import NetworkController
from kubeleague.policies.scripted import scripted_controllers
from kubeleague.policies.weights import Networks

# However large the pool, an actor holds only so many of its players.
_CACHED_PLAYERS = 16


class Roster:
    def __init__(
        self,
        game: Game,
        description: GameDescription,
        fetch_weights: Callable[[str], bytes],
        random: np.random.Generator,
    ) -> None:
        self.trainees: dict[str, Trainee] = {}
        self._game, self._description, self._random = game, description, random
        self._networks = functools.lru_cache(_CACHED_PLAYERS)(
            lambda file: Networks.from_bytes(fetch_weights(file))
        )

    def prefetch(self, ticket: Ticket) -> None:
        """May be called from another thread, so that play need not wait for the weights."""
        for contender in ticket.contenders:
            if contender.weights:
                self._networks(contender.weights)

    def controllers(self, contender: Contender, greedy: bool) -> Sequence[Controller]:
        if contender.script:
            return scripted_controllers(
                contender.script, self._game, self._description, self._random
            )
        if contender.weights:
            return [
                NetworkController(network, draw_seed(self._random), greedy)
                for network in self._networks(contender.weights)
            ]
        return self.trainees[contender.name].controllers
