"""A player's results in each stage or task of a curriculum."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from pydantic import Field

from kubeleague.league.results import Matches, with_ties
from kubeleague.league.tickets import Ticket
from kubeleague.spec.base import Data

# Learning progress compares the recent returns with those of this many windows.
_WINDOWS_IN_THE_LONG_RUN = 5


class TaskSums(Data):
    """Sums over some matches of one player. Older matches may count for less than one."""

    matches: float = 0
    total_return: float = 0
    total_squared_return: float = 0

    contests: float = 0
    """The matches in which another player took part, and somebody could win."""

    points: float = 0

    @property
    def mean_return(self) -> float | None:
        return self.total_return / self.matches if self.matches else None

    @property
    def win_rate(self) -> float | None:
        return self.points / self.contests if self.contests else None

    def followed_by(self, newer: "TaskSums", window: int) -> "TaskSums":
        """Both together, with these sums decayed so that about `window` matches count."""
        decay = math.exp(-newer.matches / window)
        return TaskSums(**{name: decay * own + getattr(newer, name) for name, own in self})


class TaskTally(NamedTuple):
    """One player's results in one task, on one ticket."""

    player: str
    task: str
    sums: TaskSums


class TaskRecord(Data):
    """One player's saved results in one stage or task."""

    params_hash: int
    """Results no longer count once an edit has changed the task's parameters."""

    matches: int = 0
    recent: TaskSums = Field(default_factory=TaskSums)
    long_run: TaskSums = Field(default_factory=TaskSums)
    learning_progress: float = 0

    def add(self, sums: TaskSums, window: int) -> None:
        self.matches += round(sums.matches)
        self.recent = self.recent.followed_by(sums, window)
        self.long_run = self.long_run.followed_by(sums, _WINDOWS_IN_THE_LONG_RUN * window)
        self.learning_progress = self._change_of_return()

    def _change_of_return(self) -> float:
        """How far the recent mean return is from the long run's, up or down, in standard deviations
        of the return. One standard error is taken off, so that mere noise is no progress."""
        recent, long_run = self.recent.mean_return, self.long_run.mean_return
        if recent is None or long_run is None:
            return 0
        mean_square = self.long_run.total_squared_return / self.long_run.matches
        if math.isclose(mean_square, long_run**2):
            return 0
        change = abs(recent - long_run) / math.sqrt(mean_square - long_run**2)
        return max(0, change - 1 / math.sqrt(self.recent.matches))


class CurriculumState(Data):
    """One learning player's place in the curriculum, and its results by stage or task."""

    stage: str | None = None
    stage_since: int = 0
    """The player's steps when it entered that stage."""

    passed: dict[str, int] = Field(default_factory=dict)
    """The stages that the player has left behind, with its steps at the time."""

    records: dict[str, TaskRecord] = Field(default_factory=dict)


def tally_tasks(ticket: Ticket, matches: Matches, has_winner: bool) -> Iterator[TaskTally]:
    """Pass all of the ticket's matches. The first to finish are the shortest, and so are no fair
    sample: in many games they are the successes."""
    holders = np.array(ticket.lineups)[matches.numbers % len(ticket.lineups)]
    tasks = np.array([task.name for task in ticket.tasks_of(matches.numbers)])
    for player in ticket.trainees:
        for task in np.unique(tasks).tolist():
            if (rows := (tasks == task) & (holders == player).any(1)).any():
                sums = _sums(matches.select(rows), holders[rows] == player, has_winner)
                yield TaskTally(player, task, sums)


def _sums(matches: Matches, own_sides: np.ndarray, has_winner: bool) -> TaskSums:
    returns = matches.returns.mean(1, where=own_sides)
    is_contest = ~own_sides.all(1) & has_winner
    scores, own = matches.scores[is_contest], own_sides[is_contest]
    means = with_ties(np.stack([scores.mean(1, where=own), scores.mean(1, where=~own)], 1))
    return TaskSums(
        matches=len(matches),
        total_return=returns.sum(),
        total_squared_return=returns @ returns,
        contests=len(scores),
        points=(1 + np.sign(means[:, 0] - means[:, 1])).sum() / 2,
    )
