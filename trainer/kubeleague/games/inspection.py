"""A game under inspection: slower, but it names any value that breaks the interface."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.gymnasium_spaces import describe_space
from kubeleague.games.interface import Array, Events, Game, Indices, Params, Tree, View
from kubeleague.games.mistakes import at, mistake
from kubeleague.games.spaces import Space


class InspectedGame(Game):
    def __init__(self, game: Game, slots: int) -> None:
        self._game = game
        self.seats, self.kinds = game.seats, game.kinds
        self.scripted_players = game.scripted_players
        self.infos_seen: set[str] = set()
        self._seen = [describe_space(kind.observation) for kind in game.kinds]
        self._done = [describe_space(kind.action) for kind in game.kinds]
        self._seeds, self._steps = np.zeros(slots, np.int64), np.zeros(slots, np.int64)
        self._movers = np.zeros(0, np.int64)

    def reset(self, slots: Indices, seeds: Indices, params: Sequence[Params]) -> None:
        self._seeds[slots], self._steps[slots] = seeds, 0
        self._game.reset(slots, seeds, params)

    def movers(self, slots: Indices) -> Indices:
        self._movers = rows = self._game.movers(slots)
        if len(set(rows.tolist())) < len(rows) or not np.isin(rows // len(self.seats), slots).all():
            raise InputError(f"spec.game: movers({slots.tolist()}) gave the rows {rows.tolist()}")
        return rows

    def observe(self, kind: int, rows: Indices) -> View:
        view = self._game.observe(kind, rows)
        originals = self._seen[kind].flatten(self.kinds[kind].observation)
        for path, leaf in self._seen[kind].leaves.items():
            what = at("the observation", path)
            values = self._shaped(view.observations.get(path), rows, leaf.shape, what)
            self._refuse(rows, values, ~np.isfinite(values), what, "which is not finite")
            low, high = _bounds(leaf)
            outside = (values < low) | (values > high)
            self._refuse(rows, values, outside, what, f"outside its space {originals[path]}")
        for path, mask in view.masks.items():
            self._inspect_mask(rows, self._done[kind].leaves.get(path), mask, at("the mask", path))
        return view

    def step(self, slots: Indices, actions: Sequence[Tree]) -> Events:
        self._steps[slots] += 1
        events = self._game.step(slots, actions)
        rows = slots[:, None] * len(self.seats) + np.arange(len(self.seats))
        seats = [len(self.seats)]
        for name, values in {"rewards": events.rewards, **events.infos}.items():
            self._shaped(values, rows[:, 0], seats, f"the array {name!r}")
        for name, shape in {"ended": [], "timed_out": [], "left": seats, "cut": seats}.items():
            if (flags := getattr(events, name)) is not None:
                self._flags(flags, rows[:, 0], shape, f"the array {name!r}")
        rewards = np.ravel(events.rewards)
        self._refuse(
            rows.ravel(), rewards, ~np.isfinite(rewards), "the reward", "which is not finite"
        )
        self.infos_seen |= {key for key, v in events.infos.items() if not np.isnan(v).all()}
        return events

    def openspiel_state(self, slot: int) -> Any:
        return self._game.openspiel_state(slot)

    def _inspect_mask(self, rows: Indices, leaf: Space | None, mask: Array, what: str) -> None:
        if leaf is None or not leaf.sizes:
            self._fail(rows[0], f"{what} belongs to no discrete action")
        mask = self._flags(mask, rows, [sum(leaf.sizes)], what)
        starts = np.cumsum([0, *leaf.sizes[:-1]])
        # A seat that is only being looked at, as time runs out, need have no move.
        empty = ~np.logical_or.reduceat(mask, starts, axis=1).all(1) & np.isin(rows, self._movers)
        if empty.any():
            shown = np.array2string(mask[empty][0].astype(int), threshold=20)
            self._fail(rows[empty][0], f"{what} leaves no legal action: {shown}")

    def _shaped(self, values: Any, rows: Indices, shape: list[int], what: str) -> Array:
        if not isinstance(values, np.ndarray):
            self._fail(rows[0], f"{what} should be an array, not {type(values).__name__}")
        if values.shape != (len(rows), *shape):
            self._fail(rows[0], f"{what} has the shape {values.shape}, not {(len(rows), *shape)}")
        return values

    def _flags(self, values: Any, rows: Indices, shape: list[int], what: str) -> Array:
        flags = self._shaped(values, rows, shape, what)
        if flags.dtype != bool:
            self._fail(rows[0], f"{what} should hold booleans, not {flags.dtype}")
        return flags

    def _refuse(self, rows: Indices, values: Array, bad: Array, what: str, why: str) -> None:
        if bad.any():
            row, *place = np.argwhere(bad)[0].tolist()
            where = f" at {place}" if place else ""
            self._fail(rows[row], f"{what} holds {values[row, *place]}{where}, {why}")

    def _fail(self, row: int, problem: str) -> NoReturn:
        slot, seat = divmod(row, len(self.seats))
        raise mistake(self.seats[seat].name, self._steps[slot], self._seeds[slot], problem)


def _bounds(leaf: Space) -> tuple[Array, Array]:
    if leaf.type == "box":
        low, high = leaf.bounds()
        return low.reshape(leaf.shape), high.reshape(leaf.shape)
    starts = np.reshape(leaf.starts, leaf.shape)
    return starts, starts + np.reshape(leaf.sizes, leaf.shape) - 1
