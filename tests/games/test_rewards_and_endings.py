"""Rewards and endings are read as the game's author meant them, or refused."""

import numpy as np
import pytest
import torch
from gymnasium import spaces
from pettingzoo.utils import BaseWrapper, parallel_to_aec
from pettingzoo.utils.wrappers.clip_reward import ClipRewardV1
from shimmy import OpenSpielCompatibilityV0

from kubeleague import InputError
from tests.games.environments import Pair, Solo, Team, Turns, answering, vary
from tests.games.playing import play


def only_in_last(env, mover, rewards):
    env._cumulative_rewards[mover] = 0
    for agent, reward in rewards.items():
        env._cumulative_rewards[agent] += reward


def only_in_rewards(env, mover, rewards):
    env.rewards = rewards


def never_cleared(env, mover, rewards):
    env._cumulative_rewards[mover] = 0
    if mover == "b":
        env.rewards = rewards
        env._accumulate_rewards()


def running_total(env, mover, rewards):
    env.rewards = rewards
    env._accumulate_rewards()


def vanish(env):
    env.terminations, env.agents = dict.fromkeys("ab", True), []


@pytest.mark.parametrize("end", [Turns.end, vanish])
@pytest.mark.parametrize(
    ("pay", "warning"),
    [
        (Turns.pay, ""),
        (only_in_last, ""),
        (only_in_rewards, "`rewards` counts, since last() has reported nothing"),
        (never_cleared, "last() counts"),
        (running_total, "last() repeats earlier rewards, and each counts once"),
    ],
)
def test_a_turn_based_game_pays_each_reward_once(pay, warning, end):
    match = play(vary(Turns, pay=pay, end=end), action=2)
    assert (match.returns, match.steps, match.timed_out) == ([6, 6], 6, False)
    assert [warning in text for text in match.warnings] == [True] * bool(warning)


@pytest.mark.parametrize(("steps", "expected"), [(2, 1), (3, 1), (4, 2)])
@pytest.mark.parametrize("pay", [Turns.pay, only_in_last, never_cleared, running_total])
def test_a_time_limit_loses_no_reward_of_a_waiting_seat(pay, steps, expected):
    assert play(vary(Turns, pay=pay), action=1, maxSteps=steps).returns == [expected] * 2


@pytest.mark.parametrize(("steps", "expected"), [(3, 1), (4, 2), (6, 3)])
def test_a_parallel_game_in_turns_is_not_paid_twice(steps, expected):
    match = play(lambda: parallel_to_aec(Pair()), action=1, maxSteps=steps)
    assert (match.returns, match.warnings) == ([expected] * 2, [])


def test_a_correct_game_pays_at_the_step_that_caused_the_reward():
    paid = [events.rewards[0].tolist() for events in play(Turns, action=1).events]
    assert paid == [[0, 0], [1, 1]] * 3


class Tenfold(BaseWrapper):
    def last(self, observe=True):
        observation, reward, *rest = self.env.last(observe)
        return observation, 10 * reward, *rest


class Ante(Turns):
    def reset(self, seed=None, options=None):
        super().reset()
        self._cumulative_rewards = {"a": -1, "b": -2}


class Bequest(Turns):
    def _was_dead_step(self, action):
        super()._was_dead_step(action)
        self.rewards = dict.fromkeys(self.agents, 10)
        self._accumulate_rewards()


@pytest.mark.parametrize(
    ("make", "returns"),
    [
        (lambda: Tenfold(Turns()), [60, 60]),
        (lambda: ClipRewardV1(Turns()), [3, 3]),
        (Ante, [5, 4]),
        (Bequest, [6, 16]),
    ],
)
def test_a_turn_based_game_pays_what_last_reports(make, returns):
    assert play(make, action=2).returns == returns


def test_shimmys_last_reward_counts_once():
    match = play(lambda: OpenSpielCompatibilityV0(game_name="matrix_mp"), action=0)
    assert match.returns == [1, -1]


def test_a_time_out_is_read_from_agents_that_get_no_last_turn():
    def end(env):
        env.truncations, env.agents = dict.fromkeys("ab", True), []

    assert play(vary(Turns, end=end)).timed_out


@pytest.mark.parametrize("passes_on", [False, True])
def test_a_finished_agent_that_stays_is_named(passes_on):
    def dead_step(env, action):
        env.agent_selection = "b" if passes_on and env.agent_selection == "a" else "a"

    with pytest.raises(InputError, match=r"seat a, step 6 .* still in `agents` after step\(None\)"):
        play(vary(Turns, _was_dead_step=dead_step))


def silent(*agents):
    def see(env):
        return {a: env.steps for a in "ab" if env.steps != 2 or a not in agents}

    return vary(Pair, see=see)


def test_live_agents_without_observations_do_not_end_the_match():
    with pytest.raises(InputError, match=r"step 2 .* live agents \['a', 'b'\] got no observation"):
        play(silent("a", "b"))
    match = play(silent("b"), action=1)
    assert match.returns == [3, 2]
    assert "the live agents ['b'] got no observation" in match.warnings[0]


def never_empties(change):
    def answer(env, *values):
        env.agents = ["a", "b"]
        return change(*values)

    return vary(Pair, answer=answer)


@pytest.mark.parametrize(
    ("make", "timed_out"),
    [
        (never_empties(lambda o, r, done, no, i: (o, r, done, no, i)), False),
        (never_empties(lambda o, r, done, no, i: (o, r, {"__all__": done["a"]}, no, i)), False),
        (never_empties(lambda o, r, done, no, i: (o, r, no, {"__all__": done["a"]}, i)), True),
        (never_empties(lambda o, r, done, no, i: (o, r, False, done["a"], i)), True),
        (
            answering(Pair, lambda o, r, done, no, i: ({} if done["a"] else o, r, done, no, i)),
            False,
        ),
        (answering(Team, lambda o, r, done, no, i: (o, r, [done] * 2, [no] * 2, i)), False),
        (answering(Team, lambda o, r, done, no, i: (o, np.array(r), no, done, i)), True),
    ],
)
def test_each_way_to_end_a_simultaneous_match_is_read(make, timed_out):
    match = play(make, action=1)
    assert (match.returns, match.steps, match.timed_out) == ([3, 3], 3, timed_out)


def test_an_agent_that_left_without_a_flag_does_not_bootstrap():
    def answer(env, seen, rewards, done, never, infos):
        env.agents = ["a"]
        return {"a": seen["a"]}, rewards, {}, {}, {}

    assert play(vary(Pair, answer=answer), maxSteps=2).events[-1].left.tolist() == [[False, True]]


def test_one_seat_for_a_team_plays_until_all_its_members_are_done():
    make = answering(Team, lambda o, r, done, no, i: (o, 1.0, [True, done], [no, no], i))
    match = play(make)
    assert (match.seats, match.returns) == (["agent"], [3])


@pytest.mark.parametrize("wrap", [np.float32, np.atleast_1d, torch.tensor, lambda x: [x]])
def test_a_lone_number_may_come_in_an_array(wrap):
    match = play(answering(Solo, lambda o, r, done, no, i: (o, wrap(r), wrap(done), wrap(no), i)))
    assert (match.returns, match.timed_out) == ([3], False)


@pytest.mark.parametrize(
    ("reward", "terminated", "message"),
    [
        (None, False, "the reward is None, but it must be one number"),
        ("1", False, "the reward is '1'"),
        (np.ones(2), False, "Add several objectives up in a wrapper"),
        (np.nan, False, "the reward holds nan, which is not finite"),
        (0, [False, False], r"`terminated` is \[False, False\], but it must be true or false"),
        (0, {"agent": False}, "`terminated` is {'agent': False}"),
        (0, print, "terminated is a function, which has not been called"),
        (False, 0.5, "`terminated` is 0.5"),
    ],
)
def test_a_value_that_could_be_misread_is_refused(reward, terminated, message):
    with pytest.raises(
        InputError, match=f"seat agent, step 1 of the match with seed 0: .*{message}"
    ):
        play(answering(Solo, lambda o, r, done, no, i: (o, reward, terminated, no, i)))


def test_an_info_in_the_place_of_truncated_is_refused():
    with pytest.raises(InputError, match="returned False as its info; it must return"):
        play(answering(Solo, lambda o, r, done, no, info: (o, r, done, info, no)))


@pytest.mark.parametrize("reward", [1e-300, 1e15 + 0.5])
def test_a_reward_keeps_its_precision(reward):
    def pay(env, mover, rewards):
        only_in_last(env, mover, {"a": reward * (mover == "b")})

    alone = play(answering(Solo, lambda o, r, *rest: (o, reward, *rest)))
    assert alone.events[0].rewards[0, 0] == reward
    assert play(vary(Turns, pay=pay)).events[-1].rewards[0, 0] == reward


def clock(dtype, start, tick):
    space = spaces.Box(-np.inf, np.inf, (2,), dtype)
    return vary(
        Solo, observation_space=space, see=lambda env: [env.steps, start + tick * env.steps]
    )


def test_a_float64_observation_keeps_its_precision():
    match = play(clock(np.float64, 1.7e9, 0.25))
    assert [view.observations[""][0, 1] - 1.7e9 for view in match.views] == [0, 0.25, 0.5]
    assert not match.warnings


def test_a_dtype_that_loses_the_differences_is_named():
    (warning,) = play(clock(np.float32, 1.7e9, 30)).warnings
    assert "from 1700000000.0 to 1700000060.0 at [1], and its space's float32 cannot" in warning
    assert not play(clock(np.float32, 0.3, 0.001)).warnings
    assert not play(clock(np.float32, 0.3, 1e-16)).warnings
