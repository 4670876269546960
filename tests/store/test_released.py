"""Every release must open the stores in `released`. Never change one: add another."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import kubeleague
from kubeleague.runtime.saved import open_league
from kubeleague.store.reader import open_backend
from kubeleague.store.record import FORMAT, WriterId
from kubeleague.store.writer import StoreWriter

RELEASED = Path(__file__).parent / "released"
POINTS_PER_MU = 29.4809


def answers_of(folder):
    """What the league's players do on some boards, and how it has rated them."""
    boards, answers = np.random.default_rng(0).integers(2, size=(12, 3, 3, 3)), {}
    rows = {row.name: row for row in open_league(folder / "league")[1].standings()}
    for row in rows.values():
        # The answers hold OpenSkill's estimate, on the scale of ratings.
        rating = 1500 + POINTS_PER_MU * (row.mu - rows["random"].mu)
        answers[row.name] = {"rating": round(rating), "matches": row.matches, "moves": ""}
        if row.kind != "scripted":
            policy, state = kubeleague.load(folder / "league", row.name), None
            for board in boards:
                move, state = policy.act(board, np.ones(9, bool), state=state, greedy=True)
                answers[row.name]["moves"] += str(move)
    return answers


@pytest.fixture(params=range(1, FORMAT + 1))
def folder(request, tmp_path):
    return shutil.copytree(RELEASED / f"format-{request.param}", tmp_path, dirs_exist_ok=True)


def test_its_players_play_and_are_rated_as_they_were(folder):
    assert answers_of(folder) == json.loads((folder / "answers.json").read_text())


def test_its_league_has_ratings_with_intervals_and_is_still_finished(kubeleague, folder):
    shown = json.loads(kubeleague("standings", folder / "league", "--json")[1])
    assert shown["best"] == "evolved@1"
    assert all(row["interval"][0] < row["rating"] < row["interval"][1] for row in shown["players"])
    assert "stop condition already" in kubeleague("run", "league.json", "--store=league")[2]


@pytest.mark.parametrize("kind", ["league", "tournament", "sweep"])
def test_it_is_whole_and_can_be_shown(kubeleague, folder, kind):
    for verb in ("verify", "standings", "report"):
        status, _, error = kubeleague(verb, folder / kind)
        assert status == 0, error


def test_all_three_go_on_from_it(kubeleague, folder):
    def run(kind, *options):
        status, _, log = kubeleague("run", f"{kind}.json", "--store", kind, "--serial", *options)
        assert status == 0, log
        return log

    before = open_league(folder / "league")[1].state
    assert "Resuming old from 20 matches" in run("tournament", "--set=spec.stop.matches=40")
    assert "Running 0 of 1 trials" in run("sweep")
    run("league", f"--set=spec.stop.steps={before.steps + 10_000}")
    after = open_league(folder / "league")[1].state
    assert before.frozen.keys() < after.frozen.keys()
    assert all(after.learning[name].steps > own.steps for name, own in before.learning.items())


def test_a_field_of_a_later_release_is_not_taken_for_damage(kubeleague, folder):
    writer = StoreWriter(open_backend(folder / "league"), WriterId.of_this_process())
    writer.previous.content["spec"]["stop"]["euros"] = 5
    writer.commit(writer.previous.content, writer.previous.files, closed=True)
    status, _, error = kubeleague("standings", folder / "league")
    assert (status, "spec.stop.euros, which this release lacks; upgrade" in error) == (2, True)
