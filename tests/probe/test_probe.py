"""What a few random matches tell about a game."""

import numpy as np
import pytest

from kubeleague.data.reward_centring import RewardCentring
from kubeleague.games.interface import Events
from kubeleague.probe.reward_offsets import RewardOffsets
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.tournament.config import TournamentConfig
from kubeleague.spec.loading.manifest import read_resource
from kubeleague.spec.wire.code import Code
from tests.support.leagues import on_defaults
from tests.support.tournaments import manifest


def config_for(game, *overrides, **params):
    return LeagueConfig.of("probed", on_defaults(game, 1, *overrides, **params).spec, Code())


def has_seat_input(config):
    (network,) = config.architecture("main").networks
    return network.seat_input


@pytest.mark.parametrize(
    ("game", "needs_seat"),
    [
        *((f"openspiel:{name}", True) for name in ("markov_soccer", "matrix_bos", "oware", "pig")),
        *((f"openspiel:{name}", False) for name in ("tic_tac_toe", "connect_four", "kuhn_poker")),
        ("pettingzoo:tictactoe_v3", False),
        ("connect-four", False),
        ("duel", False),
    ],
)
def test_other_peoples_games_get_the_seat_only_where_they_hide_it(game, needs_seat):
    assert has_seat_input(config_for(game)) == needs_seat


@pytest.mark.parametrize(
    ("view", "needs_seat"),
    [("shared", True), ("private", True), ("mostly apart", True), ("flag", False), ("sum", False)],
)
def test_only_an_exact_function_of_the_observation_tells_the_seat(view, needs_seat):
    assert has_seat_input(config_for("TwoSeats", view=view)) == needs_seat
    opposite = f"spec.players=[{{name: main, model: {{seatInput: {not needs_seat}}}}}]"
    assert has_seat_input(config_for("TwoSeats", opposite, view=view)) != needs_seat


@pytest.mark.parametrize(
    ("pay", "is_team"),
    [
        ("joint", True),
        ("mostly joint", True),
        ("rare joint", True),
        ("lopsided", False),
        ("undecided", False),
        ("own", False),
        ("opposite", False),
        ("shared luck", False),
        ("survival", False),
    ],
)
def test_seats_are_a_team_only_if_their_play_moves_their_returns_together(pay, is_team):
    config = config_for("TwoSeats", pay=pay)
    assert config.game.sides == (["team"] if is_team else ["left", "right"])
    assert config.game.has_winner != is_team
    assert ("one team" if is_team else "rivals") in config.reading


@pytest.mark.parametrize(
    ("game", "is_team"),
    [
        ("pettingzoo:mpe2.simple_spread_v4", True),
        ("pettingzoo:mpe2.simple_reference_v3", True),
        ("gymnasium:lbforaging:Foraging-5x5-2p-1f-coop-v3", True),
        ("pettingzoo:mpe2.simple_adversary_v3", False),
        ("pettingzoo:mpe2.simple_tag_v4", False),
    ],
)
def test_other_peoples_teams_and_contests(game, is_team):
    assert (config_for(game).game.sides == ["team"]) == is_team


@pytest.mark.parametrize(
    ("override", "has_winner"),
    [
        ("spec.game.outcome=return", True),
        ("spec.stop.winRate=0.9", True),
        ("spec.evaluation.opponents=[random]", False),
        ("spec.players=[{name: a, sides: [left]}, {name: b, sides: [right]}]", False),
    ],
)
def test_a_manifest_that_needs_sides_or_a_winner_keeps_them(override, has_winner):
    game = config_for("TwoSeats", override, pay="joint").game
    assert (game.sides, game.has_winner) == (["left", "right"], has_winner)


@pytest.mark.parametrize(
    ("fields", "sides"), [({}, ["team"]), ({"playersPerMatch": 2}, ["left", "right"])]
)
def test_a_tournament_without_a_store_reads_the_seats_as_a_league_does(fields, sides):
    game = {"name": "python:tests.support.small_games:TwoSeats", "params": {"pay": "joint"}}
    spec = read_resource(manifest("random", "constant:0", game=game, **fields)).spec
    new = TournamentConfig.of("probed", spec, Code())
    assert (new.game.sides, new.game.has_winner) == (sides, False)
    assert TournamentConfig.of("probed", spec, Code(), stored=new.game_spec).game == new.game


@pytest.mark.parametrize(
    ("game", "player", "first", "last"),
    [
        ("connect-four", "", 2e-3, 3e-4),
        ("connect-four", "ppo: {learningRate: 1e-3}", 1e-3, 1e-3),
        ("duel", "", 5e-4, 7.5e-5),
        ("Cue", "", 5e-4, 5e-4),
        ("Cue", "model: {hidden: [64]}", 1e-3, 1e-3),
        ("Cue", "model: {hidden: []}", 2e-3, 2e-3),
    ],
)
def test_the_learning_rate_suits_the_game_and_the_model_unless_it_is_given(
    game, player, first, last
):
    overrides = f"spec.players=[{{name: main, {player}}}]", "spec.stop.steps=1000"
    ppo = config_for(game, *overrides).spec.player("main").ppo
    assert [ppo.learning_rate_at(steps) for steps in (0, 1000)] == pytest.approx([first, last])


@pytest.mark.parametrize(
    ("game", "ppo", "has_magnet"),
    [("kuhn_poker", "{}", True), ("kuhn_poker", "{entropy: 0}", False), ("pig", "{}", False)],
)
def test_only_hidden_information_gets_a_magnet(game, ppo, has_magnet):
    config = config_for(f"openspiel:{game}", f"spec.players=[{{name: main, ppo: {ppo}}}]")
    assert bool(config.spec.player("main").ppo.magnet) == has_magnet


def test_only_an_offset_that_drowns_the_rest_of_the_reward_is_taken_off():
    assert config_for("Cue", wage=1).reward_offsets is None
    assert config_for("gymnasium:CartPole-v1").reward_offsets is None
    offsets = config_for("Cue", wage=1000).reward_offsets
    assert np.ravel(offsets.by_step) == pytest.approx([1000.5] * 5, 1e-3)


@pytest.mark.parametrize("length", [1, 3, 5])
def test_centring_takes_the_same_total_from_a_match_of_any_length(length):
    offsets = RewardOffsets(by_step=[[10], [20], [30]], before_the_end=[0], at_the_end=[0])
    centring, slot = RewardCentring(offsets, slots=1), np.zeros(1, int)
    for _ in range(2):
        steps = [Events(np.ones((1, 1)), np.array([n == length - 1])) for n in range(length)]
        rewards = [centring.centred(slot, step, np.zeros(1, bool)).rewards for step in steps]
        assert np.sum(rewards) == length - 60
