"""The four things that a store asks of the place where it lies."""

import re
import uuid
from typing import Protocol

from kubeleague.errors import KubeLeagueError

# Files that are part of no store. A killed writer may leave some behind.
DRAFTS = ".drafts"
# The folder may hold the user's own files too.
DRAFT_NAME = re.compile(rf"{re.escape(DRAFTS)}/kubeleague-[0-9a-f]{{32}}")

REQUEST_SECONDS = 30
"""The timeout of one request to a store that a pod serves."""


def new_draft_name() -> str:
    return f"{DRAFTS}/kubeleague-{uuid.uuid4().hex}"


class StoreError(KubeLeagueError):
    """The store cannot be read or written."""


class UnavailableError(StoreError):
    """The cause may pass, as when a server is away."""


class FullError(StoreError):
    """There is no room for a file."""


class VanishedError(StoreError):
    def __str__(self) -> str:
        return (
            f"the store {self.args[0]} was moved, deleted or replaced while it was being written; "
            "if it was moved, it holds the last save, and a run can resume from it there"
        )


class MovedError(StoreError):
    """The store that a reader has opened is no longer at its address."""

    def __str__(self) -> str:
        return (
            f"the store {self.args[0]} was moved, deleted or replaced while it was being read; "
            "if it was moved, read it in its new place"
        )


class DamagedError(StoreError):
    """A file is missing, or is not what was written."""

    def __init__(self, address: str, name: str, cause: str) -> None:
        super().__init__(address, name, cause)
        self.address, self.name, self.cause = address, name, cause

    def __str__(self) -> str:
        problem = f"the store {self.address} is damaged at {self.name}: {self.cause}"
        return f"{problem}; see `kubeleague verify`"


class Backend(Protocol):
    """A name is FOLDER/FILE, or FILE in the folder ''. Other trouble raises `StoreError`."""

    address: str

    def read(self, name: str, limit: int | None = None) -> bytes | None:
        """The file, or its first `limit` bytes. None if there is no such file."""

    def create(self, name: str, data: bytes) -> bool:
        """Write the file whole and durably, or not at all. False if other data had the name."""

    def names(self, folder: str) -> list[str]: ...

    def delete(self, name: str) -> None:
        """It is no error if the file is gone already."""
