import numpy as np
import pytest

from kubeleague.league.matchmaking.payoffs import Payoffs
from kubeleague.league.results import WinRecord, mean_return, merge, record_of
from kubeleague.league.tickets import Ticket
from tests.support.simulation import tally_of


def test_wins_losses_draws_and_timeouts_are_counted_apart():
    returns = [[1, -1], [1, -1], [-1, 1], [0, 0], [0, 0], [3, 2]]
    tally = tally_of("ab", returns, timed_out=[False] * 4 + [True] * 2)
    assert record_of("a", "b", [tally]) == WinRecord(wins=3, losses=1, draws=1, timeouts=1)
    assert record_of("b", "a", [tally]).score == pytest.approx(2 / 6)
    assert tally.firsts == [3, 1]


def test_a_player_on_several_sides_gets_their_mean():
    tally = tally_of("aba", [[4, 1, 0], [0.1, 0.1, 0.1], [3, 2, 0]])
    assert record_of("a", "b", [tally]) == WinRecord(wins=1, losses=1, draws=1)
    assert mean_return("a", [tally]) == pytest.approx((2 + 0.1 + 1.5) / 3)


def test_merging_equals_counting_together():
    first, second, other = [[1, 0], [0, 0]], [[0, 2]], tally_of("ba", [[1, 0]])
    merged = merge([tally_of("ab", first), other, tally_of("ab", second)])
    assert merged == [tally_of("ab", first + second), other]


def test_a_split_ticket_orders_the_same_matches():
    def matches(ticket):
        return [(ticket.first_seed + i, ticket.lineups[i % 2]) for i in range(ticket.count)]

    whole = Ticket("evaluation", (), ("ab", "ba"), count=11, first_seed=100)
    assert [match for part in whole.split(5) for match in matches(part)] == matches(whole)


def test_payoffs_decay_with_each_match():
    payoffs = Payoffs()
    assert payoffs.win_rate("a", "b") == 0.5
    payoffs.record([tally_of("ab", [[1, 0]] * 50)], 0.99)
    payoffs.record([tally_of("ba", [[1, 0]] * 30)], 0.99)
    weights = 0.99 ** np.arange(80)
    assert payoffs.win_rate("a", "b") == pytest.approx(weights[30:].sum() / weights.sum())
    assert payoffs.win_rate("b", "a") == pytest.approx(1 - payoffs.win_rate("a", "b"))
    assert payoffs.matches("b", "a") == 80


def test_a_first_movers_advantage_does_not_tilt_the_payoff():
    payoffs = Payoffs()
    payoffs.record([tally_of("ab", [[1, 0]] * 200), tally_of("ba", [[1, 0]] * 200)], 0.99)
    assert payoffs.win_rate("a", "b") == pytest.approx(0.5)


def test_self_play_has_no_payoff():
    payoffs = Payoffs()
    payoffs.record([tally_of("aa", [[1, 0]])], 0.99)
    assert payoffs.pairs == {}
