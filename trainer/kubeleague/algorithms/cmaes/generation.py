"""One generation of CMA-ES, and the messages between its trainer and the actors."""

import math
from dataclasses import dataclass, replace

import numpy as np

from kubeleague.games.interface import Array
from kubeleague.league.tickets import Ticket

# An actor calls several times a second. Timing a slow one out costs only duplicate work.
_TIMEOUT_SECONDS = 20


AssignmentKey = tuple[int, int]
"""The generation's number, and the assignment's number within it."""


@dataclass(frozen=True)
class Assignment:
    """The trainer's order to an actor: some candidates, and a ticket with all their matches."""

    key: AssignmentKey
    ticket: Ticket
    genomes: Array


@dataclass(frozen=True)
class Scores:
    """An actor's report to the trainer on the candidates that it was assigned."""

    actor: str
    totals: dict[AssignmentKey, Array]
    """Each candidate's total return, for the assignments that are complete."""

    held: list[AssignmentKey]
    """The assignments that the actor is still playing."""


class Generation:
    """Assigns one generation's candidates to the actors, until each candidate has a score."""

    def __init__(
        self, number: int, genomes: Array, tickets: list[Ticket], actors: int, slots: int
    ) -> None:
        """Each candidate plays all of `tickets`."""
        self._totals, self._matches = np.zeros(len(genomes)), sum(t.count for t in tickets)
        self._slots = slots
        self._unscored: dict[AssignmentKey, tuple[Assignment, slice]] = {}
        self._holders: dict[AssignmentKey, tuple[str, float]] = {}
        for ticket in tickets:
            size = max(1, min(slots // ticket.count, math.ceil(len(genomes) / actors)))
            for start in range(0, len(genomes), size):
                key, part = (number, len(self._unscored)), slice(start, start + size)
                count = ticket.count * len(genomes[part])
                shared = replace(ticket, count=count, period=ticket.count)
                self._unscored[key] = Assignment(key, shared, genomes[part]), part
        self._fair_share = math.ceil(len(self._unscored) / actors)

    @property
    def scores(self) -> Array | None:
        """Each candidate's mean return, or None until all are in."""
        return None if self._unscored else self._totals / self._matches

    def exchange(self, scores: Scores, now: float) -> list[Assignment]:
        """Records an actor's scores, and returns its new assignments. An assignment counts once,
        and goes to another actor if its actor drops it or times out."""
        for key, totals in scores.totals.items():
            if key in self._unscored:
                self._totals[self._unscored.pop(key)[1]] += totals
        held = [key for key in scores.held if key in self._unscored]
        self._holders = {
            key: (actor, since)
            for key, (actor, since) in self._holders.items()
            if actor != scores.actor and now - since < _TIMEOUT_SECONDS
        } | dict.fromkeys(held, (scores.actor, now))

        assignments: list[Assignment] = []
        load = sum(self._unscored[key][0].ticket.count for key in held)
        for key, (assignment, _) in self._unscored.items():
            if load >= self._slots or len(held) + len(assignments) >= self._fair_share:
                break
            if key not in self._holders:
                self._holders[key] = scores.actor, now
                assignments.append(assignment)
                load += assignment.ticket.count
        return assignments
