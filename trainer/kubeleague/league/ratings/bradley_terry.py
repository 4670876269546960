"""Ratings with 95% intervals, from a Bradley-Terry fit of all results at once."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from kubeleague.league.matchmaking.payoffs import Payoffs
from kubeleague.league.ratings.hessian import Covariance, Hessian, sum_by_term
from kubeleague.league.ratings.intervals import Z_95
from kubeleague.league.results import Array, Tally, players_of, record_of
from kubeleague.spec.base import Data

ANCHOR_RATING = 1500
POINTS_PER_LOG_ODDS = 400 / math.log(10)

# In log-odds. The prior keeps the rating of an unbeaten player finite. It is a little wider than
# the players' fitted spread. In simulations, a narrower prior pulls the strongest and weakest out
# of their intervals, and a wider one lets lucky results stretch the scale.
_NARROWEST_PRIOR, _WIDEST_PRIOR, _PRIOR_PER_SPREAD = 1.0, 8.0, 1.5
_MAX_ITERATIONS, _LONGEST_STEP, _NEAR, _TOLERANCE = 100, 2, 1, 1e-2
# A player that has only drawn so far may yet win or lose.
_MIN_VARIANCE_SHARE = 0.1


class PairCounts(Data):
    """The total results between each pair of frozen players, to which the ratings are fitted."""

    pairs: dict[str, dict[str, tuple[float, int, float]]] = Field(default_factory=dict)
    """For a player and an opponent on a later side: the player's points, their matches, and the
    number of independent matches that those are worth."""

    draws: dict[str, float] = Field(default_factory=dict)
    """For each player, how many of its independent matches were drawn."""

    def add(self, tallies: Iterable[Tally], distinct: Iterable[int] | None = None) -> None:
        """`distinct` has each tally's number of matches that were not repeats. Default: all."""
        for part, count in itertools.zip_longest(tallies, distinct or ()):
            players = players_of(part.lineup)
            worth = (part.matches if count is None else count) * pair_weight(len(players))
            for first, second in itertools.combinations(players, 2):
                record = record_of(first, second, [part])
                self.add_pair(first, second, record.score * part.matches, part.matches, worth)
                if drawn := worth * (record.draws + record.timeouts) / part.matches:
                    for name in (first, second):
                        self.draws[name] = self.draws.get(name, 0) + drawn

    def add_pair(self, first: str, second: str, points: float, matches: int, worth: float) -> None:
        row = self.pairs.setdefault(first, {})
        before = row.get(second, (0, 0, 0))
        row[second] = before[0] + points, before[1] + matches, before[2] + worth

    def head_to_head(self, player: str, opponent: str) -> tuple[float, float]:
        """The player's score from both sides, and the number of matches that it is worth."""
        won, first, first_worth = self.pairs.get(player, {}).get(opponent, (0, 0, 0))
        lost, second, second_worth = self.pairs.get(opponent, {}).get(player, (0, 0, 0))
        return (won + second - lost) / max(1, first + second), first_worth + second_worth

    def payoffs(self) -> Payoffs:
        payoffs = Payoffs()
        for first, row in self.pairs.items():
            for second, (points, matches, _) in row.items():
                payoffs.add(first, second, points, matches)
        return payoffs


def pair_weight(players: int) -> float:
    """The weight of one pair's result in a match of k players, whose pairs are not independent:
    among equals, a rank varies (k + 1) / 3 times as much as the sum of k - 1 separate matches."""
    return 3 / (players + 1)


@dataclass(frozen=True)
class Fit:
    """A fitted Bradley-Terry model: each player's strength and its error, indexed by `places`."""

    places: dict[str, int]
    strengths: Array
    """In log-odds, relative to the players' mean."""

    errors: Array
    """The standard error of each strength."""

    first_side: float
    """The advantage of playing the first of two sides, in log-odds."""

    prior_deviation: float
    covariance: Covariance

    def rating(self, player: str, anchor: str | None) -> tuple[float, tuple[float, float]]:
        """The rating and its 95% interval. The interval is measured from the mean of all players:
        measured from a far weaker anchor, every interval would show only the anchor's error."""
        place = self.places[player]
        zero = self.strengths[self.places[anchor]] if anchor in self.places else 0
        rating = ANCHOR_RATING + POINTS_PER_LOG_ODDS * float(self.strengths[place] - zero)
        radius = POINTS_PER_LOG_ODDS * Z_95 * float(self.errors[place])
        return rating, (rating - radius, rating + radius)

    def variances_from(self, place: int) -> Array:
        """The variance of each player's distance from the player at this place."""
        return self.covariance.of_differences(np.eye(1, len(self.places) + 1, place)[0])[:-1]


def fit(
    counts: PairCounts, players: Sequence[str], *, by_side: bool, start: Fit | None = None
) -> Fit:
    """The Bradley-Terry model with a normal prior, by Newton's method.

    `by_side` adds a term for the first of two sides. An earlier fit as the `start` saves
    iterations. Opponents outside `players` are fitted too, but do not count toward the mean.
    """
    names = dict.fromkeys(itertools.chain(players, counts.pairs, *counts.pairs.values()))
    places, count = {name: place for place, name in enumerate(names)}, len(names)
    rows = [
        (places[first], places[second], points / matches, worth)
        for first, row in counts.pairs.items()
        for second, (points, matches, worth) in row.items()
    ]
    *pair, scores, worths = np.reshape(rows, (-1, 4)).T
    # Each result involves three terms: two players, and the side, which comes last.
    terms = np.stack([*pair, np.full(len(rows), count)], 1).astype(int)
    # If no player has had both sides, a side's advantage cannot be told from its players' strength.
    signs = np.array([1, -1, by_side and bool(np.intersect1d(*pair).size)])

    # Players without results are left out of the mean, or their errors would widen every interval.
    counted = np.isin(np.arange(count + 1), terms[:, :2]) & (np.arange(count + 1) < len(players))
    mean = counted / max(1, counted.sum())
    values, deviation = np.zeros(count + 1), _WIDEST_PRIOR
    if start:
        places_before = (start.places.get(name) for name in names)
        values[:count] = [0 if i is None else start.strengths[i] for i in places_before]
        values[count], deviation = start.first_side, start.prior_deviation
    for _ in range(_MAX_ITERATIONS):
        prior = np.append(np.full(count, deviation), _WIDEST_PRIOR) ** -2.0
        chances = (1 + np.tanh(values[terms] @ signs / 2)) / 2
        slope = sum_by_term(terms, signs, worths * (scores - chances), count + 1) - prior * values
        hessian = Hessian(terms, signs, worths * chances * (1 - chances), prior)
        step, variances = hessian.newton_step(slope, values)
        longest = np.abs(step).max()
        values += step / max(1, longest / _LONGEST_STEP)
        if longest < _NEAR:
            target = _PRIOR_PER_SPREAD * math.sqrt(mean @ (values**2 + variances))
            before, deviation = deviation, min(max(target, _NARROWEST_PRIOR), _WIDEST_PRIOR)
            if max(longest, abs(deviation / before - 1)) < _TOLERANCE:
                break
    covariance = hessian.covariance()
    # The model expects a score to vary by p(1 - p). Each draw takes a quarter off that.
    draws = np.array([counts.draws.get(name, 0) for name in names])
    shares = (1 - draws / 4 / hessian.diagonal[:count]).clip(min=_MIN_VARIANCE_SHARE)
    errors = np.sqrt(covariance.of_differences(mean)[:count] * shares)
    strengths = values[:count] - mean @ values
    return Fit(places, strengths, errors, float(values[count]), deviation, covariance)
