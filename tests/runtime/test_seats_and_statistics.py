"""Sides, scripts, outcomes, drawn parameters and statistics, on matches with known results."""

import numpy as np
import pytest

from kubeleague import InputError
from kubeleague.players.network_controller import NetworkController
from kubeleague.saved.league import Segment, open_league
from tests.support.leagues import MANY_AT_ONCE, config_of, own_game, played, saved, train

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


def test_players_tied_to_sides_keep_to_them_and_statistics_reach_the_store(tmp_path):
    quick = "ppo: {batchSize: 256}, snapshot: {everySteps: 1000}"
    result = train(
        tmp_path,
        AUCTION,
        "spec.game.sides=[{name: early, seats: ['1']}, {name: late, seats: ['[234]']}]",
        "spec.game.statistics=[{name: prize, reduce: last}]",
        f"spec.players=[{{name: a, sides: [early], {quick}}}, {{name: b, sides: [l*], {quick}}}]",
        "spec.stop.steps=6000",
        MANY_AT_ONCE,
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
        config_of(AUCTION, f"spec.{override}")


def test_seats_map_to_networks_by_pattern():
    networks = "spec.players.0.networks=[{name: odd, seats: ['[13]'], model: {hidden: [5]}}]"
    architecture = config_of(AUCTION, networks).architecture("main")
    assert [(n.name, n.seats, n.hidden) for n in architecture.networks] == [
        ("odd", [0, 2], [5]),
        ("2", [1, 3], [64]),
    ]
    with pytest.raises(InputError, match="scout and runner have different spaces"):
        config_of(own_game("Sacrifice"), "spec.players.0.networks=[{name: all, seats: ['*']}]")


@pytest.mark.parametrize(("game", "coins"), [("Crowd", (1 + 2 + 3) / 3), ("crowd_in_turns", 5)])
def test_a_seats_info_counts_once_for_each_of_its_moves(game, coins):
    result = played(["random"] * 3, own_game(game), "spec.game.statistics=[{name: coins}]")
    assert result.summaries["random"].means == {"coins": coins}


def test_hundreds_of_seats_train_free_for_all(tmp_path):
    few = "spec.ratings.minMatches=4", "spec.evaluation.matches=2", "spec.stop.steps=40"
    result = train(tmp_path, own_game("Crowd"), "spec.game.params.seats=300", *few)
    assert result.matches >= 8
    assert all(row.rating is not None for row in result.standings)


def test_a_frozen_player_stays_as_it_is_while_its_learner_moves_on(tmp_path, monkeypatch):
    seen, act = {}, NetworkController.start

    def note_and_act(controller, rows, view):
        weights = controller._network.policy.weight.detach().clone()
        assert seen.setdefault(controller, weights).equal(weights)
        return act(controller, rows, view)

    monkeypatch.setattr(NetworkController, "start", note_and_act)
    train(tmp_path, "spec.players.0.opponents.strategy=uniform", "spec.stop.steps=30000")
    assert len({weights.sum().item() for weights in seen.values()}) >= 3


def test_a_factory_gets_only_what_it_asks_for():
    assert len(played(["random"], own_game("Inventory")).matches) == 2
    config = config_of(own_game("ConfiguredAuction"), "spec.game.params.bidders=2")
    assert config.game.sides == ["1", "2"]


def test_a_batched_game_gets_drawn_parameters_as_it_resets():
    drawn = "spec.game.drawnParams=[{name: sign, values: [1]}]"
    assert played(["constant:1"], own_game("Windy"), drawn, count=9).matches.returns.min() == 1


def test_a_drawn_parameter_may_not_change_the_spaces():
    drawn = "spec.game.drawnParams=[{name: choices, values: [2, 5]}]"
    with pytest.raises(InputError, match="changes the game's seats or spaces"):
        played(["random"] * 3, own_game("Crowd"), drawn, count=9)


@pytest.mark.parametrize(("bare", "message"), [(True, "a dict of arrays"), (False, "9, which is")])
def test_a_batch_scripts_mistake_is_named(bare, message):
    with pytest.raises(InputError, match=message):
        played(["python:tests.support.games:Careless"], own_game("Recall"), params={"bare": bare})


def test_an_endless_match_stops_the_run_rather_than_hang_it(monkeypatch):
    monkeypatch.setattr("kubeleague.runtime.actor.match_tracker._ENDLESS_STEPS", 20)
    with pytest.raises(InputError, match=r"spec\.game\.maxSteps: a match has run for 20 steps"):
        played(["random"] * 2, own_game("Flawed"), "spec.game.params.flaw=endless")


@pytest.mark.parametrize("field", ["stop.winRate=0.5", "evaluation.opponents=[same]"])
def test_an_evaluation_that_could_never_be_played_is_refused(field):
    same = "{name: same, scripted: random, anchor: true, sides: ['1']}"
    players = f"[{{name: main, sides: ['1']}}, {same}, {{name: rest, scripted: random}}]"
    with pytest.raises(InputError, match=f"spec.{field.partition('=')[0]}.*meet"):
        config_of(AUCTION, f"spec.players={players}", f"spec.{field}")
