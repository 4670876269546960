"""Plays the matches of tickets."""

import itertools
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch

from kubeleague.games.drawn_params import draw_params
from kubeleague.games.interface import Array, Events, Indices, Params
from kubeleague.league.cooperation import CooperationEvidence
from kubeleague.league.curriculum.results import tally_tasks
from kubeleague.league.results import Matches, merge, tally
from kubeleague.league.summaries import summarise
from kubeleague.league.tickets import Ticket
from kubeleague.networks.transfer import CPU
from kubeleague.players.controller import Controller
from kubeleague.players.scripted import ScriptFactory
from kubeleague.runtime.actor.action_chooser import ActionChooser, Choice
from kubeleague.runtime.actor.controller_registry import ControllerRegistry
from kubeleague.runtime.actor.match_tracker import MatchTracker
from kubeleague.runtime.actor.openings import SeededOpenings
from kubeleague.runtime.messages import ActorResults, CompletedTicket, TicketFailure
from kubeleague.runtime.telemetry.activity_timer import ActivityTimer
from kubeleague.spec.sections.game import GameSpec
from kubeleague.spec.wire.summary import Summaries, add_to

_FREE = -1


@dataclass(frozen=True)
class _Submission:
    """The controllers and the callback of a ticket that an algorithm has scheduled itself."""

    controllers: Sequence[Controller]
    on_finished: Callable[[Matches], None]


@dataclass
class _OpenTicket:
    """A ticket whose matches have started, with its progress and its unreported results."""

    ticket: Ticket
    controllers: Indices
    """[lineups, seats]: the number of each seat's controller in the registry."""

    submission: _Submission | None
    begun: int = 0
    running: int = 0
    finished: list[Matches] = field(default_factory=list)
    actions: Summaries = field(default_factory=dict)

    for_curriculum: list[Matches] = field(default_factory=list)
    """All finished matches of a ticket with tasks. They are reported when the last has ended."""


@dataclass(frozen=True)
class _StartedStep:
    """A step of some matches, whose actions may still be being computed."""

    slots: Indices
    movers: Indices
    choices: list[Choice]


def _is_limited(ticket: Ticket) -> bool:
    return ticket.purpose == "training" and not ticket.period


class MatchRunner:
    """Plays many matches side by side, with one forward pass for each controller and tick. The
    matches come from tickets: orders for some matches between given players."""

    def __init__(
        self,
        scripts: ScriptFactory,
        spec: GameSpec,
        slots: int,
        fetch_weights: Callable[[str], bytes],
        timer: ActivityTimer | None = None,
        random_return: float | None = None,
        device: torch.device = CPU,
        overlaps: bool = False,
    ) -> None:
        """With `random_return`, the results say whether the sides were paid together. If it
        `overlaps`, half of the matches take their step while the device works for the others."""
        self._random_return = random_return
        self._charge = (timer or ActivityTimer()).charge
        self._game, self._description, self._spec = scripts.game, scripts.description, spec
        self.controllers = ControllerRegistry(scripts, spec, slots, fetch_weights, device)
        self._tracker = MatchTracker(self._description, spec, slots)
        self._openings = SeededOpenings(self._game, self._description, slots)
        seats = len(self._description.seats)
        self._chooser = ActionChooser(
            self._game, self._description, self.controllers, slots, self._charge
        )
        parts = 2 if overlaps else 1
        self._parts = [np.arange(slots) % parts == part for part in range(parts)]
        self._overlaps = overlaps
        self._started: _StartedStep | None = None

        self._waiting: deque[Ticket] = deque()
        self._open: dict[int, _OpenTicket] = {}
        self._closed: list[_OpenTicket] = []
        self._submissions: dict[int, _Submission] = {}
        # The coordinator's ids count up from 1, and -1 marks a free slot.
        self._submission_ids = itertools.count(-2, -1)
        self._ticket_of = np.full(slots, _FREE)
        self._controller_of = np.zeros((slots, seats), np.int64)
        self._ticks, self._first_tick = 0, np.zeros(slots, np.int64)

        self._voided: dict[int, TicketFailure] = {}

        self.training_limit = slots
        """The most training matches to play at once. An algorithm's own tickets do not count."""

        self.takes_tickets = True
        self.unreported_steps = 0
        self._steps_by_player: Counter[str] = Counter()

    @property
    def backlog(self) -> int:
        return len(self._waiting)

    @property
    def is_idle(self) -> bool:
        """Whether no match is running and none can begin."""
        tickets = (*self._waiting, *(entry.ticket for entry in self._open.values()))
        can_begin = any(self.training_limit or not _is_limited(ticket) for ticket in tickets)
        return not (can_begin or any(entry.running for entry in self._open.values()))

    @property
    def is_starved(self) -> bool:
        """Whether slots are empty because there are no tickets to fill them."""
        unbegun = sum(entry.ticket.count - entry.begun for entry in self._open.values())
        free = int((self._ticket_of == _FREE).sum())
        room = min(free, self._training_room) if self.training_limit else free
        return not self._waiting and room > unbegun

    def holds(self, ticket_id: int) -> bool:
        return ticket_id in self._open or any(ticket.id == ticket_id for ticket in self._waiting)

    def add(self, ticket: Ticket) -> None:
        # The coordinator may reassign a ticket that it thought lost to the actor that still has it.
        if self.holds(ticket.id) or not self.takes_tickets:
            return
        # Other tickets go ahead of training tickets, since the league waits for their results.
        ahead = sum(waiting.purpose != "training" for waiting in self._waiting)
        self._waiting.insert(len(self._waiting) if ticket.purpose == "training" else ahead, ticket)

    def submit(
        self,
        ticket: Ticket,
        controllers: Sequence[Controller],
        on_finished: Callable[[Matches], None],
    ) -> int | None:
        """Adds a ticket that an algorithm has scheduled itself. See `TicketRunner`."""
        if not (self.takes_tickets and ticket.live_players <= self.controllers.collectors.keys()):
            return None
        self.add(ticket := replace(ticket, id=next(self._submission_ids)))
        self._submissions[ticket.id] = _Submission(controllers, on_finished)
        return ticket.id

    def abandon(self, player: str) -> None:
        """Drops all matches that use this player's live weights, even finished, unreported ones."""
        self._finish_started_step()
        self._waiting = deque(t for t in self._waiting if player not in t.live_players)
        for entry in list(self._open.values()):
            if player in entry.ticket.live_players:
                self._cancel(entry)
        self._submissions = {n: s for n, s in self._submissions.items() if self.holds(n)}
        self._closed = [entry for entry in self._closed if player not in entry.ticket.live_players]

    def drain(self) -> None:
        """Starts no more matches, except those that an open ticket needs to complete its result."""
        self.takes_tickets = False
        self._waiting.clear()
        for entry in list(self._open.values()):
            if _is_limited(entry.ticket):
                entry.ticket = replace(entry.ticket, count=entry.begun)
                if not entry.running:
                    self._close(entry)

    def tick(self) -> None:
        """Fills the free slots, and advances the matches by one step."""
        self._ticks += 1
        self.begin_matches()
        self._charge("game")
        for part in self._parts:
            step = self._start_step(part)
            self._finish_started_step()
            self._started = step
        if not self._overlaps:
            self._finish_started_step()

    def collect(self) -> ActorResults:
        tallies, training, completed = [], self.controllers.take_training_actions(), {}
        evidence = CooperationEvidence()
        still_training = [e for e in self._open.values() if e.ticket.purpose == "training"]
        for entry in (*self._closed, *still_training):
            if not entry.finished:
                continue
            ticket, matches, entry.finished = entry.ticket, Matches.join(entry.finished), []
            sums = summarise(ticket, matches, self._spec.statistics, self._description.has_winner)
            if ticket.purpose == "training":
                tallies += tally(ticket, matches)
                add_to(training, sums)
                if self._random_return is not None:
                    evidence.add_matches(matches.returns, self._random_return)
            else:
                add_to(sums, entry.actions)
                completed[ticket.id] = CompletedTicket(matches, sums)
        by_task = [
            part
            for entry in self._closed
            if entry.for_curriculum
            for part in tally_tasks(
                entry.ticket, Matches.join(entry.for_curriculum), self._description.has_winner
            )
        ]
        steps, own_steps = self.unreported_steps, dict(self._steps_by_player)
        self.unreported_steps, self._steps_by_player, self._closed = 0, Counter(), []
        voided, self._voided = self._voided, {}
        return ActorResults(
            steps, own_steps, merge(tallies), training, completed, voided, evidence, by_task
        )

    def _start_step(self, part: Array) -> _StartedStep | None:
        if not len(slots := self._slots_to_step(part)):
            return None
        movers = self._game.movers(slots).copy()
        numbers = self._controllers_for(movers)
        choices, failures = self._chooser.start(movers, numbers, waits=not self._overlaps)
        if failures:
            self._finish_started_step()
            self._chooser.finish(choices)
            self._voided |= failures
            for ticket_id in failures:
                self._cancel(self._open[ticket_id])
            slots = self._slots_to_step(part)
        return _StartedStep(slots, movers, choices) if len(slots) else None

    def _finish_started_step(self) -> None:
        step, self._started = self._started, None
        if step is None:
            return
        self._chooser.finish(step.choices)
        self._charge("inference")
        slots, actions, steps = step.slots, self._chooser.actions, self._tracker.steps
        self._openings.replace_actions(step.movers, actions, steps)
        self._tracker.digests.add(step.movers, actions, steps)
        events = self._game.step(slots, actions)
        self._charge("game")
        events = self._tracker.record(slots, events)
        self._count_steps(slots)
        for collector in self.controllers.collectors.values():
            collector.observe(self._game, slots, events, self._tracker.shares_rewards)
        if events.ended.any():
            self._finish_matches(slots, events)
        self._charge("scoring")

    def _slots_to_step(self, part: Array) -> Indices:
        return np.flatnonzero(part & (self._ticket_of != _FREE) & (self._first_tick <= self._ticks))

    def _count_steps(self, slots: Indices) -> None:
        tickets = self._ticket_of[slots]
        for ticket in (entry.ticket for entry in self._open.values()):
            if ticket.purpose == "training":
                steps = int(np.count_nonzero(tickets == ticket.id))
                self.unreported_steps += steps
                for player in ticket.trainees:
                    self._steps_by_player[player] += steps

    def begin_matches(self) -> None:
        """Fills the free slots. `tick` does so too."""
        free = np.flatnonzero(self._ticket_of == _FREE)
        while len(free) and (entry := self._ticket_to_begin()):
            ticket = entry.ticket
            count = self._may_begin(ticket, entry.begun)
            slots, free = free[:count], free[count:]
            numbers = entry.begun + np.arange(len(slots))
            turns = numbers % (ticket.period or ticket.count)
            if ticket.opening_moves:  # The lineups of one round share a seed, and so an opening.
                turns -= turns % len(ticket.lineups)
            seeds = ticket.first_seed + turns
            entry.begun += len(slots)
            entry.running += len(slots)
            self._ticket_of[slots] = ticket.id
            self._controller_of[slots] = entry.controllers[numbers % len(ticket.lineups)]
            self._first_tick[slots] = self._ticks + self._delays(entry, slots)
            self._tracker.begin(slots, numbers, seeds, is_hashed=ticket.purpose != "training")
            self._openings.begin(slots, seeds, ticket.opening_moves or 0)
            self._tracker.weigh_rewards(slots, ticket.reward_weights)
            reset = self._game.reset_for_training if _is_limited(ticket) else self._game.reset
            reset(slots, seeds, self._params_for(ticket, numbers, seeds))
            for controller, indices, rows in self._rows_with_state(slots):
                controller.begin(rows, seeds[indices])
                controller.set_match_numbers(rows, numbers[indices])

    def _params_for(self, ticket: Ticket, numbers: Indices, seeds: Indices) -> list[Params]:
        """Each match gets a dict of its own, since a game may change it."""
        params: list[Params] = [{**ticket.params} for _ in range(len(seeds))]
        if ticket.tasks:
            params = [{**task.params} for task in ticket.tasks_of(numbers)]
        if specs := self._spec.drawn_params:
            pairs = zip(seeds.tolist(), params, strict=True)
            params = [{**draw_params(specs, seed), **fixed} for seed, fixed in pairs]
        return params

    def _delays(self, entry: _OpenTicket, slots: Indices) -> Indices | int:
        """The ticks that new matches wait, so that a ticket's players take turns in step.

        Each player then makes one large forward pass in a round, and not a small one in every tick.
        """
        if not self._game.turn_based or len(entry.controllers) == 1:
            return 0
        # Any one controller will do as the reference, which then moves in the same tick everywhere.
        seats = (self._controller_of[slots] == entry.controllers.min()).argmax(1)
        return np.asarray((-self._ticks - seats) % len(self._description.seats))

    def _ticket_to_begin(self) -> _OpenTicket | None:
        for entry in self._open.values():
            if self._may_begin(entry.ticket, entry.begun):
                return entry
        ticket = next((waiting for waiting in self._waiting if self._may_begin(waiting, 0)), None)
        if ticket is None:
            return None
        self._waiting.remove(ticket)
        submission = self._submissions.pop(ticket.id, None)
        numbers = self.controllers.acquire(ticket, submission.controllers if submission else ())
        self._open[ticket.id] = _OpenTicket(ticket, np.array(numbers), submission)
        return self._open[ticket.id]

    def _may_begin(self, ticket: Ticket, begun: int) -> int:
        """How many more of the ticket's matches may begin now, if there are slots for them."""
        left = ticket.count - begun
        return min(left, self._training_room) if left and _is_limited(ticket) else left

    @property
    def _training_room(self) -> int:
        running = sum(e.running for e in self._open.values() if _is_limited(e.ticket))
        return max(0, self.training_limit - running)

    def _rows_with_state(self, slots: Indices) -> Iterator[tuple[Controller, Indices, Indices]]:
        """Yields each stateful controller in `slots`, with its indices into them and its rows."""
        for number, active in self.controllers.active.items():
            if active.controller.has_state:
                indices, seats = np.nonzero(self._controller_of[slots] == number)
                if len(indices):
                    rows = slots[indices] * self._controller_of.shape[1] + seats
                    yield active.controller, indices, rows

    def _controllers_for(self, movers: Indices) -> Indices:
        """The number of each mover's controller, which is another one for an opening move."""
        numbers, openers = self._controller_of.ravel()[movers], self.controllers.openers
        if not openers:
            return numbers
        slots, seats = np.divmod(movers, len(openers))
        is_opening = self._tracker.steps[slots] < self._spec.opening_moves
        return np.where(is_opening, np.take(openers, seats), numbers)

    def _finish_matches(self, stepped: Indices, events: Events) -> None:
        matches, slots = self._tracker.matches(stepped, events), stepped[events.ended]
        tickets = self._ticket_of[slots]
        self._free(slots)
        for ticket_id in sorted(set(tickets.tolist())):
            entry = self._open[ticket_id]
            entry.finished.append(own := matches.select(tickets == ticket_id))
            entry.running -= len(own)
            if entry.ticket.tasks:
                entry.for_curriculum.append(own)
            if entry.submission:
                added = self._tracker.added_returns(slots[tickets == ticket_id])
                entry.submission.on_finished(replace(own, returns=own.returns + added))
            if not entry.running and entry.begun == entry.ticket.count:
                self._close(entry)

    def _cancel(self, entry: _OpenTicket) -> None:
        slots = np.flatnonzero(self._ticket_of == entry.ticket.id)
        entry.finished, entry.for_curriculum = [], []
        self._free(slots)
        for collector in self.controllers.collectors.values():
            collector.discard(slots)
        self._close(entry)

    def _free(self, slots: Indices) -> None:
        self._ticket_of[slots] = _FREE
        for controller, _, rows in self._rows_with_state(slots):
            controller.finish(rows)

    def _close(self, entry: _OpenTicket) -> None:
        self._closed.append(self._open.pop(entry.ticket.id))
        still_open = (other.ticket for other in self._open.values())
        entry.actions = self.controllers.release(entry.ticket, still_open)
