"""Other people's games, through their own interfaces."""

import numpy as np
import pettingzoo
import pytest

import kubeleague
from kubeleague.games.registry import build_game
from tests.support.leagues import config_of, own_game, played, train


def test_a_turn_based_pettingzoo_game_is_seen_as_its_own_loop_sees_it():
    config = config_of("spec.game.name=pettingzoo:classic/texas_holdem_v4")
    game, slot = build_game(config.spec.game, 1, config.trust), np.array([0])
    reference, random = pettingzoo.make("aec", "classic/texas_holdem_v4"), np.random.default_rng(0)
    for seed in range(20):
        game.reset(slot, np.array([seed]), [{}])
        reference.reset(seed=seed)
        returns, expected = 0, dict.fromkeys(reference.possible_agents, 0)
        for agent in reference.agent_iter():
            observation, reward, done, _, _ = reference.last()
            expected[agent] += reward
            action = None if done else random.choice(np.flatnonzero(observation["action_mask"]))
            if not done:
                (row,) = rows = game.movers(slot)
                view = game.observe(0, rows)
                assert game.seats[row].name == agent
                assert list(view.observations) == ["observation"]
                assert (view.observations["observation"][0] == observation["observation"]).all()
                assert (view.masks[""][0] == observation["action_mask"]).all()
                events = game.step(slot, [{"": np.full(2, action)}])
                returns += events.rewards[0]
            reference.step(action)
        assert events.ended[0]
        assert returns.tolist() == list(expected.values())


@pytest.mark.parametrize(
    "overrides",
    [
        ["name=pettingzoo:connect_four_v3", "maxSteps=10"],
        ["name=pettingzoo:mpe2.simple_speaker_listener_v4", "params.continuous_actions=true"],
        ["name=pettingzoo:magent2.environments.battle_v4", "params={map_size: 12, max_cycles: 9}"],
        ["name=gymnasium:Taxi-v4", "maxSteps=20"],
        ["name=gymnasium:Blackjack-v1"],
        [
            "name=openspiel:goofspiel",
            "drawnParams=[{name: points_order, values: [ascending, descending]}]",
        ],
        ["name=openspiel:python_kuhn_poker"],
    ],
    ids=lambda overrides: overrides[0][5:],
)
def test_it_trains(tmp_path, overrides):
    few = "spec.ratings.minMatches=4", "spec.evaluation.matches=4", "spec.actors.matches=4"
    overrides = [f"spec.game.{override}" for override in overrides]
    train(tmp_path, *overrides, *few, "spec.stop.steps=600", "spec.players.0.ppo.batchSize=128")
    weights = kubeleague.load(tmp_path)._networks.state_dict()
    assert all(weights[name].any() for name in weights if name.endswith("value.linear.weight"))


def test_a_loaded_policy_takes_pettingzoos_observation_as_it_is(tmp_path):
    train(tmp_path, "spec.game.name=pettingzoo:tictactoe_v3", "spec.stop.steps=200")
    policy, env = kubeleague.load(tmp_path), pettingzoo.make("aec", "classic/tictactoe_v3")
    env.reset()
    for move in (0, 1, 2, 4, 3, 5, 7, 6):
        env.step(move)
    seen = env.last()[0]
    assert policy.act(seen)[0] == policy.act(seen["observation"], seen["action_mask"])[0] == 8


def test_simultaneous_openspiel_moves_meet_and_have_their_names():
    result = played(["constant:Rock", "constant:Paper"], "spec.game.name=openspiel:matrix_rps")
    assert result.matches.returns.tolist() == [[-1, 1]] * 2
    assert result.summaries["constant:Rock"].actions == {"Rock": 2}
    assert played(["constant:0"] * 2, own_game("matching_pennies")).matches.returns[0, 0] == 1


def test_a_constant_that_is_masked_gives_way_to_the_first_legal_action():
    summary = played(["constant:3"] * 2, "spec.game.name=connect-four", count=1).summaries
    # Column 3 fills, then 0, 1 and 2 do, until the first player has the bottom row.
    assert summary["constant:3"].actions == {"3": 6, "0": 6, "1": 6, "2": 1}
