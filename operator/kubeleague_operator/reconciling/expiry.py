"""Deletes a resource of any kind `ttlSecondsAfterFinished` after it has ended."""

import math
from datetime import datetime

from kubeleague.spec.resources.status import RunStatus, Status
from kubeleague_operator.api import Api
from kubeleague_operator.reconciling.conditions import EDIT_REFUSED, outcome_of
from kubeleague_operator.resources import Json, Key


def seconds_to_live(body: Json, status: Status, now: datetime) -> float:
    """Reads the raw spec, because a resource that was invalid from the start also expires."""
    # While an edit is unprocessed or refused, it is not clear what the user wants.
    is_observed = status.observed_generation == body["metadata"]["generation"]
    if not is_observed or outcome_of(status, EDIT_REFUSED) or _awaits_code_fix(body, status):
        return math.inf
    ttl: int | None = body["spec"].get("ttlSecondsAfterFinished")
    outcome = next((c for c in status.conditions if c.type in ("Complete", "Failed")), None)
    if ttl is None or outcome is None:
        return math.inf
    age = now - datetime.fromisoformat(outcome.last_transition_time)
    return max(0, ttl - age.total_seconds())


def _awaits_code_fix(body: Json, status: Status) -> bool:
    """Whether a trained League has failed, possibly because its ConfigMap was edited. Each epoch
    reads the files again, and nothing records which files the earlier epochs trained with."""
    if body["kind"] != "League" or not isinstance(status, RunStatus) or status.epoch is None:
        return False
    may_have_new_code = status.epoch.number > 1 and "configMap" in body["spec"].get("code", {})
    return status.phase == "Failed" and status.steps > 0 and may_have_new_code


async def expire(api: Api, key: Key, body: Json, status: Status, now: datetime) -> float:
    """Deletes the resource if it has expired. Returns the seconds that it has left."""
    if not (left := seconds_to_live(body, status, now)):
        # The precondition protects a resource that was edited during this reconcile.
        unchanged = {"resourceVersion": body["metadata"]["resourceVersion"]}
        await api.delete(key, {"preconditions": unchanged})
    return left
