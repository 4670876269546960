"""Leagues whose learners have shards, which come and go."""

import pytest

from kubeleague.errors import KubeLeagueError
from kubeleague.runtime.coordinator.shard_registry import ShardRegistry
from kubeleague.runtime.learner.process_group import ProcessGroup
from kubeleague.runtime.learner.rendezvous import GroupLostError
from kubeleague.spec.wire.progress import ShardProgress
from tests.support.leagues import config_of, saved, train
from tests.support.shards import ShardedLeague

SHARDS = "spec.learners.shards=%d"
QUICK = "spec.evaluation.matches=0", "spec.ratings={share: 0, minMatches: 1}"
PPO = "{batchSize: 256, epochs: 1, learningRateSchedule: {to: 0.001, steps: 100000}}"
ENDLESS = *QUICK, "spec.stop={}", f"spec.players.main.ppo={PPO}"
REPLAY = "{minibatchSize: 8, replayRatio: 2, warmUpSamples: 64}"


def is_whole(shards):
    return lambda progress: [shard.ready for shard in progress.shards] == [True] * shards


def train_on(league, updates=3):
    start = league.coordinator.progress().updates
    return league.wait_until(lambda progress: progress.updates >= start + updates)


def trainers(league, player="main"):
    return [worker._learners[player].host.trainer for worker in league.workers.values()]


@pytest.mark.parametrize(
    ("player", "game", "actors"),
    [
        (f"dqn: {REPLAY}", "openspiel:tic_tac_toe", 1),
        (f"sac: {REPLAY}", "gymnasium:Pendulum-v1", 2),
        ("alphazero: {simulations: 2, minibatchSize: 8, bufferSize: 256}", "connect-four", 2),
        (
            "imitation: {teacher: random, samples: 256, minibatchSize: 8}, ppo: {batchSize: 128}",
            "openspiel:tic_tac_toe",
            2,
        ),
    ],
    ids=["dqn", "sac", "alphazero", "imitation"],
)
def test_every_gradient_algorithm_keeps_its_shards_identical(player, game, actors, tmp_path):
    main = f"spec.players=[{{name: main, model: {{type: mlp, hidden: [8, 8]}}, {player}}}]"
    config = config_of(*QUICK, main, f"spec.game.name={game}", "spec.stop={}", SHARDS % 2)
    with ShardedLeague(config, tmp_path, actors) as league:
        league.wait_until(lambda progress: is_whole(2)(progress) and not progress.cloning)
        train_on(league)
        league.coordinator.halt(60)
        progress = league.wait_until(lambda progress: progress.stage == "halted")
        first, second = trainers(league)
    assert first.networks.to_bytes() == second.networks.to_bytes()
    assert (first.updates, first.samples) == (second.updates, second.samples)
    assert [shard.mismatches for shard in progress.shards] == [0, 0]


def test_no_update_is_lost_with_a_shard_and_the_newcomer_gets_the_same_weights(tmp_path):
    with ShardedLeague(config_of(*ENDLESS, SHARDS % 3), tmp_path) as league:
        for is_leader, freezes in ((True, False), (False, True), (True, True), (False, False)):
            league.wait_until(is_whole(3))
            progress = train_on(league)
            leader = progress.learners[0].process
            victim = next(s for s in progress.shards if (s.name == leader) == is_leader)
            survivors = [s.name for s in progress.shards if s != victim]
            before = [league.workers[name]._learners["main"].host.trainer for name in survivors]
            league.kill(victim.name, freezes=freezes)
            seen = []
            league.wait_until(lambda now: seen.append(now.updates) or now.updates > seen[0] + 3)  # noqa: B023
            assert min(seen) >= progress.updates
            assert before == [league.workers[n]._learners["main"].host.trainer for n in survivors]
            league.start_shard(victim.shard)
        league.wait_until(is_whole(3))
        train_on(league)
        progress = league.wait_until(lambda now: all("learning" in s.seconds for s in now.shards))
    assert [shard.mismatches for shard in progress.shards] == [0, 0, 0]
    assert all(shard.seconds["synchronizing"] > 0 for shard in progress.shards)


def test_shards_that_drift_apart_say_so(tmp_path):
    with ShardedLeague(config_of(*ENDLESS, SHARDS % 2), tmp_path) as league:
        league.wait_until(is_whole(2))
        next(trainers(league)[0].networks.parameters()).data += 0.01
        league.wait_until(lambda progress: all(shard.mismatches for shard in progress.shards))


def test_shards_that_can_never_exchange_gradients_fail_with_the_cause(tmp_path, monkeypatch):
    def fail(group, *_):
        if group.size > 1:
            raise GroupLostError("no route")

    monkeypatch.setattr(ProcessGroup, "sum_gradients", fail)
    with (
        ShardedLeague(config_of(*ENDLESS, SHARDS % 2), tmp_path, actors=1) as league,
        pytest.raises(KubeLeagueError, match="cannot exchange data: no route"),
    ):
        league.wait_until(lambda _: False)


def test_two_players_share_their_shards_and_one_is_reset(tmp_path):
    both = "model: {hidden: [8]}, ppo: {batchSize: 256, epochs: 1}, snapshot: {everySteps: 1000}"
    players = f"[{{name: main, {both}}}, {{name: x, role: mainExploiter, {both}}}]"
    overrides = f"spec.players={players}", "spec.learners={replicas: 1, shards: 2}"
    with ShardedLeague(config_of(*QUICK, *overrides, "spec.stop.steps=9000"), tmp_path) as league:
        progress = league.wait_until(lambda progress: progress.stage == "finished")
        first, second = trainers(league, "x")
    assert saved(tmp_path).state.learning["x"].incarnation > 2
    assert first.networks.to_bytes() == second.networks.to_bytes()
    assert not any(shard.mismatches for shard in progress.shards)


def test_the_number_of_shards_changes_in_an_edit_and_on_resuming(tmp_path):
    with ShardedLeague(config_of(*ENDLESS), tmp_path) as league:
        before = train_on(league).updates
        league.coordinator.edit(config_of(*ENDLESS, SHARDS % 2))
        league.wait_until(lambda progress: progress.learner_pods == 2)
        league.start_shard(1)
        league.wait_until(is_whole(2))
        assert train_on(league).updates >= before + 3
        league.coordinator.halt(60)
        progress = league.wait_until(lambda progress: progress.stage == "halted")
    resumed = train(tmp_path, *ENDLESS, f"spec.stop.steps={progress.steps + 1000}")
    assert resumed.steps >= progress.steps + 1000


def test_an_actor_changes_its_shard_only_while_its_own_is_missing():
    def senders():
        return [registry.for_actor("main", place, 3) for place in range(6)]

    registry = ShardRegistry()
    for number, name in enumerate("abc"):
        shard = ShardProgress(name=name, players=["main"], shard=number, device="cpu", ready=True)
        registry.join(shard, gpu=None)
    assert senders() == [*"abcabc"]
    registry.remove("b")
    assert senders() == [*"aacacc"]
    registry.join(shard.model_copy(update={"name": "d", "shard": 1, "ready": False}), gpu=None)
    assert senders() == [*"aacacc"]


@pytest.mark.parametrize(("gpus", "uses_nccl"), [("ab", True), ("aa", False), (["a", None], False)])
def test_nccl_needs_a_whole_gpu_for_each_shard(gpus, uses_nccl):
    registry = ShardRegistry()
    for number, gpu in enumerate(gpus):
        shard = ShardProgress(name=str(number), players=["main"], shard=number, device="")
        registry.join(shard, gpu)
    assert registry.report(shard).has_own_gpus == uses_nccl
