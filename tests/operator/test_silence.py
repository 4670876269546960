"""Pods that freeze or lose their node, and stores that are away."""

import pytest

from kubeleague.spec.wire.pods import LOST_HEAD_STATUS
from kubeleague_operator.coordinator import NoProgress, StoreOutage
from tests.operator.world import World, progress


@pytest.mark.parametrize("role", ["actor", "learner"])
def test_a_worker_that_ray_has_given_up_is_killed_and_replaced_at_once(role):
    world = World().train()
    world.report = progress(lost_pods=[frozen := world.pod_of(role)])
    assert world.step().force_deletes == {frozen}
    assert world.pod_of(role) == f"c4-{role}-1-0-1"
    assert (world.settle().status.failures, world.status.epoch.number) == (0, 1)
    assert [event.reason for event in world.events].count("PodLost") == 1


def test_a_crash_that_ray_has_noticed_too_is_still_a_crash():
    world = World().train()
    world.report = progress(lost_pods=[actor := world.pod_of("actor")])
    assert world.exit(actor, 1, "a bug").settle().status.failures == 1


@pytest.mark.parametrize("witness", ["kubelet", "node", "worker"])
def test_a_silent_coordinator_is_replaced_only_on_a_second_witness(witness):
    world = World().train()
    world.report, coordinator = NoProgress.UNREACHABLE, world.pod_of("coordinator")
    status = world.pods[coordinator]["status"]
    # As when a sidecar has ended, which says nothing.
    status["conditions"] = [
        {"type": own, "status": "False"} for own in ("Ready", "ContainersReady")
    ]
    assert world.wait(600).settle().ready.reason == "CoordinatorUnreachable"
    if witness == "kubelet":
        status["containerStatuses"][0]["ready"] = False
    elif witness == "node":
        status["conditions"][1]["status"] = "True"
    else:
        world.exit(world.pod_of("actor"), LOST_HEAD_STATUS)
    assert world.step().force_deletes == {coordinator}
    assert world.settle().wait(6).settle().pod_of("coordinator") == "c4-coordinator-2-0-0"
    assert world.status.failures == 0


def test_an_outage_is_a_condition_and_replaces_nothing():
    world = World().train()
    pods, world.report = world.live_pods, StoreOutage("the disk is full")
    status = world.wait(3600).settle().status
    assert (world.ready.reason, world.ready.message) == ("StoreUnavailable", "the disk is full")
    assert (status.phase, status.steps_per_second, world.live_pods) == ("Running", 0, pods)
    assert world.train().ready.reason == "Training"


def test_an_actor_that_drains_holds_up_no_successor():
    world = World().train()
    assert world.delete(world.pod_of("actor")).settle().pod_of("actor") == "c4-actor-1-0-1"


def test_an_init_container_that_fails_is_named():
    world = World(backoffLimit=0).settle()
    state = {"name": "fetch", "state": {"terminated": {"exitCode": 3}}}
    world.pods[world.pod_of("actor")]["status"] = {
        "phase": "Failed",
        "initContainerStatuses": [state],
    }
    assert "its init container fetch exited with 3" in world.settle().ready.message
