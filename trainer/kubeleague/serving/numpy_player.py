"""A player that was trained with KubeLeague. It needs only NumPy.

action, state = act(observation, mask)

Also give `seat`, by its name, if the seats play differently or have networks of their own.
"""

from __future__ import annotations

import base64
import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

Array = Any
Keys = tuple[Any, ...]

_PLAYER_JSON = "{}"  # The export puts the player here.

random = np.random.default_rng()
"""Replace this generator to make the sampled actions repeatable."""


def _decoded(value: dict[str, Any]) -> Any:
    if "base64" not in value:
        return value
    return np.frombuffer(base64.b64decode(value["base64"]), value["dtype"]).reshape(value["shape"])


_PLAYER = json.loads(_PLAYER_JSON, object_hook=_decoded)


def _leaves(space: dict[str, Any], keys: Keys = ()) -> Iterator[tuple[Keys, dict[str, Any]]]:
    if space["type"] in ("box", "discrete"):
        yield keys, space
    for key, part in space["parts"]:
        yield from _leaves(part, (*keys, key))


def _nested(space: dict[str, Any], leaves: Iterator[Any]) -> Any:
    if space["type"] in ("box", "discrete"):
        return next(leaves)
    parts = {key: _nested(part, leaves) for key, part in space["parts"]}
    return parts if space["type"] == "dict" else tuple(parts.values())


def _observed(observation: Any, keys: Keys, leaf: dict[str, Any]) -> Array:
    for key in keys:
        observation = observation[key]
    values, shape = np.asarray(observation, leaf["dtype"]), tuple(leaf["shape"])
    if values.shape not in (shape, (int(np.prod(shape)),)) or not np.isfinite(values).all():
        where = "".join(f"[{key!r}]" for key in keys)
        raise ValueError(f"observation{where} must be finite numbers of the shape {shape}")
    return values.reshape(shape)


def _normalised(values: Array, stage: dict[str, Any]) -> Array:
    if "mean" in stage:
        deviations = (values.astype(stage["mean"].dtype) - stage["mean"]) / stage["std"]
        values = np.clip(deviations, -stage["limit"], stage["limit"])
    return values.astype(np.float32)


def _flat(values: Array, leaf: dict[str, Any]) -> Array:
    """A box's numbers in a row, or a one-hot part for each element of a discrete space."""
    if leaf["type"] == "box":
        return values.ravel()
    choices = values.ravel() - np.array(leaf["starts"])
    if ((choices < 0) | (choices >= leaf["sizes"])).any():
        raise ValueError(f"the observation {values.tolist()} is outside its space")
    return np.concatenate([np.arange(size) == choices[n] for n, size in enumerate(leaf["sizes"])])


def _linear(inputs: Array, layer: dict[str, Any]) -> Array:
    return layer["weight"] @ inputs + layer["bias"]


def _convolved(pixels: Array, layer: dict[str, Any]) -> Array:
    """`pixels` and the result are [height, width, channels]."""
    weight, margin, stride = layer["weight"], (layer["padding"],) * 2, layer["stride"]
    padded = np.pad(pixels, (margin, margin, (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, weight.shape[2:], axis=(0, 1))
    return np.tensordot(windows[::stride, ::stride], weight, ([2, 3, 4], [1, 2, 3])) + layer["bias"]


def _plane_features(values: Array, stage: dict[str, Any]) -> Array:
    pixels = _normalised(values if stage["channels_last"] else values.transpose(1, 2, 0), stage)
    for layer in stage["convolutions"]:
        pixels = _convolved(pixels, layer).clip(min=0)
    for first, second in stage["blocks"]:
        pixels = (pixels + _convolved(_convolved(pixels, first).clip(min=0), second)).clip(min=0)
    return pixels.ravel()


def _features(network: dict[str, Any], observation: Any) -> Array:
    leaves, parts = list(_leaves(network["observation"])), []
    values = [_observed(observation, keys, leaf) for keys, leaf in leaves]
    for stage in network["inputs"]:
        if "convolutions" in stage:
            parts.append(_plane_features(values[stage["leaf"]], stage))
        else:
            flat = [_flat(values[number], leaves[number][1]) for number in stage["leaves"]]
            parts.append(_normalised(np.concatenate(flat), stage))
    features = np.concatenate(parts)
    for layer in network["dense"]:
        features = _linear(features, layer).clip(min=0)
    return features


def _sigmoid(values: Array) -> Array:
    return (1 + np.tanh(values / 2)) / 2


def _remembered(memory: dict[str, Any], features: Array, state: Any) -> tuple[Array, Array]:
    """One step of an LSTM or a GRU, with the gates in torch's order. Returns (output, state)."""
    size = memory["recurrent"]["weight"].shape[1]
    state = np.zeros(memory["width"], np.float32) if state is None else np.asarray(state, "float32")
    fresh, old = _linear(features, memory["input"]), _linear(state[:size], memory["recurrent"])
    if memory["width"] == size:
        reset, update = np.split(_sigmoid(fresh + old)[: 2 * size], 2)
        candidate = np.tanh(fresh[2 * size :] + reset * old[2 * size :])
        hidden = (1 - update) * candidate + update * state
        return hidden, hidden
    enter, keep, candidate, show = np.split(fresh + old, 4)
    cell = _sigmoid(keep) * state[size:] + _sigmoid(enter) * np.tanh(candidate)
    hidden = _sigmoid(show) * np.tanh(cell)
    return hidden, np.concatenate([hidden, cell])


def _legal(mask: Any, keys: Keys, width: int) -> Array:
    for key in keys:
        mask = None if mask is None else mask.get(key) if isinstance(mask, Mapping) else mask[key]
    if mask is None:
        return np.ones(width, bool)
    legal = np.concatenate([np.ravel(part) for part in mask])
    if len(legal) != width or not np.isin(legal, (0, 1)).all():
        raise ValueError(f"the mask must have {width} entries, each true or false")
    return legal.astype(bool)


def _choices(logits: Array, legal: Array, leaf: dict[str, Any], greedy: bool) -> Any:
    noisy = logits if greedy else logits + random.gumbel(size=len(logits))
    elements = np.split(np.where(legal, noisy, -np.inf), np.cumsum(leaf["sizes"])[:-1])
    choices = np.array([element.argmax() for element in elements]) + leaf["starts"]
    return (
        choices.astype(leaf["dtype"]).reshape(leaf["shape"]) if leaf["shape"] else int(choices[0])
    )


def _numbers(means: Array, scale: dict[str, Any], leaf: dict[str, Any], greedy: bool) -> Array:
    raw = np.tanh(means) if scale["is_squashed"] else means
    raw = raw if greedy else raw + scale["std"] * random.standard_normal(len(raw))
    raw = np.where(scale["uses_sinh"], np.sinh(raw.clip(-scale["limit"], scale["limit"])), raw)
    values = np.clip(scale["centre"] + scale["radius"] * raw, scale["low"], scale["high"])
    values = values if np.dtype(leaf["dtype"]).kind == "f" else values.round()
    return values.astype(leaf["dtype"]).reshape(leaf["shape"])


def _network_of(seat: Any) -> tuple[dict[str, Any], int]:
    names, networks = _PLAYER["seat_names"], _PLAYER["networks"]
    seat = _PLAYER["default_seat"] if seat is None else seat
    number = names.index(str(seat)) if str(seat) in names else seat
    for network in networks:
        if number in network["seats"]:
            return network, network["seats"].index(number)
    played = [names[number] for network in networks for number in network["seats"]]
    raise ValueError(f"seat must be one of {played}, but is {seat!r}")


def _mask_in(observation: Any, network: dict[str, Any]) -> Any:
    own_key, *other_keys = _PLAYER["mask_keys"]
    keys = observation.keys() if isinstance(observation, Mapping) else ()
    if own_key in keys:
        return observation[own_key]
    if network["has_nested_mask"] or any(key in keys for key in other_keys):
        raise ValueError("this observation seems to hold a mask; pass that as `mask`")
    return None


def act(
    observation: Any, mask: Any = None, seat: Any = None, state: Any = None, greedy: bool = False
) -> tuple[Any, Any]:
    """Chooses an action for one observation, and returns `(action, state)`.

    `mask` is true for each legal action, and is nested like the action. `seat` is the name or index
    of the seat that acts. `state` is None at the start of a match, and after that the state from
    this seat's previous call. `greedy` takes the most likely action instead of sampling one.
    """
    network, place = _network_of(seat)
    mask = _mask_in(observation, network) if mask is None else mask
    space = network["observation"]
    if (
        space["type"] == "dict"
        and len(space["parts"]) == 1
        and not isinstance(observation, Mapping)
    ):
        observation = {space["parts"][0][0]: observation}
    features, next_state = _features(network, observation), None
    if network["memory"]:
        remembered, next_state = _remembered(network["memory"], features, state)
        features = np.concatenate([features, remembered])
    outputs = _linear(features, network["policy"])
    if network["seat_policy"]:
        by_seat = _linear(features, network["seat_policy"]).reshape(-1, len(outputs))
        outputs = outputs + by_seat[place]

    greedy, actions, has_a_choice = greedy or network["deterministic"], [], []
    for number, (keys, leaf) in enumerate(_leaves(network["action"])):
        own, outputs = np.split(outputs, [sum(leaf["sizes"]) or int(np.prod(leaf["shape"]))])
        if leaf["type"] == "box":
            actions.append(_numbers(own, network["scales"][number], leaf, greedy))
        else:
            legal = _legal(mask, keys, len(own))
            actions.append(_choices(own, legal, leaf, greedy))
            has_a_choice.append(legal.any())
    if has_a_choice and not any(has_a_choice):
        raise ValueError("the mask leaves no legal action")
    return _nested(network["action"], iter(actions)), next_state
