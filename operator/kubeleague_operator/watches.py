"""Turns the API server's changes into keys for the work queue, with kopf.

Only `on.event` handlers are used: the other kinds put finalizers or annotations on objects.
"""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

import kopf

from kubeleague.spec.base import GROUP, VERSION
from kubeleague.spec.wire.addresses import PLURALS, READ_UNTIL_ANNOTATION, READS_LABEL_PREFIX
from kubeleague_operator.api import Api
from kubeleague_operator.children.owner import ROLE_LABEL, owner_label
from kubeleague_operator.resources import Key

_CRD_POLL_SECONDS = 2

_log = logging.getLogger(__name__)


async def wait_for_crds(api: Api) -> None:
    """Waits until the CRDs are installed, because kopf looks for them only once, at start. Until
    this returns, the operator has no health endpoint, so its pod is not ready."""
    logged: set[str] = set()
    while missing := PLURALS.keys() - await api.served_kinds():
        if missing != logged:
            _log.warning("Waiting for the CRDs of %s. Apply crds/.", ", ".join(sorted(missing)))
            logged = missing
        await asyncio.sleep(_CRD_POLL_SECONDS)


async def watch(
    enqueue: Callable[[Key], None], api: Api, namespace: str | None, health_url: str
) -> None:
    """Enqueues resources as they or their pods change, until the process is told to stop."""
    registry = kopf.OperatorRegistry()
    kopf.on.login(registry=registry)(kopf.login_via_client)

    async def on_resource(event: kopf.RawEvent, body: kopf.Body, memo: kopf.Memo, **_: Any) -> None:
        # The operator's own status writes are ignored, or each reconcile would trigger the next.
        is_observed = body.status.get("observedGeneration") == body.meta["generation"]
        lease = body.meta.annotations.get(READ_UNTIL_ANNOTATION)
        if not (event["type"] == "MODIFIED" and is_observed and lease == memo.get("lease")):
            enqueue(Key(body["kind"], body.meta["namespace"], body.meta["name"]))
        sweep, phase = body.meta.labels.get(owner_label("Sweep")), body.status.get("phase")
        if sweep and (event["type"] != "MODIFIED" or phase != memo.get("phase")):
            enqueue(Key("Sweep", body.meta["namespace"], sweep))
        memo.update(lease=lease, phase=phase)

    for plural in PLURALS.values():
        kopf.on.event(GROUP, VERSION, plural, id=plural, registry=registry)(on_resource)

    @kopf.on.event("v1", "pods", registry=registry)
    async def on_pod(body: kopf.Body, **_: Any) -> None:
        api.note_pod(body)
        namespace, labels = body.meta["namespace"], body.meta.labels
        for kind in PLURALS:
            if owner := labels.get(owner_label(kind)):
                enqueue(Key(kind, namespace, owner))
        for label in labels:
            if label.startswith(READS_LABEL_PREFIX):
                enqueue(Key("League", namespace, label.removeprefix(READS_LABEL_PREFIX)))

    await kopf.operator(
        registry=registry,
        settings=_settings(),
        standalone=True,
        clusterwide=namespace is None,
        namespaces=[namespace] if namespace else [],
        liveness_endpoint=health_url,
    )


def _settings() -> kopf.OperatorSettings:
    settings = kopf.OperatorSettings()
    settings.posting.enabled = False
    settings.scanning.disabled = True  # Scanning needs RBAC rules for namespaces and CRDs.
    settings.networking.connect_timeout = 10
    settings.networking.request_timeout = 60
    settings.watching.connect_timeout = 10
    settings.watching.server_timeout = 300
    settings.watching.client_timeout = 330
    settings.watching.chunk_size = 500
    settings.watching.label_selectors["v1", "pods"] = ROLE_LABEL
    return settings
