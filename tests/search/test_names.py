"""`NAME+search:N`, wherever a player is named."""

import json

import pyspiel
import pytest

from kubeleague import InputError, load
from kubeleague.networks.weights import Networks
from kubeleague.saved.league import open_league
from tests.support.leagues import saved, train

SEARCHING = "main@1+search:200"


def test_versus(kubeleague, trained_store):
    def against_mcts(player):
        arguments = trained_store, player, "mcts:50", "--matches=40", "--json"
        return json.loads(kubeleague("versus", *arguments)[1])

    bare, searching = against_mcts("main@1"), against_mcts(SEARCHING)
    assert (bare["simulations"], searching["simulations"]) == ({}, {SEARCHING: 200})
    assert searching["losses"] < bare["losses"] / 3


def test_rank(kubeleague, trained_store):
    players = "--players=main@1", "--players=main@[1]+search:50"
    _, output, _ = kubeleague(
        "rank", trained_store, *players, "--matches=100", "--serial", "--json"
    )
    ranked = [(row["name"], row["simulations"]) for row in json.loads(output)["players"]]
    assert ranked == [("small/main@1+search:50", 50), ("small/main@1", 0)]


def test_a_replay_holds_only_the_moves_that_were_played(kubeleague, trained_store, tmp_path):
    status, _, _ = kubeleague("replay", trained_store, SEARCHING, SEARCHING, "-o", "match.json")
    assert status == 0
    assert len(json.loads((tmp_path / "match.json").read_text())["steps"]) == 9


def test_play(kubeleague, trained_store, monkeypatch):
    cells = iter("012345678" * 9)
    monkeypatch.setattr("builtins.input", lambda prompt: next(cells))
    _, output, _ = kubeleague("play", trained_store, SEARCHING)
    assert 3 <= output.count(" plays ") <= 4
    assert f"{SEARCHING} (player_1) 1" in output


def test_a_best_response_meets_the_search(kubeleague, trained_store):
    def score_against(player):
        budget = "--method=trained", "--steps=1", "--matches=100", "--serial", "--json"
        return json.loads(kubeleague("exploitability", trained_store, player, *budget)[1])["score"]

    assert score_against("main@1+search:30") < score_against("main@1") - 0.1


def test_an_openspiel_policy_searches_from_the_state_that_it_is_given(trained_store):
    policy = load(trained_store, SEARCHING).as_openspiel()
    state = pyspiel.load_game("tic_tac_toe").new_initial_state()
    for action in (0, 4, 1):
        state.apply_action(action)
    assert policy.action_probabilities(state) == {2: 1, 3: 0, 5: 0, 6: 0, 7: 0, 8: 0}
    assert state.history() == [0, 4, 1]


def test_a_call_with_only_an_observation_refuses_search(kubeleague, trained_store):
    with pytest.raises(InputError, match="an observation is not enough"):
        load(trained_store, SEARCHING).act([0] * 27)
    for command in ("serve", "export"):
        status, _, errors = kubeleague(command, trained_store, SEARCHING)
        assert status == 2
        assert "an observation is not enough; name main@1 for its bare network" in errors
    assert load(trained_store, "main@1+search:0").act([0] * 27)[0] in range(9)


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("main+search", "is named main+search:N"),
        ("main+search:-1", "is named main+search:N"),
        ("main+search:100001", "0 to 100,000 simulations"),
        ("random+search:5", "random is scripted"),
        ("mian+search:5", "has no player 'mian'"),
    ],
)
def test_a_wrong_name(kubeleague, trained_store, name, problem):
    status, _, errors = kubeleague("versus", trained_store, name, "random")
    assert status == 2
    assert problem in errors


def test_the_pool_and_the_evaluation(tmp_path, trained_store):
    checkpoint = {"store": str(trained_store), "player": "main@1+search:4"}
    players = [
        {"name": "main", "model": {"hidden": [8]}},
        {"name": "old", "checkpoint": checkpoint},
    ]
    evaluation = "{matches: 40, opponents: [old, 'old+search:0', 'old+search:100']}"
    settings = f"spec.players={players}", f"spec.evaluation={evaluation}", "spec.stop.steps=1000"
    train(tmp_path, *settings, "spec.ratings.minMatches=8")
    store, league = open_league(tmp_path)
    assert (
        Networks.from_bytes(store.file(league.weights_of("old")), None).architecture.simulations
        == 4
    )
    assert [row.simulations for row in league.standings() if row.name == "old"] == [4]
    results = {r.opponent: r for r in saved(tmp_path).state.learning["main"].evaluation.opponents}
    assert results["old+search:100"].wins == 0 < results["old+search:0"].wins


@pytest.mark.parametrize(
    ("override", "problem"),
    [
        ("spec.game.name=openspiel:kuhn_poker", "it hides information"),
        ("spec.players.0.model.memory=gru", "a model with memory cannot search"),
        ("spec.players=[{name: main, cmaes: {populationSize: 4}, model: {hidden: []}}]", "value"),
    ],
)
def test_a_player_that_cannot_search(kubeleague, tmp_path, override, problem):
    train(tmp_path / "store", override, "spec.stop.steps=100", "spec.ratings.share=0")
    status, _, errors = kubeleague("versus", "store", "main+search:8", "random")
    assert status == 2
    assert problem in errors
