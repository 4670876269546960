"""The whole policy for a Sweep, as a pure function."""

from dataclasses import dataclass, field
from datetime import datetime

from kubeleague.errors import InputError
from kubeleague.spec.base import API_VERSION
from kubeleague.spec.progress import Standing
from kubeleague.spec.status import RunStatus
from kubeleague.spec.sweep import SweepSpec
from kubeleague.spec.sweep_results import ENDED, SweepStatus, TrialResult, judged
from kubeleague.spec.trials import Trial, expand, tournament_fields
from kubeleague.spec.validation import validate
from kubeleague_operator.children.owner import Owner
from kubeleague_operator.digest import digest_of
from kubeleague_operator.reconciling.verdict import (
    Reason,
    Verdict,
    has_ended,
    last_verdict,
    record,
    record_refusal,
)
from kubeleague_operator.resources import Json

_PARALLELISM = 2


@dataclass
class SweepPlan:
    status: SweepStatus
    creates: list[Json] = field(default_factory=list)
    deletes: list[Json] = field(default_factory=list)


def reconcile_sweep(body: Json, children: list[Json], now: datetime) -> SweepPlan:
    """`children` are the Leagues and Tournaments with its label, whoever owns them."""
    plan = SweepPlan(SweepStatus.model_validate(body.get("status", {})))
    plan.status.observed_generation = body["metadata"]["generation"]
    try:
        spec = validate(SweepSpec, body["spec"], ["spec"])
        trials = expand(body["metadata"]["name"], spec)
    except InputError as error:
        # An invalid edit must not end it, nor change how it has ended.
        refusal = str(error) if plan.status.total else None
        verdict = Verdict(Reason.EDIT_REFUSED if refusal else Reason.BAD_INPUT, str(error))
        if refusal and has_ended(plan.status):
            verdict = last_verdict(plan.status) or verdict
    else:
        refusal, verdict = None, _Pass(Owner.of(body), spec, trials, children, plan).decide()
    record_refusal(refusal, plan.status, now)
    record(verdict, plan.status, now)
    return plan


class _Pass:
    def __init__(
        self,
        owner: Owner,
        spec: SweepSpec,
        trials: list[Trial],
        children: list[Json],
        plan: SweepPlan,
    ) -> None:
        self._owner, self._spec, self._trials, self._plan = owner, spec, trials, plan
        self._live = {child["metadata"]["name"]: child for child in children if owner.owns(child)}

    def decide(self) -> Verdict:
        status, wanted = self._plan.status, {trial.name for trial in self._trials}
        remembered = {trial.name: trial for trial in status.trials if trial.phase in ENDED}
        results = [self._result(trial, remembered.get(trial.name)) for trial in self._trials]
        status.phase, status.total = "Running", len(results)
        status.succeeded, status.failed = (
            sum(r.phase == phase for r in results) for phase in ENDED
        )
        ranking: list[Standing] = []
        if unended := [
            t for t, r in zip(self._trials, results, strict=True) if r.phase not in ENDED
        ]:
            verdict = self._start_some(unended)
        elif not status.succeeded:
            verdict = Verdict(
                Reason.BAD_INPUT, f"every trial has failed; the first: {results[0].message}"
            )
        else:
            verdict = Verdict(
                Reason.STOP_CONDITION_MET, f"{status.succeeded} of {status.total} trials succeeded"
            )
            if self._spec.tournament is not None:
                name, ranking, pending = self._rank(results)
                verdict = pending or verdict
                wanted.add(name)
        self._plan.deletes = [child for name, child in self._live.items() if name not in wanted]
        judgement = judged(self._owner.name, self._spec.objective, results, ranking)
        status.trials, status.best = judgement.trials, judgement.best
        return verdict

    def _result(self, trial: Trial, remembered: TrialResult | None) -> TrialResult:
        if trial.name not in self._live:
            return remembered.relabelled(trial) if remembered else TrialResult.of(trial)
        status = self._status_of(trial.name)
        if status.phase == "Succeeded":
            return TrialResult.of_success(trial, status.steps, status.matches, status.evaluation)
        failure = last_verdict(status) if status.phase == "Failed" else None
        return TrialResult.of(trial, status.phase, failure.message if failure else None)

    def _start_some(self, unended: list[Trial]) -> Verdict:
        waiting = [trial for trial in unended if trial.name not in self._live]
        room = (self._spec.parallelism or _PARALLELISM) - (len(unended) - len(waiting))
        for trial in waiting[: max(0, room)]:
            self._create("League", trial.name, trial.fields)
        return Verdict(Reason.TRAINING, "trials are running")

    def _rank(self, results: list[TrialResult]) -> tuple[str, list[Standing], Verdict | None]:
        """The Tournament's name, its best players, and a verdict unless it has succeeded."""
        # A League that has been deleted serves no store.
        pairs = zip(self._trials, results, strict=True)
        able = [t for t, result in pairs if result.phase == "Succeeded" and t.name in self._live]
        fields = tournament_fields(self._spec, able, [f"league/{trial.name}" for trial in able])
        digest = digest_of([self._spec.tournament, [result.name for result in results]])
        name = f"{self._owner.name}-{digest[:8]}"
        if name not in self._live:
            if not able:
                return name, [], Verdict(Reason.BAD_INPUT, "the Leagues to be ranked were deleted")
            self._create("Tournament", name, fields)
        status = self._status_of(name)
        if not has_ended(status):
            return (
                name,
                status.leaderboard,
                Verdict(Reason.PLAYING, f"tournament {name} is playing"),
            )
        failure = last_verdict(status) if status.phase == "Failed" else None
        return (
            name,
            status.leaderboard,
            failure and Verdict(Reason.BAD_INPUT, f"tournament {name}: {failure.message}"),
        )

    def _status_of(self, name: str) -> RunStatus:
        return RunStatus.model_validate(self._live.get(name, {}).get("status", {}))

    def _create(self, kind: str, name: str, spec: Json) -> None:
        metadata = self._owner.child_metadata(name)
        self._plan.creates.append(
            {"apiVersion": API_VERSION, "kind": kind, "metadata": metadata, "spec": spec}
        )
