"""An algorithm of the user's own is a full member of a league."""

import ast
import shutil
import subprocess

import pytest
import torch

import kubeleague as api
from hack.generate import ROOT
from kubeleague.algorithms.attribute_state import load_optimizer_state, optimizer_state
from kubeleague.evaluation.versus import versus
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
    settings = "spec.stop.steps=100000", "spec.players.main.snapshot.everySteps=10000"
    run = command("run", "league.yaml", "--serial", *(f"--set={own}" for own in settings))
    with subprocess.Popen(run, cwd=tmp_path, stderr=subprocess.DEVNULL) as first:
        wait_for(lambda: len([*store.glob("records/*")]) > 3)
        first.kill()
    assert 0 < saved(store).state.steps < 100_000
    second = subprocess.run(run, cwd=tmp_path, capture_output=True, text=True)
    assert "Resuming own-algorithm" in second.stderr
    # Its players need none of its code.
    assert versus(store, "main", "random", 1000, greedy=False, seed=0).score > 0.8


def test_its_public_optimisers_modules_and_tensors_are_saved(tmp_path):
    (first,) = last_progress(tmp_path, alone(), "spec.stop.steps=2000").learners
    (second,) = last_progress(
        tmp_path, alone(params="{rate: 0.5}"), "spec.stop.steps=4000"
    ).learners
    assert second.metrics["seen"] == second.samples > first.samples
    assert second.metrics["rate"] == 0.5

    original, restored = (trainer_for(config_of(alone(params=f"{{rate: {r}}}"))) for r in (1, 2))
    (network,) = original.networks
    original.minimise(network, network.policy.bias.sum())
    restored.load_state_dict(state := original.state_dict())
    torch.testing.assert_close(restored.state_dict().tensors, state.tensors)
    saved_kinds = {name.split("/")[1] for name in state.tensors if name.startswith("attributes")}
    assert saved_kinds == {"optimizers", "seen", "baseline"}
    assert [own.param_groups[0]["lr"] for own in restored.optimizers.values()] == [2]


def test_an_optimiser_that_counts_in_plain_numbers_is_restored():
    def stepped(state=None):
        table = torch.nn.Embedding(2, 1, sparse=True)
        optimizer = torch.optim.SparseAdam(table.parameters())
        load_optimizer_state(optimizer, state or {})
        table(torch.tensor(0)).sum().backward()
        optimizer.step()
        return optimizer

    (state,) = stepped(optimizer_state(stepped())).state.values()
    assert (type(state["step"]), state["step"]) == (int, 2)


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
        (["VectorMetric"], "Mine.update must return a dict with one number for each metric"),
        (["NoStep"], "updates changed none of the network's parameters"),
        (["WrongColumn"], "KeyError: 'rewards'"),
        (["EmptyBatch"], "batch_size is 0, but must be 1 or more"),
        (["OwnSamples"], "KubeLeague keeps self.samples"),
        (["CannotResume"], "a trial of resuming: it raised an exception"),
    ],
)
def test_check_names_what_the_class_gets_wrong(kubeleague, tmp_path, arguments, message):
    status, _, error = kubeleague("check", write_manifest(tmp_path, alone(*arguments)))
    assert (status, message in error) == (2, True), error


def test_check_trains_a_sound_class_and_leaves_no_store(kubeleague, tmp_path):
    status, output, _ = kubeleague("check", write_manifest(tmp_path, alone()))
    assert (status, "Trained main for" in output) == (0, True)
    assert [path.name for path in tmp_path.iterdir()] == ["league.yaml"]
