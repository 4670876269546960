"""The part of a game's rewards that no action changes, where it drowns out the rest."""

import numpy as np

from kubeleague.games.description import GameDescription
from kubeleague.games.interface import Array
from kubeleague.probe.random_play import RandomPlay
from kubeleague.spec.game import GameSpec

_MATCHES = 8
# How many times larger than the rest an offset must be.
_LEAST_RATIO = 10


def find_reward_offsets(
    play: RandomPlay, game: GameDescription, spec: GameSpec
) -> list[list[float]]:
    """By step and seat, for the rewards as the seats learn from them. Empty if there are none."""
    if (offsets := _offsets(play)) is None:
        return []
    for number, side in enumerate(spec.sides):
        if side.share_rewards:
            seats = [index for index, seat in enumerate(game.seats) if seat.side == number]
            offsets[:, seats] = offsets[:, seats].mean(1, keepdims=True)
    return list(offsets.tolist())


def _offsets(play: RandomPlay) -> Array | None:
    """Each step's mean reward, of shape [steps, seats], or None if the game has no such offset.

    Where matches differ in length, a reward for each step is no offset: it pays for the length.
    """
    rewards: list[Array] = []
    offsets = None
    for match in play.matches(_MATCHES):
        if not match.is_finished or (rewards and len(match.rewards) != len(rewards[0])):
            return None
        rewards.append(match.rewards)
        mean, rest = np.mean(rewards, 0), np.ptp(rewards, axis=0)
        if not np.abs(mean).sum() > _LEAST_RATIO * rest.sum():
            return None
        offsets = mean if rest.any() else None
    return offsets
