import numpy as np
import pytest
from gymnasium import spaces
from pettingzoo import ParallelEnv

from kubeleague import InputError, load
from kubeleague.algorithms.ppo.trainer import PpoTrainer
from kubeleague.games.user_code import Trust
from kubeleague.networks.weights import Networks, is_of_a_critic, unpack_tensors
from kubeleague.saved.league import open_league
from tests.support.leagues import MANY_AT_ONCE, config_of, train


class Secret(ParallelEnv):
    """The guesser earns 1 for naming a coin that only the witness sees, and 10 if it is heads."""

    possible_agents = ("guesser", "witness")

    def observation_space(self, agent):
        return spaces.Discrete(3)

    def action_space(self, agent):
        return spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        self.agents, self.coin = list(self.possible_agents), seed * 2654435761 >> 13 & 1
        return {"guesser": 2, "witness": self.coin}, {}

    def step(self, actions):
        self.agents, reward = [], 10 * self.coin + (actions["guesser"] == self.coin)
        agents = self.possible_agents
        return (
            dict.fromkeys(agents, 2),
            dict.fromkeys(agents, reward),
            dict.fromkeys(agents, True),
            {},
            {},
        )

    def state(self):
        return np.array([self.coin], np.float32)


def overrides(seen):
    return [
        f"spec.game.name=python:{__name__}:Secret",
        "spec.players.main.model.hidden=[16]",
        "spec.players.main.ppo={batchSize: 256, learningRate: 0.01}",
        f"spec.players.main.critic.input={seen}",
        "spec.stop.steps=2500",
        MANY_AT_ONCE,
    ]


@pytest.mark.parametrize(("seen", "explained"), [("own", 0.5), ("all", 1), ("state", 1)])
def test_the_critic_sees_its_input_and_the_policy_does_not(tmp_path, monkeypatch, seen, explained):
    step, metrics, batches = PpoTrainer.step, [], []

    def noting(trainer, batch):
        batches.append(batch[0])
        metrics.append(step(trainer, batch))
        return metrics[-1]

    monkeypatch.setattr(PpoTrainer, "step", noting)
    train(tmp_path, *overrides(seen))
    assert metrics[-2]["explained_variance"] == pytest.approx(explained, abs=0.15)
    returns = np.concatenate([batch["value"] + batch["advantage"] for batch in batches[-6:]])
    assert np.mean(returns.round() % 10) == pytest.approx(0.5, abs=0.07)  # It can only guess.
    assert load(tmp_path).act(2, seat="guesser")[0] in (0, 1)
    reader, league = open_league(tmp_path)
    weights = reader.file(league.weights_of("main@1"))
    assert any(map(is_of_a_critic, unpack_tensors(weights)[0]))
    assert not any(map(is_of_a_critic, Networks.from_bytes(weights, Trust()).state_dict()))


def test_a_league_with_a_critic_resumes_and_its_player_can_be_imported(tmp_path):
    settings = "spec.players.main.critic={input: all}", "spec.players.main.ppo.batchSize=256"
    for steps in (600, 1200):
        train(tmp_path / "a", *settings, f"spec.stop.steps={steps}", "spec.evaluation.matches=0")
    source = f"checkpoint: {{store: {tmp_path / 'a'}}}"
    old = f"{{name: old, {source}}}"
    warm = f"{{name: main, ppo: {{}}, model: {{hidden: [64]}}, {source}}}"
    assert (
        train(tmp_path / "b", f"spec.players=[{warm}, {old}]", "spec.stop.steps=100").steps >= 100
    )


@pytest.mark.parametrize(
    ("game", "seen", "words"),
    [
        ("connect-four", "state", "the game has no state; use `input: all`"),
        ("gymnasium:CartPole-v1", "all", "`all` needs 2 to 32 seats"),
    ],
)
def test_an_input_that_the_game_lacks_is_refused(game, seen, words):
    with pytest.raises(InputError, match=words):
        config_of(f"spec.game.name={game}", f"spec.players.main.critic.input={seen}")
