"""Splits samples into minibatches, and runs a network on them."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from kubeleague.data.group import Group
from kubeleague.data.samples import MEMORY, START, WEIGHT, subtree
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.precision import Precision


def shuffled_minibatches(
    samples: TensorTree, size: int, random: np.random.Generator, group: Group
) -> Iterator[TensorTree]:
    """Shuffles all shards' samples as one batch, and yields this shard's rows of each minibatch.

    Each minibatch gains the column `WEIGHT`, which is a row's share of the whole minibatch. A shard
    that has none of its rows gets some others with the weight 0, so that it takes the same steps.
    """
    return (_of_sequences if START in samples else _of_rows)(samples, size, random, group)


def in_order(samples: TensorTree, size: int, shards: int = 1) -> Iterator[TensorTree]:
    """Splits samples that are in random order already. `size` is for all shards together."""
    own_size = math.ceil(size / shards)
    for parts in zip(*(column.split(own_size) for column in samples.values()), strict=True):
        yield dict(zip(samples, parts, strict=True))


def halves(minibatch: TensorTree) -> tuple[TensorTree, TensorTree]:
    """Splits a minibatch without sequences. The weighted sums of its halves add up to its own."""
    middle, columns = len(minibatch[WEIGHT]) // 2, minibatch.items()
    return {name: c[:middle] for name, c in columns}, {name: c[middle:] for name, c in columns}


def forward(
    network: Network, samples: TensorTree, precision: Precision = "float32"
) -> tuple[TensorTree, Tensor]:
    """The parameters of the action distribution, and the standardised values."""
    features = network.features(subtree("observation", samples), precision)
    if network.memory:
        sequence = samples[START].cumsum(0) - 1
        place = torch.arange(len(sequence), device=sequence.device)
        place -= place[samples[START]][sequence]
        features = network.memory.unroll(features, samples[MEMORY], sequence, place)
    return network.heads(features, subtree("mask", samples), samples["seat"])


def _of_rows(
    samples: TensorTree, size: int, random: np.random.Generator, group: Group
) -> Iterator[TensorTree]:
    own_count, device = len(samples["seat"]), samples["seat"].device
    first, count = group.locate(own_count)
    order = group.broadcast(random.permutation(count)) - first
    is_own = (order >= 0) & (order < own_count)
    wholes = np.array_split(is_own, math.ceil(count / size))
    parts = torch.from_numpy(order[is_own]).to(device).split([int(w.sum()) for w in wholes])
    for rows, whole in zip(parts, wholes, strict=True):
        yield _gather(samples, rows if len(rows) else rows.new_zeros(1), whole.any() / len(whole))


def _of_sequences(
    samples: TensorTree, size: int, random: np.random.Generator, group: Group
) -> Iterator[TensorTree]:
    device, firsts = samples["seat"].device, np.flatnonzero(samples[START].cpu().numpy())
    own_lengths = np.diff(firsts, append=len(samples["seat"]))
    all_lengths = group.concatenate_one(torch.from_numpy(own_lengths)).numpy()
    first, count = group.locate(len(firsts))[0], int(all_lengths.sum())
    order = group.broadcast(random.permutation(len(all_lengths)))
    minibatch_of = (np.cumsum(all_lengths[order]) - 1) * math.ceil(count / size) // count
    columns = {name: column for name, column in samples.items() if name != MEMORY}
    for minibatch in np.unique(minibatch_of):
        whole = order[minibatch_of == minibatch]
        own = whole[(whole >= first) & (whole < first + len(firsts))] - first
        chosen = own if len(own) else np.zeros(1, np.int64)
        lengths = own_lengths[chosen]
        offsets = np.repeat(firsts[chosen] - (np.cumsum(lengths) - lengths), lengths)
        rows = torch.from_numpy(offsets + np.arange(len(offsets))).to(device)
        memory = samples[MEMORY][torch.from_numpy(chosen).to(device)]
        yield _gather(columns, rows, (len(own) > 0) / all_lengths[whole].sum()) | {MEMORY: memory}


def _gather(samples: TensorTree, rows: Tensor, weight: float) -> TensorTree:
    minibatch = {name: column.index_select(0, rows) for name, column in samples.items()}
    return minibatch | {WEIGHT: torch.full((len(rows),), float(weight), device=rows.device)}
