"""Builds the game that a manifest names."""

from collections.abc import Callable
from typing import Any

from kubeleague.errors import InputError, suggest
from kubeleague.games.connect_four import ConnectFour
from kubeleague.games.interface import Game
from kubeleague.games.openspiel import OpenSpielGame
from kubeleague.games.openspiel_loading import openspiel_names
from kubeleague.spec.game import GameSpec

OPENSPIEL = "openspiel:"

_BUILT_IN: dict[str, Callable[[int], Game]] = {"connect-four": ConnectFour}


def build_game(spec: GameSpec, slots: int) -> Game:
    if spec.name in _BUILT_IN:
        _refuse_params(spec.name, spec.params)
        return _BUILT_IN[spec.name](slots)
    # OpenSpiel's own notation, as in `kuhn_poker(players=3)`, is welcome too.
    bare_name = spec.name.partition("(")[0]
    known = [*_BUILT_IN, *(OPENSPIEL + name for name in openspiel_names())]
    if bare_name.startswith(OPENSPIEL) and bare_name in known:
        return OpenSpielGame(spec.name.removeprefix(OPENSPIEL), spec.params, slots)
    meant = OPENSPIEL + bare_name if OPENSPIEL + bare_name in known else bare_name
    raise InputError(f"spec.game.name: unknown game {spec.name!r}; {suggest(meant, known)}")


def _refuse_params(game: str, params: dict[str, Any]) -> None:
    for name in params:
        raise InputError(f"spec.game.params.{name}: {game} takes no parameters")
