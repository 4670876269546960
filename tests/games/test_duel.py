import numpy as np
import pytest

from kubeleague import InputError
from kubeleague.games.builtin import duel
from kubeleague.games.builtin.duel import ACTIONS, Duel
from tests.support.leagues import played

SLOT = np.array([0])


def fight(left, right, ticks, **params):
    """From a gap of 1. Each plays its list of actions whenever it is free, and then the last."""
    game = Duel(1, **params)
    game.reset(SLOT, np.array([0]), [{}])
    for _ in range(4):
        game.step(SLOT, [{"": np.array([duel.FORWARD] * 2)}])
    plans, totals = [left.split(), right.split()], {}
    for _ in range(ticks):
        actions = np.zeros(2, int)
        for row in game.movers(SLOT):
            actions[row] = ACTIONS.index(plans[row].pop(0) if plans[row][1:] else plans[row][0])
        events = game.step(SLOT, [{"": actions}])
        for name, values in {"reward": events.rewards, **events.infos}.items():
            totals[name] = np.add(totals.get(name, 0), values[0]).tolist()
        if events.ended[0]:
            break
    return game, events, totals


@pytest.mark.parametrize(
    ("left", "right", "damage", "blocks"),
    [
        ("jab noop", "smash noop", [1, 0], [0, 0]),
        ("jab noop", "block", [0, 0], [0, 1]),
        ("smash noop", "block", [2, 0], [0, 0]),
        ("smash noop", "back", [0, 0], [0, 0]),
        ("jab noop", "jab noop", [1, 1], [0, 0]),
        ("jab block", "block block jab noop", [0, 1], [0, 1]),
    ],
    ids=["interrupt", "block", "break", "miss", "trade", "punish"],
)
def test_the_moves_beat_each_other_in_a_circle(left, right, damage, blocks):
    for order in (1, -1):
        _, _, totals = fight(*[left, right][::order], ticks=12)
        assert (totals["damage"], totals["blocks"]) == (damage[::order], blocks[::order])


@pytest.mark.parametrize(
    ("left", "right", "reward", "double_ko", "timed_out"),
    [
        ("jab", "noop", [1, -1], 0, False),
        ("jab", "jab", [0, 0], 1, False),
        ("noop", "noop", [0, 0], 0, True),
    ],
)
def test_the_three_endings(left, right, reward, double_ko, timed_out):
    _, events, totals = fight(left, right, ticks=200)
    assert events.ended[0]
    assert (totals["reward"], totals["double_ko"][0]) == (reward, double_ko)
    assert events.timed_out[0] == timed_out


@pytest.mark.parametrize(("ticks", "seen"), [(3, 0), (4, 1)])
def test_the_other_fighter_is_seen_late(ticks, seen):
    game, _, _ = fight("noop", "smash", ticks, delay=3)
    assert game.observe(0, SLOT).observations[""][0, duel.OTHER_STANCE + duel.SMASHING] == seen


@pytest.mark.parametrize("opponent", ["noop", "back", "random", "constant:block", "constant:smash"])
def test_the_aggressor_is_good(opponent):
    summary = played(["aggressor", opponent], "spec.game.name=duel", count=30).summaries[
        "aggressor"
    ]
    assert summary.results["win"] >= 23


def test_a_wrong_parameter_is_named():
    with pytest.raises(InputError, match=r"params\.delay: should be a whole number from 0 to 8"):
        Duel(1, delay=9)
