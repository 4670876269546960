import math

import pytest

from kubeleague_operator.children.observed_pod import ObservedPod
from kubeleague_operator.reconciling.expiry import seconds_to_live
from tests.operator.world import World, progress


def conditions(world):
    return {condition.type: condition.status for condition in world.status.conditions}


@pytest.mark.parametrize("slip", [{}, {"stop": {"winRate": 7}}], ids=["valid", "invalid"])
def test_suspending_frees_the_pods_and_resuming_starts_an_epoch(slip):
    world = World().train().edit(suspend=True, **slip).settle()
    assert (world.status.phase, world.live_pods, world.status.steps) == ("Suspended", [], 1000)
    refused = {"EditRefused": "True"} if slip else {}
    assert conditions(world) == {"Ready": "False", "Suspended": "True"} | refused
    assert world.wait(3600).plan().status == world.status

    world.edit(suspend=False, stop={}).settle()
    assert "waiting for pod" not in world.ready.message
    assert (world.train().status.epoch.number, conditions(world)) == (2, {"Ready": "True"})


def test_a_quick_resume_waits_for_the_last_save():
    world = World().train().edit(suspend=True).settle().edit(suspend=False).settle()
    assert (world.live_pods, world.ready.message[:15]) == ([], "waiting for pod")


def test_a_league_that_is_applied_suspended_gets_no_children():
    world = World(suspend=True).settle()
    assert (world.status.phase, world.created, world.others) == ("Suspended", [], {})


def test_a_league_whose_pods_never_started_can_be_suspended():
    assert World().settle().edit(suspend=True).settle().live_pods == []


def finished(**spec):
    return World(**spec).train().train(progress(stage="finished", stop_reason="steps"))


def test_a_finished_league_stays_so_until_it_has_more_to_do():
    world = finished().edit(suspend=True).settle()
    assert world.status.phase == "Succeeded"
    assert world.edit(stop={"steps": 9999}).settle().status.phase == "Suspended"


def test_the_store_of_a_suspended_league_is_served_with_the_coordinators_account():
    template = {"podTemplate": {"spec": {"serviceAccountName": "bucket"}}}
    world = World(coordinator=template).train().edit(suspend=True).settle()
    world.consumer_pods = [ObservedPod({"metadata": {}, "status": {}})]
    (reader,) = world.settle().live_pods
    assert world.pods[reader]["spec"]["serviceAccountName"] == "bucket"


def test_only_a_league_that_has_ended_expires():
    def left(world):
        return seconds_to_live(world.league, world.status, world.now)

    ttl = {"ttlSecondsAfterFinished": 60}
    assert left(World(**ttl).train().wait(99)) == left(finished().wait(99)) == math.inf
    assert left(World(suspend=True, **ttl).settle().wait(99)) == math.inf
    world = finished().wait(45).edit(**ttl).settle()
    assert left(world) == 15
    assert left(world.wait(20)) == 0
    assert left(world.edit(stop={"steps": 9999}).settle()) == math.inf
    assert left(World(stop={"winRate": 7}, **ttl).settle().wait(60)) == 0


def test_a_failed_league_starts_again_on_any_edit_but_one_that_cleans_up():
    world = World(backoffLimit=0).train()
    world.exit(world.pod_of("actor"), 1, "a bug").settle()
    world.edit(ttlSecondsAfterFinished=60, store={"retain": False}).settle()
    assert (world.status.phase, "a bug" in world.ready.message) == ("Failed", True)
    assert world.edit(suspend=True).settle().edit(suspend=False).train().ready.reason == "Training"


def test_a_slip_while_a_league_recovers_does_not_start_its_time_to_live():
    world = World(ttlSecondsAfterFinished=0).train()
    world.delete(world.pod_of("coordinator")).settle().edit(stop={"winRate": 7}).settle()
    assert (world.status.phase, [*world.conditions]) == ("Pending", ["EditRefused"])
