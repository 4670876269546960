"""No number that is not finite reaches a store."""

import itertools
import math

import numpy as np
import pytest

from kubeleague import InputError
from kubeleague.errors import KubeLeagueError
from kubeleague.games.builtin.connect_four import ConnectFour
from kubeleague.league.history import HistoryEvents
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.coordinator.league_store import LeagueStore
from kubeleague.runtime.messages import ActorReport, ActorResults
from kubeleague.saved.league import open_league
from kubeleague.spec.wire.progress import LearnerProgress
from kubeleague.store.record import WriterId
from tests.support.leagues import config_of, played, saved, train
from tests.support.odd_numbers import OddNumber
from tests.support.simulation import tally_of

GAME = (
    "spec.game={name: 'python:tests.support.odd_numbers:OddNumber', statistics: [{name: damage}]}",
    "spec.stop.steps=4000",
    "spec.evaluation.matches=10",
    "spec.ratings.minMatches=10",
)


@pytest.mark.parametrize(
    ("what", "value", "problem"),
    [
        ("reward", "nan", "the reward holds nan, which is not finite"),
        ("damage", "inf", "the info 'damage' holds inf, which is not finite"),
        ("damage", "-1e308", r"the info 'damage' holds -1e\+308, which is too large"),
    ],
)
def test_a_run_stops_at_the_value_and_the_next_goes_on(tmp_path, monkeypatch, what, value, problem):
    monkeypatch.setattr(OddNumber, "ends", itertools.count())
    monkeypatch.setenv("ODD", f"{what},300,{value}")
    with pytest.raises(
        InputError, match=rf"seat \w+, step 10 of the match with seed \d+: {problem}"
    ):
        train(tmp_path, *GAME)
    monkeypatch.delenv("ODD")
    assert saved(tmp_path).state.steps < 4000
    evaluation = train(tmp_path, *GAME).evaluation
    assert (evaluation.mean_return, evaluation.statistics) == (10, {"damage": 10})


@pytest.mark.parametrize(("value", "why"), [(math.nan, "not finite"), (1e200, "too large")])
def test_the_rewards_of_a_game_that_is_not_inspected_are_checked_too(monkeypatch, value, why):
    config, step = "spec.game.name=connect-four", ConnectFour.step

    def odd_step(game, slots, actions):
        events = step(game, slots, actions)
        object.__setattr__(events, "rewards", np.zeros(events.rewards.shape) + np.array([0, value]))
        return events

    monkeypatch.setattr(ConnectFour, "step", odd_step)
    with pytest.raises(InputError, match=f"step 1 of the match with seed 0: the reward .* {why}"):
        played(["random", "random"], config)


def test_a_learners_metric_that_is_not_finite_is_left_out(tmp_path):
    coordinator = Coordinator(config_of(), str(tmp_path), WriterId.of_this_process(), False)
    metrics = {"value_loss": math.inf, "entropy": 1.0}
    progress = LearnerProgress(
        player="main", updates=1, samples=1, dropped_samples=0, metrics=metrics
    )
    coordinator.report_progress(coordinator.register("main", "learner").incarnation, progress)
    results = ActorResults(10, {"main": 10}, [tally_of(["main", "random"], [[1, 0]])], {}, {})
    coordinator.report(ActorReport("actor", results, 0, {"main": 1}))
    coordinator.halt(0), coordinator.progress()
    store, league = open_league(tmp_path)
    assert b'"figures":{"entropy":1.0}' in store.file(league.history)


def test_a_record_that_readers_would_refuse_is_not_written(tmp_path):
    archive = LeagueStore(config_of(), str(tmp_path), WriterId.of_this_process(), take_over=False)
    archive.league.state.frozen["random"].total_return = math.inf
    with pytest.raises(KubeLeagueError, match=r"state\.frozen\.random\.totalReturn"):
        archive.save(HistoryEvents(), [], set(), closed=True)
    assert saved(tmp_path).state.frozen["random"].total_return == 0
