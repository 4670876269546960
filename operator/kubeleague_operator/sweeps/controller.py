"""One pass over a Sweep."""

from datetime import UTC, datetime

from kubeleague.spec.crds.definitions import SPECS
from kubeleague.spec.resources.sweep_results import SweepStatus
from kubeleague_operator import metrics
from kubeleague_operator.api import Api, ApiError
from kubeleague_operator.children.owner import Owner, owner_label
from kubeleague_operator.reconciling.expiry import expire
from kubeleague_operator.reconciling.publishing import publish
from kubeleague_operator.reconciling.state import Change
from kubeleague_operator.reconciling.verdict import Reason, Verdict, has_ended, record
from kubeleague_operator.resources import Json, Key
from kubeleague_operator.sweeps.reconcile import Seen, config_maps_of, reconcile_sweep
from kubeleague_operator.workqueue import RESYNC_SECONDS, Requeue

# A name may still be held by the child of an earlier Sweep, which is about to go.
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
        for change in plan.changes:
            await _change(api, owner, change)
        for child in plan.creates:
            await api.create(child)
        for change in plan.resizes:  # Last, since not every claim can grow.
            await _change(api, owner, change)
    except ApiError as error:
        record(Verdict(Reason.REQUEST_FAILED, str(error)), plan.status, now)
        failed = True
    await publish(api, owner, before, plan.status, [])
    metrics.PHASES[key] = plan.status.phase
    pause = _SECONDS_AFTER_CREATING if plan.creates or plan.waits else RESYNC_SECONDS
    return Requeue(min(pause, await expire(api, key, body, plan.status, now)), failed)


async def _observe(api: Api, owner: Owner, body: Json, status: SweepStatus) -> Seen:
    namespace, selector = owner.namespace, owner.selector()
    children = [child for kind in SPECS for child in await api.list(kind, namespace, selector)]
    claims = await api.list("PersistentVolumeClaim", namespace, selector)
    if not has_ended(status) or status.observed_generation != body["metadata"]["generation"]:
        claims += await api.list("PersistentVolumeClaim", namespace, owner_label("League"))
    found = [await api.get(owner.key("ConfigMap", name)) for name in config_maps_of(body)]
    return Seen(children, claims, {own["metadata"]["name"]: own for own in found if own})


async def _change(api: Api, owner: Owner, change: Change) -> None:
    metadata = change.child["metadata"]
    key = owner.key("PersistentVolumeClaim", metadata["name"])
    await api.set_field(key, metadata["uid"], change.pointer, change.value)
