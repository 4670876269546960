"""`check` and `run` name a game's mistakes, and neither hangs on them."""

import time

import numpy as np
import pytest
from gymnasium import spaces

import kubeleague
from kubeleague import InputError, KubeLeagueError
from kubeleague.evaluation import check
from kubeleague.games.repeatability import repeatability_problem
from kubeleague.spec.sections.game import GameSpec
from tests.games.environments import Pair, Solo, Turns, answering, vary
from tests.games.playing import SLOT, build, play
from tests.support.games import Recall
from tests.support.leagues import config_of, own_game, train

LONE = "spec.actors.matches=1"


class Rare(Solo):
    """It goes wrong only after more matches than `check` or any trial plays."""

    matches = 0

    def see(self):
        self.matches += self.steps == 0
        return 9 if self.matches > 300 and self.steps == 2 else 0


def test_run_names_a_mistake_that_comes_late(tmp_path):
    message = (
        r"seat agent, step 2 of the match with seed \d+: .* 9, outside its space Discrete\(4\)"
    )
    with pytest.raises(InputError, match=message):
        train(tmp_path, f"spec.game.name=python:{__name__}:Rare", LONE)


@pytest.mark.parametrize(
    ("flaw", "message"),
    [
        ("nan", r"the observation 'x' holds nan at \[0\]"),
        ("mask", "the mask leaves no legal action"),
        ("reward", "the reward holds inf"),
    ],
)
def test_run_names_what_check_names(tmp_path, flaw, message):
    with pytest.raises(InputError, match=rf"seat b, step 2 of the match with seed \d+: {message}"):
        train(tmp_path, own_game("Flawed"), f"spec.game.params.flaw='{flaw}'")


def test_run_names_a_value_outside_a_box_and_trains_on(tmp_path, caplog):
    train(tmp_path, own_game("Flawed"), "spec.game.params.flaw=range", "spec.stop.steps=100")
    assert "the observation 'x' holds 7.5 at [1], outside its space" in caplog.text


def events(**changes):
    fields = {"rewards": np.zeros((1, 1)), "ended": np.zeros(1, bool)} | changes
    return {"step": lambda game, slots, actions: kubeleague.Events(**fields)}


@pytest.mark.parametrize(
    ("members", "message"),
    [
        (events(ended=np.ones(1, int)), "'ended' should hold booleans, not int64"),
        (events(rewards=np.zeros(1)), r"'rewards' has the shape \(1,\), not \(1, 1\)"),
        (events(timed_out=np.ones(1, bool)), "`timed_out` is true, so `ended` must be"),
        ({"step": lambda game, slots, actions: (0, True)}, "must return kubeleague.Events"),
        ({"observe": lambda game, kind, rows: np.zeros((1, 2))}, "must return a kubeleague.View"),
        ({"movers": lambda game, slots: [0]}, "must return an array of integers"),
        ({"movers": lambda game, slots: np.array([0, 0])}, r"gave the rows \[0, 0\]"),
        ({"movers": lambda game, slots: np.array([1])}, r"gave the rows \[1\]"),
        ({"seats": (kubeleague.Seat("solo", kind=1),)}, "`kinds` lacks the kind of"),
    ],
)
def test_a_batched_games_mistakes_are_named(members, message):
    with pytest.raises(InputError, match=message):
        play(lambda: vary(Recall, **members)(slots=1))


def test_a_factory_that_returns_one_environment_for_all_matches_is_refused():
    only = Solo()
    with pytest.raises(InputError, match="returned the same environment twice"):
        build(lambda: only, slots=2).reset(np.arange(2), np.arange(2), [{}, {}])


@pytest.mark.parametrize("base", [Pair, Turns])
def test_a_reset_that_leaves_no_live_agent_is_named(base):
    def reset(env, seed=None):
        answer, env.agents = base.reset(env), []
        return answer

    with pytest.raises(InputError, match=r"step 0 .* no agent is live after reset\(\)"):
        build(vary(base, reset=reset)).reset(SLOT, SLOT, [{}])


def test_a_turn_for_an_agent_that_is_gone_is_named():
    def end(env):
        env.agent_selection = "c"

    with pytest.raises(InputError, match=r"seat c, step 6 .* it is `agent_selection`, but"):
        play(vary(Turns, end=end))


class Seeded(Solo):
    observation_space = spaces.Discrete(1000)

    def see(self):
        return self.np_random.integers(1000)


class Unseeded(Seeded):
    def reset(self, seed=None):
        return super().reset()


class Forgetful(Seeded):
    score = 0

    def see(self):
        self.score += 1
        return self.score


class Shared(Seeded):
    board = []  # noqa: RUF012

    def see(self):
        self.board[:] = [*self.board, 1] if self.steps else []
        return len(self.board)


@pytest.mark.parametrize(
    ("make", "remedy"),
    [
        (Unseeded, "draw all chance from the seed"),
        (Forgetful, "reset() must restore everything"),
        (Shared, "instances of the game share something"),
    ],
)
def test_check_finds_state_that_the_seed_does_not_decide(make, remedy):
    (warning,) = check.check_league(
        config_of(f"spec.game.name=python:{__name__}:{make.__name__}")
    ).warnings
    assert remedy in warning


@pytest.mark.parametrize("make", [Seeded, Pair, Turns, "connect-four", "openspiel:kuhn_poker"])
def test_a_correct_game_repeats_itself(make):
    assert repeatability_problem(build(make, slots=2), GameSpec(name="any"), 2) is None


Unpaid = answering(Solo, lambda o, r, *rest: (o, 0, *rest))


def test_check_says_when_nothing_was_paid():
    (warning,) = check.check_league(config_of(f"spec.game.name=python:{__name__}:Unpaid")).warnings
    assert "every reward in these matches was 0" in warning


def test_check_cuts_slow_matches_short(monkeypatch):
    config = config_of(own_game("Flawed"), "spec.game.params.flaw=endless")
    monkeypatch.setattr(check, "_MAX_SECONDS", 0)
    trial = check.check_league(config)
    assert trial.steps == trial.matches
    assert "the matches were cut short" in trial.warnings[0]


@pytest.mark.parametrize("is_busy", [True, False])
def test_check_shows_where_a_game_hangs(monkeypatch, caplog, is_busy):
    def hang(env, action):
        while is_busy:
            pass
        time.sleep(60)

    config = config_of(f"spec.game.name=python:{__name__}:Solo", "spec.actors.stallSeconds=1")
    monkeypatch.setattr(Solo, "step", hang)
    with pytest.raises(KubeLeagueError, match=r"(?s)no progress in 1 s.* in hang"):
        check.check_league(config)
    assert "Waiting up to 1 s" in caplog.text
