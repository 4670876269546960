"""Every kind of report, in a real browser."""

import csv
import io
import json
import re

import pytest
from selenium.webdriver import Keys
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from kubeleague.reports.sweep import sweep_report
from kubeleague.saved.league import open_league
from kubeleague.store.record import Record
from tests.support.browser import DESKTOP, MARKUP, PHONE, SCREENS
from tests.support.leagues import MANY_AT_ONCE, own_game, train, write_manifest
from tests.support.stores import large_league
from tests.support.sweeps import sweep_result

in_a_browser = pytest.mark.needs("chromedriver")

QUICK = "spec.evaluation.matches=20", "spec.ratings.minMatches=20"
OFTEN = "spec.players.0.snapshot.everySteps=1500", "spec.stop.steps=6000"
UNDRAWN = """
return [...document.querySelectorAll('.chart')]
  .filter(chart => !chart.querySelector('.point, .js-line, .hm image'))
  .map(chart => chart.ariaLabel)"""
# For each chart: the numbers of its hoverable points, and the text of its table.
HOVERED_AND_LISTED = """
return [...document.querySelectorAll('.chart')].map(chart => [
  chart.data.filter(own => own.hoverinfo != 'skip').flatMap(own => (own.z ?? own.y).flat()),
  [...chart.nextElementSibling.querySelectorAll('td')].map(cell => cell.textContent),
])"""


def on_both_screens(page, file):
    """Checks what every report must do, and returns its answers."""
    for screen in SCREENS:
        page.open(file, screen)
        assert page.run(UNDRAWN) == []
        page.assert_fits()
        assert page.find(".answers").rect["y"] < page.find("nav").rect["y"]
    return page.text(".answers")


@in_a_browser
def test_a_league_with_ratings(kubeleague, tmp_path, page):
    damage = "spec.game.statistics=[{name: damage, histogram: {low: 0, high: 5}}]"
    game = "spec.game={name: duel, maxSteps: 40}", damage
    best = train(tmp_path / "store", *game, *QUICK, *OFTEN).best
    assert kubeleague("report", "store", "--matches=20")[0] == 0
    answers = on_both_screens(page, tmp_path / "small-report.html")
    assert re.match(rf"The best trained player is {best}, with a rating of \d+ \(95% ", answers)
    assert page.texts("h2") == [
        "Strength",
        "The newest snapshot",
        "Leaderboard",
        "Learning curves",
        "Training: ppo",
        "Who trained against whom",
        "Results by side",
        "Action use",
        "The game's statistics",
        "Settings",
        "Replays",
    ]
    assert {"jab", "smash", "random", "main (live)"} <= set(page.texts(".ytick"))
    assert page.texts(".replay figcaption") == ["The start"] * 3

    # The keyboard alone reaches every value that hovering shows.
    page.find("nav a:last-child").send_keys("")
    for _ in page.texts("summary"):
        page.tab_to("details:not([open]) summary").send_keys(Keys.ENTER)
    page.until(lambda: len(page.texts("details table")) == len(page.texts(".chart")) > 15)
    for hovered, cells in page.run(HOVERED_AND_LISTED):
        numbers = [
            cell.replace(",", "") for cell in cells if re.fullmatch(r"[-\d][-\d.,e%]*", cell)
        ]
        listed = [float(own.rstrip("%")) / (100 if "%" in own else 1) for own in numbers]
        for value in (own for own in hovered if own is not None):
            assert pytest.approx(value, rel=1e-5, abs=0.0051) in listed
    page.assert_fits()


@in_a_browser
def test_a_one_sided_game_with_a_curriculum(kubeleague, tmp_path, page):
    stages = [{"name": "<b>near", "until": {"steps": 2000}}, {"name": "far"}]
    game = "spec.game.name=gymnasium:CartPole-v1", f"spec.curriculum.stages={json.dumps(stages)}"
    train(tmp_path / "store", *game, *QUICK, *OFTEN)
    assert kubeleague("report", "store", "--replays=0")[0] == 0
    answers = on_both_screens(page, tmp_path / "small-report.html")
    assert "with a mean return of " in answers
    assert "its mean return changed by " in answers
    assert "main has reached the curriculum's stage far, number 2 of 2." in answers
    assert "<b>near" in page.texts(".annotation")
    assert ["main@1", "the first snapshot"] in [
        row[1:3] for row in page.rows("The newest snapshot")
    ]


@in_a_browser
def test_teams_whose_players_are_tied_to_their_sides(kubeleague, tmp_path, page):
    sides = [{"name": "odd", "seats": ["1", "3"]}, {"name": "even", "seats": ["2", "4"]}]
    own = {"model": {"hidden": [8]}, "snapshot": {"everySteps": 500}}
    players = [own | {"name": "a", "sides": ["odd"]}, own | {"name": "b", "sides": ["even"]}]
    fields = f"spec.game.sides={json.dumps(sides)}", f"spec.players={json.dumps(players)}"
    train(tmp_path / "store", own_game("Auction"), *fields, *QUICK, "spec.stop.steps=1500")
    assert kubeleague("report", "store", "--replays=1", "--matches=20", "--allow-code")[0] == 0
    answers = on_both_screens(page, tmp_path / "small-report.html")
    assert "player for odd is a@" in answers
    assert "player for even is b@" in answers
    met = {(row[0][0], row[1][0]) for row in page.rows("The newest snapshot") if int(row[-1]) >= 20}
    assert met == {("a", "b"), ("a", "r"), ("b", "a"), ("b", "r")}


@in_a_browser
def test_a_population(kubeleague, tmp_path, page):
    members = [
        {
            "name": f"p{n}",
            "model": {"hidden": [16]},
            "ppo": {"learningRate": rate, "batchSize": 1024},
        }
        for n, rate in enumerate([1e-9, 0.01])
    ]
    population = "spec.population={settings: [{name: learningRate}], probability: 0}"
    fields = f"spec.players={json.dumps(members)}", population, "spec.evaluation.everySteps=5000"
    train(tmp_path / "store", *fields, MANY_AT_ONCE, "spec.stop.steps=15000")
    assert kubeleague("report", "store", "--replays=0", "--matches=20")[0] == 0
    assert on_both_screens(page, tmp_path / "small-report.html").startswith("The best trained ")
    assert {"Copies", "Each member's learningRate"} <= set(page.texts("h3"))


@in_a_browser
def test_a_sweep(tmp_path, page):
    result = sweep_result({MARKUP: [0.9, 0.5, 0.8], "plain": [0.6, 0.7, 0.4]}, ratings=range(6))
    (file := tmp_path / "sweep.html").write_text(sweep_report(result, "sweep/s").html())
    answers = on_both_screens(page, file)
    assert answers.startswith("The best trial in the final tournament is trial-5, ")
    assert f"the runner-up, field={MARKUP}." in answers
    assert MARKUP in page.texts(".xtick")
    assert page.texts("img") == []


@in_a_browser
def test_a_comparison(kubeleague, trained_store, tmp_path, page):
    weak = "<i>weak"
    train(tmp_path / weak, "spec.players.0.ppo.learningRate=1e-9", *QUICK, *OFTEN)
    assert kubeleague("report", weak, trained_store, "-o", "both.html")[0] == 0
    answers = on_both_screens(page, tmp_path / "both.html")
    assert re.match(
        rf"main@\d of {trained_store} beats main@\d of {weak}: it scores 0\.[6-9]", answers
    )
    assert page.rows("Settings that differ") == [
        ["players.main.ppo.learningRate", "1e-09", "0.003"],
        ["players.main.snapshot.everySteps", "1500", "40000"],
        ["stop.steps", "6000", "120000"],
    ]
    ends = page.run("""
        return [...document.querySelectorAll('.chart[aria-label="Match length"]')]
          .map(chart => chart.data.map(line => line.x.at(-1)))""")
    states = [open_league(store)[1].state for store in (trained_store, weak)]
    assert ends[0] == [state.steps for state in states]
    assert ends[1] == pytest.approx([state.seconds / 60 for state in states], rel=0.3)
    assert (weak in page.texts(".legendtext"), page.texts("i")) == (True, [])


@in_a_browser
def test_a_thousand_players(kubeleague, large_store, tmp_path, page):
    assert kubeleague("report", large_store, "--replays=0", "--matches=0")[0] == 0
    assert re.search(
        r" and \d+ more cannot be told apart", on_both_screens(page, tmp_path / "small-report.html")
    )
    assert "main@1 to 34" in page.texts(".ytick")

    # On a phone, a swipe over a chart scrolls the page.
    assert page.screen == PHONE
    ranges = "return document.querySelector('.chart').layout.yaxis.range"
    before = page.run(ranges)
    assert page.swipe_up(".chart .nsewdrag") > 50
    assert page.run(ranges) == before

    visible = """
        const { rows } = document.querySelector('.more').previousSibling.tBodies[0];
        return [...rows].filter(row => row.offsetHeight).length"""
    assert (page.run(visible), page.text(".more")) == (20, "Show all 1,002 rows")
    page.find(".more").send_keys(Keys.ENTER)
    assert page.run(visible) == 1002


@in_a_browser
def test_all_rows_of_a_small_pool_show_without_inner_scrolling(
    kubeleague, trained_store, tmp_path, page
):
    large_league(trained_store, tmp_path / "store", snapshots=25)
    assert kubeleague("report", "store", "--replays=0", "--matches=0")[0] == 0
    page.open(tmp_path / "small-report.html", DESKTOP)
    assert (len(page.rows("Leaderboard")), page.texts("tr[hidden]")) == (27, [])
    page.assert_fits()


@in_a_browser
def test_names_stay_text_in_a_tournaments_page_and_csv(kubeleague, trained_store, tmp_path, page):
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
    assert on_both_screens(page, tmp_path / "t.html").startswith(
        f"The best player is files/{name}, "
    )
    assert f"files/{name}" in page.texts("td")
    assert f"files/{name}" in page.texts(".ytick")
    assert page.texts("img, .chart a") == []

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
