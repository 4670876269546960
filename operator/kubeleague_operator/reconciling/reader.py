"""Serves the store of a run that has ended or is suspended, for as long as something reads it."""

from datetime import datetime

from kubeleague.spec.sections.placement import ResourcesSpec, RunSpec
from kubeleague_operator.children.live_pod import Cause
from kubeleague_operator.children.pods import Slot, build_pod
from kubeleague_operator.children.service import build_service
from kubeleague_operator.events import Event
from kubeleague_operator.reconciling.state import Context
from kubeleague_operator.reconciling.support import point_service

# Before one that has crashed is replaced.
_PAUSE_SECONDS = 30


def keep_reader(this: Context, spec: RunSpec) -> None:
    run, seen, now, plan = this.run, this.seen, this.now, this.plan
    owner, epoch = run.owner, plan.status.epoch
    assert epoch is not None
    if lease := _seconds_left(run.read_until, now):
        plan.look_again_in(lease)
    is_wanted = lease or any(guest.is_active for guest in seen.guests)
    readers = [pod for pod in run.pods_of_epoch(seen.pods) if pod.role == "reader"]
    for pod in readers:
        if not is_wanted:
            plan.delete(pod)
        elif ending := pod.ending:
            pause = 0 if ending.cause is Cause.DISRUPTED else _PAUSE_SECONDS
            if (left := pause - (now - ending.time).total_seconds()) > 0:
                plan.look_again_in(left)
            elif not pod.is_deleted:
                plan.events.append(
                    Event("PodFailed" if pause else "PodLost", str(ending), bool(pause))
                )
                plan.delete(pod)
    if is_wanted and seen.service and owner.owns(seen.service):
        point_service(plan, build_service(owner, "reader", epoch.number), seen.service)
        if not readers:
            # The coordinator's podTemplate may be what gives access to the store.
            section = spec.coordinator.model_copy(update={"resources": ResourcesSpec()})
            slot = Slot("reader", 0, section, store=spec.store)
            plan.creates.append(build_pod(owner, slot, epoch, this.defaults))


def _seconds_left(until: str | None, now: datetime) -> float:
    try:
        return max(0, (datetime.fromisoformat(until or "") - now).total_seconds())
    except (ValueError, TypeError):  # There is no time, or it has no zone.
        return 0
