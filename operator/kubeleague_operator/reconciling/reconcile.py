"""The whole policy for a run, as a pure function from what is seen to what is to be done."""

from dataclasses import replace
from datetime import datetime

from kubeleague.spec.resources.status import Epoch, Fallback, KnownStore
from kubeleague.spec.sections.placement import RunSpec
from kubeleague_operator.children.claim import location_of
from kubeleague_operator.children.live_pod import LivePod
from kubeleague_operator.children.pods import PodDefaults
from kubeleague_operator.reconciling.edits import Edit, accept, refusal, refused_edit, waiting_edit
from kubeleague_operator.reconciling.epochs import restart, try_users_spec
from kubeleague_operator.reconciling.failures import (
    clear_ended_workers,
    fail_on_bad_input,
    replace_lost_coordinator,
    with_the_lost_marked,
)
from kubeleague_operator.reconciling.fallback import failed_edit, judge_edit
from kubeleague_operator.reconciling.progress import record_progress
from kubeleague_operator.reconciling.reader import keep_reader
from kubeleague_operator.reconciling.readiness import judge_readiness
from kubeleague_operator.reconciling.scaling import (
    PODS_CREATED,
    fill_slots,
    remove_unwanted_pods,
    wait_for_old_coordinator,
)
from kubeleague_operator.reconciling.state import Context, LiveRun, Observation, Pass, Plan
from kubeleague_operator.reconciling.store import risk_to_store, stop_if_store_is_lost, update_claim
from kubeleague_operator.reconciling.support import keep_support
from kubeleague_operator.reconciling.verdict import (
    STORE_AT_RISK,
    Reason,
    Verdict,
    has_ended,
    is_at_rest,
    last_verdict,
    record,
    record_refusal,
    record_warning,
)

# The steps for an epoch that is under way. The first that has a verdict ends the pass.
_EPOCH_STEPS = (
    record_progress,
    stop_if_store_is_lost,
    remove_unwanted_pods,
    fail_on_bad_input,
    replace_lost_coordinator,
    clear_ended_workers,
    keep_support,
    wait_for_old_coordinator,
    fill_slots,
    judge_readiness,
)
_SUSPENDED = Verdict(Reason.SUSPENDED, "spec.suspend is set")
# ConfigMaps are not watched, so a fix is found by looking.
_CODE_POLL_SECONDS = 10


def reconcile(run: LiveRun, seen: Observation, defaults: PodDefaults, now: datetime) -> Plan:
    owner, plan = run.owner, Plan(run.status.model_copy(deep=True))
    owned = [pod for pod in seen.pods if owner.owns(pod.body)]
    plan.status.observed_generation = run.generation
    plan.status.selector = owner.selector("actor")
    plan.status.replicas = sum(pod.role == "actor" and pod.is_active for pod in owned)

    # Pods go only once the status has their outcome, or the epoch that follows theirs.
    epoch = run.status.epoch
    for pod in owned:
        is_spent = is_at_rest(run.status) and pod.role != "reader"
        if is_spent or epoch is None or pod.epoch != epoch.number:
            plan.delete(pod)

    this = Context(run, seen, defaults, now, plan, risk_to_store(run, seen))
    record(_decide(this), plan.status, now)
    update_claim(run, seen, plan)
    record_refusal(refusal(run, plan.status.epoch) or failed_edit(plan.status), plan.status, now)
    record_warning(STORE_AT_RISK, this.store_risk, plan.status, now)
    if is_at_rest(plan.status) and not is_at_rest(run.status):
        plan.status.steps_per_second = 0
        plan.look_again_in(0)
    return plan


def _decide(this: Context) -> Verdict:
    """The first step that has a verdict ends the pass."""
    steps = (
        _take_edit_at_once,
        _suspend,
        _start_under_users_spec,
        _wait_for_a_valid_spec,
        _resume_under_accepted_spec,
        _restart_on_new_code,
        _stay_ended,
        _run_epoch,
    )
    return next(verdict for step in steps if (verdict := step(this)))


def _take_edit_at_once(this: Context) -> None:
    run, status, epoch = this.run, this.plan.status, this.plan.status.epoch
    if epoch is None or not isinstance(run.spec, RunSpec):
        return
    if not refusal(run, epoch):
        epoch.refused = None
    if waiting_edit(run) is not Edit.AT_ONCE:
        return
    if epoch.spec is None:
        _adopt(run, run.spec, epoch)
        return
    fallback = epoch.fallback
    accept(run, run.spec, epoch)
    if epoch.fallback is not fallback:
        status.failures = 0  # The pods that failed are replaced by those of the edit.


def _adopt(run: LiveRun, spec: RunSpec, epoch: Epoch) -> None:
    """Takes over an epoch from an operator that kept no spec, and no note of the store."""
    status, last = run.status, last_verdict(run.status)
    if status.steps:
        epoch.store = KnownStore(location=location_of(run.owner, spec.store))
    # Its pods were made from this spec, even if its coordinator has refused the settings.
    epoch.spec = run.fields
    if last and last.reason == Reason.EDIT_REFUSED:
        epoch.refused = refused_edit(spec, last.message)
    if epoch.refused or (status.phase == "Running" and status.applied_generation != run.generation):
        epoch.fallback = Fallback()  # No later edit must go back to a spec that has not trained.


def _suspend(this: Context) -> Verdict | None:
    run, phase = this.run, this.run.status.phase
    if not run.suspend or (phase == "Succeeded" and waiting_edit(run) is not Edit.NEW_EPOCH):
        return None
    if phase == "Suspended" and (spec := this.accepted):
        keep_reader(this, spec)
    return _SUSPENDED


def _start_under_users_spec(this: Context) -> Verdict | None:
    """Resuming tries a refused edit again, since its cause may have been outside the spec."""
    run, kind, is_resumed = this.run, this.run.owner.kind, this.run.status.phase == "Suspended"
    if not (isinstance(run.spec, RunSpec) and (is_resumed or waiting_edit(run) is Edit.NEW_EPOCH)):
        return None
    if run.status.epoch is None:
        why = f"the {kind} was applied"
    else:
        why = f"the {kind} is resumed" if is_resumed else "the spec changed"
    return try_users_spec(run, run.spec, this.plan, this.defaults, why)


def _wait_for_a_valid_spec(this: Context) -> Verdict | None:
    if this.accepted:
        return None
    last = last_verdict(this.run.status) if this.run.status.epoch else None
    return last or Verdict(Reason.BAD_INPUT, str(this.run.spec))


def _resume_under_accepted_spec(this: Context) -> Verdict | None:
    if this.run.status.phase == "Suspended" and (spec := this.accepted):
        return restart(this.plan, spec, this.defaults, f"the {this.run.owner.kind} is resumed")
    return None


def _restart_on_new_code(this: Context) -> Verdict | None:
    spec, epoch = _spec_and_epoch(this)
    epoch.code = epoch.code or this.seen.code
    if this.run.status.phase != "Failed" or not (name := spec.code.config_map):
        return None
    this.plan.look_again_in(_CODE_POLL_SECONDS)
    if this.seen.code in (None, epoch.code):
        return None
    return restart(this.plan, spec, this.defaults, f"the ConfigMap {name} changed")


def _stay_ended(this: Context) -> Verdict | None:
    if has_ended(this.run.status) and (spec := this.accepted):
        keep_reader(this, spec)
        return last_verdict(this.run.status)
    return None


def _run_epoch(context: Context) -> Verdict:
    run, seen = context.run, context.seen
    spec, epoch = _spec_and_epoch(context)
    pods = with_the_lost_marked(run.pods_of_epoch(seen.pods), seen.report, run.status)
    # The status lacks the last attempt if the pass that made those pods was cut short.
    epoch.attempt = max([epoch.attempt, *(pod.attempt + 1 for pod in pods)])
    this = Pass(**vars(context), spec=spec, epoch=epoch, pods=pods)
    return judge_edit(this, next(verdict for step in _EPOCH_STEPS if (verdict := step(this))))


def _spec_and_epoch(this: Context) -> tuple[RunSpec, Epoch]:
    """For the steps after `_wait_for_a_valid_spec`."""
    spec, epoch = this.accepted, this.plan.status.epoch
    assert spec is not None
    assert epoch is not None
    return spec, epoch


def coordinator_to_ask(run: LiveRun, pods: list[LivePod]) -> LivePod | None:
    """The running coordinator, unless its epoch is about to end."""
    is_idle = run.suspend or is_at_rest(run.status)
    if is_idle or run.accepted is None or waiting_edit(run) is Edit.NEW_EPOCH:
        return None
    running = (pod for pod in run.pods_of_epoch(pods) if pod.is_active and pod.running_since)
    return next((pod for pod in running if pod.role == "coordinator"), None)


def after_failed_request(run: LiveRun, plan: Plan, message: str, now: datetime) -> Plan:
    """The plan's status and Events, given that the API server did not do all that it asked."""
    status = plan.status.model_copy(deep=True)
    if status.epoch and any(event.reason == PODS_CREATED for event in plan.events):
        # The next try has the same names, and so the same error. Pods that were made raise it.
        status.epoch.attempt -= 1
    if not is_at_rest(status):
        status.conditions = run.status.conditions  # Their times, not the plan's, are real.
        record(Verdict(Reason.REQUEST_FAILED, message), status, now)
    events = [event for event in plan.events if event.reason != PODS_CREATED]
    return replace(plan, status=status, events=events)
