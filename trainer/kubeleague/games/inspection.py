"""Checks what a user's game returns."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.gymnasium_spaces import describe_space, to_gymnasium
from kubeleague.games.interface import (
    ROOT,
    SLOTS_PER_SEARCHED_MATCH,
    Array,
    Events,
    Game,
    Indices,
    Params,
    Tree,
    View,
)
from kubeleague.games.mistakes import WarnOnce, at, mistake
from kubeleague.games.spaces import Space

# Checking a Box's bounds takes two passes over it, so a run checks one view in this many.
_VIEWS_BETWEEN_BOUNDS = 64
_FIRST_VIEWS_WITH_BOUNDS = 16
_NO_ROWS = np.zeros(0, np.int64)
_NOT_FINITE = "which is not finite"


class InspectedGame(Game):
    """A wrapper that validates a game's outputs. Its errors name the seat, the step and the value.

    With `warnings`, an observation outside a Box's bounds is only a warning, because many games
    have such values and a network can learn from them. Without `warnings`, it is an error.
    """

    def __init__(
        self, game: Game, slots: int, max_entities: int, warnings: WarnOnce | None = None
    ) -> None:
        for name in ("seats", "kinds"):
            if not getattr(game, name, None):
                raise InputError(f"spec.game.name: the game has no `{name}`")
        for seat in game.seats:
            if not 0 <= seat.kind < len(game.kinds):
                raise InputError(f"spec.game.name: `kinds` lacks the kind of {seat}")
        self._game, self._max_entities, self._warnings = game, max_entities, warnings
        self.seats, self.kinds, self.sides = game.seats, game.kinds, game.sides
        self.competitive, self.turn_based = game.competitive, game.turn_based
        self.most_slots, self.render_modes = game.most_slots, game.render_modes
        self.scripted_players = game.scripted_players
        self.hides_information, self.symmetries = game.hides_information, game.symmetries
        self._observation_spaces = [
            describe_space(kind.observation, max_entities) for kind in game.kinds
        ]
        self._action_spaces = [describe_space(kind.action) for kind in game.kinds]
        self._bounds = [
            {path: _bounds(leaf) for path, leaf in space.leaves.items()}
            for space in self._observation_spaces
        ]
        self._views = [0] * len(game.kinds)
        capacity = slots * SLOTS_PER_SEARCHED_MATCH if game.can_copy else slots
        self._seeds, self._steps = np.zeros((2, capacity), np.int64)
        self._movers = _NO_ROWS

    def reset(self, slots: Indices, seeds: Indices, params: Sequence[Params]) -> None:
        self._seeds[slots], self._steps[slots] = seeds, 0
        self._game.reset(slots, seeds, params)

    def reset_for_training(self, slots: Indices, seeds: Indices, params: Sequence[Params]) -> None:
        self._seeds[slots], self._steps[slots] = seeds, 0
        self._game.reset_for_training(slots, seeds, params)

    def movers(self, slots: Indices) -> Indices:
        rows = self._game.movers(slots)
        if not isinstance(rows, np.ndarray) or (len(rows) and rows.dtype.kind not in "iu"):
            raise InputError(f"spec.game: movers() must return an array of integers, not {rows!r}")
        # Counting the idle rows reveals movers that are repeated or belong to other slots.
        idle = np.zeros((len(self._steps), len(self.seats)), bool)
        idle[slots] = True
        in_range = rows.ndim == 1 and (not len(rows) or 0 <= rows.min() <= rows.max() < idle.size)
        if in_range and len(rows):
            idle.ravel()[rows] = False
        if not in_range or np.count_nonzero(idle) != len(slots) * len(self.seats) - len(rows):
            raise InputError(f"spec.game: movers({slots.tolist()}) gave the rows {rows.tolist()}")
        self._movers = rows
        return rows

    def observe(self, kind: int, rows: Indices) -> View:
        view = self._game.observe(kind, rows)
        if not isinstance(view, View) or not isinstance(view.observations, dict):
            expected = "a kubeleague.View of a dict of arrays by path"
            self._fail(rows[0], f"observe() must return {expected}, such as View({{'': array}})")
        self._views[kind] = count = self._views[kind] + 1
        is_sampled = count <= _FIRST_VIEWS_WITH_BOUNDS or count % _VIEWS_BETWEEN_BOUNDS == 0
        for path, leaf in self._observation_spaces[kind].leaves.items():
            what = at("the observation", path)
            values = self._check_shape(view.observations.get(path), rows, leaf.shape, what)
            if values.dtype.kind == "f" and not np.isfinite(values).all():
                raise self._invalid(rows, values, ~np.isfinite(values), what, _NOT_FINITE)
            if leaf.sizes or is_sampled or not self._warnings:
                self._inspect_bounds(kind, path, rows, values)
        for path, mask in view.masks.items():
            leaf_of_mask = self._action_spaces[kind].leaves.get(path)
            self._inspect_mask(rows, leaf_of_mask, mask, at("the mask", path))
        return view

    def step(self, slots: Indices, actions: Sequence[Tree]) -> Events:
        self._steps[slots] += 1
        self._movers = _NO_ROWS
        events = self._game.step(slots, actions)
        rows, seats = slots * len(self.seats), [len(self.seats)]
        if not isinstance(events, Events):
            returned = type(events).__name__
            self._fail(rows[0], f"step() must return kubeleague.Events, not {returned}")
        for name, values in (("rewards", events.rewards), *events.infos.items()):
            self._check_shape(values, rows, seats, f"the array {name!r}")
        for name, shape in (("ended", []), ("timed_out", []), ("left", seats), ("cut", seats)):
            if (flags := getattr(events, name)) is not None or name == "ended":
                self._check_flags(flags, rows, shape, f"the array {name!r}")
        if not np.isfinite(events.rewards).all():
            every_row, rewards = np.add.outer(rows, range(*seats)).ravel(), events.rewards.ravel()
            bad = ~np.isfinite(rewards)
            raise self._invalid(every_row, rewards, bad, "the reward", _NOT_FINITE)
        if events.timed_out is not None and (unended := events.timed_out > events.ended).any():
            self._fail(rows[unended][0], "`timed_out` is true, so `ended` must be true too")
        return events

    def copy(self, sources: Indices, targets: Indices, seeds: Indices) -> None:
        self._seeds[targets], self._steps[targets] = self._seeds[sources], self._steps[sources]
        self._game.copy(sources, targets, seeds)

    @property
    def can_copy(self) -> bool:
        return self._game.can_copy

    @cached_property
    def state_space(self) -> Any:  # type: ignore[override]  # finding it may start a match
        return self._game.state_space

    def state(self, slots: Indices) -> Tree:
        state, rows = self._game.state(slots), slots * len(self.seats)
        state = state if isinstance(state, dict) else {ROOT: state}
        for path, leaf in self._state_leaves.items():
            values = self._check_shape(state.get(path), rows, leaf.shape, at("the state", path))
            if (bad := ~np.isfinite(values)).any():
                raise self._invalid(rows, values, bad, at("the state", path), _NOT_FINITE)
        return state

    def openspiel_state(self, slot: int) -> Any:
        return self._game.openspiel_state(slot)

    def render(self, slot: int) -> str | Array | None:
        return self._game.render(slot)

    def close(self) -> None:
        self._game.close()

    @cached_property
    def _state_leaves(self) -> dict[str, Space]:
        return describe_space(self.state_space, self._max_entities).leaves

    def _inspect_bounds(self, kind: int, path: str, rows: Indices, values: Array) -> None:
        (low, high), space = self._bounds[kind][path], self._observation_spaces[kind]
        outside = (values < low) | (values > high)
        if outside.any():
            why = f"outside its space {to_gymnasium(space.leaves[path])}"
            error = self._invalid(rows, values, outside, at("the observation", path), why)
            if space.leaves[path].sizes or not self._warnings:
                raise error
            self._warnings.add("bounds", str(error))

    def _inspect_mask(self, rows: Indices, leaf: Space | None, mask: Array, what: str) -> None:
        if leaf is None or not leaf.sizes:
            self._fail(rows[0], f"{what} belongs to no discrete action")
        mask = self._check_flags(mask, rows, [sum(leaf.sizes)], what)
        starts = np.cumsum([0, *leaf.sizes[:-1]]) if leaf.shape else [0]
        has_choice = np.logical_or.reduceat(mask, starts, axis=1)
        if has_choice.all():
            return
        # Only movers need a legal action. Other seats are observed just for a timeout.
        empty = ~has_choice.all(1) & np.isin(rows, self._movers)
        if empty.any():
            shown = np.array2string(mask[empty][0].astype(int), threshold=20)
            remedy = "a seat that must wait or pass needs an action for that"
            self._fail(rows[empty][0], f"{what} leaves no legal action: {shown}; {remedy}")

    def _check_shape(self, values: Any, rows: Indices, shape: list[int], what: str) -> Array:
        if not isinstance(values, np.ndarray):
            self._fail(rows[0], f"{what} should be an array, not {type(values).__name__}")
        if values.shape != (len(rows), *shape):
            self._fail(rows[0], f"{what} has the shape {values.shape}, not {(len(rows), *shape)}")
        if values.dtype.kind not in "biuf":
            self._fail(rows[0], f"{what} should hold numbers, not {values.dtype}")
        return values

    def _check_flags(self, values: Any, rows: Indices, shape: list[int], what: str) -> Array:
        flags = self._check_shape(values, rows, shape, what)
        if flags.dtype != bool:
            self._fail(rows[0], f"{what} should hold booleans, not {flags.dtype}")
        return flags

    def _invalid(self, rows: Indices, values: Array, bad: Array, what: str, why: str) -> InputError:
        row, *place = np.argwhere(bad)[0].tolist()
        where = f" at {place}" if place else ""
        return self._mistake(rows[row], f"{what} holds {values[row, *place]}{where}, {why}")

    def _fail(self, row: int, problem: str) -> NoReturn:
        raise self._mistake(row, problem)

    def _mistake(self, row: int, problem: str) -> InputError:
        slot, seat = divmod(row, len(self.seats))
        return mistake(self.seats[seat].name, self._steps[slot], self._seeds[slot], problem)


def _bounds(leaf: Space) -> tuple[Array, Array]:
    if leaf.type == "box":
        low, high = leaf.bounds()
        return low.reshape(leaf.shape), high.reshape(leaf.shape)
    starts = np.reshape(leaf.starts, leaf.shape)
    return starts, starts + np.reshape(leaf.sizes, leaf.shape) - 1
