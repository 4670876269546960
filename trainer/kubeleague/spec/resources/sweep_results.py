"""How a Sweep's trials did: its status on a cluster, and its result anywhere."""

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
    """One League of a Sweep."""

    name: str
    """The League."""

    settings: FreeForm
    """The values of the fields that vary, by path."""

    repeat: int
    """Counts from 0."""

    code: str | None = None
    """A digest of the user's code that it ran, if it has any."""

    phase: Phase = "Pending"
    """The League's."""

    score: float | None = None
    """The objective's metric, once it has succeeded."""

    rating: float | None = None
    """In the Sweep's tournament."""

    interval: Interval = None
    """The 95% interval of that rating."""

    steps: int = 0
    """Training steps, once it has ended."""

    matches: int = 0
    """Training matches, likewise."""

    win_rate: float | None = None
    """In its last evaluation."""

    mean_return: float | None = None
    """Likewise."""

    statistics: dict[str, float] = Field(default_factory=dict)
    """Likewise."""

    message: str | None = None
    """Why it failed."""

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
        """An edit may reach the same trial by other paths."""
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
    """The ConfigMap that was copied."""

    name: str
    """The copy, which is named for its files."""


class SweepStatus(Status):
    """What the operator last saw."""

    spec: FreeForm | None = None
    """The last accepted spec, from which the operator reconciles."""

    code: CodeCopy | None = None

    succeeded: int = 0
    """Trials that have."""

    failed: int = 0
    """Likewise."""

    total: int = 0
    """All trials."""

    best: TrialResult | None = Field(None, description="The best trial so far, by the objective.")

    trials: list[TrialResult] = Field(default_factory=list)
    """Every trial. One that has ended is remembered here, and is not run again."""


class SweepResult(Data):
    """How a sweep stands."""

    sweep: str
    objective: ObjectiveSpec
    best: TrialResult | None
    trials: list[TrialResult]


def judged(
    name: str,
    objective: ObjectiveSpec,
    trials: Sequence[TrialResult],
    ranking: Iterable[Standing] = (),
) -> SweepResult:
    """With scores, and any ratings from the tournament."""
    rated = {row.name.partition("/")[0]: row for row in ranking if row.rating is not None}
    for trial in trials:
        trial.score = trial.metric(objective.metric) if trial.phase == "Succeeded" else None
        row = rated.get(trial.name)
        trial.rating, trial.interval = (row.rating, row.interval) if row else (None, None)
    sign = 1 if objective.goal == "maximize" else -1
    scored = [trial for trial in trials if trial.score is not None]
    best = max(scored, key=lambda trial: sign * (trial.score or 0), default=None)
    return SweepResult(sweep=name, objective=objective, best=best, trials=[*trials])
