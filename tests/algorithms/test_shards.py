"""Several shards learn what one learner would from the same samples."""

import numpy as np
import pytest
import torch

from kubeleague import InputError
from kubeleague.algorithms.rollout_trainer import RolloutTrainer
from kubeleague.data.rebalancing import apportion, rebalanced
from kubeleague.data.samples import MEMORY, START, concatenate, length, split
from kubeleague.networks.weights import Networks
from tests.support.algorithms import trainer_for
from tests.support.leagues import MANY_AT_ONCE, QUICK_END, config_of, own_game, train
from tests.support.shards import on_shards

PPO = "spec.players.main.ppo={batchSize: 300, minibatchSize: %d, epochs: 2, magnet: {}}"
OWN = "spec.players.main={name: main, algorithm: {name: 'python:tests.support.plugins:%s'}}"


def played_batches(overrides, store, monkeypatch):
    batches, step = [], RolloutTrainer.step
    with monkeypatch.context() as patch:
        patch.setattr(RolloutTrainer, "step", lambda self, b: batches.append(b) or step(self, b))
        train(store, *overrides, "spec.stop.steps=1200", *QUICK_END, MANY_AT_ONCE)
    return batches[:3]


def parts_of(columns, shares):
    parts = []
    for count in apportion(length(columns), np.array(shares))[:-1]:
        part, columns = split(columns, count)
        parts.append(part)
    return [*parts, columns]


@pytest.mark.parametrize(
    ("overrides", "shares"),
    [
        ([PPO % 64], (1, 3)),
        ([PPO % 64, "spec.players.main.model.memory=lstm"], (2, 1)),
        ([PPO % 64, own_game("Aim"), "spec.players.main.critic={}"], (0, 1)),
        # Some shards have no row of some minibatches.
        ([PPO.replace("300", "16") % 2], (1, 0, 5)),
        ([PPO.replace("300", "32") % 4, "spec.players.main.model.memory=gru"], (1, 1, 1)),
        ([OWN % "Sharded"], (3, 1)),
    ],
    ids=["plain", "memory", "critic", "tiny", "tiny with memory", "own algorithm"],
)
def test_shards_get_the_weights_of_one_learner(overrides, shares, tmp_path, monkeypatch):
    batches, config = played_batches(overrides, tmp_path, monkeypatch), config_of(*overrides)
    first = Networks(config.architecture("main"), config.trust, seed=0).to_bytes()

    def learn(group):
        networks = Networks.for_training(first, config.trust, config.game_spec)
        trainer = trainer_for(config, networks, seed=group.rank, group=group)
        for batch in batches:
            own = parts_of(batch[0], shares if group.size > 1 else [1])[group.rank]
            trainer.step({0: dict(own)} if length(own) else {})
        return networks.state_dict(), trainer.samples

    ((alone, samples),), (shard, *others) = on_shards(1, learn), on_shards(len(shares), learn)
    torch.testing.assert_close(shard, (alone, samples), rtol=0, atol=2e-5)
    for other in others:
        torch.testing.assert_close(other, shard, rtol=0, atol=0)
    before = Networks.for_training(first, config.trust, config.game_spec).state_dict()
    name = "networks.0.policy.weight"
    assert (alone[name] - before[name]).abs().max() > 1e-3


@pytest.mark.parametrize("has_memory", [False, True])
def test_rebalancing_keeps_every_sequence_and_evens_out_their_numbers(has_memory):
    def random_part(random, first):
        lengths = random.integers(1, 4 if has_memory else 2, size=random.integers(0, 6))
        ids = first + np.arange(len(lengths))
        starts = np.diff(np.repeat(ids, lengths), prepend=-1) > 0
        memory = {START: starts, MEMORY: ids} if has_memory else {}
        return {"seat": np.repeat(ids, lengths), **memory}

    random = np.random.default_rng(0)
    cases = [[random_part(random, 10 * rank) for rank in range(3)] for _ in range(40)]

    def work(group):
        parts = (case[group.rank] for case in cases)
        return [rebalanced({1: part} if length(part) else {}, 2, group) for part in parts]

    for case, *results in zip(cases, *on_shards(3, work), strict=True):
        whole, parts = concatenate(case), [result.get(1, case[0]) for result in results]
        counts = [len(set(part["seat"])) for part in parts]
        assert max(counts) - min(counts) <= 1
        for each in parts if len(set(whole["seat"])) < 3 else [concatenate(parts)]:
            np.testing.assert_equal(each, whole)


def test_a_gradient_that_only_one_shard_has_reaches_all():
    def work(group):
        parameters = [torch.ones(2, requires_grad=True) for _ in range(3)]
        sum(parameters[: group.rank + 1]).sum().backward()
        group.average_gradients(parameters, {})
        return [None if each.grad is None else each.grad.tolist() for each in parameters]

    assert on_shards(2, work, address="::1") == [[[1, 1], [0.5, 0.5], None]] * 2


def test_an_algorithm_that_ignores_its_shards_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"does not combine the shards' gradients; .*average_gr"):
        train(tmp_path, OWN % "Sound", "spec.learners.shards=2")
