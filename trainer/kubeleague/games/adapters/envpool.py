"""The adapter for EnvPool's compiled games. Importing this module imports EnvPool."""

import json
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import envpool
import numpy as np
from gymnasium import spaces

from kubeleague.errors import InputError, ParamError, suggest
from kubeleague.games.gymnasium_spaces import describe_space
from kubeleague.games.interface import (
    ROOT,
    Array,
    Events,
    Game,
    Indices,
    Kind,
    Params,
    Seat,
    Tree,
    View,
)
from kubeleague.games.masks.forms import allow_first_where_empty
from kubeleague.games.masks.names import keys_for
from kubeleague.spec.sections.game import GameSpec
from kubeleague.spec.sections.scripts import ENVPOOL

_PARAMS = "spec.game.params"
_SET_BY_US = {"num_envs", "batch_size", "num_threads", "max_num_players", "seed", "env_seed"}
_RENDER_PARAMS = {"render_mode", "render_width", "render_height", "render_camera_id", "from_pixels"}
# A copy of a game with images takes long to build. One with continuous actions is usually a physics
# simulation, which takes megabytes.
_IMAGE_ELEMENTS, _SLOTS_WITH_IMAGES, _SLOTS_WITH_PHYSICS = 4096, 32, 256
_SLOTS_PER_SPARE = 4
_UNUSED, _TRAINING = -1, 0

# EnvPool gives Gymnasium the bounds of float32 observations as float64.
warnings.filterwarnings("ignore", ".*precision lowered by casting")


class EnvPoolGame(Game):
    """A batched `Game` for an EnvPool game with one player.

    EnvPool takes seeds only when a pool of environments is built. So `reset` builds a new pool for
    its matches. Training matches need no seeds of their own, and reuse one pool.
    """

    seats = (Seat("agent"),)
    render_modes = ("rgb_array",)

    def __init__(self, spec: GameSpec, /, slots: int, **params: Any) -> None:
        self._name, self._params = spec.name.removeprefix(ENVPOOL), params
        mask_key, self._mask_keys = spec.mask_key, keys_for(spec.mask_key)
        if self._name not in (names := envpool.list_all_envs()):
            hint = suggest(self._name, names)
            raise InputError(f"spec.game.name: EnvPool has no game {self._name!r}; {hint}")
        if spec.drawn_params:
            problem = "EnvPool fixes the parameters of all matches when it builds them"
            raise InputError(f"spec.game.drawnParams: {problem}; use the game's gymnasium: form")
        self._spaces = observation, action = self._spaces_with(spec.params | params)
        if isinstance(action, spaces.Box) and np.issubdtype(action.dtype, np.integer):
            # Jumanji's games declare several discrete choices in this way.
            action = spaces.MultiDiscrete(action.high - action.low + 1, start=action.low)
        if isinstance(observation, spaces.Dict):
            observation = spaces.Dict({k: v for k, v in observation.items() if k != mask_key})
        elif isinstance(observation, spaces.Box) and observation.dtype in (np.float32, np.float64):
            # Some games declare bounds that their observations do not keep.
            observation = spaces.Box(-np.inf, np.inf, observation.shape, observation.dtype.type)
        self.kinds = [Kind(observation, action)]
        self._observation, self._action = describe_space(observation), describe_space(action)
        elements = sum(leaf.elements for leaf in self._observation.leaves.values())
        if elements >= _IMAGE_ELEMENTS:
            self.most_slots = _SLOTS_WITH_IMAGES
        elif self._action.type == "box":
            self.most_slots = _SLOTS_WITH_PHYSICS

        self._observations, self._masks = self._observation.zeros(slots), Tree()
        self._pools: dict[int, Any] = {}
        self._newest = _TRAINING
        self._spare_envs: dict[tuple[int, str], int] = {}
        """The newest pool's unused environments, by their seeds and parameters."""

        self._pool_of, self._env_of = np.full(slots, _UNUSED), np.zeros(slots, np.int32)

    def reset(self, slots: Indices, seeds: Indices, params: Sequence[Params]) -> None:
        by_params = defaultdict(list)
        for index, drawn in enumerate(params):
            by_params[json.dumps(drawn)].append(index)
        for indices in by_params.values():
            merged = {**self._params, **params[indices[0]]}
            if merged != self._params and self._spaces_with(merged) != self._spaces:
                problem = f": {dict(params[indices[0]])} changes the game's spaces"
                raise ParamError(_PARAMS, problem)
            self._start_seeded(slots[indices], seeds[indices].tolist(), merged)

    def reset_for_training(self, slots: Indices, seeds: Indices, params: Sequence[Params]) -> None:
        if _TRAINING not in self._pools:
            own_seeds = np.random.default_rng(seeds).integers(2**31, size=len(self._pool_of))
            self._pools[_TRAINING] = self._build(own_seeds.tolist(), self._params)
        self._start(slots, _TRAINING, slots)

    def movers(self, slots: Indices) -> Indices:
        return slots

    def observe(self, kind: int, rows: Indices) -> View:
        trees = self._observations, self._masks
        return View(*({path: values[rows] for path, values in tree.items()} for tree in trees))

    def step(self, slots: Indices, actions: Sequence[Tree]) -> Events:
        rewards, (terminated, truncated) = np.zeros(len(slots)), np.zeros((2, len(slots)), bool)
        infos: Tree = defaultdict(lambda: np.full((len(slots), 1), np.nan))
        numbers = self._pool_of[slots]
        for number in set(numbers.tolist()):
            own = numbers == number
            chosen = self._action.nest({path: a[slots[own]] for path, a in actions[0].items()})
            stepped = self._pools[number].step(chosen, self._env_of[slots[own]])
            observation, rewards[own], terminated[own], truncated[own], info = stepped
            self._store(slots[own], observation, info)
            for key, values in info.items():
                if key not in ("env_id", "elapsed_step") and getattr(values, "ndim", 0) == 1:
                    infos[key][own, 0] = values
        return Events(rewards[:, None], terminated | truncated, truncated, infos=dict(infos))

    def render(self, slot: int) -> Array | None:
        if self._params.get("render_mode") != "rgb_array":
            return None
        return np.asarray(self._pools[self._pool_of[slot]].render(self._env_of[slot])[0])

    def close(self) -> None:
        self._pools.clear()

    def _spaces_with(self, params: Params) -> tuple[Any, Any]:
        """Checks the parameters, and returns the observation space and the action space."""
        config = envpool.make_spec(self._name).config
        if config.max_num_players > 1:  # EnvPool hangs if only some such matches are stepped.
            problem = f"{self._name} has several players, and EnvPool can only step all matches"
            remedy = "use its pgx: or openspiel: form"
            raise InputError(f"spec.game.name: {problem} of such a game together; {remedy}")
        known = set(config._fields) - _SET_BY_US | _RENDER_PARAMS
        for key in params.keys() - known:
            raise ParamError(_PARAMS, f".{key}: unknown parameter; {suggest(key, known)}")
        try:
            spec = envpool.make_spec(self._name, **params)
        except TypeError:
            defaults = {key: value for key, value in config._asdict().items() if key in params}
            problem = f": {dict(params)} has a value of the wrong type; the defaults are {defaults}"
            raise ParamError(_PARAMS, problem) from None
        return spec.gymnasium_observation_space, spec.gymnasium_action_space

    def _build(self, seeds: list[int], params: Params) -> Any:
        options = {"num_envs": len(seeds), "num_threads": 1, "env_seed": [s % 2**31 for s in seeds]}
        return envpool.make_gymnasium(self._name, **params, **options)

    def _start_seeded(self, slots: Indices, seeds: list[int], params: Params) -> None:
        """Each pool costs a call in every step, so pools must be few. The matches that begin next
        usually have the following seeds, so a new pool gets spare environments for those."""
        keys = [(seed, json.dumps(params)) for seed in seeds]
        if len(set(keys)) < len(keys) or not self._spare_envs.keys() >= set(keys):
            spare = min(len(self._pool_of) - 1, self.most_slots // _SLOTS_PER_SPARE)
            following = range(max(seeds) + 1, max(seeds) + 1 + spare)
            self._newest += 1
            self._pools[self._newest] = self._build([*seeds, *following], params)
            self._spare_envs = {(s, keys[0][1]): n for n, s in enumerate(following, len(seeds))}
            self._start(slots, self._newest, np.arange(len(seeds)))
        else:
            self._start(slots, self._newest, np.array([self._spare_envs.pop(key) for key in keys]))

    def _start(self, slots: Indices, number: int, envs: Indices) -> None:
        self._pool_of[slots], self._env_of[slots] = number, envs
        self._store(slots, *self._pools[number].reset(self._env_of[slots]))
        for other in self._pools.keys() - {_TRAINING, self._newest}:
            if other not in self._pool_of:
                del self._pools[other]

    def _store(self, slots: Indices, observation: Any, info: Mapping[str, Any]) -> None:
        for path, values in self._observation.flatten(observation).items():
            self._observations[path][slots] = values
        found = {**info, **observation} if isinstance(observation, Mapping) else info
        if key := next((key for key in self._mask_keys if key in found), None):
            masks = {ROOT: found[key].reshape(len(slots), -1).astype(bool)}
            if masks[ROOT].shape[1] != sum(self._action.sizes):
                problem = f"{key} has the shape {found[key].shape[1:]}, but the action is"
                reason = "a mask must have one entry for each choice, not for combinations"
                raise InputError(f"spec.game.name: {problem} {self._action}; {reason}")
            allow_first_where_empty(self._action, masks)
            self._masks = self._masks or self._action.all_legal(len(self._pool_of))
            self._masks[ROOT][slots] = masks[ROOT]
