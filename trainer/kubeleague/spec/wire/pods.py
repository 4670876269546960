"""What the operator and a league's pods agree on."""

import hashlib
import hmac
import json
from typing import Any, Literal

from pydantic import Field

from kubeleague.spec.base import GROUP, Data
from kubeleague.spec.wire.code import Code

PodRole = Literal["coordinator", "learner", "actor", "reader"]
"""A reader serves the store of a resource that has ended."""

CONTAINER = "kubeleague"
COMMAND = ("python", "-m", "kubeleague.runtime.pod")

SETTINGS_VARIABLE = "KUBELEAGUE_POD"
TOKEN_VARIABLE = "KUBELEAGUE_TOKEN"
POD_IP_VARIABLE = "POD_IP"
POD_NAME_VARIABLE = "POD_NAME"

# On a resource: the namespace of the resource of the same name whose store it may take.
TAKE_STORE_ANNOTATION = f"{GROUP}/take-store-from"

# A pod's exit status when it has lost its coordinator, which is not its own fault.
LOST_HEAD_STATUS = 75

RAY_PORT = 6379
API_PORT = 8080
METRICS_PORT = 9090

# Every pod answers these two on API_PORT, to anyone.
LIVE_PATH = "/healthz"
READY_PATH = "/readyz"
# The coordinator answers these on API_PORT, to the bearer of the token. While it waits for its
# store, progress is a 507 with the cause.
SETTINGS_PATH = "/settings"
PROGRESS_PATH = "/progress"
HEAD_PATH = "/head"


def read_token(token: str) -> str:
    """It opens the store for reading, and nothing else."""
    return hmac.new(token.encode(), b"read", "sha256").hexdigest()


class PodSettings(Data):
    """What a pod is told as it starts, as JSON in SETTINGS_VARIABLE."""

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
    """Among the pods of its role. It tells a learner whom it trains."""


class TrainingSettings(Data):
    """What the operator PUTs to SETTINGS_PATH. Any after the first are live edits."""

    spec: dict[str, Any]
    """From `RunSpec.training_settings`."""

    code: Code = Field(default_factory=Code)
    """The files of `code.configMap`. The coordinator keeps the first for its epoch, and passes
    them on, so that all pods have the same."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.spec, sort_keys=True).encode()).hexdigest()[:16]
