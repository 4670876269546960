"""Plays a replay's actions in its game again, and checks that the result is the same."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription
from kubeleague.games.drawn_params import draw_params
from kubeleague.games.interface import ROOT, Array, Game, Tree
from kubeleague.games.mistakes import copy_into
from kubeleague.games.registry import build_game, takes_param
from kubeleague.games.user_code import Trust
from kubeleague.players.class_scripts import illegal_actions
from kubeleague.reports.replays.replay import Replay
from kubeleague.runtime.actor.match_tracker import MatchTracker
from kubeleague.spec.sections.game import GameSpec

TEXT, FRAMES = "ansi", "rgb_array"

_SLOT = np.zeros(1, np.int64)
_MAX_MOVERS_NAMED = 8


@dataclass(frozen=True)
class Scene:
    """One step of a playback: a caption, and the game rendered as text or as an RGB frame."""

    caption: str
    picture: str | Array | None


def build_renderable(spec: GameSpec, modes: Sequence[str], trust: Trust) -> Game:
    """Builds the game with the first of `modes` that it supports, if it takes a `render_mode`."""
    game = build_game(spec, 1, trust)
    mode = next((mode for mode in modes if mode in game.render_modes), None)
    if mode is None or not takes_param(spec, "render_mode", trust):
        return game
    game.close()
    params = spec.params | {"render_mode": mode}
    return build_game(spec.model_copy(update={"params": params}), 1, trust)


def describe_action(
    game: Game, description: GameDescription, seat: int, action: Mapping[str, Any]
) -> str:
    """A seat's action in words. Call it before the step, since names can depend on the state."""
    kind = description.kinds[game.seats[seat].kind]
    words = {path: str(np.round(value, 3)) for path, value in action.items()}
    for path, names in kind.action_names.items():
        words[path] = names[int(np.ravel(action[path])[0]) - kind.action.leaves[path].starts[0]]
    if (state := game.openspiel_state(0)) is not None:
        words[ROOT] = state.action_to_string(seat, int(action[ROOT]))
    return " ".join(f"{path}={word}" if path else word for path, word in words.items())


def play_back(replay: Replay, modes: Sequence[str], trust: Trust) -> Iterator[Scene]:
    """Yields a scene for the start and one after each step. Call it inside a `workspace`."""
    with closing(build_renderable(replay.game, modes, trust)) as game:
        description = GameDescription.of(game, replay.game)
        if not [*replay.lineup] == [*replay.returns] == description.sides:
            raise _mismatch(f"the game's sides are {', '.join(description.sides)}")
        tracker, returns = MatchTracker(description, replay.game, 1), None
        tracker.begin(_SLOT, _SLOT, _SLOT + replay.seed, is_hashed=False)
        game.reset(_SLOT, _SLOT + replay.seed, [draw_params(replay.game.drawn_params, replay.seed)])
        yield Scene("The start", game.render(0))
        for number, step in enumerate(replay.steps, 1):
            if returns is not None:
                raise _mismatch(f"the match is over before step {number}")
            actions = _actions(game, description, step, number)
            caption = f"Step {number}. {_moves(game, description, replay, step)}"
            events = tracker.record(_SLOT, game.step(_SLOT, actions))
            if events.ended[0]:
                returns = tracker.matches(_SLOT, events).returns[0].tolist()
            yield Scene(caption, game.render(0))
        if returns != [*replay.returns.values()]:
            problem = f"it ends with the returns {returns}" if returns else "the match goes on"
            raise _mismatch(problem)


def _actions(
    game: Game, description: GameDescription, step: Mapping[str, Any], number: int
) -> list[Tree]:
    actions = [kind.action.zeros(len(game.seats)) for kind in description.kinds]
    movers = {game.seats[row].name: row for row in game.movers(_SLOT).tolist()}
    if movers.keys() != step.keys():
        raise _mismatch(f"at step {number} it is the turn of {', '.join(movers) or 'nobody'}")
    for name, row in movers.items():
        kind, rows = game.seats[row].kind, np.array([row])
        problems = [
            copy_into(part, row, step[name].get(path)) for path, part in actions[kind].items()
        ]
        action = {path: part[rows] for path, part in actions[kind].items()}
        masks = game.observe(kind, rows).masks
        illegal = illegal_actions(description.kinds[kind].action, action, masks)
        for problem in filter(None, [*problems, *(problem for _, problem in illegal)]):
            raise _mismatch(f"step {number}, {name}: {problem}")
    return actions


def _moves(
    game: Game, description: GameDescription, replay: Replay, step: Mapping[str, Any]
) -> str:
    moves: list[str] = []
    for index, seat in enumerate(description.seats):
        if seat.name in step and len(moves) < _MAX_MOVERS_NAMED:
            is_scripted = seat.side is None or seat.script is not None
            player = "script" if is_scripted else replay.lineup[description.sides[seat.side or 0]]
            words = describe_action(game, description, index, step[seat.name])
            moves.append(f"{player} ({seat.name}): {words}")
    more = len(step) - len(moves)
    return "; ".join(moves) + (f"; and {more} more" if more else "")


def _mismatch(problem: str) -> InputError:
    return InputError(
        f"the replay does not play back: {problem}. The file or the game has changed, or the "
        "game's chance does not follow its seed"
    )
