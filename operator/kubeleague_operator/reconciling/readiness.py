"""Checks whether all pods of a run are ready, and if not, says why."""

from datetime import timedelta

from kubeleague.spec.wire.pods import API_PORT
from kubeleague.spec.wire.progress import Progress
from kubeleague_operator.children.observed_pod import ObservedPod
from kubeleague_operator.coordinator import NoProgress, StoreOutage
from kubeleague_operator.reconciling.conditions import Outcome, Reason, last_outcome
from kubeleague_operator.reconciling.context import EpochContext
from kubeleague_operator.reconciling.edits import refusal

_STARTUP_TIMEOUT = timedelta(seconds=60)
_IMAGE_ERRORS = ("ErrImagePull", "ErrImageNeverPull", "ImagePullBackOff", "InvalidImageName")
_CONTAINER_ERRORS = ("CreateContainerConfigError", "CreateContainerError")


def check_readiness(ctx: EpochContext) -> Outcome:
    kept = [pod for pod in ctx.pods if pod.is_active and pod.name not in ctx.plan.deletes]
    ready = {(pod.role, pod.index) for pod in kept if pod.is_ready}
    # A run that has an actor does not wait for others that are behind a scheduling gate.
    has_actor = any(role == "actor" for role, _ in ready)
    gated = {
        (p.role, p.index) for p in kept if has_actor and p.role == "actor" and p.scheduling_gates
    }
    needed = [key for key in ctx.slots if key not in gated]
    awaited = [role for role, index in needed if (role, index) not in ready]
    has_progress = isinstance(ctx.observed.report, Progress)
    if has_progress and "learner" not in awaited:
        ctx.plan.status.phase = "Running"

    if isinstance(ctx.observed.report, StoreOutage):
        return Outcome(Reason.STORE_UNAVAILABLE, ctx.observed.report.cause)
    if ctx.backing_off:
        return ctx.backing_off
    by_slot = {(pod.role, pod.index): pod for pod in kept}
    for key in needed:
        if key in by_slot and (problem := _pod_problem(ctx, by_slot[key])):
            return problem
    if not has_progress:
        return _explain_no_progress(ctx)
    if awaited:
        return Outcome(Reason.STARTING, f"waiting for {awaited[0]} pods")
    if message := refusal(ctx.run, ctx.epoch):
        return Outcome(Reason.EDIT_REFUSED, message)
    reason = Reason.TRAINING if ctx.owner.kind == "League" else Reason.PLAYING
    if gated:
        return Outcome(reason, f"actor pods that still wait to be admitted: {len(gated)}")
    return Outcome(reason, "all pods are ready")


def _pod_problem(ctx: EpochContext, pod: ObservedPod) -> Outcome | None:
    prefix = f"pod {pod.name}: "
    if gates := pod.scheduling_gates:
        queue = f" by the queue {ctx.spec.queue}" if ctx.spec.queue else ""
        return Outcome(Reason.QUEUED, f"{prefix}waiting to be admitted{queue}: {', '.join(gates)}")
    if pod.scheduling_problem:
        return Outcome(Reason.UNSCHEDULABLE, prefix + pod.scheduling_problem)
    reason, message = pod.waiting
    if reason in _CONTAINER_ERRORS:
        return Outcome(Reason.CONTAINER_NOT_CREATED, prefix + message)
    if reason not in _IMAGE_ERRORS:
        return None
    # The kubelet alternates between the error and its backoff, so the first message is kept.
    last = last_outcome(ctx.run.status)
    if last and last.reason == Reason.IMAGE_PULL_FAILED and last.message.startswith(prefix):
        return last
    return Outcome(Reason.IMAGE_PULL_FAILED, prefix + message)


def _explain_no_progress(ctx: EpochContext) -> Outcome:
    if ctx.observed.report is NoProgress.NO_CODE:
        message = f"spec.code.configMap: there is no ConfigMap {ctx.spec.code.config_map!r}"
        return Outcome(Reason.CONFIG_MAP_MISSING, message)
    since = ctx.coordinator.running_since if ctx.coordinator else None
    is_overdue = since and ctx.now - since > _STARTUP_TIMEOUT
    if is_overdue and ctx.observed.report is NoProgress.UNREACHABLE:
        message = f"the operator gets no progress from the coordinator's port {API_PORT}"
        return Outcome(Reason.COORDINATOR_UNREACHABLE, message)
    return Outcome(Reason.STARTING, "waiting for the coordinator")
