"""Draws the stage or task of a learning player's training matches."""

import json
import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from kubeleague.league.curriculum.results import CurriculumState, TaskRecord, TaskSums
from kubeleague.league.ratings.intervals import mean_interval, wilson_interval
from kubeleague.league.results import Array
from kubeleague.league.state import LeagueState
from kubeleague.league.tickets import Task
from kubeleague.spec.sections.curriculum import CurriculumSpec, TaskSpec, UntilSpec
from kubeleague.spec.wire.progress import CurriculumProgress, TaskProgress

_DRAWS_PER_TICKET = 32
_EARLIER_SHARE = 0.2
# A task that is never played could never show progress.
_UNIFORM_SHARE = 0.25
_MAX_TASKS_SHOWN = 20


class Curriculum(ABC):
    """One learning player's curriculum. Its saved part is the player's `CurriculumState`."""

    def __init__(
        self, spec: CurriculumSpec, tasks: Sequence[TaskSpec], league: LeagueState, player: str
    ) -> None:
        self._spec, self._league, self._player = spec, league, league.learning[player]
        self._tasks = [Task(task.name, task.params) for task in tasks]
        self._hashes = {
            task.name: zlib.crc32(json.dumps(task.params, sort_keys=True).encode())
            for task in tasks
        }
        records = self._state.records.items()
        self._state.records = {n: r for n, r in records if r.params_hash == self._hashes.get(n)}
        self.advance()

    @abstractmethod
    def chances(self) -> Array:
        """Each stage's or task's probability in the player's next match."""

    def draw(self, random: np.random.Generator) -> tuple[Task, ...]:
        drawn = random.choice(len(self._tasks), _DRAWS_PER_TICKET, p=self.chances())
        return tuple(self._tasks[index] for index in drawn)

    def record(self, task: str, sums: TaskSums) -> None:
        record = self._state.records.setdefault(task, TaskRecord(params_hash=self._hashes[task]))
        record.add(sums, self._spec.matches_in_window)

    def advance(self) -> None:  # noqa: B027
        """Moves the player on to its next stage, if it has earned that."""

    def progress(self) -> CurriculumProgress:
        chances, shown = self.chances(), []
        for index in sorted(np.argsort(-chances, kind="stable")[:_MAX_TASKS_SHOWN]):
            name = self._tasks[index].name
            record = self._state.records.get(name) or TaskRecord(params_hash=0)
            shown.append(
                TaskProgress(
                    name=name,
                    share=chances[index],
                    matches=record.matches,
                    mean_return=record.recent.mean_return,
                    win_rate=record.recent.win_rate,
                )
            )
        return CurriculumProgress(player=self._player.name, results=shown)

    @property
    def _state(self) -> CurriculumState:
        """A player has none at first, and none after a reset."""
        if self._player.curriculum is None:
            self._player.curriculum = CurriculumState()
        return self._player.curriculum


class Stages(Curriculum):
    """The player is in the first stage that it has not passed, so an edit may add or remove any."""

    def chances(self) -> Array:
        chances, index = np.zeros(len(self._tasks)), self._stage
        if index:
            share = self._spec.earlier_share
            chances[:index] = (_EARLIER_SHARE if share is None else share) / index
        chances[index] = max(0, 1 - chances.sum())
        return chances

    def record(self, task: str, sums: TaskSums) -> None:
        """A player may also learn from the matches of another, which is in a later stage."""
        if task == self._state.stage or task in self._state.passed:
            super().record(task, sums)

    def advance(self) -> None:
        assert self._spec.stages is not None
        stage, state = self._spec.stages[self._stage], self._state
        if state.stage != stage.name:
            state.stage, state.stage_since = stage.name, self._player.steps
        if stage.until and self._is_met(stage.until, state.records.get(stage.name)):
            state.passed[stage.name] = self._player.steps
            self.advance()

    def progress(self) -> CurriculumProgress:
        return super().progress().model_copy(update={"stage": self._tasks[self._stage].name})

    @property
    def _stage(self) -> int:
        open_stages = (i for i, s in enumerate(self._tasks) if s.name not in self._state.passed)
        return next(open_stages, len(self._tasks) - 1)

    def _is_met(self, until: UntilSpec, record: TaskRecord | None) -> bool:
        reached: dict[str, float] = {"steps": self._player.steps - self._state.stage_since}
        snapshot = self._league.newest_snapshot(self._player.name)
        if snapshot and snapshot.interval and snapshot.steps > self._player.steps_at_reset:
            reached["rating"] = snapshot.interval[0]
        if record and record.matches >= self._spec.matches_in_window:
            sums = record.recent
            if interval := mean_interval(
                sums.total_return, sums.total_squared_return, sums.matches
            ):
                reached["meanReturn"] = interval[0]
            if sums.win_rate is not None:
                reached["winRate"] = wilson_interval(sums.win_rate, sums.contests)[0]
        conditions = until.model_dump(exclude_none=True).items()
        return any(field in reached and reached[field] >= value for field, value in conditions)


class Tasks(Curriculum):
    """Draws tasks uniformly, or in proportion to the player's learning progress in each."""

    def chances(self) -> Array:
        records = map(self._state.records.get, self._hashes)
        progress = np.array([record.learning_progress if record else 0 for record in records])
        if self._spec.weighting != "progress" or not progress.any():
            return np.full(len(progress), 1 / len(progress))
        return np.asarray(
            _UNIFORM_SHARE / len(progress) + (1 - _UNIFORM_SHARE) * progress / progress.sum()
        )


def curriculum_for(
    spec: CurriculumSpec, from_file: Sequence[TaskSpec], league: LeagueState, player: str
) -> Curriculum:
    if spec.stages:
        return Stages(spec, spec.stages, league, player)
    return Tasks(spec, spec.tasks or from_file, league, player)
