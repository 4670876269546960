"""A game under inspection: slower, but it names any value that breaks the interface."""

from collections.abc import Sequence
from typing import Any, NoReturn

import gymnasium
import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.interface import Array, Events, Game, Indices, Params, Tree, View
from kubeleague.games.mistakes import at, mistake
from kubeleague.games.spaces import Space, describe_space


class InspectedGame(Game):
    def __init__(self, game: Game, slots: int) -> None:
        self._game = game
        self.seats, self.kinds = game.seats, game.kinds
        self.scripted_players = game.scripted_players
        self.infos_seen: set[str] = set()
        self._seen = [describe_space(kind.observation, with_bounds=False) for kind in game.kinds]
        self._done = [describe_space(kind.action, with_bounds=False) for kind in game.kinds]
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
            low, high = _bounds(originals[path], leaf)
            outside = (values < low) | (values > high)
            self._refuse(rows, values, outside, what, f"outside its space {originals[path]}")
        for path, mask in view.masks.items():
            self._inspect_mask(rows, self._done[kind].leaves.get(path), mask, at("the mask", path))
        return view

    def step(self, slots: Indices, actions: Sequence[Tree]) -> Events:
        self._steps[slots] += 1
        events = self._game.step(slots, actions)
        rows = slots[:, None] * len(self.seats) + np.arange(len(self.seats))
        by_seat = {"left": events.left, "cut": events.cut, "rewards": events.rewards}
        for name, values in (by_seat | dict(events.infos)).items():
            if values is not None:
                self._shaped(values, rows[:, 0], [len(self.seats)], f"the array {name!r}")
        for name, flags in {"ended": events.ended, "timed_out": events.timed_out}.items():
            if flags is not None:
                self._shaped(flags, rows[:, 0], [], f"the array {name!r}")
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
        mask = self._shaped(mask, rows, [sum(leaf.sizes)], what)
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

    def _refuse(self, rows: Indices, values: Array, bad: Array, what: str, why: str) -> None:
        if bad.any():
            row, *place = np.argwhere(bad)[0].tolist()
            where = f" at {place}" if place else ""
            self._fail(rows[row], f"{what} holds {values[row, *place]}{where}, {why}")

    def _fail(self, row: int, problem: str) -> NoReturn:
        slot, seat = divmod(row, len(self.seats))
        raise mistake(self.seats[seat].name, self._steps[slot], self._seeds[slot], problem)


def _bounds(original: gymnasium.Space[Any], leaf: Space) -> tuple[Array, Array]:
    if isinstance(original, gymnasium.spaces.Box):
        return original.low, original.high
    starts = np.reshape(leaf.starts, leaf.shape)
    return starts, starts + np.reshape(leaf.sizes, leaf.shape) - 1
