"""The results of a Sweep's trials, as its status on a cluster and as the result of a run."""

from collections.abc import Iterable, Sequence
from typing import Self

from pydantic import Field

from kubeleague.spec.base import Data, FreeForm
from kubeleague.spec.resources.status import Phase, Status
from kubeleague.spec.resources.sweep import STATISTIC, ObjectiveSpec
from kubeleague.spec.resources.trials import Trial
from kubeleague.spec.wire.progress import Evaluation, Interval, Standing

ENDED = ("Succeeded", "Failed")


class TrialResult(Data):
    """The state and results of one trial, which is one League of a Sweep."""

    name: str
    """The name of the trial's League."""

    settings: FreeForm
    """The values of the fields that vary, by path."""

    repeat: int
    """Which repeat of its setting the trial is, counted from 0."""

    code: str | None = None
    """A digest of the user's code that the trial ran, if there is any."""

    phase: Phase = "Pending"
    """The phase of the trial's League."""

    score: float | None = None
    """The value of the objective's metric, once the trial has succeeded."""

    rating: float | None = None
    """The trial's rating in the Sweep's tournament."""

    tournament_return: float | None = None
    """In a game without a winner: the trial's mean return in the Sweep's tournament."""

    interval: Interval = None
    """The 95% interval of `rating` or of `tournamentReturn`."""

    steps: int = 0
    """The trial's training steps, once it has ended."""

    matches: int = 0
    """The trial's training matches, once it has ended."""

    win_rate: float | None = None
    """The win rate in the trial's last evaluation."""

    mean_return: float | None = None
    """The mean return in the trial's last evaluation."""

    statistics: dict[str, float] = Field(default_factory=dict)
    """The means of the game's statistics in the trial's last evaluation."""

    message: str | None = None
    """Why the trial failed."""

    @classmethod
    def of(cls, trial: Trial, phase: Phase = "Pending", message: str | None = None) -> Self:
        return cls(
            name=trial.name,
            settings=trial.settings,
            repeat=trial.repeat,
            code=trial.code,
            phase=phase,
            message=message and message[-500:],  # A status holds up to a thousand results.
        )

    @classmethod
    def of_success(cls, trial: Trial, steps: int, matches: int, last: Evaluation | None) -> Self:
        result = cls.of(trial, "Succeeded")
        result.steps, result.matches = steps, matches
        if last:
            result.win_rate, result.mean_return = last.win_rate, last.mean_return
            result.statistics = dict(last.statistics)
        return result

    def relabelled(self, trial: Trial) -> Self:
        """A copy with `trial`'s labels, since an edit may give the same trial other paths."""
        labels = {"settings": trial.settings, "repeat": trial.repeat, "code": trial.code}
        return self.model_copy(update=labels)

    def metric(self, name: str | None) -> float | None:
        if name is None:
            return self.mean_return if self.win_rate is None else self.win_rate
        metrics = {"winRate": self.win_rate, "meanReturn": self.mean_return, "steps": self.steps}
        return metrics.get(name, self.statistics.get(name.removeprefix(STATISTIC)))


class CodeCopy(Data):
    """The copy of `code.configMap` that the trials run."""

    source: str
    """The name of the ConfigMap that was copied."""

    name: str
    """The name of the copy, which holds a digest of its files."""


class SweepStatus(Status):
    """The state of a Sweep, as the operator last saw it."""

    spec: FreeForm | None = None
    """The last accepted spec, from which the operator reconciles."""

    code: CodeCopy | None = None

    succeeded: int = 0
    """The number of trials that have succeeded."""

    failed: int = 0
    """The number of trials that have failed."""

    total: int = 0
    """The number of trials in all."""

    best: TrialResult | None = Field(None, description="The best trial so far, by the objective.")

    trials: list[TrialResult] = Field(default_factory=list)
    """Every trial. A trial that has ended is remembered here, and is not run again."""


class SweepResult(Data):
    """A sweep's results so far: every trial, and the best one by the objective."""

    sweep: str
    objective: ObjectiveSpec
    best: TrialResult | None
    trials: list[TrialResult]


def scored_result(
    name: str,
    objective: ObjectiveSpec,
    trials: Sequence[TrialResult],
    ranking: Iterable[Standing] = (),
) -> SweepResult:
    """Fills in each trial's score and any rating from the tournament, and picks the best trial."""
    rated = {row.name.partition("/")[0]: row for row in ranking}
    for trial in trials:
        trial.score = trial.metric(objective.metric) if trial.phase == "Succeeded" else None
        row = rated.get(trial.name)
        trial.rating, trial.interval = (row.rating, row.interval) if row else (None, None)
        trial.tournament_return = row.mean_return if row and row.rating is None else None
    sign = 1 if objective.goal == "maximize" else -1
    scored = [trial for trial in trials if trial.score is not None]
    best = max(scored, key=lambda trial: sign * (trial.score or 0), default=None)
    return SweepResult(sweep=name, objective=objective, best=best, trials=[*trials])
