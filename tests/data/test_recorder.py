import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubeleague.data.rollout_recorder import RolloutRecorder
from kubeleague.data.sample_queue import SampleQueue
from kubeleague.data.samples import compact

DISCOUNT, LAMBDA = 0.5, 0.8


def decide(recorder, row, value):
    recorder.decide(
        np.array([row]), {"value": np.array([value], np.float32), "update": np.zeros(1)}
    )


def pay(recorder, row, reward):
    recorder.reward(np.array([row]), np.array([reward]))


def taken(recorder):
    rollout = recorder.take()
    return dict(zip(rollout["value"].tolist(), rollout["advantage"].tolist(), strict=True))


@pytest.fixture
def recorder():
    return RolloutRecorder(3, DISCOUNT, LAMBDA, sequence_length=16)


def test_advantages_run_over_a_seats_own_decisions_with_off_turn_rewards(recorder):
    decide(recorder, 0, value=1)
    decide(recorder, 1, value=2)
    pay(recorder, 0, 10)
    decide(recorder, 0, value=4)
    pay(recorder, 0, 1)
    pay(recorder, 1, -1)
    recorder.end(np.array([0, 1, 2]))
    assert taken(recorder) == pytest.approx({1: 10 + 0.5 * 4 - 1 + 0.4 * -3, 2: -3, 4: -3})


def test_a_match_that_is_broken_off_leaves_nothing_to_the_next(recorder):
    decide(recorder, 0, value=1)
    pay(recorder, 0, 10)
    recorder.discard(np.array([0]))
    decide(recorder, 0, value=4)
    recorder.end(np.array([0]))
    assert taken(recorder) == {4: -4}


def test_an_open_decision_lends_its_value_and_ships_later_with_all_its_rewards(recorder):
    decide(recorder, 0, value=1)
    decide(recorder, 0, value=4)
    pay(recorder, 0, 2)
    assert taken(recorder) == {1: 0.5 * 4 - 1}
    pay(recorder, 0, 3)
    recorder.end(np.array([0]))
    assert taken(recorder) == {4: 2 + 3 - 4}


def test_a_time_limit_bootstraps_and_nothing_leaks_into_the_next_match(recorder):
    decide(recorder, 0, value=1)
    recorder.end(np.array([0]), last_values=np.array([8.0]))
    pay(recorder, 0, 100)  # Before the next match's first decision.
    decide(recorder, 0, value=2)
    recorder.end(np.array([0]))
    recorder.end(np.array([0]))
    assert taken(recorder) == {1: 0.5 * 8 - 1, 2: -2}


def test_a_seat_that_has_left_gets_later_rewards_discounted_and_no_bootstrap(recorder):
    decide(recorder, 0, value=1)
    recorder.mark_dead_but_rewarded(np.array([0]))
    for _ in range(2):
        recorder.pass_time(np.array([0]), rounds=1)
        recorder.pass_time(np.array([1]), rounds=1)
        pay(recorder, 0, 8)
    assert not recorder.is_playing(np.array([0]))
    recorder.end(np.array([0]))
    assert taken(recorder) == {1: 4 + 2 - 1}


def test_a_game_may_reuse_its_arrays(recorder):
    reused = np.zeros((1, 2), np.float32)
    for number in (1, 2):
        reused[:] = number
        recorder.decide(
            np.array([0]), {"value": np.zeros(1), "update": np.zeros(1), "observation/": reused}
        )
    recorder.end(np.array([0]))
    assert recorder.take()["observation/"].tolist() == [[1, 1], [2, 2]]


@given(st.lists(st.tuples(st.sampled_from("ddpet"), st.integers(0, 2)), max_size=60))
def test_every_decision_ships_once_with_exactly_its_own_rewards(script):
    recorder = RolloutRecorder(3, discount=0, gae_lambda=1, sequence_length=16)
    expected, open_decision, shipped = {}, {}, []
    for number, (what, row) in enumerate([*script, ("e", 0), ("e", 1), ("e", 2), ("t", 0)]):
        if what == "d":
            decide(recorder, row, value=number)
            open_decision[row], expected[number] = number, -number
        elif what == "p":
            pay(recorder, row, number)
            if row in open_decision:
                expected[open_decision[row]] += number
        elif what == "e":
            recorder.end(np.array([row]))
            open_decision.pop(row, None)
        elif recorder.closed:
            shipped += taken(recorder).items()
    assert sorted(shipped) == sorted(expected.items())


@pytest.mark.parametrize(
    ("values", "dtype"),
    [([0.0, 255.0], "uint8"), ([0.5], "float64"), ([256.0], "float64"), ([-1], "int64")],
)
def test_columns_shrink_only_where_nothing_is_lost(values, dtype):
    shrunk = compact(np.array(values))
    assert (shrunk.dtype, shrunk.tolist()) == (dtype, values)


def test_the_queue_gives_exact_batches_in_order_and_drops_the_stale():
    queue = SampleQueue()
    queue.drop_before(update=1)
    assert queue.put(0, {"seat": np.arange(4), "update": np.array([0, 1, 2, 2])}) == 1
    queue.put(1, {"seat": np.arange(4, 7), "update": np.array([2, 2, 3])})
    assert {key: part["seat"].tolist() for key, part in queue.take(4).items()} == {
        0: [1, 2, 3],
        1: [4],
    }
    assert queue.drop_before(update=3) == 1
    assert (queue.size, queue.take(1)[1]["seat"].tolist()) == (1, [6])
