import time

import pytest

from kubeleague import InputError
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.pod.coordinator import writer_id
from kubeleague.spec.wire.pods import TAKE_STORE_ANNOTATION, PodSettings
from kubeleague.store import retry
from kubeleague.store.copying import copy_store
from kubeleague.store.folder import Folder
from kubeleague.store.reader import StoreReader
from kubeleague.store.record import WriterId
from kubeleague.store.takeover import take_store
from tests.operator.test_lost_stores import told_to_the_coordinator
from tests.operator.world import World
from tests.support.leagues import config_of

FIRST = "League team-a/demo", "uid-1"
REAPPLIED = "League team-a/demo", "uid-2"
NAMESAKE = "League team-b/demo", "uid-3"
LOCAL = ()


def take(folder, owner, before_commit=lambda: None, **options):
    writers = []

    def first_commit(writer):
        before_commit()
        writers.append(writer)
        writer.commit({}, [], closed=False)

    identity = WriterId.of_this_process(*owner)
    take_store(Folder(str(folder)), identity, True, first_commit, **options)
    return writers[-1]


def present(folder):
    record = StoreReader(Folder(str(folder))).current_record()
    return record.number, record.writer.owner_uid


@pytest.fixture
def waits(monkeypatch):
    """Time passes only in sleeps, and each sleep ends by calling `then`."""

    class Waits:
        seconds, then = 0, staticmethod(lambda: None)

        def sleep(self, seconds):
            self.seconds += seconds
            self.then()

    monkeypatch.setattr(time, "sleep", (own := Waits()).sleep)
    monkeypatch.setattr(time, "monotonic", lambda: own.seconds)
    monkeypatch.setattr(retry, "_seconds_lost", 0.0)
    return own


@pytest.mark.parametrize("second", [NAMESAKE, LOCAL])
def test_a_live_owner_is_named_at_once_and_keeps_its_store(tmp_path, waits, second):
    first = take(tmp_path, FIRST)
    with pytest.raises(InputError, match="is in use by League team-a/demo;"):
        take(tmp_path, second)
    assert (waits.seconds, first.commit({}, [], closed=True).number) == (0, 2)


@pytest.mark.parametrize("end", ["closed", "killed", "then run locally"])
def test_an_owner_that_is_not_writing_keeps_its_store_too(tmp_path, monkeypatch, end):
    take(tmp_path, FIRST).commit({}, [], closed=end != "killed")
    if end == "then run locally":
        take(tmp_path, LOCAL).commit({}, [], closed=True)
    later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: later)
    before = present(tmp_path)
    with pytest.raises(InputError, match=r"belongs to League team-a/demo;.*take-store-from"):
        take(tmp_path, NAMESAKE)
    assert present(tmp_path) == before
    assert take(tmp_path, REAPPLIED).previous.number == before[0] + 1


def test_the_annotation_moves_a_store_from_the_namespace_that_it_names(tmp_path):
    def pod_in_team_b(annotation):
        world = World()
        metadata = {"name": "demo", "namespace": "team-b"}
        world.league["metadata"] |= metadata | {"annotations": {TAKE_STORE_ANNOTATION: annotation}}
        own = writer_id(PodSettings.model_validate(told_to_the_coordinator(world.settle())))
        return own.owner, own.owner_uid, own.takes_from

    first = take(tmp_path, FIRST)
    with pytest.raises(InputError, match="is in use by League team-a/demo;"):
        take(tmp_path, pod_in_team_b("team-a"))
    first.commit({}, [], closed=True)
    with pytest.raises(InputError, match="belongs to League team-a/demo;"):
        take(tmp_path, pod_in_team_b("team-c"))
    take(tmp_path, pod_in_team_b("team-a")).commit({}, [], closed=True)
    with pytest.raises(InputError, match="belongs to League team-b/demo;"):
        take(tmp_path, FIRST)


def test_a_fetched_copy_belongs_to_nobody(tmp_path):
    copy_store(take(tmp_path / "store", FIRST), StoreReader(Folder(str(tmp_path / "copy"))))
    assert take(tmp_path / "copy", NAMESAKE).previous.owner == "League team-b/demo"


def test_of_two_owners_that_start_together_the_slower_is_refused(tmp_path):
    with pytest.raises(InputError, match="is in use by League team-a/demo;"):
        take(tmp_path, NAMESAKE, before_commit=lambda: take(tmp_path, FIRST))
    assert present(tmp_path) == (1, "uid-1")


def test_a_new_pod_of_the_same_resource_takes_over_at_once(tmp_path, waits):
    take(tmp_path, FIRST)
    take(tmp_path, FIRST)
    assert (waits.seconds, present(tmp_path)) == (0, (2, "uid-1"))


@pytest.mark.parametrize(
    ("earlier", "name"), [(FIRST, "another League team-a/demo"), (LOCAL, "process")]
)
class TestAPodThatFindsAnEarlierWriter:
    def test_waits_until_it_closes(self, tmp_path, waits, earlier, name):
        old, outages = take(tmp_path, earlier), []

        def stop_slowly():
            outages.append(retry.outage())
            old.commit({}, [], closed=waits.seconds >= 20)

        waits.then = stop_slowly
        take(tmp_path, REAPPLIED)
        assert (waits.seconds, present(tmp_path)) == (20, (12, "uid-2"))
        assert outages[0].startswith(name)

    def test_waits_until_it_is_silent(self, tmp_path, waits, earlier, name):
        take(tmp_path, earlier)
        take(tmp_path, REAPPLIED)
        assert (waits.seconds, present(tmp_path)) == (120, (2, "uid-2"))

    def test_is_refused_if_it_keeps_writing(self, tmp_path, waits, earlier, name):
        old = take(tmp_path, earlier)
        waits.then = lambda: waits.seconds % 30 or old.commit({}, [], closed=False)
        with pytest.raises(InputError, match=f"is in use by {name}"):
            take(tmp_path, REAPPLIED)
        assert (waits.seconds, old.commit({}, [], closed=True).number) == (90, 5)


def test_a_coordinator_takes_only_the_store_that_it_expects(tmp_path):
    config = config_of()

    def start(folder, expected=None):
        identity = WriterId.of_this_process(*FIRST)
        address = str(tmp_path / folder)
        return Coordinator(config, address, identity, True, expected_store=expected).progress()

    made = start("store")
    again = start("store", made.store_id)
    assert (made.resumed_from_steps, again.resumed_from_steps) == (None, 0)
    assert made.store_id == again.store_id != start("other").store_id
    with pytest.raises(InputError, match=f"the store {tmp_path}/other was replaced"):
        start("other", made.store_id)
    with pytest.raises(InputError, match=f"the store {tmp_path}/gone has vanished"):
        start("gone", made.store_id)
    assert present(tmp_path / "other")[0] == 1
    assert not (tmp_path / "gone").exists()
