"""Writes a reconcile's status and Events to the API server."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime

from kubeleague.spec.resources.status import Status
from kubeleague_operator.api import Api, ApiError
from kubeleague_operator.children.owner import Owner
from kubeleague_operator.events import Event, build_event
from kubeleague_operator.reconciling.conditions import transition_events

_log = logging.getLogger(__name__)


async def write_status(
    api: Api, owner: Owner, before: Status, after: Status, events: Sequence[Event]
) -> None:
    key = owner.key(owner.kind, owner.name)
    status = after.model_dump(mode="json", exclude_none=True)
    if status != before.model_dump(mode="json", exclude_none=True):
        await api.set_field(key, owner.uid, "/status", status)
    for event in (*events, *transition_events(before, after)):
        _log.info("%s: %s: %s", key, event.reason, event.message)
        try:
            await api.create(build_event(owner, event, datetime.now(UTC)))
        except ApiError as error:
            _log.warning("%s: an Event was dropped: %s", key, error)
