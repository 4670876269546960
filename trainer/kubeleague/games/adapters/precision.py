"""Detects observations that lose their differences in the dtype that their space declares."""

from typing import Any

import numpy as np

from kubeleague.games.interface import Array
from kubeleague.games.mistakes import at

# An element needs at least this many representable values between its minimum and maximum.
_MIN_LEVELS = 8
# Relative differences below this are taken for the rounding errors of the game's own arithmetic.
_NOISE = 1e-12


class PrecisionMonitor:
    """Tracks the range of each element of one Box, to tell if the Box's dtype is too coarse."""

    def __init__(self, path: str, dtype: np.dtype[Any]) -> None:
        self._path, self._dtype = path, dtype
        self._min: Array = np.full(1, np.nan)
        self._max: Array = np.full(1, np.nan)

    def add(self, given: Any) -> None:
        values = np.ravel(given)
        if not np.can_cast(values.dtype, self._dtype):
            self._min = np.fmin(self._min, values, dtype=float)
            self._max = np.fmax(self._max, values, dtype=float)

    def problem(self) -> str | None:
        with np.errstate(invalid="ignore"):
            spread, size = self._max - self._min, np.abs(self._max)
        resolution = size * np.finfo(self._dtype).eps
        lost = np.flatnonzero((spread > size * _NOISE) & (spread < _MIN_LEVELS * resolution))
        if not len(lost):
            return None
        return (
            f"{at('the observation', self._path)} ranges from {self._min[lost[0]]} to "
            f"{self._max[lost[0]]} at [{lost[0]}], and its space's {self._dtype} cannot hold "
            "such differences; declare the Box with dtype=np.float64"
        )
