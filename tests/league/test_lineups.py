from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubeleague.league.matchmaking.lineups import deal, deal_for_training
from kubeleague.league.tickets import PlayerRef


def tied(name, *sides):
    return PlayerRef(name, sides=sides or None)


def for_training(trainee, held, distinct, sides, pool, seed=0):
    random = np.random.default_rng(seed)
    chances = dict.fromkeys(pool, 1)
    return deal_for_training(trainee, held, distinct, sides, chances, lambda: chances, random)


@pytest.mark.parametrize(("players", "sides"), [("ab", 2), ("ab", 3), ("ab", 4), ("abc", 5)])
def test_dealt_lineups_give_everyone_every_side_equally_often(players, sides):
    lineups = deal(list(map(tied, players)), sides).lineups
    seatings = Counter((side, name) for lineup in lineups for side, name in enumerate(lineup))
    assert len(seatings) == sides * len(players)
    assert len(set(seatings.values())) == 1
    assert all(set(lineup) == set(players) for lineup in lineups)


def test_tied_players_keep_their_sides_and_fillers_take_the_rest():
    assert deal([tied("a", 1), tied("b")], 2).lineups == (("b", "a"),)
    assert deal([tied("a", 1)], 3, [tied("x", 2), tied("y")]).lineups == (("y", "a", "x"),)
    assert deal([tied("a", 1), tied("b", 1)], 2, [tied("x")]) is None
    assert deal([tied("a", 1)], 2) is None


def test_many_sides_go_to_the_asked_share_and_number_of_opponents():
    pool, sides_held = [tied(f"p{number}") for number in range(9)], Counter()
    for seed in range(200):
        for lineup in for_training(tied("main"), 4, 3, 16, pool, seed).lineups:
            assert list(Counter(lineup).values()) == [4, 4, 4, 4]
            sides_held.update(side for side, name in enumerate(lineup) if name == "main")
    assert len(sides_held) == 16
    assert max(sides_held.values()) < 1.2 * min(sides_held.values())


TIES = st.none() | st.sets(st.integers(0, 4), min_size=1).map(sorted).map(tuple)


@given(TIES, st.lists(TIES, max_size=4), st.integers(1, 5), st.integers(1, 3))
def test_a_training_lineup_is_always_legal(own, others, held, distinct):
    pool = [PlayerRef(f"p{i}", sides=sides) for i, sides in enumerate([*others, None])]
    table = for_training(PlayerRef("main", sides=own), held, distinct, 5, pool)
    players = {player.name: player for player in table.player_refs}
    for lineup in table.lineups:
        assert set(lineup) == set(players) >= {"main"}
        assert all(players[name].can_take(side) for side, name in enumerate(lineup))
