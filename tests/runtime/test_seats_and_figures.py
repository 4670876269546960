"""Sides, scripts, outcomes, drawn parameters and statistics, on matches with known results."""

import numpy as np
import pytest

from kubeleague import InputError
from kubeleague.runtime.saved import Segment, open_league
from tests.support.leagues import own_game, played, saved, setup_of, train

AUCTION = own_game("Auction")
ESCALATING = "python:tests.support.games:Escalating"


def test_unequal_sides_get_their_seats_mean_and_scripted_seats_play_for_anyone():
    result = played(
        ["constant:high", "constant:1"],
        AUCTION,
        "spec.game.sides=[{name: pair, seats: ['[12]']}, {name: one, seats: ['3']}]",
        "spec.game.scriptedSeats=[{seats: ['2', '4'], scripted: 'constant:0'}]",
    )
    assert result.matches.returns.tolist() == [[1, 1]] * 2
    assert result.summaries["constant:high"].results == {"draw": 2}
    assert result.summaries["constant:high"].actions == {"high": 2}


@pytest.mark.parametrize(
    ("outcome", "results"),
    [("return", {"win": 2}), ("'info:thrift.left'", {"loss": 2}), ("none", {"end": 2})],
)
def test_who_won_is_apart_from_the_reward(outcome, results):
    overrides = AUCTION, "spec.game.params.bidders=2", f"spec.game.outcome={outcome}"
    summary = played(["constant:2", "constant:0"], *overrides).summaries["constant:2"]
    assert (summary.results, summary.total_return) == (results, 4)


def test_max_steps_cuts_a_match_short_as_a_timeout():
    result = played(["random"] * 4, AUCTION, "spec.game.maxSteps=3")
    assert result.matches.steps.tolist() == [3, 3]
    assert result.summaries["random"].results == {"timeout": 8}


@pytest.mark.parametrize(
    ("reduce", "value"), [("sum", 3), ("mean", 1), ("last", 2), ("min", 0), ("max", 2)]
)
def test_a_scripts_state_lasts_one_match_and_its_statistics_are_reduced(reduce, value):
    statistic = f"{{name: bid, reduce: {reduce}, histogram: {{low: -1, high: 3, bins: 4}}}}"
    overrides = AUCTION, "spec.game.params.rounds=3", f"spec.game.statistics=[{statistic}]"
    summary = played([ESCALATING] * 4, *overrides, count=7).summaries[ESCALATING]
    assert summary.means == {"bid": value}
    assert summary.statistics["bid"].bins == [28 * (value == bin_top) for bin_top in range(4)]
    assert summary.actions == {"low": 28, "middle": 28, "high": 28}
    assert (summary.least_return, summary.greatest_return, summary.steps) == (2, 2, 28 * 12)


def test_a_scripts_illegal_action_is_named():
    with pytest.raises(
        InputError, match="Escalating at seat 1: the action is 3, which is not legal"
    ):
        played([ESCALATING] * 4, AUCTION, params={"first": 3})


def test_a_scripted_action_reaches_the_game_untouched():
    with pytest.raises(AssertionError, match="999"):
        played(["python:tests.support.games:Overshoot"], own_game("Aim"))


@pytest.mark.parametrize(
    ("way", "mean", "std"),
    [
        ("uniform: {low: 1, high: 3}", 2, 0.577),
        ("normal: {mean: 5, std: 2}", 5, 2),
        ("values: [0, 10]", 5, 5),
    ],
)
def test_parameters_are_drawn_for_each_match_from_its_seed(way, mean, std):
    def prizes(count):
        overrides = AUCTION, f"spec.game.drawnParams=[{{name: prize, {way}}}]"
        matches = played(["constant:1"] * 4, *overrides, count=count).matches
        return matches.returns[np.argsort(matches.numbers), 0]

    drawn = prizes(500)
    assert (drawn.mean(), drawn.std()) == pytest.approx((mean, std), rel=0.1)
    assert prizes(5).tolist() == drawn[:5].tolist()


def test_many_sides_are_dealt_among_a_few_players_and_rated_with_ties(tmp_path):
    others = ", ".join(
        f"{{name: {n}, scripted: 'constant:{n}'}}" for n in ("low", "middle", "high")
    )
    main = "{name: main, opponents: {strategy: uniform, share: 0.25, distinct: 3}}"
    players = f"spec.players=[{main}, {others}, {{name: twin, scripted: 'constant:2'}}]"
    result = train(tmp_path, AUCTION, "spec.game.params.bidders=8", players, "spec.stop.steps=4000")
    store, league = open_league(tmp_path)
    tallies = Segment.model_validate_json(store.file(league.history)).tallies
    assert {len(set(tally.lineup)) for tally in tallies if tally.purpose == "rating"} == {4}
    ratings = {row.name: row.rating for row in result.standings}
    assert min(ratings["high"], ratings["twin"]) > ratings["middle"] > ratings["low"]


def test_players_tied_to_sides_keep_to_them_and_figures_reach_the_store(tmp_path):
    quick = "ppo: {batchSize: 256}, snapshot: {everySteps: 1000}"
    result = train(
        tmp_path,
        AUCTION,
        "spec.game.sides=[{name: early, seats: ['1']}, {name: late, seats: ['[234]']}]",
        "spec.game.statistics=[{name: prize, reduce: last}]",
        f"spec.players=[{{name: a, sides: [early], {quick}}}, {{name: b, sides: [l*], {quick}}}]",
        "spec.stop.steps=6000",
    )
    store, league = open_league(tmp_path)
    name, lineups, wins = league.history, set(), 0
    while name:
        segment = Segment.model_validate_json(store.file(name))
        name, lineups = segment.previous, lineups | {tally.lineup for tally in segment.tallies}
        if summary := segment.summaries.get("training", {}).get("a"):
            wins += summary.results.get("win", 0)
    assert {(first[0], second[0]) for first, second in lineups} == {
        ("a", "b"),
        ("a", "r"),
        ("r", "b"),
    }
    assert all(row.rating is not None for row in result.standings)
    assert result.evaluation.statistics == {"prize": 1}
    totals = saved(tmp_path).state.ledger.totals
    assert totals["training"]["a"].results["win"] == wins
    assert totals["evaluation"]["a"].matches % 200 == 0


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("game.sides=[{name: a, seats: ['[123]']}]", "sides: the seat '4' is on no side"),
        ("game.sides=[{name: a, seats: ['5']}]", r"sides\[0\].seats\[0\]: '5' fits nothing"),
        ("game.sides=[{name: a, seats: ['*']}, {name: b, seats: ['2']}]", r"'2' is in .*\[0\] too"),
        ("game.scriptedSeats=[{seats: ['*'], scripted: random}]", "leave no seat"),
        ("game.params.biders=2", "params.biders: unknown parameter; did you mean 'bidders'"),
        ("game.drawnParams=[{name: prise, values: [1]}]", "did you mean 'prize'"),
        ("players=[{name: a}, {name: b, scripted: 'constant:7'}]", "'7' is no action of this game"),
        ("players=[{name: a}, {name: b, scripted: randm}]", "did you mean 'random'"),
        ("players=[{name: a}, {name: b, scripted: 'mcts:9'}]", "needs an OpenSpiel game"),
        (
            "players=[{name: a, sides: ['1']}, {name: b, scripted: random, sides: ['2']}]",
            "side '3'",
        ),
        ("players.0.model.type=cnn", "model.type: cnn needs a box with three axes"),
        ("game.name=python:tests.support.games:Auktion", "did you mean 'Auction'"),
        ("game.name=python:no_such_module:make", "there is no module 'no_such_module'"),
        ("game.name=python:os:getcwd", "it returned str, but a game is"),
        ("game.name=gymnasium:Cartpole-v1", "did you mean 'CartPole-v1'"),
        ("game.name=pettingzoo:classic/conect_four_v3", "did you mean 'classic/connect_four_v3'"),
    ],
)
def test_a_mistake_about_seats_or_code_is_named(override, message):
    with pytest.raises(InputError, match=message):
        setup_of(AUCTION, f"spec.{override}")


def test_seats_map_to_networks_by_pattern():
    networks = "spec.players.0.networks=[{name: odd, seats: ['[13]'], model: {hidden: [5]}}]"
    blueprint = setup_of(AUCTION, networks).blueprint("main")
    assert [(n.name, n.seats, n.hidden) for n in blueprint.networks] == [
        ("odd", [0, 2], [5]),
        ("2", [1, 3], [64]),
    ]
    with pytest.raises(InputError, match="scout and runner have different spaces"):
        setup_of(own_game("Sacrifice"), "spec.players.0.networks=[{name: all, seats: ['*']}]")
