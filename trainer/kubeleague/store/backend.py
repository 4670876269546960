"""The four things that a store asks of the place where it lies."""

from typing import Protocol

from kubeleague.errors import KubeLeagueError

# Files that are part of no store. A killed writer may leave some behind.
DRAFTS = ".drafts"


class StoreError(KubeLeagueError):
    """The store cannot be read or written."""


class UnavailableError(StoreError):
    """The cause may pass: a server is away, or a disk is full."""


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

    def read(self, name: str) -> bytes | None:
        """None if there is no such file."""

    def create(self, name: str, data: bytes) -> bool:
        """Write the file whole and durably, or not at all. False if other data had the name."""

    def names(self, folder: str) -> list[str]: ...

    def delete(self, name: str) -> None:
        """It is no error if the file is gone already."""
