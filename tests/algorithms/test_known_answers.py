"""Tasks whose best return is known, each through another interface."""

import numpy as np
import pytest

import kubeleague
from kubeleague.runtime.learner.trainer_host import TrainerHost
from tests.support import games
from tests.support.leagues import MANY_AT_ONCE, own_game, saved, train

QUICK = "spec.players.0.ppo={batchSize: 512, minibatchSize: 128, learningRate: 0.005, entropy: 0}"


def learn(store, game, steps, *overrides):
    settings = [own_game(game), QUICK, f"spec.stop.steps={steps}", "spec.evaluation.greedy=true"]
    return train(store, *settings, MANY_AT_ONCE, *overrides).evaluation.mean_return


@pytest.mark.parametrize(("memory", "best"), [("lstm", 1), ("gru", 1), ("null", 0.5)])
def test_only_a_recurrent_model_solves_the_memory_task(tmp_path, memory, best):
    model = f"spec.players.0.model={{hidden: [16], memory: {memory}, memorySize: 16}}"
    assert learn(tmp_path, "Recall", 10_000, model) == pytest.approx(best, abs=0.1)
    if best == 1:
        for sign in (0, 1):
            policy, state = kubeleague.load(tmp_path), None
            for observation in ([2 * sign - 1, 0], [0, 1], [0, 2], [0, 3]):
                action, state = policy.act(observation, state=state, greedy=True)
            assert action == sign


def test_a_continuous_task_far_from_the_unit_range(tmp_path):
    assert learn(tmp_path, "Aim", 12_000) > -6  # A constant guess misses by 25.
    action, _ = kubeleague.load(tmp_path).act([130], greedy=True)
    assert action == pytest.approx([130], abs=12)


def test_a_masked_nested_action(tmp_path):
    assert learn(tmp_path, "Order", 7000) > 0.97
    observation, info = (game := games.Order()).reset(seed=1)
    action, _ = kubeleague.load(tmp_path).act(observation, info["action_mask"], greedy=True)
    assert game.action_space.contains(action)
    assert game.step(action)[1] == 1


@pytest.mark.parametrize("shared", [True, False])
def test_a_seat_that_dies_before_the_reward_learns_only_if_its_side_shares(tmp_path, shared):
    sides = f"spec.game.sides=[{{name: team, seats: ['*'], shareRewards: {shared}}}]"
    learn(tmp_path, "Sacrifice", 8000, sides)
    policy = kubeleague.load(tmp_path)
    signals = np.mean([policy.act(0, seat="scout")[0] for _ in range(300)])
    assert signals > 0.95 if shared else 0.2 < signals < 0.8
    with pytest.raises(kubeleague.InputError, match="several networks"):
        policy.act(0)


def test_an_image_travels_as_bytes_and_gets_a_cnn_by_default(tmp_path, monkeypatch):
    dtypes, submit = set(), TrainerHost.submit

    def note_and_submit(learner, incarnation, rollouts, update):
        dtypes.update(rollout["observation/"].dtype.name for rollout in rollouts.values())
        return submit(learner, incarnation, rollouts, update)

    monkeypatch.setattr(TrainerHost, "submit", note_and_submit)
    small_batches = "spec.players.0.ppo={batchSize: 256, minibatchSize: 64, learningRate: 3e-4}"
    assert learn(tmp_path, "Bright", 2500, small_batches, "spec.evaluation.matches=40") == 1
    (network,) = kubeleague.load(tmp_path)._networks
    assert network.architecture.planes[""].channels_last
    assert dtypes == {"uint8"}


def test_a_module_of_the_users_own_learns_and_loads_only_if_allowed(tmp_path):
    model = "{type: 'python:tests.support.games:Features', params: {width: 8}, memory: gru}"
    assert learn(tmp_path, "Recall", 10_000, f"spec.players.0.model={model}") == 1
    with pytest.raises(kubeleague.InputError, match=r"games:Features.*allow_code"):
        kubeleague.load(tmp_path)
    assert kubeleague.load(tmp_path, allow_code=True).act([1, 0])[1].shape == (128,)


def test_players_of_different_architectures_meet_and_are_rated(tmp_path):
    ppo = "ppo: {batchSize: 512}, snapshot: {everySteps: 3000}"
    players = (
        f"[{{name: a, model: {{type: cnn}}, {ppo}}}, {{name: b, model: {{memory: lstm}}, {ppo}}}]"
    )
    short = "spec.stop.steps=8000", "spec.ratings.minMatches=32"
    train(tmp_path, f"spec.players={players}", MANY_AT_ONCE, *short)
    payoffs = saved(tmp_path).state.payoffs
    assert any(payoffs.matches(a, b) for a in ("a", "a@1") for b in ("b", "b@1"))
