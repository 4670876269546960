"""A store that was there before, that is filling, or that has gone."""

import json

import pytest

from kubeleague.spec.wire.pods import SETTINGS_VARIABLE
from tests.operator.test_ownership import CLAIM, inherited_skill, owners_of
from tests.operator.world import World, progress


def told_to_the_coordinator(world):
    variables = world.pods[world.pod_of("coordinator")]["spec"]["containers"][0]["env"]
    return json.loads(next(own["value"] for own in variables if own["name"] == SETTINGS_VARIABLE))


def test_a_claim_of_an_earlier_league_is_never_deleted():
    new = inherited_skill(World().train(), CLAIM).edit(store={"retain": False})
    assert (new.train().status.phase, owners_of(new.others[CLAIM])) == ("Running", [])


def test_a_league_says_that_it_resumed_a_store_and_trained_nothing():
    found = progress(steps=5000, resumed_from_steps=5000, stage="finished", stop_reason="steps")
    new = inherited_skill(World().train(), CLAIM).train(found)
    assert "by the store that it resumed, so nothing was trained" in new.ready.message
    (resumed,) = (event.message for event in new.events if event.reason.startswith("Store"))
    assert resumed == "the claim c4-store already held 5,000 steps, and the League resumes them"


def test_every_later_coordinator_must_find_the_same_store_unless_an_edit_moves_it():
    world = World().train()
    assert "expectedStore" not in told_to_the_coordinator(world)
    world.delete(world.pod_of("coordinator")).train()
    assert told_to_the_coordinator(world)["expectedStore"] == "store-1"
    world.edit(store={"url": "s3://bucket/c4"}).train()
    assert "expectedStore" not in told_to_the_coordinator(world)


@pytest.mark.parametrize("claim", [CLAIM, "the user's claim"])
def test_a_deleted_claim_is_told_of_and_then_stops_the_league(claim):
    world = World(store={} if claim == CLAIM else {"volume": {"claimName": "mine"}})
    world.others["the user's claim"] = {"metadata": {}}
    kept = world.train().others[claim]
    kept["metadata"]["deletionTimestamp"] = "2030-01-01T00:00:00Z"
    assert world.settle().conditions == {"Ready": "Training", "StoreAtRisk": "ClaimDeleted"}
    assert "kubeleague fetch league/c4" in world.events[-1].message

    del world.edit(suspend=True).settle().let_deleted_pods_go().others[claim]
    assert world.settle().conditions["StoreAtRisk"] == "StoreLost"
    world.edit(suspend=False).settle()
    assert (world.conditions["Failed"], world.live_pods) == ("StoreLost", [])
    assert claim not in world.others

    world.others[claim] = kept | {"metadata": {"name": "c4-store"}}
    world.edit(suspend=True).settle().edit(suspend=False).train()
    assert world.conditions == {"Ready": "Training"}


def test_a_disk_that_is_filling_has_a_condition_and_one_event():
    world = World().train()
    for share in (80, 81):
        world.train(progress(store_warning=f"the disk is {share}% full"))
    assert world.conditions == {"Ready": "Training", "StoreAtRisk": "DiskFilling"}
    assert [event.reason for event in world.events].count("DiskFilling") == 1
    assert world.train().conditions == {"Ready": "Training"}
