from collections import Counter
from functools import partial

import numpy as np
import pytest

from kubeleague.league.matchmaking import draw_opponent, plays_itself
from kubeleague.league.payoffs import Payoffs
from kubeleague.league.results import Matches, Record, Tally, mean_return, merge, record_of
from kubeleague.league.tickets import Contender, Ticket
from kubeleague.spec.players import OpponentsSpec


def tally_of(lineup, returns, timed_out=None):
    returns, count = np.array(returns, float), len(returns)
    timed_out = np.array(timed_out or [False] * count)
    matches = Matches(
        np.arange(count), returns, returns, timed_out, np.ones(count, int), returns[..., :0]
    )
    return Tally.of("training", tuple(lineup), matches)


def test_wins_losses_draws_and_timeouts_are_counted_apart():
    returns = [[1, -1], [1, -1], [-1, 1], [0, 0], [0, 0], [3, 2]]
    tally = tally_of("ab", returns, timed_out=[False] * 4 + [True] * 2)
    assert record_of("a", "b", [tally]) == Record(wins=3, losses=1, draws=1, timeouts=1)
    assert record_of("b", "a", [tally]).score == pytest.approx(2 / 6)
    assert tally.firsts == [3, 1]


def test_a_player_on_several_sides_gets_their_mean():
    tally = tally_of("aba", [[4, 1, 0], [0.1, 0.1, 0.1], [3, 2, 0]])
    assert record_of("a", "b", [tally]) == Record(wins=1, losses=1, draws=1)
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
    payoffs.record([tally_of("ab", [[1, 0]] * 50)])
    payoffs.record([tally_of("ba", [[1, 0]] * 30)])
    weights = 0.99 ** np.arange(80)
    assert payoffs.win_rate("a", "b") == pytest.approx(weights[30:].sum() / weights.sum())
    assert payoffs.win_rate("b", "a") == pytest.approx(1 - payoffs.win_rate("a", "b"))


def test_a_first_movers_advantage_does_not_tilt_the_payoff():
    payoffs = Payoffs()
    payoffs.record([tally_of("ab", [[1, 0]] * 200), tally_of("ba", [[1, 0]] * 200)])
    assert payoffs.win_rate("a", "b") == pytest.approx(0.5)


def test_self_play_has_no_payoff():
    payoffs = Payoffs()
    payoffs.record([tally_of("aa", [[1, 0]])])
    assert payoffs.pairs == {}


@pytest.mark.parametrize(
    ("settings", "win_rates", "weights"),
    [
        ({"strategy": "pfsp"}, [0.2, 0.6, 1], [0, 0.64, 0.16, 0]),
        ({"strategy": "pfsp", "weighting": "variance"}, [0.2, 0.6, 1], [0, 0.16, 0.24, 0]),
        ({"strategy": "pfsp", "weighting": "capped"}, [0.2, 0.6, 1], [0, 0.5, 0.4, 0]),
        ({"strategy": "pfsp", "weighting": "linear"}, [0.2, 0.6, 1], [0, 0.8, 0.4, 0]),
        ({"strategy": "pfsp"}, [1, 1, 1], [0, 1, 1, 1]),
        ({"strategy": "uniform"}, [0.2, 0.6, 1], [0, 1, 1, 1]),
        ({"strategy": "self"}, [0.2, 0.6, 1], [1, 0, 0, 0]),
        ({}, [0.2, 0.6, 1], [0.8, 0.64, 0.16, 0]),
    ],
)
def test_each_strategy_draws_in_its_stated_proportions(settings, win_rates, weights):
    pool, random = ["x", "y", "z"], np.random.default_rng(0)
    payoffs = Payoffs(pairs={"a": {name: (x, 1) for name, x in zip(pool, win_rates, strict=True)}})
    spec = OpponentsSpec(**settings)
    draw = partial(draw_opponent, "a", spec, payoffs, random, list(map(Contender, pool)))
    drawn = Counter("a" if plays_itself(spec, True, random) else draw().name for _ in range(4000))
    shares = [drawn[name] / 4000 for name in ["a", *pool]]
    assert shares == pytest.approx(np.divide(weights, sum(weights)), abs=0.025)
