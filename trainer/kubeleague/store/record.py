"""The format of a store's records."""

import hashlib
import os
import socket
import time
import uuid
from typing import Any, Self

import psutil
from pydantic import Field

from kubeleague.spec.base import Data

FORMAT = 2
_HASH_FIELD = b',"sha256":"'

# A writer that is silent for this long counts as dead. A running league writes every 30 seconds.
WRITER_TIMEOUT_SECONDS = 120


class WriterId(Data):
    """The identity of a process that writes a store. It tells whether that writer still runs."""

    id: str
    host: str
    pid: int
    started: float
    """When the process started, in seconds since boot. It is needed because pids are reused."""

    owner: str | None = None
    """The resource that a pod writes for, as in `League team-a/demo`. A local run has none."""

    owner_uid: str | None = None

    takes_from: str | None = None
    """Another resource whose store the user has allowed `owner` to take over."""

    @classmethod
    def of_this_process(
        cls, owner: str | None = None, owner_uid: str | None = None, takes_from: str | None = None
    ) -> Self:
        return cls(
            id=uuid.uuid4().hex,
            host=socket.gethostname(),
            pid=os.getpid(),
            started=_start_time(os.getpid()),
            owner=owner,
            owner_uid=owner_uid,
            takes_from=takes_from,
        )

    def __str__(self) -> str:
        return self.owner or f"process {self.pid} on {self.host}"


class Record(Data):
    """One numbered save in a store: the whole state at one moment, and the files that it needs."""

    format: int = FORMAT
    store: str
    """The store's id, which is that of its first writer. It tells apart stores at one address."""

    number: int
    writer: WriterId
    time: float

    closed: bool
    """Whether the writer has finished, and will write no more records."""

    owner: str | None = None
    """The last resource that wrote the store. A local run leaves this unchanged."""

    files: list[str]
    """The files under `weights/` that the content refers to."""

    leaving: dict[str, tuple[int, float]] = Field(default_factory=dict)
    """Weights files to delete later, with the number and time of the first record to omit each."""

    foreign: list[str] = Field(default_factory=list)
    """Files that are named like weights but were there before the store. They are never deleted."""

    content: dict[str, Any]

    def to_bytes(self) -> bytes:
        return _with_hash(self.model_dump_json().encode().removesuffix(b"}"))

    def writer_is_alive(self) -> bool:
        if self.closed:
            return False
        # Pods of two namespaces can have one host name, and do not see each other's processes.
        if self.writer.owner or self.writer.host != socket.gethostname():
            return time.time() - self.time < WRITER_TIMEOUT_SECONDS
        try:
            is_zombie = psutil.Process(self.writer.pid).status() == psutil.STATUS_ZOMBIE
            return not is_zombie and abs(_start_time(self.writer.pid) - self.writer.started) < 2
        except psutil.NoSuchProcess:
            return False


def has_valid_hash(data: bytes) -> bool:
    return data == _with_hash(data.rpartition(_HASH_FIELD)[0])


def _with_hash(fields: bytes) -> bytes:
    """Ends a record's JSON with a last field that holds the hash of all the bytes before it."""
    return fields + _HASH_FIELD + hashlib.sha256(fields).hexdigest().encode() + b'"}'


def _start_time(pid: int) -> float:
    return psutil.Process(pid).create_time() - psutil.boot_time()
