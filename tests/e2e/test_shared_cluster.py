"""One League on a shared cluster: queued, under a user id of the platform's, and with shards."""

import pytest

from tests.e2e.cluster import until
from tests.e2e.faults import Fault, Saboteur
from tests.e2e.kueue import GATES, Kueue
from tests.e2e.leagues import League, ready

pytestmark = pytest.mark.timeout(900)

MAIN = {"name": "main", "model": {"hidden": [32]}, "snapshot": {"everySteps": 100_000}}
USER = 1000650000  # The first of a range that OpenShift might assign.


@pytest.fixture(scope="module")
def kueue(cluster):
    with Kueue(cluster).running() as kueue:
        yield kueue


@pytest.fixture(scope="module")
def league(cluster, kueue):
    league = League(cluster, "shared")
    ids = {"runAsUser": USER, "runAsGroup": 0, "fsGroup": USER}
    pod = {"schedulingGates": GATES, "securityContext": ids, "shareProcessNamespace": True}
    section = {"podTemplate": {"spec": pod}}
    sections = {"coordinator": section, "actors": section, "learners": section | {"shards": 2}}
    league.apply(queue="team-a", players=[MAIN], **sections)
    yield league
    league.delete()


@pytest.fixture(scope="module")
def saboteur(league, command):
    return Saboteur(league, command)


def await_two_shards(league, without=None):
    def is_whole(status):
        names = [shard["name"] for shard in status["learners"] if shard["ready"]]
        return len(names) == 2 and without not in names

    before = league.await_status(is_whole, "two shards")
    return league.await_status(lambda now: now["updates"] > before["updates"], "more updates")


def test_it_waits_for_quota_and_then_trains_under_the_platforms_user(cluster, league, kueue):
    assert "team-a" in ready(league.await_reason("Queued"))["message"]
    assert [pod["spec"].get("nodeName") for pod in league.children("pods")] == [None] * 4
    kueue.has_quota = True
    shards = await_two_shards(league)["learners"]
    assert [(own["shard"], own["device"]) for own in shards] == [(0, "cpu"), (1, "cpu")]
    assert cluster.kubectl("exec", shards[0]["name"], "--", "id", "-u").stdout == f"{USER}\n"


@pytest.mark.parametrize(("shard", "way"), [(0, "evicted"), (1, "frozen")])
def test_a_lost_shard_is_replaced_within_the_quota(league, kueue, saboteur, shard, way):
    before = league.status()
    saboteur.strike(Fault("learner", way, shard))
    after = await_two_shards(league, without=before["learners"][shard]["name"])
    assert after["learners"][1 - shard]["name"] == before["learners"][1 - shard]["name"]
    assert [own["mismatches"] for own in after["learners"]] == [0, 0]
    assert (after["epoch"]["number"], kueue.deleted_as_excess) == (1, [])


def test_it_saves_when_preempted_frees_the_quota_and_resumes(league, kueue, saboteur):
    before = league.await_status(lambda status: status["poolSize"] > 1, "a snapshot")
    saboteur.check_the_store()
    kueue.preempt()
    league.await_reason("Queued")
    until(lambda: not kueue.admitted, "the quota to be freed")
    kueue.has_quota = True
    after = league.await_phase("Running")
    assert after["steps"] >= before["steps"]
    assert (after["epoch"]["number"], after["failures"]) == (2, 0)
    assert "Preempted" in league.events()
    saboteur.check_the_store()

    league.delete()
    assert not kueue.admitted
