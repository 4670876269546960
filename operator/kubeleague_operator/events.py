"""Builds Kubernetes Events."""

from dataclasses import dataclass
from datetime import datetime

from kubeleague_operator.children.owner import Owner
from kubeleague_operator.resources import Json


@dataclass(frozen=True)
class Event:
    """A Kubernetes Event to record on a League, a Tournament or a Sweep."""

    reason: str
    message: str
    is_warning: bool = False


def build_event(owner: Owner, event: Event, now: datetime) -> Json:
    return {
        "apiVersion": "v1",
        "kind": "Event",
        "metadata": {"generateName": f"{owner.name}.", "namespace": owner.namespace},
        "involvedObject": owner.identity | {"namespace": owner.namespace},
        "type": "Warning" if event.is_warning else "Normal",
        "reason": event.reason,
        "message": event.message,
        "source": {"component": "kubeleague-operator"},
        "firstTimestamp": timestamp(now),
        "lastTimestamp": timestamp(now),
        "count": 1,
    }


def timestamp(time: datetime) -> str:
    """Formats a UTC time as Kubernetes does."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ")
