"""Samples as flat columns, the form in which they travel from actors to learners.

Every column has one row for each sample:

    observation/PATH, mask/PATH, action/PATH   the raw observation, legal choices and raw action
    seat                                       who decided
    log_prob, value                            by the weights that played
    advantage
    update                                     the number of updates behind those weights

With memory, the samples form *sequences* of one seat's consecutive decisions. Then there are also

    _start                                     whether a sequence begins with this sample
    _memory                                    one row for each sequence: the state at its start
"""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from kubeleague.games.interface import Array

Columns = dict[str, Array]
Samples = dict[int, Columns]
"""Samples, by the number of the network that they are for."""

T = TypeVar("T")

# A user's algorithm may add columns, so the internal ones have names that it will not choose.
START, MEMORY, WEIGHT = "_start", "_memory", "_weight"


def under(prefix: str, tree: Mapping[str, T]) -> dict[str, T]:
    return {f"{prefix}/{path}": values for path, values in tree.items()}


def subtree(prefix: str, columns: Mapping[str, T]) -> dict[str, T]:
    start = prefix + "/"
    return {k.removeprefix(start): values for k, values in columns.items() if k.startswith(start)}


def length(columns: Columns) -> int:
    return len(columns["seat"])


def select(columns: Columns, rows: Array | slice) -> Columns:
    """Selects some samples. If they form sequences, `rows` must cover whole sequences only."""
    selected = {name: values[rows] for name, values in columns.items() if name != MEMORY}
    if MEMORY in columns:
        sequence_of = np.cumsum(columns[START]) - 1
        selected[MEMORY] = columns[MEMORY][sequence_of[rows][selected[START]]]
    return selected


def split(columns: Columns, count: int) -> tuple[Columns, Columns]:
    """Splits after `count` samples or, if that is inside a sequence, at the sequence's end."""
    if START in columns:
        count += int(np.append(columns[START][count:], True).argmax())
    return select(columns, slice(count)), select(columns, slice(count, None))


def played_since(columns: Columns, update: int) -> Array:
    """Marks the samples from this update or later. A sequence is as old as its first sample."""
    updates = columns["update"]
    if START in columns:
        updates = updates[columns[START]][np.cumsum(columns[START]) - 1]
    return np.asarray(updates >= update)


def concatenate(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def compact(values: Array) -> Array:
    """Converts the values to bytes if that loses nothing, as for most boards and actions."""
    if values.dtype.itemsize == 1:
        return values
    with np.errstate(invalid="ignore"):
        as_bytes = values.astype(np.uint8)
    if np.array_equal(as_bytes, values):
        return as_bytes
    return values if values.dtype.kind == "f" else values.astype(np.int64, copy=False)
