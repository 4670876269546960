"""Every view of a league shows the same ratings, evaluations and warnings."""

import csv
import io
import json
import re
import shutil

import pytest
from prometheus_client import CollectorRegistry

from kubeleague.games.user_code import Trust
from kubeleague.league.history import HistoryEvents
from kubeleague.league.state import LeagueState
from kubeleague.league.warnings import warnings
from kubeleague.reports.history import HistorySummary
from kubeleague.reports.league import league_report
from kubeleague.runtime.coordinator.league_store import LeagueStore
from kubeleague.runtime.local.run import prepare
from kubeleague.runtime.telemetry.metrics import LeagueMetrics
from kubeleague.saved.league import open_league
from kubeleague.spec.wire.progress import Evaluation
from kubeleague.store.record import WriterId
from tests.support.leagues import TRAINED, config_of, small, write_manifest
from tests.support.simulation import Simulation, tally_of


def test_terminal_json_csv_progress_metrics_and_report_agree(kubeleague, tmp_path):
    seen, metrics, registry = [], LeagueMetrics(), CollectorRegistry()
    local = prepare(small(), tmp_path / "store", False)
    result = local.train(serial=True, metrics_port=None, watch=seen.append)
    registry.register(metrics)
    metrics.progress = seen[-1]
    shown = json.loads(kubeleague("standings", "store", "--json")[1])
    assert shown["best"] == result.best == seen[-1].best

    row = next(row for row in shown["players"] if row["name"] == "main@2")
    rating, low, high = figures = row["rating"], *row["interval"]
    table = kubeleague("standings", "store")[1]
    assert re.search(rf"main@2 +snapshot +{rating:.0f} +{low:.0f} to {high:.0f} ", table)
    assert f"best is {result.best}" in table
    lines = csv.DictReader(io.StringIO(kubeleague("standings", "store", "--csv")[1]))
    line = next(line for line in lines if line["name"] == "main@2")
    assert tuple(float(line[title]) for title in ("rating", "low", "high")) == figures
    labels = {"league": "small", "player": "main@2"}
    assert figures == (
        registry.get_sample_value("kubeleague_rating", labels),
        registry.get_sample_value("kubeleague_rating_interval", labels | {"bound": "low"}),
        registry.get_sample_value("kubeleague_rating_interval", labels | {"bound": "high"}),
    )
    strength, *_ = league_report(*open_league("store"), 0, 0, Trust()).sections
    band, curve = next(iter(strength.charts.values())).figure.data
    assert (curve.y[1], band.y[-2], band.y[1]) == figures


def test_each_evaluation_is_drawn_where_its_player_was_frozen(tmp_path):
    archive = LeagueStore(config_of(), str(tmp_path), WriterId.of_this_process(), take_over=False)
    # An evaluation's result is saved later than it began, and the last two may be saved together.
    for saved_at, frozen_at in ((20, [10]), (30, [20, 30, 30])):
        archive.league.state.steps = saved_at
        events = HistoryEvents(
            tallies=[tally_of(["main", "random"], [[1, 0]])],
            evaluations=[
                Evaluation(player="main", steps=steps, matches=1, mean_return=number)
                for number, steps in enumerate(frozen_at)
            ],
        )
        archive.save(events, [], set(), closed=False)
    curves = HistorySummary.of(*open_league(tmp_path)).evaluations["evaluation_return"]
    assert curves == {"main": [(10, 0), (20, 0), (30, 1), (30, 2)]}


def test_a_warning_is_in_the_last_summary_and_in_the_standings(kubeleague, tmp_path):
    schedule = "spec.players.0.ppo.learningRateSchedule={to: 0, steps: 3000}"
    manifest = write_manifest(tmp_path, schedule, "spec.stop.steps=6000")
    summary = kubeleague("run", manifest, "--serial")[1]
    warning = json.loads(kubeleague("standings", "runs/small", "--json")[1])["warnings"][0]
    assert "its learning rate reached 0" in warning
    assert f"warning: {warning}" in summary
    assert f"warning: {warning}" in kubeleague("standings", "runs/small")[1]


@pytest.mark.parametrize(
    ("steps", "entropy", "causes"),
    [(500_000, 0.99, ["uniformPolicy"]), (500_000, 0.9, []), (500_000, None, []), (9000, 1, [])],
)
def test_a_policy_that_stays_uniform_gets_a_warning(steps, entropy, causes):
    league = Simulation(state=LeagueState())
    player = league.state.learning["main"]
    player.steps, player.normalized_entropy = steps, entropy
    assert [notice.cause for notice in warnings(league.spec, league.state, league.rules)] == causes


def test_the_terminal_shows_the_top_of_a_large_pool(kubeleague, large_store, tmp_path):
    shutil.copytree(large_store, tmp_path / "a pool")
    manifest = write_manifest(tmp_path, *TRAINED, "spec.ratings={minMatches: 1, share: 0}")
    for command in (["standings", "a pool"], ["run", manifest, "--store", "a pool", "--serial"]):
        status, shown, _ = kubeleague(*command)
        assert (
            status,
            len(shown.splitlines()) < 35,
            " random " in f" {shown}".replace("\n", " "),
        ) == (0, True, True)
        assert "of 1,002 players. To see all, run: kubeleague standings 'a pool' --all" in shown
    assert kubeleague("standings", "a pool", "--all")[1].count(" snapshot ") == 1000
    assert len(json.loads(kubeleague("standings", "a pool", "--json")[1])["players"]) == 1002
