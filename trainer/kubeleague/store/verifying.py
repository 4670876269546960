"""Checks every hash in a store, and rolls a damaged store back to its last intact record."""

import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

from kubeleague.errors import InputError
from kubeleague.store.backend import DamagedError
from kubeleague.store.reader import HISTORY, READS_AT_ONCE, StoreReader, record_name
from kubeleague.store.record import Record, WriterId
from kubeleague.store.writer import confirm_newest


@dataclass
class VerifyResult:
    """What `verify` found in a store: the damaged files, and the last record that can be used."""

    present: int
    """The highest record's number."""

    last_intact: Record | None = None
    """The newest record that is undamaged, along with every file that it names."""

    checked: set[str] = field(default_factory=set)
    damage: dict[str, str] = field(default_factory=dict)
    """What is wrong with each damaged file, by its name."""

    @property
    def is_intact(self) -> bool:
        return self.last_intact is not None and self.last_intact.number == self.present


def verify(
    store: StoreReader,
    read_content: Callable[[Record], object] = lambda _: None,
    read_segment: Callable[[str, bytes], object] = lambda *_: None,
) -> VerifyResult:
    """Checks every record and file. `read_content` and `read_segment` parse a record's content and
    a history file as the commands do, and raise `DamagedError` for what those would refuse."""
    numbers = store.record_numbers() or [store.current_record().number]
    verifier = _Verifier(store, result := VerifyResult(numbers[-1]), read_content, read_segment)
    # The records are read first, because a running league prunes them sooner than their files.
    records = [verifier.record(number) for number in numbers]
    unread = {number for number, record in zip(numbers, records, strict=True) if record is None}
    gone = unread.difference(store.record_numbers())
    if result.present in gone:
        return verify(store, read_content, read_segment)
    for number in gone:
        del result.damage[record_name(number)]
    for record in filter(None, records):
        if verifier.is_intact(record):
            result.last_intact = record
    return result


def roll_back(store: StoreReader, intact: Record, present: int) -> None:
    """Writes the record `intact` again, after the record numbered `present`. Deletes nothing."""
    with suppress(DamagedError):
        if store.current_record().writer_is_alive():
            raise InputError(f"the store {store.backend.address} is in use; stop its run first")
    # `leaving` starts empty, since the records in between may name any file.
    changes = {"number": present + 1, "time": time.time(), "closed": True, "leaving": {}}
    record = intact.model_copy(update=changes | {"writer": WriterId.of_this_process()})
    created = store.backend.create(record_name(record.number), record.to_bytes())
    confirm_newest(store, record.number, created)


class _Verifier:
    """Checks records and their files, reading each once, and notes damage in a `VerifyResult`."""

    def __init__(
        self,
        store: StoreReader,
        result: VerifyResult,
        read_content: Callable[[Record], object],
        read_segment: Callable[[str, bytes], object],
    ) -> None:
        self._store, self._result = store, result
        self._read_content, self._read_segment = read_content, read_segment
        self._previous_segments: dict[str, str | None] = {}

    def record(self, number: int) -> Record | None:
        self._result.checked.add(record_name(number))
        try:
            self._read_content(record := self._store.record(number))
        except DamagedError as error:
            self._result.damage[error.name] = error.cause
            return None
        return record

    def is_intact(self, record: Record) -> bool:
        with ThreadPoolExecutor(READS_AT_ONCE) as pool:
            for _ in pool.map(self._file, set(record.files) - self._result.checked):
                pass
        history = [*self._history(record.content.get("history"))]
        return self._result.damage.keys().isdisjoint([*record.files, *history])

    def _history(self, name: str | None) -> Iterator[str]:
        while name:
            yield name
            if name not in self._previous_segments:
                data = self._file(name)
                self._previous_segments[name] = json.loads(data)["previous"] if data else None
            name = self._previous_segments[name]

    def _file(self, name: str) -> bytes | None:
        self._result.checked.add(name)
        try:
            data = self._store.file(name)
            if name.startswith(HISTORY):
                self._read_segment(name, data)
        except DamagedError as error:
            self._result.damage[error.name] = error.cause
            return None
        return data
