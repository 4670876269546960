"""The results of finished matches, one by one and summed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kubeleague.league.tickets import Lineup, Purpose, Ticket
from kubeleague.spec.base import Data

Array = NDArray[Any]

_ROUNDING = 1e-13


@dataclass(frozen=True)
class Matches:
    """The results of some finished matches of one ticket. Every array has a row for each match."""

    numbers: Array
    """Each match's index within the ticket."""

    returns: Array
    """[matches, sides]"""

    scores: Array
    """[matches, sides]. The higher score has the better rank."""

    timed_out: Array
    steps: Array

    statistics: Array
    """[matches, sides, the manifest's statistics]. NaN where a side had no value."""

    digests: Array
    """A hash of each match's moves. Training matches have none, and read 0."""

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def select(self, rows: Array) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def are_distinct(self, ticket: Ticket) -> Array:
        """Marks the matches that do not repeat an earlier one's lineup, moves and returns."""
        returns = np.ascontiguousarray(self.returns, np.float64).view(np.uint64)
        turns = (self.numbers % len(ticket.lineups)).astype(np.uint64)
        keys = np.column_stack([turns, self.digests, returns])
        return np.isin(np.arange(len(self)), np.unique(keys, axis=0, return_index=True)[1])

    def __len__(self) -> int:
        return len(self.numbers)


def players_of(lineup: Lineup) -> list[str]:
    return list(dict.fromkeys(lineup))


def by_player(lineup: Lineup, by_side: Array) -> Array:
    """Maps [..., sides] to [..., players_of(lineup)], by the mean over each player's sides."""
    holders = np.array(lineup)
    means = np.stack([by_side[..., holders == name].mean(-1) for name in players_of(lineup)], -1)
    # Means of the same score over different numbers of sides must still tie.
    return with_ties(means)


def with_ties(scores: Array, largest_term: float = 0) -> Array:
    """Makes scores equal along the last axis where they differ only by rounding.

    The tolerance is relative, since rewards may have any size. `largest_term` is the size of the
    largest number that was summed, which a sum near 0 does not show.
    """
    size = np.abs(scores).max(-1, initial=largest_term)[..., None, None]
    score, others = scores[..., :, None], scores[..., None, :]
    return np.asarray(np.where(others - score <= _ROUNDING * size, others, score).max(-1))


@dataclass(frozen=True)
class WinRecord:
    """One player's results against another. A time-out is a match left undecided by the clock."""

    wins: int = 0
    losses: int = 0
    draws: int = 0
    timeouts: int = 0

    @property
    def matches(self) -> int:
        return self.wins + self.losses + self.draws + self.timeouts

    @property
    def score(self) -> float:
        return (self.wins + (self.draws + self.timeouts) / 2) / self.matches

    def __add__(self, other: "WinRecord") -> "WinRecord":
        return WinRecord(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))


class Tally(Data):
    """The summed results of some matches that had the same lineup (the player on each side)."""

    purpose: Purpose
    lineup: Lineup
    trainees: tuple[str, ...] = ()
    matches: int
    steps: int

    firsts: list[int]
    """For each side, the number of matches in which it alone came first."""

    returns: list[float]
    """For each side, the sum of its returns."""

    wins: list[list[int]]
    timeouts: list[list[int]]
    """Both are indexed by two of `players_of(lineup)`. Other matches were lost or drawn."""

    @classmethod
    def of(
        cls, purpose: Purpose, lineup: Lineup, matches: Matches, trainees: tuple[str, ...] = ()
    ) -> Self:
        on_top = matches.scores == matches.scores.max(1, keepdims=True)
        results = by_player(lineup, matches.scores)
        lead = results[:, :, None] - results[:, None, :]
        return cls(
            purpose=purpose,
            lineup=lineup,
            trainees=trainees,
            matches=len(matches),
            steps=int(matches.steps.sum()),
            firsts=on_top[on_top.sum(1) == 1].sum(0).tolist(),
            returns=matches.returns.sum(0).tolist(),
            wins=(lead > 0).sum(0).tolist(),
            timeouts=(lead[matches.timed_out] == 0).sum(0).tolist(),
        )

    def __add__(self, other: Self) -> Self:
        summed = ("matches", "steps", "firsts", "returns", "wins", "timeouts")
        sums = {name: np.add(getattr(self, name), getattr(other, name)).tolist() for name in summed}
        return self.model_copy(update=sums)


def tally(ticket: Ticket, matches: Matches) -> list[Tally]:
    turns = matches.numbers % len(ticket.lineups)
    return [
        Tally.of(ticket.purpose, ticket.lineups[i], matches.select(turns == i), ticket.trainees)
        for i in np.unique(turns)
    ]


def count_by_lineup(ticket: Ticket, matches: Matches, chosen: Array) -> list[int]:
    """For each lineup, in the order of `tally`, the number of matches that `chosen` marks."""
    turns = matches.numbers % len(ticket.lineups)
    return [int(chosen[turns == turn].sum()) for turn in np.unique(turns)]


def merge(tallies: Iterable[Tally]) -> list[Tally]:
    """One tally for each purpose, lineup and set of trainees."""
    merged: dict[object, Tally] = {}
    for part in tallies:
        key = part.purpose, part.lineup, frozenset(part.trainees)
        merged[key] = merged[key] + part if key in merged else part
    return list(merged.values())


def record_of(player: str, opponent: str, tallies: Iterable[Tally]) -> WinRecord:
    total = WinRecord()
    for part in tallies:
        players = players_of(part.lineup)
        if player in players and opponent in players:
            index, other = players.index(player), players.index(opponent)
            wins, losses = part.wins[index][other], part.wins[other][index]
            timeouts = part.timeouts[index][other]
            total += WinRecord(wins, losses, part.matches - wins - losses - timeouts, timeouts)
    return total


def mean_return(player: str, tallies: Iterable[Tally]) -> float:
    played = [part for part in tallies if player in part.lineup]
    total = sum(
        by_player(part.lineup, np.array(part.returns))[players_of(part.lineup).index(player)]
        for part in played
    )
    return float(total / sum(part.matches for part in played))
