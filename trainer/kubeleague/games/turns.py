"""Steps the matches of a turn-based game with discrete actions, as search needs to."""

from collections.abc import Iterator

import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.gymnasium_spaces import describe_space
from kubeleague.games.interface import ROOT, Array, Events, Game, Indices, View


class TurnStepper:
    """Gives each running match exactly one mover, whose *choice* is its action counted from 0."""

    def __init__(self, game: Game, slots: int) -> None:
        self.game, self._seat_count = game, len(game.seats)
        self._spaces = [describe_space(kind.action) for kind in game.kinds]
        self._actions = [space.zeros(slots * self._seat_count) for space in self._spaces]
        self._kind_of_seat = np.array([seat.kind for seat in game.seats])
        self.most_choices = max(space.sizes[0] for space in self._spaces)
        self.seats = np.zeros(slots, np.int64)
        """The seat that moves next in each slot."""

        self.timed_out = np.zeros(slots, bool)
        """Whether the last `step` in each slot has ended its match by a time limit."""

    def find_movers(self, slots: Indices) -> Indices:
        """Updates `seats`, and returns the slots in which nobody moves in the next step."""
        with_mover, seats = np.divmod(self.game.movers(slots), self._seat_count)
        self.seats[slots] = -1
        self.seats[with_mover] = seats
        idle = slots[self.seats[slots] < 0]
        if len(with_mover) + len(idle) > len(slots):
            raise InputError("spec.game: search cannot play it, since several seats move at once")
        return idle

    def copy(self, sources: Indices, targets: Indices, seeds: Indices) -> None:
        self.game.copy(sources, targets, seeds)
        self.seats[targets] = self.seats[sources]

    def step(self, slots: Indices, choices: Indices) -> tuple[Array, Array]:
        """Plays until each match's next decision. Returns the rewards, and which matches ended."""
        rows = slots * self._seat_count + self.seats[slots]
        for space, actions in zip(self._spaces, self._actions, strict=True):
            actions[ROOT][rows] = choices + space.starts[0]
        events = self._step_game(slots)
        rewards, ended = np.array(events.rewards, float), events.ended.copy()
        running = slots[~ended]
        while len(running) and len(running := self.find_movers(running)):
            events, places = self._step_game(running), np.isin(slots, running)
            rewards[places] += events.rewards
            ended[places], running = events.ended, running[~events.ended]
        return rewards, ended

    def observe(self, slots: Indices, seat: int) -> tuple[View, Array]:
        """The movers' views and masks. All the movers must be of the same kind as `seat`."""
        kind = self._kind_of_seat[seat]
        view = self.game.observe(kind, slots * self._seat_count + self.seats[slots])
        masks = view.masks or self._spaces[kind].all_legal(len(slots))
        return view, masks[ROOT]

    def hashes(self, slots: Indices, rewards: Array, ended: Array) -> Array:
        """A hash of each step's result: its rewards, and the next mover with all that it sees."""
        keys = [row.tobytes() for row in rewards]
        for seat, places in self._by_seat(slots, ~ended):
            view, masks = self.observe(slots[places], seat)
            for part in (self.seats[slots[places]], masks, *view.observations.values()):
                for place, row in zip(places.tolist(), part, strict=True):
                    keys[place] += row.tobytes()
        return np.array([hash(key) for key in keys], np.int64).view(np.uint64)

    def _step_game(self, slots: Indices) -> Events:
        events = self.game.step(slots, self._actions)
        self.timed_out[slots] = False if events.timed_out is None else events.timed_out
        return events

    def _by_seat(self, slots: Indices, among: Array) -> Iterator[tuple[int, Indices]]:
        seats = self.seats[slots]
        for seat in np.unique(seats[among]).tolist():
            yield seat, np.flatnonzero(among & (seats == seat))
