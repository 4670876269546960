"""Moves samples to the learner's device, splits them into minibatches, and runs a network."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from kubeleague.data.samples import MEMORY, START, WEIGHT, Columns, subtree
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.precision import Precision


def upload(columns: Columns, device: torch.device) -> TensorTree:
    tensors = {name: torch.from_numpy(values) for name, values in columns.items()}
    if device.type == "cpu":
        return tensors
    # From pinned memory, one column is copied while the next is being staged.
    return {name: t.pin_memory().to(device, non_blocking=True) for name, t in tensors.items()}


def shuffled_minibatches(
    samples: TensorTree, size: int, random: np.random.Generator
) -> Iterator[TensorTree]:
    """Each minibatch gains the column `WEIGHT`, which is a row's share of that minibatch."""
    return (_of_sequences if START in samples else _of_rows)(samples, size, random)


def in_order(samples: TensorTree, size: int) -> Iterator[TensorTree]:
    """Splits samples that are in random order already."""
    for parts in zip(*(column.split(size) for column in samples.values()), strict=True):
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


def _of_rows(samples: TensorTree, size: int, random: np.random.Generator) -> Iterator[TensorTree]:
    count, device = len(samples["seat"]), samples["seat"].device
    order = torch.from_numpy(random.permutation(count)).to(device)
    for rows in order.tensor_split(math.ceil(count / size)):
        yield _gather(samples, rows)


def _of_sequences(
    samples: TensorTree, size: int, random: np.random.Generator
) -> Iterator[TensorTree]:
    count, device = len(samples["seat"]), samples["seat"].device
    firsts = np.flatnonzero(samples[START].cpu().numpy())
    all_lengths = np.diff(firsts, append=count)
    order = random.permutation(len(firsts))
    minibatch_of = (np.cumsum(all_lengths[order]) - 1) * math.ceil(count / size) // count
    columns = {name: column for name, column in samples.items() if name != MEMORY}
    for minibatch in np.unique(minibatch_of):
        chosen = order[minibatch_of == minibatch]
        lengths = all_lengths[chosen]
        offsets = np.repeat(firsts[chosen] - (np.cumsum(lengths) - lengths), lengths)
        rows = torch.from_numpy(offsets + np.arange(len(offsets))).to(device)
        memory = samples[MEMORY][torch.from_numpy(chosen).to(device)]
        yield _gather(columns, rows) | {MEMORY: memory}


def _gather(samples: TensorTree, rows: Tensor) -> TensorTree:
    minibatch = {name: column.index_select(0, rows) for name, column in samples.items()}
    return minibatch | {WEIGHT: torch.full((len(rows),), 1 / len(rows), device=rows.device)}
