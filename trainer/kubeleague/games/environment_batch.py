"""Makes a batched game of as many single environments as it has slots."""

import reprlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import gymnasium
import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.environments import Agent, Environment, Tick, TurnBased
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
from kubeleague.games.mistakes import at, copy_into, mistake
from kubeleague.spec.game import GameSpec

# RLlib's key for infos that concern all agents.
_COMMON = "__common__"


class EnvironmentBatch(Game):
    def __init__(
        self,
        first: Environment,
        make: Callable[[int, Params], Environment],
        first_params: Params,
        spec: GameSpec,
        slots: int,
    ) -> None:
        """`make(slot, params)` builds the others when needed, and anew when the params change."""
        self._make, self._mask_key, self._info_keys = make, spec.mask_key, spec.info_keys
        self._environments = {0: (first, first_params)}
        self._agents = first.agents()
        self._seat_of = {agent: seat for seat, agent in enumerate(self._agents)}
        self.kinds, self.seats = self._sort_into_kinds(first)
        self.turn_based = first.turn_based
        # An environment may be heavy, but one of turns is mostly a board or some cards.
        self.most_slots = 128 if isinstance(first, TurnBased) else 64
        self.scripted_players = first.attribute("scripted_players") or {}
        self.render_modes = (first.attribute("metadata") or {}).get("render_modes", ())

        rows = slots * len(self.seats)
        self._seen = [describe_space(kind.observation) for kind in self.kinds]
        self._done = [describe_space(kind.action) for kind in self.kinds]
        # Copies, since an environment may reuse its arrays.
        self._observations = [space.zeros(rows) for space in self._seen]
        self._masks = [space.all_legal(rows) for space in self._done]
        self._movers: list[list[int]] = [[] for _ in range(slots)]
        self._seeds, self._steps = [0] * slots, [0] * slots

    def reset(self, slots: Indices, seeds: Indices, params: Sequence[Params]) -> None:
        for slot, seed, drawn in zip(slots.tolist(), seeds.tolist(), params, strict=True):
            self._seeds[slot], self._steps[slot] = seed, 0
            self._take_in(slot, self._environment(slot, drawn).reset(seed))

    def movers(self, slots: Indices) -> Indices:
        return np.array([row for slot in slots.tolist() for row in self._movers[slot]], np.int64)

    def observe(self, kind: int, rows: Indices) -> View:
        if self.turn_based and len(self.seats) > 1:
            self._observe_off_turn(rows)
        return View(
            {path: values[rows] for path, values in self._observations[kind].items()},
            {path: values[rows] for path, values in self._masks[kind].items()},
        )

    def step(self, slots: Indices, actions: Sequence[Tree]) -> Events:
        shape = len(slots), len(self.seats)
        rewards, left, cut = np.zeros(shape), np.zeros(shape, bool), np.zeros(shape, bool)
        ended, timed_out = np.zeros(len(slots), bool), np.zeros(len(slots), bool)
        infos = {key: np.full(shape, np.nan) for key in self._info_keys}
        for index, slot in enumerate(slots.tolist()):
            chosen = {}
            for row in self._movers[slot]:
                seat = row % len(self.seats)
                kind = self.seats[seat].kind
                chosen[self._agents[seat]] = self._done[kind].value_at(actions[kind], row)
            self._steps[slot] += 1
            tick = self._environments[slot][0].step(chosen)
            self._take_in(slot, tick)
            for agent, reward in tick.rewards.items():
                rewards[index, self._seat(agent, slot)] = reward
            for flags, agents in ((left, tick.terminated), (cut, tick.truncated)):
                for agent in agents:
                    flags[index, self._seat(agent, slot)] = True
            ended[index], timed_out[index] = tick.over, tick.timed_out
            for key, values in infos.items():
                self._read_infos(slot, tick, key, values[index])
        return Events(rewards, ended, timed_out, left, cut, infos)

    def render(self, slot: int) -> Any:
        environment = self._environments[slot][0]
        is_silent = environment.attribute("render_mode") in ("ansi", "rgb_array")
        return environment.native.render() if is_silent else None

    def close(self) -> None:
        with ExitStack() as stack:  # One that fails must not keep the others open.
            for environment, _ in self._environments.values():
                stack.callback(environment.close)

    def _sort_into_kinds(self, environment: Environment) -> tuple[list[Kind], list[Seat]]:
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

    def _environment(self, slot: int, drawn: Params) -> Environment:
        if slot in self._environments and self._environments[slot][1] != drawn:
            self._environments.pop(slot)[0].close()
        if slot not in self._environments:
            self._environments[slot] = self._make(slot, drawn), drawn
            if drawn and not self._has_the_same_actions(self._environments[slot][0]):
                problem = f"{dict(drawn)} changes the game's seats or spaces"
                raise InputError(f"spec.game.drawnParams: {problem}")
        return self._environments[slot][0]

    def _has_the_same_actions(self, environment: Environment) -> bool:
        """Observations are checked as they come."""
        actions = [(agent, environment.spaces(agent)[1]) for agent in environment.agents()]
        expected = (self.kinds[seat.kind].action for seat in self.seats)
        return actions == list(zip(self._agents, expected, strict=True))

    def _take_in(self, slot: int, tick: Tick) -> None:
        first_row = slot * len(self.seats)
        for agent, observation in tick.observations.items():
            self._write(slot, self._seat(agent, slot), observation, tick.infos.get(agent))
        movers = [] if tick.over else tick.movers
        self._movers[slot] = [first_row + self._seat_of[agent] for agent in movers]

    def _observe_off_turn(self, rows: Indices) -> None:
        """A match that is cut short needs the view of the seats that wait, too."""
        for row in rows.tolist():
            slot, seat = divmod(row, len(self.seats))
            if self._movers[slot] in ([], [row]):
                continue
            environment = self._environments[slot][0]
            if (
                isinstance(environment, TurnBased)
                and self._agents[seat] in environment.native.agents
            ):
                self._write(slot, seat, environment.native.observe(self._agents[seat]), None)

    def _write(self, slot: int, seat: int, observation: Any, info: Any) -> None:
        kind, row = self.seats[seat].kind, slot * len(self.seats) + seat
        holds_mask = isinstance(observation, Mapping) and self._mask_key in observation
        mask = observation[self._mask_key] if holds_mask else (info or {}).get(self._mask_key)
        try:
            values = self._seen[kind].flatten(observation)
            legal = self._done[kind].flatten_mask(mask)
        except (LookupError, TypeError, ValueError) as error:
            problem = f"the observation or its mask is not nested as its space is ({error!r})"
            raise self._mistake(slot, seat, f"{problem}: {reprlib.repr(observation)}") from None
        for path, buffer in self._masks[kind].items():
            if path not in legal:
                buffer[row] = True
        for what, given, buffers in (
            ("observation", values, self._observations[kind]),
            ("mask", legal, self._masks[kind]),
        ):
            for path, value in given.items():
                if unfit := copy_into(buffers[path], row, value):
                    raise self._mistake(slot, seat, f"{at(f'the {what}', path)} {unfit}")

    def _read_infos(self, slot: int, tick: Tick, key: str, by_seat: Array) -> None:
        # What is common comes first, so that a seat's own value replaces it.
        infos = tick.infos if tick.reported is None else tick.reported
        for agent in sorted(infos, key=lambda agent: agent != _COMMON):
            if (value := _look_up(infos[agent], key)) is None:
                continue
            seat = 0 if agent == _COMMON else self._seat(agent, slot)
            try:
                by_seat[slice(None) if agent == _COMMON else seat] = float(value)
            except (TypeError, ValueError):
                problem = f"the info {key!r} is no number: {reprlib.repr(value)}"
                raise self._mistake(slot, seat, problem) from None

    def _seat(self, agent: Agent, slot: int) -> int:
        if agent not in self._seat_of:
            problem = "it is not among the environment's possible_agents"
            raise mistake(str(agent), self._steps[slot], self._seeds[slot], problem)
        return self._seat_of[agent]

    def _mistake(self, slot: int, seat: int, problem: str) -> InputError:
        return mistake(self.seats[seat].name, self._steps[slot], self._seeds[slot], problem)


def _look_up(info: Any, key: str) -> Any:
    if not isinstance(info, Mapping):
        return None
    outer, dot, inner = key.partition(".")
    return info[key] if key in info else _look_up(info.get(outer), inner) if dot else None
