"""Tournaments on real games, stores and servers."""

import shutil
import time
from contextlib import closing

import pytest

import kubeleague
from kubeleague import InputError
from kubeleague.league.tournament import plan
from kubeleague.runtime.local.run import prepare
from kubeleague.runtime.local.serial import SerialWorkers
from kubeleague.runtime.tournament import entrant_watcher
from kubeleague.runtime.tournament.coordinator import TournamentCoordinator
from kubeleague.saved.league import open_league
from kubeleague.store.record import WriterId
from tests.support.guest import first_legal, guest
from tests.support.leagues import own_game, train
from tests.support.tournaments import manifest

TIC_TAC_TOE = {"name": "openspiel:tic_tac_toe"}


def play(store, *entrants, **spec):
    return kubeleague.run(manifest(*entrants, **spec), store, serial=True)


def names(result):
    return [row.name for row in result.players]


def contents(folder):
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


def weights_of(store, player="main"):
    reader, saved = open_league(store)
    return reader.file(saved.weights_of(player))


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(plan, "_PAUSE_SECONDS_PER_FAILURE", 0)
    monkeypatch.setattr(entrant_watcher, "POLL_SECONDS", 0.05)


def test_deeper_searches_rank_higher_on_rays_actors(tmp_path):
    order = ["mcts:300", "mcts:10", "random"]
    tournament = manifest(*order[::-1], game={"name": "connect-four"}, stop={"matches": 72})
    result = kubeleague.run(tournament, tmp_path)
    assert names(result) == order
    assert (result.matches, result.players[-1].rating) == (72, 1500)


def test_stores_and_folders_meet_and_are_only_read(trained_store, tmp_path):
    (folder := tmp_path / "weights").mkdir()
    (folder / "copy.safetensors").write_bytes(weights_of(trained_store))
    before = contents(trained_store) | contents(folder)
    old = {"name": "old", "store": str(trained_store), "players": ["main@[13]"]}
    result = play(tmp_path / "t", old, {"name": "dir", "weights": str(folder)}, "random")
    assert sorted(names(result)) == ["dir/copy", "old/main@1", "old/main@3", "random"]
    assert names(result)[-1] == "random"
    assert result.payoffs["dir/copy"]["old/main@3"].score == pytest.approx(0.5, abs=0.12)
    assert sum(row.nash for row in result.players) == pytest.approx(1)
    assert contents(trained_store) | contents(folder) == before


def test_it_resumes_with_other_entrants_and_refuses_another_meaning_of_a_name(tmp_path):
    first = play(tmp_path, "random", "mcts:5", game=TIC_TAC_TOE, stop={"matches": 40})
    second = play(
        tmp_path, "random", "mcts:5", "constant:0", game=TIC_TAC_TOE, stop={"matches": 60}
    )
    assert (first.matches, second.matches) == (40, 60)
    assert {row.name: row.matches for row in second.players}["constant:0"] == 20
    with pytest.raises(InputError, match=r"entrants\[1\]: .*mcts:5.*, not .*mcts:6"):
        play(tmp_path, "random", {"name": "mcts:5", "scripted": "mcts:6"}, game=TIC_TAC_TOE)


def test_it_follows_a_folder_past_a_half_written_file_and_a_league_to_its_end(tmp_path):
    league, folder = tmp_path / "league", tmp_path / "folder"
    train(league, "spec.stop.steps=3000")
    watched = [{"name": "l", "store": str(league)}, {"name": "f", "weights": str(folder)}]
    tournament = manifest(*(e | {"watch": True} for e in watched), "random", matchesPerPlayer=10)
    config, store = prepare(tournament, tmp_path / "t", False).config, str(tmp_path / "t")
    coordinator = TournamentCoordinator(config, store, WriterId.of_this_process(), False)

    def work_until(holds):
        while not holds(progress := coordinator.progress()):
            workers.work()
        return progress

    def is_rated(name):
        return lambda now: any(r.name == name and r.matches >= 10 for r in now.leaderboard)

    with closing(SerialWorkers(coordinator)) as workers:
        work_until(is_rated("l/main@1"))
        folder.mkdir()
        (file := folder / "new.safetensors").write_bytes(weights_of(league)[:99])
        assert "f/new cannot be read" in work_until(lambda now: now.warnings).warnings[0].message
        file.write_bytes(weights_of(league))
        assert work_until(is_rated("f/new")).stage == "playing"
        coordinator.halt(0)

    train(league, "spec.stop.steps=9000")
    result = play(store, watched[0] | {"watch": True}, "random", matchesPerPlayer=10)
    assert sorted(names(result)) == ["l/main@1", "l/main@2", "random"]


def test_it_takes_other_params_with_more_seats_and_reports_the_games_statistics(tmp_path):
    train(
        tmp_path / "duel",
        "spec.game={name: duel, statistics: [{name: damage}]}",
        "spec.stop.steps=2000",
    )
    old = {"name": "old", "store": str(tmp_path / "duel")}
    result = play(
        tmp_path / "t", old, "aggressor", game={"params": {"health": 1}}, matchesPerPlayer=30
    )
    assert result.players[0].name == "aggressor"
    assert 0.5 < result.players[0].statistics["damage"] <= 2


def test_where_nobody_wins_players_rank_by_return(tmp_path):
    game = {"name": "gymnasium:CartPole-v1"}
    result = play(tmp_path, "constant:0", "random", game=game, stop={"matches": 80})
    best, worst = result.players
    assert (best.name, best.rating, best.matches, result.payoffs["random"]) == (
        "random",
        None,
        40,
        {},
    )
    assert worst.interval[1] < best.interval[0] < best.mean_return


def test_where_nobody_wins_the_company_does_not_go_by_the_entrants_order(tmp_path):
    tied = [
        {"name": name, "scripted": script, "sides": [side]}
        for name, script, side in [
            ("l", "aggressor", "left"),
            ("b", "back", "right"),
            ("a", "noop", "right"),
        ]
    ]
    game = {"name": "duel", "outcome": "none"}
    result = play(tmp_path, *tied, game=game, matchesPerPlayer=4)
    assert (result.company, result.players[0].mean_return) == ({"right": "a", "left": "l"}, 1)


def test_it_resumes_once_its_source_has_gone(trained_store, tmp_path):
    entrants = (
        {"name": "old", "store": str(shutil.copytree(trained_store, tmp_path / "old"))},
        "random",
    )
    play(tmp_path / "t", *entrants, stop={"matches": 12})
    shutil.rmtree(tmp_path / "old")
    assert len(play(tmp_path / "t", *entrants, stop={"matches": 24}).players) == 4


def test_a_stores_code_needs_leave(tmp_path):
    train(tmp_path / "own", own_game("Auction"), "spec.stop.steps=500")
    entrants = {"name": "own", "store": str(tmp_path / "own")}, "random"
    with pytest.raises(InputError, match="importing it would run it"):
        play(tmp_path / "t", *entrants)
    assert play(tmp_path / "t", *entrants, allowCode=True, stop={"matches": 6}).matches == 6


@pytest.mark.parametrize(
    ("entrants", "spec", "message"),
    [
        (
            [{"name": "b", "store": "OTHER"}],
            {},
            "b's game is duel, but a's is openspiel:tic_tac_toe",
        ),
        (["random"], {"game": {"name": "duel"}}, "but the tournament's is duel"),
        ([{"name": "b", "store": "OLD", "players": ["mian@1"]}], {}, "did you mean 'main@1'"),
        ([{"name": "b", "store": "nowhere"}], {}, r"entrants\[1\].store: there is no store"),
        ([{"name": "b", "weights": "nowhere"}], {}, "nowhere has no .safetensors file"),
        ([{"name": "b", "weights": "FILES"}], {}, r"b/duel: its observation space is"),
        (["agressor"], {}, "unknown scripted player"),
        ([], {}, "a match needs more players than a/main@1"),
        (["random"], {"playersPerMatch": 3}, "has only 2 sides"),
        (["random", "mcts:2"], {"playersPerMatch": "all"}, "3 players do not fit 2 sides"),
        (["random"], {"playersPerMatch": "some"}, "should be a number from 2 on, or `all`"),
        ([{"name": "b", "scripted": "random", "watch": True}], {}, "needs store or weights"),
        (
            [{"name": "b", "remote": {"url": "http://127.0.0.1:1", "secretName": "s"}}],
            {},
            "_S__token",
        ),
    ],
)
def test_bad_input_is_named_before_a_store_is_made(
    trained_store, other_store, tmp_path, entrants, spec, message
):
    places = {"OLD": trained_store, "OTHER": other_store, "FILES": other_store.parent}
    entrants = [
        e
        if isinstance(e, str)
        else {k: str(places[v]) if str(v) in places else v for k, v in e.items()}
        for e in [{"name": "a", "store": "OLD", "players": ["main@1"]}, *entrants]
    ]
    with pytest.raises(InputError, match=message):
        play(tmp_path / "t", *entrants, **spec)
    assert not (tmp_path / "t").exists()


@pytest.fixture(scope="module")
def other_store(tmp_path_factory):
    store = tmp_path_factory.mktemp("other") / "store"
    train(store, "spec.game.name=duel", "spec.stop.steps=1000", "spec.evaluation.matches=0")
    (store.parent / "duel.safetensors").write_bytes(weights_of(store))
    return store


def test_a_leagues_store_is_never_taken_for_a_tournaments(trained_store, tmp_path):
    store = shutil.copytree(trained_store, tmp_path / "league")
    with pytest.raises(InputError, match="is a League's, not a Tournament's"):
        play(store, {"name": "a", "store": str(store)})


def against(store, url, **remote):
    entrant = {"name": "guest", "remote": {"url": url} | remote}
    result = play(store, entrant, "random", "constant:0", game=TIC_TAC_TOE, matchesPerPlayer=40)
    return result, next(row for row in result.players if row.name == "guest")


def test_someone_elses_server_plays_with_its_token_and_its_own_state(tmp_path, monkeypatch):
    monkeypatch.setenv("KUBELEAGUE_SECRET_GUEST_TOKEN__token", "sesame")

    def answer(request):
        own_marks = request["observation"][2 if request["seat"] == "player_0" else 1]
        assert sum(map(sum, own_marks)) == (request["state"] or 0)
        return first_legal(request)

    with guest(answer, token="sesame") as url:
        result, row = against(tmp_path, url, secretName="guest-token")
    assert (row.kind, row.voided, result.warnings) == ("remote", 0, [])
    # The two play alike, and each gets every opening from both sides.
    assert result.payoffs["guest"]["constant:0"].score == 0.5
    assert "sesame" not in "".join(path.read_text() for path in tmp_path.rglob("*.json"))


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (lambda _: 500, "it answered 500"),
        (lambda _: {"action": 9}, "the action is 9, which is not legal"),
        (lambda _: {"action": "north"}, "holds no numbers"),
        (lambda _: {"action": [[1], 2]}, "the action"),
        (lambda _: {}, "its answer is malformed"),
        (lambda _: time.sleep(0.3), "it did not answer in 0.1 s"),
    ],
)
def test_a_server_that_fails_is_withdrawn_and_loses_nothing(tmp_path, answer, problem):
    with guest(answer) as url:
        result, row = against(tmp_path, url, timeoutSeconds=0.1 if "0.1" in problem else 30)
    assert (row.matches, row.rating, row.voided > 0) == (0, None, True)
    (warning,) = result.warnings
    assert warning.startswith("guest was withdrawn: ")
    assert problem in warning
    assert result.payoffs["random"]["constant:0"].matches == result.matches >= 40


def test_a_passing_failure_voids_only_its_matches(tmp_path):
    calls = iter(range(10**6))
    with guest(lambda request: 503 if next(calls) == 30 else first_legal(request)) as url:
        result, row = against(tmp_path, url)
    assert 0 < row.voided < 40 <= row.matches
    assert result.warnings == ["guest has had matches voided: it answered 503 '{}'"]
