"""Examines a game's `copy` with random play: whether it is sound, and whether it has chance."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.drawn_params import draw_params
from kubeleague.games.interface import Game, Indices
from kubeleague.games.turns import TurnStepper
from kubeleague.spec.sections.game import GameSpec

_MATCHES, _MAX_STEPS = 16, 300
# Even if a game has a thousand first positions, this many seeds give dozens that begin alike.
_MOST_SEEDS = 256
_SOURCE, _COPY = np.array([0]), np.array([1])
# Rare chance may show in one set of matches and not in another. This many cases are no accident.
_ENOUGH_CASES = 5

_CHANGES_SOURCE = "playing on in a copy changes the match that it was copied from"


class _Step(NamedTuple):
    """One step of a match, and what a copy that was made before it did with the same action."""

    outcome: int
    copy_differs: bool = False
    problem: str | None = None


def has_chance(game: Game, spec: GameSpec) -> bool:
    """Whether a step of random play ever differs between a match and a copy with a new seed."""
    return any(step.copy_differs for step in islice(_steps(game, spec, copies=True), _MAX_STEPS))


def check_copies(game: Game, spec: GameSpec) -> None:
    """Raises an `InputError` that says what is wrong with the game's `copy`, if anything is."""
    if problem := _problem(game, spec):
        raise InputError(f"spec.game: {problem}")


def _problem(game: Game, spec: GameSpec) -> str | None:
    alone, again, copied = (
        list(islice(_steps(game, spec, copies=copies), _MAX_STEPS))
        for copies in (False, False, True)
    )
    if copied and copied[-1].problem:
        return copied[-1].problem
    if alone == again and [step.outcome for step in alone] != [step.outcome for step in copied]:
        return _CHANGES_SOURCE
    copies_that_differ = sum(step.copy_differs for step in copied)
    seed_matters = list(islice(_whether_seeds_matter(game, spec), _MATCHES))
    if sum(seed_matters) >= _ENOUGH_CASES and not copies_that_differ:
        return "a copy knows its source's future chance; draw that again from the copy's seed"
    is_deterministic = len(seed_matters) >= _ENOUGH_CASES and not any(seed_matters)
    if is_deterministic and copies_that_differ >= _ENOUGH_CASES:
        return "a copy plays on differently from its source, although the game has no chance"
    return None


def _steps(game: Game, spec: GameSpec, *, copies: bool) -> Iterator[_Step]:
    """Plays random matches, and stops at the first problem."""
    stepper, random = TurnStepper(game, 2), np.random.default_rng(0)
    for seed in range(_MATCHES):
        is_over = not _start(stepper, spec, _SOURCE, seed, seed)
        while not is_over:
            choice, copy_seed = _random_choice(stepper, random), random.integers(2**31, size=1)
            if copies:
                position = _position(stepper, _SOURCE)
                stepper.copy(_SOURCE, _COPY, copy_seed)
                if _position(stepper, _COPY) != position:
                    yield _Step(
                        0, problem="a copy's mover, observation or mask is not its source's"
                    )
                    return
                copys_outcome, _ = _step(stepper, _COPY, choice)
                if _position(stepper, _SOURCE) != position:
                    yield _Step(0, problem=_CHANGES_SOURCE)
                    return
            outcome, is_over = _step(stepper, _SOURCE, choice)
            yield _Step(outcome, copies and copys_outcome != outcome)


def _whether_seeds_matter(game: Game, spec: GameSpec) -> Iterator[bool]:
    """For each two seeds whose matches begin alike: whether the same actions lead them apart."""
    stepper, random = TurnStepper(game, 2), np.random.default_rng(0)
    seed_of_position: dict[int, int] = {}
    for seed in range(_MOST_SEEDS):
        if not _start(stepper, spec, _SOURCE, seed, draw=0):
            continue
        if (earlier := seed_of_position.setdefault(_position(stepper, _SOURCE), seed)) != seed:
            _start(stepper, spec, _COPY, earlier, draw=0)
            for _ in range(_MAX_STEPS):
                choice = _random_choice(stepper, random)
                first, is_over = _step(stepper, _SOURCE, choice)
                second, _ = _step(stepper, _COPY, choice)
                if is_over or first != second:
                    break
            yield first != second


def _start(stepper: TurnStepper, spec: GameSpec, slot: Indices, seed: int, draw: int) -> bool:
    """Starts a match with the parameters of the seed `draw`. False if it has no first mover."""
    stepper.game.reset(slot, np.array([seed]), [draw_params(spec.drawn_params, draw)])
    return not len(stepper.find_movers(slot))


def _random_choice(stepper: TurnStepper, random: np.random.Generator) -> Indices:
    _, masks = stepper.observe(_SOURCE, stepper.seats[0])
    return random.choice(np.flatnonzero(masks[0]), size=1)


def _position(stepper: TurnStepper, slot: Indices) -> int:
    has_no_mover = np.array([len(stepper.find_movers(slot)) > 0])
    return int(stepper.hashes(slot, np.zeros((1, 0)), has_no_mover)[0])


def _step(stepper: TurnStepper, slot: Indices, choice: Indices) -> tuple[int, bool]:
    rewards, ended = stepper.step(slot, choice)
    return int(stepper.hashes(slot, rewards, ended)[0]), bool(ended[0])
