"""Every release must open the stores in `released`. Never change one: add another."""

import json
import shutil
from pathlib import Path

import pytest

from kubeleague.evaluation.open_store import open_store_of_any_kind
from kubeleague.networks.weights import unpack_tensors
from kubeleague.saved.league import open_league, read_history
from kubeleague.store.reader import open_backend
from kubeleague.store.record import FORMAT, WriterId
from kubeleague.store.writer import StoreWriter
from tests.store.releasing import answers_of

RELEASED = Path(__file__).parent / "released"
FOLDERS = ["88c8502", *(f"format-{number}" for number in range(1, FORMAT + 1))]


@pytest.fixture(params=FOLDERS)
def folder(request, tmp_path):
    return shutil.copytree(RELEASED / request.param, tmp_path, dirs_exist_ok=True)


def test_its_players_play_and_are_rated_as_they_were(folder):
    assert answers_of(folder) == json.loads((folder / "answers.json").read_text())


def test_its_league_has_ratings_with_intervals_and_is_still_finished(kubeleague, folder):
    shown = json.loads(kubeleague("standings", folder / "league", "--json")[1])
    rated = [row for row in shown["players"] if row["kind"] == "snapshot"]
    assert shown["best"] == max(rated, key=lambda row: row["rating"])["name"]
    assert all(row["interval"][0] < row["rating"] < row["interval"][1] for row in shown["players"])
    assert "stop condition already" in kubeleague("run", "league.json", "--store=league")[2]


@pytest.mark.parametrize("kind", ["league", "tournament", "sweep"])
def test_it_is_whole_and_can_be_shown(kubeleague, folder, kind):
    for verb in ("verify", "standings", "report"):
        status, _, error = kubeleague(verb, folder / kind)
        assert status == 0, error


def test_its_tournament_and_its_sweep_go_on(kubeleague, folder):
    def run(kind, *options):
        status, _, log = kubeleague("run", f"{kind}.json", "--store", kind, "--serial", *options)
        assert status == 0, log
        return log

    assert "Resuming old from 20 matches" in run("tournament", "--set=spec.stop.matches=40")
    assert "Running 0 of 1 trials" in run("sweep")


@pytest.mark.parametrize(("told", "status"), [("false", 0), ("true", 2)])
def test_networks_from_before_seat_input_count_as_not_told(kubeleague, tmp_path, told, status):
    shutil.copytree(RELEASED / "88c8502", tmp_path, dirs_exist_ok=True)
    edit = f"--set=spec.players.0.model.seatInput={told}"
    assert kubeleague("run", "league.json", "--store=league", "--serial", edit)[0] == status


def raw(store):
    return json.loads(max(store.glob("records/*")).read_text())["content"]


def holds(new, old):
    """Whether every field of `old` has its value in `new`."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("kind", ["league", "tournament", "sweep"])
def test_every_field_is_read_with_its_value(folder, kind):
    opened = open_store_of_any_kind(str(folder / kind))
    saved = opened[1] if kind == "league" else opened
    assert holds(saved.model_dump(mode="json"), raw(folder / kind))


def test_its_learners_go_on_with_their_training_state_and_its_history_is_kept(kubeleague, folder):
    def counts():
        store, saved = open_league(folder / "league")
        files = {name: own.checkpoint.training for name, own in saved.state.learning.items()}
        states = {name: unpack_tensors(store.file(file)) for name, file in files.items()}
        notes = {name: json.loads(note) for name, (_, note) in states.items()}
        return saved, notes, states["evolved"][0], [*read_history(store, saved)]

    before, old_notes, _, old_history = counts()
    more = f"--set=spec.stop.steps={before.state.steps + 8000}"
    assert kubeleague("run", "league.json", "--store=league", "--serial", more)[0] == 0
    after, notes, search, history = counts()
    assert before.state.frozen.keys() < after.state.frozen.keys()
    assert all(notes[name]["updates"] > old["updates"] > 0 for name, old in old_notes.items())
    assert search["generations"] == notes["evolved"]["updates"]
    assert history[-len(old_history) :] == old_history
    assert after.training[-1].to_steps == after.state.steps
    assert after.training[0].from_steps == 0


@pytest.mark.parametrize("kind", ["training", "rating", "tournament"])
def test_a_store_that_a_reward_of_nan_has_ruined_goes_on(kubeleague, tmp_path, kind):
    shutil.copytree(RELEASED / "88c8502-ruined", tmp_path, dirs_exist_ok=True)
    assert '"totalReturn":null' in max(tmp_path.glob(f"{kind}/records/*")).read_text()
    for verb in ("verify", "standings"):
        assert kubeleague(verb, kind)[0] == 0
    more = "--set=spec.stop.matches=" + ("40" if kind == "tournament" else "700")
    status, _, error = kubeleague("run", f"{kind}.json", "--store", kind, "--serial", more)
    assert status == 0, error
    players = json.loads(kubeleague("standings", kind, "--json")[1])["players"]
    assert [row["meanReturn"] for row in players] == [10] * len(players)
    assert kubeleague("verify", kind)[1].startswith("The present record")


def test_a_field_of_a_later_release_is_not_taken_for_damage(kubeleague, folder):
    writer = StoreWriter(open_backend(folder / "league"), WriterId.of_this_process())
    writer.previous.content["spec"]["stop"]["euros"] = 5
    writer.commit(writer.previous.content, writer.previous.files, closed=True)
    status, _, error = kubeleague("standings", folder / "league")
    assert (status, "spec.stop.euros, which this release lacks; upgrade" in error) == (2, True)
