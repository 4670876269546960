import numpy as np
import pytest

from kubeleague.algorithms.rollout_collector import RolloutCollector
from kubeleague.data.samples import length, played_since, select, split
from kubeleague.games.interface import View
from kubeleague.networks.weights import Networks
from tests.support.algorithms import actor_context, trainer_for
from tests.support.leagues import config_of, own_game

PPO = "spec.players.0.ppo={epochs: 1, learningRate: 1e-12, minibatchSize: 20}"


def networks_with(memory):
    model = f"spec.players.0.model={{hidden: [8], memory: {memory}, normalize: false}}"
    config = config_of(own_game("Recall"), model)
    networks = Networks(config.architecture("main"), config.trust, seed=0)
    next(iter(networks)).policy.weight.data *= 300  # So that the memory sways the policy.
    return networks


def rollouts_of(networks):
    """Six rows act at odd times, and their matches end at odd times."""
    (controller,), random = (
        RolloutCollector(networks, actor_context(6), sequence_length=3).controllers,
        np.random.default_rng(0),
    )
    for tick in range(1, 41):
        rows = np.flatnonzero(random.random(6) < 0.7)
        controller.act(rows, View({"": random.normal(size=(len(rows), 2)).astype(np.float32)}))
        ended = rows[random.random(len(rows)) < 0.15]
        controller.recorder.end(ended)
        controller.begin(ended, ended)
        if tick % 10 == 0:
            controller.update += 1
            yield controller.recorder.take()


@pytest.mark.parametrize("memory", ["lstm", "gru"])
def test_the_memory_is_the_same_in_training_as_in_play(memory):
    networks = networks_with(memory)
    trainer = trainer_for(config_of(own_game("Recall"), PPO), networks)
    for rollout in list(rollouts_of(networks)):
        assert np.diff(np.flatnonzero(rollout["_start"]), append=length(rollout)).max() == 3
        for part in split(rollout, 10):
            assert trainer.step({0: part})["approx_kl"] == pytest.approx(0, abs=1e-6)
    forgetful = rollout | {"_memory": 0 * rollout["_memory"]}
    assert trainer.step({0: forgetful})["approx_kl"] > 1e-4


def test_the_memory_is_wiped_when_a_match_begins():
    (controller,) = RolloutCollector(networks_with("lstm"), actor_context(2)).controllers
    rows = np.arange(2)
    for _ in range(2):
        controller.act(rows, View({"": np.ones((2, 2), np.float32)}))
        controller.recorder.end(rows)
        controller.begin(rows[:1], rows[:1])
    assert controller.recorder.take()["_memory"].any(1).tolist() == [False, False, False, True]


def test_the_lag_cap_drops_whole_sequences():
    *_, rollout = rollouts_of(networks_with("gru"))
    fresh = select(rollout, played_since(rollout, 3))
    assert 0 < length(fresh) < length(rollout)
    assert fresh["_start"][0]
    assert len(fresh["_memory"]) == fresh["_start"].sum()
