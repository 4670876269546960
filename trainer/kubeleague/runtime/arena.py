"""Plays the matches of tickets side by side, with one forward pass per controller and tick."""

import itertools
from collections import Counter, deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import numpy as np

from kubeleague.games.description import GameDescription
from kubeleague.games.interface import Array, Events, Game, Indices
from kubeleague.league.results import Matches, merge, tally
from kubeleague.league.tickets import Contender, Ticket
from kubeleague.policies.controllers import Controller
from kubeleague.runtime.messages import Results
from kubeleague.runtime.roster import Roster

_FREE = -1


@dataclass
class _OpenTicket:
    ticket: Ticket
    controllers: Indices
    """[lineups, seats]: the number of each seat's controller."""

    begun: int = 0
    running: int = 0
    finished: list[Matches] = field(default_factory=list)


class Arena:
    def __init__(
        self,
        game: Game,
        description: GameDescription,
        slots: int,
        fetch_weights: Callable[[str], bytes],
        random: np.random.Generator,
    ) -> None:
        self.roster = Roster(game, description, fetch_weights, random)
        self._game, self._description = game, description
        self._seat_count = seats = len(description.seats)
        membership = np.eye(len(description.sides))[[seat.side for seat in description.seats]]
        self._mean_by_side = membership / membership.sum(0)
        self._actions = [kind.action.zeros(slots * seats) for kind in description.kinds]

        self._waiting: deque[Ticket] = deque()
        self._open: dict[int, _OpenTicket] = {}
        self._controllers: dict[int, Controller] = {}
        self._controllers_of: dict[tuple[Contender, bool], list[int]] = {}
        self._controller_numbers = itertools.count()

        self._ticket_of = np.full(slots, _FREE)
        self._number_of = np.zeros(slots, np.int64)
        self._steps_of = np.zeros(slots, np.int64)
        self._returns = np.zeros((slots, seats))
        self._controller_of = np.zeros((slots, seats), np.int64)

        self.unreported_steps = 0
        self._own_steps: Counter[str] = Counter()
        self._closed: list[_OpenTicket] = []

    @property
    def backlog(self) -> int:
        """The tickets that have not been begun."""
        return len(self._waiting)

    @property
    def is_idle(self) -> bool:
        return not self._waiting and not self._open

    @property
    def is_starved(self) -> bool:
        """Whether slots stand empty for want of a ticket."""
        unbegun = sum(entry.ticket.count - entry.begun for entry in self._open.values())
        return not self._waiting and int((self._ticket_of == _FREE).sum()) > unbegun

    def add(self, ticket: Ticket) -> None:
        # A ticket that was taken for lost may come back to the actor that still has it.
        held = {*self._open, *(waiting.id for waiting in self._waiting)}
        if ticket.id in held:
            return
        # Someone is waiting for the result of any ticket but a training one.
        ahead = sum(waiting.purpose != "training" for waiting in self._waiting)
        self._waiting.insert(len(self._waiting) if ticket.purpose == "training" else ahead, ticket)

    def abandon(self, trainees: Collection[str]) -> None:
        """Drop all matches that one of these players trains on."""
        self._waiting = deque(t for t in self._waiting if set(t.trainees).isdisjoint(trainees))
        for entry in list(self._open.values()):
            if not set(entry.ticket.trainees).isdisjoint(trainees):
                self._ticket_of[self._ticket_of == entry.ticket.id] = _FREE
                self._close(entry)

    def tick(self) -> None:
        """Fill the free slots, and advance every match by one step."""
        self._begin_matches()
        slots = np.flatnonzero(self._ticket_of != _FREE)
        if not len(slots):
            return
        self._choose_actions(self._game.movers(slots))
        events = self._game.step(slots, self._actions)
        self._steps_of[slots] += 1
        self._returns[slots] += events.rewards
        for entry in self._open.values():
            if entry.ticket.purpose == "training":
                self.unreported_steps += entry.running
                self._own_steps.update(dict.fromkeys(entry.ticket.trainees, entry.running))
        for trainee in self.roster.trainees.values():
            trainee.witness(self._game, slots, events)
        if events.ended.any():
            self._finish_matches(slots, events)

    def collect(self) -> Results:
        tallies, completed = [], {}
        for entry in self._closed:
            if entry.ticket.purpose != "training":
                completed[entry.ticket.id] = Matches.join(entry.finished)
        for entry in (*self._closed, *self._open.values()):
            if entry.ticket.purpose == "training" and entry.finished:
                tallies += tally(entry.ticket, Matches.join(entry.finished))
                entry.finished = []
        results = Results(self.unreported_steps, dict(self._own_steps), merge(tallies), completed)
        self.unreported_steps, self._own_steps, self._closed = 0, Counter(), []
        return results

    def _begin_matches(self) -> None:
        free = np.flatnonzero(self._ticket_of == _FREE)
        while len(free) and (entry := self._ticket_to_begin()):
            ticket = entry.ticket
            slots, free = np.split(free, [ticket.count - entry.begun])
            numbers = entry.begun + np.arange(len(slots))
            entry.begun += len(slots)
            entry.running += len(slots)
            self._ticket_of[slots], self._number_of[slots] = ticket.id, numbers
            self._steps_of[slots], self._returns[slots] = 0, 0
            self._controller_of[slots] = entry.controllers[numbers % len(ticket.lineups)]
            self._game.reset(slots, ticket.first_seed + numbers)

    def _ticket_to_begin(self) -> _OpenTicket | None:
        for entry in self._open.values():
            if entry.begun < entry.ticket.count:
                return entry
        if not self._waiting:
            return None
        ticket = self._waiting.popleft()
        by_seat = {c.name: self._seat_controllers(c, ticket.greedy) for c in ticket.contenders}
        seats = list(enumerate(self._description.seats))
        controllers = [
            [by_seat[lineup[seat.side]][index] for index, seat in seats]
            for lineup in ticket.lineups
        ]
        self._open[ticket.id] = _OpenTicket(ticket, np.array(controllers))
        return self._open[ticket.id]

    def _seat_controllers(self, contender: Contender, greedy: bool) -> dict[int, int]:
        """Open tickets share a player's controllers, so that its rows go through together."""
        if (contender, greedy) not in self._controllers_of:
            controllers = self.roster.controllers(contender, greedy)
            numbered = dict(zip(self._controller_numbers, controllers, strict=False))
            self._controllers |= numbered
            self._controllers_of[contender, greedy] = list(numbered)
        numbers = self._controllers_of[contender, greedy]
        return {seat: number for number in numbers for seat in self._controllers[number].seats}

    def _choose_actions(self, movers: Indices) -> None:
        numbers = self._controller_of.ravel()[movers]
        for number, controller in self._controllers.items():
            rows = movers[numbers == number]
            if len(rows):
                kind = self._description.seats[controller.seats[0]].kind
                for path, chosen in controller.act(rows, self._game.observe(kind, rows)).items():
                    self._actions[kind][path][rows] = chosen

    def _finish_matches(self, stepped: Indices, events: Events) -> None:
        slots = stepped[events.ended]
        returns: Array = self._returns[slots] @ self._mean_by_side
        timed_out = np.zeros(len(stepped), bool) if events.timed_out is None else events.timed_out
        matches = Matches(
            numbers=self._number_of[slots],
            returns=returns,
            scores=returns if self._description.has_winner else np.zeros_like(returns),
            timed_out=timed_out[events.ended],
            steps=self._steps_of[slots],
        )
        tickets = self._ticket_of[slots]
        self._ticket_of[slots] = _FREE
        for ticket_id in sorted(set(tickets.tolist())):
            entry = self._open[ticket_id]
            entry.finished.append(matches.select(tickets == ticket_id))
            entry.running -= len(entry.finished[-1])
            if not entry.running and entry.begun == entry.ticket.count:
                self._close(entry)

    def _close(self, entry: _OpenTicket) -> None:
        self._closed.append(self._open.pop(entry.ticket.id))
        tickets = [other.ticket for other in self._open.values()]
        needed = {(player, ticket.greedy) for ticket in tickets for player in ticket.contenders}
        for key in self._controllers_of.keys() - needed:
            for number in self._controllers_of.pop(key):
                del self._controllers[number]
