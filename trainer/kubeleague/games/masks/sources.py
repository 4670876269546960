"""Finds the action masks of another library's environment."""

import copy
import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np

from kubeleague.games.adapters.environment import COMMON, Agent, ByAgent, Environment
from kubeleague.games.adapters.step_results import is_sequence
from kubeleague.games.adapters.wrappers import ObservationRecorder
from kubeleague.games.interface import ROOT, Tree
from kubeleague.games.masks.forms import MaskError, check_mask_values, flatten_mask, is_binary
from kubeleague.games.masks.names import (
    DEFAULT_KEY,
    LIST_NAMES,
    KeyPath,
    as_mask,
    keys_for,
    nested_paths,
    observed_masks,
    proves_a_mask_of_two,
    read_possible_mask,
)
from kubeleague.games.spaces import Space

_SB3, _SMAC_BY_INDEX = "action_masks", "get_avail_agent_actions"
_USUAL_ATTRIBUTES = (
    _SB3,
    "action_mask",
    "valid_action_mask",
    "get_action_mask",
    "get_action_masks",
    _SMAC_BY_INDEX,
    "get_avail_actions",
    "legal_action_mask",
    "legal_actions_mask",
    *LIST_NAMES,
    *(f"get_{name}" for name in LIST_NAMES),
)
_AGENT_PARAMETER = re.compile("agent|player|seat")
_LIKE_A_MASK = re.compile("mask|legal|valid|avail|allowed", re.IGNORECASE)
_MEMBER_LIKE_A_MASK = re.compile(
    r"mask.*act|act.*mask|^(get_)?masks?$|(^|_)(legal|valid|available|allowed)_(actions|moves)$"
)

Reader = Callable[[Agent], Any]
Candidate = tuple[str, Any, bool]
"""A possible mask: its name, its value, and whether it is certainly meant as the mask."""


class MaskSources:
    """Searches one environment's observations, infos, wrappers and methods for action masks.

    Create it before the first reset, because it may have to record that reset's observation.
    """

    def __init__(self, environment: Environment, mask_key: str) -> None:
        self._environment, self._key = environment, mask_key
        self._keys, self._is_named = keys_for(mask_key), mask_key != DEFAULT_KEY
        self._key_set = frozenset(self._keys)
        self._nested: dict[Agent, dict[str, list[KeyPath]]] = {}
        self._rejected: set[str] = set()
        self._never_lists: set[str] = set()
        self._under_wrapper = self._find_under_wrapper()

    def for_copy(self, environment: Environment) -> "MaskSources":
        """The sources of a copy of the environment, which share what has been found out so far."""
        has_readers = bool(self._readers)
        sources = copy.copy(self)
        sources._environment = environment
        if self._under_wrapper:
            sources._under_wrapper = sources._find_under_wrapper()
        if has_readers:
            del sources._readers  # They are bound to the original.
        return sources

    def may_have_masks(self, infos: ByAgent) -> bool:
        """Whether anything but an observation may hold a mask. Most games can skip the search."""
        if self._under_wrapper or self._readers:
            return True
        return bool(infos) and (self._has_key(infos) or any(map(self._has_key, infos.values())))

    def find(
        self, agent: Agent, space: Space, action: Space, observation: Any, infos: ByAgent
    ) -> Tree:
        """The masks of an agent that is about to act. A malformed mask raises MaskError."""
        if type(observation) is dict and action.type == "discrete" and not self._under_wrapper:
            mask = observation.get(self._key)
            if type(mask) is np.ndarray and mask.shape == (sum(action.sizes),) and is_binary(mask):
                return {ROOT: mask}  # Fast path for a board game's usual mask.
        for name, value, is_sure in self._candidates(agent, space, observation, infos):
            if value is None or (not is_sure and name in self._rejected):
                continue
            if proves_a_mask_of_two(value, action):
                self._never_lists.add(name)
            read_as = DEFAULT_KEY if name in self._never_lists else name
            if is_sure:
                masks = flatten_mask(action, as_mask(read_as, value, action))
                check_mask_values(masks)
                return masks
            try:
                return read_possible_mask(read_as, value, action)
            except MaskError as error:
                self._reject(name, str(error))
        return {}

    def warn_of_unused(self, action: Space, observation: Any, info: Any) -> None:
        """Warn about anything that looks like a mask, for an agent that starts without one."""
        warnings = self._environment.warnings
        has_source = self._has_key(observation) or self._has_key(info) or self._readers
        if not any(leaf.sizes for leaf in action.leaves.values()):
            if has_source:
                warnings.add("unused mask", f"a mask is not obeyed, since the action is {action}")
            return
        if self._is_named and not has_source:
            warnings.add("unused mask", f"spec.game.maskKey: a match starts with no {self._key!r}")
        entries = [i for d in (observation, info) if isinstance(d, Mapping) for i in d.items()]
        names = []
        for key, value in entries:
            with suppress(MaskError):
                if _LIKE_A_MASK.search(str(key)) and read_possible_mask(key, value, action):
                    names.append(key)
        for layer in self._environment.layers:
            public = [name for name in dir(layer) if not name.startswith("_")]
            names += [name for name in public if _MEMBER_LIKE_A_MASK.search(name)]
        handled = self._rejected.union(self._readers)
        if unused := [name for name in names if name not in handled]:
            remedy = "if it holds this action's legal choices, name it in spec.game.maskKey"
            warnings.add("unused mask", f"{unused[0]!r} is not obeyed; {remedy}")

    def _candidates(
        self, agent: Agent, space: Space, observation: Any, infos: ByAgent
    ) -> Iterator[Candidate]:
        key, is_nested = self._key, not isinstance(observation, np.ndarray)
        info: Any = infos.get(agent)
        if self._under_wrapper:
            yield key, self._under_wrapper(agent)[key], True
        if is_nested and isinstance(observation, (dict, Mapping)) and key in observation:
            yield key, observation[key], True
        has_info = self._has_key(info)
        if has_info:
            yield key, info.get(key), True
        for name, read in self._readers.items():
            if self._is_named or name == _SB3:
                yield name, read(agent), True
            elif name not in self._rejected:
                yield name, self._read_possible(name, read, agent), False
        if is_nested and space.parts:
            if agent not in self._nested:
                self._nested[agent] = nested_paths(space, key)
            for name, value in observed_masks(observation, self._nested[agent], key):
                yield name, value, self._is_named
        if has_info:
            yield from ((name, info.get(name), False) for name in self._keys)
        for shared in (infos, infos.get(COMMON)):
            if shared and self._has_key(shared):
                for name in self._keys:
                    yield name, self._part_for(shared.get(name), agent), name == key

    def _read_possible(self, name: str, read: Reader, agent: Agent) -> Any:
        try:
            return read(agent)
        except Exception as error:  # The method may be meant for something else, or be abstract.
            self._reject(name, f"it raised {error!r}")
            return None

    def _reject(self, name: str, problem: str) -> None:
        self._rejected.add(name)
        self._environment.warnings.add(name, f"{name!r} is not used as a mask: {problem}")

    def _has_key(self, info: Any) -> bool:
        return isinstance(info, (dict, Mapping)) and not info.keys().isdisjoint(self._key_set)

    @cached_property
    def _readers(self) -> dict[str, Reader]:
        """A reader for each method or attribute that gives a mask. Some exist only after reset."""
        readers: dict[str, Reader] = {}
        for layer in self._environment.layers:
            for name in self._keys if self._is_named else _USUAL_ATTRIBUTES:
                defines = name in getattr(layer, "__dict__", ()) or hasattr(type(layer), name)
                if defines and name not in readers and self._has_same_actions(layer):
                    readers |= self._reader_of(layer, name)
        return readers

    def _reader_of(self, layer: Any, name: str) -> dict[str, Reader]:
        environment = self._environment
        is_property = isinstance(getattr(type(layer), name, None), property)
        if is_property or not callable(member := getattr(layer, name)):
            return {name: lambda agent: self._part_for(getattr(layer, name), agent)}
        parameters = [
            parameter
            for parameter in inspect.signature(member).parameters.values()
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        ]
        required = sum(parameter.default is parameter.empty for parameter in parameters)
        names_agent = bool(parameters and _AGENT_PARAMETER.search(parameters[0].name))
        if name == _SMAC_BY_INDEX:
            return {name: lambda agent: member(environment.agents.index(agent))}
        if len(environment.agents) > 1 and required <= 1 and (names_agent or required):
            takes_state = parameters[0].name in ("state", "obs", "observation", "board")
            return {} if takes_state else {name: lambda agent: member(environment.native_id(agent))}
        return {} if required else {name: lambda agent: self._part_for(member(), agent)}

    def _part_for(self, value: Any, agent: Agent) -> Any:
        """An agent's part of a value that may hold the masks of all agents."""
        agents = self._environment.agents
        if isinstance(value, Mapping) and not value.keys().isdisjoint(agents):
            is_lone_part = len(agents) == 1 and len(value) > 1
            return value if is_lone_part else value.get(agent)
        is_by_seat = is_sequence(value) and len(value) == len(agents) and is_sequence(value[0])
        return value[agents.index(agent)] if is_by_seat else value

    def _find_under_wrapper(self) -> Reader | None:
        """A reader of the inner observation, if a wrapper flattens, filters or stacks the mask."""
        layers = self._environment.layers
        outer = self._mask_space(layers[0]) if len(layers) > 1 else None
        for wrapper, layer in pairwise(layers):
            inner = self._mask_space(layer)
            if inner is None or (outer is not None and outer.shape == inner.shape):
                continue
            if not self._has_same_actions(layer):
                return None
            if hasattr(layer, "agent_iter"):
                return layer.observe  # type: ignore[no-any-return]
            if recorder := ObservationRecorder.under(wrapper):
                return partial(self._recorded_observation, recorder)
        return None

    def _recorded_observation(self, recorder: ObservationRecorder, agent: Agent) -> Any:
        observation = recorder.observation
        has_mask = isinstance(observation, Mapping) and self._key in observation
        return observation if has_mask else observation[self._environment.native_id(agent)]

    def _mask_space(self, layer: Any) -> Any:
        space = self._first_agents_space(layer, "observation_space")
        return dict(space.items()).get(self._key) if isinstance(space, Mapping) else None

    def _has_same_actions(self, layer: Any) -> bool:
        """Whether a layer has the outermost action space. If not, its masks do not apply."""
        inner = self._first_agents_space(layer, "action_space")
        outer = self._first_agents_space(self._environment.native, "action_space")
        return bool(inner is outer or inner == outer)

    def _first_agents_space(self, layer: Any, name: str) -> Any:
        # A wrapper may have another interface, and other agents, than the layer inside it.
        with suppress(Exception):
            return self._environment.space(layer, name, self._environment.agents[0])
        return None
