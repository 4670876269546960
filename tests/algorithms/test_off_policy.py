"""DQN and SAC, on games with known answers."""

import json
import math

import numpy as np
import pytest
import torch

from kubeleague import InputError, load, run
from kubeleague.algorithms.sac.policy import squashed_sample
from kubeleague.algorithms.transition_trainer import TransitionTrainer
from kubeleague.evaluation.versus import versus
from kubeleague.networks.weights import unpack_tensors
from kubeleague.saved.league import open_league
from tests.support.algorithms import trainer_for
from tests.support.leagues import config_of, on_defaults, saved

QUICK = "spec.evaluation.matches=0", "spec.ratings={share: 0, minMatches: 2}"
SETTINGS = (
    "warmUpSamples: 200, minibatchSize: 64, learningRate: 0.005, targetRate: 0.05, discount: 0.8"
)
BOTH = pytest.mark.parametrize("algorithm", ["dqn", "sac"])


def player(algorithm, ratio=8, **fields):
    more = "".join(f", {name}: {value}" for name, value in fields.items())
    section = f"{algorithm}: {{{SETTINGS}, replayRatio: {ratio}}}"
    return f"spec.players=[{{name: main, model: {{hidden: [16, 16]}}, {section}{more}}}]"


def train(store, algorithm, game, steps, *overrides, ratio=8):
    params = {"continuous": algorithm == "sac"} if game[0].isupper() else {}
    name = f"python:tests.support.replay_games:{game}" if params else game
    league = on_defaults(name, steps, player(algorithm, ratio), *QUICK, *overrides, **params)
    return run(league, store, serial=True)


def takes_second_choice(store, observation, **options):
    return np.ravel(load(store).act(observation, **options)[0])[0] > 0


@BOTH
def test_a_reward_that_arrives_off_turn_goes_to_the_seats_last_action(tmp_path, algorithm):
    train(
        tmp_path,
        algorithm,
        "OffTurn",
        2500,
        "spec.game.outcome=none",
        "spec.game.sides=[{name: a, seats: [first]}, {name: b, seats: [second]}]",
    )
    assert [takes_second_choice(tmp_path, cue, seat="first") for cue in (0, 1)] == [False, True]


@BOTH
def test_a_time_limit_bootstraps(tmp_path, algorithm):
    train(tmp_path, algorithm, "Annuity", 2500)
    assert takes_second_choice(tmp_path, 0)


def test_priorities_do_not_bias_the_value_of_a_random_reward(tmp_path, monkeypatch):
    step, mean_values = TransitionTrainer.step, []

    def noting(trainer, batch):
        mean_values.append((metrics := step(trainer, batch))["mean_q"])
        return metrics

    monkeypatch.setattr(TransitionTrainer, "step", noting)
    train(tmp_path, "dqn", "Lottery", 4000, "spec.players.main.dqn.epsilon=1")
    assert np.mean(mean_values[-10:]) == pytest.approx((0.5 + 1) / 2, abs=0.15)
    assert takes_second_choice(tmp_path, 0)


def test_an_illegal_action_is_never_tried_and_enters_no_target(tmp_path):
    train(tmp_path, "dqn", "LockedDoor", 2500)
    assert [takes_second_choice(tmp_path, state) for state in (0, 1)] == [False, True]


def test_dqn_learns_a_nested_masked_action(tmp_path):
    train(tmp_path, "dqn", "python:tests.support.games:Order", 2500, ratio=16)
    assert versus(tmp_path, "main", None, 100, allow_code=True).mean_return > 0.95


def test_sac_learns_far_from_the_unit_range_and_plays_without_noise(tmp_path, kubeleague):
    train(tmp_path / "store", "sac", "python:tests.support.games:Aim", 2000, ratio=16)
    policy = load(tmp_path / "store")
    first, second = (policy.act([130])[0] for _ in range(2))
    assert first == second == pytest.approx([130], abs=8)


@BOTH
def test_a_seat_that_dies_before_a_shared_reward_learns_from_it(tmp_path, algorithm):
    game = "python:tests.support.games:Sacrifice"
    sides = "spec.game.sides=[{name: team, seats: ['*'], shareRewards: true}]"
    train(
        tmp_path, algorithm, game, 1500, sides, f"spec.game.params.continuous={algorithm == 'sac'}"
    )
    assert takes_second_choice(tmp_path, 0, seat="scout")


@BOTH
def test_resuming_restores_the_whole_state_and_waits_for_the_buffer(tmp_path, algorithm):
    train(tmp_path, algorithm, "Annuity", 800)
    reader, league = open_league(tmp_path)
    tensors, note = unpack_tensors(reader.file(league.state.learning["main"].checkpoint.training))
    game = f"spec.game={league.spec.game.model_dump_json()}"
    trainer = trainer_for(config_of(game, player(algorithm)))
    trainer.load_state_dict(type(trainer.state_dict())(tensors, json.loads(note)))
    restored = trainer.state_dict()
    assert restored.metadata == json.loads(note)
    assert restored.tensors.keys() == tensors.keys()
    assert all(restored.tensors[name].equal(tensor) for name, tensor in tensors.items())
    assert any("target" in name for name in tensors)
    assert trainer.updates > 0
    assert not trainer.is_ready()


@pytest.mark.parametrize("matches", [1, 64])
def test_the_replay_ratio_holds_however_many_matches_are_played_at_once(tmp_path, matches):
    train(tmp_path, "dqn", "Lottery", 2600, f"spec.actors.matches={matches}", ratio=4)
    reader, league = open_league(tmp_path)
    counts = json.loads(
        unpack_tensors(reader.file(league.state.learning["main"].checkpoint.training))[1]
    )
    assert counts["updates"] == pytest.approx(4 * counts["samples"] / (16 * 64), abs=1)


def test_the_squashed_density_integrates_to_one_and_stays_finite():
    noise = torch.linspace(-6, 6, 4001, dtype=torch.float64)[:, None]
    actions, log_densities = squashed_sample(torch.tensor(0.7), torch.tensor(-0.5), noise)
    assert torch.trapezoid(log_densities.exp(), actions[:, 0]) == pytest.approx(1, abs=1e-3)
    assert math.isfinite(squashed_sample(torch.tensor(50.0), torch.tensor(0.0), noise[:1])[1])


def test_players_of_three_algorithms_meet_in_one_pool(tmp_path):
    players = (
        "{name: q, dqn: {warmUpSamples: 100, replayRatio: 4}, model: {hidden: [8]}}",
        "{name: p, ppo: {batchSize: 256}, model: {hidden: [8]}}",
        "{name: e, cmaes: {populationSize: 4, matches: 4}, model: {hidden: []}}",
    )
    snapshots = (f"spec.players.{name}.snapshot.everySteps=500" for name in "qpe")
    listed = f"spec.players=[{', '.join(players)}]"
    league = on_defaults("openspiel:tic_tac_toe", 6000, listed, *snapshots, *QUICK)
    run(league, tmp_path, serial=True)
    payoffs = saved(tmp_path).state.payoffs
    assert payoffs.matches("q", "p@1") + payoffs.matches("q", "e@1") > 0
    assert versus(tmp_path, "q+search:50", "random", 20).score > 0.7


@pytest.mark.parametrize(
    ("algorithm", "game", "words"),
    [
        ("dqn", "gymnasium:Pendulum-v1", r"dqn: it needs discrete actions.*use sac or ppo"),
        ("sac", "gymnasium:CartPole-v1", r"sac: it needs continuous actions.*use dqn or ppo"),
    ],
)
def test_an_algorithm_that_does_not_suit_the_actions_is_refused(tmp_path, algorithm, game, words):
    with pytest.raises(InputError, match=words):
        train(tmp_path / "store", algorithm, game, 100)
    assert not (tmp_path / "store").exists()


def test_check_gives_the_buffers_size_and_refuses_one_that_does_not_fit(kubeleague, tmp_path):
    league = on_defaults("connect-four", 1, "spec.players=[{name: main, dqn: {}}]")
    (tmp_path / "league.yaml").write_text(league.model_dump_json())
    assert "A full replay buffer takes" in kubeleague("check", "league.yaml")[1]
    for setting in (
        "learners.resources.limits.memory=600Mi",
        "players.main.dqn.bufferSize=4000000000",
    ):
        status, _, errors = kubeleague("check", "league.yaml", "--set", f"spec.{setting}")
        assert status == 2
        assert "dqn.bufferSize: replay buffers of" in errors


@pytest.mark.parametrize("is_copy", [False, True])
def test_neither_a_reset_nor_a_copy_waits_for_a_long_refill(is_copy):
    config = config_of("spec.game.name=python:tests.support.replay_games:Lottery", player("dqn"))
    previous, trainer = trainer_for(config), trainer_for(config)
    previous.samples = 80_000
    previous._buffers[0].added = 80_000
    trainer.continue_from(previous, is_copy=is_copy)
    assert (trainer._buffers is previous._buffers) == is_copy
    assert trainer._samples_to_start() == (10_000 if is_copy else 200)
    assert trainer.samples == 80_000
