import csv
import io
import json

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from kubeleague.saved.league import open_league
from kubeleague.store.record import Record
from tests.support.leagues import train, write_manifest
from tests.support.stores import large_league

DRAWN = """
return [...document.querySelectorAll('.chart')].map(chart => [
  chart.previousSibling.textContent,
  chart.querySelectorAll('.point, .js-line, .hm image').length,
])"""


def texts(page, selector):
    return page.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
    )


@pytest.mark.needs("chromedriver")
def test_a_leagues_report_draws_every_chart_with_no_network(kubeleague, tmp_path, visit):
    game = "spec.game={name: duel, statistics: [{name: damage, histogram: {low: 0, high: 5}}]}"
    train(tmp_path / "store", game, "spec.evaluation.matches=20", "spec.ratings.minMatches=20")
    assert kubeleague("report", "store")[0] == 0
    page = visit(tmp_path / "small-report.html")
    assert texts(page, "h2") == [
        "Leaderboard",
        "Strength",
        "Settings",
        "Who trained against whom",
        "Learning curves",
        "Results by side",
        "Action use",
        "The game's statistics",
        "Replays",
    ]
    charts = page.execute_script(DRAWN)
    assert (len(charts), [title for title, marks in charts if not marks]) == (18, [])
    assert {"jab", "smash", "random", "main (live)"} <= set(texts(page, ".ytick"))
    assert texts(page, ".replay figcaption") == ["The start"] * 3


@pytest.mark.needs("chromedriver")
def test_a_thousand_players_are_grouped(kubeleague, trained_store, tmp_path, visit):
    large_league(trained_store, tmp_path / "store", snapshots=1000)
    assert kubeleague("report", "store", "--replays=0")[0] == 0
    page = visit(tmp_path / "small-report.html")
    assert len(texts(page, "tr")) == 1003 + 2  # The leaderboard, and the settings.
    assert all(marks for _, marks in page.execute_script(DRAWN))
    assert "main@1 to 34" in texts(page, ".ytick")


@pytest.mark.needs("chromedriver")
def test_names_stay_text_in_a_tournaments_page_and_csv(kubeleague, trained_store, tmp_path, visit):
    name = "<a href='x'>b<img src=x onerror=alert(1)>,\"&amp;"
    reader, saved = open_league(trained_store)
    (tmp_path / "files").mkdir()
    (tmp_path / f"files/{name}.safetensors").write_bytes(reader.file(saved.weights_of("main")))
    sides = "spec.game.sides=[{name: x, seats: [player_0]}, {name: o, seats: [player_1]}]"
    game = "--game=openspiel:tic_tac_toe", "--set", sides
    status, table, _ = kubeleague(
        "rank", "files", "random", *game, "--store=t", "--serial", "--csv"
    )
    rows = [*csv.DictReader(io.StringIO(table))]
    assert (status, [row["name"] for row in rows]) == (0, [f"files/{name}", "random"])
    assert float(rows[0]["low"]) < float(rows[0]["rating"]) < float(rows[0]["high"])
    assert float(rows[0]["against:random"]) > 0.6

    assert kubeleague("report", "t", "-o", "t.html")[0] == 0
    page = visit(tmp_path / "t.html")
    assert f"files/{name}" in texts(page, "td")
    assert f"files/{name}" in texts(page, ".ytick")
    assert texts(page, "img, .chart a") == []

    record = max((tmp_path / "t/records").iterdir())
    fields = json.loads(record.read_text())
    players = fields["content"]["state"]["players"]
    players["=1+1"] = players.pop("random") | {"name": "=1+1"}
    record.write_bytes(Record.model_validate(fields).to_bytes())
    assert "\n'=1+1,scripted" in kubeleague("standings", "t", "--csv")[1]


def test_a_report_runs_no_code_that_the_store_names(kubeleague, tmp_path):
    train(
        tmp_path / "store", "spec.game.name=python:tests.support.games:Aim", "spec.stop.steps=500"
    )
    assert kubeleague("report", "store")[0] == 0
    assert (
        "Replays are missing: the store names the code"
        in (tmp_path / "small-report.html").read_text()
    )


def test_tensorboard_reads_the_same_curves_from_a_run_and_from_a_report(kubeleague, tmp_path):
    def curves(folder):
        events = EventAccumulator(str(tmp_path / folder)).Reload()
        return {
            tag: [(e.step, e.value) for e in events.Scalars(tag)]
            for tag in events.Tags()["scalars"]
        }

    assert kubeleague("run", write_manifest(tmp_path), "--serial", "--tensorboard=live")[0] == 0
    assert kubeleague("report", "runs/small", "--tensorboard=after", "--replays=0")[0] == 0
    rating = json.loads(kubeleague("standings", "runs/small", "--json")[1])["players"]
    assert curves("live") == curves("after")
    assert {"entropy/main", "evaluation_score/main_against_random"} <= curves("live").keys()
    assert curves("live")["rating/main"][-1][1] == pytest.approx(
        next(r["rating"] for r in rating if r["name"] == "main")
    )
