"""Finds out whether a turn-based game may keep secrets from a seat."""

from collections.abc import Iterator

import numpy as np

from kubeleague.games.description import GameDescription
from kubeleague.games.drawn_params import draw_params
from kubeleague.games.interface import Game, Tree
from kubeleague.games.random_actions import random_actions
from kubeleague.games.user_code import as_input_error
from kubeleague.spec.sections.game import GameSpec

_SEEDS, _MAX_STEPS = 48, 40
_SLOT = np.zeros(1, np.int64)


def may_keep_secrets(game: Game, description: GameDescription, spec: GameSpec) -> bool:
    """False if the game declares that it hides nothing, or if test matches show that.

    PettingZoo has no way to declare it. There, each seat's own observations and actions must
    determine all that has happened since its first turn, and what its action leads to. A die fails
    that test too, since from outside it looks like a hidden deck.
    """
    if game.hides_information:
        return True
    with as_input_error("spec.game"):
        game.reset(_SLOT, _SLOT, [draw_params(spec.drawn_params, 0)])
        if game.can_copy or game.openspiel_state(0) is not None:
            return False
        histories: dict[int, int] = {}
        distinct = set()
        for seed in range(_SEEDS):
            usual = [*_play(game, description, spec, seed, varied_step=None)]
            varied = _play(game, description, spec, seed, seed % max(1, len(usual)))
            if any(histories.setdefault(own, whole) != whole for own, whole in (*usual, *varied)):
                return True
            distinct.add(tuple(usual))
    # If hardly two matches began alike, as with a deal of many cards, the test has shown nothing.
    return len(distinct) > _SEEDS / 2


def _play(
    game: Game, description: GameDescription, spec: GameSpec, seed: int, varied_step: int | None
) -> Iterator[tuple[int, int]]:
    """After each move, yields hashes of what the mover knew, and of all since its first turn.

    Every match draws the same actions, except at `varied_step`.
    """
    game.reset(_SLOT, _SLOT + seed, [draw_params(spec.drawn_params, seed)])
    actions = [kind.action.zeros(len(game.seats)) for kind in description.kinds]
    events_so_far: list[object] = []
    known: dict[int, int] = {}
    first_turns: dict[int, int] = {}
    mover = None

    def hashes(seat: int) -> tuple[int, int]:
        return known[seat], hash(tuple(events_so_far[first_turns[seat] :]))

    for step in range(_MAX_STEPS):
        for seat in game.movers(_SLOT).tolist():
            kind = game.seats[seat].kind
            view = game.observe(kind, np.array([seat]))
            first_turns.setdefault(seat, len(events_so_far))
            events_so_far.append(seen := (seat, _bytes(view.observations), _bytes(view.masks)))
            if mover is not None:
                yield hashes(mover)
            random = np.random.default_rng([step, seed + 1 if step == varied_step else 0])
            action = random_actions(description.kinds[kind].action, view.masks, 1, random)
            for path, chosen in action.items():
                actions[kind][path][seat] = chosen[0]
            events_so_far.append(_bytes(action))
            mover, known[seat] = seat, hash((known.get(seat, 0), seen, _bytes(action)))
        events = game.step(_SLOT, actions)
        events_so_far.append(events.rewards.tobytes())
        if events.ended[0]:
            if mover is not None:
                yield hashes(mover)
            return


def _bytes(tree: Tree) -> bytes:
    return b"".join(values.tobytes() for values in tree.values())
