import json
import os
import subprocess
import sys
from contextlib import nullcontext

import pytest
from hypothesis import given
from hypothesis import strategies as st
from obstore.exceptions import GenericError

from kubeleague import InputError
from kubeleague.store.backend import DRAFTS, StoreError, new_draft_name
from kubeleague.store.folder import Folder
from kubeleague.store.reader import StoreReader, open_backend, record_name
from kubeleague.store.record import FORMAT, WriterId
from kubeleague.store.retry import RetryingBackend
from kubeleague.store.verifying import verify
from kubeleague.store.writer import GRACE_SECONDS, KEPT_RECORDS, FencedError, StoreWriter
from tests.support.crashes import crash_repeatedly


@pytest.fixture(params=["folder", pytest.param("bucket", marks=pytest.mark.s3)])
def backend(request, tmp_path):
    in_bucket = request.param == "bucket"
    return open_backend(request.getfixturevalue("bucket") if in_bucket else tmp_path / "store")


def new_writer(backend, **options):
    return StoreWriter(backend, WriterId.of_this_process(), **options)


def save(writer, number, closed=False):
    file = writer.add_weights(b"weights %d" % number)
    return writer.commit({"number": number, "file": file}, [file], closed=closed)


def read_back(backend):
    reader = StoreReader(backend)
    if record := reader.newest_record():
        assert reader.file(record.content["file"]) == b"weights %d" % record.content["number"]
    return record and record.content["number"]


def test_what_was_committed_is_read_back(backend):
    assert read_back(backend) is None
    save(new_writer(backend), 1)
    assert save(new_writer(backend), 2).number == 2
    assert read_back(backend) == 2


@pytest.mark.parametrize("records", [1, KEPT_RECORDS + 2], ids=["at-once", "after-pruning"])
def test_a_new_writer_fences_the_old_one(backend, records):
    old = new_writer(backend)
    save(old, 0)
    new = new_writer(backend)
    for number in range(1, records + 1):
        save(new, number)
    with pytest.raises(FencedError):
        save(old, 99)
    assert read_back(backend) == records
    assert save(new, 100).number == records + 2


def test_old_records_go_and_unused_weights_follow_after_a_grace_period(backend):
    now = 0
    writer = new_writer(backend, clock=lambda: now)
    pool = writer.add_weights(b"a snapshot")
    backend.create("weights/my-own-model.pt", b"not the store's")
    for number in range(KEPT_RECORDS + 5):
        writer.commit({}, [pool, writer.add_weights(b"%d" % number)], closed=False)
    assert len(writer.record_numbers()) == KEPT_RECORDS
    assert len(backend.names("weights")) == KEPT_RECORDS + 7
    now = GRACE_SECONDS + 1
    writer.commit({}, [pool], closed=False)
    needed = {file for number in writer.record_numbers() for file in writer.record(number).files}
    assert set(backend.names("weights")) == needed | {"weights/my-own-model.pt"}


def test_many_short_runs_collect_as_one_long_run_does(tmp_path):
    backend = Folder(str(tmp_path))
    save(new_writer(backend, clock=lambda: 0), -1)
    new_writer(backend).add_weights(b"of a writer that was killed before its record")
    backend.create(new_draft_name(), b"")
    ticks = iter(range(0, 10**9, GRACE_SECONDS))
    for number in range(2 * KEPT_RECORDS):
        save(new_writer(backend, clock=ticks.__next__), number, closed=True)
    assert len(backend.names("weights")) == KEPT_RECORDS
    assert backend.names(DRAFTS) == []


def test_weights_that_are_added_again_get_their_grace_again(tmp_path):
    ticks = iter(range(0, 10**9, GRACE_SECONDS))
    writer = new_writer(Folder(str(tmp_path)), clock=ticks.__next__)
    for _ in range(2 * KEPT_RECORDS):
        name = writer.add_weights(b"wanted by a later record")
        writer.commit({}, [], closed=False)
        assert writer.file(name)


def test_a_writer_whose_draft_is_cleared_by_its_successor_is_told_so(tmp_path, monkeypatch):
    old = new_writer(Folder(str(tmp_path)))
    save(old, 1)

    def taken_over_first(draft, path):
        monkeypatch.undo()
        save(new_writer(old.backend), 2)
        os.link(draft, path)

    monkeypatch.setattr(os, "link", taken_over_first)
    with pytest.raises(FencedError):
        save(old, 3)


def test_damage_is_named(backend):
    record = save(new_writer(backend), 1)
    for name in (record.files[0], record_name(1)):
        backend.delete(name)
        backend.create(name, b"garbage")
        with pytest.raises(StoreError, match=f"is damaged at {name}"):
            read_back(backend)


def last_if_undamaged(reader):
    findings = verify(reader)
    return findings.is_intact and not findings.damage and findings.last_intact


@pytest.mark.parametrize("read", [StoreReader.newest_record, last_if_undamaged])
def test_a_record_that_is_listed_only_for_a_moment_is_no_damage(tmp_path, read):
    phantoms = [record_name(2)]

    class Hasty(Folder):
        def names(self, folder):
            return super().names(folder) + ([phantoms.pop()] if phantoms else [])

    record = save(new_writer(Folder(str(tmp_path))), 1)
    assert read(StoreReader(Hasty(str(tmp_path)))) == record


def test_a_record_cannot_name_a_file_outside_the_store(tmp_path):
    with pytest.raises(StoreError, match="no file of a store has such a name"):
        StoreReader(Folder(str(tmp_path))).file("../secret")


def test_a_newer_format_is_refused(tmp_path):
    backend = Folder(str(tmp_path))
    backend.create(record_name(1), json.dumps({"format": FORMAT + 1}).encode())
    with pytest.raises(InputError, match=f"has format {FORMAT + 1}"):
        read_back(backend)


def test_a_server_that_ignores_conditional_writes_is_refused(tmp_path):
    class Careless(Folder):
        def create(self, name, data):
            self.delete(name)
            return super().create(name, data)

    with pytest.raises(InputError, match="ignores If-None-Match"):
        save(new_writer(Careless(str(tmp_path))), 1)


def test_a_file_system_without_hard_links_is_named(tmp_path, monkeypatch):
    def refuse(source, target):
        raise OSError(95, "Operation not supported", source, None, target)

    monkeypatch.setattr(os, "link", refuse)
    with pytest.raises(StoreError, match="must support hard links"):
        save(new_writer(Folder(str(tmp_path))), 1)


@pytest.mark.s3
@pytest.mark.parametrize("arrived", [True, False])
def test_a_write_whose_answer_is_lost_is_not_taken_for_a_lost_race(bucket, arrived):
    backend = open_backend(bucket)
    real, failures = backend._objects, [GenericError("connection reset")]

    class Flaky:
        def put(self, *arguments, **options):
            if arrived or not failures:
                real.put(*arguments, **options)
            if failures:
                raise failures.pop()

    backend._uploads = Flaky()
    assert backend.create("records/x", b"mine")
    assert backend.read("records/x") == b"mine"


@pytest.mark.s3
def test_wrong_keys_are_named(bucket, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "not-the-secret")
    with pytest.raises(StoreError, match=r"(?s)cannot list the store.*SignatureDoesNotMatch"):
        read_back(RetryingBackend(open_backend(bucket)))  # They are nothing to wait out.


def test_a_writer_is_alive_until_it_closes_or_its_process_ends(tmp_path):
    writer = new_writer(Folder(str(tmp_path)))
    record = save(writer, 1)
    assert record.writer_is_alive()
    assert not save(writer, 2, closed=True).writer_is_alive()

    def alive(age=0, **identity):
        changes = {"writer": record.writer.model_copy(update=identity), "time": record.time - age}
        return record.model_copy(update=changes).writer_is_alive()

    with subprocess.Popen([sys.executable, "-c", ""]) as gone:
        pass
    assert not alive(pid=gone.pid)
    assert not alive(started=record.writer.started - 60)
    assert alive(host="elsewhere")
    assert not alive(host="elsewhere", age=600)


@pytest.mark.s3
def test_a_refused_create_spoils_no_later_write(bucket):
    backend = open_backend(bucket)
    backend.create("taken", b"first")
    for number in range(10):
        assert not backend.create("taken", bytes(100_000))
        assert backend.create(f"next-{number}", b"")


def test_no_kill_in_mid_write_loses_a_commit_or_a_file(backend, request):
    keys = request.getfixturevalue("s3_server").environment if "://" in backend.address else None
    assert crash_repeatedly(backend.address, keys, seeds=range(25)).total() == 25
    assert StoreReader(backend).record_numbers()[-1] > KEPT_RECORDS, (
        "old records were pruned along the way"
    )


@given(turns=st.lists(st.tuples(st.integers(0, 2), st.booleans()), max_size=15))
def test_of_any_writers_in_any_order_only_the_newest_succeeds(tmp_path_factory, turns):
    backend, writers, newest, saves = Folder(str(tmp_path_factory.mktemp("store"))), {}, None, 0
    for name, starts_anew in turns:
        if starts_anew or name not in writers:
            writers[name], newest = new_writer(backend), name
        with nullcontext() if name == newest else pytest.raises(FencedError):
            saves = save(writers[name], saves + 1).content["number"]
        assert read_back(backend) == saves
