import pytest

from kubeleague.runtime.coordinator.resuming import resume_under
from kubeleague.saved.league import Segment
from kubeleague.store.backend import DamagedError
from kubeleague.store.folder import Folder
from kubeleague.store.reader import StoreReader, record_name
from kubeleague.store.record import WriterId
from kubeleague.store.writer import StoreWriter
from tests.support.leagues import config_of


@pytest.fixture
def store(tmp_path):
    """Three records, each with weights and history of its own, and one snapshot in all."""
    writer = StoreWriter(Folder(str(tmp_path / "store")), WriterId.of_this_process())
    saved = resume_under(config_of(), None, "store")
    snapshot = writer.add_weights(b"a snapshot")
    for steps in (100, 200, 300):
        segment = Segment(previous=saved.history, time=0, steps=steps, leaderboard=[], learners=[])
        saved.history = writer.add_history(segment.model_dump_json().encode())
        saved.state.steps, weights = steps, writer.add_weights(b"%d" % steps)
        content = saved.model_dump(mode="json") | {"weights": weights, "snapshot": snapshot}
        writer.commit(content, [snapshot, weights], closed=steps == 300)
    return StoreReader(writer.backend)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_whole_store_passes(kubeleague, store):
    code, out, _ = kubeleague("verify", store.backend.address)
    assert (code, out) == (0, "The present record, 3, is whole; 10 files checked.\n")


@pytest.mark.parametrize("part", ["record", "weights", "history"])
def test_damage_is_named_and_rolled_back_with_nothing_deleted(kubeleague, store, tmp_path, part):
    name = record_name(3) if part == "record" else store.record(3).content[part]
    path = tmp_path / "store" / name
    path.write_bytes(path.read_bytes()[:-1])
    before = files_in(tmp_path / "store")

    code, out, err = kubeleague("verify", store.backend.address)
    assert code != 0
    assert out.startswith(f"{name}: ")
    assert "--roll-back goes on from record 2" in err
    assert files_in(tmp_path / "store") == before

    assert kubeleague("verify", store.backend.address, "--roll-back")[0] == 0
    assert store.current_record().content["state"]["steps"] == 200
    assert before.items() < files_in(tmp_path / "store").items()
    assert kubeleague("verify", store.backend.address)[0] == 0


@pytest.mark.parametrize("part", ["record", "history"])
def test_what_readers_refuse_is_damage_although_its_hash_is_right(kubeleague, store, part):
    writer = StoreWriter(store.backend, WriterId.of_this_process())
    content, name = writer.previous.content, record_name(4)
    if part == "record":
        content["state"]["seconds"] = None
    else:
        segment = store.file(content["history"]).replace(b'"time":0.0', b'"time":null')
        content["history"] = name = writer.add_history(segment)
    writer.commit(content, writer.previous.files, closed=True)
    code, out, _ = kubeleague("verify", store.backend.address)
    assert (code, out.partition(": ")[0]) == (1, name)
    assert "from record 4 to 3" in kubeleague("verify", store.backend.address, "--roll-back")[1]
    assert kubeleague("verify", store.backend.address)[0] == 0


def test_a_loss_that_every_record_shares_cannot_be_rolled_back(kubeleague, store):
    store.backend.delete(snapshot := store.record(3).content["snapshot"])
    code, out, err = kubeleague("verify", store.backend.address, "--roll-back")
    assert code != 0
    assert out.startswith(f"{snapshot}: ")
    assert "restore those files from a copy" in err
    assert store.record_numbers() == [1, 2, 3]


def test_a_store_in_use_is_not_rolled_back(kubeleague, store):
    writer = StoreWriter(store.backend, WriterId.of_this_process())
    writer.commit({}, [weights := writer.add_weights(b"400")], closed=False)
    store.backend.delete(weights)
    assert "is in use" in kubeleague("verify", store.backend.address, "--roll-back")[2]
    assert store.current_record().number == 4


def test_a_changed_digit_in_a_record_is_noticed(store, tmp_path):
    path = tmp_path / "store" / record_name(3)
    path.write_bytes(path.read_bytes().replace(b'"steps":300', b'"steps":301'))
    with pytest.raises(DamagedError, match="does not match its hash"):
        store.current_record()
