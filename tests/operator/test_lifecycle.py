"""From a new League to its end, and edits on the way."""

import pytest

from kubeleague.spec.wire.progress import Refusal
from kubeleague_operator.children.pods import PodDefaults
from tests.operator.world import World, progress

FINISHED = progress(steps=5000, stage="finished", stop_reason="steps")


def test_an_epoch_reaches_the_status_one_pass_before_its_pods():
    world = World(image="mine:1", learners={"image": "mine:cuda"})
    first = world.step()
    assert first.creates == []
    assert first.requeue_seconds == 0
    assert world.status.epoch.images == {
        "coordinator": "mine:1",
        "learner": "mine:cuda",
        "actor": "mine:1",
    }
    assert [child["metadata"]["name"] for child in world.step().creates] == [
        "c4-token",
        "c4",
        "c4",
        "c4-store",
        "c4-coordinator-1-0-0",
        "c4-learner-1-0-0",
        "c4-actor-1-0-0",
    ]


def test_progress_reaches_the_status():
    world = World(actors={"replicas": 2}).train()
    status = world.status
    assert (status.phase, world.ready.status, world.ready.reason) == ("Running", "True", "Training")
    assert (status.steps, status.matches, status.steps_per_second) == (1000, 50, 1000)
    assert (status.pool_size, status.replicas, status.applied_generation) == (2, 2, 1)
    assert status.selector == "kubeleague.dev/league=c4,kubeleague.dev/role=actor"
    reasons = [event.reason for event in world.events]
    assert reasons == ["EpochStarted", "PodsCreated", "StoreCreated", "Training"]


def test_time_alone_changes_nothing():
    world = World().train()
    plan = world.wait(3600).plan()
    assert plan.status == world.status
    assert (plan.creates, plan.deletes, plan.patches, plan.events) == ([], [], [], [])


def test_the_coordinator_stays_until_the_outcome_is_in_the_status():
    world = World().train()
    world.report = FINISHED
    plan = world.step()
    assert plan.deletes == []
    assert plan.requeue_seconds == 0
    world.settle()
    assert world.live_pods == []
    status = world.status
    assert (status.phase, status.steps, status.steps_per_second) == ("Succeeded", 5000, 0)
    assert status.replicas == 0
    assert {c.type: c.status for c in status.conditions} == {"Ready": "False", "Complete": "True"}
    assert world.ready.message == "stop.steps was met"


def test_scaling_adds_and_removes_only_the_highest_actors():
    world = World(actors={"replicas": 2}).train()
    before = world.live_pods
    world.edit(actors={"replicas": 4}).train()
    assert set(world.live_pods) - set(before) == {"c4-actor-1-2-1", "c4-actor-1-3-1"}
    assert world.edit(actors={"replicas": 2}).step().deletes == ["c4-actor-1-3-1", "c4-actor-1-2-1"]
    assert world.live_pods == before
    world.edit(actors={"replicas": 3}).train()
    assert len(world.created) == len(set(world.created)) == 7
    assert world.status.applied_generation == 4


@pytest.mark.parametrize(
    "edit",
    [
        {
            "players": [
                {"name": "main"},
                {"name": "old", "checkpoint": {"store": "s3://b", "secretName": "s"}},
            ]
        },
        {"image": "other:2"},
        {"actors": {"image": "other:2"}},
        {"learners": {"gpus": 1}},
        {"coordinator": {"resources": {"limits": {"memory": "4Gi"}}}},
        {"store": {"url": "s3://bucket/c4"}},
        {"store": {"volume": {"claimName": "mine"}}},
    ],
)
def test_these_edits_start_an_epoch(edit):
    assert World().train().edit(**edit).settle().status.epoch.number == 2


@pytest.mark.parametrize(
    "edit",
    [
        {"actors": {"replicas": 3}},
        {"backoffLimit": 9},
        {"store": {"retain": False, "volume": {"size": "20Gi"}}},
    ],
)
def test_these_edits_restart_neither_a_running_nor_a_finished_league(edit):
    running = World().train()
    pods = running.live_pods
    assert set(running.edit(**edit).settle().live_pods) >= set(pods)
    finished = World().train(FINISHED).edit(**edit).settle()
    assert (finished.status.phase, finished.live_pods) == ("Succeeded", [])
    assert finished.ready.observed_generation == 2


def test_new_resources_replace_the_pods_of_that_role_alone():
    world = World().train().edit(learners={"resources": {"requests": {"cpu": 2}}}).train()
    assert world.live_pods == ["c4-actor-1-0-0", "c4-coordinator-1-0-0", "c4-learner-1-0-1"]


def test_a_finished_league_trains_on_when_its_stop_is_raised():
    world = World().train(FINISHED).edit(stop={"steps": 10**6}).train()
    assert (world.status.phase, world.status.epoch.number) == ("Running", 2)
    assert [condition.type for condition in world.status.conditions] == ["Ready"]


def test_a_new_operator_restarts_nothing_and_keeps_the_image_for_the_epoch():
    world = World().train()
    world.defaults = PodDefaults("trainer:2")
    for note in ("spec", "store"):  # The last release kept neither.
        del world.league["status"]["epoch"][note]
    world.delete("c4-actor-1-0-0").train()
    assert {pod["spec"]["containers"][0]["image"] for pod in world.pods.values()} == {"trainer:1"}
    assert (world.status.epoch.number, world.status.epoch.store.id) == (1, "store-1")


def test_an_invalid_spec_fails_with_its_path_until_it_is_mended():
    world = World(players=[{"name": "main"}, {"name": "bot", "scripted": "mcst:9"}]).settle()
    assert (world.status.phase, world.ready.reason) == ("Failed", "BadInput")
    assert world.ready.message == (
        "spec.players[1].scripted: unknown scripted player 'mcst:9'; did you mean 'mcts:N'?"
    )
    assert (world.pods, world.others) == ({}, {})
    assert [(event.reason, event.is_warning) for event in world.events] == [("BadInput", True)]
    assert world.edit(players=[{"name": "main"}]).train().status.phase == "Running"


def test_an_invalid_edit_is_refused_while_training_goes_on():
    world = World().train()
    pods = world.live_pods
    world.edit(evaluation={"opponents": ["main"]}).settle()
    assert (world.status.phase, world.ready.reason, world.live_pods) == (
        "Running",
        "EditRefused",
        pods,
    )
    assert world.edit(evaluation={}).settle().ready.reason == "Training"


@pytest.mark.parametrize(
    "edit",
    [
        {"stop": {"steps": 9}},
        {"seed": 1},
        {"players": [{"name": "main", "opponents": {"strategy": "nash"}}]},
        {"pool": {"maxSize": 9}},
        {"actors": {"matches": 8}},
    ],
)
def test_these_edits_are_live_but_start_an_epoch_before_and_after_training(edit):
    running = World().train()
    pods = running.live_pods
    assert running.edit(**edit).settle().live_pods == pods
    assert (running.status.applied_generation, running.events[-1].reason) == (2, "EditApplied")
    for world in (World().settle(), World().train(FINISHED)):
        assert world.edit(**edit).settle().status.epoch.number == 2


def test_learner_pods_follow_the_players_only_once_the_coordinator_has_taken_the_edit():
    def learners():
        return sum("-learner-" in name for name in world.live_pods)

    world = World(players=[{"name": name} for name in "abc"]).train()
    assert learners() == 3
    world.takes_edits = False
    world.edit(learners={"replicas": 2}).settle()
    assert (learners(), world.status.applied_generation) == (3, 1)
    world.takes_edits = True
    assert (world.settle().status.applied_generation, learners()) == (2, 2)


def test_a_refused_edit_names_its_field_and_stops_nothing():
    world = World().train()
    pods, world.takes_edits = world.live_pods, False
    world.edit(game={"name": "duel"})
    world.report.refusal = Refusal(settings=world.settings, message="spec.game.name: not duel")
    world.settle()
    assert (world.ready.reason, world.ready.message) == ("EditRefused", "spec.game.name: not duel")
    assert (world.status.phase, world.status.applied_generation, world.live_pods) == (
        "Running",
        1,
        pods,
    )
    world.report.stage = "finished"
    assert world.settle().status.phase == "Succeeded"


def test_an_end_that_was_reached_before_an_edit_arrived_is_not_the_end():
    world = World().train()
    world.takes_edits, world.report.stage = False, "finished"
    assert world.edit(stop={"steps": 10**9}).settle().status.phase == "Running"
