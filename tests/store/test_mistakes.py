"""A store that is moved, deleted, shared with the user's files, or on a full disk."""

import errno
import hashlib
import os
import shutil
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kubeleague.errors import KubeLeagueError
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.store.folder import Folder
from kubeleague.store.reader import StoreReader, open_backend
from kubeleague.store.record import WriterId
from kubeleague.store.retry import RetryingBackend
from kubeleague.store.verifying import verify
from kubeleague.store.writer import GRACE_SECONDS, KEPT_RECORDS, StoreWriter
from tests.support.leagues import config_of

GONE = "was moved, deleted or replaced"


def new_writer(folder, **options):
    return StoreWriter(RetryingBackend(open_backend(folder)), WriterId.of_this_process(), **options)


def save(writer, data, kept=()):
    writer.commit({}, [file := writer.add_weights(data), *kept], closed=False)
    return file


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def is_sound(folder):
    findings = verify(StoreReader(Folder(str(folder))))
    return findings.is_intact and not findings.damage


def test_a_moved_folder_is_not_made_again(tmp_path):
    save(writer := new_writer(tmp_path / "store"), b"1")
    (tmp_path / "store").rename(tmp_path / "moved")
    with pytest.raises(KubeLeagueError, match=GONE):
        save(writer, b"2")
    assert not (tmp_path / "store").exists()
    assert is_sound(tmp_path / "moved")


@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_folder_that_is_moved_during_a_read_is_not_called_damaged(tmp_path, is_replaced):
    save(new_writer(tmp_path / "store"), b"1")
    reader = StoreReader(open_backend(tmp_path / "store"))
    (file,) = reader.current_record().files
    (tmp_path / "store").rename(tmp_path / "moved")
    if is_replaced:
        save(new_writer(tmp_path / "store"), b"next")
    with pytest.raises(KubeLeagueError, match=f"{GONE} while it was being read"):
        reader.file(file)


@pytest.mark.parametrize("records", [0, 1, 2, 3, 20])
def test_a_paused_writer_leaves_the_next_store_alone(tmp_path, records):
    paused = new_writer(tmp_path)
    save(paused, b"1"), save(paused, b"2")
    shutil.rmtree(tmp_path), tmp_path.mkdir()
    for number in range(records):
        save(new_writer(tmp_path), b"next %d" % number)
    before = files_in(tmp_path)
    with pytest.raises(KubeLeagueError, match=GONE):
        save(paused, b"3")
    assert files_in(tmp_path) == before


def test_a_record_that_lands_in_the_next_store_is_taken_back(tmp_path):
    class Replaced(Folder):
        def create(self, name, data):
            if name == "records/000000000002.json":
                shutil.rmtree(tmp_path)
                save(new_writer(tmp_path), b"next")
            return super().create(name, data)

    save(paused := StoreWriter(Replaced(str(tmp_path)), WriterId.of_this_process()), b"1")
    with pytest.raises(KubeLeagueError, match=GONE):
        save(paused, b"2")
    assert paused.record_numbers() == [1]
    assert is_sound(tmp_path)


@pytest.mark.s3
def test_an_emptied_bucket_is_not_written_again(bucket):
    save(writer := new_writer(bucket), b"1")
    for name in writer.backend.names(""):
        writer.backend.delete(name)
    with pytest.raises(KubeLeagueError, match=GONE):
        save(writer, b"2")
    assert writer.backend.names("") == []


def test_the_users_own_files_are_never_deleted(tmp_path):
    digest = hashlib.sha256(b"mine").hexdigest()
    for name in (".drafts/paper.md", f".drafts/{digest[:32]}", f"weights/{digest}.safetensors"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(b"mine")
    mine, ticks = files_in(tmp_path), iter(range(0, 10**9, GRACE_SECONDS))
    for number in range(2 * KEPT_RECORDS):
        save(new_writer(tmp_path, clock=ticks.__next__), b"%d" % number)
    assert mine.items() < files_in(tmp_path).items()
    assert len([*tmp_path.glob("weights/*")]) == KEPT_RECORDS + 1


class WaitedError(Exception):
    pass


def limit_disk(patch, folder, size):
    """A write that would take the folder past `size` fails, and waiting raises."""
    write = Path.write_bytes

    def write_if_it_fits(path, data):
        if sum(file.stat().st_size for file in folder.glob("*/*")) + len(data) > size:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    def wait(seconds):
        raise WaitedError

    patch.setattr(Path, "write_bytes", write_if_it_fits)
    patch.setattr(time, "sleep", wait)
    patch.setattr(os, "fsync", lambda _: None)


@settings(max_examples=20)
@given(saves=st.lists(st.tuples(st.integers(0, 9), st.booleans()), min_size=5, max_size=12))
def test_a_full_disk_is_cleared_of_garbage_and_of_nothing_else(tmp_path_factory, saves):
    folder = tmp_path_factory.mktemp("store")
    with pytest.MonkeyPatch.context() as patch:
        limit_disk(patch, folder, 35_000)
        snapshot = save(writer := new_writer(folder), b"s" * 10_000)
        for weights, restarts in saves:
            writer = new_writer(folder) if restarts else writer
            file = save(writer, b"%d" % weights * 10_000, [snapshot])
            assert writer.current_record().files == sorted([file, snapshot])
        assert is_sound(folder)


def test_a_writer_waits_once_only_the_present_record_is_left(tmp_path, monkeypatch):
    writer, pool = new_writer(tmp_path), []
    for number in range(3):
        pool.append(save(writer, b"%d" % number * 10_000, pool))
    limit_disk(monkeypatch, tmp_path, 35_000)
    with pytest.raises(WaitedError):
        save(writer, b"3" * 10_000, pool)
    assert (writer.record_numbers(), is_sound(tmp_path)) == ([3], True)


@pytest.mark.parametrize(
    ("total", "free", "warns"), [(10, 2.1, False), (10, 1.9, True), (1000, 50, False)]
)
def test_a_disk_that_is_getting_full_is_reported(tmp_path, monkeypatch, total, free, warns):
    usage = shutil.disk_usage(tmp_path)._replace(total=total * 2**30, free=free * 2**30)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    coordinator = Coordinator(config_of(), str(tmp_path), WriterId.of_this_process(), False)
    expected = f"the disk of the store {tmp_path} has less than 2,048 MiB free"
    assert (coordinator.progress().store_warning or "").startswith(expected) == warns
