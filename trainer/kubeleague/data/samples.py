"""Samples as flat columns, the form in which they travel from actors to learners.

Every column has one row for each sample:

    observation/PATH, mask/PATH, action/PATH   the raw observation, legal choices and raw action
    seat                                       who decided
    log_prob, value                            by the weights that played
    advantage
    update                                     how many updates those weights had had

With memory, the samples lie in *runs*: one seat's decisions, one after the other. Then there are

    start                                      whether a run begins with this sample
    memory                                     one row for each run: the state that it began in
"""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from kubeleague.games.interface import Array

Columns = dict[str, Array]
T = TypeVar("T")

START, MEMORY = "start", "memory"


def under(prefix: str, tree: Mapping[str, T]) -> dict[str, T]:
    return {f"{prefix}/{path}": values for path, values in tree.items()}


def subtree(prefix: str, columns: Mapping[str, T]) -> dict[str, T]:
    start = prefix + "/"
    return {k.removeprefix(start): values for k, values in columns.items() if k.startswith(start)}


def length(columns: Columns) -> int:
    return len(columns["seat"])


def select(columns: Columns, rows: Array | slice) -> Columns:
    """Of samples in runs, take whole runs only."""
    selected = {name: values[rows] for name, values in columns.items() if name != MEMORY}
    if MEMORY in columns:
        sequence_of = np.cumsum(columns[START]) - 1
        selected[MEMORY] = columns[MEMORY][sequence_of[rows][selected[START]]]
    return selected


def split(columns: Columns, count: int) -> tuple[Columns, Columns]:
    """The first `count` samples, with the rest of their last run, and the others."""
    if START in columns:
        count += int(np.append(columns[START][count:], True).argmax())
    return select(columns, slice(count)), select(columns, slice(count, None))


def played_since(columns: Columns, update: int) -> Array:
    """Which samples are from this update or a later one. A run goes by its first."""
    updates = columns["update"]
    if START in columns:
        updates = updates[columns[START]][np.cumsum(columns[START]) - 1]
    return np.asarray(updates >= update)


def concatenate(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def compact(values: Array) -> Array:
    """Bytes where that loses nothing, as for most boards and actions."""
    if values.dtype.itemsize == 1:
        return values
    with np.errstate(invalid="ignore"):
        as_bytes = values.astype(np.uint8)
    if np.array_equal(as_bytes, values):
        return as_bytes
    return values if values.dtype.kind == "f" else values.astype(np.int64, copy=False)
