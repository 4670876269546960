"""Finds reward offsets: rewards that no action changes, and that drown out the other rewards."""

from collections.abc import Sequence

import numpy as np

from kubeleague.games.description import GameDescription
from kubeleague.games.interface import Array
from kubeleague.probe.random_play import RandomPlay
from kubeleague.spec.base import Data
from kubeleague.spec.sections.game import GameSpec

_SEEDS = 8
# An offset must be this many times larger than the range of the remaining rewards.
_MIN_RATIO = 10


class RewardOffsets(Data):
    """The part of each seat's rewards that no action changes, which is subtracted for learning.

    Each innermost list has a number for each seat.
    """

    by_step: list[list[float]]
    """Each step's offset, if matches are equally long. An early end subtracts the rest at once."""

    before_the_end: list[float]
    at_the_end: list[float]
    """The offset of each earlier step and of the last step, if chance decides a match's length."""


def find_reward_offsets(
    play: RandomPlay, game: GameDescription, spec: GameSpec
) -> RewardOffsets | None:
    """Return the offsets of the rewards that seats learn from, or None if they are not dominant.

    If actions change a match's length, a reward for each step is not an offset: it rewards the
    length. So each seed is played twice, and both matches must be equally long.
    """
    rewards: list[Array] = []
    for match in play.matches(_SEEDS, repeats=2):
        if not match.is_finished or (len(rewards) % 2 and len(match.rewards) != len(rewards[-1])):
            return None
        rewards.append(_with_shared_rewards(match.rewards, game, spec))
        offsets, size, rest = _split(rewards)
        if not size > _MIN_RATIO * rest:
            return None
    return offsets if rewards and rest else None


def _split(rewards: Sequence[Array]) -> tuple[RewardOffsets, float, float]:
    """The offsets, their total size in a match, and the total range of what is left."""
    zeros = np.zeros(rewards[0].shape[1]).tolist()
    if len({len(match) for match in rewards}) == 1:
        mean = np.mean(rewards, 0)
        offsets = RewardOffsets(by_step=mean.tolist(), before_the_end=zeros, at_the_end=zeros)
        return offsets, np.abs(mean).sum(), np.ptp(rewards, axis=0).sum()
    earlier = np.concatenate([match[:-1] for match in rewards])
    last, steps = np.array([match[-1] for match in rewards]), len(earlier) / len(rewards)
    offsets = RewardOffsets(
        by_step=[], before_the_end=earlier.mean(0).tolist(), at_the_end=last.mean(0).tolist()
    )
    size = steps * np.abs(earlier.mean(0)).sum() + np.abs(last.mean(0)).sum()
    return offsets, size, steps * np.ptp(earlier, axis=0).sum() + np.ptp(last, axis=0).sum()


def _with_shared_rewards(rewards: Array, game: GameDescription, spec: GameSpec) -> Array:
    rewards = rewards.copy()
    for number, side in enumerate(spec.sides):
        if side.share_rewards:
            seats = [index for index, seat in enumerate(game.seats) if seat.side == number]
            rewards[:, seats] = rewards[:, seats].mean(1, keepdims=True)
    return rewards
