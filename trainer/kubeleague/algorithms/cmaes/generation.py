"""One generation of CMA-ES: lends its candidates to the actors until each has its own score."""

import math
from dataclasses import replace

import numpy as np

from kubeleague.games.interface import Array
from kubeleague.league.tickets import Ticket
from kubeleague.runtime.messages import Assignment, AssignmentKey, Scores

# An actor calls several times a second. A slow one that is given up on costs only spare work.
_SILENCE_THAT_MEANS_LOSS = 20


class Generation:
    def __init__(
        self, number: int, genomes: Array, tickets: list[Ticket], actors: int, slots: int
    ) -> None:
        """Each candidate plays all of `tickets`."""
        self._totals, self._matches = np.zeros(len(genomes)), sum(t.count for t in tickets)
        self._slots = slots
        self._unscored: dict[AssignmentKey, tuple[Assignment, slice]] = {}
        self._lent: dict[AssignmentKey, tuple[str, float]] = {}
        for ticket in tickets:
            size = max(1, min(slots // ticket.count, math.ceil(len(genomes) / actors)))
            for start in range(0, len(genomes), size):
                key, part = (number, len(self._unscored)), slice(start, start + size)
                shared = replace(
                    ticket, count=ticket.count * len(genomes[part]), period=ticket.count
                )
                self._unscored[key] = Assignment(key, shared, genomes[part]), part
        self._fair_share = math.ceil(len(self._unscored) / actors)

    @property
    def scores(self) -> Array | None:
        """The mean returns, once all are in."""
        return None if self._unscored else self._totals / self._matches

    def trade(self, scores: Scores, now: float) -> list[Assignment]:
        """Each trial counts once. One that an actor drops, or falls silent with, is lent again."""
        for key, totals in scores.totals.items():
            if key in self._unscored:
                self._totals[self._unscored.pop(key)[1]] += totals
        held = [key for key in scores.held if key in self._unscored]
        self._lent = {
            key: (actor, since)
            for key, (actor, since) in self._lent.items()
            if actor != scores.actor and now - since < _SILENCE_THAT_MEANS_LOSS
        } | dict.fromkeys(held, (scores.actor, now))

        trials: list[Assignment] = []
        load = sum(self._unscored[key][0].ticket.count for key in held)
        for key, (trial, _) in self._unscored.items():
            if load >= self._slots or len(held) + len(trials) >= self._fair_share:
                break
            if key not in self._lent:
                self._lent[key] = scores.actor, now
                trials.append(trial)
                load += trial.ticket.count
        return trials
