"""One generation of CMA-ES: hands its candidates to the actors until each has a score."""

import math
from dataclasses import dataclass, replace

import numpy as np

from kubeleague.games.interface import Array
from kubeleague.league.tickets import Ticket

# An actor calls several times a second. A slow one that is given up on costs only spare work.
_TIMEOUT_SECONDS = 20


AssignmentKey = tuple[int, int]
"""The generation's number, and the assignment's number within it."""


@dataclass(frozen=True)
class Assignment:
    """From the trainer to an actor: some candidates, and a ticket with all their matches."""

    key: AssignmentKey
    ticket: Ticket
    genomes: Array


@dataclass(frozen=True)
class Scores:
    """From an actor to the trainer."""

    actor: str
    totals: dict[AssignmentKey, Array]
    """Each candidate's total return, for the assignments that are complete."""

    held: list[AssignmentKey]
    """The assignments that the actor is still playing."""


class Generation:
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
        """The mean returns, once all are in."""
        return None if self._unscored else self._totals / self._matches

    def exchange(self, scores: Scores, now: float) -> list[Assignment]:
        """Each assignment counts once. If its actor drops it or falls silent, another gets it."""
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
