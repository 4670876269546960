"""An edit that is invalid or refused changes nothing but a condition."""

import math

import pytest

from kubeleague.spec.progress import Refusal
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


@pytest.mark.parametrize(
    "edit", [{"learners": {"resources": {"limits": {"memory": "50Mi"}}}}, {"seed": 1}]
)
@pytest.mark.parametrize("has_trained", [False, True])
def test_a_league_that_an_edit_fails_does_not_expire(edit, has_trained):
    world = World(backoffLimit=0, **DISPOSABLE).train().edit(**edit).train()
    world.train(progress(updates=1 + has_trained))
    world.exit(world.pod_of("learner"), 137, reason="OOMKilled").settle()
    assert (world.status.phase, expires(world)) == ("Failed", has_trained)
    assert expires(world.edit(ttlSecondsAfterFinished=1).settle())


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
    assert (world.wait(3600).settle().status.phase, world.plan().next_pass_seconds) == (
        "Failed",
        10,
    )
    world.code = "fixed"
    assert (world.train().status.phase, world.status.epoch.number) == ("Running", 2)
