import numpy as np
import pyspiel
import pytest
import torch
from open_spiel.python.algorithms import expected_game_score
from open_spiel.python.policy import UniformRandomPolicy

import kubeleague
from kubeleague import InputError
from kubeleague.evaluation.versus import versus
from tests.support.leagues import train

GAME = pyspiel.load_game("tic_tac_toe")


def position(*moves):
    state = GAME.new_initial_state()
    for move in moves:
        state.apply_action(move)
    return state


def test_act_draws_with_the_probabilities_that_openspiel_is_given(trained_store):
    policy, state = kubeleague.load(trained_store, "main@1"), position(4)
    expected = policy.as_openspiel().action_probabilities(state)
    inputs = state.observation_tensor(), state.legal_actions_mask()
    torch.manual_seed(0)
    drawn = np.bincount([policy.act(*inputs)[0] for _ in range(2000)], minlength=9) / 2000

    assert sum(expected.values()) == pytest.approx(1)
    assert drawn[4] == 0
    assert drawn[list(expected)] == pytest.approx(list(expected.values()), abs=0.035)
    assert policy.act(*inputs, seat="player_1", greedy=True) == (
        max(expected, key=expected.get),
        None,
    )


def test_openspiels_exact_value_agrees_with_versus(tmp_path):
    train(tmp_path, "spec.game.name=openspiel:kuhn_poker", "spec.stop.steps=40000")
    policy = kubeleague.load(tmp_path).as_openspiel()
    pair = [policy, UniformRandomPolicy(policy.game)]
    exact = expected_game_score.policy_value(policy.game.new_initial_state(), pair)[0]
    first_side = versus(tmp_path, "main", "random", 20_000, greedy=False, seed=0).sides[0]
    assert exact > 0.25  # A uniform policy gets 0.125.
    assert first_side.mean_return == pytest.approx(exact, abs=0.05)


def test_loading_leaves_the_users_random_numbers_alone(trained_store):
    before = torch.get_rng_state()
    kubeleague.load(trained_store, "best")
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.zeros(5),), r"observation: expected the shape \(3, 3, 3\), got \(5,\)"),
        ((np.zeros(27), [1, 1]), r"mask: expected the shape \(9,\)"),
        ((np.zeros(27), np.zeros(9)), "no action is legal"),
        ((np.zeros(27), None, "player1"), "did you mean 'player_1'"),
    ],
)
def test_act_names_a_wrong_argument(trained_store, arguments, message):
    with pytest.raises(InputError, match=message):
        kubeleague.load(trained_store).act(*arguments)


@pytest.mark.parametrize(
    ("name", "message"), [("mian", "did you mean 'main'"), ("random", "scripted")]
)
def test_load_names_a_wrong_player(trained_store, name, message):
    with pytest.raises(InputError, match=message):
        kubeleague.load(trained_store, name)
