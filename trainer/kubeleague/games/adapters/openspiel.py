"""The adapter for OpenSpiel's games."""

import functools
import json
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyspiel
from gymnasium import spaces

from kubeleague.errors import InputError, ParamError
from kubeleague.games.adapters.openspiel_loading import TensorReader
from kubeleague.games.interface import ROOT, Events, Game, Indices, Kind, Params, Seat, Tree, View

_CHANCE = int(pyspiel.PlayerId.CHANCE)
_SIMULTANEOUS = int(pyspiel.PlayerId.SIMULTANEOUS)
_TERMINAL = int(pyspiel.PlayerId.TERMINAL)
_Type = pyspiel.GameType

_MAX_NAMED_ACTIONS = 64
_CACHED_VARIANTS, _CACHED_MASKS = 64, 512


class OpenSpielGame(Game):
    """A batched `Game` that keeps one OpenSpiel state in each slot, and plays its chance nodes."""

    def __init__(self, game: Any, with_params: Callable[[Params], Any], slots: int) -> None:
        """`with_params` loads the game's variant for drawn parameters."""
        game_type = game.get_type()
        if game_type.dynamics == _Type.Dynamics.MEAN_FIELD:
            raise InputError(
                f"spec.game.name: {game_type.short_name} is a mean-field game, which has a "
                "population in place of players"
            )
        self._game, self._reader = game, TensorReader(game)
        self._with_params = with_params
        self._variant = functools.lru_cache(_CACHED_VARIANTS)(self._load_variant)
        self._action_count = game.num_distinct_actions()
        self._mask_of = functools.lru_cache(_CACHED_MASKS)(self._make_mask)
        self._has_chance_nodes = game_type.chance_mode != _Type.ChanceMode.DETERMINISTIC
        self._samples_chance = game_type.chance_mode == _Type.ChanceMode.SAMPLED_STOCHASTIC
        self._has_internal_rng = (
            self._samples_chance and "rng_seed" in game_type.parameter_specification
        )
        self._has_step_rewards = game_type.reward_model == _Type.RewardModel.REWARDS

        self.seats = [Seat(f"player_{seat}") for seat in range(game.num_players())]
        observation = spaces.Box(-np.inf, np.inf, self._reader.shape, np.float32)
        self.kinds = [Kind(observation, spaces.Discrete(self._action_count), _action_names(game))]
        self.competitive = game_type.utility != _Type.Utility.IDENTICAL
        self.hides_information = game_type.information != _Type.Information.PERFECT_INFORMATION
        self.turn_based = game_type.dynamics == _Type.Dynamics.SEQUENTIAL

        self._states: list[Any] = [None] * slots
        self._readers = [self._reader] * slots
        self._random_for: dict[int, random.Random] = defaultdict(random.Random)
        self._to_move = np.zeros(slots, np.int64)
        self._returns = np.zeros((slots, len(self.seats)))

    def reset(self, slots: Indices, seeds: Indices, params: Sequence[Params]) -> None:
        self._returns[slots] = 0
        for slot, seed, drawn in zip(slots.tolist(), seeds.tolist(), params, strict=True):
            game = self._game
            if drawn:
                game, self._readers[slot] = self._variant(json.dumps(drawn))
            if self._has_internal_rng:
                reseeded = game.get_parameters() | {"rng_seed": seed % 2**31}
                game = pyspiel.load_game(game.get_type().short_name, reseeded)
            if self._has_chance_nodes:
                self._random_for[slot].seed(seed)
            self._states[slot] = game.new_initial_state()
            self._to_move[slot] = self._play_chance(slot)

    def movers(self, slots: Indices) -> Indices:
        seats, to_move = len(self.seats), self._to_move[slots]
        # Chance alone can end a match before anyone has moved.
        rows = np.extract(to_move >= 0, slots * seats + to_move)
        together = [
            slot * seats + seat
            for slot in slots[to_move == _SIMULTANEOUS].tolist()
            for seat in range(seats)
            if self._states[slot].legal_actions(seat)
        ]
        return np.append(rows, together) if together else rows

    def observe(self, kind: int, rows: Indices) -> View:
        slots, seats = np.divmod(rows, len(self.seats))
        are_to_move, tensors, masks = self._to_move[slots] == seats, [], []
        states, readers, mask_of = self._states, self._readers, self._mask_of
        requests = zip(slots.tolist(), seats.tolist(), are_to_move.tolist(), strict=True)
        for slot, seat, is_to_move in requests:
            state, reader = states[slot], readers[slot]
            reader.fill(state, seat)
            # Joining bytes is several times faster than assigning rows, and legal_actions() is ten
            # times faster without a seat.
            tensors.append(reader.tensor.tobytes())
            actions = state.legal_actions() if is_to_move else state.legal_actions(seat)
            masks.append(mask_of(*actions))
        observations = np.frombuffer(bytearray().join(tensors), self._reader.tensor.dtype)
        legal = np.frombuffer(bytearray().join(masks), bool).reshape(-1, self._action_count)
        return View({ROOT: observations.reshape(-1, *self._reader.shape)}, {ROOT: legal})

    def step(self, slots: Indices, actions: Sequence[Tree]) -> Events:
        moving = slots[self._to_move[slots] != _TERMINAL]
        chosen, movers = actions[0][ROOT].reshape(-1, len(self.seats)), self._to_move[moving]
        moves, to_move = chosen[moving, movers.clip(min=0)].tolist(), []
        for slot, mover, move in zip(moving.tolist(), movers.tolist(), moves, strict=True):
            state = self._states[slot]
            if mover == _SIMULTANEOUS:
                # A seat with no legal action passes with 0.
                by_seat = enumerate(chosen[slot].tolist())
                state.apply_actions([a if state.legal_actions(s) else 0 for s, a in by_seat])
            else:
                state.apply_action(move)
            player = state.current_player()
            to_move.append(self._play_chance(slot) if player == _CHANCE else player)
        self._to_move[moving] = to_move

        # Differences of returns also include the rewards of chance nodes.
        ended = self._to_move[slots] == _TERMINAL
        before = self._returns[slots]
        rewarded = slots if self._has_step_rewards else slots[ended]
        if len(rewarded):
            self._returns[rewarded] = [self._states[slot].returns() for slot in rewarded.tolist()]
        return Events(self._returns[slots] - before, ended)

    def copy(self, sources: Indices, targets: Indices, seeds: Indices) -> None:
        self._to_move[targets] = self._to_move[sources]
        self._returns[targets] = self._returns[sources]
        states, readers = self._states, self._readers
        for source, target, seed in np.stack([sources, targets, seeds], 1).tolist():
            states[target], readers[target] = states[source].clone(), readers[source]
            if self._has_chance_nodes:
                self._random_for[target].seed(seed)

    @property
    def can_copy(self) -> bool:
        """A game that samples its own chance gives a clone the same future."""
        return not self._samples_chance

    def set_state(self, slot: int, state: Any) -> None:
        """Continues a match from a state of the caller's, which `step` then changes."""
        self._states[slot], self._to_move[slot] = state, state.current_player()
        self._returns[slot] = state.returns()

    def openspiel_state(self, slot: int) -> Any:
        return self._states[slot]

    def render(self, slot: int) -> str:
        return str(self._states[slot]).rstrip()

    def _make_mask(self, *actions: int) -> bytearray:
        if (highest := max(actions, default=0)) >= self._action_count:
            problem = f"offers the action {highest}, but declares only {self._action_count}"
            raise InputError(f"spec.game.name: {self._game.get_type().short_name} {problem}")
        mask = bytearray(self._action_count)
        for action in actions:
            mask[action] = True
        return mask

    def _load_variant(self, drawn: str) -> tuple[Any, TensorReader]:
        game = self._with_params(json.loads(drawn))
        reader = TensorReader(game)
        sizes = game.num_players(), game.num_distinct_actions(), reader.shape
        if sizes != (len(self.seats), self._action_count, self._reader.shape):
            raise ParamError(
                "spec.game.drawnParams", f": {drawn} changes the game's seats or spaces"
            )
        return game, reader

    def _play_chance(self, slot: int) -> int:
        """Play chance nodes until a decision or the end, and return the current player."""
        state = self._states[slot]
        while (player := state.current_player()) == _CHANCE:
            draw = self._random_for[slot].random()
            outcome, _ = pyspiel.sample_action(state.chance_outcomes(), draw)
            state.apply_action(outcome)
        return int(player)


def _action_names(game: Any) -> dict[str, list[str]]:
    """The game's action names, if it has few actions and can name them without a state."""
    if game.num_distinct_actions() > _MAX_NAMED_ACTIONS:
        return {}
    try:
        names = [game.action_to_string(0, action) for action in range(game.num_distinct_actions())]
    except pyspiel.SpielError:
        return {}
    return {} if names[0].startswith("Action(id=") else {ROOT: names}
