"""Confirms an accepted edit once it has trained, and rolls it back if it fails or is stuck."""

from datetime import datetime, timedelta

from kubeleague.spec.resources.status import Fallback, RunStatus, Wait
from kubeleague.spec.wire.progress import Progress
from kubeleague_operator.events import timestamp
from kubeleague_operator.reconciling.conditions import Outcome, Reason, last_outcome
from kubeleague_operator.reconciling.context import EpochContext
from kubeleague_operator.reconciling.edits import live_edit, refusal, refused_edit, settings_of
from kubeleague_operator.reconciling.epochs import restart, try_users_spec
from kubeleague_operator.reconciling.scaling import PODS_CREATED

# How long one cause may keep the pods of an edit from training. docs/cluster.md lists these.
_DEADLINE_MINUTES = {
    # A ConfigMap or a Secret may be applied just after the League.
    Reason.CONFIG_MAP_MISSING: 2,
    Reason.CONTAINER_NOT_CREATED: 2,
    # A registry or an admission webhook may be down briefly.
    Reason.IMAGE_PULL_FAILED: 5,
    Reason.REQUEST_FAILED: 5,
    # A node autoscaler may need ten minutes.
    Reason.UNSCHEDULABLE: 15,
    # A large image takes long to pull. A volume that cannot be mounted looks the same.
    Reason.STARTING: 30,
    Reason.NAME_TAKEN: 30,
    Reason.COORDINATOR_UNREACHABLE: 30,
    Reason.STORE_UNAVAILABLE: 30,
}


def confirm_or_roll_back_edit(ctx: EpochContext, outcome: Outcome) -> Outcome:
    """Returns `outcome`, or the outcome of a new epoch if this step starts one."""
    run, epoch, fallback = ctx.run, ctx.epoch, ctx.epoch.fallback
    if _may_be_an_edits_fault(outcome):
        # A live edit can end a pod before the coordinator has reported that it took the edit.
        edit = live_edit(run)
        if edit and epoch.spec != run.fields and not refusal(run, epoch):
            return try_users_spec(run, edit, ctx.plan, ctx.defaults, "the spec changed")
        return _roll_back(ctx, outcome.message) or outcome
    if fallback is None or outcome.is_failure:
        return outcome
    if _has_trained(ctx, fallback, outcome):
        epoch.fallback = None
    elif cause := _cause_past_deadline(ctx, fallback, outcome):
        return _roll_back(ctx, cause) or outcome
    return outcome


def edit_failure(status: RunStatus) -> str | None:
    """The message of `EditRefused` for a run that failed after an edit, and cannot roll back."""
    failure = last_outcome(status)
    if status.epoch and status.epoch.fallback and failure and _may_be_an_edits_fault(failure):
        return (
            f"the edited spec failed, and there is no working spec to go back to: {failure.message}"
        )
    return None


def _may_be_an_edits_fault(outcome: Outcome) -> bool:
    return outcome.is_failure and outcome.reason != Reason.STORE_LOST


def _has_trained(ctx: EpochContext, fallback: Fallback, outcome: Outcome) -> bool:
    """Whether the edited spec has finished, or its pods have made an update since the last poll."""
    progress, before = ctx.observed.report, fallback.updates
    fallback.updates = 0
    if not isinstance(progress, Progress) or progress.settings != settings_of(ctx.spec).digest:
        return False
    if _has_the_edited_pods(ctx):
        fallback.updates = progress.updates
    # A rise from 0 shows nothing: a learner that resumes counts as 0 until its first report.
    return outcome.reason == Reason.STOP_CONDITION_MET or 0 < before < fallback.updates


def _has_the_edited_pods(ctx: EpochContext) -> bool:
    """One ready actor is enough, since a League trains while others wait for a node."""
    ready = set()
    for pod in ctx.pods:
        slot = ctx.slots.get((pod.role, pod.index))
        is_outdated = slot is not None and pod.role != "coordinator" and pod.digest != slot.digest
        if is_outdated and pod.may_be_running(ctx.now):
            return False
        if pod.is_ready:
            ready.add((pod.role, pod.index))
    learners = {key for key in ctx.slots if key[0] == "learner"}
    return learners <= ready and any(role == "actor" for role, _ in ready)


def _cause_past_deadline(ctx: EpochContext, fallback: Fallback, outcome: Outcome) -> str | None:
    """Why the edit's pods are not training, once that cause has outlasted its deadline."""
    last = last_outcome(ctx.run.status)
    # A request fails after its reconcile has decided, so only the stored status shows it.
    if last and last.reason == Reason.REQUEST_FAILED and ctx.plan.creates:
        outcome = last
    if outcome.reason not in _DEADLINE_MINUTES:
        fallback.wait = None
        return None
    if any(pod.waiting[0] == "InvalidImageName" for pod in ctx.pods):
        return outcome.message
    if fallback.wait is None or fallback.wait.reason != outcome.reason:
        fallback.wait = Wait(reason=outcome.reason.value, since=timestamp(ctx.now))
    minutes = _DEADLINE_MINUTES[outcome.reason]
    deadline = datetime.fromisoformat(fallback.wait.since) + timedelta(minutes=minutes)
    ctx.requeue_at(deadline)
    return f"after {minutes} minutes: {outcome.message}" if ctx.now >= deadline else None


def _roll_back(ctx: EpochContext, cause: str) -> Outcome | None:
    """Starts an epoch under the spec before the edit. None if there is no such spec."""
    epoch, plan, fallback = ctx.epoch, ctx.plan, ctx.epoch.fallback
    if fallback is None or (spec := ctx.run.validated(fallback.spec)) is None:
        return None
    plan.creates.clear()
    plan.events = [event for event in plan.events if event.reason != PODS_CREATED]
    epoch.spec, epoch.store, epoch.fallback = fallback.spec, fallback.store, None
    epoch.refused = refused_edit(ctx.spec, cause, was_undone=True)
    return restart(plan, spec, ctx.defaults, "the edit is refused")
