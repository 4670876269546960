"""Detects a cooperative game: one in which the seats' returns rise and fall together."""

import math
from collections.abc import Sequence

import numpy as np

from kubeleague.games.interface import Array
from kubeleague.probe.random_play import RandomPlay

_SEEDS = 32
_MIN_CORRELATION = 0.6
# The threshold in standard errors. Two independent seats exceed it about once in 4,000 times.
_MIN_SIGNIFICANCE = 3.5
_MIN_CHANGES = 4
# If at most this share of matches has rewards, independent seats are rarely rewarded together.
_RARE_SHARE = 0.25
_ROUNDING = 1e-6


def is_cooperative(play: RandomPlay, seats: Sequence[int]) -> bool:
    """Play each seed twice, and test whether the seats' returns change in the same direction.

    Luck that all seats share is the same in both matches, so only the actions' effect remains.
    """
    rewards: list[Array] = []
    for match in play.matches(_SEEDS, repeats=2):
        rewards.append(match.rewards[:, list(seats)])
        if not np.isfinite(rewards[-1]).all() or _is_zero_sum(rewards[-1].sum(0)):
            return False
    returns, lengths = np.array([steps.sum(0) for steps in rewards]), np.array([*map(len, rewards)])
    if np.ptp(returns, axis=1).max() <= _ROUNDING * np.abs(returns).max():
        # Returns that never vary prove nothing: random play may never decide a contest.
        return bool(np.ptp(returns[:, 0]) > _ROUNDING * np.abs(returns).max())
    if 0 < returns.any(1).mean() <= _RARE_SHARE and all(map(_rewards_all_or_none, rewards)):
        return True
    if np.mean([steps[-1].min() < 0 < steps[-1].max() for steps in rewards]) >= 0.5:
        return False  # Most matches end by rewarding one seat and penalising another.

    pairs = len(rewards) // 2
    changes, longer = (values[1::2] - values[::2][:pairs] for values in (returns, lengths))
    has_changed = changes.any(1)
    if (count := int(has_changed.sum())) < _MIN_CHANGES:
        return False
    needed = math.tanh(_MIN_SIGNIFICANCE / math.sqrt(count - 3))
    correlation = _min_correlation(changes[has_changed], longer[has_changed])
    return correlation >= max(needed, _MIN_CORRELATION)


def constant_return(play: RandomPlay, seats: Sequence[int]) -> float | None:
    """The return of every seat in every random match, if it is always the same.

    Random play then says nothing about cooperation, and only training can show it.
    """
    first = None
    for match in play.matches(_SEEDS, repeats=2):
        returns = match.rewards[:, list(seats)].sum(0)
        first = float(returns[0]) if first is None else first
        if not np.allclose(returns, first):
            return None
    return first


def _rewards_all_or_none(rewards: Array) -> bool:
    return bool(((rewards > 0).all(1) | (rewards == 0).all(1)).all())


def _is_zero_sum(returns: Array) -> bool:
    return bool(abs(returns.sum()) < _ROUNDING * np.abs(returns).sum())


def _min_correlation(changes: Array, longer: Array) -> float:
    """The lowest correlation of a seat's `changes` ([seeds, seats]) with the sum of the others'.

    The change in match length, `longer`, is regressed out first, because rivals that are rewarded
    for each step that they survive all earn more in a longer match.
    """
    changes = changes / np.abs(changes).max()
    if longer.any():
        changes = changes - np.outer(longer, longer @ changes / (longer @ longer))
    others = changes.sum(1, keepdims=True) - changes
    norms = np.linalg.norm(changes, axis=0) * np.linalg.norm(others, axis=0)
    return float(((changes * others).sum(0) / np.maximum(norms, _ROUNDING**2)).min())
