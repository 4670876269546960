"""The coordinator's list of actors."""

import bisect
import heapq
import itertools
import math
from collections import Counter, deque
from dataclasses import dataclass, field

from kubeleague.league.tickets import Ticket
from kubeleague.runtime.messages import ActorReport
from kubeleague.spec.wire.progress import Activity

# Actors report several times a second. Wrongly dropping a slow one only repeats some work.
_ACTOR_TIMEOUT = 20
# A hang is reported about once a second.
_SECONDS_BETWEEN_HANG_REPORTS = 5
# This limit is for all actors together, so that one core keeps up with a thousand actors.
_MAX_REPORTS_PER_SECOND = 100


def report_pause(actors: int) -> float:
    """The shortest time between one actor's reports, in seconds, when `actors` actors report."""
    return max(0, actors - 1) / _MAX_REPORTS_PER_SECOND


@dataclass
class _ActorEntry:
    """The record of one actor. `held` has the ids of its open tickets, except training ones."""

    number: int
    place: int
    last_seen: float
    steps: int = 0
    held: set[int] = field(default_factory=set)


class ActorRegistry:
    """Tracks the live actors and their tickets, so that a lost actor's tickets are played again."""

    def __init__(self) -> None:
        self._actors: dict[str, _ActorEntry] = {}
        self._new_numbers = itertools.count()
        self._numbers: list[int] = []
        """The present actors' numbers, in the order in which they joined."""

        self._free_places: list[int] = []
        self._awaited: dict[int, Ticket] = {}
        self._lost: deque[int] = deque()
        self._matches = 0
        self._hang_reported_at = -math.inf
        self.actor_seconds = Counter[Activity]()

    @property
    def actor_count(self) -> int:
        return len(self._actors)

    @property
    def pause(self) -> float:
        return report_pause(self.actor_count)

    @property
    def capacity(self) -> float:
        """The training matches a second that the actors could play, if they never had to wait."""
        busy = self.actor_seconds.total() - self.actor_seconds["waiting"]
        return self.actor_count * self._matches / busy if busy > 0 else 0

    @property
    def actor_steps(self) -> dict[str, int]:
        return {name: actor.steps for name, actor in self._actors.items()}

    @property
    def files(self) -> set[str]:
        """The weights files of the unfinished tickets, which may have to be played again."""
        players = (player for ticket in self._awaited.values() for player in ticket.player_refs)
        return {player.weights for player in players if player.weights}

    def note_hang(self, now: float) -> None:
        self._hang_reported_at = now

    def has_actors(self, now: float) -> bool:
        """A hung actor counts too, so that it cannot keep `stop.seconds` from passing."""
        return bool(self._actors) or now - self._hang_reported_at < _SECONDS_BETWEEN_HANG_REPORTS

    def silence(self, now: float) -> float:
        """The seconds since any actor has reported."""
        newest = next(reversed(self._actors.values()), None)
        return now - newest.last_seen if newest else math.inf

    def rank(self, name: str) -> int:
        """How many of the present actors joined before this one."""
        return bisect.bisect_left(self._numbers, self._actors[name].number)

    def place(self, name: str) -> int:
        """A number that an actor keeps while others come and go. A newcomer fills the first gap."""
        return self._actors[name].place

    def cancel_tickets(self) -> None:
        self._awaited.clear()

    def record_report(self, report: ActorReport, steps: int, now: float) -> None:
        name = report.actor
        self._matches += sum(tally.matches for tally in report.results.tallies)
        self.actor_seconds.update(report.seconds)
        if name not in self._actors:
            self._numbers.append(next(self._new_numbers))
            place = heapq.heappop(self._free_places) if self._free_places else len(self._actors)
            self._actors[name] = _ActorEntry(self._numbers[-1], place, now)
        self._actors[name].steps += steps
        self.keep_alive(name, now)
        self.remove_silent(now)

    def keep_alive(self, name: str, now: float) -> None:
        # The actor moves to the end, so that the one that has been silent longest is always first.
        if actor := self._actors.pop(name, None):
            self._actors[name], actor.last_seen = actor, now

    def remove_silent(self, now: float) -> None:
        while self._actors:
            name, actor = next(iter(self._actors.items()))
            if now - actor.last_seen < _ACTOR_TIMEOUT + 2 * self.pause:
                return
            self.remove_worker(name)

    def remove_worker(self, name: str) -> None:
        if actor := self._actors.pop(name, None):
            self._numbers.remove(actor.number)
            heapq.heappush(self._free_places, actor.place)
            self._lost.extend(sorted(actor.held))

    def next_lost_ticket(self) -> Ticket | None:
        while self._lost:
            if ticket := self._awaited.get(self._lost.popleft()):
                return ticket
        return None

    def assign(self, ticket: Ticket, actor: str) -> None:
        """Training tickets are not tracked, since any other can replace a lost one."""
        if ticket.purpose != "training":
            self._awaited[ticket.id] = ticket
            self._actors[actor].held.add(ticket.id)

    def complete_ticket(self, ticket_id: int, actor: str) -> Ticket | None:
        """Returns the ticket, or None if it was already completed or has been cancelled."""
        self._actors[actor].held.discard(ticket_id)
        return self._awaited.pop(ticket_id, None)
