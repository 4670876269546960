"""Whether the seats' returns rise and fall together."""

from collections.abc import Sequence

import numpy as np

from kubeleague.games.interface import Array
from kubeleague.probe.random_play import RandomPlay

_SEEDS = 16
# Counted are the seeds whose two matches ended with different returns.
_ENOUGH_IF_IDENTICAL, _ENOUGH = 3, 6
# Two independent seats reach it by chance about once in 10,000 times, with all the seeds.
_LEAST_CORRELATION = 0.8
_ROUNDING = 1e-6


def is_cooperative(play: RandomPlay, seats: Sequence[int]) -> bool:
    """Each seed is played twice, and the changes of the seats' returns are compared.

    Luck that all seats share is the same in both matches, so only the effect of play is left.
    """
    changes, longer = [], []
    matches = play.matches(_SEEDS, repeats=2)
    for first, second in zip(matches, matches, strict=False):
        returns = np.array([match.rewards.sum(0)[list(seats)] for match in (first, second)])
        if not np.isfinite(returns).all() or any(map(_is_zero_sum, returns)):
            return False
        if (change := returns[1] - returns[0]).any():
            changes.append(change)
            longer.append(len(second.rewards) - len(first.rewards))
        if len(changes) == _ENOUGH_IF_IDENTICAL and _are_identical(np.array(changes)):
            return True
    if len(changes) < _ENOUGH:
        return False
    return _least_correlation(np.array(changes), np.array(longer)) >= _LEAST_CORRELATION


def _is_zero_sum(returns: Array) -> bool:
    return bool(abs(returns.sum()) < _ROUNDING * np.abs(returns).sum())


def _are_identical(changes: Array) -> bool:
    return bool(np.ptp(changes, axis=1).max() <= _ROUNDING * np.abs(changes).max())


def _least_correlation(changes: Array, longer: Array) -> float:
    """Of any seat's changes with the sum of the others'. `changes` is [seeds, seats].

    The match's length is taken out first: rivals that are paid for each step that they survive
    all earn more in a longer match.
    """
    changes = changes / np.abs(changes).max()
    if longer.any():
        changes = changes - np.outer(longer, longer @ changes / (longer @ longer))
    others = changes.sum(1, keepdims=True) - changes
    lengths = np.linalg.norm(changes, axis=0) * np.linalg.norm(others, axis=0)
    return float(((changes * others).sum(0) / np.maximum(lengths, _ROUNDING**2)).min())
