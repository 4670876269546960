"""The interface to the storage under a store, and the store's errors."""

import re
import uuid
from typing import Protocol

from kubeleague.errors import KubeLeagueError

# The folder for temporary files, which are not part of the store. A killed writer may leave some.
DRAFTS = ".drafts"
# Only files with such a name are cleaned up, since the folder may hold the user's own files too.
DRAFT_NAME = re.compile(rf"{re.escape(DRAFTS)}/kubeleague-[0-9a-f]{{32}}")

REQUEST_SECONDS = 30
"""The timeout of one request to a store that a pod serves."""


def new_draft_name() -> str:
    return f"{DRAFTS}/kubeleague-{uuid.uuid4().hex}"


class StoreError(KubeLeagueError):
    """The store cannot be read or written."""


class UnavailableError(StoreError):
    """A failure that may be temporary, such as a server that is down. It is worth retrying."""


class FullError(StoreError):
    """The disk or bucket has no room for a file."""


class VanishedError(StoreError):
    """The store that a writer has opened is no longer at its address, which is the argument."""

    def __str__(self) -> str:
        return (
            f"the store {self.args[0]} was moved, deleted or replaced while it was being written; "
            "if it was moved, it holds the last save, and a run can resume from it there"
        )


class MovedError(StoreError):
    """The store that a reader has opened is no longer at its address, which is the argument."""

    def __str__(self) -> str:
        return (
            f"the store {self.args[0]} was moved, deleted or replaced while it was being read; "
            "if it was moved, read it in its new place"
        )


class DamagedError(StoreError):
    """A file of the store is missing, or differs from what was written."""

    def __init__(self, address: str, name: str, cause: str) -> None:
        super().__init__(address, name, cause)
        self.address, self.name, self.cause = address, name, cause

    def __str__(self) -> str:
        problem = f"the store {self.address} is damaged at {self.name}: {self.cause}"
        return f"{problem}; see `kubeleague verify`"


class Backend(Protocol):
    """The file storage under a store: a folder, a bucket or a pod's HTTP server. A file's name is
    FOLDER/FILE, or FILE in the folder ''. A failure of the storage raises `StoreError`."""

    address: str

    def read(self, name: str, limit: int | None = None) -> bytes | None:
        """The file, or its first `limit` bytes. None if there is no such file."""

    def create(self, name: str, data: bytes) -> bool:
        """Writes the file atomically and durably. Returns False if it exists with other data."""

    def names(self, folder: str) -> list[str]: ...

    def delete(self, name: str) -> None:
        """Deletes the file. A file that is already gone is not an error."""
