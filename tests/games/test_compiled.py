"""The adapters for Pgx and EnvPool, against those libraries' own interfaces."""

import functools
import sys

import envpool
import jax
import numpy as np
import pgx
import pytest

from kubeleague import InputError
from kubeleague.games.gymnasium_spaces import describe_space
from kubeleague.games.random_actions import random_actions
from kubeleague.games.repeatability import repeatability_problem
from kubeleague.spec.sections.game import GameSpec
from tests.games.playing import build, play
from tests.support.leagues import train

SLOTS = 70  # More than one of the blocks in which Pgx's matches are advanced.
ALL = np.arange(SLOTS)
BRIEFLY = "spec.ratings.minMatches=4", "spec.evaluation={matches: 200, everySteps: 100000}"


@functools.cache
def shared(name):
    """Compiling a Pgx game takes seconds, and `reset` restores all of a slot."""
    return build(name, SLOTS)


def step_at_random(game, slots, random):
    rows, space = game.movers(slots), describe_space(game.kinds[0].action)
    view, actions = game.observe(0, rows), space.zeros(SLOTS * len(game.seats))
    actions[""][rows] = random_actions(space, view.masks, len(rows), random)[""]
    return rows, view, actions[""][rows], game.step(slots, [actions])


@pytest.mark.parametrize("name", ["pgx:leduc_holdem", "envpool:CartPole-v1", "envpool:Play2048-v1"])
def test_a_match_follows_from_its_seed_alone(name):
    game = shared(name)
    assert repeatability_problem(game, GameSpec(name=name), SLOTS) is None
    game.reset(ALL, ALL % 35, [{}] * SLOTS)
    seen = game.observe(0, game.movers(ALL)).observations[""]
    assert (seen[:35] == seen[35:]).all()
    assert len(np.unique(seen, axis=0)) > 2


def test_pgx_shows_its_own_observations_masks_and_rewards_and_the_first_seat_begins():
    game, env, random = shared("pgx:tic_tac_toe"), pgx.make("tic_tac_toe"), np.random.default_rng(0)
    game.reset(ALL, ALL, [{}] * SLOTS)
    states = jax.jit(jax.vmap(lambda seed: env.init(jax.random.PRNGKey(seed))))(ALL)
    first, step, slots, wins = np.array(states.current_player), jax.jit(jax.vmap(env.step)), ALL, 0
    assert set(first) == {0, 1}
    for turn in range(9):
        rows, view, actions, events = step_at_random(game, slots, random)
        assert (rows == 2 * slots + turn % 2).all()
        assert (view.observations[""] == np.array(states.observation)[slots]).all()
        assert (view.masks[""] == np.array(states.legal_action_mask)[slots]).all()
        states = step(states, np.bincount(slots, actions, SLOTS).astype(int))
        assert (events.rewards[:, 0] == np.array(states.rewards)[slots, first[slots]]).all()
        assert (events.ended == np.array(states.terminated)[slots]).all()
        slots, wins = slots[~events.ended], wins + events.rewards[:, turn % 2].sum()
    assert not len(slots)
    assert wins > SLOTS / 2


def test_pgxs_poker_hides_information_and_its_board_games_do_not():
    assert shared("pgx:leduc_holdem").hides_information
    assert not shared("pgx:tic_tac_toe").hides_information


def test_a_waiting_pgx_seat_sees_the_board_from_its_own_side():
    game, slot = shared("pgx:tic_tac_toe"), np.array([3])
    game.reset(slot, slot, [{}])
    step_at_random(game, slot, np.random.default_rng(0))
    stones = game.observe(0, np.array([6, 7])).observations[""].sum((1, 2))
    assert stones.tolist() == [[1, 0], [0, 1]]


def test_envpool_steps_the_matches_of_several_pools_and_leaves_the_others():
    game, random = build("envpool:CartPole-v1", SLOTS), np.random.default_rng(0)
    game.reset_for_training(ALL, ALL, [{}] * SLOTS)
    seeded, stepped = np.array([9, 2]), np.array([2, 5, 9])
    game.reset(seeded, np.array([40, 41]), [{}] * 2)
    reference = envpool.make_gymnasium("CartPole-v1", num_envs=2, env_seed=[41, 40])
    reference.reset()
    before = game.observe(0, ALL).observations[""]
    actions = step_at_random(game, stepped, random)[2]
    after = game.observe(0, ALL).observations[""]
    assert np.flatnonzero((before != after).any(1)).tolist() == stepped.tolist()
    assert (after[[2, 9]] == reference.step(actions[[0, 2]])[0]).all()


def test_envpool_needs_few_pools_for_matches_that_begin_one_by_one():
    game, seeds = build("envpool:CartPole-v1", SLOTS), list(range(300))
    expected = envpool.make_gymnasium("CartPole-v1", num_envs=300, env_seed=seeds).reset()[0]
    for seed in seeds:
        game.reset(slot := np.array([seed % SLOTS]), np.array([seed]), [{}])
        assert (game.observe(0, slot).observations[""] == expected[seed]).all()
        assert len(game._game._pools) <= 3


@pytest.mark.parametrize("name", ["envpool:Play2048-v1", "envpool:Game2048-v1"])
def test_envpools_mask_is_found_in_the_info_and_in_the_observation(name):
    match = play(name, maxSteps=60)
    assert any(0 in masks[""] for masks in match.masks)
    assert "action_mask" not in match.views[0].observations


def test_envpools_boxes_of_whole_numbers_are_discrete_choices():
    assert describe_space(build("envpool:RubiksCube-v0").kinds[0].action).sizes == [6, 1, 3]
    assert play("envpool:RubiksCube-v0", maxSteps=3).steps == 3


def test_envpools_time_limit_is_a_timeout_and_a_fall_is_not():
    cut = play("envpool:CartPole-v1", params={"max_episode_steps": 3})
    fallen = play("envpool:CartPole-v1", action=0)
    assert (cut.steps, cut.timed_out, fallen.timed_out) == (3, True, False)
    assert fallen.returns == [fallen.steps]


def test_envpool_takes_an_evaluations_parameters_but_refuses_drawn_ones():
    with pytest.raises(InputError, match="drawnParams: EnvPool fixes"):
        build("envpool:CartPole-v1", drawnParams=[{"name": "max_episode_steps", "values": [3]}])
    game, slots = shared("envpool:CartPole-v1"), np.arange(3)
    game.reset(slots, slots, [{"max_episode_steps": n} for n in (1, 5, 1)])
    events = step_at_random(game, slots, np.random.default_rng(0))[3]
    assert events.timed_out.tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("name", "params", "cause"),
    [
        ("pgx:tictactoe", {}, "did you mean 'tic_tac_toe'"),
        ("pgx:go_9x9", {"komi": 5}, "params.komi: unknown parameter"),
        ("envpool:Cartpole-v1", {}, "did you mean 'CartPole-v1'"),
        ("envpool:CartPole-v1", {"max_steps": 5}, "did you mean 'max_episode_steps'"),
        ("envpool:CartPole-v1", {"seed": 5}, "params.seed: unknown parameter"),
        ("envpool:CartPole-v1", {"slots": 5}, "params.slots: unknown parameter"),
        ("envpool:CartPole-v1", {"max_episode_steps": "x"}, "wrong type; .*: 500"),
        ("envpool:TicTacToe-v1", {}, "has several players.* pgx:"),
    ],
)
def test_a_mistake_is_named(name, params, cause):
    with pytest.raises(InputError, match=cause):
        build(name, params=params)


@pytest.mark.parametrize("library", ["pgx", "envpool"])
def test_a_missing_library_names_its_extra(library, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, f"kubeleague.games.adapters.{library}", raising=False)
    with pytest.raises(InputError, match=rf"pip install .*\[{library}\]"):
        build(f"{library}:any")


def test_a_factory_may_return_a_pgx_game_and_a_time_limit_bootstraps(tmp_path):
    game = "spec.game={name: 'python:pgx.tic_tac_toe:TicTacToe', maxSteps: 7}"
    assert train(tmp_path, game, *BRIEFLY, "spec.stop.steps=30000").evaluation.win_rate > 0.6


def test_envpool_learns(tmp_path):
    small_batches = "spec.players.main.ppo={batchSize: 512, epochs: 4}"
    game = "spec.game={name: 'envpool:CartPole-v1', maxSteps: 100}"
    result = train(tmp_path, game, small_batches, *BRIEFLY, "spec.evaluation.matches=20")
    assert result.evaluation.mean_return > 70
