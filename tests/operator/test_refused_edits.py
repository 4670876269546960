"""An edit that is invalid or refused changes nothing but a condition."""

import math

import pytest

from kubeleague.spec.wire.progress import Refusal
from kubeleague_operator.coordinator import NoProgress
from kubeleague_operator.reconciling.expiry import seconds_to_live
from tests.operator.test_ownership import CLAIM, owners_of
from tests.operator.world import World, progress

DISPOSABLE = {"ttlSecondsAfterFinished": 0, "store": {"retain": False}}
NARROWER = [{"name": "main", "model": {"hidden": [8]}}]
INVALID = {"opponents": ["mcst:9"]}
FINISHED = {"stage": "finished", "stop_reason": "steps"}


def refuse(world, **fields):
    world.takes_edits = False
    world.edit(**fields)
    world.report.refusal = Refusal(settings=world.settings, message="not with this store")
    return world.settle()


def expires(world):
    return seconds_to_live(world.league, world.status, world.now) < math.inf


def test_a_lost_coordinator_is_replaced_under_the_last_accepted_spec():
    world = refuse(World(**DISPOSABLE).train(), players=NARROWER)
    world.takes_edits = True
    world.delete(world.pod_of("coordinator")).settle()
    assert (world.status.epoch.number, "players" in world.status.epoch.spec) == (2, False)
    assert world.conditions == {"EditRefused": "EditRefused"}


def test_the_rest_of_a_refused_edit_does_not_hold_either():
    world = World().train()
    pods, store = world.live_pods, {"retain": False, "volume": {"size": "1Ti"}}
    refuse(world, players=NARROWER, actors={"replicas": 5}, store=store)
    claim = world.others[CLAIM]
    assert (world.live_pods, owners_of(claim)) == (pods, [])
    assert claim["spec"]["resources"]["requests"] == {"storage": "10Gi"}


def test_a_finished_league_stays_finished_and_its_store_can_still_be_retained():
    world = World(store={"retain": False}).train(progress(**FINISHED))
    world.edit(evaluation=INVALID, ttlSecondsAfterFinished=0).settle()
    assert world.conditions == {"Complete": "StopConditionMet", "EditRefused": "EditRefused"}
    assert not expires(world)
    assert owners_of(world.edit(store={"retain": True}).settle().others[CLAIM]) == []
    assert [event.reason for event in world.events].count("EditRefused") == 1


def test_pods_are_replaced_and_the_status_moves_while_an_edit_is_invalid():
    world = World().train().edit(evaluation=INVALID).settle()
    world.delete(world.pod_of("actor")).train(progress(steps=2000))
    assert (world.pod_of("actor"), world.status.steps) == ("c4-actor-1-0-1", 2000)
    assert (world.ready.reason, world.status.applied_generation) == ("EditRefused", 1)


@pytest.mark.parametrize("report", [{}, FINISHED], ids=["running", "finished"])
@pytest.mark.parametrize(("role", "status"), [("coordinator", 2), ("learner", 2), ("actor", 1)])
def test_an_edit_whose_epoch_fails_is_taken_back(report, role, status):
    world = World(backoffLimit=0, **DISPOSABLE).train(progress(**report))
    world.edit(image="broken:1").train(progress(steps_per_second=0))
    world.exit(world.pod_of(role), status, "no such module").train(progress(**report))
    assert world.status.phase == ("Succeeded" if report else "Running")
    assert (world.status.epoch.images[role], expires(world)) == ("trainer:1", False)
    assert (
        "no such module"
        in world.status.conditions[-2].message + world.status.conditions[-1].message
    )
    assert world.edit(actors={"replicas": 2}).settle().status.epoch.number == 3
    assert "EditRefused" not in world.edit(image="mended:1").settle().conditions


EDITS = {
    "resources": {"learners": {"resources": {"limits": {"memory": "50Mi"}}}},
    "podTemplate": {"actors": {"podTemplate": {"spec": {"nodeSelector": {"a": "b"}}}}},
    "live": {"seed": 1},
    "epoch": {"image": "other:2"},
}


def crash(world, role="learner"):
    return world.exit(world.pod_of(role), 137, reason="OOMKilled").settle()


def refusal_of(world):
    return next(own.message for own in world.status.conditions if own.type == "EditRefused")


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_that_fails_before_it_has_trained_is_undone_for_good(edit):
    world = World(backoffLimit=0, **DISPOSABLE).train()
    before = world.status.epoch.spec
    crash(world.edit(**EDITS[edit]).train()).train().train(progress(updates=2))
    assert (world.status.phase, world.status.epoch.spec) == ("Running", before)
    assert "ran out of memory" in refusal_of(world)
    assert (crash(world).status.phase, expires(world)) == ("Failed", False)


@pytest.mark.parametrize("edit", EDITS)
def test_a_failure_after_an_edit_has_trained_is_not_the_edits(edit):
    world = World(backoffLimit=0, **DISPOSABLE).train().edit(**EDITS[edit]).train()
    crash(world.train(progress(updates=2)))
    assert (world.conditions, expires(world)) == ({"Failed": "BackoffLimitExceeded"}, True)


def test_only_updates_by_the_edited_pods_count_as_training():
    world = World().train().edit(**EDITS["podTemplate"]).settle()
    for updates in (2, 3):  # The old actor is still stopping.
        world.report = progress(updates=updates)
        assert world.settle().status.epoch.fallback
    world.edit(image="other:2").train(progress(updates=0))
    assert world.train(progress(updates=3)).status.epoch.fallback  # It has only loaded its save.
    assert not world.train(progress(updates=4)).status.epoch.fallback


def test_a_live_edit_that_ends_a_pod_before_it_is_reported_does_not_fail_the_league():
    world = World(backoffLimit=0, **DISPOSABLE).train()
    world.takes_edits = False
    world.edit(seed=1).exit(world.pod_of("learner"), 2, "no such model").step()
    assert (world.status.phase, expires(world)) == ("Pending", False)
    world.takes_edits = True
    assert "seed" not in crash(world.train()).status.epoch.spec


def test_an_edit_is_not_blamed_for_the_crashes_of_the_edit_that_it_fixes():
    world = World(backoffLimit=1).train().edit(**EDITS["resources"]).train()
    crash(world).train().exit(world.pod_of("learner"), 137)
    world.edit(learners={"resources": {"limits": {"memory": "5Gi"}}}).train()
    assert (world.conditions, world.status.failures) == ({"Ready": "Training"}, 0)


def test_a_failed_league_whose_edit_fails_too_does_not_expire_and_takes_the_next_edit():
    world = crash(World(backoffLimit=0, **DISPOSABLE).train())
    world.edit(actors={"replicas": 3}).train().exit(world.pod_of("actor"), 1, "a bug").settle()
    assert (world.status.phase, world.status.epoch.number, expires(world)) == ("Failed", 2, False)
    assert "a bug" in world.ready.message
    assert "a bug" in refusal_of(world)
    assert world.edit(actors={"replicas": 2}).train().conditions == {"Ready": "Training"}


def hold_up(world, cause):
    """One pass, in which `cause` keeps all pods from starting."""
    for name in world.let_deleted_pods_go().live_pods:
        if cause == "Unschedulable":
            condition = {"type": "PodScheduled", "status": "False", "message": cause}
            world.pods[name]["status"] = {"conditions": [condition]}
        elif cause == "NoConfigMap":
            world.set_state(name, running={"startedAt": "2030-01-01T00:00:00Z"})
            world.report = NoProgress.NO_CODE
        else:
            world.set_state(name, waiting={"reason": cause, "message": cause})
    world.step(refuse_pods=cause if cause == "exceeded quota" else None)
    return world


@pytest.mark.parametrize(
    ("cause", "minutes", "words"),
    [
        ("NoConfigMap", 2, "there is no ConfigMap"),
        ("CreateContainerConfigError", 2, "CreateContainerConfigError"),
        ("ErrImagePull", 5, "ErrImagePull"),
        ("exceeded quota", 5, "exceeded quota"),
        ("Unschedulable", 15, "Unschedulable"),
        ("ContainerCreating", 30, "waiting for the coordinator"),
    ],
)
def test_an_edit_whose_pods_cannot_start_is_undone_at_its_deadline(cause, minutes, words):
    world = World().train().edit(image="misspelt:1")
    for _ in range(5):
        hold_up(world, cause)
    assert "EditRefused" not in hold_up(world.wait(minutes * 60 - 1), cause).conditions
    hold_up(world.wait(1), cause)
    assert refusal_of(world).startswith(f"after {minutes} minutes: ")
    assert words in refusal_of(world)
    assert (world.train().status.phase, world.pod_of("actor")) == ("Running", "c4-actor-3-0-0")
    assert world.status.epoch.images["actor"] == "trainer:1"


def test_an_invalid_image_name_is_undone_at_once():
    world = World().train().edit(image="NO:such:image").settle().let_deleted_pods_go().settle()
    assert "InvalidImageName" in refusal_of(hold_up(world, "InvalidImageName"))


def test_each_cause_has_its_own_deadline():
    world = World().train().edit(image="new:1").settle().let_deleted_pods_go().settle()
    for cause, minutes in [("Unschedulable", 14), ("ContainerCreating", 29), ("ErrImagePull", 4)]:
        hold_up(hold_up(world, cause).wait(minutes * 60), cause)
    assert (world.train().conditions, world.status.epoch.number) == ({"Ready": "Training"}, 2)


def test_a_new_league_and_added_actors_wait_for_a_node_without_a_deadline():
    for world in (World(), World().train().edit(actors={"replicas": 9})):
        hold_up(hold_up(world.settle(), "Unschedulable").wait(10**6), "Unschedulable")
        assert (world.ready.reason, world.status.epoch.number) == ("Unschedulable", 1)


def test_an_edit_that_the_last_release_had_refused_stays_refused_and_is_never_gone_back_to():
    world = refuse(World(backoffLimit=0, **DISPOSABLE).train(), players=NARROWER)
    status = world.league["status"]
    del status["conditions"][1:]
    for field in ("spec", "store", "refused"):  # That release kept none of these.
        del status["epoch"][field]
    world.report = NoProgress.UNREACHABLE
    assert refusal_of(world.settle()) == "not with this store"
    world.delete(world.pod_of("coordinator")).train(NoProgress.STARTING)
    world.exit(world.pod_of("coordinator"), 2, "not with this store").settle()
    assert (world.status.phase, expires(world)) == ("Failed", False)
    world.takes_edits = True
    assert world.edit(players=[{"name": "main"}]).train().conditions == {"Ready": "Training"}
    assert world.status.epoch.fallback.spec is None


def test_resuming_tries_a_refused_edit_again():
    world = World().train().edit(image="new:1").train(progress(steps_per_second=0))
    world.exit(world.pod_of("coordinator"), 2, "a wrong key").train()
    world.edit(suspend=True).settle().edit(suspend=False).train()
    assert (world.status.epoch.images["actor"], world.conditions) == (
        "new:1",
        {"Ready": "Training"},
    )


def test_a_failed_league_starts_again_once_its_config_map_changes():
    world = World(code={"configMap": "game"})
    world.code = "with a bug"
    world.train().exit(world.pod_of("coordinator"), 2, "a bug").settle()
    assert (world.wait(3600).settle().status.phase, world.plan().requeue_seconds) == (
        "Failed",
        10,
    )
    world.code = "fixed"
    assert (world.train().status.phase, world.status.epoch.number) == ("Running", 2)


@pytest.mark.parametrize("status", [1, 2], ids=["crash", "bad input"])
def test_a_trained_league_that_fails_under_changed_code_does_not_expire(status):
    world = World(code={"configMap": "game"}, backoffLimit=0, **DISPOSABLE)
    world.code = "working"
    world.train().code = "broken"
    world.delete(world.pod_of("coordinator")).train(NoProgress.STARTING)
    world.exit(world.pod_of("coordinator"), status, "a bug").settle()
    assert (world.wait(10**6).settle().status.phase, expires(world)) == ("Failed", False)
    world.code = "fixed"
    assert (world.train(progress(**FINISHED)).status.phase, expires(world)) == ("Succeeded", True)


@pytest.mark.parametrize(("steps", "epochs"), [(0, 2), (1000, 1)], ids=["untrained", "same code"])
def test_other_failed_leagues_with_code_expire(steps, epochs):
    world = World(code={"configMap": "game"}, backoffLimit=0, **DISPOSABLE)
    world.train(progress(steps))
    if epochs == 2:
        world.delete(world.pod_of("coordinator")).train(progress(steps))
    assert (crash(world).status.phase, expires(world)) == ("Failed", True)
