"""Pods that are lost, crash or cannot start."""

import pytest

from kubeleague_operator.coordinator import NoProgress
from tests.operator.world import World, progress

COORDINATOR, LEARNER, ACTOR = "c4-coordinator-1-0-0", "c4-learner-1-0-0", "c4-actor-1-0-0"
DISRUPTION_TARGET = {"type": "DisruptionTarget", "status": "True"}


@pytest.mark.parametrize("code", [0, 75])
def test_a_worker_that_is_not_at_fault_is_replaced_for_free(code):
    world = World(backoffLimit=0).train().exit(ACTOR, code).settle()
    assert world.live_pods == ["c4-actor-1-0-1", COORDINATOR, LEARNER]
    assert world.status.failures == 0


def test_an_eviction_does_not_count():
    world = World(backoffLimit=0).train().exit(LEARNER, 137)
    world.pods[LEARNER]["status"]["conditions"] = [DISRUPTION_TARGET]
    assert world.settle().pod_of("learner") == "c4-learner-1-0-1"
    assert world.status.failures == 0


def test_a_pod_that_is_killed_after_its_deletion_does_not_count():
    world = World(backoffLimit=0).train().delete(ACTOR).exit(ACTOR, 137).settle()
    assert (world.pod_of("actor"), world.status.failures) == ("c4-actor-1-0-1", 0)


def test_a_pod_that_vanished_does_not_lend_its_name():
    world = World().train()
    del world.pods[ACTOR]
    assert world.settle().pod_of("actor") == "c4-actor-1-0-1"


def test_a_pass_that_was_cut_short_before_its_status_is_not_repeated():
    world = World()
    world.step()
    status = world.league["status"]
    world.step()
    world.league["status"] = status
    assert world.step().creates == []
    assert world.status.epoch.attempt == 1


def test_a_pod_is_judged_by_our_container_though_a_sidecar_runs_on():
    world = World().train().exit(ACTOR, 1)
    status = world.pods[ACTOR]["status"]
    status["phase"] = "Running"
    status["containerStatuses"].insert(0, {"name": "proxy", "state": {"running": {}}})
    assert world.settle().status.failures == 1


def test_a_learner_is_replaced_once_it_has_stopped_or_is_stuck():
    world = World().train().delete(LEARNER)
    assert world.step().creates == []
    assert world.wait(34).step().requeue_seconds == 1
    assert world.wait(1).settle().pod_of("learner") == "c4-learner-1-0-1"


@pytest.mark.parametrize("is_stuck", [False, True])
def test_a_new_epoch_waits_for_the_old_coordinator(is_stuck):
    world = World().train().delete(COORDINATOR).settle()
    assert (world.status.epoch.number, world.status.phase, world.live_pods) == (2, "Pending", [])
    assert world.ready.message == f"waiting for pod {COORDINATOR} to stop"
    assert world.others["Service"]["spec"]["selector"]["kubeleague.dev/epoch"] == "2"
    if is_stuck:
        world.wait(35)
    else:
        del world.pods[COORDINATOR]
    assert world.settle().live_pods == [
        "c4-actor-2-0-0",
        "c4-coordinator-2-0-0",
        "c4-learner-2-0-0",
    ]


def test_workers_that_fall_with_their_coordinator_do_not_count():
    world = World().train().exit(COORDINATOR, 1).exit(ACTOR, 1).exit(LEARNER, 75).settle()
    assert (world.status.failures, world.status.epoch.number) == (1, 2)


def test_bad_input_fails_at_once_in_the_words_of_the_pod():
    words = "spec.game.name: unknown game 'conect-four'; did you mean 'connect-four'?"
    world = World().train().exit(COORDINATOR, 2, words + "\n").settle()
    assert (world.status.phase, world.ready.reason) == ("Failed", "BadInput")
    assert world.status.conditions[1].message == words
    assert world.let_deleted_pods_go().wait(3600).settle().pods == {}


@pytest.mark.parametrize("role", ["coordinator", "learner"])
def test_crashes_back_off_and_then_fail_the_league(role):
    world = World(backoffLimit=2).train()
    world.exit(world.pod_of(role), 1, "boom").train(progress(steps=2000))
    assert world.status.failures == 1

    crashed = world.pod_of(role)
    world.exit(crashed, 1, "boom").settle()
    assert (world.ready.reason, world.pod_of(role)) == ("BackOff", crashed)
    assert world.wait(9).step().requeue_seconds == 1
    world.wait(1).train(progress(steps=3000))
    assert world.status.failures == 2

    crashed = world.pod_of(role)
    world.exit(crashed, 137, reason="OOMKilled").settle()
    assert (world.status.phase, world.ready.reason) == ("Failed", "BackoffLimitExceeded")
    assert (world.ready.message, world.live_pods) == (f"pod {crashed} ran out of memory", [])

    world.edit(backoffLimit=3).train()
    assert (world.status.phase, world.status.failures) == ("Running", 0)


def test_only_updates_beyond_the_highest_so_far_forgive_failures():
    world = World().train(progress(updates=10)).exit(LEARNER, 1).train(progress(updates=4))
    assert world.train(progress(updates=10)).status.failures == 1
    assert world.train(progress(updates=11)).status.failures == 0


def test_a_coordinator_with_another_token_is_replaced():
    world = World().train()
    world.report = NoProgress.REFUSED
    assert (world.settle().status.epoch.number, world.status.failures) == (2, 1)


def test_a_silent_coordinator_is_named_once_it_has_had_time_to_start():
    world = World().train(NoProgress.UNREACHABLE)
    assert world.ready.reason == "Starting"
    assert world.wait(61).settle().ready.reason == "CoordinatorUnreachable"


def test_the_scheduler_is_quoted():
    world = World().settle()
    words = "0/1 nodes are available: 1 Insufficient nvidia.com/gpu."
    condition = {"type": "PodScheduled", "status": "False", "message": words}
    world.pods[LEARNER]["status"] = {"conditions": [condition]}
    world.settle()
    assert (world.ready.reason, world.ready.message) == ("Unschedulable", f"pod {LEARNER}: {words}")
    assert (world.events[-1].message, world.events[-1].is_warning) == (world.ready.message, True)


def test_an_image_error_does_not_vary_with_the_back_off_of_the_kubelet():
    world = World().settle()
    world.set_state(ACTOR, waiting={"reason": "ErrImagePull", "message": "not found"}).settle()
    status = world.status
    world.set_state(ACTOR, waiting={"reason": "ImagePullBackOff", "message": "Back-off"}).settle()
    assert world.status == status
    assert world.ready.message == f"pod {ACTOR}: not found"


def test_a_refused_pod_is_reported_once_and_tried_again_under_the_same_name():
    world = World().train().edit(actors={"replicas": 2})
    world.step(refuse_pods="exceeded quota")
    status, events = world.status, list(world.events)
    assert (world.ready.reason, world.ready.message) == ("RequestFailed", "exceeded quota")
    assert [event.reason for event in events[-2:]] == ["Training", "RequestFailed"]
    world.wait(60).step(refuse_pods="exceeded quota")
    assert (world.status, world.events) == (status, events)
    assert "c4-actor-1-1-1" in world.settle().live_pods


def test_a_refused_coordinator_does_not_raise_the_epoch():
    world = World()
    for _ in range(4):
        world.step(refuse_pods="exceeded quota")
    assert world.settle().pod_of("coordinator") == COORDINATOR


def test_pods_that_crash_together_are_one_failure_each_time():
    world = World(backoffLimit=1, actors={"replicas": 4}).train()
    for failures, phase in ((1, "Running"), (2, "Failed")):
        for name in [name for name in world.live_pods if "actor" in name]:
            world.exit(name, 137, reason="OOMKilled")
        assert (world.train().status.failures, world.status.phase) == (failures, phase)


def test_a_pod_that_backs_off_holds_up_no_other():
    world = World().train().exit(ACTOR, 1).train()
    crashed = world.pod_of("actor")
    world.exit(crashed, 1).exit(LEARNER, 0).settle()
    assert (world.ready.reason, world.pod_of("actor")) == ("BackOff", crashed)
    assert world.pod_of("learner") != LEARNER


@pytest.mark.parametrize(
    ("status", "failures"),
    [
        ({"reason": "NodeShutdown"}, 0),
        ({"reason": "Evicted", "conditions": [DISRUPTION_TARGET]}, 0),
        ({"reason": "Evicted", "containerStatuses": []}, 0),
        ({"reason": "Evicted"}, 1),
    ],
    ids=["shutdown", "node pressure", "not admitted", "over its disk limit"],
)
def test_what_the_kubelet_does_to_a_pod_counts_only_if_the_pod_caused_it(status, failures):
    world = World().train().exit(ACTOR, 137)
    world.pods[ACTOR]["status"] |= {"phase": "Failed", "message": "any words"} | status
    assert world.settle().status.failures == failures


def test_a_reboot_does_not_count():
    world = World().train()
    assert world.exit(world.pod_of("actor"), 255, reason="Unknown").settle().status.failures == 0


def test_the_progress_of_one_learner_does_not_forgive_the_crashes_of_another():
    world = World(backoffLimit=1)
    for updates in (1, 2):
        world.train(progress(updates=updates, snapshot_ages={"main": 0, "broken": 0}))
        world.exit(world.pod_of("learner"), 1).settle()
    assert world.ready.reason == "BackoffLimitExceeded"


def test_choosing_another_algorithm_starts_a_failed_league_again():
    world = World(players=[{"name": "main", "dqn": {}}]).settle()
    world.exit(world.pod_of("coordinator"), 2, "dqn: it needs discrete actions")
    assert world.settle().status.phase == "Failed"
    world.edit(players=[{"name": "main", "sac": {}}])
    assert world.settle().status.epoch.number == 2
