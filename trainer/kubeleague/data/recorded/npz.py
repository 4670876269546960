"""Reads an `.npz` file a few rows at a time, since it may be larger than memory."""

import difflib
import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO

import numpy as np
from numpy.lib import format as npy

from kubeleague.data.recorded.decisions import ARRAY_NAMES, Decisions
from kubeleague.data.recorded.files import DataFile
from kubeleague.errors import InputError
from kubeleague.games.interface import Array

_CHUNK_BYTES, _MAX_CHUNK_ROWS = 2**24, 2**16


class _ArrayReader:
    """Reads the rows of one array in order."""

    def __init__(self, name: str, file: IO[bytes]) -> None:
        is_first_version = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        self.shape, self._is_by_column, self._dtype = read_header(file)
        if self._dtype.hasobject:
            remedy = "save arrays of numbers, one for each path of a nested space"
            problem = "holds pickled objects, which could run code, from row 0 on"
            raise InputError(f"the array {name!r} {problem}; {remedy}")
        self.row_bytes = self._dtype.itemsize * math.prod(self.shape[1:])
        self._file = file

    def chunks(self, rows: int) -> Iterator[Array]:
        if self._is_by_column:  # Its rows do not follow each other in the file.
            whole = np.frombuffer(self._file.read(), self._dtype).reshape(self.shape, order="F")
            yield from np.split(whole, range(rows, len(whole), rows))
            return
        for start in range(0, self.shape[0], rows):
            count = min(rows, self.shape[0] - start)
            data = self._file.read(count * self.row_bytes)
            yield np.frombuffer(data, self._dtype).reshape(count, *self.shape[1:])


def read_npz(file: DataFile) -> Iterator[Decisions]:
    try:
        with ExitStack() as opened:
            readers = _open_arrays(file, opened)
            row_bytes = sum(reader.row_bytes for reader in readers.values())
            rows = min(max(1, _CHUNK_BYTES // max(1, row_bytes)), _MAX_CHUNK_ROWS)
            chunks = zip(*(reader.chunks(rows) for reader in readers.values()), strict=True)
            for number, arrays in enumerate(chunks):
                yield Decisions(file.name, dict(zip(readers, arrays, strict=True)), number * rows)
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError) as error:
        raise InputError(f"cannot read {file.name} as an .npz file: {error}") from None


def _open_arrays(file: DataFile, opened: ExitStack) -> dict[str, _ArrayReader]:
    """The arrays that imitation uses. Each opens the file for itself, to have its own buffer."""

    def archive() -> zipfile.ZipFile:
        return opened.enter_context(zipfile.ZipFile(opened.enter_context(file.open())))

    members = {member.removesuffix(".npy"): member for member in archive().namelist()}
    given = {name.partition("/")[0] for name in members}
    missing = [name for name in ARRAY_NAMES if name not in given]
    for name in sorted(given - {*ARRAY_NAMES}):
        if meant := difflib.get_close_matches(name.lower(), missing, n=1, cutoff=0.8):
            raise InputError(f"unknown array {name!r}; did you mean {meant[0]!r}?")
    for name in ("observations", "actions"):
        if name in missing:
            raise InputError(f"it has no array {name!r}, but only {sorted(members)}")
    used = {
        name: _ArrayReader(name, opened.enter_context(archive().open(member)))
        for name, member in members.items()
        if name.partition("/")[0] in ARRAY_NAMES
    }
    lengths = {name: each.shape[0] if each.shape else 0 for name, each in used.items()}
    if len({*lengths.values()}) > 1 or not all(lengths.values()):
        raise InputError(f"each array needs one row for each decision, but they have {lengths}")
    return used
