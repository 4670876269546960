"""The contract between the operator and a run's pods: variables, ports, paths and settings."""

import hashlib
import hmac
import json
from typing import Any, Literal

from pydantic import Field

from kubeleague.spec.base import GROUP, Data
from kubeleague.spec.wire.code import Code

PodRole = Literal["coordinator", "learner", "actor", "reader"]
"""A reader pod serves the store of a resource that is finished or suspended."""

CONTAINER = "kubeleague"
COMMAND = ("python", "-m", "kubeleague.runtime.pod")

SETTINGS_VARIABLE = "KUBELEAGUE_POD"
TOKEN_VARIABLE = "KUBELEAGUE_TOKEN"
POD_IP_VARIABLE = "POD_IP"
POD_NAME_VARIABLE = "POD_NAME"

# This annotation lets a resource take over the store of its namesake in the given namespace.
TAKE_STORE_ANNOTATION = f"{GROUP}/take-store-from"

# A pod's exit status when it has lost its coordinator, which is not its own fault.
LOST_HEAD_STATUS = 75
# The exit status of a queued pod that was told to stop. With status 0, Kueue would count the pod as
# having done its work, and would not let another take its place.
STOPPED_STATUS = 143

RAY_PORT = 6379
API_PORT = 8080
METRICS_PORT = 9090

# Every pod serves these two probes on API_PORT, without a token.
LIVE_PATH = "/healthz"
READY_PATH = "/readyz"
# The coordinator answers these on API_PORT, to the bearer of the token. While it waits for its
# store, progress is a 507 with the cause.
SETTINGS_PATH = "/settings"
PROGRESS_PATH = "/progress"
HEAD_PATH = "/head"


def any_address(pod_ip: str) -> str:
    """The address for a pod's server to listen on. It covers the IP that the kubelet probes, and
    loopback, where `kubectl port-forward` comes in."""
    return "::" if ":" in pod_ip else "0.0.0.0"


def read_token(token: str) -> str:
    """Derives a token that allows only reading the store."""
    return hmac.new(token.encode(), b"read", "sha256").hexdigest()


class PodSettings(Data):
    """A pod's startup settings, which the operator passes as JSON in SETTINGS_VARIABLE."""

    role: PodRole
    kind: str = "League"
    league: str
    namespace: str = ""
    uid: str = ""
    epoch: int
    head: str
    """The DNS name of the league's Service."""

    cpus: int
    object_store_bytes: int
    store: str | None = None
    """For the coordinator and the reader: a folder or a bucket's URL."""

    expected_store: str | None = None
    """For the coordinator: the id of the store that it must find there."""

    take_store_from: str | None = None
    """For the coordinator: the value of TAKE_STORE_ANNOTATION."""

    index: int = 0
    """The pod's index within its role. For a learner, it decides which players the pod trains."""

    gpu_request: str | None = None
    """If the pod holds a GPU: the field of its role's section that asked for it."""

    memory_limit: int | None = None

    is_queued: bool = False
    """Whether Kueue manages the pod."""


class TrainingSettings(Data):
    """The spec and code that the operator PUTs to the coordinator. Later PUTs are live edits."""

    spec: dict[str, Any]
    """The result of `RunSpec.training_settings`."""

    code: Code = Field(default_factory=Code)
    """The files of `code.configMap`. The coordinator keeps the first version that it receives, and
    sends it to the workers, so that all pods of an epoch run the same code."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.spec, sort_keys=True).encode()).hexdigest()[:16]
