"""Runs a reader pod, which serves a finished or suspended run's store while a client needs it."""

from datetime import datetime

from kubeleague.spec.sections.placement import ResourcesSpec, RunSpec
from kubeleague_operator.children.observed_pod import Cause
from kubeleague_operator.children.pods import PodSlot, build_pod
from kubeleague_operator.children.service import build_service
from kubeleague_operator.events import Event
from kubeleague_operator.reconciling.context import ReconcileContext
from kubeleague_operator.reconciling.dependencies import ensure_service

_RESTART_DELAY_SECONDS = 30


def reconcile_reader(ctx: ReconcileContext, spec: RunSpec) -> None:
    run, observed, now, plan = ctx.run, ctx.observed, ctx.now, ctx.plan
    owner, epoch = run.owner, plan.status.epoch
    assert epoch is not None
    if lease := _seconds_left(run.read_until, now):
        plan.requeue_after(lease)
    is_needed = lease or any(guest.is_active for guest in observed.consumer_pods)
    readers = [pod for pod in run.pods_of_epoch(observed.pods) if pod.role == "reader"]
    for pod in readers:
        if not is_needed:
            plan.delete(pod)
        elif termination := pod.termination:
            pause = 0 if termination.cause is Cause.DISRUPTED else _RESTART_DELAY_SECONDS
            if (left := pause - (now - termination.time).total_seconds()) > 0:
                plan.requeue_after(left)
            elif not pod.is_deleted:
                reason = "PodFailed" if pause else "PodLost"
                plan.events.append(Event(reason, str(termination), is_warning=bool(pause)))
                plan.delete(pod)
    if is_needed and observed.service and owner.owns(observed.service):
        ensure_service(plan, build_service(owner, "reader", epoch.number), observed.service)
        if not readers:
            # The coordinator's podTemplate may be what gives access to the store.
            section = spec.coordinator.model_copy(update={"resources": ResourcesSpec()})
            slot = PodSlot("reader", 0, section, store=spec.store)
            plan.creates.append(build_pod(owner, slot, epoch, ctx.defaults))


def _seconds_left(until: str | None, now: datetime) -> float:
    try:
        return max(0, (datetime.fromisoformat(until or "") - now).total_seconds())
    except (ValueError, TypeError):  # The annotation is missing, malformed or without a time zone.
        return 0
