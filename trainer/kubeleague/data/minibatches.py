"""Deals a batch into shuffled minibatches. Each row's `weight` is its share of its minibatch."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from kubeleague.data.samples import MEMORY
from kubeleague.games.interface import Array
from kubeleague.networks.distributions import TensorTree


def shuffled_samples(
    batch: TensorTree, size: int, random: np.random.Generator
) -> Iterator[TensorTree]:
    count, device = len(batch["seat"]), batch["seat"].device
    order = torch.from_numpy(random.permutation(count)).to(device)
    for rows in order.tensor_split(math.ceil(count / size)):
        yield _gather(batch, rows)


def shuffled_sequences(
    batch: TensorTree, starts: Array, size: int, random: np.random.Generator
) -> Iterator[TensorTree]:
    """Whole runs, with the columns `run` and `place` that `Memory.unroll` takes."""
    count, device = len(starts), batch["seat"].device
    firsts = np.flatnonzero(starts)
    all_lengths = np.diff(firsts, append=count)
    order = random.permutation(len(firsts))
    minibatch_of = (np.cumsum(all_lengths[order]) - 1) * math.ceil(count / size) // count
    columns = {name: column for name, column in batch.items() if name != MEMORY}
    for minibatch in np.unique(minibatch_of):
        chosen = order[minibatch_of == minibatch]
        lengths = all_lengths[chosen]
        runs = np.repeat(np.arange(len(chosen)), lengths)
        places = np.arange(len(runs)) - (np.cumsum(lengths) - lengths)[runs]
        indices = torch.from_numpy(np.stack([firsts[chosen][runs] + places, runs, places]))
        rows, run, place = indices.to(device)
        memory = batch[MEMORY][torch.from_numpy(chosen).to(device)]
        yield _gather(columns, rows) | {MEMORY: memory, "run": run, "place": place}


def _gather(batch: TensorTree, rows: Tensor) -> TensorTree:
    minibatch = {name: column.index_select(0, rows) for name, column in batch.items()}
    return minibatch | {"weight": torch.full((len(rows),), 1 / len(rows), device=rows.device)}
