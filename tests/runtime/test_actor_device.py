"""An actor whose networks are on another device than its games."""

from contextlib import closing

import numpy as np
import pytest
import torch

from kubeleague.networks import transfer
from kubeleague.runtime.actor import actor
from kubeleague.runtime.actor.match_runner import MatchRunner
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.local.serial import SerialWorkers
from kubeleague.search.leaf_evaluator import LeafEvaluator
from kubeleague.store.record import WriterId
from tests.support.leagues import MANY_AT_ONCE, config_of, own_game, saved, train

MAIN = "spec.players=[{name: main, model: {hidden: [8]}, %s}]"
PLAYERS = {
    "ppo": ["spec.players.0.critic={input: all}", "spec.players.0.model.memory=lstm"],
    "continuous": [own_game("Aim"), "spec.players.0.snapshot.everySteps=20"],
    "dqn": [MAIN % "dqn: {}"],
    "sac": [MAIN % "sac: {}", "spec.game.name=gymnasium:Pendulum-v1"],
    "teacher": [MAIN % "imitation: {teacher: random}"],
    "search": [MAIN % "alphazero: {simulations: 2}"],
}


def play_some(store, *overrides):
    coordinator = Coordinator(config_of(*overrides), str(store), WriterId.of_this_process(), True)
    with closing(SerialWorkers(coordinator)) as workers:
        while coordinator.progress().steps < 100:
            workers.work()


@pytest.mark.parametrize("overrides", PLAYERS.values(), ids=PLAYERS)
def test_only_the_forward_pass_touches_the_device(overrides, tmp_path, monkeypatch):
    """A tensor on torch's `meta` device has no values, and clashes with one on the CPU."""
    devices, download = set(), transfer.Download.__init__

    def as_zeros(self, tensors):
        devices.add(tensors["mean" if "log_std" in tensors else "policy"].device.type)
        made_up = {
            n: torch.zeros_like(t, device="cpu") if t.is_meta else t for n, t in tensors.items()
        }
        download(self, made_up)

    monkeypatch.setattr(actor, "choose_device", lambda *_: torch.device("meta"))
    monkeypatch.setattr(transfer.Download, "__init__", as_zeros)
    monkeypatch.setattr("kubeleague.networks.weights.Networks.load_bytes", lambda *_: None)
    monkeypatch.setattr(LeafEvaluator, "value_std", 1.0)
    play_some(tmp_path, *overrides)
    assert devices == {"meta"}


@pytest.mark.cuda
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("overrides", PLAYERS.values(), ids=PLAYERS)
def test_every_algorithm_plays_on_a_gpu(overrides, tmp_path):
    before = torch.cuda.memory_stats().get("allocation.all.allocated", 0)
    play_some(tmp_path, *overrides, "spec.actors.device=cuda", "spec.learners.device=cpu")
    assert torch.cuda.memory_stats()["allocation.all.allocated"] > before + 20


def test_a_league_learns_while_steps_and_forward_passes_overlap(tmp_path, monkeypatch):
    overlapping, start = [], MatchRunner._start_step

    def noting(runner, part):
        step = start(runner, part)
        if step and runner._started:
            overlapping.append(bool(step.choices and runner._started.choices))
            assert not np.intersect1d(step.slots, runner._started.slots).size
        return step

    monkeypatch.setattr(actor, "CPU", None)  # The actor then takes its device for a GPU.
    monkeypatch.setattr(MatchRunner, "_start_step", noting)
    train(tmp_path, MANY_AT_ONCE)
    assert len(overlapping) > 100
    assert all(overlapping)
    assert saved(tmp_path).state.learning["main"].evaluation.win_rate > 0.6
