"""One pass over a run: look, let `reconcile` decide, act, then write status and Events."""

import logging
import secrets
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import aiohttp

from kubeleague.spec.sections.placement import RunSpec
from kubeleague.spec.wire.addresses import READS_LABEL_PREFIX
from kubeleague.spec.wire.code import Code
from kubeleague_operator import coordinator, metrics
from kubeleague_operator.api import Api, ApiError
from kubeleague_operator.children.live_pod import LivePod
from kubeleague_operator.children.pods import PodDefaults
from kubeleague_operator.children.token import token_in
from kubeleague_operator.digest import digest_of
from kubeleague_operator.reconciling.edits import live_edit, settings_of
from kubeleague_operator.reconciling.expiry import expire
from kubeleague_operator.reconciling.publishing import publish
from kubeleague_operator.reconciling.reconcile import (
    after_failed_request,
    coordinator_to_ask,
    reconcile,
)
from kubeleague_operator.reconciling.state import LiveRun, Observation, Plan
from kubeleague_operator.reconciling.verdict import is_at_rest
from kubeleague_operator.resources import Key
from kubeleague_operator.workqueue import Requeue

# With 0 it would leave the API server at once, and hide a volume that is still held.
_WITHOUT_WAITING = {"gracePeriodSeconds": 1}

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunController:
    """Reads from the API server and keeps no cache, so a pass sees what the last one did."""

    api: Api
    http: aiohttp.ClientSession
    defaults: PodDefaults

    async def sync(self, key: Key) -> Requeue | None:
        body = await self.api.get(key)
        if body is None or "deletionTimestamp" in body["metadata"]:
            metrics.PHASES.pop(key, None)
            return None  # The garbage collector removes its children.
        run = LiveRun.of(body)
        try:
            plan = reconcile(run, await self._observe(run), self.defaults, datetime.now(UTC))
            for name in plan.deletes:
                options = _WITHOUT_WAITING if name in plan.kills else None
                await self.api.delete(run.owner.key("Pod", name), options)
        except ApiError as error:
            # The plan's status would count a failed pod that is still there to be counted again.
            plan, errors = Plan(run.status), [error]
        else:
            errors = await self._change_and_create(run, plan)
        if errors:
            _log.warning("%s: %s", key, errors[0])
            plan = after_failed_request(run, plan, str(errors[0]), datetime.now(UTC))
        await publish(self.api, run.owner, run.status, plan.status, plan.events)
        metrics.PHASES[key] = plan.status.phase
        if not errors:  # The request that failed may be the one that retains the claim.
            plan.look_again_in(await expire(self.api, key, body, plan.status, datetime.now(UTC)))
        return Requeue(plan.next_pass_seconds, failed=bool(errors))

    async def _observe(self, run: LiveRun) -> Observation:
        owner, spec = run.owner, run.accepted
        if run.status.epoch is None and not run.suspend:
            # It has no children yet, and this pass makes none.
            return Observation([], service=None, secret=None, claim=None, token="")
        bodies = await self.api.list_pods(owner.namespace, owner.selector())
        secret = await self.api.get(owner.key("Secret", owner.secret_name))
        seen = Observation(
            pods=[LivePod(body) for body in bodies],
            service=await self.api.get(owner.key("Service", owner.service_name)),
            secret=secret,
            claim=await self.api.get(owner.key("PersistentVolumeClaim", owner.claim_name)),
            lacks_network_policy=self.defaults.network_policies
            and not await self.api.get(owner.key("NetworkPolicy", owner.service_name)),
            token=token_in(secret) if secret and owner.owns(secret) else secrets.token_hex(32),
        )
        if spec and spec.store.volume and (name := spec.store.volume.claim_name):
            claim = await self.api.get(owner.key("PersistentVolumeClaim", name))
            seen = replace(seen, users_claim=claim)
        if is_at_rest(run.status) and owner.kind == "League":
            guests = await self.api.list_pods(owner.namespace, READS_LABEL_PREFIX + owner.name)
            seen = replace(seen, guests=[LivePod(body) for body in guests])
        return await self._ask_coordinator(run, spec, seen) if spec else seen

    async def _ask_coordinator(self, run: LiveRun, spec: RunSpec, seen: Observation) -> Observation:
        pod, settings = coordinator_to_ask(run, seen.pods), settings_of(spec)
        # A coordinator that is ready has its code, and keeps it for the epoch.
        if spec.code.config_map and (run.status.phase == "Failed" or (pod and not pod.is_ready)):
            config_map = await self.api.get(run.owner.key("ConfigMap", spec.code.config_map))
            if config_map is None:
                return replace(seen, report=coordinator.NoProgress.NO_CODE)
            settings.code = Code.model_validate(config_map)
            seen = replace(seen, code=digest_of(settings.code.model_dump(mode="json")))
        if pod is None or pod.ip is None:
            return seen
        edit = settings_of(edited) if (edited := live_edit(run)) else None
        report = await coordinator.ask(self.http, pod.ip, seen.token, settings, edit)
        return replace(seen, report=report)

    async def _change_and_create(self, run: LiveRun, plan: Plan) -> list[ApiError]:
        """A refused change, such as a claim that cannot grow, holds up nothing else."""
        errors = []
        for change in plan.changes:
            kind, metadata = change.child["kind"], change.child["metadata"]
            key, uid = run.owner.key(kind, metadata["name"]), metadata["uid"]
            try:
                await self.api.set_field(key, uid, change.pointer, change.value)
            except ApiError as error:
                errors.append(error)
        try:
            for child in plan.creates:
                await self.api.create(child)
        except ApiError as error:
            errors.insert(0, error)
        return errors
