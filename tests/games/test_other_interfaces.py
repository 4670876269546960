"""Older and neighbouring interfaces are played, or else named with a remedy."""

from types import SimpleNamespace

import gym
import gymnasium
import numpy as np
import pyspiel
import pytest
from gymnasium import spaces
from open_spiel.python import rl_environment
from pettingzoo import AECEnv

from kubeleague import InputError
from kubeleague.games.gymnasium_spaces import describe_space
from tests.games.environments import Pair, Solo, Team, Turns, answering, vary
from tests.games.playing import build, play
from tests.support.leagues import saved, train


class OldSolo(gym.Env):
    """Gym 0.21's interface. It shows its seed, and a time limit ends it."""

    observation_space, action_space = gym.spaces.Discrete(9), gym.spaces.Discrete(3)
    agents = ("scenery",)

    def seed(self, seed=None):
        self.shown = seed

    def reset(self):
        self.steps = 0
        return self.shown

    def step(self, action):
        self.steps += 1
        return 0, action, self.steps == 3, {"TimeLimit.truncated": self.steps == 3}


@pytest.mark.parametrize("make", [OldSolo, lambda: gym.wrappers.OrderEnforcing(OldSolo())])
def test_gyms_old_interface_gets_its_seed_and_its_time_limit(make):
    match = play(make, action=2, seed=7)
    assert (match.views[0].observations[""][0], match.returns, match.timed_out) == (7, [6], True)


def test_an_old_reset_may_return_a_pair_that_ends_in_a_dict():
    space = spaces.Tuple([spaces.Discrete(4), spaces.Dict(x=spaces.Discrete(4))])
    make = vary(Solo, observation_space=space, see=lambda env: (1, {"x": 2}))
    old = vary(make, reset=lambda env: make.reset(env)[0])
    for game in (make, old):
        assert play(game).views[0].observations["1/x"].tolist() == [2]


@pytest.mark.parametrize(
    "make",
    [
        lambda library: library.Box(-1, np.array([1, 2]), dtype=np.float64),
        lambda library: library.Tuple([library.Discrete(3, start=1), library.MultiBinary(2)]),
        lambda library: library.Dict(
            [("z", library.MultiDiscrete([2, 3])), ("a", library.Discrete(2))]
        ),
    ],
)
def test_gyms_spaces_mean_what_gymnasiums_do(make):
    old, new = describe_space(make(gym.spaces)), describe_space(make(spaces))
    assert old.model_dump() == new.model_dump()


class OldTurns(Turns):
    """PettingZoo before 1.21, with `dones`."""

    def last(self, observe=True):
        observation, reward, done, _, info = AECEnv.last(self, observe)
        return observation, reward, done, info


class TianshouWrapper(AECEnv):
    def __init__(self):
        self.env, self.agent_idx = Turns(), {"a": 0, "b": 1}


class OldRllib:
    _agent_ids = frozenset("ab")
    observation_space, action_space = gym.spaces.Discrete(4), gym.spaces.Discrete(3)

    def reset(self):
        self.steps = 0
        return {"a": 0, "b": 0}

    def step(self, actions):
        self.steps += 1
        return {"a": 0, "b": 0}, actions, self.dones(self.steps == 3), {}

    def dones(self, done):
        return {"__all__": done}


class OldParticles(gym.Env):
    """OpenAI's multi-agent particle environments and ma-gym: plain lists throughout."""

    observation_space, action_space = [gym.spaces.Discrete(4)] * 2, [gym.spaces.Discrete(3)] * 2
    agents = (object(), object())

    def reset(self):
        self.steps = 0
        return [0, 0]

    def step(self, actions):
        self.steps += 1
        return [0, 0], actions, [self.steps == 3] * 2, {"n": [{}, {}]}


class Keyed(gymnasium.Env):
    observation_space = spaces.Dict(a=spaces.Discrete(4), b=spaces.Discrete(4))
    action_space = spaces.Dict(a=spaces.Discrete(3), b=spaces.Discrete(3))
    reset, step, see, info, answer = Pair.reset, Pair.step, Pair.see, Pair.info, Pair.answer


NAMED, NUMBERED = ["a", "b"], ["agent_0", "agent_1"]
TWO_SEATS = {
    "four values": (answering(Pair, lambda o, r, done, no, i: (o, r, done, i)), NAMED),
    "reset without infos": (vary(Pair, reset=lambda env: Pair.reset(env)[0]), NAMED),
    "gym's spaces": (vary(Pair, action_space=lambda env, agent: gym.spaces.Discrete(3)), NAMED),
    "old turns": (OldTurns, NAMED),
    "tianshou": (TianshouWrapper, NAMED),
    "old rllib": (OldRllib, NAMED),
    "no __all__": (vary(OldRllib, dones=lambda env, done: dict.fromkeys("ab", done)), NAMED),
    "dict spaces": (Keyed, NAMED),
    "tuple spaces": (Team, NUMBERED),
    "lists of spaces": (OldParticles, NUMBERED),
}


@pytest.mark.parametrize(("make", "seats"), TWO_SEATS.values(), ids=TWO_SEATS)
def test_a_game_whose_meaning_is_plain_is_played(make, seats):
    match = play(make, action=2)
    assert (match.seats, match.returns, match.timed_out) == (seats, [6, 6], False)


def test_tuple_spaces_with_one_reward_are_one_seat():
    match = play(answering(Team, lambda o, rewards, *rest: (o, sum(rewards), *rest)), action=1)
    assert (match.seats, match.returns) == (["agent"], [6])


def test_an_info_of_listed_agents_may_have_a_number_for_each():
    make = vary(Team, info=lambda env: {"hits": [1, 2], "time": 5})
    infos = play(make, statistics=[{"name": "hits"}, {"name": "time"}]).events[0].infos
    assert (infos["hits"].tolist(), infos["time"].tolist()) == ([[1, 2]], [[5, 5]])


class Smac:
    def get_env_info(self):
        return {"n_agents": 2, "n_actions": 3, "obs_shape": 1}

    def seed(self):
        return 0

    def reset(self):
        self.steps = 0

    def get_obs(self):
        return [np.zeros(1), np.ones(1)]

    def get_avail_agent_actions(self, agent_id):
        return [0, 1 - agent_id, agent_id]

    def step(self, actions):
        self.steps += 1
        return sum(actions), self.steps == 2, {"episode_limit": True} if self.steps == 2 else {}


def test_smacs_agents_obey_their_masks_and_share_the_reward():
    match = play(Smac)
    assert (match.seats, match.returns, match.timed_out) == (NUMBERED, [6, 6], True)


@pytest.mark.parametrize(
    "name", ["gymnasium:rware:rware-tiny-2ag-v2", "gymnasium:lbforaging:Foraging-5x5-2p-1f-v3"]
)
def test_games_with_lists_of_agents_train_as_they_are(tmp_path, name):
    few = "ratings.minMatches=2", "evaluation.matches=2", "actors.matches=2", "game.maxSteps=20"
    overrides = f"game.name={name}", "stop.steps=200", "players.0.ppo.batchSize=64", *few
    train(tmp_path, *(f"spec.{override}" for override in overrides))
    assert [seat.name for seat in saved(tmp_path).game.seats] == NUMBERED


@pytest.mark.parametrize(
    "name", ["python:slimevolleygym:SlimeVolleyEnv", "gymnasium:slimevolleygym:SlimeVolley-v0"]
)
def test_slime_volleyball_follows_its_seed(name):
    first, again, other = (play(name, seed=seed, maxSteps=2) for seed in (1, 1, 2))
    seen = [match.views[1].observations[""].tolist() for match in (first, again, other)]
    assert seen[0] == seen[1] != seen[2]


def having(*names):
    return lambda: SimpleNamespace(**dict.fromkeys(["reset", "step", *names], print))


OldStep = answering(Solo, lambda o, r, done, no, i: (o, r, done, i))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gymnasium.vector.SyncVectorEnv([Solo] * 2), "a vector environment, .* return one"),
        (having("step_async", "env_method"), "Stable-Baselines3"),
        (having("rand_step", "action_spec"), "TorchRL"),
        (having("observation_spec", "action_spec"), "dm_env .* Shimmy"),
        (having("step_env", "observation_space"), "gymnax"),
        (having("share_observation_space"), "MAPPO"),
        (lambda: rl_environment.Environment("tic_tac_toe"), "rl_environment, .* return its `game`"),
        (lambda: pyspiel.load_game("tic_tac_toe").new_initial_state(), r"its `get_game\(\)`"),
        (lambda: Solo, "the class Solo, .* return an instance"),
        (having(), "give it an `observation_space`"),
        (lambda: None, "it returned NoneType"),
        (vary(Solo, observation_space=spaces.Text(3)), r"\(gymnasium.spaces.text.Text\) is not"),
        (answering(Solo, lambda *values: values[:3]), r"step\(\) returned 3 values; it must"),
        (answering(Pair, lambda *values: None), r"step\(\) returned None"),
        (vary(Solo, reset=lambda env, seed: None), r"reset\(\) returned None"),
        (lambda: gymnasium.wrappers.TimeLimit(OldStep(), 9), "Gym's old interface, but a wrapper"),
        ("gymnasium:Absent-v0", "write gymnasium:MODULE:Absent-v0"),
    ],
)
def test_any_other_interface_is_named_with_a_remedy(make, message):
    with pytest.raises(InputError, match=message) as raised:
        play(make)
    assert "Traceback" not in str(raised.value)


def test_a_gymnasium_game_may_have_another_librarys_attribute():
    assert len(build(vary(Solo, step_env=print)).seats) == 1
