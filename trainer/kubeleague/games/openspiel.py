"""OpenSpiel's turn-based games behind the batched interface."""

import itertools
import random
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyspiel
from gymnasium import spaces

from kubeleague.errors import InputError
from kubeleague.games.interface import ROOT, Events, Game, Indices, Kind, Seat, Tree, View
from kubeleague.games.openspiel_loading import TensorReader, load_openspiel

_CHANCE = int(pyspiel.PlayerId.CHANCE)
_TERMINAL = int(pyspiel.PlayerId.TERMINAL)
_Type = pyspiel.GameType


class OpenSpielGame(Game):
    def __init__(self, name: str, params: dict[str, Any], slots: int) -> None:
        self._game = load_openspiel(name, params)
        game_type = self._game.get_type()
        if game_type.dynamics != _Type.Dynamics.SEQUENTIAL:
            dynamics = game_type.dynamics.name.lower().replace("_", "-")
            raise InputError(f"spec.game.name: {name} is a {dynamics} game, not a turn-based one")
        self._reader = TensorReader(self._game)
        self._action_count = self._game.num_distinct_actions()
        self._has_chance_nodes = game_type.chance_mode != _Type.ChanceMode.DETERMINISTIC
        self._draws_its_own_chance = (
            game_type.chance_mode == _Type.ChanceMode.SAMPLED_STOCHASTIC
            and "rng_seed" in game_type.parameter_specification
        )
        self._rewards_in_play = game_type.reward_model == _Type.RewardModel.REWARDS

        self.seats = [Seat(f"player_{seat}") for seat in range(self._game.num_players())]
        observation = spaces.Box(-np.inf, np.inf, self._reader.shape, np.float32)
        self.kinds = [Kind(observation, spaces.Discrete(self._action_count))]
        self.competitive = game_type.utility != _Type.Utility.IDENTICAL

        self._states: list[Any] = [None] * slots
        self._dice = [random.Random(0) for _ in range(slots)]
        self._to_move = np.zeros(slots, np.int64)
        self._returns = np.zeros((slots, len(self.seats)))

    def reset(self, slots: Indices, seeds: Indices) -> None:
        self._returns[slots] = 0
        for slot, seed in zip(slots.tolist(), seeds.tolist(), strict=True):
            game = self._game
            if self._draws_its_own_chance:
                reseeded = game.get_parameters() | {"rng_seed": seed % 2**31}
                game = pyspiel.load_game(game.get_type().short_name, reseeded)
            if self._has_chance_nodes:
                self._dice[slot].seed(seed)
            self._states[slot] = game.new_initial_state()
            self._to_move[slot] = self._play_chance(slot)

    def movers(self, slots: Indices) -> Indices:
        to_move = self._to_move[slots]
        # Chance alone can end a match before anyone has moved.
        return np.extract(to_move != _TERMINAL, slots * len(self.seats) + to_move)

    def observe(self, kind: int, rows: Indices) -> View:
        slots, seats = np.divmod(rows, len(self.seats))
        states = [self._states[slot] for slot in slots.tolist()]
        fill, tensor = self._reader.fill, self._reader.tensor
        observations = np.empty((len(rows), tensor.size), np.float32)
        for observation, state, seat in zip(observations, states, seats.tolist(), strict=True):
            fill(state, seat)
            observation[:] = tensor

        legal = [state.legal_actions() for state in states]
        masks = np.zeros((len(rows), self._action_count), bool)
        owners = np.repeat(np.arange(len(rows)), list(map(len, legal)))
        masks[owners, np.fromiter(itertools.chain.from_iterable(legal), np.int64)] = True
        return View({ROOT: observations.reshape(-1, *self._reader.shape)}, {ROOT: masks})

    def step(self, slots: Indices, actions: Sequence[Tree]) -> Events:
        rows = self.movers(slots)
        moving, to_move = rows // len(self.seats), []
        for slot, action in zip(moving.tolist(), actions[0][ROOT][rows].tolist(), strict=True):
            state = self._states[slot]
            state.apply_action(action)
            player = state.current_player()
            to_move.append(self._play_chance(slot) if player == _CHANCE else player)
        self._to_move[moving] = to_move

        # Differences of returns also catch what is paid at a chance node.
        ended = self._to_move[slots] == _TERMINAL
        before = self._returns[slots]
        paid = slots if self._rewards_in_play else slots[ended]
        if len(paid):
            self._returns[paid] = [self._states[slot].returns() for slot in paid.tolist()]
        return Events(self._returns[slots] - before, ended)

    def openspiel_state(self, slot: int) -> Any:
        return self._states[slot]

    def _play_chance(self, slot: int) -> int:
        """Go on to the next decision or to the end, and say whose turn it is."""
        state = self._states[slot]
        while (player := state.current_player()) == _CHANCE:
            outcome, _ = pyspiel.sample_action(state.chance_outcomes(), self._dice[slot].random())
            state.apply_action(outcome)
        return int(player)
