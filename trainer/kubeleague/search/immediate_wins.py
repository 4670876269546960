"""Finds the actions that win at once, by playing them. That needs no forward pass."""

import numpy as np

from kubeleague.games.interface import Array, Indices
from kubeleague.games.turns import TurnStepper
from kubeleague.search.game_properties import GameProperties

NO_WIN = -1


def find_immediate_wins(
    stepper: TurnStepper, properties: GameProperties, slots: Indices, masks: Array, spare: Indices
) -> tuple[Indices, Array]:
    """Plays each choice in `masks` in a copy of its match, in the slots `spare`.

    Returns for each match a winning choice or NO_WIN, and that choice's rewards for all seats.
    """
    wins = np.full(len(slots), NO_WIN)
    winning_rewards = np.zeros((len(slots), len(properties.side_of_seat)))
    sides, pairs = properties.side_of_seat[stepper.seats[slots]], np.argwhere(masks)
    for start in range(0, len(pairs), len(spare)):
        places, choices = pairs[start : start + len(spare)].T
        copies = spare[: len(places)]
        stepper.copy(slots[places], copies, np.zeros_like(copies))
        rewards, ended = stepper.step(copies, choices)
        if (ended := ended & ~stepper.timed_out[copies]).any():
            rewards = properties.own_rewards(rewards, ended)
            won = properties.winners(rewards, ended) == sides[places]
            wins[places[won]], winning_rewards[places[won]] = choices[won], rewards[won]
    return wins, winning_rewards
