"""The I/O of a run's reconcile: observe, call `reconcile`, apply its plan, write the status."""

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
from kubeleague_operator.children.observed_pod import ObservedPod
from kubeleague_operator.children.pods import PodDefaults
from kubeleague_operator.children.token import decode_token
from kubeleague_operator.digest import digest_of
from kubeleague_operator.reconciling.conditions import is_stopped
from kubeleague_operator.reconciling.context import ObservedState, Plan, Run
from kubeleague_operator.reconciling.edits import live_edit, settings_of
from kubeleague_operator.reconciling.expiry import expire
from kubeleague_operator.reconciling.reconcile import (
    after_failed_request,
    coordinator_to_poll,
    reconcile,
)
from kubeleague_operator.reconciling.status_writer import write_status
from kubeleague_operator.resources import Key
from kubeleague_operator.workqueue import Requeue

# With 0 the pod would leave the API server at once, although it may still hold its volume.
_FORCE_DELETE = {"gracePeriodSeconds": 1}

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunController:
    """The controller of Leagues and Tournaments. It has no cache, so it sees its own writes."""

    api: Api
    http: aiohttp.ClientSession
    defaults: PodDefaults

    async def sync(self, key: Key) -> Requeue | None:
        body = await self.api.get(key)
        if body is None or "deletionTimestamp" in body["metadata"]:
            metrics.PHASES.pop(key, None)
            return None  # The garbage collector removes its children.
        run = Run.of(body)
        try:
            plan = reconcile(run, await self._observe(run), self.defaults, datetime.now(UTC))
            for name in plan.deletes:
                options = _FORCE_DELETE if name in plan.force_deletes else None
                await self.api.delete(run.owner.key("Pod", name), options)
        except ApiError as error:
            # Drop the plan: a failed pod that was not deleted would be counted twice.
            plan, errors = Plan(run.status), [error]
        else:
            errors = await self._patch_and_create(run, plan)
        if errors:
            _log.warning("%s: %s", key, errors[0])
            plan = after_failed_request(run, plan, str(errors[0]), datetime.now(UTC))
        await write_status(self.api, run.owner, run.status, plan.status, plan.events)
        metrics.PHASES[key] = plan.status.phase
        if not errors:  # The request that failed may be the one that retains the claim.
            plan.requeue_after(await expire(self.api, key, body, plan.status, datetime.now(UTC)))
        return Requeue(plan.requeue_seconds, failed=bool(errors))

    async def _observe(self, run: Run) -> ObservedState:
        owner, spec = run.owner, run.accepted
        if run.status.epoch is None and not run.suspend:
            # The run has no children yet, and this reconcile creates none.
            return ObservedState([], service=None, secret=None, claim=None, token="")
        bodies = await self.api.list_pods(owner.namespace, owner.selector())
        secret = await self.api.get(owner.key("Secret", owner.secret_name))
        observed = ObservedState(
            pods=[ObservedPod(body) for body in bodies],
            service=await self.api.get(owner.key("Service", owner.service_name)),
            secret=secret,
            claim=await self.api.get(owner.key("PersistentVolumeClaim", owner.claim_name)),
            lacks_network_policy=self.defaults.network_policies
            and not await self.api.get(owner.key("NetworkPolicy", owner.service_name)),
            token=decode_token(secret) if secret and owner.owns(secret) else secrets.token_hex(32),
        )
        if spec and spec.store.volume and (name := spec.store.volume.claim_name):
            claim = await self.api.get(owner.key("PersistentVolumeClaim", name))
            observed = replace(observed, user_claim=claim)
        if is_stopped(run.status) and owner.kind == "League":
            bodies = await self.api.list_pods(owner.namespace, READS_LABEL_PREFIX + owner.name)
            observed = replace(observed, consumer_pods=[ObservedPod(body) for body in bodies])
        return await self._poll_coordinator(run, spec, observed) if spec else observed

    async def _poll_coordinator(
        self, run: Run, spec: RunSpec, observed: ObservedState
    ) -> ObservedState:
        pod, settings = coordinator_to_poll(run, observed.pods), settings_of(spec)
        # A coordinator that is ready has its code, and keeps it for the epoch.
        if spec.code.config_map and (run.status.phase == "Failed" or (pod and not pod.is_ready)):
            config_map = await self.api.get(run.owner.key("ConfigMap", spec.code.config_map))
            if config_map is None:
                return replace(observed, report=coordinator.NoProgress.NO_CODE)
            settings.code = Code.model_validate(config_map)
            observed = replace(observed, code=digest_of(settings.code.model_dump(mode="json")))
        if pod is None or pod.ip is None:
            return observed
        edit = settings_of(edited) if (edited := live_edit(run)) else None
        report = await coordinator.poll(self.http, pod.ip, observed.token, settings, edit)
        return replace(observed, report=report)

    async def _patch_and_create(self, run: Run, plan: Plan) -> list[ApiError]:
        """A refused patch, such as of a claim that cannot grow, does not block other requests."""
        errors = []
        for patch in plan.patches:
            kind, metadata = patch.child["kind"], patch.child["metadata"]
            key, uid = run.owner.key(kind, metadata["name"]), metadata["uid"]
            try:
                await self.api.set_field(key, uid, patch.pointer, patch.value)
            except ApiError as error:
                errors.append(error)
        try:
            for child in plan.creates:
                await self.api.create(child)
        except ApiError as error:
            errors.insert(0, error)
        return errors
