"""Plays a test's own environment through the batched interface, with no league around it."""

from dataclasses import dataclass, field

import numpy as np

from kubeleague.games.gymnasium_spaces import describe_space
from kubeleague.games.random_actions import random_actions
from kubeleague.games.registry import build_game
from kubeleague.games.user_code import Trust
from kubeleague.spec.sections.game import GameSpec

SLOT = np.zeros(1, np.int64)


def call(make):
    """The factory that `build` names."""
    return make()


def build(make, slots=1, warn=None, **fields):
    """`make` is a game's name, or a function that returns the game."""
    spec = GameSpec(name=make if isinstance(make, str) else f"python:{__name__}:call", **fields)
    if not isinstance(make, str):
        spec = spec.model_copy(update={"params": {"make": make}})
    return build_game(spec, slots, Trust(everything=True), warn=warn)


@dataclass
class Match:
    seats: list = field(default_factory=list)
    warnings: list = field(default_factory=list)
    events: list = field(default_factory=list)
    views: list = field(default_factory=list)

    @property
    def returns(self):
        return sum(events.rewards[0] for events in self.events).tolist()

    @property
    def steps(self):
        return len(self.events)

    @property
    def timed_out(self):
        return bool(self.events[-1].timed_out[0])

    @property
    def masks(self):
        """Of each decision, as lists of 0 and 1 by path."""
        return [{p: m[0].astype(int).tolist() for p, m in v.masks.items()} for v in self.views]


def play(make, action=None, seed=0, **fields):
    """One match, in which every seat takes `action`, or else a legal one at random."""
    match, random = Match(), np.random.default_rng(0)
    game = build(make, warn=match.warnings.append, **fields)
    match.seats = [seat.name for seat in game.seats]
    spaces = [describe_space(kind.action) for kind in game.kinds]
    actions = [space.zeros(len(game.seats)) for space in spaces]
    game.reset(SLOT, SLOT + seed, [{}])
    for _ in range(fields.get("maxSteps", 1000)):
        for row in game.movers(SLOT):
            kind = game.seats[row].kind
            match.views.append(view := game.observe(kind, np.array([row])))
            for path, value in random_actions(spaces[kind], view.masks, 1, random).items():
                actions[kind][path][row] = value[0] if action is None else action
        match.events.append(game.step(SLOT, actions))
        if match.events[-1].ended[0]:
            break
    game.close()
    return match
