"""The one writer of a store. Record N+1 is made only if it is absent, which fences any other."""

import hashlib
import time
from collections import deque
from collections.abc import Callable, Collection
from typing import Any

from kubeleague.errors import InputError
from kubeleague.store.backend import Backend, StoreError
from kubeleague.store.reader import FILE_NAME, HISTORY, WEIGHTS, StoreReader, record_name
from kubeleague.store.record import Record, WriterId

KEPT_RECORDS = 10
# A reader that has just read a record can still fetch the files that it names.
GRACE_SECONDS = 600
_TAKE_OVER_ATTEMPTS = 5


class FencedError(StoreError):
    """Another writer has taken the store."""


def refuse_if_in_use(record: Record | None, address: str, asker: WriterId) -> None:
    """A process is not locked out by an earlier run of its own that could not close the store."""
    if record is None or (record.writer.host, record.writer.pid) == (asker.host, asker.pid):
        return
    if record.writer_is_alive():
        raise InputError(
            f"the store {address} is in use by process {record.writer.pid} on "
            f"{record.writer.host}; stop that run, or give --take-over"
        )


def take_store(
    backend: Backend,
    identity: WriterId,
    take_over: bool,
    first_commit: Callable[["StoreWriter"], None],
) -> None:
    """Has `first_commit` write at once, which fences any earlier writer. That one may get in
    another record first, and then it is called again."""
    for attempt in range(1, _TAKE_OVER_ATTEMPTS + 1):
        writer = StoreWriter(backend, identity)
        if not take_over:
            refuse_if_in_use(writer.previous, backend.address, identity)
        try:
            first_commit(writer)
            break
        except FencedError:
            if attempt == _TAKE_OVER_ATTEMPTS:
                raise


class StoreWriter(StoreReader):
    def __init__(
        self, backend: Backend, identity: WriterId, clock: Callable[[], float] = time.time
    ) -> None:
        """Nothing is written yet. The first `commit`, after `previous`, takes the store."""
        super().__init__(backend)
        self._identity, self._clock = identity, clock
        self.previous = self.newest_record()
        self._recent_files: deque[set[str]] = deque(maxlen=KEPT_RECORDS)
        self._last_needed: dict[str, float] = {}
        self._has_committed = False

    def add_weights(self, data: bytes) -> str:
        name = self._add(WEIGHTS, data, "safetensors")
        self._last_needed[name] = self._clock()
        return name

    def add_history(self, data: bytes) -> str:
        return self._add(HISTORY, data, "json")

    def commit(self, content: dict[str, Any], files: Collection[str], *, closed: bool) -> Record:
        if not self._has_committed:
            self._probe()
        record = Record(
            store=self.previous.store if self.previous else self._identity.id,
            number=self.previous.number + 1 if self.previous else 1,
            writer=self._identity,
            time=self._clock(),
            closed=closed,
            files=sorted(files),
            content=content,
        )
        created = self.backend.create(record_name(record.number), record.model_dump_json().encode())
        if created:
            self.previous = record
        numbers = self.record_numbers()
        # The number may have been free only because a newer writer has pruned it.
        if not created or numbers[-1] > record.number:
            raise FencedError(f"another writer has taken over the store {self.backend.address}")
        if not self._has_committed:
            # The folder may hold the user's own files too.
            ours = filter(FILE_NAME.fullmatch, self.backend.names(WEIGHTS))
            self._last_needed = dict.fromkeys(ours, record.time)
            self._has_committed = True
        self._collect(record, numbers)
        return record

    def _add(self, folder: str, data: bytes, extension: str) -> str:
        name = f"{folder}/{hashlib.sha256(data).hexdigest()}.{extension}"
        if not self.backend.create(name, data):
            raise self.damaged(name, "its content does not match its hash")
        return name

    def _probe(self) -> None:
        name = f"probe-{self._identity.id}"
        self.backend.create(name, b"first")
        overwritten = self.backend.create(name, b"second")
        self.backend.delete(name)
        if overwritten:
            raise InputError(
                f"the server of {self.backend.address} ignores If-None-Match, so two writers "
                "could damage the store; use one that honours conditional writes"
            )

    def _collect(self, newest: Record, numbers: list[int]) -> None:
        for number in numbers[:-KEPT_RECORDS]:
            self.backend.delete(record_name(number))
        self._recent_files.append(set(newest.files))
        if len(self._recent_files) < KEPT_RECORDS:
            return  # Records of an earlier writer are still there, and may need any file.
        self._last_needed |= dict.fromkeys(set().union(*self._recent_files), newest.time)
        for name, last_needed in list(self._last_needed.items()):
            if newest.time - last_needed > GRACE_SECONDS:
                self.backend.delete(name)
                del self._last_needed[name]
