"""The actors' settings, and the check of scripted players."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from kubeleague.games.description import GameDescription
from kubeleague.games.drawn_params import draw_params
from kubeleague.games.interface import Game
from kubeleague.games.user_code import Trust, as_input_error
from kubeleague.players.scripted import ScriptFactory
from kubeleague.spec.base import Data
from kubeleague.spec.sections.game import GameSpec
from kubeleague.spec.sections.placement import DeviceSetting
from kubeleague.spec.wire.code import Code


class ActorConfig(Data):
    """The settings that an actor gets from the coordinator of a league or of a tournament."""

    seed: int
    game_spec: GameSpec
    game: GameDescription
    code: Code
    trust: Trust

    slots: int
    """How many matches an actor can play at once. A slot is the place of one running match."""

    stall_seconds: float
    device: DeviceSetting = "auto"

    trains_by_search: bool = False
    why_not_searchable: str | None = None

    random_return: float | None = None
    """The return that random play always got. Set only while the sides may still prove a team."""

    revision: int = 0
    """The number of live edits so far. Actors and learners restart when it rises."""

    settings: str = ""
    """On a cluster, the digest of the settings that the operator sent."""


class ScriptUse(NamedTuple):
    """A scripted player and the seats that it must play. `path` says where it was named."""

    script: str
    params: dict[str, Any]
    seats: list[int]
    path: str


def check_scripts(game: Game, spec: GameSpec, trust: Trust, uses: Iterable[ScriptUse]) -> None:
    """Raises an `InputError` if a script in `uses`, or that of a scripted seat, cannot play."""
    description, first = GameDescription.of(game, spec), np.zeros(1, np.int64)
    with as_input_error("spec.game"):
        game.reset(first, first, [draw_params(spec.drawn_params, seed=0)])
    scripts = ScriptFactory(game, description, trust, np.random.default_rng(0))
    for use in (*_scripted_seat_uses(spec, description), *uses):
        scripts.check(*use)


def _scripted_seat_uses(spec: GameSpec, game: GameDescription) -> Iterator[ScriptUse]:
    for index, entry in enumerate(spec.scripted_seats):
        path = f"spec.game.scriptedSeats[{index}].scripted"
        yield ScriptUse(entry.scripted, entry.params, game.scripted_seats(index), path)
