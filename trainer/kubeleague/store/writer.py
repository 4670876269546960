import hashlib
import logging
import re
import time
from collections.abc import Callable, Collection
from typing import Any

from kubeleague.errors import InputError
from kubeleague.store.backend import (
    DRAFT_NAME,
    DRAFTS,
    Backend,
    FullError,
    StoreError,
    UnavailableError,
    VanishedError,
    new_draft_name,
)
from kubeleague.store.folder import low_space_warning
from kubeleague.store.reader import HISTORY, WEIGHTS, WRONG_HASH, StoreReader, record_name
from kubeleague.store.record import Record, WriterId
from kubeleague.store.retry import retry_until_done

KEPT_RECORDS = 10
# Unused weights stay this long, so a reader that has just read a record can still fetch its files.
GRACE_SECONDS = 600
# A record begins with its store's id, its number and its writer's id, which no other record shares.
_IDENTIFYING_BYTES = 256
_WEIGHTS_NAME = re.compile(rf"{WEIGHTS}/[0-9a-f]{{64}}\.safetensors")

_log = logging.getLogger(__name__)


class FencedError(StoreError):
    """Another writer has taken the store."""


class StoreWriter(StoreReader):
    """A store's single writer, which adds files, commits records and deletes what is unused. It
    creates record N+1 only if that is absent, which fences (locks out) any other writer."""

    def __init__(
        self, backend: Backend, identity: WriterId, clock: Callable[[], float] = time.time
    ) -> None:
        """Writes nothing. The first `commit`, which follows the record `previous`, takes over."""
        super().__init__(backend)
        self._identity, self._clock = identity, clock
        self.previous = self.newest_record()
        self._previous_start = self._start_of_previous()
        self._foreign = self.previous.foreign if self.previous else self._stored_weights()
        self._added: set[str] = set()
        self._has_committed = False
        self.warning: str | None = None
        """The low disk space warning at the last commit, if there was one."""

    def add_weights(self, data: bytes) -> str:
        """Writes a file and returns its name. It is kept only while every later commit names it."""
        name = _name_for(WEIGHTS, data, "safetensors")
        self._added.add(name)
        return self._add(name, data)

    def add_history(self, data: bytes) -> str:
        return self._add(_name_for(HISTORY, data, "json"), data)

    def commit(self, content: dict[str, Any], files: Collection[str], *, closed: bool) -> Record:
        self._added.update(files)
        orphans: set[str] = set()
        if not self._has_committed:
            self._check_conditional_writes()
            already_leaving = self.previous.leaving if self.previous else {}
            # A writer that was killed may have left weights files that no record names.
            orphans = set(self._stored_weights()) - already_leaving.keys()
        number, now = self.previous.number + 1 if self.previous else 1, self._clock()
        leaving = self._leaving(set(files), orphans, number, now)
        expired = [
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
            owner=self._identity.owner or (self.previous.owner if self.previous else None),
            files=sorted(files),
            leaving={name: leaving[name] for name in sorted(leaving.keys() - expired)},
            foreign=self._foreign,
            content=content,
        )
        numbers = self._append(number, data := record.to_bytes())
        drafts = [] if self._has_committed else self._drafts()
        self.previous, self._previous_start = record, data[:_IDENTIFYING_BYTES]
        self._added, self._has_committed = set(), True
        for name in (*map(record_name, numbers[:-KEPT_RECORDS]), *expired, *drafts):
            self.backend.delete(name)
        self._check_free_space()
        return record

    def _append(self, number: int, data: bytes) -> list[int]:
        created = self._create(record_name(number), data)
        try:
            self._confirm_store()
        except VanishedError:
            if created:  # The store was replaced during the write, so the record is in another.
                self.backend.delete(record_name(number))
            raise
        return confirm_newest(self, number, created)

    def _leaving(
        self, files: set[str], orphans: set[str], number: int, now: float
    ) -> dict[str, tuple[int, float]]:
        before = self.previous
        dropped = self._added.union(orphans, before.files if before else ())
        leaving = (before.leaving if before else {}) | dict.fromkeys(dropped, (number, now))
        kept = files.union(self._foreign)
        return {n: at for n, at in leaving.items() if n not in kept and _WEIGHTS_NAME.fullmatch(n)}

    def _add(self, name: str, data: bytes) -> str:
        if not self._create(name, data):
            raise self.damaged(name, WRONG_HASH)
        return name

    def _create(self, name: str, data: bytes) -> bool:
        """Creates a file. On a full disk it deletes what it can, and only then waits for room."""

        def attempt() -> bool:
            while True:
                self._confirm_store()
                try:
                    return self.backend.create(name, data)
                except FullError as error:
                    if not self._make_room():
                        raise UnavailableError(str(error)) from None

        return retry_until_done(self.backend.address, attempt)

    def _make_room(self) -> bool:
        """Deletes the files that no record names or, if there are none, the oldest record. Returns
        False if only the current record and its files are left."""
        numbers = self.record_numbers()
        if self.previous is None or numbers[-1:] != [self.previous.number]:
            return False
        leaving = self.previous.leaving
        unused = [n for n, (since, _) in leaving.items() if since <= numbers[0]]
        unused = [name for name in unused if name not in self._added]
        garbage = [*unused, *self._drafts()] or [*map(record_name, numbers[:-1][:1])]
        for name in garbage:
            self.backend.delete(name)
            leaving.pop(name, None)
        return bool(garbage)

    def _confirm_store(self) -> None:
        """Raises unless the record `previous` is still in the store."""
        if self.previous is None:
            return
        if (start := self._start_of_previous()) and start == self._previous_start:
            return
        newest, previous = self.newest_record(), self.previous
        is_later = newest and newest.store == previous.store and newest.number > previous.number
        if newest and is_later and newest.writer.id != self._identity.id:
            raise _fenced(self)
        raise VanishedError(self.backend.address)

    def _start_of_previous(self) -> bytes | None:
        if self.previous is None:
            return None
        return self.backend.read(record_name(self.previous.number), _IDENTIFYING_BYTES)

    def _stored_weights(self) -> list[str]:
        return sorted(filter(_WEIGHTS_NAME.fullmatch, self.backend.names(WEIGHTS)))

    def _drafts(self) -> list[str]:
        return [*filter(DRAFT_NAME.fullmatch, self.backend.names(DRAFTS))]

    def _check_free_space(self) -> None:
        before, self.warning = self.warning, low_space_warning(self.backend.address)
        if self.warning and not before:
            _log.warning("warning: %s", self.warning)

    def _check_conditional_writes(self) -> None:
        name = new_draft_name()
        self._create(name, b"first")
        # A rival that starts at the same moment may clear the drafts once, so try twice.
        overwritten = self._create(name, b"second") and self._create(name, b"third")
        self.backend.delete(name)
        if overwritten:
            raise InputError(
                f"the server of {self.backend.address} ignores If-None-Match, so two writers "
                "could damage the store; use one that honours conditional writes"
            )


def confirm_newest(store: StoreReader, number: int, created: bool) -> list[int]:
    """Raises unless the record just written is the newest. Returns the numbers of all records."""
    if not (numbers := store.record_numbers()):
        raise VanishedError(store.backend.address)
    # The number may have been free only because a newer writer has pruned it.
    if not created or numbers[-1] > number:
        raise _fenced(store)
    return numbers


def _fenced(store: StoreReader) -> FencedError:
    return FencedError(f"another writer has taken over the store {store.backend.address}")


def _name_for(folder: str, data: bytes, extension: str) -> str:
    return f"{folder}/{hashlib.sha256(data).hexdigest()}.{extension}"
