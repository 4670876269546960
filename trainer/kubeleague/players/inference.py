"""Validates single observations from a user's program or HTTP, and runs a network on them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from kubeleague.errors import InputError, suggest
from kubeleague.games.interface import Array, Tree
from kubeleague.games.masks.forms import MaskError, allow_first_where_empty
from kubeleague.games.masks.names import mask_in
from kubeleague.games.mistakes import at, copy_into
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.transfer import as_tensors
from kubeleague.networks.weights import Networks


@dataclass(frozen=True)
class Query:
    """One validated request for an action, as arrays with one row that are ready to be batched."""

    network: Network
    seat: int
    observations: Tree
    masks: Tree
    state: Array


class Answers(NamedTuple):
    """A network's outputs for some queries."""

    parameters: TensorTree
    """Those of the action distribution."""

    values: Array | None
    """None if the player has not learnt any."""

    states: Array | None


def find_seat(networks: Networks, seat: int | str | None) -> tuple[Network, int]:
    """The network that plays a seat, and the seat's number."""
    names = networks.architecture.seat_names
    if seat is None:
        network, *others = networks
        if others:
            raise InputError(f"seat: this player has several networks; {suggest('', names)}")
        if network.architecture.seat_input:
            hint = suggest("", [names[number] for number in network.architecture.seats])
            raise InputError(f"seat: this player plays each seat in its own way; {hint}")
        return network, network.architecture.seats[0]
    # An environment's own ids may be numbers that do not start at 0.
    number = names.index(str(seat)) if str(seat) in names else seat
    for network in networks:
        if number in network.architecture.seats:
            return network, int(number)
    raise InputError(f"seat: this player has no seat {seat!r}; {suggest(str(seat), names)}")


def parse_query(
    networks: Networks, observation: Any, mask: Any, seat: int | str | None, state: Any
) -> Query:
    network, number = find_seat(networks, seat)
    inputs, action = network.architecture.observation, network.architecture.action
    if inputs.type == "dict" and len(inputs.parts) == 1 and not isinstance(observation, Mapping):
        observation = {inputs.parts[0][0]: observation}  # A lone part may come without its key.
    try:
        if mask is None:
            mask = mask_in(observation, inputs, action, networks.architecture.mask_key)
        values, legal = inputs.flatten(observation), action.flatten_mask(mask)
    except MaskError as error:
        raise InputError(str(error).removeprefix("the ")) from None
    except (LookupError, TypeError, ValueError) as error:
        problem = f"expected {inputs}, and a mask for {action}: {error!r}"
        raise InputError(f"observation: {problem}") from None

    memory = np.zeros((1, network.state_width), np.float32)
    query = Query(network, number, inputs.zeros(1), action.all_legal(1), memory)
    for path, leaf in inputs.leaves.items():
        _fill(query.observations[path], values[path], at("observation", path))
        choices = query.observations[path].ravel()[: len(leaf.sizes)] - np.array(leaf.starts)
        if ((choices < 0) | (choices >= leaf.sizes)).any():
            raise InputError(f"{at('observation', path)}: expected {leaf}, got {values[path]}")
    for path, value in legal.items():
        _fill(query.masks[path], value, at("mask", path))
        if not np.isin(value, (0, 1)).all():
            raise InputError("mask: expected true or false for each choice, not the legal ones")
    allow_first_where_empty(action, query.masks)
    if not all(mask.any() for mask in query.masks.values()):
        raise InputError("mask: no action is legal")
    if network.memory and state is not None:
        _fill(query.state, state, "state")
    return query


@torch.inference_mode()
def evaluate_queries(queries: Sequence[Query]) -> Answers:
    """Runs queries that are all for one network."""
    network = queries[0].network
    features, state = network.features(_concatenate([q.observations for q in queries])), None
    if network.memory:
        before = torch.from_numpy(np.concatenate([query.state for query in queries]))
        features, after = network.memory.step(features, before)
        state = after.numpy()
    masks, seats = _concatenate([q.masks for q in queries]), torch.tensor([q.seat for q in queries])
    parameters, values = network.policy_and_returns(features, masks, seats)
    if not all(part.isfinite().all() for part in parameters.values()):
        raise InputError("observation: its numbers are too large for the network")
    return Answers(parameters, None if network.value.is_blank else values.numpy(), state)


@torch.inference_mode()
def choose_actions(network: Network, parameters: TensorTree, greedy: bool) -> Tree:
    """Sample actions with torch's global generator, or take the most likely ones if `greedy`."""
    distribution = network.distribution
    if greedy:
        return distribution.to_game(distribution.mode(parameters))
    return distribution.to_game(distribution.sample(parameters, torch.default_generator))


@torch.inference_mode()
def describe_answers(network: Network, parameters: TensorTree, greedy: bool) -> dict[str, Tree]:
    """The `action`, and the `probabilities`, `mean` and `std` of those parts that have them."""
    described = network.distribution.describe(parameters).items()
    fields = {name: {p: values.numpy() for p, values in tree.items()} for name, tree in described}
    return fields | {"action": choose_actions(network, parameters, greedy)}


def _concatenate(trees: list[Tree]) -> TensorTree:
    return as_tensors({path: np.concatenate([tree[path] for tree in trees]) for path in trees[0]})


def _fill(row: Array, value: Any, what: str) -> None:
    """Copy a value into a one-row array. It may be flat, because OpenSpiel's tensors are lists."""
    shape = row.shape[1:]
    try:
        array = np.asarray(value)
    except ValueError:
        raise InputError(f"{what}: expected the shape {shape}, got uneven lists") from None
    if array.shape not in (shape, (math.prod(shape),)):
        raise InputError(f"{what}: expected the shape {shape}, got {array.shape}")
    with np.errstate(over="ignore"):
        problem = copy_into(row, 0, array.reshape(shape))
    if problem or not np.isfinite(row).all():
        raise InputError(f"{what}: it {problem or 'holds a number that is not finite'}")
