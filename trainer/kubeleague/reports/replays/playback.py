"""Plays a replay's actions in its game again, and checks that the result is the same."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from kubeleague.data.recorded.replay_file import Replay
from kubeleague.data.recorded.replay_steps import SLOT, actions_of_step, mismatch, start_replay
from kubeleague.games.description import GameDescription
from kubeleague.games.interface import ROOT, Array, Game
from kubeleague.games.registry import build_game, takes_param
from kubeleague.games.user_code import Trust
from kubeleague.runtime.actor.match_tracker import MatchTracker
from kubeleague.spec.sections.game import GameSpec

TEXT, FRAMES = "ansi", "rgb_array"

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
        start_replay(game, description, replay)
        tracker, returns = MatchTracker(description, replay.game, 1), None
        tracker.begin(SLOT, SLOT, SLOT + replay.seed, is_hashed=False)
        yield Scene("The start", game.render(0))
        for number, step in enumerate(replay.steps, 1):
            if returns is not None:
                raise mismatch(f"the match is over before step {number}")
            actions = actions_of_step(game, description, step, number)
            caption = f"Step {number}. {_moves(game, description, replay, step)}"
            events = tracker.record(SLOT, game.step(SLOT, actions))
            if events.ended[0]:
                returns = tracker.matches(SLOT, events).returns[0].tolist()
            yield Scene(caption, game.render(0))
        if returns != [*replay.returns.values()]:
            problem = f"it ends with the returns {returns}" if returns else "the match goes on"
            raise mismatch(problem)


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
