"""Moves samples between shards, so that each trains on an equal part of a batch.

The shards' actors never send equally much, and a shard may have no actor at all.
"""

import itertools

import numpy as np

from kubeleague.data.group import Group
from kubeleague.data.samples import START, Columns, Samples, concatenate, length, select
from kubeleague.games.interface import Array, Indices


def apportion(total: int, weights: Array) -> Indices:
    """Whole numbers that add up to `total`, in proportion to whole `weights`."""
    ends: Indices = total * np.cumsum(weights) // max(1, weights.sum())
    return np.diff(ends, prepend=0)


def rebalanced(batch: Samples, networks: int, group: Group, *, may_drop: bool = False) -> Samples:
    """This shard's part of all shards' samples, for each network that has any.

    Sequences stay whole. With `may_drop`, the parts are exactly equal and a remainder is dropped.
    If a network has fewer samples or sequences than there are shards, each shard gets them all.
    """
    if group.size == 1:
        return batch
    starts = {number: _starts(columns) for number, columns in batch.items()}
    counts = group.stack([len(starts.get(number, ())) for number in range(networks)])
    parts = {}
    for number in np.flatnonzero(counts.any(0)).tolist():
        messages: list[Columns] = [{}] * group.size
        if number in batch and counts[:, number].sum() < group.size:
            messages = [batch[number]] * group.size
        elif number in batch:
            messages = _divide(batch[number], starts[number], counts[:, number], group, may_drop)
        parts[number] = concatenate([part for part in group.all_to_all(messages) if part])
    return parts


def _starts(columns: Columns) -> Indices:
    """The first row of each sequence. Without memory, every row is a sequence."""
    return np.flatnonzero(columns[START]) if START in columns else np.arange(length(columns))


def _divide(
    columns: Columns, starts: Indices, counts: Array, group: Group, may_drop: bool
) -> list[Columns]:
    """The shards' sequences form one list in the order of rank, which is cut into equal parts."""
    total = counts.sum() - (counts.sum() % group.size if may_drop else 0)
    cuts = np.arange(group.size + 1) * total // group.size - counts[: group.rank].sum()
    rows = np.append(starts, length(columns))[cuts.clip(0, len(starts))]
    return [select(columns, slice(a, b)) if a < b else {} for a, b in itertools.pairwise(rows)]
