"""One pass over a Sweep."""

from datetime import UTC, datetime

from kubeleague.spec.crd import SPECS
from kubeleague.spec.sweep_results import SweepStatus
from kubeleague_operator import metrics
from kubeleague_operator.api import Api, ApiError
from kubeleague_operator.children.owner import Owner
from kubeleague_operator.reconciling.expiry import expire
from kubeleague_operator.reconciling.publishing import publish
from kubeleague_operator.reconciling.verdict import Reason, Verdict, record
from kubeleague_operator.resources import Key
from kubeleague_operator.sweeps.reconcile import reconcile_sweep
from kubeleague_operator.workqueue import RESYNC_SECONDS, Requeue

# A name may still be held by the child of an earlier Sweep, which is about to go.
_SECONDS_AFTER_CREATING = 5


async def sync_sweep(api: Api, key: Key) -> Requeue | None:
    body = await api.get(key)
    if body is None or "deletionTimestamp" in body["metadata"]:
        metrics.PHASES.pop(key, None)
        return None
    owner, now, failed = Owner.of(body), datetime.now(UTC), False
    children = [c for kind in SPECS for c in await api.list(kind, key.namespace, owner.selector())]
    plan = reconcile_sweep(body, children, now)
    try:
        for child in plan.deletes:
            await api.delete(owner.key(child["kind"], child["metadata"]["name"]))
        for child in plan.creates:
            await api.create(child)
    except ApiError as error:
        record(Verdict(Reason.REQUEST_FAILED, str(error)), plan.status, now)
        failed = True
    await publish(api, owner, SweepStatus.model_validate(body.get("status", {})), plan.status, [])
    metrics.PHASES[key] = plan.status.phase
    pause = _SECONDS_AFTER_CREATING if plan.creates else RESYNC_SECONDS
    return Requeue(min(pause, await expire(api, key, body, plan.status, now)), failed)
