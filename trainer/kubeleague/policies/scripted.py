"""Players that follow fixed rules."""

import numpy as np
import pyspiel

from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription
from kubeleague.games.interface import ROOT, Array, Game, Indices, Tree, View
from kubeleague.games.spaces import Space
from kubeleague.policies.controllers import Controller, draw_seed
from kubeleague.spec.players import RANDOM

_EXPLORATION = 2.0
_SEARCH_MEMORY_MB = 1000


def scripted_controllers(
    script: str, game: Game, description: GameDescription, random: np.random.Generator
) -> list[Controller]:
    """One controller for each kind of seat. `script` is a form that `is_scripted` accepts."""
    controllers: list[Controller] = []
    for number, kind in enumerate(description.kinds):
        controller: Controller
        if script == RANDOM:
            controller = RandomController(kind.action, draw_seed(random))
        else:
            controller = SearchController(game, int(script.partition(":")[2]), draw_seed(random))
        controller.seats = [index for index, seat in enumerate(game.seats) if seat.kind == number]
        controllers.append(controller)
    return controllers


def check_script(script: str, game: Game, path: str) -> None:
    """Refuse a scripted player that cannot play this game, blaming the field at `path`."""
    if script == RANDOM:
        return
    game.reset(np.zeros(1, np.int64), np.zeros(1, np.int64))
    state = game.openspiel_state(0)
    if state is None:
        raise InputError(f"{path}: {script} needs an OpenSpiel game")
    game_type = state.get_game().get_type()
    if game_type.information != pyspiel.GameType.Information.PERFECT_INFORMATION:
        raise InputError(f"{path}: {script} would see what {game_type.short_name} hides")
    if game_type.reward_model != pyspiel.GameType.RewardModel.TERMINAL:
        raise InputError(f"{path}: {script} needs a game that pays only at its end")


class RandomController(Controller):
    """Uniform over the legal choices, and over a box's bounds."""

    def __init__(self, space: Space, seed: int) -> None:
        self._space = space
        self._random = np.random.default_rng(seed)

    def act(self, rows: Indices, view: View) -> Tree:
        actions = {}
        for path, leaf in self._space.leaves.items():
            if leaf.type == "box":
                values = self._numbers(leaf, len(rows))
            else:
                values = self._choices(leaf, len(rows), view.masks.get(path))
            actions[path] = values.astype(leaf.dtype).reshape(-1, *leaf.shape)
        return actions

    def _choices(self, leaf: Space, count: int, mask: Array | None) -> Array:
        priorities = self._random.random((count, sum(leaf.sizes)), np.float32)
        if mask is not None:
            priorities[~mask] = -1
        by_element = np.split(priorities, np.cumsum(leaf.sizes[:-1], dtype=int), axis=1)
        choices: Array = np.stack([element.argmax(1) for element in by_element], 1) + leaf.starts
        return choices

    def _numbers(self, leaf: Space, count: int) -> Array:
        low, high = leaf.bounds()
        whole = np.dtype(leaf.dtype).kind != "f"
        bounded = np.isfinite(low) & np.isfinite(high)
        shape = (count, leaf.elements)
        within = np.where(bounded, low, 0), np.where(bounded, high + whole, 0)
        values = np.where(
            bounded, self._random.uniform(*within, shape), self._random.standard_normal(shape)
        )
        return np.asarray(np.clip(np.floor(values) if whole else values, low, high))


class SearchController(Controller):
    """OpenSpiel's Monte Carlo tree search, with one random rollout and solving on."""

    def __init__(self, game: Game, simulations: int, seed: int) -> None:
        self._game, self._simulations, self._seed = game, simulations, seed
        self._bot: pyspiel.MCTSBot | None = None

    def act(self, rows: Indices, view: View) -> Tree:
        slots = (rows // len(self._game.seats)).tolist()
        states = [self._game.openspiel_state(slot) for slot in slots]
        if self._bot is None:
            self._bot = pyspiel.MCTSBot(
                states[0].get_game(),
                pyspiel.RandomRolloutEvaluator(1, self._seed),
                _EXPLORATION,
                self._simulations,
                _SEARCH_MEMORY_MB,
                solve=True,
                seed=self._seed,
                verbose=False,
            )
        return {ROOT: np.array([self._bot.step(state) for state in states])}
