"""Detects in training that the sides cooperate, for games where random play cannot show it."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kubeleague.spec.base import Data

_MATCHES_NEEDED = 8


class CooperationEvidence(Data):
    """Evidence on whether a game is cooperative, from the training matches whose returns differ
    from the one return that random play always got."""

    together: int = 0
    """The matches that gave all sides the same return, or all a positive one if random got 0."""

    apart: int = 0

    def add_matches(self, returns: NDArray[Any], random_return: float) -> None:
        """`returns` has the shape [matches, sides]."""
        returns = returns[~np.isclose(returns, random_return).all(1)]
        are_together = np.isclose(returns, returns[:, :1]).all(1)
        if random_return == 0:
            are_together |= (returns > 0).all(1)
        self.together += int(are_together.sum())
        self.apart += int((~are_together).sum())

    def add(self, other: Self) -> None:
        self.together += other.together
        self.apart += other.apart

    @property
    def shows_cooperation(self) -> bool:
        return self.together >= _MATCHES_NEEDED and not self.apart
