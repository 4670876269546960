"""The exported file, and `Policy.evaluate`, play as `Policy.act` does."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import data_equivalence

from hack.generate import ROOT
from kubeleague import InputError, Policy, make_game
from kubeleague.networks.weights import Networks
from kubeleague.serving.numpy_export import export_numpy
from tests.serving.test_serving import drawn
from tests.support.leagues import config_of, own_game

MODEL = "spec.players.0.model=%s"
PLAYER = "spec.players=[{name: main, model: {hidden: [8]}, %s}]"
PENDULUM = "spec.game.name=gymnasium:Pendulum-v1"
CASES = {
    "seats": [MODEL % "{hidden: [8, 8], seatInput: true, normalize: false}"],
    "cnn": ["spec.game.name=connect-four", MODEL % "{type: cnn, hidden: [8], memory: gru}"],
    "image": [own_game("Bright"), MODEL % "{type: cnn, hidden: [8]}"],
    "resnet": ["spec.game.name=connect-four", MODEL % "{type: resnet, filters: 4, hidden: [8]}"],
    "nested": [own_game("Order"), MODEL % "{hidden: [8], memory: lstm, memorySize: 4}"],
    "continuous": [own_game("Aim"), MODEL % "{hidden: []}"],
    "sac": [PENDULUM, PLAYER % "sac: {}"],
    "dqn": [PLAYER % "dqn: {}"],
}


def random_player(*overrides):
    config = config_of(*overrides)
    networks = Networks(config.architecture("main"), config.trust, seed=0)
    for name, tensor in networks.state_dict().items():
        size = 0.5 / tensor[0].numel() ** 0.5 if tensor.ndim > 1 else 0.2
        tensor += size * (torch.rand_like(tensor) if "std" in name else torch.randn_like(tensor))
    return networks, Policy(networks, config.game_spec)


def exported(networks, seat=None, more=""):
    source = export_numpy(networks.to_bytes(), seat).decode()
    imported = set(re.findall(r"^(?:from|import) (\w+)", source, re.M))
    assert imported == {"__future__", "base64", "collections", "json", "numpy", "typing"}
    exec(source + more, variables := {})
    return SimpleNamespace(**variables)


@pytest.mark.parametrize("overrides", CASES.values(), ids=CASES)
def test_the_file_and_a_batch_choose_as_the_policy_does(overrides):
    networks, policy = random_player(*overrides)
    (network,), file, random = networks, exported(networks), np.random.default_rng(0)
    shape, rows = network.architecture, 12
    seats, states = random.choice(shape.seats, rows), [None] * rows
    for _ in range(3):
        seen = drawn(shape.observation, rows, random)
        for path, leaf in shape.observation.leaves.items():
            seen[path] = (seen[path] * (1 if leaf.sizes else 2)).astype(leaf.dtype)
        masks = {p: random.random(m.shape) < 0.7 for p, m in shape.action.all_legal(rows).items()}
        for mask in masks.values():
            mask[:, 0] = True
        batch = policy.evaluate(seen, masks, seats, states, greedy=True)
        for row in range(rows):
            mask = shape.action.nest({path: each[row] for path, each in masks.items()})
            arguments = shape.observation.value_at(seen, row), mask, int(seats[row]), states[row]
            (action, state), own = policy.act(*arguments, True), file.act(*arguments, True)
            assert data_equivalence(own, (action, state)), (own, action)
            assert data_equivalence(
                shape.action.value_at(shape.action.flatten(batch.actions), row), action
            )
            states[row] = state


def test_the_file_samples_with_the_policys_probabilities():
    networks, policy = random_player()
    next(iter(networks)).policy.bias.data += torch.arange(9) / 2
    file, board, mask = exported(networks), np.zeros(27), np.arange(9) < 8
    file.random.bit_generator.state = np.random.default_rng(0).bit_generator.state
    counts = np.bincount([file.act(board, mask, 0)[0] for _ in range(1500)], minlength=9)
    (expected,) = policy.evaluate([board], [mask], 0).probabilities
    assert (counts / 1500 == pytest.approx(expected, abs=0.04), counts[8]) == (True, 0)


def test_a_value_is_in_the_games_units_and_a_q_networks_is_that_of_its_best_legal_action():
    networks, policy = random_player(PLAYER % "dqn: {}")
    (network,) = networks
    for layer in (network.policy, network.value.linear):
        layer.weight.data.zero_()
    network.policy.bias.data[:], network.value.linear.bias.data[:] = torch.arange(9), 1
    network.value.mean.fill_(100), network.value.std.fill_(10)
    masks = np.arange(9) < np.array([[9], [3]])
    assert policy.evaluate(np.zeros((2, 27)), masks, 0).value.tolist() == [150, 90]
    network.value.linear.bias.data.zero_()
    assert policy.evaluate(np.zeros((2, 27)), masks, 0).value is None


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (([],), "the batch is empty"),
        ((np.zeros((2, 27)), np.ones((3, 9))), "masks: it has 3 rows, for 2 observations"),
        ((np.zeros(27),), "row 0: observation: expected the shape"),
        ((np.zeros((2, 27)), [[1] * 9, [0] * 9]), "row 1: mask: no action is legal"),
    ],
)
def test_a_wrong_batch_is_refused(arguments, problem):
    with pytest.raises(InputError, match=problem):
        random_player()[1].evaluate(*arguments, seat=0)


def test_the_file_refuses_wrong_input_and_the_export_a_model_of_the_users():
    file = exported(random_player(*CASES["seats"])[0])
    for arguments, problem in (
        ((np.zeros(27),), "seat must be one of"),
        ((np.zeros(26), None, 0), r"the shape \(3, 3, 3\)"),
        ((np.zeros(27), [0, 4], 0), "must have 9 entries"),
        ((np.zeros(27), [0] * 9, 0), "no legal action"),
    ):
        with pytest.raises(ValueError, match=problem):
            file.act(*arguments)
    with pytest.raises(InputError, match="use --format onnx"):
        exported(random_player(MODEL % "{type: 'python:tests.support.games:Reader'}")[0])


def test_the_connectx_agent_sees_kaggles_board_as_the_game_shows_it():
    networks, policy = random_player(*CASES["resnet"])
    file = exported(networks, more=(ROOT / "examples/connectx/agent.py").read_text())
    game, slot, board = make_game("connect-four"), np.zeros(1, int), np.zeros((6, 7), int)
    game.reset(slot, slot, [{}])
    for move, column in enumerate([3, 3, 3, 3, 3, 3, 0, 1, 0, 6, 5]):
        view, seen = game.observe(0, game.movers(slot)), board[::-1].ravel().tolist()
        (expected,) = policy.evaluate(view.observations, view.masks, move % 2, greedy=True).actions
        asked = SimpleNamespace(board=seen, mark=move % 2 + 1), SimpleNamespace(rows=6, columns=7)
        assert file.agent(*asked) == expected
        board[(board[:, column] > 0).sum(), column] = move % 2 + 1
        game.step(slot, [{"": np.full(2, column)}])
