"""The reconcile logic of a Sweep, as a pure function from the observed state to a plan."""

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
from kubeleague.spec.resources.sweep_results import ENDED, SweepStatus, TrialResult, scored_result
from kubeleague.spec.resources.trials import Trial, expand, tournament_fields
from kubeleague.spec.sections.placement import RunSpec
from kubeleague.spec.wire.pods import TAKE_STORE_ANNOTATION
from kubeleague.spec.wire.progress import Standing
from kubeleague_operator.children.claim import managed_volume
from kubeleague_operator.children.owner import Owner
from kubeleague_operator.digest import digest_of
from kubeleague_operator.reconciling import conditions
from kubeleague_operator.reconciling.conditions import Outcome, Reason, is_finished, last_outcome
from kubeleague_operator.reconciling.context import Patch
from kubeleague_operator.resources import Json
from kubeleague_operator.sweeps.claims import SharedClaims
from kubeleague_operator.sweeps.code import build_copy, code_digest, copy_of, using_copy, with_code

_PARALLELISM = 2
_PLACEMENT = {*RunSpec.model_fields, "learners"}


@dataclass(frozen=True)
class ObservedSweep:
    """The objects in the cluster that a Sweep's reconcile reads."""

    children: list[Json]
    """The Leagues and Tournaments with the Sweep's label, even if it does not own them."""

    claims: list[Json] = field(default_factory=list)
    config_maps: dict[str, Json] = field(default_factory=dict)


@dataclass
class SweepPlan:
    """What a Sweep's reconcile has decided: the new status, and the API requests to make."""

    status: SweepStatus
    creates: list[Json] = field(default_factory=list)
    deletes: list[Json] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)
    resizes: list[Patch] = field(default_factory=list)
    waits: bool = False
    """Whether the Sweep waits for a ConfigMap. ConfigMaps are not watched, so it must poll."""


def config_maps_of(body: Json) -> set[str]:
    """The names of the ConfigMaps that a reconcile may need. The spec may be invalid."""
    status = body.get("status", {})
    specs = body["spec"], status.get("spec", {})
    names = [_get_nested(spec, "template", "code", "configMap") for spec in specs]
    names.append(_get_nested(status, "code", "name"))
    return {name for name in names if isinstance(name, str) and re.fullmatch(r"[-.a-z0-9]+", name)}


def reconcile_sweep(body: Json, observed: ObservedSweep, now: datetime) -> SweepPlan:
    plan = SweepPlan(status := SweepStatus.model_validate(body.get("status", {})))
    status.observed_generation, refusal = body["metadata"]["generation"], None
    for fields in filter(None, (body["spec"], status.spec)):
        try:
            spec = validate(SweepSpec, fields, ["spec"])
            trials = expand(body["metadata"]["name"], spec)
        except InputError as error:
            refusal = refusal or str(error)
        else:
            outcome = _SweepReconciler(body, spec, trials, observed, plan).decide(fields)
            break
    else:
        # An invalid edit must not finish a Sweep, or change the result of a finished one.
        outcome = Outcome(Reason.EDIT_REFUSED if status.total else Reason.BAD_INPUT, refusal or "")
        if status.total and is_finished(status):
            outcome = last_outcome(status) or outcome
    conditions.set_edit_refused(refusal if status.total else None, status, now)
    conditions.set_conditions(outcome, status, now)
    return plan


def _get_nested(fields: object, *path: str) -> object:
    for key in path:
        fields = fields.get(key) if isinstance(fields, dict) else None
    return fields


class _SweepReconciler:
    """One reconcile of a valid Sweep: it starts trials as Leagues, and ranks their results."""

    def __init__(
        self,
        body: Json,
        spec: SweepSpec,
        trials: list[Trial],
        observed: ObservedSweep,
        plan: SweepPlan,
    ) -> None:
        self._owner = owner = Owner.of(body)
        self._spec, self._trials, self._observed, self._plan = spec, trials, observed, plan
        self._children = {c["metadata"]["name"]: c for c in observed.children if owner.owns(c)}
        self._statuses = {
            name: RunStatus.model_validate(child.get("status", {}))
            for name, child in self._children.items()
        }
        leagues = [name for name, child in self._children.items() if child["kind"] == "League"]
        self._leagues = {name: self._statuses[name] for name in leagues}
        self._names_without_code = {trial.name for trial in trials}
        self._annotations = body["metadata"].get("annotations", {})
        templates = body["spec"].get("template"), spec.template
        self._claims = SharedClaims(
            owner,
            observed.claims,
            self._leagues,
            delete_with_owner=all(_get_nested(t, "store", "retain") is False for t in templates),
            has_tournament=spec.tournament is not None,
        )

    def decide(self, fields: Json) -> Outcome:
        """Fills in the plan. `fields` is the raw JSON of the spec that is being reconciled."""
        plan, status = self._plan, self._plan.status
        volume = managed_volume(self._trials[0].spec.store)
        self._claims.update(volume.size if volume else "0")
        if self._ensure_code_copy(fields):
            status.spec, adopted = fields, {trial.name: trial.code for trial in status.trials}
            self._trials = [with_code(trial, status.code, adopted) for trial in self._trials]
            outcome = self._run_trials()
            if note := self._note_on_code():
                outcome = replace(outcome, message=f"{outcome.message}; {note}")
        else:
            plan.waits, name = not is_finished(status), self._spec.code.config_map
            missing = Outcome(Reason.CONFIG_MAP_MISSING, f"there is no ConfigMap {name}")
            outcome = (is_finished(status) and status.total and last_outcome(status)) or missing
        plan.creates[:0] = self._claims.creates
        for patch in self._claims.patches:
            (plan.resizes if patch.pointer.startswith("/spec") else plan.patches).append(patch)
        return outcome

    def _ensure_code_copy(self, fields: Json) -> bool:
        """Copies the ConfigMap if needed, and returns False if there is no code to use. An edit of
        its files alone does not restart the trials, unless those that have finished all failed."""
        status, name = self._plan.status, self._spec.code.config_map
        if name is None:
            status.code = None
            return True
        source, kept = self._observed.config_maps.get(name), status.code
        copy = self._observed.config_maps.get(kept.name) if kept and kept.source == name else None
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
            return not {trial.name for trial in self._trials} <= {trial.name for trial in before}
        return True

    def _note_on_code(self) -> str | None:
        kept = self._plan.status.code
        source = self._observed.config_maps.get(kept.source) if kept else None
        if kept and source and copy_of(self._owner, source) != kept:
            return f"ConfigMap {kept.source} has changed, and all trials keep its earlier files"
        return None

    def _run_trials(self) -> Outcome:
        status, desired = self._plan.status, {trial.name for trial in self._trials}
        remembered = {trial.name: trial for trial in status.trials if trial.phase in ENDED}
        results = [self._result(trial, remembered.get(trial.name)) for trial in self._trials]
        status.phase, status.total = "Running", len(results)
        phases = [result.phase for result in results]
        status.succeeded, status.failed = phases.count("Succeeded"), phases.count("Failed")
        ranking: list[Standing] = []
        unfinished = [t for t, p in zip(self._trials, phases, strict=True) if p not in ENDED]
        if unfinished:
            outcome = self._start_trials(unfinished)
        elif not status.succeeded:
            message = f"every trial has failed; the first: {results[0].message}"
            outcome = Outcome(Reason.BAD_INPUT, message)
        else:
            message = f"{status.succeeded} of {status.total} trials succeeded"
            outcome = Outcome(Reason.STOP_CONDITION_MET, message)
            if self._spec.tournament is not None:
                name, ranking, pending = self._rank(results)
                outcome = pending or outcome
                desired.add(name)
        # A League that has succeeded costs no pod, and its store can be read only through it.
        desired |= {name for name, league in self._leagues.items() if league.phase == "Succeeded"}
        self._plan.deletes = [c for name, c in self._children.items() if name not in desired]
        judgement = scored_result(self._owner.name, self._spec.objective, results, ranking)
        status.trials, status.best = judgement.trials, judgement.best
        return outcome

    def _result(self, trial: Trial, remembered: TrialResult | None) -> TrialResult:
        if trial.name not in self._children:
            return remembered.relabelled(trial) if remembered else TrialResult.of(trial)
        status = self._statuses[trial.name]
        if status.phase == "Succeeded":
            if self._was_edited(trial):
                return TrialResult.of(trial, "Failed", "its League was edited to train otherwise")
            return TrialResult.of_success(trial, status.steps, status.matches, status.evaluation)
        failure = last_outcome(status) if status.phase == "Failed" else None
        return TrialResult.of(trial, status.phase, failure.message if failure else None)

    def _was_edited(self, trial: Trial) -> bool:
        """Whether the user edited the trial's League, so that its score is not the trial's."""
        league, epoch = self._children[trial.name], self._statuses[trial.name].epoch
        if league["metadata"].get("generation", 1) == 1:
            return False
        try:
            spec = validate(LeagueSpec, (epoch and epoch.spec) or league["spec"], ["spec"])
        except InputError:
            return False
        config_map, copy = spec.code.config_map, self._plan.status.code
        # A trial started without a digest in its name reads the ConfigMap, and not a copy.
        if copy and config_map == copy.source and trial.name in self._names_without_code:
            config_map = copy.name
        if code_digest(spec, config_map) != trial.code:
            return True
        return spec.model_dump(exclude=_PLACEMENT) != trial.spec.model_dump(exclude=_PLACEMENT)

    def _start_trials(self, unfinished: list[Trial]) -> Outcome:
        waiting = [trial for trial in unfinished if trial.name not in self._children]
        room = (self._spec.parallelism or _PARALLELISM) - (len(unfinished) - len(waiting))
        for trial in waiting[: max(0, room)]:
            self._create("League", trial.name, self._claims.place(trial))
        return Outcome(Reason.TRAINING, "trials are running")

    def _rank(self, results: list[TrialResult]) -> tuple[str, list[Standing], Outcome | None]:
        """Runs the Tournament. Returns its name, its ranking, and an outcome until it succeeds."""
        # A League that has been deleted serves no store.
        pairs = zip(self._trials, results, strict=True)
        entrants = [t for t, r in pairs if r.phase == "Succeeded" and t.name in self._children]
        fields = tournament_fields(self._spec, entrants, [f"league/{t.name}" for t in entrants])
        digest = digest_of([self._spec.tournament, [result.name for result in results]])
        name = f"{self._owner.name}-{digest[:8]}"
        if name not in self._children:
            if not entrants:
                return name, [], Outcome(Reason.BAD_INPUT, "the Leagues to be ranked were deleted")
            self._create("Tournament", name, using_copy(fields, self._plan.status.code))
        status, outcome = self._statuses.get(name) or RunStatus(), None
        if not is_finished(status):
            outcome = Outcome(Reason.PLAYING, f"tournament {name} is playing")
        elif status.phase == "Failed" and (failure := last_outcome(status)):
            outcome = Outcome(Reason.BAD_INPUT, f"tournament {name}: {failure.message}")
        return name, status.leaderboard, outcome

    def _create(self, kind: str, name: str, spec: Json) -> None:
        metadata = self._owner.child_metadata(name)
        if namespace := self._annotations.get(TAKE_STORE_ANNOTATION):
            metadata["annotations"] = {TAKE_STORE_ANNOTATION: namespace}
        child = {"apiVersion": API_VERSION, "kind": kind, "metadata": metadata, "spec": spec}
        self._plan.creates.append(child)
