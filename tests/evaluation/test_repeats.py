"""Repeats of one match are no evidence, in any place where matches are counted."""

import json

import pytest

from kubeleague.evaluation.versus import versus
from kubeleague.league.ratings.intervals import wilson_interval
from tests.support.leagues import own_game, saved, train

# In Connect Four these two fill one column each, and whoever begins wins.
COLUMNS = (
    "spec.game.name=connect-four",
    "spec.players=[{name: main, model: {hidden: [4]}}, {name: left, scripted: 'constant:0'}, "
    "{name: middle, scripted: 'constant:3'}]",
)
BRIEFLY = "spec.stop.steps=1", "spec.evaluation.matches=0", "spec.ratings.minMatches=2"


@pytest.fixture(scope="module")
def columns(tmp_path_factory):
    store = tmp_path_factory.mktemp("columns") / "store"
    evaluation = "spec.evaluation={greedy: true, opponents: [left, random], matches: 100}"
    train(store, *COLUMNS, "spec.stop.steps=1", "spec.ratings.minMatches=300", evaluation)
    return store


def played(store, *players, matches=200, greedy=False, opening_moves=None):
    return versus(
        store, *players, matches, greedy=greedy, allow_code=True, opening_moves=opening_moves
    )


def test_an_interval_is_that_of_the_distinct_matches(kubeleague, columns):
    arguments = "versus", columns, "main", "left", "--greedy", "--opening-moves=0", "--json"
    result = json.loads(kubeleague(*arguments)[1])
    assert (result["matches"], result["distinctMatches"]) == (400, 2)
    assert result["interval"] == pytest.approx(wilson_interval(result["score"], 2))
    assert [side["distinctMatches"] for side in result["sides"]] == [1, 1]


def test_players_that_only_repeat_get_varied_openings_and_the_user_is_told(kubeleague, columns):
    result = played(columns, "middle", "left")
    assert (result.varied_opening_moves, result.distinct_matches > 150) == (3, True)
    assert "openings were varied" in kubeleague("versus", columns, "middle", "left")[1]


def test_each_opening_is_played_from_both_sides(columns):
    result = played(columns, "main", "main", greedy=True)
    assert result.varied_opening_moves > 0
    assert result.wins == result.losses > 0


def test_players_that_vary_their_own_moves_begin_at_the_start(columns):
    result = played(columns, "random", "left")
    assert (result.varied_opening_moves, result.distinct_matches > 180) == (0, True)


@pytest.mark.parametrize(
    ("game", "players", "distinct"),
    [
        ("spec.game.name=openspiel:kuhn_poker", ("constant:1", "constant:1"), 200),
        ("spec.game.name=openspiel:leduc_poker", ("constant:1", "constant:1"), 200),
        (own_game("higher_wins"), ("random", "constant:0"), 200),
        (own_game("higher_wins"), ("constant:1", "constant:0"), 2),
    ],
    ids=["short-with-cards", "long-with-cards", "one-drawn-move", "one-fixed-move"],
)
def test_where_chance_decides_every_match_counts(tmp_path, game, players, distinct):
    train(tmp_path, game, *BRIEFLY)
    result = played(tmp_path, *players)
    assert (result.distinct_matches, result.varied_opening_moves) == (distinct, 0)


def test_an_evaluation_that_is_not_greedy_meets_a_script_from_the_start(tmp_path):
    player = "spec.players.0={name: main, model: {hidden: []}, cmaes: {}}"  # It never varies.
    evaluation = "spec.evaluation={opponents: [left], matches: 100}"
    (left,) = train(tmp_path, *COLUMNS, player, *BRIEFLY, evaluation).evaluation.opponents
    assert (left.varied_opening_moves, left.distinct_matches) == (0, 2)


def test_an_evaluation_varies_the_openings_only_against_an_opponent_that_repeats(columns):
    left, random = saved(columns).state.learning["main"].evaluation.opponents
    assert (left.varied_opening_moves > 0, random.varied_opening_moves) == (True, 0)
    assert left.wins + left.draws + left.losses == 100
    assert left.distinct_matches > 80


def test_a_league_rates_players_that_only_repeat_from_varied_openings(kubeleague, columns):
    state = saved(columns).state
    score, worth = state.counts.head_to_head("middle", "left")
    assert state.varied_matches >= worth > 30
    assert score == pytest.approx(played(columns, "middle", "left", matches=600).score, abs=0.12)
    assert "only repeated themselves" in kubeleague("standings", columns)[1]


def test_a_greedy_ranking_rests_on_varied_matches(kubeleague, trained_store):
    arguments = "rank", trained_store, "--greedy", "--serial", "--matches=600", "--json"
    result = json.loads(kubeleague(*arguments)[1])
    assert result["variedMatches"] == result["matches"] == 600
    scores = [payoff["score"] for row in result["payoffs"].values() for payoff in row.values()]
    assert all(0.1 < score < 0.9 for score in scores)


def test_a_ranking_of_repeats_that_cannot_be_varied_stays_unsure(kubeleague):
    game = "--game=python:tests.support.games:higher_wins"
    arguments = "rank", "constant:0", "constant:1", game, "--serial", "--json", "--matches"
    few, many = (json.loads(kubeleague(*arguments, n)[1])["players"][0] for n in (2, 400))
    assert many["interval"] == pytest.approx(few["interval"], abs=5)
