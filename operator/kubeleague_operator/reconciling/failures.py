"""What follows when a pod ends: a new pod, a new epoch, a wait, or the run's failure."""

from dataclasses import replace
from datetime import timedelta

from kubeleague.spec.resources.status import RunStatus
from kubeleague.spec.wire.progress import Progress
from kubeleague_operator.children.live_pod import Cause, Ending, LivePod
from kubeleague_operator.coordinator import NoProgress, Report
from kubeleague_operator.events import Event
from kubeleague_operator.reconciling.epochs import start_epoch
from kubeleague_operator.reconciling.state import Pass
from kubeleague_operator.reconciling.verdict import Reason, Verdict

# By the number of earlier failures.
_BACKOFF_SECONDS = (0, 10, 20, 40, 80, 160, 300)


def with_the_lost_marked(pods: list[LivePod], report: Report, status: RunStatus) -> list[LivePod]:
    """A frozen pod, or one on a node that is gone, shows as running for minutes."""
    lost = set(report.lost_pods if isinstance(report, Progress) else ())
    if report is NoProgress.UNREACHABLE and status.phase == "Running":
        # It takes a second witness, since it may be the operator that is cut off.
        is_missed = any(pod.has_lost_its_coordinator for pod in pods)
        lost = {p.name for p in pods if p.role == "coordinator" and (is_missed or not p.is_ready)}
    return [replace(pod, is_lost=pod.name in lost) for pod in pods]


def fail_on_bad_input(this: Pass) -> Verdict | None:
    for pod in sorted(this.pods, key=lambda pod: pod.role != "coordinator"):
        is_wanted = pod.name not in this.plan.deletes
        if is_wanted and (ending := pod.ending) and ending.cause is Cause.BAD_INPUT:
            return Verdict(Reason.BAD_INPUT, ending.message or ending.summary)
    return None


def replace_lost_coordinator(this: Pass) -> Verdict | None:
    pod = this.coordinator
    if pod is None and this.epoch.attempt == 0:
        return None  # It is yet to be made.
    if pod is None or pod.is_deleted:
        return start_epoch(this.plan, this.spec, this.defaults, "the coordinator was deleted")
    ending = pod.ending
    if ending is None and this.seen.report is NoProgress.REFUSED:
        summary = f"pod {pod.name} refused the {this.owner.kind}'s token"
        ending = Ending(Cause.CRASHED, pod.running_since or this.now, summary, "")
    if ending is None:
        return None
    if pod.is_lost and ending.cause is Cause.DISRUPTED:
        this.plan.delete(pod)
    return _account_for(this, ending) or start_epoch(
        this.plan, this.spec, this.defaults, ending.summary
    )


def clear_ended_workers(this: Pass) -> Verdict | None:
    """A pod is counted in the pass that deletes it, and so only once. One that an edit has made
    outdated is not counted, or its crash would be blamed on that edit."""
    for pod in this.pods:
        if pod.is_deleted or pod.name in this.plan.deletes or not (ending := pod.ending):
            continue
        if ending.cause is Cause.CRASHED and pod.attempt < this.epoch.counted_attempts:
            # Pods that crash of one cause are one failure, or four would leave no retry.
            this.plan.events.append(Event("PodFailed", str(ending), is_warning=True))
        elif verdict := _account_for(this, ending):
            if verdict.reason != Reason.BACK_OFF:
                return verdict
            this.backing_off = this.backing_off or verdict
            continue
        this.plan.delete(pod)
    return None


def _account_for(this: Pass, ending: Ending) -> Verdict | None:
    """Returns None if the pod is to be replaced now."""
    status, limit = this.plan.status, this.spec.backoff_limit
    if ending.cause is Cause.DISRUPTED:
        this.plan.events.append(Event("PodLost", str(ending)))
        return None
    if status.failures >= limit:
        status.failures += 1
        return Verdict(Reason.BACKOFF_LIMIT_EXCEEDED, str(ending))
    backoff = _BACKOFF_SECONDS[min(status.failures, len(_BACKOFF_SECONDS) - 1)]
    retry_time = ending.time + timedelta(seconds=backoff)
    if backoff and this.now < retry_time:
        this.look_again_at(retry_time)
        return Verdict(Reason.BACK_OFF, f"trying again {backoff} s after {ending}")
    status.failures += 1
    this.epoch.counted_attempts = this.epoch.attempt
    this.plan.events.append(Event("PodFailed", str(ending), is_warning=True))
    return None
