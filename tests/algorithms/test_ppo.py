import copy
import functools
import gc
import json
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from gymnasium import spaces

import kubeleague
from kubeleague import KubeLeagueError
from kubeleague.algorithms.cuda_graph import FixedInputs
from kubeleague.algorithms.ppo import update
from kubeleague.algorithms.rollout_collector import RolloutCollector
from kubeleague.games.gymnasium_spaces import describe_space
from kubeleague.games.interface import View
from kubeleague.games.user_code import Trust
from kubeleague.networks.architecture import Architecture
from kubeleague.networks.weights import Networks
from tests.support.algorithms import actor_context, trainer_for
from tests.support.leagues import config_of, train

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=[pytest.mark.cuda, needs_gpu])]

ROWS = 250  # Minibatches of 64 then differ in size.
THREE = describe_space(spaces.Discrete(3))
NETWORK = {"observation": THREE, "action": THREE, "model": {}, "planes": {}, "hidden": [16]}
ARCHITECTURE = Architecture(
    seat_names=["only"], mask_key="-", networks=[NETWORK | {"name": "only", "seats": [0]}]
)


@functools.cache
def config_with(ppo):
    game = "spec.game.name=python:tests.support.small_games:Cue"
    return config_of(game, f"spec.players.0.ppo={ppo}")


def new_trainer(device="cpu", seed=0, **settings):
    ppo = {"learningRate": 0.02, "epochs": 1, "minibatchSize": 64, "entropy": 0.01} | settings
    networks = Networks(ARCHITECTURE, Trust(), seed)
    return trainer_for(config_with(json.dumps(ppo)), networks, device, seed)


def play(trainer, prize=1.0):
    """One decision a row: repeating what is shown wins the prize, but action 2 is masked."""
    collector = RolloutCollector(
        Networks.from_bytes(trainer.networks.to_bytes(), Trust()),
        actor_context(ROWS, trainer.updates),
    )
    (controller,), rows = collector.controllers, np.arange(ROWS)
    view = View({"": rows % 2}, {"": np.tile([True, True, False], (ROWS, 1))})
    won = controller.act(rows, view)[""] == rows % 2
    controller.recorder.reward(rows, prize * won)
    controller.recorder.end(rows)
    return {0: controller.recorder.take()}, won.mean()


def tensors(trainer):
    return Networks.from_bytes(trainer.networks.to_bytes(), Trust()).state_dict()


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@pytest.mark.parametrize("prize", [1, 5000])
def test_it_solves_a_toy_task_whatever_the_size_of_the_reward(device, precision, prize):
    trainer = new_trainer(device, precision=precision)
    for _ in range(30):
        batch, wins = play(trainer, prize)
        trainer.step(batch)
    assert wins > 0.97
    assert batch[0]["value"].mean() == pytest.approx(prize, rel=0.1)


def test_bfloat16_changes_the_arithmetic_but_only_slightly():
    trainers = [new_trainer(precision=precision) for precision in ("float32", "bfloat16")]
    batch, _ = play(trainers[0])
    full, half = (trainer.step(batch)["value_loss"] for trainer in trainers)
    assert full != half
    assert full == pytest.approx(half, rel=0.02)


def test_the_learner_sees_the_probabilities_that_the_actor_saw():
    trainer = new_trainer(minibatchSize=ROWS)
    trainer.step(play(trainer)[0])  # The normaliser settles.
    metrics = trainer.step(play(trainer)[0])
    assert metrics["approx_kl"] == pytest.approx(0, abs=1e-7)
    assert 0 < metrics["entropy"] < np.log(2)


def test_the_normaliser_is_part_of_the_saved_weights():
    trainer = new_trainer()
    trainer.step(play(trainer)[0])
    (network,) = Networks.from_bytes(trainer.networks.to_bytes(), Trust())
    assert network.body.inputs[0].normaliser(torch.tensor([[1.0, 0, 0]])).tolist() == [[1, -1, 0]]


@pytest.mark.parametrize("device", DEVICES)
def test_schedules_move_their_settings_and_then_stay(device):
    trainer = new_trainer(
        device,
        learningRateSchedule={"to": 0, "steps": 100},
        entropySchedule={"to": 0.0001, "steps": 100, "shape": "geometric"},
    )
    trainer.context.steps = 50
    halfway = trainer.step(play(trainer)[0])
    assert (halfway["learning_rate"], halfway["entropy_weight"]) == pytest.approx((0.01, 0.001))
    before = tensors(trainer)["networks.0.policy.weight"]
    trainer.context.steps = 500
    beyond = trainer.step(play(trainer)[0])
    assert (beyond["learning_rate"], beyond["entropy_weight"]) == pytest.approx((0, 0.0001))
    assert tensors(trainer)["networks.0.policy.weight"].equal(before)


@pytest.mark.parametrize(("rate", "least", "most"), [(0, 0.6, 0.8), (0.5, 0.95, 1)])
def test_a_magnet_holds_the_policy_near_its_copy_which_follows_at_its_rate(rate, least, most):
    """Held to a uniform copy with weight 2, the optimum wins 0.74 of its matches."""
    trainer = new_trainer(magnet={"weight": 2, "rate": rate}, learningRate=0.005)
    for _ in range(60):
        batch, wins = play(trainer)
        trainer.step(batch)
    assert least < wins <= most


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("magnet", [None, {"rate": 0.2}])
def test_a_restored_learner_goes_on_as_if_it_had_never_stopped(device, magnet):
    original, restored = (new_trainer(device, seed, magnet=magnet) for seed in (0, 99))
    for _ in range(3):
        original.step(play(original)[0])
    restored.networks.load_bytes(original.networks.to_bytes())
    restored.load_state_dict(copy.deepcopy(original.state_dict()))
    batch, _ = play(original)
    assert restored.step(batch) == pytest.approx(original.step(batch), abs=1e-5)
    torch.testing.assert_close(tensors(restored), tensors(original))
    assert (restored.updates, restored.samples) == (4, 4 * ROWS)


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64"])
def test_a_users_module_may_have_frozen_unused_and_mixed_parameters(tmp_path, dtype):
    model = f"{{type: 'python:tests.support.small_games:Mixed', params: {{dtype: {dtype}}}}}"
    for steps in (3000, 6000):
        result = train(tmp_path, f"spec.players.0.model={model}", f"spec.stop.steps={steps}")
    (network,) = kubeleague.load(tmp_path, allow_code=True)._networks
    module = network.body.module
    assert result.steps >= 6000
    assert (module.first == 1).all() == (dtype == "int64")
    assert (module.layer.bias == 0).all()


def test_the_padding_of_a_graphs_buffers_changes_nothing():
    plain, padded = new_trainer(), new_trainer()
    ppo, inputs = next(iter(padded._by_network.values())), FixedInputs(rows=100)
    ppo._step = lambda minibatch: ppo._gradient_step(inputs.fill(minibatch))
    batch, _ = play(plain)
    assert padded.step(batch) == pytest.approx(plain.step(batch), abs=1e-5)
    torch.testing.assert_close(tensors(padded), tensors(plain), atol=1e-4, rtol=0)


def test_two_threads_take_the_same_steps_as_one(monkeypatch):
    monkeypatch.setattr(update, "_MIN_PRODUCTS_FOR_TWO_THREADS", 0)
    alone, helped = (new_trainer(magnet={}) for _ in range(2))
    with ThreadPoolExecutor(1) as thread:
        helped.context.spare_thread = lambda: thread
        for _ in range(3):
            batch, _ = play(alone)
            assert helped.step(batch) == pytest.approx(alone.step(batch), abs=1e-5)
        assert thread._threads
    torch.testing.assert_close(tensors(helped), tensors(alone), atol=1e-4, rtol=0)


@pytest.mark.parametrize("device", DEVICES)
def test_a_dropped_trainer_is_freed_without_the_garbage_collector(device):
    new_trainer(device)  # torch's first optimiser imports modules, which keep their callers alive.
    trainer = new_trainer(device)
    trainer.step(play(trainer)[0])
    owner_of_the_graph = weakref.ref(*trainer._by_network.values())
    gc.disable()
    del trainer
    is_freed = owner_of_the_graph() is None
    gc.enable()
    assert is_freed


@pytest.mark.cuda
@needs_gpu
def test_graphs_outlive_forty_resets_of_another_player():
    """torch has 32 streams, so some of these graphs share one, and are dropped before the other."""
    lasting = [(new_trainer("cuda", seed), new_trainer("cpu", seed)) for seed in range(2)]
    for reset in range(40):
        replaced = new_trainer("cuda", reset)
        replaced.step(play(replaced)[0])
        del replaced
        torch.cuda.empty_cache()
        for on_gpu, on_cpu in lasting:
            on_cpu.networks.load_bytes(on_gpu.networks.to_bytes())
            batch, _ = play(on_cpu)
            assert on_gpu.step(batch) == pytest.approx(on_cpu.step(batch), rel=0.02, abs=0.01)


def test_the_padding_lies_within_the_space():
    padded = FixedInputs(rows=4).fill({"seen": torch.tensor([7, 8]), "_weight": torch.ones(2)})
    assert (padded["seen"].tolist(), padded["_weight"].tolist()) == ([7, 8, 7, 7], [1, 1, 0, 0])


@pytest.mark.cuda
@needs_gpu
def test_the_cuda_graph_computes_what_the_cpu_does():
    on_cpu, on_gpu = new_trainer("cpu"), new_trainer("cuda")
    for _ in range(3):  # Past the warm-up and the capture.
        batch, _ = play(on_cpu)
        assert on_gpu.step(batch) == pytest.approx(on_cpu.step(batch), abs=1e-3)
    torch.testing.assert_close(tensors(on_gpu), tensors(on_cpu), atol=5e-3, rtol=0)


@pytest.mark.cuda
@needs_gpu
def test_a_league_learns_on_a_gpu(tmp_path):
    result = train(tmp_path, "spec.learners.device=cuda", "spec.stop.steps=120000")
    assert result.evaluation.win_rate > 0.7


def test_changing_the_values_unit_changes_no_prediction():
    (network,) = Networks(ARCHITECTURE, Trust())
    features, seats, head = torch.randn(5, 16), torch.zeros(5), network.value
    before = head.to_returns(network.heads(features, {}, seats)[1])
    head.rescale(torch.tensor(20.0))
    after = head.to_returns(network.heads(features, {}, seats)[1])
    torch.testing.assert_close(after.float(), before.float())  # The weights are float32.


def test_weights_that_are_not_finite_end_the_training(tmp_path):
    with pytest.raises(KubeLeagueError, match=r"diverged in update 1: .* lower ppo.learningRate"):
        train(tmp_path, "spec.players.0.ppo.learningRate=1e38")
