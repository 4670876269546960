"""Confidence intervals at 95%."""

import math
from statistics import NormalDist

Z_95 = NormalDist().inv_cdf(0.975)


def wilson_interval(score: float, matches: float) -> tuple[float, float]:
    """The interval of a mean score. Draws lower the variance, so with draws it is a little wide."""
    spread = Z_95**2 / matches
    centre = (score + spread / 2) / (1 + spread)
    radius = Z_95 * math.sqrt(score * (1 - score) / matches + spread / (4 * matches)) / (1 + spread)
    return max(0.0, centre - radius), min(1.0, centre + radius)


def mean_interval(
    total: float, total_of_squares: float, count: float, distinct: float | None = None
) -> tuple[float, float] | None:
    """Where some values are repeats, the interval is as wide as `distinct` values would make it."""
    distinct = count if distinct is None else distinct
    if distinct < 2:
        return None
    mean = total / count
    radius = Z_95 * math.sqrt(max(0, total_of_squares - total * mean) / (count - 1) / distinct)
    return mean - radius, mean + radius
