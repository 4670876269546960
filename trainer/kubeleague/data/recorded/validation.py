"""Checks recorded decisions against a player's spaces, and turns them into samples.

A sample has these columns:

    observation/PATH, mask/PATH, seat   as in training matches
    action/PATH                         the recorded action, as the game takes it
    return                              NaN where none was recorded
    match                               a number that the rows of one match share
"""

import math
import zlib
from typing import NoReturn

import numpy as np

from kubeleague.data.recorded.decisions import Decisions
from kubeleague.data.samples import Columns, compact, under
from kubeleague.errors import InputError, suggest
from kubeleague.games.interface import ROOT, Array, Indices, Tree
from kubeleague.games.masks.forms import allow_first_where_empty
from kubeleague.games.spaces import Space, join
from kubeleague.networks.architecture import Architecture, NetworkArchitecture
from kubeleague.players.class_scripts import illegal_actions

# Without `matches`, rows are held out in blocks, since neighbours are probably of one match.
_ROWS_PER_BLOCK = 64
_ROUNDING = 1e-5


def checked_samples(decisions: Decisions, architecture: Architecture) -> dict[int, Columns]:
    """The samples by the number of their network. Rows of other players' seats are left out."""
    count = len(next(iter(decisions.arrays.values())))
    everything = _Rows(decisions, np.arange(count))
    seats, matches = everything.seats(architecture), everything.matches()
    samples: dict[int, Columns] = {}
    for number, network in enumerate(architecture.networks):
        if len(own := np.flatnonzero(np.isin(seats, network.seats))):
            columns = _Rows(decisions, own).columns(network, architecture.mask_key)
            samples[number] = columns | {"seat": seats[own].astype(np.int16), "match": matches[own]}
    return samples


class _Rows:
    """Some of the rows of `Decisions`. Its errors name the array, and the row in the source."""

    def __init__(self, decisions: Decisions, rows: Indices) -> None:
        self._decisions, self._arrays, self._rows = decisions, decisions.arrays, rows

    def seats(self, architecture: Architecture) -> Indices:
        names = architecture.seat_names
        if "seats" not in self._arrays:  # Each row gets a random seat, so that all learn alike.
            played = [seat for network in architecture.networks for seat in network.seats]
            return np.random.default_rng(self._decisions.first_row).choice(played, len(self._rows))
        if self._arrays["seats"].dtype.kind not in "SU":
            return self._leaf(
                "seats", Space(type="discrete", sizes=[len(names)], starts=[0], dtype="int64")
            )
        given = self._shaped("seats", []).astype(str)
        for row in np.flatnonzero(~np.isin(given, names)).tolist():
            self._fail(
                "seats", f"there is no seat {str(given[row])!r}; {suggest(given[row], names)}", row
            )
        order = np.argsort(names)
        return np.asarray(order[np.searchsorted(names, given, sorter=order)])

    def matches(self) -> Indices:
        if "matches" not in self._arrays:
            return (self._decisions.first_row + self._rows) // _ROWS_PER_BLOCK
        if self._arrays["matches"].dtype.kind in "SU":
            names = self._shaped("matches", [])
            return np.array([zlib.crc32(str(name).encode()) for name in names])
        return self._numbers("matches", []).astype(np.int64)

    def columns(self, network: NetworkArchitecture, mask_key: str) -> Columns:
        observations = self._tree("observations", network.observation)
        actions, masks = (
            self._tree("actions", network.action),
            self._masks(network.action, mask_key),
        )
        for path, leaf in network.action.leaves.items():
            name = self._name("actions", path, network.action)
            if leaf.type == "box":
                self._check_bounds(name, actions[path], leaf)
                continue
            for row, _ in illegal_actions(leaf, {ROOT: actions[path]}, {ROOT: masks[path]}):
                self._fail(name, f"the action {actions[path][row]} is illegal by its mask", row)
        has_returns = "returns" in self._arrays
        returns = self._numbers("returns", []) if has_returns else np.full(len(self._rows), np.nan)
        return {
            **under("observation", {path: compact(each) for path, each in observations.items()}),
            **under("action", actions),
            **under("mask", masks),
            "return": returns.astype(float),
        }

    def _tree(self, prefix: str, space: Space) -> Tree:
        return {
            p: self._leaf(self._name(prefix, p, space), leaf) for p, leaf in space.leaves.items()
        }

    def _name(self, prefix: str, path: str, space: Space) -> str:
        """The array of one path. A lone part may come without its key."""
        return prefix if len(space.leaves) == 1 and prefix in self._arrays else join(prefix, path)

    def _masks(self, action: Space, mask_key: str) -> Tree:
        masks = action.all_legal(len(self._rows))
        for path, all_legal in masks.items():
            names = (self._name(p, path, action) for p in ("masks", join("observations", mask_key)))
            if name := next((name for name in names if name in self._arrays), None):
                values = self._numbers(name, list(all_legal.shape[1:]))
                self._refuse(name, values, (values != 0) & (values != 1), "but a mask has 0 and 1")
                masks[path] = values.astype(bool)
        if sum(len(leaf.sizes) for leaf in action.leaves.values()) > 1:
            allow_first_where_empty(action, masks)
        return masks

    def _leaf(self, name: str, leaf: Space) -> Array:
        values = self._numbers(name, leaf.shape)
        with np.errstate(invalid="ignore", over="ignore"):
            typed = values.astype(leaf.dtype, order="C")
        is_changed = ~np.isfinite(typed) if typed.dtype.kind == "f" else typed != values
        self._refuse(name, values, is_changed, f"which its space's {leaf.dtype} cannot hold")
        if leaf.sizes:
            choices = typed.reshape(len(typed), -1) - np.array(leaf.starts)
            is_outside = (choices < 0) | (choices >= leaf.sizes)
            self._refuse(name, typed, is_outside, f"which is illegal, since the space is {leaf}")
        return typed

    def _check_bounds(self, name: str, actions: Array, leaf: Space) -> None:
        flat = actions.reshape(len(actions), -1)
        is_outside = ~np.isclose(flat.clip(*leaf.bounds()), flat, _ROUNDING, _ROUNDING)
        self._refuse(
            name, flat, is_outside, "which is outside the action's bounds; clip or scale it"
        )

    def _numbers(self, name: str, shape: list[int]) -> Array:
        values = self._shaped(name, shape)
        if values.dtype.kind not in "biuf":
            self._fail(name, f"it holds {values.dtype}, and not numbers", 0)
        self._refuse(name, values, ~np.isfinite(values), "which is not finite")
        return values

    def _shaped(self, name: str, shape: list[int]) -> Array:
        """The rows of one array. They may be flat, as OpenSpiel's tensors are."""
        if name not in self._arrays:
            problem = f"it has no array {name!r}, but only {sorted(self._arrays)}"
            raise InputError(f"{self._decisions.source}: {problem}")
        values = self._arrays[name][self._rows]
        is_lone_number = values.ndim == 1 and math.prod(shape) == 1
        if list(values.shape[1:]) not in (shape, [math.prod(shape)]) and not is_lone_number:
            self._fail(name, f"it has the shape {list(values.shape[1:])}, but needs {shape}", 0)
        return values.reshape(len(values), *shape)

    def _refuse(self, name: str, values: Array, is_bad: Array, why: str) -> None:
        if is_bad.any():
            row, place = np.argwhere(is_bad.reshape(len(values), -1))[0]
            self._fail(name, f"it holds {values[row].flat[place]}, {why}", row)

    def _fail(self, name: str, problem: str, row: int) -> NoReturn:
        source, number = self._decisions.source, self._decisions.first_row + self._rows[row]
        raise InputError(f"{source}: the array {name!r}, row {number}: {problem}")
