from collections import defaultdict

import numpy as np

from kubeleague.algorithms.alphazero.trajectory import (
    ILLEGAL,
    Position,
    Sample,
    Trajectory,
    horizon,
)
from kubeleague.algorithms.interface import ActorContext, Collector
from kubeleague.data.samples import Columns, compact, under
from kubeleague.games.interface import ROOT, Array, Events, Game, Indices, Tree, View
from kubeleague.games.random_actions import random_actions
from kubeleague.networks.network import Network
from kubeleague.networks.weights import Networks
from kubeleague.players.controller import Controller
from kubeleague.search.search import Search
from kubeleague.spec.algorithms.alphazero import AlphaZeroSpec


class AlphaZeroController(Controller):
    """Plays one network's seats by a search with noise, and adds the positions to their matches."""

    has_state = True

    def __init__(
        self,
        number: int,
        network: Network,
        search: Search,
        matches: dict[int, Trajectory],
        random_moves: int,
        random: np.random.Generator,
    ) -> None:
        self.seats, self._seat_count = network.architecture.seats, network.seat_count
        self._number, self._space = number, network.architecture.action
        self._search, self._matches = search, matches
        self._random_moves, self._random = random_moves, random

    def begin(self, rows: Indices, seeds: Indices) -> None:
        slots, seats_held = np.unique(rows // self._seat_count, return_counts=True)
        random_moves = self._random.integers(self._random_moves + 1, size=len(slots))
        for slot, seats, moves in np.stack([slots, seats_held, random_moves], 1).tolist():
            match = self._matches.setdefault(slot, Trajectory())
            match.seats_held += seats
            # Against another player, random moves would distort the win rates that pick opponents.
            if match.seats_held == self._search.properties.seats_of_players:
                match.random_moves_left = moves

    def act(self, rows: Indices, view: View) -> Tree:
        slots, seats = np.divmod(rows, self._seat_count)
        matches = [self._matches[slot] for slot in slots.tolist()]
        actions = random_actions(self._space, view.masks, len(rows), self._random)
        searched = np.flatnonzero([not match.random_moves_left for match in matches])
        for match in matches:
            match.random_moves_left = max(0, match.random_moves_left - 1)
        if not len(searched):
            return actions
        # The view is copied first, because the game may reuse its arrays during the search.
        seen = {path: values[searched] for path, values in view.observations.items()}
        legal = (view.masks or self._space.all_legal(len(rows)))[ROOT][searched]
        result = self._search.run(slots[searched], explores=True)
        policies = np.where(legal, result.policies[:, : legal.shape[1]], ILLEGAL)
        columns = under("observation", seen)
        columns |= {"seat": seats[searched].astype(np.int16), "policy": policies.astype(np.float16)}
        for row, place in enumerate(searched.tolist()):
            own = {name: column[row] for name, column in columns.items()}
            matches[place].positions.append(Position(self._number, own, result.values[row]))
        actions[ROOT][searched] = result.choices + self._space.starts[0]
        return actions


class AlphaZeroCollector(Collector):
    """Plays training matches by search, and sends each position once its returns are known."""

    def __init__(self, networks: Networks, context: ActorContext, spec: AlphaZeroSpec) -> None:
        assert context.search is not None
        self.networks, self._trace_decay = networks, spec.value_lambda
        self._horizon = horizon(spec.value_lambda)
        self._search = context.search(networks, spec.simulations, context.seed, spec.precision)
        self._matches: dict[int, Trajectory] = {}
        self._finished: dict[int, list[Columns]] = defaultdict(list)
        self._samples_to_send = 1
        random = np.random.default_rng([context.seed, 1])
        random_moves = spec.random_moves * self._search.properties.has_winner
        self.controllers = [
            AlphaZeroController(number, network, self._search, self._matches, random_moves, random)
            for number, network in enumerate(networks)
        ]

    def observe(self, game: Game, slots: Indices, events: Events, shares: Array) -> None:
        properties = self._search.properties
        rewards = properties.own_rewards(events.rewards, events.ended)
        discount = properties.discount
        for place, slot in enumerate(slots.tolist()):
            if match := self._matches.get(slot):
                match.add_step(rewards[place], discount)
                if events.ended[place]:
                    timed_out = events.timed_out is not None and events.timed_out[place]
                    self._finish(slot, timed_out=bool(timed_out))
                elif len(match.positions) >= 2 * self._horizon:
                    self._keep(match.take_oldest(int(self._horizon), self._trace_decay))

    def discard(self, slots: Indices) -> None:
        for slot in slots.tolist():
            self._matches.pop(slot, None)

    def is_full(self) -> bool:
        return sum(map(len, self._finished.values())) >= self._samples_to_send

    def take(self, flush: bool) -> dict[int, Columns] | None:
        if not (flush or self.is_full()):
            return None
        finished, self._finished = self._finished, defaultdict(list)
        return {number: _stacked(rows) for number, rows in finished.items()} or None

    def receive(self, reply: int, update: int) -> None:
        self._samples_to_send = reply

    def _finish(self, slot: int, *, timed_out: bool) -> None:
        match = self._matches.pop(slot)
        if not match.positions:
            return
        last_values = np.zeros_like(match.positions[-1].values)
        if timed_out:
            last_values = self._values_after_a_timeout(
                slot, int(match.positions[-1].columns["seat"])
            )
        self._keep(match.samples(last_values, self._trace_decay))

    def _keep(self, samples: list[Sample]) -> None:
        for network, row in samples:
            self._finished[network].append(row)

    def _values_after_a_timeout(self, slot: int, last_mover: int) -> Array:
        """The values of the last position, seen by its mover if the game still names one."""
        stepper, slots = self._search.stepper, np.array([slot])
        if not len(stepper.find_movers(slots)):
            (values,) = self._search.evaluator.evaluate(slots).values
            if not np.isnan(values).any():
                return np.asarray(values)
        stepper.seats[slot] = last_mover
        return np.asarray(self._search.evaluator.evaluate(slots).values[0])


def _stacked(rows: list[Columns]) -> Columns:
    columns = {name: np.stack([row[name] for row in rows]) for name in rows[0]}
    return {
        name: compact(c) if name.startswith("observation/") else c for name, c in columns.items()
    }
