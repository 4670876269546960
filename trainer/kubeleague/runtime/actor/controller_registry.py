"""The controllers on one actor."""

import functools
import itertools
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch

from kubeleague.algorithms.interface import Collector
from kubeleague.league.tickets import PlayerRef, Ticket
from kubeleague.networks.weights import Networks
from kubeleague.players.controller import Controller, draw_seed
from kubeleague.players.network_controller import NetworkController
from kubeleague.players.scripted import ScriptFactory
from kubeleague.runtime.actor.action_counts import ActionCounts
from kubeleague.search.controller import SearchController
from kubeleague.search.factory import SearchFactory
from kubeleague.spec.sections.game import GameSpec
from kubeleague.spec.sections.scripts import RANDOM
from kubeleague.spec.wire.summary import Summaries, Summary, add_to

# However large the pool is, an actor caches the networks of only this many players.
_CACHED_PLAYERS = 16


class _Key(NamedTuple):
    """Identifies one player's controllers. `ticket` is None if training tickets share them."""

    ref: PlayerRef
    trains: bool
    ticket: int | None


@dataclass(frozen=True)
class ActiveController:
    """A `Controller` that is choosing a player's actions, with counts of the actions it chose."""

    controller: Controller
    kind: int
    """The index in `game.kinds` of its seats' observation and action spaces."""

    counts: ActionCounts


class ControllerRegistry:
    """Creates and numbers the controllers that choose actions for the players of open tickets.

    The coordinator's training tickets share a player's controllers, so that one forward pass serves
    them all. Any other ticket has its own, since its actions count only if its results do.
    """

    def __init__(
        self,
        scripts: ScriptFactory,
        spec: GameSpec,
        slots: int,
        fetch_weights: Callable[[str], bytes],
        device: torch.device,
    ) -> None:
        self.collectors: dict[str, Collector] = {}
        """The collector of each learning player whose learner this actor is connected to."""

        self.active: dict[int, ActiveController] = {}
        self._scripts, self._game = scripts, scripts.description
        self._rows = slots * len(self._game.seats)
        self._networks = functools.lru_cache(_CACHED_PLAYERS)(
            lambda file: Networks.from_bytes(fetch_weights(file), scripts.trust).to_play_on(device)
        )
        self.searches = SearchFactory(scripts.game, self._game, spec, slots, scripts.trust)
        self._numbers = itertools.count()
        self._numbers_of: dict[_Key, list[int]] = {}
        self._training_actions: Summaries = {}
        scripted = []
        for index, entry in enumerate(spec.scripted_seats):
            seats = self._game.scripted_seats(index)
            scripted += self._register(scripts.controllers(entry.scripted, entry.params, seats))
        self._scripted_seats = self._by_seat(scripted)
        self.openers: list[int] = []
        """The number of the controller that plays each seat's opening moves. Empty without any."""
        if spec.opening_moves:
            random = self._register(scripts.controllers(RANDOM, {}, self._game.seats_of(None)))
            by_seat = self._by_seat(random) | self._scripted_seats
            self.openers = [by_seat[seat] for seat in sorted(by_seat)]

    def prefetch(self, ticket: Ticket) -> None:
        """Loads the ticket's weights. Another thread may call this, so that play need not wait."""
        for ref in ticket.player_refs:
            if ref.weights:
                self._networks(ref.weights)

    def acquire(self, ticket: Ticket, submitted: Sequence[Controller] = ()) -> list[list[int]]:
        """Returns, for each lineup, the number of each seat's controller.

        If controllers are `submitted`, they play for the player that trains on the ticket.
        """
        by_player = {}
        for key in _keys(ticket):
            if key not in self._numbers_of:
                given = submitted if key.trains else ()
                controllers = given or self._controllers(key, ticket.greedy)
                self._numbers_of[key] = self._register(controllers)
            by_player[key.ref.name] = self._by_seat(self._numbers_of[key])
        return [
            [
                self._scripted_seats[index]
                if seat.script is not None or seat.side is None
                else by_player[lineup[seat.side]][index]
                for index, seat in enumerate(self._game.seats)
            ]
            for lineup in ticket.lineups
        ]

    def release(self, ticket: Ticket, still_open: Iterable[Ticket]) -> Summaries:
        """Drops the controllers no longer in use. Returns a non-training ticket's actions."""
        needed = {key for other in still_open for key in _keys(other)}
        actions = self._training_actions if ticket.purpose == "training" else {}
        for key in _keys(ticket):
            if key not in needed:
                self._count(key, actions)
                for number in self._numbers_of.pop(key):
                    del self.active[number]
        return {} if ticket.purpose == "training" else actions

    def for_teacher(self, ref: PlayerRef) -> Sequence[Controller]:
        """Controllers that choose as they would in an evaluation, but take part in no match."""
        return self._controllers(_Key(ref, trains=False, ticket=0), greedy=False)

    def owner_of(self, number: int) -> tuple[int | None, str]:
        """The id of the controller's ticket (None if it is shared), and its player's name."""
        key = next(key for key, numbers in self._numbers_of.items() if number in numbers)
        return key.ticket, key.ref.name

    def take_training_actions(self) -> Summaries:
        actions, self._training_actions = self._training_actions, {}
        for key in self._numbers_of:
            if key.ticket is None:
                self._count(key, actions)
        return actions

    def _count(self, key: _Key, into: Summaries) -> None:
        for number in self._numbers_of[key]:
            add_to(into, {key.ref.name: Summary(actions=self.active[number].counts.take())})

    def _controllers(self, key: _Key, greedy: bool) -> Sequence[Controller]:
        ref = key.ref
        if key.trains:
            return self.collectors[ref.name].controllers
        if ref.script:
            seats = self._game.seats_of(ref.sides)
            params = json.loads(ref.params)
            return self._scripts.controllers(ref.script, params, seats, greedy=greedy)
        file = ref.weights
        networks = self._networks(file) if file else self.collectors[ref.name].networks
        if simulations := networks.architecture.simulations_to_play(ref.simulations):
            # Without noise, an opponent in training would keep playing the same match.
            is_training, seed = key.ticket is None, draw_seed(self._scripts.random)
            search = self.searches(networks, simulations, seed, "float32")
            return [SearchController(each, search, explores=is_training) for each in networks]
        return [
            NetworkController(network, self._rows, draw_seed(self._scripts.random), greedy)
            for network in networks
        ]

    def _register(self, controllers: Sequence[Controller]) -> list[int]:
        numbers = []
        for controller, number in zip(controllers, self._numbers, strict=False):
            kind = self._game.seats[controller.seats[0]].kind
            self.active[number] = ActiveController(controller, kind, ActionCounts(self._game, kind))
            numbers.append(number)
        return numbers

    def _by_seat(self, numbers: list[int]) -> dict[int, int]:
        return {seat: number for number in numbers for seat in self.active[number].controller.seats}


def _keys(ticket: Ticket) -> list[_Key]:
    owner = None if ticket.purpose == "training" and not ticket.period else ticket.id
    return [_Key(player, player.name in ticket.trainees, owner) for player in ticket.player_refs]
