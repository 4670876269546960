"""A run with `spec.queue`, with the test in the part of Kueue."""

import pytest

from kubeleague.spec.wire.pods import STOPPED_STATUS
from tests.operator.test_pods import container_of, settings_of
from tests.operator.world import World

KUEUE = "kueue.x-k8s.io/"


def gate(world, names):
    for name in names:
        world.pods[name]["spec"]["schedulingGates"] = [{"name": f"{KUEUE}admission"}]
    return world


def waiting(**spec):
    world = World(queue="team-a", **spec)
    while not world.pods:
        world.step()
    return gate(world, world.pods).settle()


def admitted(world):
    for pod in world.pods.values():
        pod["spec"].pop("schedulingGates", None)
    return world.train()


def kueue_keys(pod):
    keys = pod["metadata"]["labels"] | pod["metadata"]["annotations"]
    return {key.removeprefix(KUEUE): keys[key] for key in keys if key.startswith(KUEUE)}


def test_the_least_that_can_train_is_one_group_and_further_actors_follow_it():
    world = waiting(learners={"shards": 2}, actors={"replicas": 3}).wait(86400).settle()
    group = {"queue-name": "team-a", "pod-group-name": "c4-uid-1-1", "pod-group-total-count": "4"}
    coordinator = group | {"retriable-in-group": "false"}
    assert [kueue_keys(pod) for pod in world.pods.values()] == [coordinator, group, group, group]
    assert (world.status.phase, world.ready.reason) == ("Pending", "Queued")
    assert not any(event.is_warning for event in world.events)
    assert settings_of(container_of(world, "actor")).is_queued

    admitted(world)
    _, second, third = (name for name in world.live_pods if "-actor-" in name)
    assert kueue_keys(world.pods[second]) == {"queue-name": "team-a"}
    gate(world, [third]).set_state(third).settle()
    assert (world.ready.reason, world.ready.status) == ("Training", "True")
    assert world.ready.message.endswith("wait to be admitted: 1")


def test_a_preempted_league_queues_again_as_a_new_group_and_has_not_failed():
    world = admitted(waiting(backoffLimit=0))
    for name, pod in world.pods.items():
        world.delete(name).exit(name, STOPPED_STATUS)
        target = {"type": "TerminationTarget", "status": "True", "message": "for a larger job"}
        pod["status"]["conditions"] = [target]
    world.settle()
    assert [event.message for event in world.events if event.reason == "Preempted"] == [
        "for a larger job"
    ]
    groups = {kueue_keys(world.pods[name])["pod-group-name"] for name in world.live_pods}
    assert (groups, len(world.live_pods), world.status.failures) == ({"c4-uid-1-2"}, 3, 0)


def test_a_pod_of_the_group_is_replaced_only_when_kueue_no_longer_counts_it():
    world = admitted(waiting())
    actor = world.pod_of("actor")
    world.delete(actor).exit(actor, STOPPED_STATUS).settle()
    assert len(world.live_pods) == 2
    world.pods[actor]["status"]["phase"] = "Failed"
    assert len(world.settle().live_pods) == 3
    assert (world.status.epoch.number, world.status.failures) == (1, 0)


def test_a_pod_that_never_stops_is_left_behind_with_its_group():
    world = admitted(waiting())
    world.delete(world.pod_of("learner"))
    assert [world.wait(60).settle().status.epoch.number for _ in range(2)] == [1, 2]


@pytest.mark.parametrize(
    ("edit", "epoch"),
    [
        ({"actors": {"replicas": 5}}, 1),
        ({"seed": 1}, 1),
        ({"actors": {"replicas": 0}}, 2),
        ({"learners": {"shards": 2}}, 2),
        ({"learners": {"resources": {"limits": {"cpu": 2}}}}, 2),
    ],
)
def test_only_an_edit_that_changes_the_group_queues_again(edit, epoch):
    assert admitted(waiting()).edit(**edit).settle().status.epoch.number == epoch


def test_an_edit_is_not_rolled_back_however_long_it_waits_for_quota():
    world = admitted(waiting()).edit(learners={"shards": 2}).settle().let_deleted_pods_go()
    gate(world.settle(), world.live_pods).settle().wait(86400).settle()
    assert (world.status.epoch.number, world.ready.reason, world.conditions) == (2, "Queued", {})
