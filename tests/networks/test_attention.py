import gymnasium
import numpy as np
import onnxruntime
import pytest
import torch
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

from kubeleague import InputError, load
from kubeleague.games.gymnasium_spaces import describe_space
from kubeleague.games.user_code import Trust
from kubeleague.networks.architecture import NetworkArchitecture
from kubeleague.networks.network import Network
from kubeleague.networks.transfer import as_tensors
from kubeleague.saved.league import open_league
from kubeleague.serving.export import export
from kubeleague.spec.sections.model import ModelSpec
from tests.support.leagues import MANY_AT_ONCE, train

UNIT = spaces.Dict(place=spaces.Box(1, 2, (2,)), kind=spaces.Discrete(3, start=1))
PADDED = spaces.Dict(
    units=spaces.Box(-9, 9, (6, 3)), unit_mask=spaces.MultiBinary(6), own=spaces.Discrete(2)
)
TARGET = spaces.Dict(move=spaces.Discrete(3), target=spaces.Discrete(6))


class Highest(gymnasium.Env):
    """Point at the highest of a few numbers."""

    observation_space = spaces.Dict(bids=spaces.Sequence(spaces.Box(0, 1, (1,))))
    action_space = spaces.Dict(target=spaces.Discrete(8))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.bids = self.np_random.random((self.np_random.integers(1, 7), 1), np.float32)
        return {"bids": tuple(self.bids)}, {}

    def step(self, action):
        return {"bids": ()}, float(action["target"] == self.bids.argmax()), True, False, {}


def network_for(observation, action=TARGET, limit=8, **model):
    model = ModelSpec.model_validate({"type": "attention"} | model)
    fields = {"name": "a", "seats": [0], "action": describe_space(action)}
    shape = NetworkArchitecture.of(model, describe_space(observation, limit), "model", **fields)
    return Network(shape, 1, Trust())


@torch.no_grad()
def outputs(network, observations):
    features = network.features(as_tensors(observations))
    if network.memory:
        features, _ = network.memory.step(features, torch.zeros(len(features), network.state_width))
    parameters, values = network.heads(features, {}, torch.zeros(len(features), dtype=int))
    return parameters["move"][:, 0].exp(), parameters["target"][:, 0].exp(), values


@given(st.integers(0, 1000), st.sampled_from([None, "gru"]))
def test_neither_the_order_of_the_entities_nor_the_padding_matters(seed, memory):
    random, network = np.random.default_rng(seed), network_for(PADDED, memory=memory)
    present = random.random((1, 6)) < 0.6
    seen = {"units": random.normal(size=(1, 6, 3)), "unit_mask": present, "own": np.ones(1, int)}
    order, garbage = random.permutation(6), 1e30 * random.normal(size=(1, 6, 3))
    units = np.where(present[..., None], seen["units"], garbage)
    other = seen | {"units": units[:, order], "unit_mask": present[:, order]}
    full = seen | {"unit_mask": np.ones((1, 6), bool)}
    moves, targets, values = outputs(network, seen)
    batched = outputs(network, {path: np.concatenate([other[path], full[path]]) for path in seen})
    for expected, actual in zip((moves, targets[:, order], values), batched, strict=True):
        torch.testing.assert_close(actual[:1], expected, atol=1e-5, rtol=1e-4)
    assert not present.any() or not targets[~present].any()
    assert present.all() or not batched[2][1].equal(values[0])


@pytest.mark.parametrize(
    "item", [UNIT, spaces.Tuple([spaces.MultiBinary(2), spaces.Box(0, 1, ())])]
)
@pytest.mark.parametrize(("stack", "length"), [(False, 0), (False, 4), (True, 1), (True, 3)])
def test_a_sequence_comes_back_from_its_padding_as_it_was(item, stack, length):
    given_space = spaces.Sequence(item, stack=stack, seed=0)
    space, value = describe_space(given_space, 4), given_space.sample((length, None))
    row = {p: np.asarray(v, space.leaves[p].dtype)[None] for p, v in space.flatten(value).items()}
    assert row["present"].sum() == length
    assert given_space.contains(space.value_at(row, 0))
    for read in (space.value_at, space.json_at):
        again = space.flatten(read(row, 0))
        assert all(np.array_equal(again[path], values[0]) for path, values in row.items())


def test_a_pointer_is_learnt_and_the_limit_can_be_raised_later(tmp_path):
    settings = [
        f"spec.game.name=python:{__name__}:Highest",
        "spec.players.main={name: main, ppo: {batchSize: 256, epochs: 2, learningRate: 0.003}}",
        "spec.evaluation.greedy=true",
        MANY_AT_ONCE,
    ]
    assert (
        train(
            tmp_path, *settings, "spec.game.maxEntities=6", "spec.stop.steps=2500"
        ).evaluation.mean_return
        > 0.9
    )
    longer = {"bids": [[0.1]] * 6 + [[0.9]]}
    with pytest.raises(InputError, match="maxEntities: an observation has a Sequence of 7 items"):
        load(tmp_path).act(longer)
    train(tmp_path, *settings, "spec.game.maxEntities=7", "spec.stop.steps=2800")
    assert load(tmp_path).act(longer, greedy=True)[0] == {"target": 6}

    reader, league = open_league(tmp_path)
    session = onnxruntime.InferenceSession(
        export(reader.file(league.weights_of("main")), None, False)
    )
    inputs = {
        "observation/bids/items": np.array([[0.1, 0.8, 0.3, 1, 1, 1, 1]], np.float32)[..., None],
        "observation/bids/present": np.array([[1, 1, 1, 0, 0, 0, 0]], np.float32),
        "mask/target": np.ones((1, 8), bool),
    }
    assert session.run(["action/target"], inputs)[0] == [1]


def test_listed_entities_may_be_several_arrays_and_leave_ordinary_choices():
    units = spaces.Dict(
        health=spaces.Box(0, 1, (5,)),
        kind=spaces.MultiDiscrete([3] * 5),
        here=spaces.MultiBinary(5),
    )
    entities = [{"observation": "units", "mask": "units/here", "actions": ["target"]}]
    network = network_for(spaces.Dict(units=units), entities=entities)
    seen = network.architecture.observation.zeros(1)
    seen["units/here"][0, 2] = 1
    assert outputs(network, seen)[1][0].nonzero().ravel().tolist() == [2, 5]


def test_an_action_that_only_has_the_size_of_a_short_list_is_no_pointer():
    network = network_for(spaces.Box(0, 1, (4, 2)), spaces.Discrete(4))
    assert network.architecture.entities[0].pointers == {}


@pytest.mark.parametrize(
    ("observation", "model", "words"),
    [
        (spaces.Box(0, 1, (4,)), {}, "attention needs a Sequence or a box with two axes"),
        (spaces.Dict(a=PADDED["units"], b=PADDED["unit_mask"]), {}, "unclear whether 'b' masks"),
        (PADDED, {"entities": [{"observation": "unit"}]}, "did you mean 'units'"),
        (PADDED, {"entities": [{"observation": "units", "mask": "own"}]}, "first axis must count"),
        (PADDED, {"entities": [{"observation": "units", "actions": ["aim"]}]}, "has no part 'aim'"),
        (spaces.Sequence(spaces.Sequence(UNIT)), {}, "is not supported"),
    ],
)
def test_entities_that_cannot_be_found_are_refused(observation, model, words):
    with pytest.raises(InputError, match=words):
        network_for(observation, **model)


def test_a_list_does_not_get_another_lists_mask():
    box, mask = PADDED["units"], PADDED["unit_mask"]
    network = network_for(spaces.Dict(allies=box, enemies=box, enemies_visible=mask))
    assert [group.mask for group in network.architecture.entities] == [None, "enemies_visible"]
