"""The four things that a store asks of the place where it lies."""

from typing import Protocol

from kubeleague.errors import KubeLeagueError


class StoreError(KubeLeagueError):
    """The store cannot be read or written."""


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
