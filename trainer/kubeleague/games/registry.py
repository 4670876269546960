"""Builds the game that a manifest names."""

import inspect
import os
import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, cast

import pyspiel

from kubeleague.errors import InputError, needing_extra, suggest
from kubeleague.games.adapters.batch import EnvironmentBatch
from kubeleague.games.adapters.libraries import gymnasium_factory, pettingzoo_factory
from kubeleague.games.adapters.openspiel import OpenSpielGame
from kubeleague.games.adapters.openspiel_loading import OPENSPIEL, load_openspiel, openspiel_names
from kubeleague.games.builtin.connect_four import ConnectFour
from kubeleague.games.builtin.duel import Duel
from kubeleague.games.builtin.partner_choice import PartnerChoice
from kubeleague.games.drawn_params import draw_params
from kubeleague.games.inspection import InspectedGame
from kubeleague.games.interface import SLOTS_PER_SEARCHED_MATCH, Game, Params
from kubeleague.games.mistakes import WarnOnce
from kubeleague.games.user_code import Trust, as_input_error, check_params, unknown_params
from kubeleague.spec.loading.validation import validate
from kubeleague.spec.sections.game import GameSpec
from kubeleague.spec.sections.scripts import (
    ENVPOOL,
    GYMNASIUM,
    PETTINGZOO,
    PGX,
    PYTHON,
    PYTHON_REFERENCE,
)

BUILT_IN: dict[str, Callable[..., Game]] = {
    "connect-four": ConnectFour,
    "duel": Duel,
    "partner-choice": PartnerChoice,
}
# RLlib passes an environment its settings as one dict.
_CONFIGS = {"config", "env_config"}
_NAME_FORMS = (
    *(f"{PGX}NAME", f"{PETTINGZOO}ID_OR_MODULE", f"{GYMNASIUM}ID", f"{ENVPOOL}ID"),
    f"{PYTHON}MODULE:FACTORY",
)


def make_game(name: str, slots: int = 1, params: Params | None = None) -> Game:
    """Build any game that a manifest can name, with room for `slots` matches at once.

    `params` are those of `game.params`. Close the game when you have finished with it.
    """
    if slots < 1:
        raise InputError(f"slots: it must be at least 1, but is {slots}")
    spec = validate(GameSpec, {"name": name, "params": dict(params or {})}, ["game"])
    return build_game(spec, slots, Trust(frozenset([name])))


def build_game(
    spec: GameSpec,
    slots: int,
    trust: Trust,
    first_instance: int = 0,
    replay_folder: str | None = None,
    warn: Callable[[str], None] | None = None,
) -> Game:
    """Build the game with `slots` slots. A user's game is wrapped in `InspectedGame`.

    Instances are numbered from `first_instance`, so that each can choose its own port, for example.
    `replay_folder` is for a game that writes its own replays. `warn` receives the game's warnings.
    A game that can copy its matches gets as many slots again, in which search plays the copies.
    """
    warnings = WarnOnce(warn)
    game = _build(spec, slots, trust, first_instance, replay_folder, warnings)
    if spec.name in BUILT_IN or spec.name.startswith((OPENSPIEL, PGX)):
        return game
    with as_input_error("spec.game"):
        return InspectedGame(game, slots, spec.max_entities, warnings)


def _build(
    spec: GameSpec,
    slots: int,
    trust: Trust,
    first_instance: int,
    replay_folder: str | None,
    warnings: WarnOnce,
) -> Game:
    factory = _factory(spec, trust)
    parameters = inspect.signature(factory).parameters
    if len(parameters) == 1 and (name := next(iter(parameters))) in _CONFIGS - spec.params.keys():
        factory = partial(_with_config, factory, name)
    check_params(factory, spec.params, "spec.game.params")
    # A parameter with a default is left alone: its `slots` may mean an inventory's, for example.
    unset = {name for name, p in parameters.items() if p.default is p.empty or p.default is None}
    if replay_folder and "replay_folder" in unset - spec.params.keys():
        Path(replay_folder).mkdir(parents=True, exist_ok=True)

    def make(slot: int, drawn: Params, slots: int = slots) -> Any:
        extras = {"slots": slots, "instance": first_instance + slot, "replay_folder": replay_folder}
        return factory(**{k: extras[k] for k in unset & extras.keys()} | spec.params | dict(drawn))

    first_params = draw_params(spec.drawn_params, seed=0)
    unknown = unknown_params(factory, first_params)
    with_copies = SLOTS_PER_SEARCHED_MATCH * slots
    with as_input_error("spec.game"):
        known_params = {key: value for key, value in first_params.items() if key not in unknown}
        first = make(0, known_params)
        if isinstance(first, Game):  # A batched game gets drawn parameters in `reset`.
            if first.can_copy:
                first.close()
                first = make(0, known_params, with_copies)
            return cast(Game, first)
        check_params(factory, first_params, "spec.game.drawnParams")
        if isinstance(first, pyspiel.Game):
            return OpenSpielGame(first, partial(make, 0), with_copies)
        if "pgx" in sys.modules and isinstance(first, sys.modules["pgx"].Env):
            from kubeleague.games.adapters.pgx import PgxGame

            return PgxGame(first, with_copies)
        capacity = with_copies if spec.perfect_information else slots
        return EnvironmentBatch(first, make, first_params, spec, capacity, warnings)


def takes_param(spec: GameSpec, name: str, trust: Trust) -> bool:
    return not unknown_params(_factory(spec, trust), {name: None})


def _with_config(factory: Callable[..., Any], name: str, /, **params: Any) -> Any:
    return factory(**{name: params})


def _factory(spec: GameSpec, trust: Trust) -> Callable[..., Any]:
    if (name := spec.name) in BUILT_IN:
        return BUILT_IN[name]
    if name.startswith(PGX):
        os.environ.setdefault("JAX_PLATFORMS", "cpu")  # JAX would take most of a GPU's memory.
        with needing_extra("pgx"):
            from kubeleague.games.adapters.pgx import load_pgx
        return partial(load_pgx, name.removeprefix(PGX))
    if name.startswith(ENVPOOL):
        with needing_extra("envpool"):
            from kubeleague.games.adapters.envpool import EnvPoolGame
        return partial(EnvPoolGame, spec)
    if name.startswith(PETTINGZOO):
        return pettingzoo_factory(name, trust)
    if name.startswith(GYMNASIUM):
        return gymnasium_factory(name, trust)
    if re.fullmatch(PYTHON_REFERENCE, name):
        return trust.load(name, "spec.game.name")
    # OpenSpiel's own notation, as in `kuhn_poker(players=3)`, is also accepted.
    bare_name = name.partition("(")[0]
    registered = [OPENSPIEL + game for game in openspiel_names(bare_name.removeprefix(OPENSPIEL))]
    if bare_name in registered:
        return lambda **params: load_openspiel(name, params)
    meant = OPENSPIEL + bare_name if OPENSPIEL + bare_name in registered else bare_name
    hint = suggest(meant, [*BUILT_IN, *_NAME_FORMS, *registered])
    raise InputError(f"spec.game.name: unknown game {name!r}; {hint}")
