"""An algorithm of the user's own is a full member of a league."""

import ast
import collections
import copy
import math
import shutil
import subprocess
from types import SimpleNamespace

import pytest
import torch

import kubeleague as api
from hack.generate import ROOT
from kubeleague.algorithms.interface import State
from kubeleague.evaluation.versus import versus
from kubeleague.networks.weights import pack_tensors, unpack_tensors
from kubeleague.runtime.local.run import prepare
from kubeleague.runtime.telemetry.metrics import LeagueMetrics
from tests.support.algorithms import trainer_for
from tests.support.leagues import (
    command,
    config_of,
    own_game,
    saved,
    small,
    train,
    write_manifest,
)
from tests.support.waiting import wait_for

EXAMPLE = ROOT / "examples/own-algorithm"


def player(name="Sound", params="{}", player_name="main", model="{hidden: [16]}"):
    algorithm = f"{{name: 'python:tests.support.plugins:{name}', params: {params}}}"
    return f"{{name: {player_name}, model: {model}, algorithm: {algorithm}}}"


def alone(*arguments, **fields):
    return f"spec.players=[{player(*arguments, **fields)}]"


def last_progress(store, *overrides):
    seen = []
    prepare(small(*overrides), store, False).train(
        serial=True, metrics_port=None, watch=seen.append
    )
    return seen[-1]


def test_the_example_is_short_and_imports_only_public_names():
    source = (EXAMPLE / "actor_critic.py").read_text()
    nodes = list(ast.walk(ast.parse(source)))
    imported = {
        a.name for n in nodes if isinstance(n, ast.Import | ast.ImportFrom) for a in n.names
    }
    used = {n.attr for n in nodes if getattr(getattr(n, "value", 0), "id", "") == "kubeleague"}
    assert len(source.splitlines()) <= 120
    assert imported == {"torch", "kubeleague"}
    assert {"Algorithm"} <= used <= set(api.__all__)


def test_a_copy_of_the_example_survives_a_kill_and_beats_random(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    store = tmp_path / "runs/own-algorithm"
    settings = (
        "spec.stop.steps=40000",
        "spec.players.main.snapshot.everySteps=4000",
        "spec.evaluation.matches=0",
        "spec.ratings.minMatches=2",
    )
    run = command("run", "league.yaml", "--serial", *(f"--set={own}" for own in settings))
    with subprocess.Popen(run, cwd=tmp_path, stderr=subprocess.DEVNULL) as first:
        wait_for(lambda: len([*store.glob("records/*")]) > 3)
        first.kill()
    assert 0 < saved(store).state.steps < 40_000
    second = subprocess.run(run, cwd=tmp_path, capture_output=True, text=True)
    assert "Resuming own-algorithm" in second.stderr
    # Its players need none of its code.
    assert versus(store, "main", "random", 1000, greedy=False, seed=0).score > 0.6


def test_its_public_optimisers_modules_and_tensors_are_saved(tmp_path):
    (first,) = last_progress(tmp_path, alone(), "spec.stop.steps=2000").learners
    (second,) = last_progress(
        tmp_path, alone(params="{rate: 0.5}"), "spec.stop.steps=4000"
    ).learners
    assert second.metrics["seen"] == second.samples > first.samples
    assert second.metrics["rate"] == 0.5


def furnished(rate):
    """A trainer with state in all the places where users keep it."""
    trainer = trainer_for(config_of(alone(params=f"{{rate: {rate}}}")))
    trainer.duals = {"eta": torch.nn.Parameter(torch.ones(()))}
    trainer.dual_optimizer = torch.optim.Adam(trainer.duals.values(), 1.0)
    trainer.scheduler = torch.optim.lr_scheduler.ExponentialLR(trainer.dual_optimizer, 0.5)
    trainer.replay, trainer.means, trainer.average = collections.deque(maxlen=2), {}, None
    trainer.helper = SimpleNamespace(scale=torch.ones(()), owner=trainer, library=torch)
    trainer.target = copy.deepcopy(trainer.networks)
    return trainer


def test_state_is_restored_wherever_a_trainer_keeps_it():
    first = furnished(0.1)
    (network,) = first.networks
    first.minimise(network, network.policy.bias.sum())
    first.duals["eta"].backward()
    first.dual_optimizer.step()
    first.scheduler.step()
    first.replay.append({"x": torch.ones(2), "age": 3})
    first.means["a"], first.average, first.helper.scale = torch.tensor([4.0, 5, 6])
    first.target.load_state_dict(first.networks.state_dict())
    first._buffer += 1
    state = first.state_dict()

    second = furnished(0.2)
    eta = second.duals["eta"]
    second.load_state_dict(
        State(unpack_tensors(pack_tensors(state.tensors, ""))[0], state.metadata)
    )
    assert second.duals["eta"] is eta
    assert eta.item() == pytest.approx(0, abs=1e-6)
    assert second.dual_optimizer.state[eta]["step"] == 1
    assert second.dual_optimizer.param_groups[0]["lr"] == 0.5
    assert [own.param_groups[0]["lr"] for own in second.optimizers.values()] == [0.2]
    assert [len(own.state) for own in second.optimizers.values()] == [1]
    assert (second.replay.maxlen, second.replay[0]["age"]) == (2, 3)
    assert (second.means, second.average, second.helper.scale) == ({"a": 4}, 5, 6)
    assert not second._buffer.any()
    torch.testing.assert_close(second.target.state_dict(), first.networks.state_dict())


def test_an_entry_that_an_edit_adds_to_a_dict_does_not_shift_the_others():
    first, second = (trainer_for(config_of(alone())) for _ in range(2))
    first.duals = {"eta": torch.nn.Parameter(torch.tensor(7.0))}
    second.duals = {name: torch.nn.Parameter(torch.ones(())) for name in ("alpha", "eta")}
    second.load_state_dict(first.state_dict())
    assert second.duals == {"alpha": 1, "eta": 7}


def test_minibatches_keep_a_users_columns_and_the_divergence_is_exact():
    trainer = trainer_for(config_of(alone()))
    (network,), rows = trainer.networks, torch.arange(4.0)
    samples = {"observation/": torch.rand(4, 27), "seat": torch.zeros(4), "weight": rows}
    (minibatch,) = trainer.minibatches(samples, 4)
    assert minibatch["weight"].sort().values.equal(rows)

    network.policy.weight.data[:] = 0
    other = copy.deepcopy(network)
    other.policy.bias.data[0] = math.log(10)
    expected = (math.log(18 / 90) + 8 * math.log(18 / 9)) / 9
    assert trainer.kl_divergence(network, other, samples).tolist() == pytest.approx(
        [expected] * 4, 1e-4
    )


def test_its_metrics_reach_prometheus_with_their_names_as_labels(tmp_path):
    metrics = LeagueMetrics()
    metrics.progress = last_progress(tmp_path, alone(), "spec.stop.steps=2000")
    samples = {family.name: family.samples for family in metrics.collect()}
    names = {sample.labels["name"] for sample in samples["kubeleague_algorithm_metric"]}
    assert names == {"seen", "rate", 'odd "name"\n'}
    assert 0 < samples["kubeleague_normalized_entropy"][0].value <= 1


@pytest.mark.parametrize(
    ("game", "model", "least"),
    [
        ("Recall", "{hidden: [16], memory: gru, memorySize: 16}", 0.9),
        ("Order", "{hidden: [16]}", 0.9),
        ("Aim", "{hidden: [16]}", -12),
    ],
)
def test_it_learns_with_memory_masks_and_continuous_actions(tmp_path, game, model, least):
    overrides = own_game(game), "spec.stop.steps=8000", "spec.evaluation.greedy=true"
    assert train(tmp_path, alone(model=model), *overrides).evaluation.mean_return > least


def test_a_population_tunes_its_params(tmp_path):
    members = [player(params="{rate: 0.01}", player_name="a"), player(params="{rate: 1e-9}")]
    overrides = f"spec.players=[{', '.join(members)}]", "spec.evaluation.everySteps=5000"
    tuning = "spec.population={{settings: [{{name: {}}}], probability: 1}}".format
    learners = last_progress(tmp_path, *overrides, tuning("rate")).learners
    assert all(0.001 < learner.metrics["rate"] < 0.1 for learner in learners)
    with pytest.raises(api.InputError, match=r"a has no setting 'rat' to tune; .*rate"):
        small(*overrides, tuning("rat"))


def test_a_store_keeps_its_algorithm(tmp_path):
    train(tmp_path, alone(), "spec.stop.steps=500")
    with pytest.raises(api.InputError, match=r"algorithm.name: .* made with python:.*Sound, not"):
        train(tmp_path, "spec.players=[{name: main, model: {hidden: [16]}}]")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Sounds"], "has no class or function 'Sounds'"),
        (["NoSubclass"], "is no subclass of kubeleague.Algorithm"),
        (["NoTrainer"], "NoTrainer must define trainer(networks, context)"),
        (["Sound", "{rates: 1}"], "algorithm.params.rates: unknown parameter"),
        (["ReturnsNothing"], "collector() returned NoneType, but must return a kubeleague.Rollout"),
        (["NoUpdate"], "abstract class Mine"),
        (["NoSuperInit"], "Mine.__init__ must call super().__init__(networks, context)"),
        (["NoMetrics"], "Mine.update must return a dict with one number for each metric"),
        (["VectorMetric"], "for each metric, but 'loss' is no number"),
        (["NoStep"], "updates changed none of the network's parameters"),
        (["WrongColumn"], "KeyError: 'rewards'"),
        (["EmptyBatch"], "batch_size is 0, but must be 1 or more"),
        (["OwnSamples"], "KubeLeague counts in self.samples"),
        (["CannotResume"], "the trial restart: it raised an exception"),
    ],
)
def test_check_names_what_the_class_gets_wrong(kubeleague, tmp_path, arguments, message):
    status, _, error = kubeleague("check", write_manifest(tmp_path, alone(*arguments)))
    assert (status, message in error) == (2, True), error


def test_check_trains_a_sound_class_and_leaves_no_store(kubeleague, tmp_path):
    status, output, _ = kubeleague("check", write_manifest(tmp_path, alone()))
    assert (status, "Trained main for" in output) == (0, True)
    assert [path.name for path in tmp_path.iterdir()] == ["league.yaml"]
