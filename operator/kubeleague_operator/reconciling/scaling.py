"""Keeps one pod in each slot of the epoch."""

from kubeleague_operator.children.pods import build_pod
from kubeleague_operator.events import Event
from kubeleague_operator.reconciling.conditions import Outcome, Reason
from kubeleague_operator.reconciling.context import EpochContext

PODS_CREATED = "PodsCreated"
_MAX_NAMES = 5


def remove_unwanted_pods(ctx: EpochContext) -> None:
    """Deletes workers that are beyond `replicas`, outdated, or the older of two in a slot."""
    filled = set()
    for pod in sorted(ctx.pods, key=lambda pod: (pod.index, pod.attempt), reverse=True):
        if pod.role == "coordinator" or pod.is_deleted:
            continue
        key = (pod.role, pod.index)
        slot = ctx.slots.get(key)
        if slot is None or key in filled or pod.digest != slot.digest:
            ctx.plan.delete(pod)
        filled.add(key)


def wait_for_old_coordinator(ctx: EpochContext) -> Outcome | None:
    """An old coordinator may still be saving. It may belong to an earlier League of this name."""
    if ctx.coordinator is None:
        for pod in ctx.observed.pods:
            if pod.role == "coordinator" and pod.may_be_running(ctx.now):
                ctx.requeue_at(pod.stuck_at)
                return Outcome(Reason.STARTING, f"waiting for pod {pod.name} to stop")
    return None


def fill_slots(ctx: EpochContext) -> None:
    # A learner that is shutting down keeps its slot: its successor needs its last checkpoint.
    filled = set()
    for pod in ctx.pods:
        is_kept = not pod.is_deleted and pod.name not in ctx.plan.deletes
        is_saving = pod.role == "learner" and pod.may_be_running(ctx.now)
        if is_kept or is_saving or pod.holds_its_place_in_a_pod_group:
            filled.add((pod.role, pod.index))
            ctx.requeue_at(pod.stuck_at)
    vacant = [slot for key, slot in ctx.slots.items() if key not in filled]
    if ctx.coordinator is None or ctx.coordinator.scheduling_gates:
        # Further actors would hold quota that the pod group is waiting for.
        vacant = [slot for slot in vacant if not slot.queueing or slot.queueing.group_size]
    if not vacant:
        return
    pods = [build_pod(ctx.owner, slot, ctx.epoch, ctx.defaults) for slot in vacant]
    ctx.plan.creates += pods
    ctx.epoch.attempt += 1
    listed = ", ".join(pod["metadata"]["name"] for pod in pods[:_MAX_NAMES])
    more = f" and {len(pods) - _MAX_NAMES} more" if len(pods) > _MAX_NAMES else ""
    ctx.plan.events.append(Event(PODS_CREATED, f"created {listed}{more}"))
