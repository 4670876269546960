"""Plays the random matches that the probes examine."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from kubeleague.games.drawn_params import draw_params
from kubeleague.games.gymnasium_spaces import describe_space
from kubeleague.games.interface import Array, Events, Game, Tree
from kubeleague.games.user_code import as_input_error
from kubeleague.players.controller import draw_seed
from kubeleague.players.standard_scripts import RandomController
from kubeleague.spec.sections.game import GameSpec

_MAX_MATCH_STEPS = 1000
# No new match starts beyond these totals. Unlike a time limit, they are the same on every machine.
_MAX_STEPS, _MAX_DECISIONS = 6000, 20_000
_OBSERVATIONS_KEPT = 64
MAX_DISTINCT_SEATS = 8
"""If a kind has more seats than this, they are treated as interchangeable members of a crowd."""

_SLOT = np.zeros(1, np.int64)


@dataclass
class RandomMatch:
    """The rewards and a sample of the observations of one match of random play."""

    rewards: Array
    """The reward of each seat at each step: [steps, seats]."""

    is_finished: bool
    """False if the match was too long to be played to its end."""

    observations: dict[int, list[Tree]]
    """By seat: a uniform sample of its observations when it acted. Each array has one row."""

    shared_views: dict[int, list[bool]]
    """By kind, for each step in which several of its seats acted: whether they all saw the same."""


class RandomPlay:
    """Plays random matches with fixed seeds on demand, and caches them for all probes to share."""

    def __init__(self, game: Game, spec: GameSpec, on_step: Callable[[], None]) -> None:
        self._game, self._spec, self._on_step = game, spec, on_step
        self._actions = [describe_space(kind.action) for kind in game.kinds]
        self._kind_of_seat = np.array([seat.kind for seat in game.seats])
        self._played: dict[tuple[int, int], RandomMatch] = {}
        self._steps = self._decisions = 0

    def matches(self, count: int, repeats: int = 1) -> Iterator[RandomMatch]:
        """Yield the matches of up to `count` seeds, each `repeats` times with different actions."""
        for key in np.ndindex(count, repeats):
            if key not in self._played:
                if self._steps >= _MAX_STEPS or self._decisions >= _MAX_DECISIONS:
                    return
                with as_input_error("spec.game"):
                    self._played[key] = self._play(*key)
            yield self._played[key]

    def _play(self, seed: int, repeat: int) -> RandomMatch:
        random = np.random.default_rng([seed, repeat])
        players = [RandomController(space, draw_seed(random)) for space in self._actions]
        sample = _ObservationSample(random)
        self._game.reset(_SLOT, _SLOT + seed, [draw_params(self._spec.drawn_params, seed)])
        rewards: list[Array] = []
        is_finished = False
        while not is_finished and len(rewards) < _MAX_MATCH_STEPS:
            events = self._step(players, sample)
            self._on_step()
            rewards.append(np.array(events.rewards[0], float))
            is_finished = bool(events.ended[0]) or len(rewards) == self._spec.max_steps
        self._steps += len(rewards)
        return RandomMatch(np.array(rewards), is_finished, sample.kept, sample.shared_views)

    def _step(self, players: list[RandomController], sample: "_ObservationSample") -> Events:
        movers = self._game.movers(_SLOT)
        self._decisions += len(movers)
        actions = [space.zeros(len(self._kind_of_seat)) for space in self._actions]
        for kind, player in enumerate(players):
            if len(rows := movers[self._kind_of_seat[movers] == kind]):
                view = self._game.observe(kind, rows)
                sample.add(kind, rows.tolist(), view.observations)
                for path, chosen in player.act(rows, view).items():
                    actions[kind][path][rows] = chosen
        return self._game.step(_SLOT, actions)


class _ObservationSample:
    """A reservoir sample of each seat's observations."""

    def __init__(self, random: np.random.Generator) -> None:
        self.kept: dict[int, list[Tree]] = defaultdict(list)
        self.shared_views: dict[int, list[bool]] = defaultdict(list)
        self._counts: dict[int, int] = defaultdict(int)
        self._random = random

    def add(self, kind: int, seats: list[int], observations: Tree) -> None:
        if len(seats) > 1:
            are_alike = all((values == values[0]).all() for values in observations.values())
            self.shared_views[kind].append(are_alike)
        for row, seat in enumerate(seats[:MAX_DISTINCT_SEATS]):
            self._counts[seat] += 1
            kept = self.kept[seat]
            is_full = len(kept) == _OBSERVATIONS_KEPT
            index = self._random.integers(self._counts[seat]) if is_full else len(kept)
            if index < _OBSERVATIONS_KEPT:
                copy = {path: values[row : row + 1].copy() for path, values in observations.items()}
                kept[index : index + 1] = [copy]
