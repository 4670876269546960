"""Search with an untrained network, against exact minimax and expectimax."""

import functools

import numpy as np
import pyspiel
import pytest

from kubeleague.games.registry import build_game
from kubeleague.networks.weights import Networks
from kubeleague.search import search as search_module
from kubeleague.search.factory import SearchFactory
from kubeleague.search.halving import candidate_count, halving_schedule
from tests.support.leagues import config_of
from tests.support.tree_games import RandomTree

ALPHAZERO = "spec.players=[{name: main, alphazero: {}, model: {type: mlp, hidden: [8]}}]"


def search_of(game, slots, simulations, change=None):
    config = config_of(ALPHAZERO, f"spec.game={game}")
    networks = Networks(config.architecture("main"), config.trust, seed=0)
    if change:
        change(*networks)
    built = build_game(config.spec.game, slots, config.trust)
    built.reset(np.arange(slots), np.arange(slots), [{}] * slots)
    factory = SearchFactory(built, config.game, config.spec.game, slots, config.trust)
    return factory(networks, simulations, 0, "float32")


def searched(name, histories, simulations, change=None, explores=False):
    search = search_of(f"{{name: 'openspiel:{name}'}}", len(histories), simulations, change)
    for slot, history in enumerate(histories):
        search.stepper.game.set_state(slot, state_of(name, history))
    return search.run(np.arange(len(histories)), explores=explores)


def state_of(name, history):
    state = pyspiel.load_game(name).new_initial_state()
    for action in history:
        state.apply_action(action)
    return state


def exact_values(name, history):
    """Each legal action's value for the mover, by minimax."""
    state = state_of(name, history)
    mover = state.current_player()
    return {a: minimax(name, (*history, a))[mover] for a in state.legal_actions()}


@functools.cache
def minimax(name, history):
    if (state := state_of(name, history)).is_terminal():
        return state.returns()
    returns = [minimax(name, (*history, action)) for action in state.legal_actions()]
    return max(returns, key=lambda values: values[state.current_player()])


def random_histories(name, length, count):
    random, histories = np.random.default_rng(0), []
    while len(histories) < count:
        state = state_of(name, [])
        while len(state.history()) < length and not state.is_terminal():
            state.apply_action(random.choice(state.legal_actions()))
        histories += [] if state.is_terminal() else [tuple(state.history())]
    return histories


@pytest.mark.parametrize(
    ("name", "moves"),
    [("tic_tac_toe", 4), ("dots_and_boxes", 7)],
)
def test_forced_wins_losses_and_draws_are_proven(name, moves):
    """In dots and boxes, a seat that closes a box moves again."""
    histories = random_histories(name, moves, 80)
    result, seen = searched(name, histories, 600), set()
    for history, choice, values in zip(histories, result.choices, result.values, strict=True):
        exact = exact_values(name, history)
        assert exact[choice] == max(exact.values())
        assert values.tolist() == minimax(name, history)
        seen.add(exact[choice])
    assert seen == {-1, 0, 1}


def dislike_the_last_cell(network):
    network.policy.bias.data[8] = -30


@pytest.mark.parametrize("explores", [False, True])
def test_a_win_that_the_policy_overlooks_is_taken(explores):
    result = searched("tic_tac_toe", [(6, 0, 7, 1)], 8, dislike_the_last_cell, explores)
    assert (result.choices[0], result.policies[0, 8]) == (8, 1)


def test_a_threat_that_the_policy_overlooks_is_blocked():
    result = searched("tic_tac_toe", [(6, 4, 7)], 200, dislike_the_last_cell)
    assert (result.choices[0], result.policies[0, 8]) == (8, 1)


def wins_at_once(state):
    mover = state.current_player()
    return [a for a in state.legal_actions() if state.child(a).returns()[mover] > 0]


def wins_after_any_reply(state):
    replies = (state.child(action) for action in state.legal_actions())
    return all(not reply.is_terminal() and wins_at_once(reply) for reply in replies)


def test_a_win_in_three_moves_of_connect_four_is_never_missed():
    def is_such_a_position(state):
        children = map(state.child, state.legal_actions())
        return not wins_at_once(state) and any(map(wins_after_any_reply, children))

    histories = random_histories("connect_four", 10, 1000)
    histories = [each for each in histories if is_such_a_position(state_of("connect_four", each))]
    result = searched("connect_four", histories, 200)
    assert len(histories) > 20
    assert result.values[:, 0].tolist() == [1] * len(histories)


def test_a_win_among_more_moves_than_simulations_is_taken():
    board = "mnk(m=9,n=9,k=3)"
    assert searched(board, [(80, 0, 79, 40)], 2, explores=True).choices[0] == 78


def test_matches_that_are_searched_in_groups_get_the_same_results(monkeypatch):
    histories = random_histories("tic_tac_toe", 3, 5)
    together = searched("tic_tac_toe", histories, 20)
    monkeypatch.setattr(search_module, "_MAX_EDGES", 2 * 20 * 6)
    for found, expected in zip(searched("tic_tac_toe", histories, 20), together, strict=True):
        assert found == pytest.approx(expected, abs=1e-5)


def test_the_value_after_a_time_limit_is_the_networks():
    game = "{name: 'python:tests.support.tree_games:Endless', perfectInformation: true}"
    search = search_of(game, 1, 200, lambda network: network.value.mean.fill_(200))
    result = search.run(np.arange(1), explores=False)
    assert (result.choices[0], result.values[0, 0]) == (1, pytest.approx(200, abs=1))


def test_all_actions_meet_the_same_chance():
    """Both of a root's candidates get one simulation, in which a coin decides the reward."""
    search = search_of("{name: 'python:tests.support.tree_games:CoinToss'}", 32, 2)
    result = search.run(np.arange(32), explores=True)
    assert len(set(result.values[:, 0].round(3))) == 2
    assert (np.diff(np.sort(result.policies)) < 0.05).any(1).all()


def test_a_lost_match_is_drawn_out():
    """After the block at 8, the first player wins by a fork. Any other move loses at once."""
    assert searched("tic_tac_toe", [(0, 1, 4)], 2000).choices[0] == 8


def test_noise_varies_the_move_but_never_picks_an_illegal_one():
    quiet, noisy = (searched("tic_tac_toe", [(4,)] * 64, 2, explores=e) for e in (False, True))
    assert len(set(quiet.choices)) == 1
    assert set(noisy.choices) == {0, 1, 2, 3, 5, 6, 7, 8}
    assert not noisy.policies[:, 4].any()
    assert noisy.policies.sum(1) == pytest.approx(1)


@pytest.mark.parametrize("tree", range(3))
@pytest.mark.parametrize(
    "params",
    [
        {"chance": True, "turns": [0, 1]},
        {"chance": True, "turns": [0, 0], "pays_early": True},
        {"turns": [0, 0, 1], "pays_early": True},
        {"turns": [1, 2, 0], "pays_early": True},
    ],
)
def test_search_finds_the_exact_expectimax_value(params, tree):
    params |= {"tree": tree}
    game = {"name": "python:tests.support.tree_games:RandomTree", "params": params}
    search = search_of(game, 4, 1000)
    assert search.properties.has_chance == params.get("chance", False)
    result, mover = search.run(np.arange(4), explores=False), params["turns"][0]
    exact = RandomTree(1, **params).action_values(search.properties.discount)
    best, tolerance = exact[:, mover].argmax(), 0.1 if search.properties.has_chance else 1e-6
    assert exact[result.choices, mover] == pytest.approx(exact[best, mover], abs=tolerance)
    # With chance, a value is a mean that includes the simulations of worse moves.
    assert result.values.mean(0) == pytest.approx(exact[best], abs=2 * tolerance)


@pytest.mark.parametrize(
    ("candidates", "simulations", "schedule"),
    [
        (4, 8, [0, 0, 0, 0, 1, 1, 2, 2]),
        (4, 16, [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5]),
        (7, 16, [0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 4]),
        (16, 16, [0] * 16),
        (2, 5, [0, 0, 1, 1, 2]),
        (1, 3, [0, 1, 2]),
    ],
)
def test_the_halving_schedule(candidates, simulations, schedule):
    assert halving_schedule(candidates, simulations).tolist() == schedule


def test_the_candidates_are_bounded_by_the_legal_actions_and_the_simulations():
    cases = [(7, 200), (40, 4), (40, 16), (40, 64), (361, 200)]
    assert [candidate_count(*case) for case in cases] == [7, 2, 8, 16, 25]
