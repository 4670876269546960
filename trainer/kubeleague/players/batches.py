"""Splits a batch from a user's program into single observations, and validates each."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.spaces import Space
from kubeleague.networks.weights import Networks
from kubeleague.players.inference import Query, find_seat, parse_query


def parse_batch(
    networks: Networks, observations: Any, masks: Any, seat: Any, state: Any
) -> list[Query]:
    seats = None if np.ndim(seat) == 0 else np.asarray(seat).tolist()
    shape = find_seat(networks, seats[0] if seats else seat)[0].architecture
    rows = _rows(observations, "observations", shape.observation)
    if not rows:
        raise InputError("observations: the batch is empty")
    columns = {
        "masks": _rows(masks, "masks", shape.action),
        "seat": [seat] * len(rows) if seats is None else seats,
        "state": _rows(state, "state"),
    }
    for name, column in columns.items():
        if column and len(column) != len(rows):
            raise InputError(f"{name}: it has {len(column)} rows, for {len(rows)} observations")
    queries = []
    for row, observation in enumerate(rows):
        others = (column[row] if column else None for column in columns.values())
        try:
            queries.append(parse_query(networks, observation, *others))
        except InputError as error:
            raise InputError(f"row {row}: {error}") from None
    if any(query.network is not queries[0].network for query in queries):
        raise InputError("seat: these seats have different networks; evaluate each by itself")
    return queries


def _rows(batch: Any, name: str, space: Space | None = None) -> list[Any]:
    """The rows of a list, of an array, of nested arrays, or of arrays by path as in a `View`."""
    if batch is None:
        return []
    is_by_path = space and isinstance(batch, Mapping) and batch.keys() <= space.leaves.keys()
    if isinstance(batch, tuple) and space and space.type == "tuple":
        batch, is_by_path = _by_path(batch, name, space), True
    if not isinstance(batch, Mapping):
        if np.isscalar(batch):
            raise InputError(f"{name}: expected a batch, but got {batch!r}")
        return list(batch)
    columns = {key: rows for key, part in batch.items() if (rows := _rows(part, name))}
    if len({len(rows) for rows in columns.values()}) > 1:
        raise InputError(f"{name}: its parts have different numbers of rows")
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    if not (space and is_by_path):
        return rows
    if space.sequences:  # `value_at` takes the padding out.
        return [space.value_at(dict(batch), row) for row in range(len(rows))]
    return [space.nest(row) for row in rows]


def _by_path(batch: tuple[Any, ...], name: str, space: Space) -> dict[str, Any]:
    try:
        return space.flatten(batch)
    except (LookupError, TypeError):
        raise InputError(f"{name}: a tuple must be nested like {space}") from None
