"""Reads a pod's status."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto

from kubeleague.errors import InputError
from kubeleague.spec.wire.pods import CONTAINER, LOST_HEAD_STATUS, STOPPED_STATUS
from kubeleague_operator.children.owner import EPOCH_LABEL, ROLE_LABEL
from kubeleague_operator.children.pods import DIGEST_ANNOTATION
from kubeleague_operator.children.queue import POD_GROUP_LABEL
from kubeleague_operator.resources import Json

# Time for a healthy kubelet to kill a pod whose grace period is over, and to say so.
_KILL_TIME = timedelta(seconds=5)
# The kubelet's reasons for a disrupted pod, and for a container whose node has rebooted.
_DISRUPTIONS = ("Evicted", "NodeShutdown", "Terminated")
_REBOOTS = ("Unknown", "ContainerStatusUnknown")
_NO_FAULT = (0, LOST_HEAD_STATUS, STOPPED_STATUS)


class Cause(Enum):
    """Why a pod terminated. Only a crash counts toward `backoffLimit`."""

    DISRUPTED = auto()
    """Evicted, told to stop, or cut off from its coordinator: not the pod's fault."""

    BAD_INPUT = auto()
    CRASHED = auto()


@dataclass(frozen=True)
class Termination:
    """Why and when a pod terminated."""

    cause: Cause
    time: datetime
    summary: str
    message: str = ""
    """The termination message of the pod or its kubelet."""

    def __str__(self) -> str:
        return f"{self.summary}: {self.message}" if self.message else self.summary


@dataclass(frozen=True)
class ObservedPod:
    """A pod as the API server reports it, with properties that interpret its status. `epoch`,
    `index` and `attempt` are valid only for pods that the operator created."""

    body: Json
    is_lost: bool = False
    """Whether the pod has stopped answering, even if its kubelet last reported it as running."""

    @property
    def name(self) -> str:
        return str(self.body["metadata"]["name"])

    @property
    def role(self) -> str:
        return str(self.body["metadata"]["labels"].get(ROLE_LABEL))

    @property
    def epoch(self) -> int:
        return int(self.body["metadata"]["labels"].get(EPOCH_LABEL, 0))

    @property
    def index(self) -> int:
        return int(self.name.split("-")[-2])

    @property
    def attempt(self) -> int:
        return int(self.name.split("-")[-1])

    @property
    def digest(self) -> str:
        return str(self.body["metadata"].get("annotations", {}).get(DIGEST_ANNOTATION))

    @property
    def ip(self) -> str | None:
        ip: str | None = self.body["status"].get("podIP")
        return ip

    @property
    def is_deleted(self) -> bool:
        return "deletionTimestamp" in self.body["metadata"]

    @property
    def is_active(self) -> bool:
        return not self.is_deleted and self.termination is None

    @property
    def is_ready(self) -> bool:
        """Whether our container is ready. The pod's condition stays false once a sidecar exits."""
        pod, containers = self._condition("Ready"), self._condition("ContainersReady")
        has_lost_its_node = pod.get("status") == "False" and containers.get("status") == "True"
        return self.is_active and self._container.get("ready", False) and not has_lost_its_node

    @property
    def running_since(self) -> datetime | None:
        started = self._state("running").get("startedAt")
        return datetime.fromisoformat(started) if started else None

    @property
    def stuck_at(self) -> datetime | None:
        """When a deleted pod that is still here counts as stuck on a lost node."""
        grace_ends = self.body["metadata"].get("deletionTimestamp")
        return datetime.fromisoformat(grace_ends) + _KILL_TIME if grace_ends else None

    def may_be_running(self, now: datetime) -> bool:
        return self.termination is None and (self.stuck_at is None or now < self.stuck_at)

    @property
    def holds_its_place_in_a_pod_group(self) -> bool:
        """Whether Kueue still counts this pod, and would delete a replacement as excess."""
        has_ended = self.body["status"].get("phase") in ("Failed", "Succeeded")
        return POD_GROUP_LABEL in self.body["metadata"]["labels"] and not has_ended

    @property
    def scheduling_gates(self) -> list[str]:
        return [gate["name"] for gate in self.body["spec"].get("schedulingGates", [])]

    @property
    def preemption(self) -> str | None:
        """Kueue's message, if it has deleted this pod to take its quota back."""
        condition = self._condition("TerminationTarget")
        return condition.get("message", "") if condition.get("status") == "True" else None

    @property
    def scheduling_problem(self) -> str | None:
        condition = self._condition("PodScheduled")
        return condition.get("message") if condition.get("status") == "False" else None

    @property
    def waiting(self) -> tuple[str, str]:
        """The kubelet's reason and message for a container that has not started."""
        state = self._state("waiting")
        return state.get("reason", ""), state.get("message", "")

    @property
    def has_lost_its_coordinator(self) -> bool:
        return self._state("terminated").get("exitCode") == LOST_HEAD_STATUS

    @property
    def termination(self) -> Termination | None:
        """How our container terminated, if it has. A sidecar may keep the pod's phase Running."""
        status, ended = self.body["status"], self._state("terminated")
        has_stopped = ended or status.get("phase") in ("Failed", "Succeeded")
        if not (has_stopped or self.is_lost):
            return None
        created = self.body["metadata"]["creationTimestamp"]
        time = datetime.fromisoformat(max(created, ended.get("finishedAt") or created))
        if not has_stopped:
            return Termination(Cause.DISRUPTED, time, f"pod {self.name} stopped answering")
        disruption = self._condition("DisruptionTarget")
        message = disruption.get("message") or status.get("message", "")
        if disruption.get("status") == "True" or status.get("reason") in _DISRUPTIONS:
            cause = Cause.CRASHED if self._has_exceeded_its_disk_limit else Cause.DISRUPTED
            return Termination(cause, time, f"pod {self.name} was evicted", message)
        if not ended:
            cause = Cause.DISRUPTED if self.is_deleted else Cause.CRASHED
            return Termination(cause, time, f"pod {self.name} could not start", self._start_error)
        code = ended["exitCode"]
        if self.is_deleted or code in _NO_FAULT or ended.get("reason") in _REBOOTS:
            cause = Cause.DISRUPTED
        else:
            cause = Cause.BAD_INPUT if code == InputError.exit_status else Cause.CRASHED
        how = "ran out of memory" if ended.get("reason") == "OOMKilled" else f"exited with {code}"
        return Termination(cause, time, f"pod {self.name} {how}", ended.get("message", "").strip())

    @property
    def _has_exceeded_its_disk_limit(self) -> bool:
        """Other evictions are not the pod's fault: one for node pressure has the condition
        `DisruptionTarget`, and a pod that the node refused to admit has no container status."""
        is_evicted = self.body["status"].get("reason") == "Evicted"
        return is_evicted and bool(self._container) and not self._condition("DisruptionTarget")

    @property
    def _start_error(self) -> str:
        status = self.body["status"]
        for container in status.get("initContainerStatuses", []):
            if code := container["state"].get("terminated", {}).get("exitCode"):
                return f"its init container {container['name']} exited with {code}"
        return str(status.get("message", ""))

    def _condition(self, kind: str) -> Json:
        conditions = self.body["status"].get("conditions", [])
        return next((condition for condition in conditions if condition["type"] == kind), {})

    @property
    def _container(self) -> Json:
        containers = self.body["status"].get("containerStatuses", [])
        return next((container for container in containers if container["name"] == CONTAINER), {})

    def _state(self, state: str) -> Json:
        details: Json = self._container.get("state", {}).get(state, {})
        return details
