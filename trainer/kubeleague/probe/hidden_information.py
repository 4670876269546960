"""Finds out whether a turn-based game may hide information from a seat."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from kubeleague.games.description import GameDescription
from kubeleague.games.drawn_params import draw_params
from kubeleague.games.interface import Game, Tree, View
from kubeleague.games.random_actions import random_actions
from kubeleague.games.spaces import Space
from kubeleague.games.user_code import as_input_error
from kubeleague.spec.sections.game import GameSpec

_SEEDS, _MAX_STEPS, _DRAWS_FOR_ANOTHER_ACTION = 48, 100, 16
# Their matches are too long for the test, but their rules are known.
_OPEN_GAMES = r"pettingzoo:(pettingzoo\.classic\.)?(chess|go)_v\d+"
_SLOT = np.zeros(1, np.int64)


class _Turn(NamedTuple):
    """Hashes of a match's observations, actions and rewards, up to the result of one move."""

    known: int
    """Only the mover's own observations and actions."""

    since_first_turn: int
    """Everything since the mover's first turn."""

    whole: int


def may_hide_information(game: Game, description: GameDescription, spec: GameSpec) -> bool:
    """False if the game declares that it hides nothing, or if test matches show that.

    In those, what a seat knows must determine the whole match, given the seed: it sees every move.
    Without the seed, it must determine all since the seat's first turn: no chance is hidden. A die
    fails that test too, since from outside it looks like a hidden deck.
    """
    if game.hides_information:
        return True
    if re.fullmatch(_OPEN_GAMES, spec.name):
        return False
    with as_input_error("spec.game"):
        game.reset(_SLOT, _SLOT, [draw_params(spec.drawn_params, 0)])
        if game.can_copy or game.openspiel_state(0) is not None:
            return False
        for_any_seed: dict[int, int] = {}
        distinct = set()
        for seed in range(_SEEDS):
            usual = [*_play(game, description, spec, seed, varied_step=None)]
            steps = range(seed % max(1, len(usual)), len(usual), _SEEDS)
            varied = [_play(game, description, spec, seed, step) for step in steps]
            for_this_seed: dict[int, int] = {}
            for turn in chain(usual, *varied):
                if turn is None:  # The rest of the match could hold anything.
                    return True
                known, since_first_turn, whole = turn
                if (
                    for_this_seed.setdefault(known, whole) != whole
                    or for_any_seed.setdefault(known, since_first_turn) != since_first_turn
                ):
                    return True
            distinct.add(tuple(usual))
    # If hardly two matches began alike, as with a deal of many cards, the test has shown nothing.
    return len(distinct) > _SEEDS / 2


def _play(
    game: Game, description: GameDescription, spec: GameSpec, seed: int, varied_step: int | None
) -> Iterator[_Turn | None]:
    """Every match draws the same actions, except at `varied_step`. Yields None at the end if the
    match is too long to finish."""
    game.reset(_SLOT, _SLOT + seed, [draw_params(spec.drawn_params, seed)])
    actions = [kind.action.zeros(len(game.seats)) for kind in description.kinds]
    history: list[object] = []
    known: dict[int, int] = {}
    first_turns: dict[int, int] = {}
    mover = None

    def turn_of(seat: int) -> _Turn:
        return _Turn(known[seat], hash((*history[first_turns[seat] :],)), hash((*history,)))

    for step in range(_MAX_STEPS):
        for seat in game.movers(_SLOT).tolist():
            kind = game.seats[seat].kind
            view = game.observe(kind, np.array([seat]))
            first_turns.setdefault(seat, len(history))
            history.append(seen := (seat, _bytes(view.observations), _bytes(view.masks)))
            if mover is not None:
                yield turn_of(mover)
            action = _draw(description.kinds[kind].action, view, step, step == varied_step)
            for path, chosen in action.items():
                actions[kind][path][seat] = chosen[0]
            history.append(_bytes(action))
            mover, known[seat] = seat, hash((known.get(seat, 0), seen, _bytes(action)))
        events = game.step(_SLOT, actions)
        history.append(events.rewards.tobytes())
        if events.ended[0] or step + 1 == spec.max_steps:
            if mover is not None:
                yield turn_of(mover)
            return
    yield None


def _draw(space: Space, view: View, step: int, is_varied: bool) -> Tree:
    random = np.random.default_rng(step)
    usual = random_actions(space, view.masks, 1, random)
    draws = range(_DRAWS_FOR_ANOTHER_ACTION * is_varied)
    others = (random_actions(space, view.masks, 1, random) for _ in draws)
    return next((other for other in others if _bytes(other) != _bytes(usual)), usual)


def _bytes(tree: Tree) -> bytes:
    return b"".join(values.tobytes() for values in tree.values())
