"""A league that starts as a copy of another."""

import shutil

import pytest
import torch

import kubeleague
from kubeleague.errors import InputError
from kubeleague.evaluation.versus import versus
from kubeleague.networks.weights import unpack_tensors
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.saved.league import open_league, read_history
from kubeleague.store.record import WriterId
from tests.support.leagues import MANY_AT_ONCE, config_of, saved, train, write_manifest

GUESS = (
    "spec.game.name=python:tests.support.growing_games:Guess",
    "spec.evaluation.matches=0",
    "spec.ratings={share: 0, minMatches: 10}",
    "spec.players.main.model.hidden=[16]",
    "spec.players.main.ppo={batchSize: 256, minibatchSize: 64, learningRate: 0.01, magnet: {}}",
    MANY_AT_ONCE,
)
VERSION_2 = "spec.game.params.version=2"


def fork_of(source):
    return f"spec.fork.store={source}", "metadata.name=forked"


def copy_without_training(store, *overrides):
    Coordinator(config_of(*overrides), str(store), WriterId.of_this_process(), take_over=False)
    return open_league(store)


def files_in(store):
    return {path: path.read_bytes() for path in store.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    train(store := tmp_path_factory.mktemp("source"), *GUESS, "spec.stop.steps=2000")
    return store


def test_a_fork_learns_to_use_a_new_feature_and_a_new_action(source, tmp_path):
    shutil.copytree(source, old := tmp_path / "old")
    before, new, overrides = files_in(old), tmp_path / "new", (*GUESS, VERSION_2, *fork_of(old))
    train(new, *overrides, "spec.stop.steps=7000")
    assert files_in(old) == before
    assert versus(old, "main", None, 300, allow_code=True).mean_return < 0.45
    assert versus(new, "main", None, 300, greedy=True, allow_code=True).mean_return > 0.95
    frozen = kubeleague.load(new, "main@1")
    assert {frozen.act({"noise": [0.5, 0.5], "hint": [0.002]})[0] for _ in range(50)} == {0, 1}

    shutil.rmtree(old)  # Only the first start reads the source.
    assert train(new, *overrides, "spec.stop.steps=7500").steps >= 7500


def test_a_widened_snapshot_stays_frozen_in_a_second_fork_and_learns_as_a_checkpoint(
    source, tmp_path
):
    copy_without_training(second := tmp_path / "2", *GUESS, VERSION_2, *fork_of(source))
    copy_without_training(tmp_path / "3", *GUESS, "spec.game.params.version=3", *fork_of(second))
    frozen = kubeleague.load(tmp_path / "3", "main@1")
    assert {frozen.act({"noise": [0.5, 0.5], "hint": [0.002]})[0] for _ in range(50)} == {0, 1}
    warm = f"spec.players.main.checkpoint={{store: {second}, player: main@1}}"
    train(tmp_path / "warm", *GUESS, VERSION_2, warm, "spec.stop.steps=300")
    learning = kubeleague.load(tmp_path / "warm")
    assert 2 in {learning.act({"noise": [0.5, 0.5], "hint": [0.002]})[0] for _ in range(50)}


def test_the_pool_the_ratings_and_the_history_carry_over(trained_store, tmp_path):
    reader, fork = copy_without_training(tmp_path, *fork_of(trained_store), "spec.stop=null")
    old_reader, old = open_league(trained_store)
    assert fork.standings() == old.standings()
    assert fork.state.counts == old.state.counts
    assert fork.state.files == old.state.files
    assert [*read_history(reader, fork)] == [*read_history(old_reader, old)]
    assert (fork.league, fork.state.stopped) == ("small", None)


@pytest.mark.parametrize(
    ("player", "continuous", "moment"),
    [
        ("dqn: {}", False, "0/0/exp_avg"),
        ("sac: {minibatchSize: 16, replayRatio: 1}", True, "0/critic_adam/0/exp_avg"),
        ("cmaes: {populationSize: 64}", False, None),
    ],
    ids=["dqn", "sac", "cmaes"],
)
def test_every_algorithm_trains_on_with_wider_networks(tmp_path, player, continuous, moment):
    own = f"spec.players=[{{name: main, model: {{hidden: [4, 4]}}, {player}}}]"
    overrides = *GUESS, own, f"spec.game.params.continuous={continuous}"
    train(old := tmp_path / "old", *overrides, "spec.stop.steps=1400")
    overrides = *overrides, VERSION_2, *fork_of(old), "spec.stop.steps=2800"
    stores = open_league(old), copy_without_training(new := tmp_path / "new", *overrides)
    if moment:
        was, now = (
            unpack_tensors(reader.file(league.state.learning["main"].checkpoint.training))[0]
            for reader, league in stores
        )
        assert was[moment].any()
        assert now[moment].shape[1] > was[moment].shape[1]
        assert torch.equal(now[moment][:, :2], was[moment][:, :2])
    train(new, *overrides, "metadata.name=small")
    assert saved(new).weights_of("main") != stores[1][1].weights_of("main")


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("spec.game.params.continuous=true", "spec.fork: the action was one of 2, and is now"),
        ("spec.game.name=connect-four", r"spec.fork: the game's seats were \["),
        ("spec.fork.store=nowhere", "spec.fork: there is no store at"),
        ("spec.stop.steps=100", "spec.stop.steps: a fork counts on from its source"),
        ("spec.players.main.model.hidden=[8]", r"model.hidden: the store .* made with \[16\]"),
    ],
)
def test_a_fork_that_cannot_be_made_leaves_no_store(source, tmp_path, override, message):
    with pytest.raises(InputError, match=message):
        train(tmp_path / "new", *GUESS, *fork_of(source), override)
    assert not (tmp_path / "new").exists()


def test_a_changed_game_is_pointed_to_fork_and_a_late_fork_is_refused(source, trained_store):
    with pytest.raises(InputError, match=r"spec\.game\.params: .* spec\.fork can carry"):
        train(source, *GUESS, VERSION_2)
    with pytest.raises(InputError, match=r"spec\.fork\.store: the store .* was made with none"):
        train(source, *GUESS, f"spec.fork.store={trained_store}")


def test_check_knows_the_snapshots_of_the_source(source, tmp_path, kubeleague):
    overrides = *GUESS, VERSION_2, *fork_of(source), "spec.pool.pinned=[main@1]"
    assert kubeleague("check", write_manifest(tmp_path, *overrides))[0] == 0
