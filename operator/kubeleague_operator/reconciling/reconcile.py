"""The whole policy for a run, as a pure function from what is seen to what is to be done."""

from dataclasses import replace
from datetime import datetime

from kubeleague.spec.placement import RunSpec
from kubeleague.spec.status import Epoch, KnownStore
from kubeleague_operator.children.claim import location_of
from kubeleague_operator.children.live_pod import LivePod
from kubeleague_operator.children.pods import PodDefaults
from kubeleague_operator.reconciling.edits import Edit, is_untried, refusal, waiting_edit
from kubeleague_operator.reconciling.epochs import fall_back, restart, try_users_spec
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

# The first step that has a verdict ends the pass.
_STEPS = (
    record_progress,
    stop_if_store_is_lost,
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

    if verdict := _decide(run, seen, defaults, now, plan):
        record(verdict, plan.status, now)
    if plan.status.epoch:
        plan.status.epoch.is_untried = is_untried(run, plan.status)
    update_claim(run, seen, plan)
    record_refusal(refusal(run, plan.status.epoch), plan.status, now)
    record_warning(STORE_AT_RISK, risk_to_store(run, seen), plan.status, now)
    if is_at_rest(plan.status) and not is_at_rest(run.status):
        plan.status.steps_per_second = 0
        plan.look_again_in(0)
    return plan


def _decide(
    run: LiveRun, seen: Observation, defaults: PodDefaults, now: datetime, plan: Plan
) -> Verdict | None:
    status, epoch, kind = plan.status, plan.status.epoch, run.owner.kind
    users = run.spec if isinstance(run.spec, RunSpec) else None
    spec, edit = run.accepted, waiting_edit(run)
    if epoch and users and not refusal(run, epoch):
        epoch.refused = None
    if epoch and users and edit is Edit.AT_ONCE:
        spec = _accept(run, users, epoch)

    if run.suspend and (status.phase != "Succeeded" or edit is Edit.NEW_EPOCH):
        if spec and status.phase == "Suspended":
            keep_reader(run, spec, seen, defaults, now, plan)
        return _SUSPENDED
    # Resuming tries a refused edit again, since its cause may have been outside the spec.
    is_resumed = status.phase == "Suspended"
    if users and (is_resumed or edit is Edit.NEW_EPOCH):
        why = "the spec changed" if epoch else f"the {kind} was applied"
        why = f"the {kind} is resumed" if is_resumed and epoch else why
        return try_users_spec(run, users, plan, defaults, why)
    if epoch is None:
        return Verdict(Reason.BAD_INPUT, str(run.spec))
    if spec is None:
        return last_verdict(status)
    if is_resumed:
        return restart(plan, spec, defaults, f"the {kind} is resumed")

    epoch.code = epoch.code or seen.code
    if status.phase == "Failed" and spec.code.config_map:
        plan.look_again_in(_CODE_POLL_SECONDS)
        if seen.code not in (None, epoch.code):
            return restart(plan, spec, defaults, f"the ConfigMap {spec.code.config_map} changed")
    if has_ended(status):
        keep_reader(run, spec, seen, defaults, now, plan)
        return last_verdict(status)

    pods = with_the_lost_marked(run.pods_of_epoch(seen.pods), seen.report, status)
    # The status lacks the last attempt if the pass that made those pods was cut short.
    epoch.attempt = max([epoch.attempt, *(pod.attempt + 1 for pod in pods)])
    this = Pass(run, spec, epoch, pods, seen, defaults, now, plan)
    verdict = next(verdict for step in _STEPS if (verdict := step(this)))
    is_edits_fault = verdict.is_failure and verdict.reason != Reason.STORE_LOST
    if is_edits_fault and epoch.fallback and run.fallback:
        return fall_back(this, run.fallback, verdict)
    return verdict


def _accept(run: LiveRun, spec: RunSpec, epoch: Epoch) -> RunSpec:
    # An operator that kept no spec kept no note of the store either.
    if epoch.spec is None and run.status.steps:
        epoch.store = KnownStore(location=location_of(run.owner, spec.store))
    epoch.spec = run.fields
    return spec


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
