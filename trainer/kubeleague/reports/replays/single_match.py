"""One match that is advanced a step at a time, for replays and for a person who plays."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from kubeleague.data.recorded.replay_file import Step
from kubeleague.data.recorded.replay_steps import SLOT, actions_of_step, start_match
from kubeleague.games.description import GameDescription, SeatDescription
from kubeleague.games.interface import ROOT, Game
from kubeleague.games.registry import build_game, takes_param
from kubeleague.games.user_code import Trust
from kubeleague.runtime.actor.match_tracker import MatchTracker
from kubeleague.spec.sections.game import GameSpec

TEXT, FRAMES = "ansi", "rgb_array"


class Ending(NamedTuple):
    """How a match ended."""

    returns: dict[str, float]
    """By side."""

    first: list[str]
    """The sides that nobody beat. Empty in a game without a winner."""

    timed_out: bool

    def verdict(self, names: Mapping[str, str]) -> str:
        """Who won, in words. `names` has the name to use for each side."""
        clock = "Time ran out. " if self.timed_out else ""
        if not self.first:
            return f"{clock}The match is over. This game has no winner."
        if len(self.first) == len(self.returns):
            return f"{clock}Nobody won." if clock else "The match was a draw."
        winners = " and ".join(names[side] for side in self.first)
        return f"{clock}{winners} {'won' if len(self.first) == 1 else 'shared first place'}."


class SingleMatch:
    """The match in a game's first slot. It records its steps, and scores itself when it ends."""

    def __init__(self, game: Game, description: GameDescription, spec: GameSpec, seed: int) -> None:
        self.game, self.description, self.spec, self.seed = game, description, spec, seed
        self.steps: list[Step] = []
        self.ending: Ending | None = None
        self._tracker = MatchTracker(description, spec, 1)
        self._tracker.begin(SLOT, SLOT, SLOT + seed, is_hashed=False)
        start_match(game, spec, seed)

    @property
    def movers(self) -> list[int]:
        """The seats that must act now."""
        return [] if self.ending else self.game.movers(SLOT).tolist()

    def advance(self, step: Step) -> None:
        """Raises unless the step has a legal action for each mover."""
        actions = actions_of_step(self.game, self.description, step, len(self.steps) + 1)
        events = self._tracker.record(SLOT, self.game.step(SLOT, actions))
        self.steps.append(step)
        if events.ended[0]:
            result, sides = self._tracker.matches(SLOT, events), self.description.sides
            is_first = (result.scores[0] == result.scores.max()) & self.description.has_winner
            self.ending = Ending(
                returns=dict(zip(sides, result.returns[0].tolist(), strict=True)),
                first=[sides[side] for side in np.flatnonzero(is_first)],
                timed_out=bool(result.timed_out[0]),
            )

    def describe_action(self, seat: int, action: Mapping[str, Any]) -> str:
        """An action, or some of its parts, in words. Names can depend on the present state."""
        kind, words = self.description.kinds[self.game.seats[seat].kind], []
        for path, value in action.items():
            if path == ROOT and (state := self.game.openspiel_state(0)) is not None:
                word = state.action_to_string(seat, int(value))
            elif names := kind.action_names.get(path):
                word = names[int(np.ravel(value)[0]) - kind.action.leaves[path].starts[0]]
            else:
                word = str(np.round(value, 3))
            words.append(f"{path}={word}" if path else word)
        return " ".join(words)


def player_at(seat: SeatDescription, lineup: Sequence[str]) -> str:
    """The name of a seat's player. `lineup` has the player of each side."""
    return "script" if seat.side is None or seat.script is not None else lineup[seat.side]


def build_renderable(spec: GameSpec, modes: Sequence[str], trust: Trust) -> Game:
    """Builds the game with the first of `modes` that it supports, if it takes a `render_mode`."""
    game = build_game(spec, 1, trust)
    mode = next((mode for mode in modes if mode in game.render_modes), None)
    if mode is None or not takes_param(spec, "render_mode", trust):
        return game
    game.close()
    params = spec.params | {"render_mode": mode}
    return build_game(spec.model_copy(update={"params": params}), 1, trust)
