"""Decides whether a new writer may take over a store from the writer of its current record."""

import time
from collections.abc import Callable

from kubeleague.errors import InputError
from kubeleague.spec.wire.pods import TAKE_STORE_ANNOTATION
from kubeleague.store.backend import Backend, UnavailableError
from kubeleague.store.record import WRITER_TIMEOUT_SECONDS, Record, WriterId
from kubeleague.store.retry import retry_until_done
from kubeleague.store.writer import FencedError, StoreWriter

_TAKE_OVER_ATTEMPTS = 5
# A pod that is told to stop has saved and exited within this time.
STOPPING_SECONDS = 60


def take_store(
    backend: Backend,
    identity: WriterId,
    take_over: bool,
    first_commit: Callable[[StoreWriter], None],
    expected_store: str | None = None,
) -> None:
    """Opens a writer and calls `first_commit`, which must write at once to fence any earlier
    writer. If the earlier writer adds another record first, all the checks are repeated."""
    takeover = _Takeover(backend, identity, take_over, expected_store)
    for attempt in range(1, _TAKE_OVER_ATTEMPTS + 1):
        writer = retry_until_done(backend.address, takeover.writer)
        try:
            first_commit(writer)
            break
        except FencedError:
            if attempt == _TAKE_OVER_ATTEMPTS:
                raise


def refuse_if_in_use(record: Record | None, address: str, identity: WriterId) -> None:
    """Refuses a store with a live writer, unless that is an unclosed run of this same process."""
    if record is None or not record.writer_is_alive():
        return
    writer = record.writer
    if writer.owner:
        raise _in_use_error(address, writer)
    if (writer.host, writer.pid) != (identity.host, identity.pid):
        hint = "stop that run, or give --take-over"
        raise InputError(f"the store {address} is in use by {writer}; {hint}")


def _in_use_error(address: str, writer: WriterId, whose: str = "") -> InputError:
    hint = "stop that one, or use another store"
    return InputError(f"the store {address} is in use by {whose}{writer}; {hint}")


class _Takeover:
    """The checks that a new writer must pass before it takes over a store, kept across retries."""

    def __init__(
        self, backend: Backend, identity: WriterId, take_over: bool, expected_store: str | None
    ) -> None:
        self._backend, self._identity = backend, identity
        self._take_over, self._expected_store = take_over, expected_store
        self._first_seen: dict[int, float] = {}
        """When each record of a live writer was first seen, by its number."""

    def writer(self) -> StoreWriter:
        """Opens a writer. Raises `UnavailableError` while the current one may be about to stop."""
        writer, address = StoreWriter(self._backend, self._identity), self._backend.address
        record, identity = writer.previous, self._identity
        self._refuse_another_store(record)
        if not self._take_over:
            refuse_if_in_use(record, address, identity)
        if record is None:
            return writer
        holder, is_alive = record.writer, record.writer_is_alive()
        if is_alive and holder.owner not in (None, identity.owner):
            raise _in_use_error(address, holder)
        self._refuse_another_owner(record)
        # A pod of an earlier release names no owner, so it looks like a local run.
        if is_alive and (holder.owner, holder.owner_uid) != (identity.owner, identity.owner_uid):
            self._wait_for_writer(record)
        return writer

    def _refuse_another_owner(self, record: Record) -> None:
        """A resource still owns its store after it is suspended, has finished or is deleted."""
        identity = self._identity
        if identity.owner and record.owner not in (None, identity.owner, identity.takes_from):
            raise InputError(
                f"the store {self._backend.address} belongs to {record.owner}; use another store, "
                f"or to move that one here, set the annotation {TAKE_STORE_ANNOTATION} to its "
                "namespace, and then suspend and resume"
            )

    def _refuse_another_store(self, record: Record | None) -> None:
        if not self._expected_store or (record and record.store == self._expected_store):
            return
        what = "was replaced by another store" if record else "has vanished"
        raise InputError(
            f"the store {self._backend.address} {what}; restore it, or delete the "
            "resource and apply it again to start with what is there"
        )

    def _wait_for_writer(self, record: Record) -> None:
        """Raises until the writer goes silent. Uses our clock, as the writer's may be ahead."""
        now, address = time.monotonic(), self._backend.address
        first_seen = self._first_seen.setdefault(record.number, now)
        whose = "another " if record.writer.owner else ""
        if first_seen - min(self._first_seen.values()) > STOPPING_SECONDS:
            raise _in_use_error(address, record.writer, whose)
        if now - first_seen < WRITER_TIMEOUT_SECONDS:
            raise UnavailableError(f"{whose}{record.writer} has not closed the store {address} yet")
