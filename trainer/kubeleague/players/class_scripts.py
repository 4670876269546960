"""Controllers for scripted players that are Python classes, from the user or from a game."""

import reprlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.description import KindDescription
from kubeleague.games.interface import Game, Indices, Params, Tree, View
from kubeleague.games.mistakes import at, copy_into
from kubeleague.games.spaces import Space
from kubeleague.games.user_code import accepted_kwargs
from kubeleague.players.controller import Controller

ScriptClass = Callable[..., Any]


class PerMatchScript(Controller):
    """Runs a script class with `act(observation, mask)`, one instance for each match and seat."""

    has_state = True

    def __init__(
        self, name: str, build: ScriptClass, params: Params, game: Game, kind: KindDescription
    ) -> None:
        self._name, self._build, self._params = name, build, params
        self._game, self._kind = game, kind
        self._accepted = accepted_kwargs(build, dict.fromkeys(["seat", "seed", "action_space"]))
        self._instances: dict[int, Any] = {}

    def begin(self, rows: Indices, seeds: Indices) -> None:
        for row, seed in zip(rows.tolist(), seeds.tolist(), strict=True):
            number = row % len(self._game.seats)
            seat = self._game.seats[number]
            available = {
                "seat": seat.name,
                "seed": (seed * len(self._game.seats) + number) % 2**32,
                "action_space": self._game.kinds[seat.kind].action,
            }
            arguments = {name: available[name] for name in self._accepted} | dict(self._params)
            self._instances[row] = self._build(**arguments)

    def finish(self, rows: Indices) -> None:
        for row in rows.tolist():
            del self._instances[row]

    def act(self, rows: Indices, view: View) -> Tree:
        space = self._kind.action
        actions, masks = space.zeros(len(rows)), space.all_legal(len(rows)) | view.masks
        for index, row in enumerate(rows.tolist()):
            observation = self._kind.observation.value_at(view.observations, index)
            mask = space.nest({path: legal[index].copy() for path, legal in masks.items()})
            action = self._instances[row].act(observation, mask)
            if problem := copy_action(space, action, actions, index):
                raise _mistake(self._name, self._game, row, problem)
        _refuse_illegal(self._name, self._game, space, rows, actions, view.masks)
        return actions


class BatchScript(Controller):
    """Runs a script class with `act_batch(rows, view)`, as one instance for all matches."""

    def __init__(
        self,
        name: str,
        build: ScriptClass,
        params: Params,
        game: Game,
        kind: KindDescription,
        seed: int,
    ) -> None:
        self._name, self._game, self._space = name, game, kind.action
        self._script = build(**accepted_kwargs(build, {"seed": seed}) | dict(params))
        self.has_state = hasattr(self._script, "begin")

    def begin(self, rows: Indices, seeds: Indices) -> None:
        self._script.begin(rows, seeds)

    def act(self, rows: Indices, view: View) -> Tree:
        actions: Tree = self._script.act_batch(rows, view)
        shapes = {path: (len(rows), *leaf.shape) for path, leaf in self._space.leaves.items()}
        if not isinstance(actions, dict) or {p: np.shape(a) for p, a in actions.items()} != shapes:
            problem = f"act_batch must return a dict of arrays with the shapes {shapes}"
            raise _mistake(self._name, self._game, rows[0], problem)
        actions = {p: np.asarray(actions[p], leaf.dtype) for p, leaf in self._space.leaves.items()}
        _refuse_illegal(self._name, self._game, self._space, rows, actions, view.masks)
        return actions


def copy_action(space: Space, action: Any, actions: Tree, index: int) -> str | None:
    """Copy one nested action into a batch. Return the problem if it does not fit the space."""
    try:
        by_path = space.flatten(action)
    except (LookupError, TypeError):
        return f"the action {reprlib.repr(action)} is not nested like {space}"
    for path, value in by_path.items():
        if problem := copy_into(actions[path], index, value):
            return f"{at('the action', path)} {problem}"
    return None


def illegal_actions(space: Space, actions: Tree, masks: Tree) -> Iterator[tuple[int, str]]:
    """Yield the index of each illegal action in a batch, and what is wrong with it."""
    for path, leaf in space.leaves.items():
        if not leaf.sizes:
            continue
        choices = actions[path].reshape(-1, len(leaf.sizes)) - leaf.starts
        legal = (choices >= 0) & (choices < leaf.sizes)
        if path in masks:
            columns = np.cumsum([0, *leaf.sizes[:-1]]) + choices * legal
            legal &= np.take_along_axis(masks[path], columns, 1)
        for index in np.flatnonzero(~legal.all(1)).tolist():
            yield index, f"{at('the action', path)} is {actions[path][index]}, which is not legal"


def _refuse_illegal(
    name: str, game: Game, space: Space, rows: Indices, actions: Tree, masks: Tree
) -> None:
    for index, problem in illegal_actions(space, actions, masks):
        raise _mistake(name, game, rows[index], problem)


def _mistake(name: str, game: Game, row: int, problem: str) -> InputError:
    return InputError(f"{name} at seat {game.seats[row % len(game.seats)].name}: {problem}")
