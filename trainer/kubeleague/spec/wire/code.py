"""Tells a process where to import the user's own modules from."""

import sys
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field

from kubeleague.spec.base import Data

# A ConfigMap's key, which is never a path.
FileName = Annotated[str, Field(pattern=r"^\.?[-\w][-.\w]*$")]


class ModuleSource(Data):
    """The path and text of one of the user's modules."""

    path: str
    text: str


class Code(Data):
    """The user's own modules: files from a ConfigMap, folders to import from, and fixed sources."""

    data: dict[FileName, str] = Field(default_factory=dict)
    binary_data: dict[FileName, str] = Field(default_factory=dict)
    """`data` and `binary_data` hold files by name, as in a ConfigMap."""

    folders: list[str] = Field(default_factory=list)
    import_path: list[str] = Field(default_factory=list)
    """The `sys.path` of the program that started the league, for its workers to use."""

    sources: dict[str, ModuleSource] = Field(default_factory=dict)
    """The source to import for each module instead of its file, which may have been edited."""

    @classmethod
    def here(cls, *folders: Path) -> Self:
        """The code in these folders, in the working folder and on this process's `sys.path`."""
        return cls(
            folders=[str(folder.absolute()) for folder in (*folders, Path())],
            import_path=[str(Path(entry).absolute()) for entry in sys.path],
        )
