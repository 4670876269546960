"""Keeps one pod in each slot of the epoch."""

from kubeleague_operator.children.pods import build_pod
from kubeleague_operator.events import Event
from kubeleague_operator.reconciling.state import Pass
from kubeleague_operator.reconciling.verdict import Reason, Verdict

PODS_CREATED = "PodsCreated"
_MOST_NAMES_LISTED = 5


def remove_unwanted_pods(this: Pass) -> None:
    """Those beyond `replicas`, those with outdated resources, and the older of two in a slot."""
    filled = set()
    for pod in sorted(this.pods, key=lambda pod: (pod.index, pod.attempt), reverse=True):
        if pod.role == "coordinator" or pod.is_deleted:
            continue
        place = (pod.role, pod.index)
        slot = this.slots.get(place)
        if slot is None or place in filled or pod.digest != slot.digest:
            this.plan.delete(pod)
        filled.add(place)


def wait_for_old_coordinator(this: Pass) -> Verdict | None:
    """It may still be saving. It may also be that of an earlier League of this name."""
    if this.coordinator is None:
        for pod in this.seen.pods:
            if pod.role == "coordinator" and pod.may_be_running(this.now):
                this.look_again_at(pod.given_up_at)
                return Verdict(Reason.STARTING, f"waiting for pod {pod.name} to stop")
    return None


def fill_slots(this: Pass) -> None:
    # A learner that is shutting down keeps its slot, since its successor needs its last save.
    filled = set()
    for pod in this.pods:
        is_kept = not pod.is_deleted and pod.name not in this.plan.deletes
        if is_kept or (pod.role == "learner" and pod.may_be_running(this.now)):
            filled.add((pod.role, pod.index))
            this.look_again_at(pod.given_up_at)
    vacant = [slot for place, slot in this.slots.items() if place not in filled]
    if not vacant:
        return
    pods = [build_pod(this.owner, slot, this.epoch, this.defaults) for slot in vacant]
    this.plan.creates += pods
    this.epoch.attempt += 1
    listed = ", ".join(pod["metadata"]["name"] for pod in pods[:_MOST_NAMES_LISTED])
    more = f" and {len(pods) - _MOST_NAMES_LISTED} more" if len(pods) > _MOST_NAMES_LISTED else ""
    this.plan.events.append(Event(PODS_CREATED, f"created {listed}{more}"))
