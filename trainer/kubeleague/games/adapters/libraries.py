"""Finds the factory for a `pettingzoo:` or `gymnasium:` game name."""

import importlib
import importlib.util
import re
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium

from kubeleague.errors import InputError, suggest
from kubeleague.games.user_code import Trust
from kubeleague.spec.sections.scripts import GYMNASIUM, PETTINGZOO

_NAME = "spec.game.name"
# Libraries of games, whose modules a store may name without --allow-code.
_KNOWN_PACKAGES = ("pettingzoo", "mpe2", "magent2")


def pettingzoo_factory(reference: str, trust: Trust) -> Callable[..., Any]:
    """Prefer a game's parallel form, which needs one forward pass per step, not one per seat."""
    name = reference.removeprefix(PETTINGZOO)
    import pettingzoo  # Imported only here, because the import sets environment variables.

    if "." not in name:
        if importlib.util.find_spec("mpe2"):
            importlib.import_module("mpe2")  # The import registers mpe2's games.
        ids = {spelt: key for key in pettingzoo.aec_registry for spelt in _spellings(key)}
        if key := ids.get(name):
            interface = "parallel" if key in pettingzoo.parallel_registry else "aec"
            return partial(_make_pettingzoo, interface, key)
        if "/" in name or (trust.allows(reference) and not importlib.util.find_spec(name)):
            raise InputError(f"{_NAME}: PettingZoo has no game {name!r}; {suggest(name, ids)}")
    if name.partition(".")[0] in _KNOWN_PACKAGES:
        trust = Trust(everything=True)
    module = trust.import_module(name, reference, _NAME)
    for factory in ("parallel_env", "env"):
        if callable(getattr(module, factory, None)):
            return getattr(module, factory)  # type: ignore[no-any-return]
    raise InputError(f"{_NAME}: {name} has neither `parallel_env` nor `env`")


def _make_pettingzoo(interface: Any, key: str, /, **params: Any) -> Any:
    import pettingzoo
    from pettingzoo.env_registry.exceptions import FailedToImport
    from pettingzoo.utils.wrappers import AssertOutOfBoundsWrapper, OrderEnforcingWrapper

    try:
        environment = pettingzoo.make(interface, key, **params)
    except FailedToImport as error:
        command = f"pip install 'pettingzoo[{key.partition('/')[0]}]'"
        raise InputError(f"{_NAME}: {error.__cause__}; run `{command}`") from None
    # These two wrappers only check their caller, and they cost a third of each step's time.
    while type(environment) in (OrderEnforcingWrapper, AssertOutOfBoundsWrapper):
        environment = environment.env
    return environment


def _spellings(key: str) -> set[str]:
    """`classic/chess-v6` is also `classic/chess_v6`, `chess_v6` and `chess-v6`."""
    spellings = {key, re.sub(r"-(v\d+)$", r"_\1", key)}
    return spellings | {spelt.rpartition("/")[2] for spelt in spellings}


def gymnasium_factory(reference: str, trust: Trust) -> Callable[..., Any]:
    """For `gymnasium:MODULE:ID`, first import the module, which registers the game."""
    module, _, name = reference.removeprefix(GYMNASIUM).rpartition(":")
    if module:
        trust.import_module(module, reference, _NAME)
    if name in gymnasium.registry:
        return partial(gymnasium.make, name, disable_env_checker=True)
    gym = sys.modules.get("gym")  # An older module registers its games with Gym.
    if module and gym and name in gym.envs.registry:
        return partial(gym.make, name, disable_env_checker=True)
    hint = suggest(name, gymnasium.registry)
    if not module:
        hint += f" (for another package's game, write {GYMNASIUM}MODULE:{name})"
    raise InputError(f"{_NAME}: Gymnasium has no game {name!r}; {hint}")
