"""The Bradley-Terry fit, on results that are drawn from known strengths."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubeleague.league.ratings import hessian
from kubeleague.league.ratings.bradley_terry import PairCounts, fit
from tests.support.simulation import tally_of

RESULTS = st.lists(
    st.tuples(st.permutations("abcd"), st.integers(0, 30), st.integers(0, 30), st.integers(1, 9)),
    min_size=1,
    max_size=8,
)


def line_of_snapshots(strengths, seed, draws=0.0):
    """Each meets four of the twelve before it, 16 times from each side."""
    random, counts = np.random.default_rng(seed), PairCounts()
    for own in range(1, len(strengths)):
        for rival in random.integers(max(0, own - 12), own, 4):
            for a, b in ((own, rival), (rival, own)):
                score = 1 / (1 + np.exp(strengths[b] - strengths[a]))
                drawn = 2 * draws * min(score, 1 - score)
                wins, ties, _ = random.multinomial(
                    16, [score - drawn / 2, drawn, 1 - score - drawn / 2]
                )
                counts.add_pair(str(a), str(b), wins + ties / 2, 16, 16)
                for name in (str(a), str(b)):
                    counts.draws[name] = counts.draws.get(name, 0) + ties
    return counts, [*map(str, range(len(strengths)))]


def counts_of(results, copies=1):
    counts = PairCounts()
    for (a, b, *_), wins, losses, draws in results:
        returns = [[1, 0]] * wins + [[0, 1]] * losses + [[0, 0]] * draws
        counts.add([tally_of((a, b), returns * copies)], [len(returns)])
    return counts


@pytest.mark.parametrize(
    ("strengths", "draws"),
    [
        (np.zeros(15), 0),
        (2 * np.log1p(np.arange(15)), 0),
        (np.arange(15) / 2, 0),
        (np.log1p(np.arange(15)), 0.7),
    ],
    ids=["equal", "slowing", "steady", "many-draws"],
)
def test_the_intervals_hold_the_truth_93_to_97_times_in_100(strengths, draws):
    covered = []
    for seed in range(150):
        fitted = fit(*line_of_snapshots(strengths, seed, draws), by_side=True)
        covered.append(abs(fitted.strengths - strengths + strengths.mean()) < 1.96 * fitted.errors)
    assert 0.93 <= np.mean(covered) <= 0.97


def test_a_large_pool_is_fitted_in_groups_to_the_same_ratings_and_intervals(monkeypatch):
    counts, players = line_of_snapshots(np.log1p(np.arange(400)), seed=0)
    grouped = fit(counts, players, by_side=True)
    monkeypatch.setattr(hessian, "_MAX_GROUPS", 400)
    exact = fit(counts, players, by_side=True)
    assert grouped.strengths == pytest.approx(exact.strengths, abs=0.01)
    assert grouped.errors == pytest.approx(exact.errors, rel=0.02)


@pytest.mark.parametrize(
    "strengths", [np.zeros(1300), np.arange(1300) / 100], ids=["equal", "steady"]
)
def test_the_sampled_intervals_of_a_very_large_pool_are_as_wide_as_exact_ones(
    monkeypatch, strengths
):
    counts, players = line_of_snapshots(strengths, seed=0)
    sampled = fit(counts, players, by_side=True)
    monkeypatch.setattr(hessian, "_MAX_PLAYERS_FOR_EXACT_COVARIANCE", 1300)
    ratios = sampled.errors / fit(counts, players, by_side=True).errors
    assert ratios.mean() == pytest.approx(1, abs=0.03)
    assert ratios == pytest.approx(1, abs=0.15)


@given(RESULTS)
def test_repeats_change_neither_a_rating_nor_its_interval(results):
    once, often = (fit(counts_of(results, copies), "abcd", by_side=True) for copies in (1, 20))
    assert often.strengths == pytest.approx(once.strengths, abs=1e-6)
    assert often.errors == pytest.approx(once.errors, abs=1e-6)


@given(RESULTS, RESULTS)
def test_neither_the_order_of_players_nor_an_earlier_fit_changes_a_rating(results, earlier):
    cold = fit(counts_of(results), "abcd", by_side=False)
    start = fit(counts_of(earlier), "dcba", by_side=False)
    warm = fit(counts_of(results), "dcba", by_side=False, start=start)
    for player in results[0][0][:2]:
        rating, (_, high) = cold.rating(player, None)
        assert warm.rating(player, None)[0] == pytest.approx(rating, abs=(high - rating) / 10)


def test_400_points_are_odds_of_ten_to_one():
    fitted = fit(counts_of([("ab", 10_000, 1000, 0)]), "ab", by_side=False)
    assert fitted.rating("a", anchor="b")[0] == pytest.approx(1900, abs=1)
