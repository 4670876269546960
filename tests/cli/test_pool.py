"""`pool`, `fetch` and `rank`."""

import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import save_file

from kubeleague.runtime.pod.api import PodApi
from kubeleague.spec.wire.pods import read_token
from kubeleague.store.reader import open_backend
from tests.support.leagues import saved, train
from tests.support.waiting import free_port

LONGER = "spec.stop.steps=135000", "spec.players.main.snapshot.everySteps=4000"


@pytest.fixture
def store(trained_store, tmp_path):
    return shutil.copytree(trained_store, tmp_path / "store")


def test_pins_retirements_and_newcomers_hold_when_the_league_goes_on(
    kubeleague, store, trained_store
):
    assert (
        kubeleague("pool", store, "--pin=main@1", "--retire=main@2", "--add=search=mcts:2")[0] == 0
    )
    assert kubeleague("pool", store, f"--add=old={trained_store}", "--player=main@2")[0] == 0
    train(store, *LONGER, "spec.pool.maxSize=5")
    rows = {
        row["name"]: row for row in json.loads(kubeleague("pool", store, "--json")[1])["players"]
    }
    kept = {name for name, row in rows.items() if not row["retired"]}
    assert kept == {
        "random",
        "search",
        "old",
        "main@1",
        saved(store).state.newest_snapshot("main").name,
    }
    assert (rows["main@1"]["pinned"], rows["old"]["kind"]) == (True, "imported")
    assert rows["old"]["rating"] > 1500
    assert "pinned" in kubeleague("pool", store)[1]


def test_a_manifest_retires_a_snapshot_too(store):
    train(store, "spec.stop.steps=120000", "spec.pool.retired=[main@2]")
    assert [player.name for player in saved(store).state.pool] == ["random", "main@1", "main@3"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--pin=main@1", "--retire=mian@2"], "did you mean 'main@2'?"),
        (["--retire=random"], "goes by the manifest's `players`"),
        (["--add=main=random"], "the name main is taken"),
        (["--add=a b=random"], "is no name"),
        (["--add=mcts:10"], "expected NAME=SOURCE"),
        (["--add=x=constant:99"], "is no action of this game"),
        (["--add=x=gone.safetensors"], "there is no file gone.safetensors"),
    ],
)
def test_a_refused_change_writes_nothing(kubeleague, store, flags, message):
    before = set(store.rglob("*"))
    status, _, error = kubeleague("pool", store, *flags)
    assert (status, message in error, set(store.rglob("*"))) == (2, True, before), error


@pytest.fixture
def served(store, monkeypatch):
    """The store as `league/small`, the way a pod sees it."""
    api, port = PodApi("secret", None, open_backend(store)), free_port()
    api.ready = True
    api.serve("127.0.0.1", port)
    monkeypatch.setenv("KUBELEAGUE_READ_URL_SMALL", f"http://127.0.0.1:{port}")
    monkeypatch.setenv("KUBELEAGUE_READ_TOKEN_SMALL", read_token("secret"))
    return "league/small"


def test_a_served_store_is_read_like_a_folder_and_never_written(
    kubeleague, store, served, monkeypatch
):
    assert kubeleague("standings", served) == kubeleague("standings", store)
    assert kubeleague("versus", served, "best", "random", "--matches=4")[0] == 0
    assert "can only be read" in kubeleague("pool", served, "--pin=main@1")[2]
    (store / "weights/notes.txt").write_text("not part of the store")
    assert open_backend(served).read("weights/notes.txt") is None
    monkeypatch.setenv("KUBELEAGUE_READ_TOKEN_SMALL", "secret")
    assert kubeleague("standings", served)[::2] == (
        1,
        "error: cannot read the store league/small: 401 the league's token is needed\n",
    )


def test_a_fetched_store_is_whole_takes_updates_and_is_not_overwritten_once_changed(
    kubeleague, store, served, tmp_path
):
    assert kubeleague("fetch", served, "copy")[0] == 0
    train(store, *LONGER)
    for _ in range(2):
        assert kubeleague("fetch", served, "copy")[0] == 0
    assert saved(tmp_path / "copy") == saved(store)
    assert {f.name for f in (tmp_path / "copy/history").iterdir()} == {
        f.name for f in (store / "history").iterdir()
    }
    assert train(tmp_path / "copy", "spec.stop.steps=137000").steps >= 137_000
    status, _, error = kubeleague("fetch", served, "copy")
    assert (status, "has been changed since" in error) == (2, True)


def test_rank_names_stores_for_their_leagues_and_prints_the_payoffs(
    kubeleague, trained_store, store
):
    flags = "--players=main@3", "--matches=120", "--serial"
    status, shown, _ = kubeleague(
        "rank", trained_store, store, f"b={store}", "random", *flags, "--json"
    )
    players = [row["name"] for row in json.loads(shown)["players"]]
    assert (status, sorted(players)) == (
        0,
        ["b/main@3", "random", "small-2/main@3", "small/main@3"],
    )
    table = kubeleague("rank", store, "random", *flags)[1]
    assert "95% interval" in table
    assert "Score against" in table


def test_rank_needs_each_of_its_players_in_only_one_store(kubeleague, trained_store, store):
    train(store, *LONGER)
    arguments = "rank", f"a={trained_store}", f"b={store}", "random", "--matches=8", "--serial"
    status, shown, log = kubeleague(*arguments, "--players=main@4", "--json")
    assert (status, "a has no player that --players names" in log) == (0, True)
    assert {row["name"] for row in json.loads(shown)["players"]} == {"b/main@4", "random"}
    shown = kubeleague(*arguments, "--players=main@4", "--players=main@1", "--json")[1]
    names = {row["name"] for row in json.loads(shown)["players"]}
    assert names == {"a/main@1", "b/main@1", "b/main@4", "random"}
    status, _, log = kubeleague(*arguments, "--players=main@44")
    assert (status, "'main@44' fits no player with weights; did you" in log) == (2, True)


def test_adding_a_file_from_elsewhere_points_to_the_manifest(kubeleague, store, tmp_path):
    save_file({"weight": np.zeros(3)}, tmp_path / "cloned.safetensors")
    status, _, error = kubeleague("pool", store, "--add=x=cloned.safetensors")
    assert (status, "list it under the manifest's `players`" in error) == (2, True)
