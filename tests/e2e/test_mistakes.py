"""Everyday mistakes, in order, with one store and the Leagues of one name that come to it."""

import json

import pytest

from tests.e2e.cluster import until
from tests.e2e.leagues import League, condition, ready

pytestmark = pytest.mark.timeout(900)

MAIN = {"name": "main", "model": {"hidden": [16]}}
SMALL = {"players": [MAIN], "evaluation": {"matches": 10}, "ratings": {"minMatches": 4}}
INVALID = {"opponents": ["mcst:9"]}


@pytest.fixture(scope="module")
def league(cluster):
    league = League(cluster, "slips")
    yield league
    league.delete()


def claim_of(league):
    (claim,) = league.children("pvc")
    return claim["metadata"]


def await_more_steps(league):
    before = league.await_reason("EditRefused")
    return league.await_status(lambda now: now["steps"] > before["steps"], "more steps")


def test_a_refused_edit_outlives_the_coordinator_and_changes_nothing(cluster, league):
    league.apply(**SMALL, ttlSecondsAfterFinished=0, store={"retain": False})
    league.await_reason("Training")
    league.edit(players=[MAIN | {"model": {"hidden": [8]}}], actors={"replicas": 2})
    assert "model.hidden" in ready(league.await_reason("EditRefused"))["message"]
    cluster.kubectl("delete", "pod", *league.pods("coordinator"), "--wait=false")
    league.await_status(lambda now: now["epoch"]["number"] == 2, "a new epoch")
    status = await_more_steps(league)
    assert (status["epoch"]["number"], status["replicas"], status["failures"]) == (2, 1, 0)


def test_a_lost_actor_is_replaced_while_an_edit_is_invalid(cluster, league):
    league.edit(players=[MAIN], actors={"replicas": 1}, evaluation=INVALID)
    (lost,) = league.pods("actor")
    cluster.kubectl("delete", "pod", lost)
    until(lambda: league.pods("actor") - {lost}, "another actor")
    assert "mcst:9" in ready(await_more_steps(league))["message"]


def test_an_edit_whose_pods_cannot_start_is_undone(league):
    league.edit(evaluation={"opponents": None}, image="NO:such:image")
    assert "NO:such:image" in ready(await_more_steps(league))["message"]
    league.edit(image=None)
    league.await_reason("Training")


def test_a_finished_league_with_an_invalid_edit_can_still_retain_its_store(league):
    league.edit(evaluation={"opponents": None}, stop={"steps": 1}, ttlSecondsAfterFinished=None)
    league.await_phase("Succeeded")
    assert claim_of(league)["ownerReferences"]
    league.edit(evaluation=INVALID, ttlSecondsAfterFinished=0)
    assert "mcst:9" in condition(until(league.status, "the edit"), "EditRefused")["message"]
    league.edit(store={"retain": True})
    assert until(league.status, "the edit")["phase"] == "Succeeded"
    assert not claim_of(league).get("ownerReferences")
    league.delete()


def test_a_league_that_the_old_store_refuses_does_not_delete_it(cluster, league):
    league.apply(game={"name": "duel"}, store={"retain": False})
    assert ready(league.await_phase("Failed"))["message"].startswith("spec.game.name: ")
    league.edit(ttlSecondsAfterFinished=0)
    until(lambda: not league.children("services,pods"), "it to expire")
    assert {"ownerReferences", "deletionTimestamp"}.isdisjoint(
        field for field, value in claim_of(league).items() if value
    )


def test_a_league_on_a_finished_store_says_that_it_resumed(league, command):
    player = MAIN | {"ppo": {"learningRate": 0.0123}}
    league.apply(**SMALL | {"players": [player]}, seed=5, stop={"steps": 1})
    assert "nothing was trained" in ready(league.await_phase("Succeeded"))["message"]
    assert "StoreResumed" in league.events()
    shown = json.loads(command("standings", "league/slips", "--json").stdout)
    assert shown["steps"] > 1
    assert "0.0123" not in json.dumps(shown)


def test_a_deleted_claim_is_told_of_and_then_stops_the_league(cluster, league):
    cluster.kubectl("annotate", "league", "slips", "kubeleague.dev/read-until-")
    league.edit(stop=None)
    league.await_reason("Training")
    cluster.kubectl("delete", "pvc", "slips-store", "--wait=false")
    warned = league.await_status(lambda now: condition(now, "StoreAtRisk"), "a warning")
    assert (warned["phase"], condition(warned, "StoreAtRisk")["reason"]) == (
        "Running",
        "ClaimDeleted",
    )
    league.edit(suspend=True)
    until(lambda: not league.children("pvc"), "the claim to go")
    league.edit(suspend=False)
    failure = ready(league.await_phase("Failed"))
    assert (failure["reason"], "slips-store" in failure["message"]) == ("StoreLost", True)
    assert league.children("pvc,pods") == []
