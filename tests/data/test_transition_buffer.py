import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

from kubeleague.data.sum_tree import SumTree
from kubeleague.data.transition_buffer import TransitionBuffer
from kubeleague.data.transitions import TransitionRecorder, bytes_per_transition
from kubeleague.games.gymnasium_spaces import describe_space

NUMBER, CHOICE = describe_space(spaces.Box(0, 10**6, (), int)), describe_space(spaces.Discrete(2))
DISCOUNT, STEPS = 0.5, 3


def decision(number, is_random):
    return {
        "observation/": np.array([number]),
        "mask/": np.array([[True, number % 2 == 0]]),
        "action/": np.zeros((1, 1), int),
        "seat": np.zeros(1, np.int16),
        "is_random": np.array([is_random]),
        "is_decision": np.array([True]),
    }


@given(
    st.lists(
        st.tuples(st.sampled_from("dddxesc"), st.sampled_from("ab"), st.integers(0, 1)), max_size=80
    ),
    st.sampled_from([4, 7, 100]),
)
def test_every_draw_is_a_stretch_of_one_seats_own_match(script, capacity):
    """Two actors decide, explore, end matches, send and cancel, in any order."""
    buffer, recorders = (
        TransitionBuffer(NUMBER, CHOICE, capacity),
        {a: TransitionRecorder(2, DISCOUNT) for a in "ab"},
    )
    following, newest, explored = {}, {}, set()
    for number, (what, actor, row) in enumerate([*script, ("s", "a", 0), ("s", "b", 0)], 1):
        recorder, rows = recorders[actor], np.array([row])
        if what in "dx":
            following[newest.get((actor, row))], newest[actor, row] = number, number
            explored |= {number} if what == "x" else set()
            recorder.decide(rows, decision(number, what == "x"))
            recorder.reward(rows, np.array([float(number)]))
        elif what in "ec":
            following[newest.pop((actor, row), None)] = "end" if what == "e" else "cancelled"
            (recorder.end if what == "e" else recorder.discard)(rows)
        elif recorder.closed:
            buffer.add(recorder.take(), actor)
    assert len(buffer) <= capacity
    drawn = buffer.draw(50, STEPS, DISCOUNT, np.random.default_rng(0)) if len(buffer) else {}
    for place, first in enumerate(drawn.get("observation/", [])):
        last, factor = drawn["next_observation/"][place], drawn["discount"][place]
        stretch = [first]
        while following[stretch[-1]] != (last if factor else "end"):
            stretch.append(following[stretch[-1]])
        assert len(stretch) <= STEPS
        assert explored.isdisjoint(stretch[1:])
        assert factor in (0, DISCOUNT ** len(stretch))
        assert drawn["reward"][place] == sum(n * DISCOUNT**i for i, n in enumerate(stretch))
        assert drawn["next_mask/"][place, 1] == (last % 2 == 0)


def test_weights_undo_the_priorities():
    buffer, recorder, random = (
        TransitionBuffer(NUMBER, CHOICE, 8),
        TransitionRecorder(1, 1),
        np.random.default_rng(0),
    )
    for number in range(5):
        recorder.decide(np.array([0]), decision(number, False))
        recorder.end(np.array([0]))
    buffer.add(recorder.take(), "a")
    buffer.set_priorities(np.arange(5), np.array([1.0, 1, 1, 1, 16]))
    drawn = buffer.draw(20_000, 1, 1, random)
    assert np.mean(drawn["observation/"] == 4) == pytest.approx(0.8, abs=0.02)
    assert np.mean(drawn["weight"] * drawn["observation/"]) == pytest.approx(2, abs=0.05)


@given(st.lists(st.sampled_from([0, 1e-9, 1, 1e9]), min_size=2, max_size=20).filter(any))
def test_an_index_without_weight_is_never_drawn(weights):
    tree = SumTree(len(weights))
    tree[np.arange(len(weights))] = np.array(weights)
    assert tree.total == pytest.approx(sum(weights))
    assert np.take(weights, tree.draw(200, np.random.default_rng(0))).all()


def test_an_image_is_stored_once_as_bytes():
    image = describe_space(spaces.Box(0, 255, (84, 84, 4), np.uint8))
    assert 0 < bytes_per_transition(image, CHOICE) - 84 * 84 * 4 < 100
