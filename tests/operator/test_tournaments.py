"""Tournaments, and the reader that serves a store once its run has ended."""

from datetime import timedelta

import pytest

from kubeleague.spec.wire.addresses import READ_UNTIL_ANNOTATION
from kubeleague_operator.children.observed_pod import ObservedPod
from tests.operator.world import World, progress

ENTRANTS = [
    {"name": "new", "store": "league/c4", "watch": True},
    {"name": "old", "store": "s3://bucket/old", "secretName": "s3"},
    {"name": "guest", "remote": {"url": "http://guest:8000", "secretName": "guest-token"}},
]


@pytest.fixture
def finals():
    world = World(entrants=ENTRANTS)
    world.league["kind"] = "Tournament"
    return world.train(progress(kind="Tournament", stage="playing", learners=[]))


def test_a_tournament_has_no_learner_and_each_pod_only_the_secrets_that_it_needs(finals):
    assert finals.live_pods == ["c4-tournament-actor-1-0-0", "c4-tournament-coordinator-1-0-0"]
    assert (finals.status.phase, finals.ready.reason, finals.ready.status) == (
        "Running",
        "Playing",
        "True",
    )
    actor, coordinator = (finals.pods[name]["spec"]["containers"][0] for name in finals.live_pods)
    secrets = [
        [source["secretRef"]["name"] for source in c["envFrom"]] for c in (actor, coordinator)
    ]
    assert secrets == [["guest-token"], ["s3"]]
    token = {"name": "c4-token", "key": "readToken", "optional": False}
    assert coordinator["env"][-1]["valueFrom"] == {"secretKeyRef": token}
    assert finals.pods[finals.live_pods[1]]["metadata"]["labels"]["reads.kubeleague.dev/c4"]


@pytest.mark.parametrize(
    ("edit", "epoch"),
    [({"actors": {"replicas": 2}}, 1), ({"stop": {"matches": 5}}, 2), ({"seed": 3}, 2)],
)
def test_any_edit_of_a_tournaments_settings_starts_an_epoch(finals, edit, epoch):
    assert finals.edit(**edit).settle().status.epoch.number == epoch


@pytest.fixture
def ended():
    return World().train(progress(stage="finished", stop_reason="steps")).let_deleted_pods_go()


def served_by(world):
    return world.others["Service"]["spec"]["selector"]["kubeleague.dev/role"]


def test_a_reader_runs_until_its_lease_is_over(ended):
    until = (ended.now + timedelta(seconds=60)).isoformat()
    ended.league["metadata"]["annotations"] = {READ_UNTIL_ANNOTATION: until}
    assert (ended.settle().live_pods, served_by(ended)) == (["c4-reader-1-0-1"], "reader")
    assert (ended.plan().requeue_seconds, ended.status.phase) == (60, "Succeeded")
    assert ended.wait(60).settle().live_pods == []


def test_a_reader_runs_for_a_pod_that_reads_and_gives_way_to_a_new_epoch(ended):
    ended.consumer_pods = [ObservedPod({"metadata": {}, "status": {}})]
    assert ended.settle().live_pods == ["c4-reader-1-0-1"]
    ended.edit(stop={"steps": 10**6}).train()
    assert (len(ended.live_pods), served_by(ended), ended.status.phase) == (
        3,
        "coordinator",
        "Running",
    )


def test_a_reader_that_crashes_is_replaced_after_a_pause(ended):
    ended.consumer_pods = [ObservedPod({"metadata": {}, "status": {}})]
    (reader,) = ended.settle().live_pods
    assert ended.exit(reader, 1).wait(29).settle().live_pods == [reader]
    assert ended.wait(1).settle().live_pods == []
    assert ended.let_deleted_pods_go().settle().live_pods == [reader]


@pytest.mark.parametrize("until", ["soon", "2040-01-01"])
def test_a_lease_that_is_no_time_is_passed_over(ended, until):
    ended.league["metadata"]["annotations"] = {READ_UNTIL_ANNOTATION: until}
    assert ended.settle().live_pods == []
