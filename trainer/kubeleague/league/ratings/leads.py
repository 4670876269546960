"""How much stronger one frozen player is than another, with a 95% interval."""

import math
from typing import NamedTuple

from kubeleague.league.ratings.bradley_terry import POINTS_PER_LOG_ODDS, PairCounts, fit
from kubeleague.league.ratings.intervals import Z_95
from kubeleague.league.state import FrozenPlayer


class Lead(NamedTuple):
    """A difference of two ratings or of two mean returns."""

    value: float
    interval: tuple[float, float]


def lead_in_rating(player: str, other: str, counts: PairCounts, sides: int) -> Lead:
    """Two ratings' own intervals do not give this one, since their errors are correlated."""
    fitted = fit(counts, [*dict.fromkeys([player, other, *counts.pairs])], by_side=sides == 2)
    first, second = fitted.places[player], fitted.places[other]
    lead = POINTS_PER_LOG_ODDS * float(fitted.strengths[first] - fitted.strengths[second])
    radius = POINTS_PER_LOG_ODDS * Z_95 * math.sqrt(fitted.variances_from(first)[second])
    return Lead(lead, (lead - radius, lead + radius))


def lead_in_return(player: FrozenPlayer, other: FrozenPlayer) -> Lead:
    """The store keeps only sums, so the interval cannot use that both played the same seeds. It is
    then a little wide."""
    lead = player.strength(has_winner=False) - other.strength(has_winner=False)
    bounds = (each.bounds(has_winner=False) for each in (player, other))
    radius = math.hypot(*(high - low for low, high in bounds)) / 2
    return Lead(lead, (lead - radius, lead + radius))
