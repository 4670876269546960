"""The I/O of a Sweep's reconcile: observe, call `reconcile_sweep`, apply its plan."""

from datetime import UTC, datetime

from kubeleague.spec.crds.definitions import SPECS
from kubeleague.spec.resources.sweep_results import SweepStatus
from kubeleague_operator import metrics
from kubeleague_operator.api import Api, ApiError
from kubeleague_operator.children.owner import Owner, owner_label
from kubeleague_operator.reconciling.conditions import Outcome, Reason, is_finished, set_conditions
from kubeleague_operator.reconciling.context import Patch
from kubeleague_operator.reconciling.expiry import expire
from kubeleague_operator.reconciling.status_writer import write_status
from kubeleague_operator.resources import Json, Key
from kubeleague_operator.sweeps.reconcile import ObservedSweep, config_maps_of, reconcile_sweep
from kubeleague_operator.workqueue import RESYNC_SECONDS, Requeue

# A name may still be held by the child of an earlier Sweep, which is being deleted.
_SECONDS_AFTER_CREATING = 5


async def sync_sweep(api: Api, key: Key) -> Requeue | None:
    body = await api.get(key)
    if body is None or "deletionTimestamp" in body["metadata"]:
        metrics.PHASES.pop(key, None)
        return None
    owner, now, failed = Owner.of(body), datetime.now(UTC), False
    before = SweepStatus.model_validate(body.get("status", {}))
    plan = reconcile_sweep(body, await _observe(api, owner, body, before), now)
    try:
        for child in plan.deletes:
            await api.delete(owner.key(child["kind"], child["metadata"]["name"]))
        for patch in plan.patches:
            await _patch(api, owner, patch)
        for child in plan.creates:
            await api.create(child)
        for patch in plan.resizes:  # Resizes come last, since not every claim can grow.
            await _patch(api, owner, patch)
    except ApiError as error:
        set_conditions(Outcome(Reason.REQUEST_FAILED, str(error)), plan.status, now)
        failed = True
    await write_status(api, owner, before, plan.status, [])
    metrics.PHASES[key] = plan.status.phase
    pause = _SECONDS_AFTER_CREATING if plan.creates or plan.waits else RESYNC_SECONDS
    return Requeue(min(pause, await expire(api, key, body, plan.status, now)), failed)


async def _observe(api: Api, owner: Owner, body: Json, status: SweepStatus) -> ObservedSweep:
    namespace, selector = owner.namespace, owner.selector()
    children = [child for kind in SPECS for child in await api.list(kind, namespace, selector)]
    claims = await api.list("PersistentVolumeClaim", namespace, selector)
    if not is_finished(status) or status.observed_generation != body["metadata"]["generation"]:
        claims += await api.list("PersistentVolumeClaim", namespace, owner_label("League"))
    config_maps = [await api.get(owner.key("ConfigMap", name)) for name in config_maps_of(body)]
    return ObservedSweep(children, claims, {c["metadata"]["name"]: c for c in config_maps if c})


async def _patch(api: Api, owner: Owner, patch: Patch) -> None:
    metadata = patch.child["metadata"]
    key = owner.key("PersistentVolumeClaim", metadata["name"])
    await api.set_field(key, metadata["uid"], patch.pointer, patch.value)
