"""The built-in scripted players: `random`, `constant:ACTION` and `mcts:N`."""

import numpy as np
import pyspiel
import yaml

from kubeleague.errors import InputError, suggest
from kubeleague.games.description import KindDescription
from kubeleague.games.interface import ROOT, Array, Game, Indices, Tree, View
from kubeleague.games.spaces import Space
from kubeleague.networks.action_scale import fitting_scale, real_bounds
from kubeleague.players.controller import Controller
from kubeleague.spec.loading.yaml_dialect import read_documents

_EXPLORATION = 2.0
_SEARCH_MEMORY_MB = 1000


class RandomController(Controller):
    """Plays uniformly random legal actions. Unbounded numbers come from a normal distribution."""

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
        low, high = real_bounds(leaf)
        is_integer = np.dtype(leaf.dtype).kind != "f"
        bounded = np.isfinite(low) & np.isfinite(high)
        shape = (count, leaf.elements)
        within = np.where(bounded, low, 0), np.where(bounded, high + is_integer, 0)
        values = np.where(
            bounded,
            self._random.uniform(*within, shape),
            self._random.normal(fitting_scale(leaf).centre, 1, shape),
        )
        return np.asarray(np.clip(np.floor(values) if is_integer else values, low, high))


class ConstantController(Controller):
    """Always plays the same action. If that action is illegal, it plays the first legal one."""

    def __init__(self, kind: KindDescription, text: str, path: str) -> None:
        self._space, names = kind.action, kind.action_names.get(ROOT, [])
        try:
            (value,) = read_documents(text) if text not in names else [self._named(text, names)]
            self._action = {
                key: np.broadcast_to(np.array(part, float), self._space.leaves[key].shape)
                for key, part in self._space.flatten(value).items()
            }
        except (yaml.YAMLError, LookupError, TypeError, ValueError):
            self._action = {}
        if not self._action or not all(map(self._is_a_choice, self._action)):
            hint = suggest(text, names) if names else f"an action is {self._space}"
            raise InputError(f"{path}: {text!r} is no action of this game; {hint}")

    def act(self, rows: Indices, view: View) -> Tree:
        actions = {}
        for path, leaf in self._space.leaves.items():
            values = np.tile(self._action[path].ravel(), (len(rows), 1))
            if path in view.masks:
                masks = np.split(view.masks[path], np.cumsum(leaf.sizes[:-1], dtype=int), axis=1)
                for element, (mask, start) in enumerate(zip(masks, leaf.starts, strict=True)):
                    illegal = ~mask[:, int(values[0, element]) - start]
                    values[illegal, element] = mask[illegal].argmax(1) + start
            actions[path] = values.astype(leaf.dtype).reshape(-1, *leaf.shape)
        return actions

    def _named(self, name: str, names: list[str]) -> int:
        return self._space.starts[0] + names.index(name)

    def _is_a_choice(self, path: str) -> bool:
        leaf, values = self._space.leaves[path], self._action[path].ravel()
        choices = zip(values, leaf.starts, leaf.sizes, strict=False)
        return all(value in range(start, start + size) for value, start, size in choices)


class MctsController(Controller):
    """Plays by OpenSpiel's Monte Carlo tree search, with one random rollout and its solver on."""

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
        return {ROOT: np.array([self._search(state) for state in states])}

    def _search(self, state: pyspiel.State) -> int:
        """Search one move. A call per move lets `StallWatch` tell a slow batch from a hang."""
        assert self._bot is not None
        return int(self._bot.step(state))


def check_mcts(game: Game, script: str, path: str) -> None:
    """Raise InputError if tree search cannot play this game. Slot 0 must hold a match."""
    state = game.openspiel_state(0)
    if state is None:
        raise InputError(f"{path}: {script} needs an OpenSpiel game")
    kind, types = state.get_game().get_type(), pyspiel.GameType
    if kind.dynamics != types.Dynamics.SEQUENTIAL:
        raise InputError(f"{path}: {script} needs a turn-based game")
    if kind.information != types.Information.PERFECT_INFORMATION:
        raise InputError(f"{path}: {script} would see what {kind.short_name} hides")
    if kind.reward_model != types.RewardModel.TERMINAL:
        raise InputError(f"{path}: {script} needs a game that pays only at its end")
