"""One League of three players, in order: it trains, and is edited while it does."""

import pytest

from tests.e2e.cluster import until
from tests.e2e.leagues import League, ready

pytestmark = pytest.mark.timeout(900)

SMALL = {"model": {"hidden": [32]}, "ppo": {"batchSize": 2048}, "snapshot": {"minSteps": 20_000}}
MAIN = {"name": "main"} | SMALL
MAIN_EXPLOITER = {"name": "hunter", "role": "mainExploiter"} | SMALL
LEAGUE_EXPLOITER = {"name": "scout", "role": "leagueExploiter"} | SMALL


@pytest.fixture(scope="module")
def league(cluster):
    league = League(cluster, "roles")
    league.apply(players=[MAIN, MAIN_EXPLOITER, LEAGUE_EXPLOITER], learners={"replicas": 2})
    yield league
    league.delete()


def await_rated(league, *players):
    def has_them(status):
        return set(players) <= {row["name"] for row in status["leaderboard"] if "rating" in row}

    league.await_reason("Training")
    return league.await_status(has_them, f"ratings for {players}")


def uids(league):
    return {pod["metadata"]["uid"] for pod in league.children("pods")}


def test_three_players_train_on_two_learner_pods(league):
    await_rated(league, "main", "hunter", "scout")
    assert len(league.pods("learner")) == 2


def test_a_live_edit_restarts_no_pod(league):
    pods, before = uids(league), league.status()
    late = {"name": "late", "opponents": {"strategy": "nash"}} | SMALL
    slower = MAIN | {"ppo": {"batchSize": 2048, "learningRate": 1e-4}}
    league.edit(players=[slower, late, MAIN_EXPLOITER], pool={"maxSize": 6})
    after = await_rated(league, "late")
    assert after["appliedGeneration"] == after["observedGeneration"] == 2
    assert after["steps"] > before["steps"]
    assert after["poolSize"] <= 6
    assert uids(league) == pods


def test_an_edit_that_would_break_the_store_is_refused_while_training_goes_on(league):
    pods = uids(league)
    league.edit(game={"name": "duel"})
    refused = league.await_reason("EditRefused")
    assert ready(refused)["message"].startswith("spec.game.name: ")
    later = league.await_status(lambda status: status["steps"] > refused["steps"], "more steps")
    assert (later["appliedGeneration"], uids(league)) == (2, pods)


def test_it_ends_in_its_first_epoch_once_it_is_given_a_stop(league):
    league.edit(game={"name": "connect-four"}, stop={"steps": 1})
    assert league.await_phase("Succeeded")["epoch"]["number"] == 1
    until(lambda: not league.pods(), "all pods to be freed")
    assert {"EditApplied", "EditRefused"} <= set(league.events())
    assert "PodFailed" not in league.events()
