"""The one writer of a store. Record N+1 is made only if it is absent, which fences any other."""

import hashlib
import time
from collections.abc import Callable, Collection
from typing import Any

from kubeleague.errors import InputError
from kubeleague.store.backend import DRAFTS, Backend, StoreError
from kubeleague.store.reader import (
    FILE_NAME,
    HISTORY,
    WEIGHTS,
    WRONG_HASH,
    StoreReader,
    record_name,
)
from kubeleague.store.record import Record, WriterId

KEPT_RECORDS = 10
# A reader that has just read a record can still fetch the files that it names.
GRACE_SECONDS = 600


class FencedError(StoreError):
    """Another writer has taken the store."""


class StoreWriter(StoreReader):
    def __init__(
        self, backend: Backend, identity: WriterId, clock: Callable[[], float] = time.time
    ) -> None:
        """Nothing is written yet. The first `commit`, after `previous`, takes the store."""
        super().__init__(backend)
        self._identity, self._clock = identity, clock
        self.previous = self.newest_record()
        self._added: set[str] = set()
        self._has_committed = False

    def add_weights(self, data: bytes) -> str:
        name = self._add(WEIGHTS, data, "safetensors")
        self._added.add(name)
        return name

    def add_history(self, data: bytes) -> str:
        return self._add(HISTORY, data, "json")

    def commit(self, content: dict[str, Any], files: Collection[str], *, closed: bool) -> Record:
        if not self._has_committed:
            self._probe()
            known = self.previous.leaving if self.previous else {}
            # Those of a writer that was killed.
            self._added |= set(self.backend.names(WEIGHTS)) - known.keys()
        number, now = self.previous.number + 1 if self.previous else 1, self._clock()
        leaving = self._leaving(set(files), number, now)
        spent = [
            name
            for name, (first_without, since) in leaving.items()
            if number - first_without >= KEPT_RECORDS - 1 and now - since > GRACE_SECONDS
        ]
        record = Record(
            store=self.previous.store if self.previous else self._identity.id,
            number=number,
            writer=self._identity,
            time=now,
            closed=closed,
            files=sorted(files),
            leaving={name: leaving[name] for name in sorted(leaving.keys() - spent)},
            content=content,
        )
        numbers = append(self, record)
        drafts = [] if self._has_committed else self.backend.names(DRAFTS)
        self.previous, self._added, self._has_committed = record, set(), True
        for name in (*map(record_name, numbers[:-KEPT_RECORDS]), *spent, *drafts):
            self.backend.delete(name)
        return record

    def _leaving(self, files: set[str], number: int, now: float) -> dict[str, tuple[int, float]]:
        before = self.previous
        dropped = self._added.union(before.files if before else ())
        leaving = (before.leaving if before else {}) | dict.fromkeys(dropped, (number, now))
        # The folder may hold the user's own files too.
        return {n: since for n, since in leaving.items() if n not in files and _is_weights(n)}

    def _add(self, folder: str, data: bytes, extension: str) -> str:
        name = f"{folder}/{hashlib.sha256(data).hexdigest()}.{extension}"
        if not self.backend.create(name, data):
            raise self.damaged(name, WRONG_HASH)
        return name

    def _probe(self) -> None:
        name = f"{DRAFTS}/probe-{self._identity.id}"
        self.backend.create(name, b"first")
        overwritten = self.backend.create(name, b"second")
        self.backend.delete(name)
        if overwritten:
            raise InputError(
                f"the server of {self.backend.address} ignores If-None-Match, so two writers "
                "could damage the store; use one that honours conditional writes"
            )


def append(store: StoreReader, record: Record) -> list[int]:
    """Returns the numbers of all records."""
    created = store.backend.create(record_name(record.number), record.to_bytes())
    numbers = store.record_numbers()
    # The number may have been free only because a newer writer has pruned it.
    if not created or numbers[-1] > record.number:
        raise FencedError(f"another writer has taken over the store {store.backend.address}")
    return numbers


def _is_weights(name: str) -> bool:
    return name.startswith(WEIGHTS) and bool(FILE_NAME.fullmatch(name))
