"""Replays one match several times, to find state or randomness that the seed does not control."""

import hashlib
import time
from collections.abc import Iterator
from itertools import chain, islice, repeat

import numpy as np

from kubeleague.games.drawn_params import draw_params
from kubeleague.games.gymnasium_spaces import describe_space
from kubeleague.games.interface import Game
from kubeleague.games.random_actions import random_actions
from kubeleague.spec.sections.game import GameSpec

_MAX_STEPS, _MAX_SECONDS = 200, 2

_SAME_MATCH = "with the same seed and actions, a match differs"
_NOT_SEEDED = (
    f"{_SAME_MATCH} in another instance of the game, from step {{}} on, so replays will not play "
    "back; draw all chance from the seed that reset() gets"
)
_NOT_RESET = (
    f"{_SAME_MATCH} when it is played again, from step {{}} on; reset() must restore everything "
    "that a match changes"
)
_SHARED = (
    f"{_SAME_MATCH} while another is played beside it, from step {{}} on; instances of the game "
    "share something, such as a class attribute or a global random generator"
)


def repeatability_problem(game: Game, spec: GameSpec, slots: int) -> str | None:
    """Describe how matches with the same seed differ, if they do. `game` must be newly built."""

    def play(slot: int, seed: int = 0) -> Iterator[bytes]:
        steps = min(_MAX_STEPS, spec.max_steps or _MAX_STEPS)
        return islice(_digests(game, spec, slots, slot, seed), steps)

    # Use the last slots, because `choose_adapter` may have played a step in the first.
    slot, other_slot = slots - 1, slots - 2
    deadline, first = time.monotonic() + _MAX_SECONDS, []
    for digest in play(slot):
        first.append(digest)
        if time.monotonic() > deadline:
            break
    repeats = {_NOT_RESET: play(slot)}
    if slots > 1:
        # The other match runs twice as fast, because lockstep matches can hide a shared counter.
        other = chain(play(other_slot, seed=1), repeat(b""))
        beside = (digest for digest, _, _ in zip(play(slot), other, other, strict=False))
        repeats = {_NOT_SEEDED: play(other_slot), **repeats, _SHARED: beside}
    for problem, digests in repeats.items():
        for step, (expected, digest) in enumerate(zip(first, digests, strict=False), 1):
            if digest != expected:
                return problem.format(step)
    return None


def _digests(game: Game, spec: GameSpec, slots: int, slot: int, seed: int) -> Iterator[bytes]:
    """Play one match at random, and yield a hash of the observations and rewards at each step."""
    one_slot, random = np.array([slot]), np.random.default_rng(seed)
    spaces = [describe_space(kind.action) for kind in game.kinds]
    actions = [space.zeros(slots * len(game.seats)) for space in spaces]
    kind_of = np.array([seat.kind for seat in game.seats])
    game.reset(one_slot, np.array([seed]), [draw_params(spec.drawn_params, seed)])
    digest, is_over = hashlib.sha256(), False
    while not is_over:
        movers = game.movers(one_slot)
        for kind, space in enumerate(spaces):
            if len(rows := movers[kind_of[movers % len(kind_of)] == kind]):
                view = game.observe(kind, rows)
                for values in (rows % len(kind_of), *view.observations.values()):
                    digest.update(values.tobytes())
                for path, values in random_actions(space, view.masks, len(rows), random).items():
                    actions[kind][path][rows] = values
        events = game.step(one_slot, actions)
        digest.update(events.rewards.tobytes() + events.ended.tobytes())
        is_over = bool(events.ended[0])
        yield digest.digest()
