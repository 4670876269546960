"""The store's claim, and children that bear a League's names without being its own."""

import pytest

from tests.operator.world import World, progress

CLAIM = "PersistentVolumeClaim"


def owners_of(child):
    return [reference["uid"] for reference in child["metadata"].get("ownerReferences", [])]


def inherited_skill(old, *kinds):
    new = World()
    new.league["metadata"]["uid"] = "uid-2"
    new.others = {kind: old.others[kind] for kind in kinds}
    return new


def test_all_but_the_claim_goes_with_the_league():
    world = World().settle()
    assert owners_of(world.others.pop(CLAIM)) == []
    for child in [*world.others.values(), *world.pods.values()]:
        assert owners_of(child) == ["uid-1"]


def test_retain_can_be_changed_even_after_the_end():
    world = World(store={"retain": False}).train(progress(stage="finished"))
    assert owners_of(world.others[CLAIM]) == ["uid-1"]
    assert owners_of(world.edit(store={}).settle().others[CLAIM]) == []
    assert owners_of(world.edit(store={"retain": False}).settle().others[CLAIM]) == ["uid-1"]


def test_a_claim_grows_while_pods_fail_and_never_shrinks():
    world = World(backoffLimit=0).train()
    world.exit(world.pod_of("coordinator"), 1, "No space left on device").settle()
    requests = world.others[CLAIM]["spec"]["resources"]["requests"]
    world.edit(store={"volume": {"size": "1Ti"}}).step()
    assert requests == {"storage": "1Ti"}
    world.edit(store={"volume": {"size": "900Gi"}}).settle()
    assert requests == {"storage": "1Ti"}


@pytest.mark.parametrize("store", [{"url": "s3://b/c4"}, {"volume": {"claimName": "mine"}}])
def test_no_claim_is_made_for_a_store_elsewhere(store):
    assert set(World(store=store).settle().others) == {"Secret", "Service", "NetworkPolicy"}


def test_a_new_league_of_the_same_name_resumes_on_the_retained_claim():
    new = inherited_skill(World().train(), CLAIM)
    assert new.train().status.phase == "Running"


@pytest.mark.parametrize("kind", ["Secret", "Service", CLAIM])
def test_a_child_of_an_earlier_league_is_waited_out(kind):
    new = inherited_skill(World(store={"retain": False}).train(), kind).settle()
    assert (new.ready.reason, new.pods) == ("NameTaken", {})
    assert kind in new.ready.message
    del new.others[kind]
    assert new.train().status.phase == "Running"


def test_a_claim_that_the_operator_did_not_make_is_left_alone():
    world = World(store={"retain": False})
    world.others[CLAIM] = {"kind": CLAIM, "metadata": {"name": "c4-store"}}
    assert world.settle().ready.reason == "NameTaken"
    assert owners_of(world.others[CLAIM]) == []


def test_the_pods_of_an_earlier_league_are_neither_used_nor_deleted():
    old = World().train()
    new = inherited_skill(old, CLAIM)
    new.pods = old.pods
    new.settle()
    assert (new.created, len(new.live_pods), new.status.replicas) == ([], 3, 0)
    assert new.ready.message == "waiting for pod c4-coordinator-1-0-0 to stop"
