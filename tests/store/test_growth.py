"""What keeps the store of a long run small."""

import numpy as np
import pytest
from tensorboardX import SummaryWriter

from kubeleague.league.history import HistoryEvents
from kubeleague.league.ratings import rating_matches
from kubeleague.reports.history import HistorySummary
from kubeleague.reports.tensorboard import TensorBoardWriter
from kubeleague.runtime.coordinator.league_store import LeagueStore
from kubeleague.saved.league import open_league
from kubeleague.spec.wire.progress import Evaluation
from kubeleague.store.record import WriterId
from tests.support.leagues import config_of
from tests.support.simulation import Simulation, tally_of

MONTH = 200 * 10**9


def gap_after(steps, snapshot, *overrides):
    """The steps to the next snapshot of a player that beats nobody."""
    league = Simulation(f"spec.players.main.snapshot={snapshot}", "spec.stop={}", *overrides)
    league.state.take_snapshot("main", "last", steps)
    for gap in np.unique(np.geomspace(1e5, 1e10, 501).round(-4)):
        league.state.learning["main"].steps = steps + int(gap)
        league.save_checkpoint("main")
        if league.state.learning["main"].snapshots > 1:
            return gap
    return None


@pytest.mark.parametrize("more", [[], ["spec.players.main.opponents={strategy: self}"]])
def test_default_snapshots_become_rarer_only_after_50_million_steps(more):
    gaps = [gap_after(steps, "{}", *more) for steps in (10**6, 50 * 10**6, 75 * 10**6, MONTH)]
    assert gaps == pytest.approx([500_000, 500_000, 1_500_000, 0.04 * MONTH], rel=0.03)


@pytest.mark.parametrize(
    "settings",
    [["{everySteps: 500000}"], ["{minSteps: 250000}"], ["{}", "spec.stop={poolSize: 5000}"]],
)
def test_snapshots_that_a_manifest_asks_for_keep_their_pace(settings):
    assert gap_after(MONTH, *settings) == pytest.approx(500_000, rel=0.03)


def test_the_pairs_that_have_met_grow_with_the_pool_and_not_with_its_square(monkeypatch):
    monkeypatch.setattr(rating_matches, "MAX_RIVALS", 3, raising=False)
    league = Simulation("spec.stop={}", "spec.ratings={share: 1, minMatches: 2}")
    league.freeze("main", 24).plan.record_training(
        0, {}, [tally_of(["main"] * 2, [[0, 0]] * 600)], {}
    )
    while ticket := league.plan.next_ticket([]):
        league.play(ticket)
    pairs = sum(map(len, league.state.payoffs.pairs.values()))
    assert (len(league.tickets), 24 < pairs <= 3 * 25) == (300, True)


def test_an_old_league_sums_its_history_up_and_loses_no_result(tmp_path, monkeypatch):
    points = []
    monkeypatch.setattr(SummaryWriter, "add_scalar", lambda _, *point: points.append(point[:3]))
    config, store = config_of(), tmp_path / "store"
    for save in range(30):
        if save % 15 == 0:  # The second coordinator follows a crash.
            archive = LeagueStore(config, str(store), WriterId.of_this_process(), take_over=True)
        state = archive.league.state
        state.steps, state.seconds = 100 * (save + 1), 24 * 3600 + 100 * save
        evaluation = Evaluation(player="main", steps=state.steps, matches=1, mean_return=save)
        tally = tally_of(["main", "random"], [[1, 0]])
        archive.save(
            HistoryEvents(tallies=[tally], evaluations=[evaluation]), [], set(), closed=False
        )
        if save == 0:
            events = TensorBoardWriter(open_league(store)[0], tmp_path / "events")
        events.catch_up()
    events.close()
    history = HistorySummary.of(*open_league(store))
    assert len([*store.glob("history/*")]) == 4
    assert history.matches == 30
    expected = [(100 * (save + 1), save) for save in range(30)]
    assert history.evaluations["evaluation_return"]["main"] == expected
    assert [(steps, value) for _, value, steps in points] == expected
