"""Combines single-match environments into one batched game."""

import re
import reprlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from kubeleague.errors import InputError, ParamError
from kubeleague.games.adapters.deep_copy import copy_environment
from kubeleague.games.adapters.detection import choose_adapter
from kubeleague.games.adapters.environment import COMMON, Agent, Environment, SeatError, StepResult
from kubeleague.games.adapters.states import find_state_space, read_states
from kubeleague.games.adapters.step_results import FIVE_VALUES
from kubeleague.games.adapters.turn_based import TurnBasedAdapter
from kubeleague.games.adapters.views import ViewBuffer
from kubeleague.games.gymnasium_spaces import describe_space
from kubeleague.games.interface import ROOT, Events, Game, Indices, Kind, Params, Seat, Tree, View
from kubeleague.games.masks.forms import MaskError
from kubeleague.games.masks.sources import MaskSources
from kubeleague.games.mistakes import WarnOnce, mistake
from kubeleague.games.spaces import Space
from kubeleague.spec.sections.game import GameSpec

# Python's error messages when a Gymnasium wrapper is put around a game with Gym's old interface.
_OLD_UNDER_NEW = re.compile(r"expected 5, got 4|reset\(\) got an unexpected keyword argument")


@dataclass
class _Slot:
    """One slot's environment, with its mask finder and the drawn parameters it was built with."""

    environment: Environment
    masks: MaskSources
    params: Params

    is_copy: bool = False
    """A copy may share files or processes with its source, so it is never closed or reset."""


class EnvironmentBatch(Game):
    """A batched `Game` that runs one environment of another library in each slot."""

    def __init__(
        self,
        first: Any,
        make: Callable[[int, Params], Any],
        first_params: Params,
        spec: GameSpec,
        slots: int,
        warnings: WarnOnce,
    ) -> None:
        """`first` is slot 0's environment. `make(slot, params)` builds the others when needed."""
        self._make, self._spec, self._warnings = make, spec, warnings
        self._mask_key, self._info_keys = spec.mask_key, spec.info_keys
        self._adapter = choose_adapter(first, spec.mask_key)
        self._slots = {0: self._adapt(first, first_params)}
        environment = self._slots[0].environment
        self._agents = environment.agents
        self._seat_of = {agent: seat for seat, agent in enumerate(self._agents)}
        self.kinds, self.seats = self._kinds_and_seats(environment)
        self.turn_based = environment.turn_based
        self.hides_information = bool(environment.attribute("hides_information"))
        # An environment may be expensive, but a turn-based one is usually a board or card game.
        self.most_slots = 128 if isinstance(environment, TurnBasedAdapter) else 64
        self.scripted_players = environment.attribute("scripted_players") or {}
        self.render_modes = (environment.attribute("metadata") or {}).get("render_modes", ())

        rows = slots * len(self.seats)
        self._views = [ViewBuffer(kind, rows, spec.max_entities, warnings) for kind in self.kinds]
        self._view_of = [self._views[seat.kind] for seat in self.seats]
        self._is_nested = any(view.observation.type in ("dict", "tuple") for view in self._views)
        self._has_had_masks = self._checked_unused_masks = False
        self._movers: list[list[int]] = [[] for _ in range(slots)]
        self._seeds, self._steps = [0] * slots, [0] * slots
        self._current_slot, self._has_begun = 0, False

    def reset(self, slots: Indices, seeds: Indices, params: Sequence[Params]) -> None:
        self._has_begun = True
        with self._reporting_mistakes():
            for slot, seed, drawn in zip(slots.tolist(), seeds.tolist(), params, strict=True):
                self._current_slot, self._seeds[slot], self._steps[slot] = slot, seed, 0
                self._store(slot, result := self._environment(slot, drawn).reset(seed))
                if not (self._has_had_masks or self._checked_unused_masks) and result.movers:
                    self._checked_unused_masks = True
                    agent, sources = result.movers[0], self._slots[slot].masks
                    action = self._view_of[self._seat_of[agent]].action
                    observation, info = result.observations[agent], result.infos.get(agent)
                    sources.warn_of_unused(action, observation, info)

    def movers(self, slots: Indices) -> Indices:
        return np.array([row for slot in slots.tolist() for row in self._movers[slot]], np.int64)

    def observe(self, kind: int, rows: Indices) -> View:
        if self.turn_based and len(self.seats) > 1:
            with self._reporting_mistakes():
                self._observe_off_turn(rows)
        return self._views[kind].read(rows)

    def step(self, slots: Indices, actions: Sequence[Tree]) -> Events:
        shape = len(slots), len(self.seats)
        rewards, left, cut = np.zeros(shape), np.zeros(shape, bool), np.zeros(shape, bool)
        ended, timed_out = np.zeros(len(slots), bool), np.zeros(len(slots), bool)
        infos = {key: np.full(shape, np.nan) for key in self._info_keys}
        with self._reporting_mistakes():
            for index, slot in enumerate(slots.tolist()):
                result = self._step_slot(slot, actions)
                for agent, reward in result.rewards.items():
                    rewards[index, self._seat(agent)] = reward
                for agent in result.terminated:
                    left[index, self._seat(agent)] = True
                for agent in result.truncated:
                    cut[index, self._seat(agent)] = True
                if result.over:
                    ended[index], timed_out[index] = True, result.timed_out
                for key, values in infos.items():
                    self._read_infos(result, key, values[index])
        return Events(rewards, ended, timed_out, left, cut, infos)

    def copy(self, sources: Indices, targets: Indices, seeds: Indices) -> None:
        seats = len(self.seats)
        for source, target, seed in np.stack([sources, targets, seeds], 1).tolist():
            original = self._slots[source]
            environment = copy_environment(original.environment, seed)
            masks = original.masks.for_copy(environment)
            self._slots[target] = _Slot(environment, masks, original.params, is_copy=True)
            self._movers[target] = [target * seats + row % seats for row in self._movers[source]]
            self._seeds[target], self._steps[target] = self._seeds[source], self._steps[source]
        for view in self._views:
            view.copy(*(np.add.outer(slots * seats, range(seats)) for slots in (sources, targets)))

    @property
    def can_copy(self) -> bool:
        return self._spec.perfect_information

    @cached_property
    def state_space(self) -> Any:  # type: ignore[override]  # finding it may start a match
        if not self._has_begun:
            self.reset(np.zeros(1, np.int64), np.zeros(1, np.int64), [self._slots[0].params])
        return find_state_space(self._slots[self._current_slot].environment)

    def state(self, slots: Indices) -> Tree:
        return read_states(self._state, [self._slots[slot].environment for slot in slots.tolist()])

    @cached_property
    def _state(self) -> Space:
        return describe_space(self.state_space, self._spec.max_entities)

    def render(self, slot: int) -> Any:
        environment = self._slots[slot].environment
        is_silent = environment.attribute("render_mode") in ("ansi", "rgb_array")
        return environment.native.render() if is_silent else None

    def close(self) -> None:
        for view in self._views:
            view.report_precision()
        with ExitStack() as stack:  # If one close() fails, the others must still run.
            for slot in self._slots.values():
                if not slot.is_copy:
                    stack.callback(slot.environment.close)

    def _step_slot(self, slot: int, actions: Sequence[Tree]) -> StepResult:
        self._current_slot, environment, chosen = slot, self._slots[slot].environment, {}
        for row in self._movers[slot]:
            seat = row % len(self._agents)
            batch = actions[self.seats[seat].kind]
            chosen[self._agents[seat]] = self._view_of[seat].action.value_at(batch, row)
        self._steps[slot] += 1
        result = environment.step(chosen)
        if self._steps[slot] == self._spec.max_steps and not result.over:
            environment.cut_short(result)
        self._store(slot, result)
        return result

    def _kinds_and_seats(self, environment: Environment) -> tuple[list[Kind], list[Seat]]:
        meanings = environment.attribute("get_action_meanings")
        names = environment.attribute("action_names") or (meanings() if meanings else {})
        names = names if isinstance(names, Mapping) else {ROOT: names}
        kinds: list[Kind] = []
        seats = []
        for agent in self._agents:
            observation, action = environment.spaces(agent)
            if isinstance(observation, gymnasium.spaces.Dict):
                parts = observation.spaces.items()
                observation = gymnasium.spaces.Dict([p for p in parts if p[0] != self._mask_key])
            if (kind := Kind(observation, action, names)) not in kinds:
                kinds.append(kind)
            seats.append(Seat(str(agent), kinds.index(kind)))
        return kinds, seats

    def _adapt(self, native: Any, params: Params) -> _Slot:
        environment = self._adapter(native, self._warnings)
        return _Slot(environment, MaskSources(environment, self._mask_key), params)

    def _environment(self, slot: int, drawn: Params) -> Environment:
        if slot in self._slots and self._slots[slot].is_copy:
            del self._slots[slot]
        if slot in self._slots and self._slots[slot].params != drawn:
            self._slots.pop(slot).environment.close()
        if slot not in self._slots:
            created = self._adapt(self._make(slot, drawn), drawn)
            core = created.environment.layers[-1]
            if any(core is other.environment.layers[-1] for other in self._slots.values()):
                raise InputError(
                    "spec.game.name: it returned the same environment twice, but each match needs "
                    "its own; make a new one at every call, or set actors.matches to 1"
                )
            self._slots[slot] = created
            if drawn and not self._has_the_same_actions(created.environment):
                problem = f"{dict(drawn)} changes the game's seats or spaces"
                raise ParamError("spec.game.drawnParams", f": {problem}")
        return self._slots[slot].environment

    def _has_the_same_actions(self, environment: Environment) -> bool:
        """Compare the agents and action spaces. Observations are checked later, at each step."""
        actions = [(agent, environment.spaces(agent)[1]) for agent in environment.agents]
        expected = (self.kinds[seat.kind].action for seat in self.seats)
        return actions == list(zip(self._agents, expected, strict=True))

    def _store(self, slot: int, result: StepResult) -> None:
        """Store a result's observations, its movers and the movers' masks."""
        first_row, sources = slot * len(self._agents), self._slots[slot].masks
        for agent, observation in result.observations.items():
            seat = self._seat(agent)
            self._view_of[seat].write_observation(first_row + seat, agent, observation)
        self._movers[slot] = movers = []
        if result.over:
            return
        for agent in result.movers:
            movers.append(first_row + self._seat_of[agent])
        if self._has_had_masks or self._is_nested or sources.may_have_masks(result.infos):
            self._store_masks(first_row, result, sources)

    def _store_masks(self, first_row: int, result: StepResult, sources: MaskSources) -> None:
        for agent in result.movers:
            seat, observation = self._seat_of[agent], result.observations[agent]
            view, infos = self._view_of[seat], result.infos
            try:
                masks = sources.find(agent, view.observation, view.action, observation, infos)
            except MaskError as error:
                raise SeatError(agent, str(error)) from None
            self._has_had_masks |= bool(masks)
            view.write_masks(first_row + seat, masks)

    def _observe_off_turn(self, rows: Indices) -> None:
        """Fetch the observations of waiting seats, which bootstrap when a match is truncated."""
        for row in rows.tolist():
            slot, seat = divmod(row, len(self._agents))
            if self._movers[slot] in ([], [row]):
                continue
            self._current_slot, agent = slot, self._agents[seat]
            native = self._slots[slot].environment.native
            if agent in native.agents:
                self._view_of[seat].write_observation(row, agent, native.observe(agent))

    def _read_infos(self, result: StepResult, key: str, by_seat: NDArray[np.float64]) -> None:
        # The common info is read first, so that a seat's own value overrides it.
        infos = result.infos if result.reported is None else result.reported
        for agent in sorted(infos, key=lambda agent: agent != COMMON):
            if (value := _look_up(infos[agent], key)) is None:
                continue
            try:
                if agent == COMMON:  # The value may be a list with a number for each seat.
                    by_seat[:] = np.asarray(value, float)
                else:
                    by_seat[self._seat(agent)] = float(value)
            except (TypeError, ValueError):
                problem = f"the info {key!r} is no number: {reprlib.repr(value)}"
                raise SeatError(self._agents[0] if agent == COMMON else agent, problem) from None

    def _seat(self, agent: Agent) -> int:
        if (seat := self._seat_of.get(agent)) is None:
            raise SeatError(agent, "it is not among the environment's possible_agents")
        return seat

    @contextmanager
    def _reporting_mistakes(self) -> Iterator[None]:
        try:
            yield
        except SeatError as error:
            raise self._mistake(error.agent, str(error)) from None
        except (TypeError, ValueError) as error:
            if not _OLD_UNDER_NEW.search(str(error)):
                raise
            problem = (
                f"the game has Gym's old interface, but a wrapper expects the new one ({error}); "
                "name the game without wrappers as python:MODULE:CLASS, or have reset() take "
                f"`seed` and `options`, and step() return ({FIVE_VALUES})"
            )
            raise self._mistake(self._agents[0], problem) from None

    def _mistake(self, agent: Agent, problem: str) -> InputError:
        slot = self._current_slot
        return mistake(str(agent), self._steps[slot], self._seeds[slot], problem)


def _look_up(info: Any, key: str) -> Any:
    if not isinstance(info, Mapping):
        return None
    outer, dot, inner = key.partition(".")
    return info[key] if key in info else _look_up(info.get(outer), inner) if dot else None
