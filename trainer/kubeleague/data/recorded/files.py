"""Finds the files of recorded play, on a disk or in a bucket."""

import posixpath
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from kubeleague.errors import InputError
from kubeleague.spec.algorithms.imitation import ImitationSpec
from kubeleague.spec.wire.addresses import CLAIMS_FOLDER, keys_of_secret

NPZ, REPLAY = ".npz", ".json"


class DataFile(NamedTuple):
    """One file of recorded play. `name` is as the manifest would write it."""

    name: str
    open: Callable[[], IO[bytes]]


def mounted_claim(spec: ImitationSpec) -> Path | None:
    """The folder of `claimName`. Only a learner's pod has it."""
    folder = Path(CLAIMS_FOLDER, spec.claim_name or "")
    return folder if spec.claim_name and folder.is_dir() else None


def find_files(spec: ImitationSpec, folders: list[str]) -> list[DataFile]:
    """The files that `data` names, in order. A relative path starts in one of `folders`."""
    address = spec.data or ""
    is_pattern = address.endswith((NPZ, REPLAY, "*"))
    folder, pattern = posixpath.split(address) if is_pattern else (address, "*")
    openers = (
        _in_bucket(folder, spec) if "://" in address else _on_disk(folder, pattern, spec, folders)
    )
    names = [name for name in sorted(openers) if _fits(name, pattern)]
    if not names and address.endswith((NPZ, REPLAY)) and "*" not in pattern:
        raise InputError(f"{address} does not exist")
    if not names:
        raise InputError(f"{address} names no {NPZ} file and no replay's {REPLAY} file")
    return [DataFile(posixpath.join(folder, name), openers[name]) for name in names]


def _fits(name: str, pattern: str) -> bool:
    # macOS copies a hidden `._` file beside each file.
    is_data = name.endswith((NPZ, REPLAY)) and not posixpath.basename(name).startswith(".")
    return name == pattern or (is_data and fnmatchcase(name, pattern))


def _in_bucket(folder: str, spec: ImitationSpec) -> dict[str, Callable[[], IO[bytes]]]:
    from kubeleague.store.bucket import Bucket  # obstore is slow to import.

    bucket = Bucket(folder, keys_of_secret(spec.secret_name))
    return {name: partial(bucket.open, name) for name in bucket.names("")}


def _on_disk(
    folder: str, pattern: str, spec: ImitationSpec, folders: list[str]
) -> dict[str, Callable[[], IO[bytes]]]:
    """The files in the first of the possible places that has any data."""
    claim = mounted_claim(spec)
    for root in [claim] if claim else [*folders, ""]:
        files = [path for path in Path(root, folder).glob("*") if _fits(path.name, pattern)]
        if files:
            return {path.name: partial(_open, path.resolve()) for path in files}
    return {}


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")
