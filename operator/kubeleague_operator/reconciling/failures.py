"""Handles a terminated pod: with a new pod, a new epoch, a backoff, or the run's failure."""

from dataclasses import replace
from datetime import timedelta

from kubeleague.spec.resources.status import RunStatus
from kubeleague.spec.wire.progress import Progress
from kubeleague_operator.children.observed_pod import Cause, ObservedPod, Termination
from kubeleague_operator.coordinator import NoProgress, PollResult
from kubeleague_operator.events import Event
from kubeleague_operator.reconciling.conditions import Outcome, Reason
from kubeleague_operator.reconciling.context import EpochContext
from kubeleague_operator.reconciling.epochs import start_epoch

# Indexed by the number of earlier failures.
_BACKOFF_SECONDS = (0, 10, 20, 40, 80, 160, 300)
# A new pod group has to queue again, so a slow kubelet gets some more time.
_WAIT_FOR_A_POD_OF_A_GROUP = timedelta(seconds=30)


def mark_lost_pods(
    pods: list[ObservedPod], report: PollResult, status: RunStatus
) -> list[ObservedPod]:
    """Kubernetes shows a frozen pod, or one on a lost node, as running for minutes."""
    lost = set(report.lost_pods if isinstance(report, Progress) else ())
    if report is NoProgress.UNREACHABLE and status.phase == "Running":
        # The operator itself may be cut off, so a worker or the readiness probe must agree.
        is_missed = any(pod.has_lost_its_coordinator for pod in pods)
        lost = {p.name for p in pods if p.role == "coordinator" and (is_missed or not p.is_ready)}
    return [replace(pod, is_lost=pod.name in lost) for pod in pods]


def fail_on_bad_input(ctx: EpochContext) -> Outcome | None:
    for pod in sorted(ctx.pods, key=lambda pod: pod.role != "coordinator"):
        is_needed = pod.name not in ctx.plan.deletes
        if is_needed and (termination := pod.termination) and termination.cause is Cause.BAD_INPUT:
            return Outcome(Reason.BAD_INPUT, termination.message or termination.summary)
    return None


def replace_lost_coordinator(ctx: EpochContext) -> Outcome | None:
    pod = ctx.coordinator
    if pod is None and ctx.epoch.attempt == 0:
        return None  # The coordinator has not been created yet.
    if pod and pod.is_deleted and pod.preemption is not None:
        ctx.plan.events.append(Event("Preempted", pod.preemption))
        return start_epoch(ctx.plan, ctx.spec, ctx.defaults, "its queue took the quota back")
    if pod is None or pod.is_deleted:
        return start_epoch(ctx.plan, ctx.spec, ctx.defaults, "the coordinator was deleted")
    termination = pod.termination
    if termination is None and ctx.observed.report is NoProgress.REFUSED:
        summary = f"pod {pod.name} refused the {ctx.owner.kind}'s token"
        termination = Termination(Cause.CRASHED, pod.running_since or ctx.now, summary)
    if termination is None:
        return None
    if pod.is_lost and termination.cause is Cause.DISRUPTED:
        ctx.plan.delete(pod)
    outcome = _count_termination(ctx, termination)
    return outcome or start_epoch(ctx.plan, ctx.spec, ctx.defaults, termination.summary)


def leave_stuck_pod_group(ctx: EpochContext) -> Outcome | None:
    """A pod on a lost node keeps its place in its group, so only a new group can replace it."""
    for pod in ctx.pods:
        if pod.holds_its_place_in_a_pod_group and pod.stuck_at:
            if ctx.now >= (deadline := pod.stuck_at + _WAIT_FOR_A_POD_OF_A_GROUP):
                why = f"pod {pod.name} does not stop"
                return start_epoch(ctx.plan, ctx.spec, ctx.defaults, why)
            ctx.requeue_at(deadline)
    return None


def delete_terminated_workers(ctx: EpochContext) -> Outcome | None:
    """A crash is counted in the reconcile that deletes the pod, and so only once. The crash of a
    pod that an edit has made outdated is not counted, or it would be blamed on that edit."""
    for pod in ctx.pods:
        if pod.is_deleted or pod.name in ctx.plan.deletes or not (termination := pod.termination):
            continue
        if termination.cause is Cause.CRASHED and pod.attempt < ctx.epoch.counted_attempts:
            # Pods that crash together count once, or one bug could use up all retries.
            ctx.plan.events.append(Event("PodFailed", str(termination), is_warning=True))
        elif outcome := _count_termination(ctx, termination):
            if outcome.reason != Reason.BACK_OFF:
                return outcome
            ctx.backing_off = ctx.backing_off or outcome
            continue
        ctx.plan.delete(pod)
    return None


def _count_termination(ctx: EpochContext, termination: Termination) -> Outcome | None:
    """Counts a crash toward `backoffLimit`. Returns None if the pod is to be replaced now."""
    status, limit = ctx.plan.status, ctx.spec.backoff_limit
    if termination.cause is Cause.DISRUPTED:
        ctx.plan.events.append(Event("PodLost", str(termination)))
        return None
    if status.failures >= limit:
        status.failures += 1
        return Outcome(Reason.BACKOFF_LIMIT_EXCEEDED, str(termination))
    backoff = _BACKOFF_SECONDS[min(status.failures, len(_BACKOFF_SECONDS) - 1)]
    retry_time = termination.time + timedelta(seconds=backoff)
    if backoff and ctx.now < retry_time:
        ctx.requeue_at(retry_time)
        return Outcome(Reason.BACK_OFF, f"trying again {backoff} s after {termination}")
    status.failures += 1
    ctx.epoch.counted_attempts = ctx.epoch.attempt
    ctx.plan.events.append(Event("PodFailed", str(termination), is_warning=True))
    return None
