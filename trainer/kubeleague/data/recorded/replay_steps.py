"""Starts a replay's match in a game, and checks its actions step by step."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from kubeleague.data.recorded.replay_file import Replay
from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription
from kubeleague.games.drawn_params import draw_params
from kubeleague.games.interface import Game, Tree
from kubeleague.games.mistakes import copy_into
from kubeleague.players.class_scripts import illegal_actions
from kubeleague.spec.sections.game import GameSpec

SLOT = np.zeros(1, np.int64)


def check_sides(description: GameDescription, replay: Replay) -> None:
    if not [*replay.lineup] == [*replay.returns] == description.sides:
        raise mismatch(f"the game's sides are {', '.join(description.sides)}")


def start_match(game: Game, spec: GameSpec, seed: int) -> None:
    game.reset(SLOT, SLOT + seed, [draw_params(spec.drawn_params, seed)])


def actions_of_step(
    game: Game, description: GameDescription, step: Mapping[str, Any], number: int
) -> list[Tree]:
    """One step's actions as `Game.step` takes them. Raises unless they are legal now."""
    actions = [kind.action.zeros(len(game.seats)) for kind in description.kinds]
    movers = {game.seats[row].name: row for row in game.movers(SLOT).tolist()}
    if movers.keys() != step.keys():
        raise mismatch(f"at step {number} it is the turn of {', '.join(movers) or 'nobody'}")
    for name, row in movers.items():
        kind, rows = game.seats[row].kind, np.array([row])
        problems = [
            copy_into(part, row, step[name].get(path)) for path, part in actions[kind].items()
        ]
        action = {path: part[rows] for path, part in actions[kind].items()}
        masks = game.observe(kind, rows).masks
        illegal = illegal_actions(description.kinds[kind].action, action, masks)
        for problem in filter(None, [*problems, *(problem for _, problem in illegal)]):
            raise mismatch(f"step {number}, {name}: {problem}")
    return actions


def mismatch(problem: str) -> InputError:
    return InputError(
        f"the replay does not play back: {problem}. The file or the game has changed, or the "
        "game's chance does not follow its seed"
    )
