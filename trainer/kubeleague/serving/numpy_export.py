"""Exports a player as one Python file: `numpy_player.py`, with the player's weights written in."""

import base64
import json
from importlib.resources import files
from typing import Any

import numpy as np
from torch import Tensor, nn

from kubeleague.errors import InputError
from kubeleague.games.masks.names import keys_for, nested_paths
from kubeleague.games.user_code import Trust
from kubeleague.networks.distributions import Gaussian
from kubeleague.networks.inputs import FlatInputs, Planes, ResidualBlock
from kubeleague.networks.memory import Memory
from kubeleague.networks.network import Network
from kubeleague.networks.normaliser import MAX_DEVIATIONS
from kubeleague.networks.standard_body import StandardBody
from kubeleague.networks.weights import Networks, architecture_in
from kubeleague.players.inference import find_seat

Json = dict[str, Any]

_PLACEHOLDER = '"{}"  # The export puts the player here.'


def export_numpy(weights: bytes, seat: str | None) -> bytes:
    """With `seat`, the file plays only that seat's network, and takes that seat by default."""
    for shape in architecture_in(weights).networks:
        if shape.model.is_custom or shape.entities or shape.observation.sequences:
            problem = f"the model {shape.type} with the observation {shape.observation}"
            raise InputError(f"--format numpy cannot write {problem}; use --format onnx")
    networks = Networks.from_bytes(weights, Trust())
    architecture, chosen, default_seat = networks.architecture, list(networks), None
    if seat is not None or (len(chosen) == 1 and not chosen[0].architecture.seat_input):
        network, default_seat = find_seat(networks, seat)
        chosen = [network]
    player = {
        "seat_names": architecture.seat_names,
        "default_seat": None if default_seat is None else architecture.seat_names[default_seat],
        "mask_keys": keys_for(architecture.mask_key),
        "networks": [_network(network, architecture.mask_key) for network in chosen],
    }
    source = files(__package__).joinpath("numpy_player.py").read_text(encoding="utf-8")
    # `repr` keeps the game's own names as text, whatever characters they have.
    return source.replace(_PLACEHOLDER, repr(json.dumps(player, default=_encoded))).encode()


def _network(network: Network, mask_key: str) -> Json:
    shape, body = network.architecture, network.body
    assert isinstance(body, StandardBody)
    paths, parts = list(shape.observation.leaves), network.distribution.leaves
    return {
        "seats": shape.seats,
        "observation": shape.observation.model_dump(),
        "action": shape.action.model_dump(),
        "has_nested_mask": bool(nested_paths(shape.observation, mask_key)),
        "inputs": [_input_stage(stage, paths) for stage in body.inputs],
        "dense": [_layer(layer) for layer in body.dense],
        "memory": network.memory and _memory(network.memory),
        "policy": _layer(network.policy),
        "seat_policy": network.seat_policy and _layer(network.seat_policy.linear),
        "deterministic": shape.deterministic,
        "scales": [part.action_scale() if isinstance(part, Gaussian) else None for part in parts],
    }


def _input_stage(stage: nn.Module, paths: list[str]) -> Json:
    assert isinstance(stage, FlatInputs | Planes)
    fields: Json = {}
    if normaliser := stage.normaliser:
        fields = {"mean": normaliser.mean, "std": normaliser.std, "limit": MAX_DEVIATIONS}
    if isinstance(stage, FlatInputs):
        return fields | {"leaves": [paths.index(path) for path in stage.parts]}
    blocks = [layer for layer in stage.layers if isinstance(layer, ResidualBlock)]
    return fields | {
        "leaf": paths.index(stage.path),
        "channels_last": stage.channels_last,
        "convolutions": [_layer(layer) for layer in stage.layers if isinstance(layer, nn.Conv2d)],
        "blocks": [[_layer(block.first), _layer(block.second)] for block in blocks],
    }


def _layer(layer: nn.Module) -> Json:
    fields: Json = {"weight": layer.weight, "bias": layer.bias}
    if isinstance(layer, nn.Conv2d):
        fields |= {"stride": layer.stride[0], "padding": layer.padding[0]}
    return fields


def _memory(memory: Memory) -> Json:
    layer = memory.layer
    return {
        "width": memory.state_width,
        "input": {"weight": layer.weight_ih_l0, "bias": layer.bias_ih_l0},
        "recurrent": {"weight": layer.weight_hh_l0, "bias": layer.bias_hh_l0},
    }


def _encoded(values: Tensor | np.ndarray[Any, Any]) -> Json:
    array = values.detach().numpy() if isinstance(values, Tensor) else values
    data = base64.b64encode(array.tobytes()).decode()
    return {"dtype": array.dtype.str, "shape": array.shape, "base64": data}
