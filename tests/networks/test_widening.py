"""A widened network plays as it did, in random spaces and with random models."""

from itertools import chain

import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Dict, Discrete, MultiDiscrete, Sequence
from hypothesis import given
from hypothesis import strategies as st

from kubeleague.algorithms.alphazero.algorithm import AlphaZero
from kubeleague.algorithms.alphazero.update import parameter_groups
from kubeleague.algorithms.optimizer_state import (
    load_optimizer_state,
    optimizer_state,
    widened_optimizer_state,
)
from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription, KindDescription, SeatDescription
from kubeleague.games.interface import Kind
from kubeleague.games.user_code import Trust
from kubeleague.networks.architecture import Architecture
from kubeleague.networks.critic_architecture import with_critics
from kubeleague.networks.unknown_actions import allow_unknown_actions, suppress_unknown_actions
from kubeleague.networks.weights import Networks
from kubeleague.networks.wider_architecture import (
    check_extends,
    column_places,
    element_places,
    wider_architecture,
)
from kubeleague.networks.wider_network import widen_network
from kubeleague.spec.sections.players import PlayerSpec

ROWS, ENTITIES = 6, 3
SEATS = torch.arange(ROWS) % 2
sizes, growths = st.integers(2, 4), st.integers(0, 2)


def box(*shape):
    return Box(-2, 2, shape)


@st.composite
def leaves(draw, kinds=("box", "choice", "choices")):
    """A space, and one that extends it."""
    size, more, further = draw(sizes), draw(growths), draw(growths)
    return {
        "box": (box(size), box(size + more)),
        "table": (box(size, 2), box(size + more, 2 + further)),
        "choice": (Discrete(size, start=1), Discrete(size + more, start=1)),
        "choices": (MultiDiscrete([size, 2]), MultiDiscrete([size + more, 2] + [3] * further)),
    }[draw(st.sampled_from(kinds))]


@st.composite
def dicts(draw, leaves, **fixed):
    """New keys sort before, between and after the old ones."""
    kept = fixed | draw(st.dictionaries(st.sampled_from("bdf"), leaves, min_size=not fixed))
    added = draw(st.dictionaries(st.sampled_from("acez"), leaves, max_size=2))
    old = Dict({key: pair[0] for key, pair in kept.items()})
    return old, Dict({key: pair[1] for key, pair in (kept | added).items()})


@st.composite
def cases(draw):
    body = draw(st.sampled_from(["mlp", "cnn", "resnet", "attention"]))
    model = {"type": body, "hidden": draw(st.sampled_from([[], [5], [5, 5]]))}
    model |= {"seatInput": draw(st.booleans()), "normalize": draw(st.booleans())}
    flat, fixed = leaves(("box", "table", "choice", "choices")), {}
    if body in ("cnn", "resnet"):
        model |= {"channels": "first"} | ({"filters": 2, "blocks": 1} if body == "resnet" else {})
        fixed = {"board": (box(2, 4, 4), box(2 + draw(growths), 4, 4))}
    if body == "attention":
        model |= {"entityWidth": 8, "entities": [{"observation": "units"}]}
        items = draw(dicts(leaves(("box", "choice"))))
        fixed = {"units": tuple(map(Sequence, items)), "own": draw(leaves())}
    player, head = {"name": "main", "model": model}, draw(st.sampled_from(["policy", "q", "tanh"]))
    if head == "policy":
        model["memory"] = draw(st.sampled_from([None, "gru", "lstm"]))
        model |= {"memorySize": 4} if model["memory"] else {}
        player["critic"] = draw(st.sampled_from([None, {"input": "own"}]))
    kinds = {"policy": ("box", "choice", "choices"), "q": ("choice", "choices"), "tanh": ("box",)}
    actions = draw(leaves(kinds[head]) | dicts(leaves(kinds[head])))
    observations = draw(dicts(flat, **fixed) if fixed else flat | dicts(flat))
    changes = {"predicts_q_values": head == "q", "is_squashed": head == "tanh"}
    return player, observations, actions, changes


def game_of(observation, action):
    return GameDescription(
        seats=[SeatDescription(name=f"s{n}", kind=0, side=n, script=None) for n in range(2)],
        kinds=[KindDescription.of(Kind(observation, action), ENTITIES)],
        sides=["a", "b"],
        has_winner=True,
        scripted_players=[],
    )


def widened(player, observations, actions, changes=()):
    before, now = map(game_of, observations, actions)
    spec = PlayerSpec.model_validate(player)
    planned = with_critics(Architecture.of(spec, before, None, "", ""), spec, before, None, "")
    planned = planned.with_networks(**dict(changes))
    check_extends(before.kinds[0].action, now.kinds[0].action, "action")
    (old,) = Networks(planned, Trust(everything=True))
    (new,) = Networks(wider_architecture(planned, now, None, ENTITIES), Trust(everything=True))
    for name, tensor in old.state_dict().items():
        tensor.uniform_(0.5, 1) if name.endswith("std") else tensor.normal_(0, 0.4)
    widening = widen_network(old, new)
    new.load_state_dict(widening.state_dict(old.state_dict()))
    return widening


def observations_for(old, new):
    """Random observations of the new space, and the parts of them that the old one has."""
    seen, before = {}, old.architecture.observation.leaves
    for path, leaf in new.architecture.observation.leaves.items():
        if leaf.sizes:
            counts = np.array(leaf.sizes)
            if path in before:  # An old network has no answer to a new choice.
                counts[element_places(before[path], leaf)] = before[path].sizes
            values = (torch.rand(ROWS, leaf.elements) * torch.tensor(counts)).long()
            seen[path] = (values + torch.tensor(leaf.starts)).reshape(ROWS, *leaf.shape)
        else:
            seen[path] = torch.randn(ROWS, *leaf.shape)
            seen[path] = (seen[path] > -0.5).byte() if path.endswith("present") else seen[path]
    return {p: seen[p][:, *map(slice, leaf.shape)] for p, leaf in before.items()}, seen


def play(network, seen):
    features, action = network.features(seen), network.architecture.action
    if network.memory:
        features, _ = network.memory.step(features, torch.ones(ROWS, network.state_width))
    masks = {path: torch.from_numpy(mask) for path, mask in action.all_legal(ROWS).items()}
    parameters, returns = network.policy_and_returns(features, masks, SEATS)
    parts = dict(zip(action.leaves, network.distribution.leaves, strict=True))
    described = {path: part.describe(parameters[path]) for path, part in parts.items()}
    if network.critic:
        returns = returns + network.critic_values(seen, {}, SEATS, "float32")
    return described, returns


@given(cases())
@torch.no_grad()
def test_a_frozen_player_keeps_its_probabilities_and_values(case):
    torch.manual_seed(0)
    widening = widened(*case)
    old, new = widening.old, widening.new
    frozen = Architecture(seat_names=["s0", "s1"], mask_key="", networks=[new.architecture])
    learning = {
        name: tensor.clone() for name, tensor in new.state_dict(prefix="networks.0.").items()
    }
    suppressed = suppress_unknown_actions(learning, frozen)
    torch.testing.assert_close(
        allow_unknown_actions(suppressed, frozen), learning, atol=0.01, rtol=0
    )
    new.load_state_dict({name.removeprefix("networks.0."): t for name, t in suppressed.items()})
    (was, old_returns), (now, returns) = map(play, (old, new), observations_for(old, new))
    torch.testing.assert_close(returns, old_returns, atol=0.01, rtol=1e-4)
    for path, leaf in new.architecture.action.leaves.items():
        before = {p: own for p, own in old.architecture.action.leaves.items() if p == path}
        places = column_places(before, {path: leaf})
        for name in ["probabilities"] if leaf.sizes else ["mean", "std"]:
            expected = torch.zeros_like(now[path][name])
            if leaf.sizes:  # A new element takes its first choice.
                expected[:, np.cumsum([0, *leaf.sizes[:-1]])] = 1
            if before:
                expected[:, places] = was[path][name]
            torch.testing.assert_close(now[path][name], expected, atol=1e-4, rtol=1e-3)


def test_a_learning_player_tries_a_new_choice_and_its_optimiser_follows_its_weights():
    spaces = (Dict(b=box(3)), Dict(a=box(2), b=box(4))), (Discrete(2), Discrete(3))
    widening = widened({"name": "main", "model": {"hidden": [3]}}, *spaces)
    old, new = widening.old, widening.new
    old_seen, seen = observations_for(old, new)
    was, now = (play(*pair)[0][""]["probabilities"] for pair in ((old, old_seen), (new, seen)))
    torch.testing.assert_close(now[:, 0] / now[:, 1], was[:, 0] / was[:, 1])
    assert (now[:, 2] >= now[:, :2].amin(1)).all()

    def step(network, adam, seen):
        adam.zero_grad()
        network.outputs(network.features(seen), SEATS)[1].square().sum().backward()
        adam.step()

    old_adam, adam = (torch.optim.Adam(network.parameters(), 0.1) for network in (old, new))
    step(old, old_adam, old_seen)
    new.load_state_dict(widening.state_dict(old.state_dict()))
    state = {key: values.clone() for key, values in optimizer_state(old_adam).items()}
    load_optimizer_state(adam, widened_optimizer_state(state, widening))
    step(old, old_adam, old_seen)
    step(new, adam, seen)
    torch.testing.assert_close(new.body.dense[0].weight[:, 2:5], old.body.dense[0].weight)
    assert new.body.dense[0].weight[:, :2].any()


@pytest.mark.parametrize(
    ("model", "observations", "actions", "message"),
    [
        ({}, (Dict(a=box(2), b=box(2)), Dict(a=box(2))), None, "'b' of the observation is gone"),
        ({}, (box(3), box(2)), None, r"observation was float32\[3\], .* may only grow"),
        ({}, (box(4), box(2, 2)), None, "keep its type and its number of axes"),
        ({}, (box(2), Dict(a=box(2))), None, "keep it, with its name"),
        ({}, (Dict(a=box(2)), Dict(a=box(2), s=Sequence(box(2)))), None, "'s' .* new Sequence"),
        ({}, (Dict(s=Sequence(box(2))), Dict(a=box(2), s=Sequence(box(2)))), None, "only entities"),
        ({"type": "attention"}, (box(5, 2), box(5, 3)), None, "without a mask"),
        ({"type": "attention"}, (box(5, 2), box(6, 2)), None, "room for more entities"),
        ({"type": "cnn"}, (box(2, 6, 6), box(2, 7, 7)), None, "no other height or width"),
        ({"type": "python:torch.nn:Identity"}, (box(2), box(3)), None, "cannot add inputs"),
        ({}, None, (Discrete(3), Discrete(2)), "the action was one of 3, .* may only grow"),
        ({}, None, (Discrete(3), Discrete(4, start=-1)), "keep its first choice"),
        ({}, None, (box(2), Box(-3, 3, (2,))), "keep its bounds"),
    ],
)
def test_a_change_that_cannot_be_carried_over_is_named(model, observations, actions, message):
    with pytest.raises(InputError, match=message):
        widened(
            {"name": "main", "model": model},
            observations or (box(2), box(2)),
            actions or (Discrete(2), Discrete(2)),
        )


def test_alphazeros_optimiser_follows_a_layer_into_another_group():
    player, actions = {"name": "main", "model": {"hidden": [400, 3]}}, (Discrete(2), Discrete(2))
    widening = widened(player, (box(300), box(400)), actions)
    state = {
        f"{number}/exp_avg": torch.ones_like(parameter)
        for number, parameter in enumerate(chain(*parameter_groups(widening.old).values()))
    }
    state = AlphaZero(None).widened_state(state, widening, {})
    parameters = chain(*parameter_groups(widening.new).values())
    assert [state[f"{n}/exp_avg"].shape for n in range(len(state))] == [p.shape for p in parameters]
