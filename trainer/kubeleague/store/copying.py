"""Copies a store, even while it is being written."""

from concurrent.futures import ThreadPoolExecutor

from kubeleague.errors import InputError
from kubeleague.store.reader import READS_AT_ONCE, WEIGHTS, StoreReader, record_name
from kubeleague.store.record import Record

# The writer id in a copied record. It marks an unchanged copy, which a later fetch may update.
_COPIER = "fetch"


def copy_store(source: StoreReader, target: StoreReader) -> Record:
    """Copies the current record and every file that it names. The record is written last, so an
    interrupted copy is not a store, and the next attempt fetches only what is missing."""
    record, existing = source.current_record(), target.newest_record()
    if existing and not _is_earlier_copy(existing, record):
        raise InputError(
            f"{target.backend.address} holds another store, or one that has been changed since it "
            "was fetched; choose another folder"
        )

    def copy(name: str) -> None:
        target.backend.create(name, source.file(name))

    with ThreadPoolExecutor(READS_AT_ONCE) as pool:
        list(pool.map(copy, set(record.files) - set(target.backend.names(WEIGHTS))))
    already_copied = existing.content.get("history") if existing else None
    for name, data in source.history(record.content.get("history"), until=already_copied):
        target.backend.create(name, data)
    writer = record.writer.model_copy(update={"id": _COPIER})
    copied = record.model_copy(update={"closed": True, "writer": writer, "owner": None})
    target.backend.create(record_name(record.number), copied.to_bytes())
    return record


def _is_earlier_copy(existing: Record, record: Record) -> bool:
    is_same = existing.store == record.store and existing.number <= record.number
    return is_same and existing.writer.id == _COPIER
