"""Where the user's own modules are."""

import sys
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field

from kubeleague.spec.base import Data

# A ConfigMap's key, which is never a path.
FileName = Annotated[str, Field(pattern=r"^\.?[-\w][-.\w]*$")]


class ModuleSource(Data):
    path: str
    text: str


class Code(Data):
    data: dict[FileName, str] = Field(default_factory=dict)
    binary_data: dict[FileName, str] = Field(default_factory=dict)
    """As in a ConfigMap."""

    folders: list[str] = Field(default_factory=list)
    import_path: list[str] = Field(default_factory=list)
    """That of the program which started the league, for its workers."""

    sources: dict[str, ModuleSource] = Field(default_factory=dict)
    """By module: what is imported in place of its file, which may have been edited since."""

    @classmethod
    def here(cls, *folders: Path) -> Self:
        """These folders and the working one."""
        return cls(
            folders=[str(folder.absolute()) for folder in (*folders, Path())],
            import_path=[str(Path(entry).absolute()) for entry in sys.path],
        )
