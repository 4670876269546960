"""The adapter for Pgx's games, which JAX compiles. Importing this module imports JAX."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jax
import numpy as np
import pgx
from gymnasium import spaces

from kubeleague.errors import InputError, ParamError, suggest
from kubeleague.games.interface import ROOT, Events, Game, Indices, Kind, Params, Seat, Tree, View

# JAX compiles a function anew for each shape, which takes seconds for chess. So matches are always
# advanced in blocks of this size, and the last block is padded.
_BLOCK = 64
_WITH_HIDDEN_INFORMATION = {"bridge_bidding", "kuhn_poker", "leduc_holdem", "sparrow_mahjong"}

# JAX warns of every fork. Ray forks only to start another program, which never touches JAX's state.
warnings.filterwarnings("ignore", r"os\.fork\(\) was called", RuntimeWarning)


def load_pgx(name: str) -> Any:
    if name not in pgx.available_envs():
        hint = suggest(name, pgx.available_envs())
        raise InputError(f"spec.game.name: Pgx has no game {name!r}; {hint}")
    return pgx.make(name)


class PgxGame(Game):
    """A batched `Game` that keeps the states of a `pgx.Env` in JAX arrays, on the CPU.

    Pgx draws the order of its players for each match. Here the seats are always in the order of
    play, so that swapping seats swaps the first move.
    """

    turn_based = True

    def __init__(self, env: Any, slots: int) -> None:
        self.hides_information = env.id in _WITH_HIDDEN_INFORMATION
        example = jax.eval_shape(env.init, jax.random.PRNGKey(0))
        self.seats = [Seat(f"player_{seat}") for seat in range(env.num_players)]
        self.kinds = [
            Kind(_box(example.observation), spaces.Discrete(len(example.legal_action_mask)))
        ]
        blank = jax.tree.map(lambda leaf: np.zeros((slots, *leaf.shape), leaf.dtype), example)
        self._states = jax.device_put(blank, jax.devices("cpu")[0])
        self._seeds = np.zeros(slots, np.uint32)
        self._players = np.zeros((slots, len(self.seats)), np.int64)
        """Pgx's number for the player in each seat."""

        self._seat_of = np.zeros_like(self._players)
        self._init, self._step, self._copy = (
            jax.jit(partial(_update_slots, partial(update, env)), donate_argnums=0)
            for update in (_init_one, _step_one, _copy_one)
        )
        self._observe_as = jax.jit(jax.vmap(env.observe))
        # Compiling happens now, so that it is not taken for a hung step.
        for update in (self._init, self._step):
            self._run(update, np.zeros(0, np.int64), 0)

    def reset(self, slots: Indices, seeds: Indices, params: Sequence[Params]) -> None:
        if any(params):
            problem = ": a Pgx game is compiled once, so its matches cannot have parameters"
            raise ParamError("spec.game.drawnParams", problem)
        self._seeds[slots] = seeds
        self._run(self._init, slots, 0)
        order = np.tile(turns := np.arange(len(self.seats)), (len(slots), 1))
        if hasattr(self._states, "_shuffled_players"):
            order = self._read("_shuffled_players", slots)
        first = (order == self._read("current_player", slots)[:, None]).argmax(1, keepdims=True)
        self._players[slots] = np.take_along_axis(order, (first + turns) % len(turns), 1)
        self._seat_of[slots] = self._players[slots].argsort(1)

    def movers(self, slots: Indices) -> Indices:
        seats = self._seat_of[slots, self._read("current_player", slots)]
        return np.asarray(slots * len(self.seats) + seats)

    def observe(self, kind: int, rows: Indices) -> View:
        slots = rows // len(self.seats)
        observations = self._read("observation", slots)
        # A state holds only the mover's observation. Others are needed after a time limit.
        for index in np.flatnonzero(self.movers(slots) != rows):
            observations[index] = self._observe_waiting_seat(rows[index])
        if observations.dtype == bool:
            observations = observations.view(np.uint8)
        return View({ROOT: observations}, {ROOT: self._read("legal_action_mask", slots)})

    def step(self, slots: Indices, actions: Sequence[Tree]) -> Events:
        self._run(self._step, slots, actions[0][ROOT][self.movers(slots)])
        rewards = np.asarray(self._states.rewards)[slots[:, None], self._players[slots]]
        terminated, truncated = self._read("terminated", slots), self._read("truncated", slots)
        return Events(rewards, ended=terminated | truncated, timed_out=truncated & ~terminated)

    def copy(self, sources: Indices, targets: Indices, seeds: Indices) -> None:
        self._seeds[targets] = seeds
        for by_slot in (self._players, self._seat_of):
            by_slot[targets] = by_slot[sources]
        self._run(self._copy, targets, 0, sources)

    def _read(self, field: str, slots: Indices) -> Any:
        return np.asarray(getattr(self._states, field)).take(slots, axis=0)

    def _run(
        self,
        update: Callable[..., Any],
        slots: Indices,
        actions: Indices | int,
        sources: Indices | None = None,
    ) -> None:
        """Replaces the states of `slots` with the updated states of `sources`, or their own."""
        capacity = len(self._seeds)
        # The padding names a slot that does not exist, and JAX drops what is written to it.
        padded = np.zeros((3, capacity + _BLOCK), np.int32)
        padded[0], used = capacity, padded[:, : len(slots)]
        used[0], used[1], used[2] = slots, slots if sources is None else sources, actions
        self._states = update(self._states, self._seeds, padded, len(slots))

    def _observe_waiting_seat(self, row: int) -> Any:
        slot, seat = divmod(row, len(self.seats))
        state = jax.tree.map(lambda leaf: np.asarray(leaf)[[slot]], self._states)
        player = self._players[[slot], seat]
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            return self._observe_as(state, player.astype(np.int32))[0]


def _box(observation: Any) -> spaces.Box:
    if observation.dtype == bool:
        return spaces.Box(0, 1, observation.shape, np.uint8)
    return spaces.Box(-np.inf, np.inf, observation.shape, observation.dtype)


def _init_one(env: Any, state: Any, seed: Any, action: Any) -> Any:
    return env.init(jax.random.PRNGKey(seed))


def _step_one(env: Any, state: Any, seed: Any, action: Any) -> Any:
    # Folding in a small number would repeat a key that `init` gets by splitting the same seed.
    key = jax.random.fold_in(jax.random.PRNGKey(seed), 2**30 + state._step_count)
    return env.step(state, action, key)


def _copy_one(env: Any, state: Any, seed: Any, action: Any) -> Any:
    return state


def _update_slots(
    update: Callable[..., Any], states: Any, seeds: Any, requests: Any, count: Any
) -> Any:
    """Applies `update` for the first `count` columns of `requests`, one block at a time."""
    size = min(_BLOCK, len(seeds))

    def update_block(block: Any, states: Any) -> Any:
        slots, sources, actions = jax.lax.dynamic_slice_in_dim(requests, block * size, size, 1)
        before = jax.tree.map(lambda leaf: leaf[sources], states)
        after = jax.vmap(update)(before, seeds[slots], actions)
        return jax.tree.map(lambda leaf, new: leaf.at[slots].set(new, mode="drop"), states, after)

    return jax.lax.fori_loop(0, (count + size - 1) // size, update_block, states)
