"""Ratings with intervals, from all results at once. OpenSkill's sigma is no interval."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from kubeleague.league.intervals import Z_95
from kubeleague.league.payoffs import Payoffs
from kubeleague.league.ratings import ANCHOR_RATING
from kubeleague.league.results import Array, Tally, players_of, record_of
from kubeleague.spec.base import Data

POINTS_PER_LOG_ODDS = 400 / math.log(10)

# In log-odds. The prior keeps a player that has never lost finite. It is as wide as the players are
# found to be spread: under a wider one, matches between equals would stretch the scale.
_NARROWEST_PRIOR, _WIDEST_PRIOR = 1.0, 4.0
_MOST_ITERATIONS, _LONGEST_STEP, _NEAR, _TOLERANCE = 100, 2, 1, 1e-3


class PairCounts(Data):
    pairs: dict[str, dict[str, tuple[float, int, float]]] = Field(default_factory=dict)
    """For a player against one that sat after it: its points, their matches, and what those are
    worth as evidence."""

    def add(self, tallies: Iterable[Tally]) -> None:
        for part in tallies:
            players = players_of(part.lineup)
            for first, second in itertools.combinations(players, 2):
                row = self.pairs.setdefault(first, {})
                points, matches, worth = row.get(second, (0, 0, 0))
                row[second] = (
                    points + record_of(first, second, [part]).score * part.matches,
                    matches + part.matches,
                    # The pairs of one match are not independent.
                    worth + part.matches * 2 / len(players),
                )

    def payoffs(self) -> Payoffs:
        payoffs = Payoffs()
        for first, row in self.pairs.items():
            for second, (points, matches, _) in row.items():
                payoffs.add(first, second, points, matches)
        return payoffs


@dataclass(frozen=True)
class Fit:
    places: dict[str, int]
    strengths: Array
    """In log-odds, around their mean."""

    covariance: Array
    first_side: float
    """What the first of two sides is worth, in log-odds."""

    def rating(self, player: str, anchor: str | None) -> tuple[float, tuple[float, float]]:
        """And its 95% interval. That is of the distance from the mean of all players, and the
        anchor only shifts it: doubt about a far weaker anchor would swamp every interval."""
        place = self.places[player]
        zero = self.strengths[self.places[anchor]] if anchor in self.places else 0
        rating = ANCHOR_RATING + POINTS_PER_LOG_ODDS * float(self.strengths[place] - zero)
        radius = POINTS_PER_LOG_ODDS * Z_95 * math.sqrt(max(0, self.covariance[place, place]))
        return rating, (rating - radius, rating + radius)


def fit(counts: PairCounts, players: Sequence[str], *, by_side: bool) -> Fit:
    """The Bradley-Terry model with a normal prior, by Newton's method. `by_side` adds a term for
    the first of two sides."""
    places, count = {name: place for place, name in enumerate(players)}, len(players)
    rows = [
        (places[first], places[second], points / matches, worth)
        for first, row in counts.pairs.items()
        for second, (points, matches, worth) in row.items()
        if first in places and second in places
    ]
    *pair, scores, worths = np.reshape(rows, (-1, 4)).T
    # Each result involves three terms: two players, and the side, which comes last.
    terms = np.stack([*pair, np.full(len(rows), count)], 1).astype(int)
    # Where nobody has had both sides, a side's worth cannot be told from its players'.
    signs = np.array([1, -1, by_side and bool(np.intersect1d(*pair).size)])
    cells = terms[:, :, None] * (count + 1) + terms[:, None, :]

    # Doubt about a player without results must not reach the mean, and so every interval.
    has_played = np.isin(np.arange(count), terms[:, :2])
    mean = has_played / max(1, has_played.sum())
    centring = np.eye(count) - mean
    values, deviation = np.zeros(count + 1), _WIDEST_PRIOR
    for _ in range(_MOST_ITERATIONS):
        prior = np.append(np.full(count, deviation), _WIDEST_PRIOR) ** -2.0
        chances = (1 + np.tanh(values[terms] @ signs / 2)) / 2
        pulls = np.outer(worths * (scores - chances), signs)
        slope = np.bincount(terms.ravel(), pulls.ravel(), count + 1) - prior * values
        bends = (worths * chances * (1 - chances))[:, None, None] * np.outer(signs, signs)
        curvature = np.bincount(cells.ravel(), bends.ravel(), (count + 1) ** 2)
        doubt = np.linalg.inv(curvature.reshape(count + 1, -1) + np.diag(prior))
        longest = np.abs(step := doubt @ slope).max()
        values += step / max(1, longest / _LONGEST_STEP)
        if longest < _TOLERANCE:
            break
        if longest < _NEAR:
            spread = mean @ (values[:count] ** 2 + doubt.diagonal()[:count])
            deviation = min(max(math.sqrt(spread), _NARROWEST_PRIOR), _WIDEST_PRIOR)
    covariance = centring @ doubt[:count, :count] @ centring.T
    return Fit(places, centring @ values[:count], covariance, float(values[count]))
