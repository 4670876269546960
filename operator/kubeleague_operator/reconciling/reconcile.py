"""The whole policy for a run, as a pure function from what is seen to what is to be done."""

from dataclasses import replace
from datetime import datetime

from kubeleague.errors import InputError
from kubeleague_operator.children.live_pod import LivePod
from kubeleague_operator.children.pods import PodDefaults
from kubeleague_operator.reconciling.epochs import spec_digest, spec_needs_epoch, start_epoch
from kubeleague_operator.reconciling.failures import (
    clear_ended_workers,
    fail_on_bad_input,
    replace_lost_coordinator,
    with_the_lost_marked,
)
from kubeleague_operator.reconciling.progress import record_progress
from kubeleague_operator.reconciling.reader import keep_reader
from kubeleague_operator.reconciling.readiness import judge_readiness
from kubeleague_operator.reconciling.scaling import (
    PODS_CREATED,
    fill_slots,
    remove_unwanted_pods,
    wait_for_old_coordinator,
)
from kubeleague_operator.reconciling.state import LiveRun, Observation, Pass, Plan
from kubeleague_operator.reconciling.support import keep_support, update_claim
from kubeleague_operator.reconciling.verdict import (
    Reason,
    Verdict,
    has_ended,
    is_at_rest,
    last_verdict,
    record,
)

# The first step that has a verdict ends the pass.
_STEPS = (
    record_progress,
    fail_on_bad_input,
    replace_lost_coordinator,
    remove_unwanted_pods,
    clear_ended_workers,
    keep_support,
    wait_for_old_coordinator,
    fill_slots,
    judge_readiness,
)
_SUSPENDED = Verdict(Reason.SUSPENDED, "spec.suspend is set")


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

    if verdict := _decide(run, seen, defaults, now, plan):
        record(verdict, plan.status, now)
    if plan.status.epoch:
        plan.status.epoch.last_spec = (
            "" if isinstance(run.spec, InputError) else spec_digest(run.spec)
        )
    if is_at_rest(plan.status) and not is_at_rest(run.status):
        plan.status.steps_per_second = 0
        plan.look_again_in(0)
    return plan


def _decide(
    run: LiveRun, seen: Observation, defaults: PodDefaults, now: datetime, plan: Plan
) -> Verdict | None:
    owner, spec, status = run.owner, run.spec, plan.status
    if isinstance(spec, InputError):
        if run.suspend:
            return _SUSPENDED
        # A slip in an edit must not end the training.
        reason = Reason.EDIT_REFUSED if status.epoch and not has_ended(status) else Reason.BAD_INPUT
        return Verdict(reason, str(spec))
    update_claim(plan, owner, spec.store, seen.claim)
    if run.suspend and (not has_ended(status) or spec_needs_epoch(run, spec)):
        if run.status.phase == "Suspended" and status.epoch:
            keep_reader(run, spec, seen, defaults, now, plan)
        return _SUSPENDED
    if status.phase == "Suspended":
        status.failures = status.updates = 0
        return start_epoch(plan, spec, defaults, f"the {owner.kind} is resumed")
    if status.epoch is None or spec_needs_epoch(run, spec):
        status.failures = status.updates = 0
        why = "the spec changed" if status.epoch else f"the {owner.kind} is new"
        return start_epoch(plan, spec, defaults, why)
    if has_ended(status):
        keep_reader(run, spec, seen, defaults, now, plan)
        return last_verdict(status)

    pods = with_the_lost_marked(run.pods_of_epoch(seen.pods), seen.report, status)
    # The status lacks the last attempt if the pass that made those pods was cut short.
    status.epoch.attempt = max([status.epoch.attempt, *(pod.attempt + 1 for pod in pods)])
    this = Pass(owner, spec, run.status, status.epoch, pods, seen, defaults, now, plan)
    return next(verdict for step in _STEPS if (verdict := step(this)))


def coordinator_to_ask(run: LiveRun, pods: list[LivePod]) -> LivePod | None:
    """The running coordinator, unless the spec has moved on from the one that it is to run."""
    spec = run.spec
    is_idle = run.suspend or is_at_rest(run.status)
    if isinstance(spec, InputError) or is_idle or spec_needs_epoch(run, spec):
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
