"""What is done with one League, in order: it is watched, read and served."""

import json
import re

import pytest
import urllib3

from hack.dashboards import dashboards
from tests.e2e.cluster import ROOT, until
from tests.e2e.leagues import QUICK_END, League
from tests.e2e.prometheus import run_prometheus

pytestmark = pytest.mark.timeout(900)

MAIN = {"name": "main", "model": {"hidden": [32]}, "snapshot": {"everySteps": 100_000}}
STAGES = [{"name": "first", "until": {"steps": 50_000}}, {"name": "second"}]
ENTRANTS = [
    {"name": "new", "store": "league/duel", "watch": True},
    {"name": "random", "scripted": "random"},
]


@pytest.fixture(scope="module")
def league(cluster):
    league = League(cluster, "duel")
    game = {"name": "duel", "maxSteps": 100, "statistics": [{"name": "damage"}]}
    evaluation = {"everySteps": 100_000, "matches": 20}
    fields = {"evaluation": evaluation, "curriculum": {"stages": STAGES}, **QUICK_END}
    league.apply(game=game, players=[MAIN], **fields)
    yield league
    league.delete()


@pytest.fixture(scope="module")
def tournament(cluster, league):
    tournament = League(cluster, "duel", "tournament")
    tournament.apply(game={}, entrants=ENTRANTS, matchesPerPlayer=20)
    yield tournament
    tournament.delete()


def standings(command, store):
    return json.loads(command("standings", store, "--json").stdout)


def rated(status):
    return {row["name"] for row in status["leaderboard"] if "rating" in row}


def serve(cluster, servers):
    chart, values = ROOT / "charts/kubeleague", f"servers={json.dumps(servers)}"
    cluster.helm("upgrade", "kubeleague", chart, "--reuse-values", "--set-json", values, "--wait")


def test_a_tournament_follows_a_running_league_whose_standings_can_be_read(
    league, tournament, command
):
    tournament.await_reason("Playing")
    tournament.await_status(lambda status: "new/main@1" in rated(status), "a rated snapshot")
    assert standings(command, "league/duel")["steps"] >= 100_000
    assert league.status()["phase"] == "Running"
    unknown = command("standings", "league/dual", check=False)
    assert (unknown.returncode, "did you mean 'duel'" in unknown.stderr) == (2, True)


def test_every_dashboard_query_but_the_gpus_has_data(cluster, league, tmp_path):
    values = {"namespace": ".*", "league": "duel", "__rate_interval": "30s"}
    panels = [panel for board in dashboards().values() for panel in board["panels"]]
    queries = [target["expr"] for panel in panels for target in panel.get("targets", [])]
    with run_prometheus(cluster, tmp_path) as query:
        for expression in queries:
            if "DCGM" not in expression:
                assert query(re.sub(r"\$(\w+)", lambda found: values[found[1]], expression))
    assert len(cluster.get("configmaps", "-l", "grafana_dashboard=1")["items"][0]["data"]) == 2


def test_the_tournament_ends_with_its_league_and_both_can_still_be_read(
    league, tournament, command, tmp_path
):
    league.edit(stop={"steps": 1})
    ended = league.await_phase("Succeeded")
    last = f"main@{ended['poolSize'] - 1}"
    assert tournament.await_phase("Succeeded")["poolSize"] == ended["poolSize"]
    until(lambda: not (league.pods() or tournament.pods()), "all pods to be freed")

    assert standings(command, "league/duel")["steps"] == ended["steps"]
    players = {row["name"]: row for row in standings(command, "tournament/duel")["players"]}
    assert (players[f"new/{last}"]["matches"] >= 20, players["random"]["rating"]) == (True, 1500)
    command("fetch", "league/duel", tmp_path / "copy")
    assert standings(command, tmp_path / "copy") == standings(command, "league/duel")


def test_the_chart_serves_a_player_that_enters_the_tournament(cluster, league, tournament):
    servers, secret = (
        [{"name": "champion", "store": "league/duel", "player": "best"}],
        "champion-server-token",
    )
    serve(cluster, servers)
    try:
        token = cluster.get("secret", secret)["data"]
        serve(cluster, servers)
        assert cluster.get("secret", secret)["data"] == token
        with cluster.tunnel("port-forward", "service/champion", ":8000") as address:
            assert urllib3.request("GET", f"http://{address}/player").status == 401
        guest = {"name": "guest", "remote": {"url": "http://champion:8000", "secretName": secret}}
        tournament.edit(entrants=[*ENTRANTS, guest])
        status = tournament.await_phase("Succeeded")
        assert ("guest" in rated(status), status["warnings"]) == (True, [])
    finally:
        serve(cluster, [])
