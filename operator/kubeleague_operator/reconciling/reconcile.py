"""The reconcile logic of a run, as a pure function from the observed state to a plan."""

from dataclasses import replace
from datetime import datetime

from kubeleague.spec.resources.status import Epoch, Fallback, KnownStore
from kubeleague.spec.sections.placement import RunSpec
from kubeleague_operator.children.claim import location_of
from kubeleague_operator.children.observed_pod import ObservedPod
from kubeleague_operator.children.pods import PodDefaults
from kubeleague_operator.reconciling import conditions, edits, failures, scaling, store
from kubeleague_operator.reconciling.conditions import Outcome, Reason, is_stopped, last_outcome
from kubeleague_operator.reconciling.context import (
    EpochContext,
    ObservedState,
    Plan,
    ReconcileContext,
    Run,
)
from kubeleague_operator.reconciling.dependencies import ensure_dependencies
from kubeleague_operator.reconciling.edits import EditKind, pending_edit
from kubeleague_operator.reconciling.epochs import restart, try_users_spec
from kubeleague_operator.reconciling.fallback import confirm_or_roll_back_edit, edit_failure
from kubeleague_operator.reconciling.progress import record_progress
from kubeleague_operator.reconciling.reader import reconcile_reader
from kubeleague_operator.reconciling.readiness import check_readiness

# The steps for a running epoch. The first that returns an outcome ends the reconcile.
_EPOCH_STEPS = (
    record_progress,
    store.stop_if_store_is_lost,
    scaling.remove_unwanted_pods,
    failures.fail_on_bad_input,
    failures.replace_lost_coordinator,
    failures.leave_stuck_pod_group,
    failures.delete_terminated_workers,
    ensure_dependencies,
    scaling.wait_for_old_coordinator,
    scaling.fill_slots,
    check_readiness,
)
_SUSPENDED = Outcome(Reason.SUSPENDED, "spec.suspend is set")
# ConfigMaps are not watched, so the operator polls for a fix.
_CODE_POLL_SECONDS = 10


def reconcile(run: Run, observed: ObservedState, defaults: PodDefaults, now: datetime) -> Plan:
    owner, plan = run.owner, Plan(run.status.model_copy(deep=True))
    owned = [pod for pod in observed.pods if owner.owns(pod.body)]
    plan.status.observed_generation = run.generation
    plan.status.selector = owner.selector("actor")
    plan.status.replicas = sum(pod.role == "actor" and pod.is_active for pod in owned)

    # Pods are deleted only after the stored status shows that their run or epoch is over.
    epoch = run.status.epoch
    for pod in owned:
        is_obsolete = is_stopped(run.status) and pod.role != "reader"
        if is_obsolete or epoch is None or pod.epoch != epoch.number:
            plan.delete(pod)

    ctx = ReconcileContext(run, observed, defaults, now, plan, store.check_risk(run, observed))
    conditions.set_conditions(_decide(ctx), plan.status, now)
    store.update_claim(run, observed, plan)
    refusal = edits.refusal(run, plan.status.epoch) or edit_failure(plan.status)
    conditions.set_edit_refused(refusal, plan.status, now)
    conditions.set_warning(conditions.STORE_AT_RISK, ctx.store_risk, plan.status, now)
    if is_stopped(plan.status) and not is_stopped(run.status):
        plan.status.steps_per_second = 0
        plan.requeue_after(0)
    return plan


def _decide(ctx: ReconcileContext) -> Outcome:
    """The first step that returns an outcome ends the reconcile."""
    steps = (
        _apply_immediate_edit,
        _suspend,
        _start_under_users_spec,
        _wait_for_a_valid_spec,
        _resume_under_accepted_spec,
        _restart_on_new_code,
        _stay_finished,
        _run_epoch,
    )
    return next(outcome for step in steps if (outcome := step(ctx)))


def _apply_immediate_edit(ctx: ReconcileContext) -> None:
    run, status, epoch = ctx.run, ctx.plan.status, ctx.plan.status.epoch
    if epoch is None or not isinstance(run.spec, RunSpec):
        return
    if not edits.refusal(run, epoch):
        epoch.refused = None
    if pending_edit(run) is not EditKind.IMMEDIATE:
        return
    if epoch.spec is None:
        _adopt_legacy_epoch(run, run.spec, epoch)
        return
    fallback = epoch.fallback
    edits.accept(run, run.spec, epoch)
    if epoch.fallback is not fallback:
        status.failures = 0  # The pods that failed are replaced by those of the edit.


def _adopt_legacy_epoch(run: Run, spec: RunSpec, epoch: Epoch) -> None:
    """Fills in an epoch that an older operator started without recording its spec or store."""
    status, last = run.status, last_outcome(run.status)
    if status.steps:
        epoch.store = KnownStore(location=location_of(run.owner, spec.store))
    # The epoch's pods were made from this spec, even if the coordinator refused the settings.
    epoch.spec = run.fields
    if last and last.reason == Reason.EDIT_REFUSED:
        epoch.refused = edits.refused_edit(spec, last.message)
    if epoch.refused or (status.phase == "Running" and status.applied_generation != run.generation):
        epoch.fallback = Fallback()  # A later edit must not roll back to an untrained spec.


def _suspend(ctx: ReconcileContext) -> Outcome | None:
    run, phase = ctx.run, ctx.run.status.phase
    if not run.suspend or (phase == "Succeeded" and pending_edit(run) is not EditKind.NEW_EPOCH):
        return None
    if phase == "Suspended" and (spec := ctx.accepted):
        reconcile_reader(ctx, spec)
    return _SUSPENDED


def _start_under_users_spec(ctx: ReconcileContext) -> Outcome | None:
    """Resuming tries a refused edit again, since its cause may have been outside the spec."""
    run, kind, is_resumed = ctx.run, ctx.run.owner.kind, ctx.run.status.phase == "Suspended"
    needs_epoch = is_resumed or pending_edit(run) is EditKind.NEW_EPOCH
    if not (needs_epoch and isinstance(run.spec, RunSpec)):
        return None
    if run.status.epoch is None:
        why = f"the {kind} was applied"
    else:
        why = f"the {kind} is resumed" if is_resumed else "the spec changed"
    return try_users_spec(run, run.spec, ctx.plan, ctx.defaults, why)


def _wait_for_a_valid_spec(ctx: ReconcileContext) -> Outcome | None:
    if ctx.accepted:
        return None
    last = last_outcome(ctx.run.status) if ctx.run.status.epoch else None
    return last or Outcome(Reason.BAD_INPUT, str(ctx.run.spec))


def _resume_under_accepted_spec(ctx: ReconcileContext) -> Outcome | None:
    if ctx.run.status.phase == "Suspended" and (spec := ctx.accepted):
        return restart(ctx.plan, spec, ctx.defaults, f"the {ctx.run.owner.kind} is resumed")
    return None


def _restart_on_new_code(ctx: ReconcileContext) -> Outcome | None:
    spec, epoch = _spec_and_epoch(ctx)
    epoch.code = epoch.code or ctx.observed.code
    if ctx.run.status.phase != "Failed" or not (name := spec.code.config_map):
        return None
    ctx.plan.requeue_after(_CODE_POLL_SECONDS)
    if ctx.observed.code in (None, epoch.code):
        return None
    return restart(ctx.plan, spec, ctx.defaults, f"the ConfigMap {name} changed")


def _stay_finished(ctx: ReconcileContext) -> Outcome | None:
    if conditions.is_finished(ctx.run.status) and (spec := ctx.accepted):
        reconcile_reader(ctx, spec)
        return last_outcome(ctx.run.status)
    return None


def _run_epoch(context: ReconcileContext) -> Outcome:
    run, observed = context.run, context.observed
    spec, epoch = _spec_and_epoch(context)
    pods = failures.mark_lost_pods(run.pods_of_epoch(observed.pods), observed.report, run.status)
    # The status lacks the last attempt if the reconcile that created those pods was interrupted.
    epoch.attempt = max([epoch.attempt, *(pod.attempt + 1 for pod in pods)])
    ctx = EpochContext(**vars(context), spec=spec, epoch=epoch, pods=pods)
    outcome = next(outcome for step in _EPOCH_STEPS if (outcome := step(ctx)))
    return confirm_or_roll_back_edit(ctx, outcome)


def _spec_and_epoch(ctx: ReconcileContext) -> tuple[RunSpec, Epoch]:
    """The accepted spec and the epoch, which both exist after `_wait_for_a_valid_spec`."""
    spec, epoch = ctx.accepted, ctx.plan.status.epoch
    assert spec is not None
    assert epoch is not None
    return spec, epoch


def coordinator_to_poll(run: Run, pods: list[ObservedPod]) -> ObservedPod | None:
    """The running coordinator, unless its epoch is about to end."""
    is_idle = run.suspend or is_stopped(run.status)
    if is_idle or run.accepted is None or pending_edit(run) is EditKind.NEW_EPOCH:
        return None
    running = (pod for pod in run.pods_of_epoch(pods) if pod.is_active and pod.running_since)
    return next((pod for pod in running if pod.role == "coordinator"), None)


def after_failed_request(run: Run, plan: Plan, message: str, now: datetime) -> Plan:
    """Corrects the plan's status and Events after one of its API requests has failed."""
    status = plan.status.model_copy(deep=True)
    if status.epoch and any(event.reason == scaling.PODS_CREATED for event in plan.events):
        # Retry with the same names, so the error stays the same. Created pods raise it again.
        status.epoch.attempt -= 1
    if not is_stopped(status):
        status.conditions = run.status.conditions  # Keep the stored transition times.
        conditions.set_conditions(Outcome(Reason.REQUEST_FAILED, message), status, now)
    events = [event for event in plan.events if event.reason != scaling.PODS_CREATED]
    return replace(plan, status=status, events=events)
