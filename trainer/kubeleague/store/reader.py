"""Reads a store.

records/000000000042.json      the state; the highest number is the current one
weights/SHA256.safetensors     weights and optimiser states
history/SHA256.json            what happened between two records
"""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from kubeleague.errors import InputError
from kubeleague.spec.wire.addresses import ClusterAddress
from kubeleague.store.backend import Backend, DamagedError, MovedError
from kubeleague.store.folder import Folder
from kubeleague.store.record import FORMAT, Record, has_valid_hash

Address = str | os.PathLike[str]

RECORDS, WEIGHTS, HISTORY = "records", "weights", "history"
READS_AT_ONCE = 8
WRONG_HASH = "its content does not match its hash"

_BUCKET_SCHEMES = ("s3", "gs", "az")
_RECORD_NAME = re.compile(rf"{RECORDS}/(\d{{12}})\.json")
FILE_NAME = re.compile(rf"({WEIGHTS}|{HISTORY})/[0-9a-f]{{64}}\.\w+")


def open_backend(address: Address, keys: Mapping[str, str] | None = None) -> Backend:
    if isinstance(address, str) and (resource := ClusterAddress.parse(address)):
        from kubeleague.store.served import ServedStore

        return ServedStore(address, resource)
    address = os.fspath(address)
    scheme, is_url, _ = address.partition("://")
    if not is_url:
        for path in (Path(address), *Path(address).parents):
            if path.is_file():
                raise InputError(f"{path} is a file, but a store is a folder")
        return Folder(address)
    if scheme not in _BUCKET_SCHEMES:
        forms = "a folder, league/NAME, or an s3://, gs:// or az:// address"
        raise InputError(f"{address}: a store is {forms}")
    from kubeleague.store.bucket import Bucket  # Folders need not wait for obstore's import.

    return Bucket(address, keys)


def writable_address(address: Address) -> str:
    """The address made absolute, so it works from any folder. A cluster address is refused."""
    if isinstance(address, str) and ClusterAddress.parse(address):
        from kubeleague.store.served import read_only

        raise read_only(address)
    address = os.fspath(address)
    return address if "://" in address else str(Path(address).absolute())


def is_part_of_a_store(name: str) -> bool:
    return bool(_RECORD_NAME.fullmatch(name) or FILE_NAME.fullmatch(name))


def record_name(number: int) -> str:
    return f"{RECORDS}/{number:012}.json"


class StoreReader:
    """Reads a store's records, weights and history from a backend, and checks their hashes."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._store_id: str | None = None
        """The store id in the last record that was read."""

    def record_numbers(self) -> list[int]:
        matches = (_RECORD_NAME.fullmatch(name) for name in self.backend.names(RECORDS))
        return sorted(int(match[1]) for match in matches if match)

    def newest_record(self) -> Record | None:
        while numbers := self.record_numbers():
            try:
                return self.record(numbers[-1])
            except (DamagedError, MovedError):
                # A listing may show a record that is being pruned, or whose write is then undone.
                if numbers[-1] in self.record_numbers():
                    raise
        return None

    def current_record(self) -> Record:
        record = self.newest_record()
        if record is None:
            raise InputError(f"there is no store at {self.backend.address}")
        return record

    def record(self, number: int) -> Record:
        name = record_name(number)
        try:
            fields = json.loads(data := self._read(name))
            if fields["format"] > FORMAT:
                raise InputError(
                    f"the store {self.backend.address} has format {fields['format']}, "
                    f"but this release reads up to {FORMAT}; upgrade KubeLeague"
                )
            if not has_valid_hash(data):
                raise self.damaged(name, WRONG_HASH)
            record = Record.model_validate(fields)
        except (ValueError, KeyError, TypeError) as error:
            raise self.damaged(name, str(error)) from None
        self._store_id = record.store
        return record

    def file(self, name: str) -> bytes:
        """A file of weights or history, checked against the hash in its name."""
        if not FILE_NAME.fullmatch(name):
            raise self.damaged(name, "no file of a store has such a name")
        data = self._read(name)
        if hashlib.sha256(data).hexdigest() != PurePosixPath(name).stem:
            raise self.damaged(name, WRONG_HASH)
        return data

    def history(self, newest: str | None, until: str | None = None) -> Iterator[tuple[str, bytes]]:
        """Yields each history file's name and data, newest first, and stops before `until`."""
        while newest and newest != until:
            yield newest, (data := self.file(newest))
            newest = json.loads(data)["previous"]

    def damaged(self, name: str, cause: str) -> DamagedError:
        return DamagedError(self.backend.address, name, cause)

    def _read(self, name: str) -> bytes:
        data = self.backend.read(name)
        if data is not None:
            return data
        if self._store_has_gone():
            raise MovedError(self.backend.address)
        raise self.damaged(name, "it is missing")

    def _store_has_gone(self) -> bool:
        """Whether no record is left, or the newest belongs to another store than the one read."""
        if not (numbers := self.record_numbers()):
            return True
        data = self.backend.read(record_name(numbers[-1]))
        if self._store_id is None or data is None or not has_valid_hash(data):
            return False
        return bool(json.loads(data)["store"] != self._store_id)
