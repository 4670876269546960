"""The whole policy for a Sweep, as a pure function."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

from kubeleague.errors import InputError
from kubeleague.spec.base import API_VERSION
from kubeleague.spec.loading.validation import validate
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.resources.status import RunStatus
from kubeleague.spec.resources.sweep import SweepSpec
from kubeleague.spec.resources.sweep_results import ENDED, SweepStatus, TrialResult, judged
from kubeleague.spec.resources.trials import Trial, expand, tournament_fields
from kubeleague.spec.sections.placement import RunSpec
from kubeleague.spec.wire.pods import TAKE_STORE_ANNOTATION
from kubeleague.spec.wire.progress import Standing
from kubeleague_operator.children.claim import managed_volume
from kubeleague_operator.children.owner import Owner
from kubeleague_operator.digest import digest_of
from kubeleague_operator.reconciling.state import Change
from kubeleague_operator.reconciling.verdict import (
    Reason,
    Verdict,
    has_ended,
    last_verdict,
    record,
    record_refusal,
)
from kubeleague_operator.resources import Json
from kubeleague_operator.sweeps.claims import SharedClaims
from kubeleague_operator.sweeps.code import build_copy, code_digest, copy_of, using_copy, with_code

_PARALLELISM = 2
_PLACEMENT = {*RunSpec.model_fields, "learners"}


@dataclass(frozen=True)
class Seen:
    children: list[Json]
    """The Leagues and Tournaments with its label, whoever owns them."""

    claims: list[Json] = field(default_factory=list)
    config_maps: dict[str, Json] = field(default_factory=dict)


@dataclass
class SweepPlan:
    status: SweepStatus
    creates: list[Json] = field(default_factory=list)
    deletes: list[Json] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    resizes: list[Change] = field(default_factory=list)
    waits: bool = False
    """For something that is not watched."""


def config_maps_of(body: Json) -> set[str]:
    """Those that a pass may need. The spec may be invalid."""
    status = body.get("status", {})
    specs = body["spec"], status.get("spec", {})
    names = [_at(spec, "template", "code", "configMap") for spec in specs]
    names.append(_at(status, "code", "name"))
    return {name for name in names if isinstance(name, str) and re.fullmatch(r"[-.a-z0-9]+", name)}


def reconcile_sweep(body: Json, seen: Seen, now: datetime) -> SweepPlan:
    plan = SweepPlan(status := SweepStatus.model_validate(body.get("status", {})))
    status.observed_generation, refusal = body["metadata"]["generation"], None
    for fields in filter(None, (body["spec"], status.spec)):
        try:
            spec = validate(SweepSpec, fields, ["spec"])
            trials = expand(body["metadata"]["name"], spec)
        except InputError as error:
            refusal = refusal or str(error)
        else:
            verdict = _Pass(body, spec, trials, seen, plan).decide(fields)
            break
    else:
        # An invalid edit must not end it, nor change how it has ended.
        verdict = Verdict(Reason.EDIT_REFUSED if status.total else Reason.BAD_INPUT, refusal or "")
        if status.total and has_ended(status):
            verdict = last_verdict(status) or verdict
    record_refusal(refusal if status.total else None, status, now)
    record(verdict, status, now)
    return plan


def _at(fields: object, *path: str) -> object:
    for key in path:
        fields = fields.get(key) if isinstance(fields, dict) else None
    return fields


class _Pass:
    def __init__(
        self, body: Json, spec: SweepSpec, trials: list[Trial], seen: Seen, plan: SweepPlan
    ) -> None:
        self._owner = owner = Owner.of(body)
        self._spec, self._trials, self._seen, self._plan = spec, trials, seen, plan
        self._live = {own["metadata"]["name"]: own for own in seen.children if owner.owns(own)}
        self._statuses = {
            name: RunStatus.model_validate(child.get("status", {}))
            for name, child in self._live.items()
        }
        self._names_without_code = {trial.name for trial in trials}
        self._annotations = body["metadata"].get("annotations", {})
        templates = body["spec"].get("template"), spec.template
        self._claims = SharedClaims(
            owner,
            seen.claims,
            {name: own for name, own in self._statuses.items() if self._is_league(name)},
            go_with_owner=all(_at(own, "store", "retain") is False for own in templates),
            has_tournament=spec.tournament is not None,
        )

    def decide(self, fields: Json) -> Verdict:
        """`fields` are those of the spec that it goes by."""
        plan, status, volume = (
            self._plan,
            self._plan.status,
            managed_volume(self._trials[0].spec.store),
        )
        self._claims.update(volume.size if volume else "0")
        if self._keep_code(fields):
            status.spec, adopted = fields, {own.name: own.code for own in status.trials}
            self._trials = [with_code(trial, status.code, adopted) for trial in self._trials]
            verdict = self._run_trials()
            if note := self._note_on_code():
                verdict = replace(verdict, message=f"{verdict.message}; {note}")
        else:
            plan.waits, name = not has_ended(status), self._spec.code.config_map
            missing = Verdict(Reason.CONFIG_MAP_MISSING, f"there is no ConfigMap {name}")
            verdict = (has_ended(status) and status.total and last_verdict(status)) or missing
        plan.creates[:0] = self._claims.creates
        for change in self._claims.changes:
            (plan.resizes if change.pointer.startswith("/spec") else plan.changes).append(change)
        return verdict

    def _keep_code(self, fields: Json) -> bool:
        """False while the ConfigMap is missing. An edit of its files alone starts nothing over."""
        status, name = self._plan.status, self._spec.code.config_map
        if name is None:
            status.code = None
            return True
        source, kept = self._seen.config_maps.get(name), status.code
        copy = self._seen.config_maps.get(kept.name) if kept and kept.source == name else None
        has_copy = copy is not None and self._owner.owns(copy)
        if source is None:
            return has_copy
        has_only_failed = status.failed and not status.succeeded
        if not has_copy or has_only_failed or self._adds_trials(fields):
            status.code = copy_of(self._owner, source)
            if not has_copy or status.code != kept:
                self._plan.creates.append(build_copy(self._owner, source))
        return True

    def _adds_trials(self, fields: Json) -> bool:
        if (accepted := self._plan.status.spec) in (None, fields):
            return False
        with suppress(InputError):
            before = expand(self._owner.name, validate(SweepSpec, accepted, ["spec"]))
            return not {own.name for own in self._trials} <= {own.name for own in before}
        return True

    def _note_on_code(self) -> str | None:
        kept = self._plan.status.code
        source = self._seen.config_maps.get(kept.source) if kept else None
        if kept and source and copy_of(self._owner, source) != kept:
            return f"ConfigMap {kept.source} has changed, and all trials keep its earlier files"
        return None

    def _run_trials(self) -> Verdict:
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
        # A League that has succeeded costs no pod, and its store can be read only through it.
        wanted |= {
            n for n in self._live if self._is_league(n) and self._statuses[n].phase == "Succeeded"
        }
        self._plan.deletes = [child for name, child in self._live.items() if name not in wanted]
        judgement = judged(self._owner.name, self._spec.objective, results, ranking)
        status.trials, status.best = judgement.trials, judgement.best
        return verdict

    def _result(self, trial: Trial, remembered: TrialResult | None) -> TrialResult:
        if trial.name not in self._live:
            return remembered.relabelled(trial) if remembered else TrialResult.of(trial)
        status = self._status_of(trial.name)
        if status.phase == "Succeeded":
            if self._was_edited(trial):
                return TrialResult.of(trial, "Failed", "its League was edited to train otherwise")
            return TrialResult.of_success(trial, status.steps, status.matches, status.evaluation)
        failure = last_verdict(status) if status.phase == "Failed" else None
        return TrialResult.of(trial, status.phase, failure.message if failure else None)

    def _was_edited(self, trial: Trial) -> bool:
        """Its score would then stand beside settings or code that did not train it."""
        league, epoch = self._live[trial.name], self._statuses[trial.name].epoch
        if league["metadata"].get("generation", 1) == 1:
            return False
        try:
            spec = validate(LeagueSpec, (epoch and epoch.spec) or league["spec"], ["spec"])
        except InputError:
            return False
        config_map, copy = spec.code.config_map, self._plan.status.code
        # A trial that was begun with no digest in its name reads the ConfigMap, and not a copy.
        if copy and config_map == copy.source and trial.name in self._names_without_code:
            config_map = copy.name
        if code_digest(spec, config_map) != trial.code:
            return True
        return spec.model_dump(exclude=_PLACEMENT) != trial.spec.model_dump(exclude=_PLACEMENT)

    def _start_some(self, unended: list[Trial]) -> Verdict:
        waiting = [trial for trial in unended if trial.name not in self._live]
        room = (self._spec.parallelism or _PARALLELISM) - (len(unended) - len(waiting))
        for trial in waiting[: max(0, room)]:
            self._create("League", trial.name, self._claims.place(trial))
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
            self._create("Tournament", name, using_copy(fields, self._plan.status.code))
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
        return self._statuses.get(name) or RunStatus()

    def _is_league(self, name: str) -> bool:
        return bool(self._live[name]["kind"] == "League")

    def _create(self, kind: str, name: str, spec: Json) -> None:
        metadata = self._owner.child_metadata(name)
        if namespace := self._annotations.get(TAKE_STORE_ANNOTATION):
            metadata["annotations"] = {TAKE_STORE_ANNOTATION: namespace}
        self._plan.creates.append(
            {"apiVersion": API_VERSION, "kind": kind, "metadata": metadata, "spec": spec}
        )
