"""A mask is obeyed wherever a library puts it, and in each form that Gymnasium has."""

import copy

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers
from pettingzoo.utils.conversions import turn_based_aec_to_parallel
from pettingzoo.utils.wrappers.flatten import FlattenObservationParallelV1, FlattenObservationV1

from kubeleague import InputError
from kubeleague.games.gymnasium_spaces import describe_space
from kubeleague.games.masks.names import mask_in
from tests.games.environments import Pair, Solo, Team, Turns, vary
from tests.games.playing import build, play

BITS, ONE = spaces.MultiBinary(3), spaces.Discrete(1)
FREE = [1, 1, 1]
BY_SEAT = {"a": np.int8([0, 1, 1]), "b": np.int8([1, 0, 0])}


def legal(env):
    """At step i, all but the action i."""
    return (np.arange(3) != env.steps).astype(np.int8)


def listed(env):
    return np.flatnonzero(legal(env)).tolist()


def observing(key, beside="obs"):
    space = spaces.Dict({beside: ONE, key: BITS})
    return vary(Solo, observation_space=space, see=lambda env: {beside: 0, key: legal(env)})


class ActionMasker(gymnasium.Wrapper):
    def action_masks(self):
        return legal(self.unwrapped)


Sb3, Observing = vary(Solo, action_masks=legal), observing("action_mask")
Nested = vary(
    Solo,
    observation_space=spaces.Dict(own=spaces.Dict(x=ONE, action_mask=BITS)),
    see=lambda env: {"own": {"x": 0, "action_mask": legal(env)}},
)
ONE_AGENT = {
    "observation": Observing,
    "tianshou": observing("mask"),
    "pgx": observing("legal_action_mask"),
    "nested": Nested,
    "info": vary(Solo, info=lambda env: {"action_mask": legal(env)}),
    "info of smac": vary(Solo, info=lambda env: {"avail_actions": legal(env).tolist()}),
    "info with a list": vary(Solo, info=lambda env: {"legal_moves": listed(env)}),
    "sb3": Sb3,
    "sb3 under wrappers": lambda: wrappers.TimeLimit(wrappers.OrderEnforcing(Sb3()), 9),
    "sb3 on a wrapper": lambda: wrappers.TimeLimit(ActionMasker(Solo()), 9),
    "property": vary(Solo, action_mask=property(legal)),
    "muzero": vary(Solo, legal_actions=listed),
    "legal_moves()": vary(Solo, legal_moves=listed),
    "get_legal_actions()": vary(Solo, get_legal_actions=listed),
    "valid_actions": vary(Solo, valid_actions=property(listed)),
    "flattened": lambda: wrappers.FlattenObservation(Observing()),
    "filtered": lambda: wrappers.FilterObservation(Observing(), ["obs"]),
    "stacked": lambda: wrappers.FrameStackObservation(Observing(), 2),
}


@pytest.mark.parametrize("make", ONE_AGENT.values(), ids=ONE_AGENT)
def test_a_single_agents_mask_is_found(make):
    match = play(make)
    assert [masks[""] for masks in match.masks] == [[0, 1, 1], [1, 0, 1], [1, 1, 0]]
    assert not match.warnings


WITH_MASK = spaces.Dict(observation=ONE, action_mask=BITS)
SEEN = {agent: {"observation": 0, "action_mask": mask} for agent, mask in BY_SEAT.items()}
ROWS = np.stack([*BY_SEAT.values()])
MaskedTurns = vary(
    Turns, observation_space=lambda env, agent: WITH_MASK, observe=lambda env, agent: SEEN[agent]
)
MaskedPair = vary(Pair, observation_space=lambda env, agent: WITH_MASK, see=lambda env: SEEN)
SEVERAL_AGENTS = {
    "turns, method": vary(Turns, action_masks=lambda env: BY_SEAT[env.agent_selection]),
    "turns, method of an agent": vary(Turns, action_mask=lambda env, agent: BY_SEAT[agent]),
    "turns, flattened": lambda: FlattenObservationV1(MaskedTurns()),
    "turns made parallel": lambda: turn_based_aec_to_parallel(MaskedTurns()),
    "parallel, flattened": lambda: FlattenObservationParallelV1(MaskedPair()),
    "parallel, dict": vary(Pair, action_masks=lambda env: BY_SEAT),
    "parallel, one info": vary(Pair, info=lambda env: {"action_mask": BY_SEAT}),
    "parallel, common": vary(Pair, info=lambda env: {"__common__": {"action_mask": BY_SEAT}}),
    "parallel, smac": vary(Pair, get_avail_agent_actions=lambda env, index: ROWS[index]),
    "lists, smac": vary(Team, get_avail_actions=lambda env: ROWS.tolist()),
    "lists, one info": vary(Team, info=lambda env: {"action_mask": ROWS}),
    "lists, infos": vary(Team, info=lambda env: [{"action_mask": row} for row in ROWS]),
}


@pytest.mark.parametrize("make", SEVERAL_AGENTS.values(), ids=SEVERAL_AGENTS)
def test_each_agent_gets_its_own_mask(make):
    match = play(make)
    assert [masks[""] for masks in match.masks] == ROWS.tolist() * 3
    assert not match.warnings


def masked(space, mask, key="action_mask"):
    return vary(Solo, action_space=space, info=lambda env: {key: mask})


PARTS = spaces.Dict(aim=spaces.Box(0, 1), bits=spaces.MultiBinary(2), pick=spaces.Discrete(2))
TWO = spaces.Tuple([spaces.Discrete(2)] * 2)
ON, OFF, EITHER = np.int8([0, 1]), np.int8([1, 0]), np.int8([1, 1])
GYMNASIUM_FORMS = [
    (spaces.Discrete(3, start=5), np.int8([0, 1, 1])),
    (BITS, np.int8([0, 1, 2])),
    (spaces.MultiBinary([2, 2]), np.int8([[0, 2], [1, 0]])),
    (spaces.MultiDiscrete([2, 3]), (ON, np.int8([1, 0, 1]))),
    (spaces.MultiDiscrete([[2, 3], [2, 2]]), ((ON, np.int8([0, 0, 1])), (EITHER, OFF))),
    (spaces.MultiDiscrete([2, 3]), (ON, np.int8([0, 0, 0]))),
    (TWO, (None, ON)),
    (TWO, (np.int8([0, 0]), ON)),
    (PARTS, {"aim": None, "bits": np.int8([2, 1]), "pick": ON}),
]


@pytest.mark.parametrize(("space", "mask"), GYMNASIUM_FORMS, ids=str)
def test_a_mask_allows_what_gymnasium_samples_with_it(space, mask):
    described, sampler = describe_space(space), copy.deepcopy(space)
    sampler.seed(0)
    samples = [described.flatten(sampler.sample(mask)) for _ in range(50)]
    for path, allowed in play(masked(space, mask)).masks[0].items():
        leaf = described.leaves[path]
        offsets = np.cumsum([0, *leaf.sizes[:-1]]) - leaf.starts
        drawn = np.unique([np.ravel(sample[path]) + offsets for sample in samples])
        assert np.flatnonzero(allowed).tolist() == drawn.tolist()


@pytest.mark.parametrize(
    ("space", "mask", "expected"),
    [
        (spaces.Discrete(3), [0.5, 0, 0.5], {"": [1, 0, 1]}),
        (spaces.Discrete(4), np.eye(2, dtype=bool), {"": [1, 0, 0, 1]}),
        (spaces.MultiBinary(2), [True, False, True, True], {"": [1, 0, 1, 1]}),
        (TWO, np.stack([ON, OFF]), {"0": [0, 1], "1": [1, 0]}),
        (PARTS, [1, 0, 1, 1, 0, 1], {"bits": [1, 0, 1, 1], "pick": [0, 1]}),
        (PARTS, {"pick": OFF}, {"bits": [1, 1, 1, 1], "pick": [1, 0]}),
    ],
    ids=str,
)
def test_other_plain_forms_are_read(space, mask, expected):
    assert play(masked(space, mask)).masks[0] == expected


@pytest.mark.parametrize(
    ("space", "mask", "message"),
    [
        (BITS, [True, False, True], r"the shape \(6,\), .* 0 or 1 to fix it, 2 to leave it free"),
        (spaces.Discrete(3), [0, -np.inf, 0], "must hold 1 for each legal choice"),
        (spaces.Discrete(3), [0, 1, 2], "must hold 1 for each legal choice"),
        (spaces.Discrete(3), [0, 2], r"expected the shape \(3,\), .* got the shape \(2,\)"),
        (spaces.Discrete(3), [0, 0, 0], "leaves no legal action"),
        (spaces.MultiDiscrete([3, 3]), np.eye(3), "make the action one Discrete"),
        (PARTS, {"pikc": ON}, "has the key 'pikc', but the action has the parts"),
        (PARTS, [ON, ON], "must be nested like the action"),
    ],
    ids=str,
)
def test_a_mask_that_could_be_misread_is_refused(space, mask, message):
    with pytest.raises(InputError, match=f"seat agent, step 0 .*{message}"):
        play(masked(space, mask))


class FewerActions(gymnasium.ActionWrapper):
    action_space = spaces.Discrete(3, start=1)

    def action(self, action):
        return action - 1


@pytest.mark.parametrize(
    ("make", "warning"),
    [
        (observing("mask", beside="enemies"), "'mask' is not obeyed; if it holds"),
        (masked(Solo.action_space, ROWS[0], "allowed"), "'allowed' is not obeyed"),
        (vary(Solo, compute_action_mask=legal), "'compute_action_mask' is not obeyed"),
        (vary(Solo, get_mask=legal), "'get_mask' is not obeyed"),
        (vary(Solo, find_legal_moves=listed), "'find_legal_moves' is not obeyed"),
        (lambda: FewerActions(Sb3()), "'action_masks' is not obeyed"),
        (vary(Solo, legal_actions=lambda env: 1 / 0), "'legal_actions' is not used as a mask"),
        (vary(Solo, legal_actions=(0, 3, 4)), "'legal_actions' is not used as a mask: it lists"),
    ],
)
def test_what_only_looks_like_a_mask_is_named_and_not_obeyed(make, warning):
    match = play(make)
    assert match.masks == [{"": FREE}] * 3
    assert [text[: len(warning)] for text in match.warnings] == [warning]


@pytest.mark.parametrize(
    ("given", "masks"),
    [
        ([[1, 0], [0, 1], [1, 1]], [[1, 0], [0, 1], [1, 1]]),
        ([[0], [0, 1], [1]], [[1, 0], [1, 1], [0, 1]]),
    ],
    ids=["masks", "lists"],
)
def test_with_two_choices_earlier_values_tell_a_mask_from_a_list(given, masks):
    values = iter(given)
    game = vary(Solo, action_space=spaces.Discrete(2), legal_actions=lambda env: next(values))
    assert [own[""] for own in play(game).masks] == masks


def test_a_mask_for_a_continuous_action_is_named():
    (warning,) = play(masked(spaces.Box(0, 1, (3,)), ROWS[0])).warnings
    assert warning == "a mask is not obeyed, since the action is float32[3]"


def test_mask_key_names_a_method_too_and_turns_the_usual_names_off():
    match = play(vary(Sb3, allowed=lambda env: ROWS[1]), maskKey="allowed")
    assert (match.masks, match.warnings) == ([{"": [1, 0, 0]}] * 3, [])
    match = play(Sb3, maskKey="none")
    assert match.masks == [{"": FREE}] * 3
    assert match.warnings == ["spec.game.maskKey: a match starts with no 'none'"]


@pytest.mark.parametrize(
    ("make", "kept"), [(Observing, ["obs"]), (observing("mask"), ["mask", "obs"])]
)
def test_only_the_mask_key_is_taken_out_of_the_observation(make, kept):
    assert sorted(build(make).kinds[0].observation) == kept


@pytest.mark.parametrize("make", [Observing, observing("mask"), Nested])
def test_a_policy_finds_the_mask_in_an_observation_as_training_does(make):
    (kind,) = build(make).kinds
    seen, action = describe_space(kind.observation), describe_space(kind.action)
    assert mask_in(make().reset()[0], seen, action, "action_mask").tolist() == [0, 1, 1]


def test_a_watched_environment_can_still_be_copied():
    env = wrappers.FlattenObservation(Observing())
    play(lambda: env)
    twin = copy.deepcopy(env)
    twin.reset()
    assert (twin.unwrapped.steps, env.unwrapped.steps) == (0, 3)
