"""Loads an OpenSpiel game with a manifest's params, and finds the tensor that its seats see."""

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.observation import INFO_STATE_OBS_TYPE, make_observation

from kubeleague.errors import InputError, ParamError, suggest
from kubeleague.games.interface import Array

OPENSPIEL = "openspiel:"

_TYPE_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def openspiel_names(requested: str) -> list[str]:
    # The games that are written in Python are slow to import.
    if requested not in pyspiel.registered_names():
        importlib.import_module("open_spiel.python.games")
    return list(pyspiel.registered_names())


def load_openspiel(reference: str, params: dict[str, Any]) -> Any:
    """Load a game. The name may include parameters, as in `openspiel:kuhn_poker(players=3)`."""
    name = reference.removeprefix(OPENSPIEL)
    try:
        parameters = pyspiel.game_parameters_from_string(name)
        short_name = parameters.pop("name")
        openspiel_names(short_name)
        (game_type,) = (t for t in pyspiel.registered_games() if t.short_name == short_name)
        defaults = game_type.parameter_specification
        for key, value in (parameters | params).items():
            parameters[key] = _as_parameter(key, value, defaults)
        return pyspiel.load_game(short_name, parameters)
    except (pyspiel.SpielError, IndexError) as error:
        raise InputError(f"spec.game: OpenSpiel cannot load {name!r}: {error}") from None


def _as_parameter(key: str, value: Any, defaults: dict[str, Any]) -> Any:
    if key not in defaults:
        hint = suggest(key, defaults) if defaults else "this game takes none"
        raise ParamError("spec.game.params", f".{key}: unknown parameter; {hint}")
    expected = type(defaults[key])
    if expected is float and type(value) is int:  # A manifest's 1.0 arrives as 1.
        return float(value)
    if expected is dict and isinstance(value, str):  # The parameter is a nested game.
        return pyspiel.game_parameters_from_string(value)
    if type(value) is not expected:
        type_name = _TYPE_WORDS.get(expected, "a game's name")
        raise ParamError("spec.game.params", f".{key}: should be {type_name}; got {value!r}")
    return value


class TensorReader:
    """Reads the tensor that a seat sees in an OpenSpiel state.

    It prefers the information state if the game hides information, and otherwise the observation.
    """

    def __init__(self, game: Any) -> None:
        kind = game.get_type()
        hidden = kind.information != pyspiel.GameType.Information.PERFECT_INFORMATION
        has_observation = kind.provides_observation_tensor
        use_info_state = kind.provides_information_state_tensor and (hidden or not has_observation)
        if not use_info_state and not has_observation:
            raise InputError(f"spec.game.name: {kind.short_name} has no tensors to learn from")
        try:
            observer = make_observation(game, INFO_STATE_OBS_TYPE if use_info_state else None)
        except pyspiel.SpielError as error:
            raise InputError(f"spec.game.name: {kind.short_name} has no tensors: {error}") from None
        if observer is None or observer.tensor is None:
            raise InputError(f"spec.game.name: {kind.short_name} has no tensors to learn from")
        parts = list(observer.dict.values())
        self.shape: tuple[int, ...] = parts[0].shape if len(parts) == 1 else observer.tensor.shape
        self.tensor: Array = observer.tensor
        self._observer = observer
        in_python = hasattr(game, "make_py_observer")
        self.fill: Callable[[Any, int], None] = self._gather if in_python else observer.set_from

    def _gather(self, state: Any, seat: int) -> None:
        """Rebuild the tensor, since a Python game may replace its parts instead of filling them."""
        self._observer.set_from(state, seat)
        self.tensor[...] = np.concatenate([*self._observer.dict.values()], axis=None)

    def read(self, state: Any, seat: int) -> Array:
        self.fill(state, seat)
        return np.array(self.tensor).reshape(self.shape)
