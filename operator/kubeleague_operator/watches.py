"""Turns the API server's changes into keys for the work queue, with kopf.

Only `on.event` handlers are used: the other kinds put finalizers or annotations on objects.
"""

from collections.abc import Callable
from typing import Any

import kopf

from kubeleague.spec.base import GROUP, VERSION
from kubeleague.spec.crd import PLURAL
from kubeleague_operator.children.owner import LEAGUE_LABEL
from kubeleague_operator.resources import Key


async def watch(enqueue: Callable[[Key], None], namespace: str | None, health_port: int) -> None:
    """Returns when the process is told to stop."""
    registry = kopf.OperatorRegistry()
    kopf.on.login(registry=registry)(kopf.login_via_client)

    @kopf.on.event(GROUP, VERSION, PLURAL, registry=registry)
    async def league_changed(event: kopf.RawEvent, body: kopf.Body, **_: Any) -> None:
        # Were its own status write to start a pass, a training League would never rest.
        is_seen = body.status.get("observedGeneration") == body.meta["generation"]
        if not (event["type"] == "MODIFIED" and is_seen):
            enqueue(Key(body.meta["namespace"], body.meta["name"]))

    @kopf.on.event("v1", "pods", registry=registry)
    async def pod_changed(body: kopf.Body, **_: Any) -> None:
        if league := body.meta.labels.get(LEAGUE_LABEL):
            enqueue(Key(body.meta["namespace"], league))

    await kopf.operator(
        registry=registry,
        settings=_settings(),
        standalone=True,
        clusterwide=namespace is None,
        namespaces=[namespace] if namespace else [],
        liveness_endpoint=f"http://0.0.0.0:{health_port}/healthz",
    )


def _settings() -> kopf.OperatorSettings:
    settings = kopf.OperatorSettings()
    settings.posting.enabled = False
    settings.scanning.disabled = True  # It needs the right to watch namespaces and CRDs.
    settings.networking.connect_timeout = 10
    settings.networking.request_timeout = 60
    settings.watching.connect_timeout = 10
    settings.watching.server_timeout = 300
    settings.watching.client_timeout = 330
    settings.watching.chunk_size = 500
    settings.watching.label_selectors["v1", "pods"] = LEAGUE_LABEL
    return settings
