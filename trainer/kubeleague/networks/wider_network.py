"""Widens a network to a larger architecture, so that it plays as it did before."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from kubeleague.games.interface import Array
from kubeleague.games.spaces import Space
from kubeleague.networks.attention import EntityEmbedding
from kubeleague.networks.attention_body import AttentionBody
from kubeleague.networks.distributions import Gaussian
from kubeleague.networks.inputs import FlatInputs, Planes
from kubeleague.networks.network import Network
from kubeleague.networks.standard_body import Body, StandardBody
from kubeleague.networks.widening import Widening
from kubeleague.networks.wider_architecture import column_places, element_places


def widen_network(old: Network, new: Network) -> Widening[Network]:
    """A new choice gets the mean logit of the old ones, so that a learning player tries it."""
    widening = Widening(old, new)
    features = widen_body(widening, old.body, new.body)
    if old.memory and new.memory:
        widening.place_columns(old.memory.layer.get_parameter("weight_ih_l0"), features)
        features = followed_by(features, new.body.width, old.memory.width - old.body.width)
    seat_policy = old.seat_policy.linear if old.seat_policy else None
    heads = old.policy, old.log_std, seat_policy, old.value.linear, old.value.of_all_seats
    _place_inputs(widening, heads, features)
    if old.critic and new.critic:
        _place_inputs(widening, [old.value.of_critic], widen_body(widening, old.critic, new.critic))

    before, now = old.architecture.action.leaves, new.architecture.action.leaves
    mixture = _outputs(before, now)
    for head in filter(None, [old.policy, old.log_std, seat_policy]):
        for_each_seat = torch.block_diag(*[mixture] * (head.out_features // mixture.shape[1]))
        for parameter in head.parameters():
            widening.mix_rows(parameter, for_each_seat)

    old_parts = dict(zip(before, old.distribution.leaves, strict=True))
    for path, part in zip(now, new.distribution.leaves, strict=True):
        if isinstance(old_part := old_parts.get(path), Gaussian):
            widening.pair(old_part, part)
            widening.place_columns(old_part.log_std, element_places(before[path], now[path]))
    return widening


def widen_body(widening: Widening[Any], old: Body, new: Body) -> Array:
    """Returns the new place of each of the old body's features."""
    if isinstance(old, StandardBody) and isinstance(new, StandardBody):
        inputs = _widen_inputs(widening, old, new)
    elif isinstance(old, AttentionBody) and isinstance(new, AttentionBody):
        context = _widen_inputs(widening, old.context, new.context)
        if len(context):
            widening.place_columns(old.context_token.weight, context)
        for before, now in zip(old.embeddings, new.embeddings, strict=True):
            assert isinstance(before, EntityEmbedding)
            assert isinstance(now, EntityEmbedding)
            places = _widen_flat(widening, before.inputs, now.inputs)
            widening.place_columns(before.get_parameter("layers.0.weight"), places)
        pooled = old.get_parameter("dense.0.weight").shape[1] if old.dense else old.width
        inputs = followed_by(context, new.context.width, pooled - old.context.width)
        for pointer in [] if old.dense else old.pointers:
            widening.place_columns(pointer.get_parameter("query.weight"), inputs)
    else:
        return np.arange(old.width)
    if not old.dense:
        return inputs
    widening.place_columns(old.get_parameter("dense.0.weight"), inputs)
    return np.arange(old.width)


def followed_by(places: Array, start: int, count: int) -> Array:
    """Appends the places of `count` unchanged columns, which now begin at `start`."""
    return np.concatenate([places, start + np.arange(count)])


def _widen_inputs(widening: Widening[Any], old: StandardBody, new: StandardBody) -> Array:
    old_parts = {part.path if isinstance(part, Planes) else None: part for part in old.inputs}
    places, start = np.zeros(0, np.int64), 0
    for part in new.inputs:
        assert isinstance(part, FlatInputs | Planes)
        before = old_parts.get(part.path if isinstance(part, Planes) else None)
        if isinstance(before, FlatInputs) and isinstance(part, FlatInputs):
            places = _widen_flat(widening, before, part)
        elif isinstance(before, Planes):
            widening.pair(before, part)
            first = before.get_parameter("layers.0.weight")
            for tensor in (first, *before.buffers()):
                widening.place_columns(tensor, np.arange(first.shape[1]))
            places = followed_by(places, start, before.width)
        start += part.width
    return places


def _widen_flat(widening: Widening[Any], old: FlatInputs, new: FlatInputs) -> Array:
    places = column_places(old.spaces, new.spaces)
    for tensor in old.normaliser.buffers() if old.normaliser else ():
        widening.place_columns(tensor, places)
    return places


def _place_inputs(
    widening: Widening[Any], layers: Iterable[nn.Linear | None], places: Array
) -> None:
    for layer in filter(None, layers):
        widening.place_columns(layer.weight, places)


def _outputs(old: Mapping[str, Space], new: Mapping[str, Space]) -> Tensor:
    """The policy head's new outputs, as mixtures of the old ones."""
    places = torch.from_numpy(column_places(old, new))
    widths = [leaf.width for leaf in new.values()]
    mixture = torch.zeros(sum(widths), len(places))
    mixture[places, torch.arange(len(places))] = 1
    for leaf, rows in zip(new.values(), mixture.split(widths), strict=True):
        for element in rows.split(leaf.sizes) if leaf.sizes else ():
            known = max(1, int(element.sum()))
            element[known:] = element[:known].mean(0)
    return mixture
