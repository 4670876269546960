"""The labels and annotations with which Kueue admits a run's pods.

The coordinator, the learners and the first actor form one *pod group*, which Kueue admits whole. A
group cannot change its size, so each further actor asks for quota by itself.
"""

from dataclasses import dataclass

from kubeleague.spec.wire.pods import PodRole
from kubeleague_operator.children.owner import Owner
from kubeleague_operator.resources import Json

_PREFIX = "kueue.x-k8s.io/"
POD_GROUP_LABEL = f"{_PREFIX}pod-group-name"


@dataclass(frozen=True)
class Queueing:
    """How one pod asks a LocalQueue for quota."""

    queue: str
    group_size: int | None
    """None for a pod that is outside the group."""


def add_queueing(metadata: Json, owner: Owner, epoch: int, role: PodRole, how: Queueing) -> None:
    metadata["labels"][f"{_PREFIX}queue-name"] = how.queue
    if how.group_size is None:
        return
    # Kueue names its Workload after the group, and an earlier run may have had this one's name.
    metadata["labels"][POD_GROUP_LABEL] = f"{owner.name}-{owner.uid[:8]}-{epoch}"
    metadata["annotations"][f"{_PREFIX}pod-group-total-count"] = str(how.group_size)
    if role == "coordinator":
        # Kueue then frees the quota once all pods have ended, even if the operator is not running.
        metadata["annotations"][f"{_PREFIX}retriable-in-group"] = "false"
