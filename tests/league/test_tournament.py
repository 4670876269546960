"""Schedules and intervals, on players of known strength."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr

from kubeleague.league.ratings import bradley_terry
from kubeleague.league.tournament.state import TournamentPlayer
from tests.support.simulation import tally_of
from tests.support.tournaments import SimulatedTournament


@pytest.mark.parametrize(
    "options",
    [{"first_side": 100}, {"schedule": "adaptive", "first_side": 100}, {"sides": 4}],
    ids=["round-robin", "adaptive", "four-sides"],
)
def test_the_intervals_cover_the_truth_as_often_as_they_say(options):
    covered = []
    for seed in range(12):
        tournament = SimulatedTournament(20, 250, seed, matchesPerPlayer=40, **options).play()
        for row in tournament.result().players:
            covered.append(row.interval[0] < tournament.truth[row.name] < row.interval[1])
    assert 0.9 <= np.mean(covered) <= 0.99


def test_the_fit_tells_a_side_from_a_player():
    counts = bradley_terry.PairCounts()
    # Equal players, of whom `a` mostly had the side that wins three in four.
    for lineup, rounds in (("ab", 900), ("ba", 100)):
        counts.add([tally_of(lineup, ([[1, 0]] * 3 + [[0, 1]]) * rounds)])
    fit = bradley_terry.fit(counts, "ab", by_side=True)
    assert fit.first_side == pytest.approx(np.log(3), abs=0.01)
    assert fit.rating("a", anchor="b")[0] == pytest.approx(1500, abs=1)


def test_a_player_without_results_widens_nobodys_interval():
    counts = bradley_terry.PairCounts()
    counts.add([tally_of(lineup, [[1, 0], [0, 1]] * 500) for lineup in ("ab", "ba")])
    two, three = (
        bradley_terry.fit(counts, p, by_side=True).rating("a", None) for p in ("ab", "abc")
    )
    assert three[1] == pytest.approx(two[1], abs=0.1)


def test_a_round_robin_ends_although_two_players_can_share_no_table():
    tournament = SimulatedTournament(3, 200, 0, sides=3, playersPerMatch=2)
    for player, sides in zip(tournament.state.listed, [(0, 1), (0, 1), (2,)], strict=True):
        player.sides = sides
    assert tournament.play(until=5000).plan.stop_reason == "matchesPerPlayer"


def test_a_player_that_never_lost_gets_a_finite_rating():
    counts = bradley_terry.PairCounts()
    counts.add([tally_of("ab", [[1, 0]] * 500), tally_of("ba", [[0, 1]] * 500)])
    rating, (low, high) = bradley_terry.fit(counts, "ab", by_side=True).rating("a", "b")
    assert 2000 < low < rating < high < 4000


def test_a_round_robin_has_all_pairs_meet_equally_often():
    result = SimulatedTournament(6, 200, 0, stop={"matches": 1200}).play().result()
    met = [payoff.matches for row in result.payoffs.values() for payoff in row.values()]
    assert (result.matches, len(met)) == (1200, 30)
    assert max(met) - min(met) <= 40


def test_the_adaptive_schedule_spends_its_matches_on_close_pairs_and_finds_the_order():
    tournament = SimulatedTournament(30, 500, 0, schedule="adaptive", matchesPerPlayer=100).play()
    result, truth = tournament.result(), tournament.truth
    gaps = {pair: abs(truth[pair[0]] - truth[pair[1]]) for pair in itertools.combinations(truth, 2)}
    met = [result.payoffs[a][b].matches if b in result.payoffs[a] else 0 for a, b in gaps]
    assert np.average([*gaps.values()], weights=met) < 0.7 * np.mean([*gaps.values()])
    assert spearmanr([truth[row.name] for row in result.players], range(30)).statistic < -0.97


@settings(max_examples=15)
@given(
    st.integers(2, 7),
    st.integers(2, 5),
    st.integers(1, 90),
    st.sampled_from(["roundRobin", "adaptive"]),
)
def test_it_plays_exactly_as_many_matches_as_it_is_told(players, sides, matches, schedule):
    stop = {"matches": matches}
    tournament = SimulatedTournament(players, 200, 0, sides, schedule=schedule, stop=stop).play()
    assert (tournament.state.matches, tournament.plan.stop_reason) == (matches, "stop.matches")


def test_all_entrants_can_sit_in_one_match():
    tournament = SimulatedTournament(6, 200, 0, sides=12, playersPerMatch="all")
    lineups = tournament.plan.next_ticket(now=0).lineups
    assert all(sorted(lineup) == sorted([*tournament.truth] * 2) for lineup in lineups)
    assert {lineup[0] for lineup in lineups} == set(tournament.truth)


def test_a_late_player_gets_its_matches_and_a_watch_keeps_the_tournament_open():
    tournament = SimulatedTournament(4, 200, 0, matchesPerPlayer=50).play()
    tournament.plan.is_watching, before = True, tournament.state.matches
    assert tournament.plan.stop_reason is None
    tournament.truth["late"] = 1500
    tournament.plan.add_player(TournamentPlayer(name="late", entrant="late", script="random"))
    assert (
        50 <= tournament.play().state.players["late"].matches == tournament.state.matches - before
    )


def test_the_nash_mixture_of_a_cycle_is_even_and_leaves_the_weak_out():
    tournament = SimulatedTournament(4, 0, 0)
    beats = {"p0": "p1", "p1": "p2", "p2": "p0", "p3": None}

    def returns(ticket):
        won = [[b == "p3" or beats[a] == b, a == "p3" or beats[b] == a] for a, b in ticket.lineups]
        return np.resize(won, (ticket.count, 2))

    tournament.returns = returns
    shares = {row.name: row.nash for row in tournament.play().result().players}
    assert shares == pytest.approx({"p0": 1 / 3, "p1": 1 / 3, "p2": 1 / 3, "p3": 0}, abs=0.02)
