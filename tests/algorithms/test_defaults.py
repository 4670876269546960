"""Known answers on default settings: each manifest has only `game` and `stop`."""

import numpy as np
import onnxruntime
import pytest
import safetensors.torch
import torch

import kubeleague
from kubeleague.algorithms.ppo.defaults import entropy_target
from kubeleague.algorithms.ppo.trainer import PpoTrainer
from kubeleague.evaluation.versus import versus
from kubeleague.games.user_code import Trust
from kubeleague.networks.weights import Networks
from kubeleague.saved.league import open_league
from kubeleague.serving.export import export
from tests.support.leagues import config_of, on_defaults, saved


def train(store, *arguments, **params):
    return kubeleague.run(on_defaults(*arguments, **params), store, serial=True)


def weights_of(store, player="main"):
    reader, league = open_league(store)
    return reader.file(league.weights_of(player))


def exported(store, seat=None):
    return onnxruntime.InferenceSession(export(weights_of(store), seat, allow_code=False))


@pytest.fixture
def updates(monkeypatch):
    """The figures of each update."""
    learn, seen = PpoTrainer.step, []

    def noting(trainer, *arguments):
        seen.append(learn(trainer, *arguments))
        return seen[-1]

    monkeypatch.setattr(PpoTrainer, "step", noting)
    return seen


def test_seats_that_see_the_same_learn_opposite_answers(tmp_path):
    train(tmp_path, "TwoSeats", 3000)
    policy = kubeleague.load(tmp_path)
    for seat, answers in {"left": [0, 1], "right": [1, 0]}.items():
        assert [policy.act([cue, 0], seat=seat, greedy=True)[0] for cue in (0, 1)] == answers
    inputs = {"observation": np.float32([[0, 0], [1, 0]]), "mask": np.ones((2, 2), bool)}
    assert exported(tmp_path, "right").run(["action"], inputs)[0].tolist() == [1, 0]
    with pytest.raises(kubeleague.InputError, match=r"seat: .* choose from left, right"):
        policy.act([0, 0])


def test_evolution_gives_each_seat_its_own_answer_too(tmp_path):
    player = "spec.players=[{name: main, model: {hidden: []}, cmaes: {}}]"
    team = "spec.game.sides=[{name: both, seats: ['*']}]"
    assert train(tmp_path, "TwoSeats", 20_000, player, team).evaluation.mean_return == 3


@pytest.mark.parametrize("batch", ["null", 1_000_000])
def test_a_run_ends_with_nearly_all_of_its_samples_used(tmp_path, updates, batch):
    player = f"spec.players=[{{name: main, model: {{hidden: []}}, ppo: {{batchSize: {batch}}}}}]"
    result = train(tmp_path, "Cue", 20_000, player)
    assert sum(update["batch_size"] for update in updates) > 0.85 * result.steps


def test_the_deviation_of_a_continuous_action_falls(tmp_path, updates):
    assert train(tmp_path, "Cue", 8000, bounds=[-1, 2]).evaluation.mean_return > 2
    assert updates[-1]["action_std"] < updates[0]["action_std"] - 0.02


def test_not_even_a_large_bonus_takes_the_deviation_past_half_the_range(tmp_path, updates):
    player = "spec.players=[{name: main, ppo: {entropy: 5, learningRate: 0.02}}]"
    train(tmp_path, "Cue", 2000, player, bounds=[-1, 2])
    assert (updates[-1]["entropy_weight"], updates[-1]["action_std"]) == (5, 1)


@pytest.mark.parametrize(
    ("game", "stop", "steps"),
    [
        ("connect-four", "{}", 2_000_000),
        ("connect-four", "{steps: 8000000}", 8_000_000),
        ("connect-four", "{steps: 80000000}", 20_000_000),
        ("openspiel:kuhn_poker", "{}", 20_000_000),
    ],
)
def test_a_board_game_without_an_end_narrows_its_policy_early(game, stop, steps):
    config = config_of(f"spec.game.name={game}", f"spec.stop={stop}")
    assert entropy_target(config.algorithm("main").context).steps == steps


def test_the_entropy_bonus_begins_only_once_the_policy_has_narrowed(tmp_path, updates):
    assert train(tmp_path, "Cue", 6000).evaluation.mean_return > 4.8
    assert all(own["entropy_weight"] == 0 for own in updates if own["normalized_entropy"] > 0.5)
    assert updates[0]["normalized_entropy"] > 0.5
    assert updates[-1]["entropy_weight"] > 0


def test_a_team_has_no_ratings_and_its_store_keeps_the_reading(tmp_path):
    result = train(tmp_path, "TwoSeats", 3000, pay="mostly joint")
    assert all(row.rating is None for row in result.standings)
    assert (result.standings[0].name[:4], result.standings[-1].name) == ("main", "random")
    assert train(tmp_path, "TwoSeats", 4000, pay="mostly joint").steps >= 4000
    assert saved(tmp_path).game.sides == ["team"]


@pytest.mark.parametrize(("pay", "is_contest"), [("unseen joint", False), ("unseen own", True)])
def test_training_decides_where_random_play_earns_nothing(tmp_path, pay, is_contest):
    for steps in (3000, 5000):  # By the second run, both seats are paid in every match.
        result = train(tmp_path, "TwoSeats", steps, pay=pay)
        assert saved(tmp_path).game.has_winner == is_contest
        assert all((row.rating is not None) == is_contest for row in result.standings)
        assert (result.standings[0].name[:4], result.standings[-1].name) == ("main", "random")


def test_a_store_that_has_a_cooperative_game_as_a_contest_resumes_as_one(tmp_path):
    train(tmp_path, "TwoSeats", 500, "spec.game.outcome=return", pay="joint")
    assert train(tmp_path, "TwoSeats", 1000, pay="joint").steps >= 1000
    assert saved(tmp_path).game.has_winner


def test_a_warm_start_keeps_its_normaliser_and_fits_a_missing_value_first(trained_store, tmp_path):
    tensors = safetensors.torch.load(weights_of(trained_store))
    source = {name: tensor for name, tensor in tensors.items() if ".value." not in name}
    safetensors.torch.save_file(source, file := tmp_path / "cloned.safetensors")
    player = f"{{name: main, role: main, model: {{hidden: [64]}}, checkpoint: {{weights: {file}}}}}"

    def after(steps):
        train(tmp_path / "store", "openspiel:tic_tac_toe", steps, f"spec.players=[{player}]")
        now = safetensors.torch.load(weights_of(tmp_path / "store"))
        assert now["networks.0.value.linear.weight"].any()
        return {name for name, tensor in source.items() if not now[name].equal(tensor)}

    assert after(4000) == set()
    assert after(40_000) == {name for name in source if ".normaliser." not in name}
    before, now = (
        versus(store, "main", "random", 2000, greedy=False, seed=0).score
        for store in (trained_store, tmp_path / "store")
    )
    assert now > before - 0.02


@pytest.mark.parametrize(
    "model",
    ["{memory: lstm, type: cnn}", "{type: 'python:tests.support.small_games:RandomWeights'}"],
)
def test_building_a_network_never_touches_the_global_generator(model, monkeypatch):
    architecture, trust = (
        config_of(f"spec.players.0.model={model}").architecture("main"),
        Trust((), True),
    )
    build, states = torch.nn.Linear.reset_parameters, {torch.get_rng_state().numpy().tobytes()}

    def noting(layer):  # What another thread would find in the meantime.
        build(layer)
        states.add(torch.get_rng_state().numpy().tobytes())

    monkeypatch.setattr(torch.nn.Linear, "reset_parameters", noting)
    first, again, other = (Networks(architecture, trust, seed).to_bytes() for seed in (1, 1, 2))
    Networks.from_bytes(first, trust)
    assert len(states) == 1
    assert first == again != other


@pytest.mark.parametrize(
    ("prize", "wage"), [(1e-8, 0), (1e-30, 0), (1e25, 0), (1, 1e9), (1e-3, -1000)]
)
def test_rewards_of_any_size_and_offset(tmp_path, prize, wage):
    earned = train(tmp_path, "Cue", 4000, prize=prize, wage=wage).evaluation.mean_return
    assert (earned - 5 * wage) / prize > 4.5


@pytest.mark.parametrize("offset", [{"wage": 1000}, {"bonus": 1000}])
def test_an_offset_in_matches_of_different_lengths(tmp_path, offset):
    train(tmp_path, "Cue", 4000, extra=4, **offset)
    policy = kubeleague.load(tmp_path)
    assert np.mean([policy.act(cue)[0] == cue for cue in [0, 1] * 100]) > 0.85


@pytest.mark.parametrize(
    ("seen", "dtype"),
    [
        ([1.7e9, 1.7e9 + 30], "float64"),
        ([1_700_000_000, 1_700_000_001], "int64"),
        ([1e-12, 2e-12], "float32"),
        ([1e25, 2e25], "float32"),
    ],
)
def test_observations_of_any_size_and_offset(tmp_path, seen, dtype):
    assert train(tmp_path, "Cue", 4000, seen=seen, dtype=dtype).evaluation.mean_return > 4.5
    policy = kubeleague.load(tmp_path)
    assert [policy.act([value], greedy=True)[0] for value in seen] == [0, 1]
    if dtype == "float64":
        inputs = {"observation": np.float64(seen)[:, None], "mask": np.ones((2, 2), bool)}
        assert exported(tmp_path).run(["action"], inputs)[0].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("bounds", "aim"), [([30, "inf"], 31), (["-inf", -500], -502), ([-3.4e38, 3.4e38], -1)]
)
def test_actions_with_one_bound_or_with_bounds_that_stand_for_none(tmp_path, bounds, aim):
    train(tmp_path, "Cue", 6000, bounds=bounds, aim=aim)
    policy = kubeleague.load(tmp_path)
    actions = [policy.act(cue, greedy=True)[0].item() for cue in (0, 1)]
    assert actions == pytest.approx([aim, aim + 1], abs=0.4)


def test_an_action_without_an_upper_bound_reaches_a_large_value(tmp_path):
    train(tmp_path, "Cue", 60_000, bounds=[0, "inf"], aim=40)
    action = kubeleague.load(tmp_path).act(0, greedy=True)[0]
    assert action == pytest.approx([40], rel=0.4)
    (exported_action,) = exported(tmp_path).run(["action"], {"observation": [0]})
    assert exported_action[0] == pytest.approx(action, rel=1e-4)
