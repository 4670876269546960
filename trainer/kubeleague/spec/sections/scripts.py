"""The forms in which a manifest names a scripted player or the user's own code."""

import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator

from kubeleague.errors import InputError, suggest
from kubeleague.spec.base import ShortText

RANDOM = "random"
PYTHON = "python:"
PETTINGZOO, GYMNASIUM = "pettingzoo:", "gymnasium:"
PGX, ENVPOOL = "pgx:", "envpool:"
REMOTE = "remote:"
"""The prefix of a served policy's URL as a script name. A manifest uses the `remote` section."""

SEARCH, MAX_SIMULATIONS = "+search", 100_000
SEARCH_NEEDS_A_GAME = "search plays ahead in the game itself, and an observation is not enough"

PYTHON_REFERENCE = r"python:\w+(\.\w+)*:\w+"

_FORMS = {
    RANDOM: RANDOM,
    "constant:ACTION": r"constant:.+",
    "mcts:N": r"mcts:[1-9][0-9]{0,6}",
    "python:MODULE:CLASS": PYTHON_REFERENCE,
}


def split_search(name: str) -> tuple[str, int | None]:
    """Splits a name such as `main+search:200` into the player's name and its simulations."""
    player, marker, simulations = name.partition(SEARCH)
    if not marker:
        return name, None
    if not (re.fullmatch(r":[0-9]{1,7}", simulations) and int(simulations[1:]) <= MAX_SIMULATIONS):
        form = f"{player}{SEARCH}:N, with 0 to {MAX_SIMULATIONS:,} simulations"
        raise InputError(f"{name}: a player that searches is named {form}")
    return player, int(simulations[1:])


def is_script(name: str) -> bool:
    """Whether `name` is a script that works with any game. A game may provide more scripts."""
    return any(re.fullmatch(form, name) for form in _FORMS.values())


def module_of(name: str) -> str | None:
    """The module that the name of a game, a model or a script may import."""
    if name.startswith(GYMNASIUM):
        return name.removeprefix(GYMNASIUM).rpartition(":")[0] or None
    return name.split(":")[1] if name.startswith((PYTHON, PETTINGZOO)) else None


def suggest_script(name: str, others: Iterable[str] = ()) -> str:
    return suggest(name, [*others, *_FORMS])


def _check_form(script: str) -> str:
    if ":" in script and not is_script(script):
        raise ValueError(f"unknown scripted player {script!r}; {suggest_script(script)}")
    return script


def _check_search(name: str) -> str:
    try:
        split_search(name)
    except InputError as error:
        raise ValueError(str(error)) from None
    return name


def _check_opponent(name: str) -> str:
    return _check_search(name) if SEARCH in name else _check_form(name)


Script = Annotated[ShortText, AfterValidator(_check_form)]
PlayerName = Annotated[ShortText, AfterValidator(_check_search)]
PlayerOrScript = Annotated[ShortText, AfterValidator(_check_opponent)]
