"""A running league takes a changed manifest."""

from contextlib import closing

import pytest

from kubeleague import InputError
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.learner.worker import LearnerWorker
from kubeleague.runtime.local.serial import SerialWorkers
from kubeleague.runtime.pod.live_edits import LiveEditor
from kubeleague.spec.wire.pods import TrainingSettings
from kubeleague.store.record import WriterId
from tests.support.leagues import config_of, saved, small, train

QUICK = "model: {hidden: [64]}, ppo: {batchSize: 256}"
ENDLESS = "spec.stop={}"


def players(*names):
    return f"spec.players=[{', '.join(f'{{name: {name}, {QUICK}}}' for name in names)}]"


def start(store, *overrides, **options):
    return Coordinator(
        config_of(*overrides), str(store), WriterId.of_this_process(), True, **options
    )


def work_until(workers, holds):
    for _ in range(20_000):
        if holds(progress := workers.coordinator.progress()):
            return progress
        workers.work()
    raise AssertionError(f"it never came to that: {progress}")


def updates(progress):
    return {learner.player: learner.updates for learner in progress.learners}


def test_players_come_and_go_and_settings_change_with_no_update_lost(tmp_path):
    with closing(SerialWorkers(start(tmp_path, players("a", "b"), ENDLESS))) as workers:
        before = work_until(workers, lambda now: updates(now).get("b", 0) >= 3)
        edit = players("c", "a"), ENDLESS, "spec.players.a.ppo.learningRate=0.0005"
        workers.coordinator.edit(config_of(*edit, "spec.players.c.role=mainExploiter"))
        assert workers.coordinator.progress().stage == "reloading"
        resumed = work_until(workers, lambda now: "c" in updates(now))
        assert updates(resumed).keys() == {"a", "c"}
        assert updates(resumed)["a"] >= updates(before)["a"]
        after = work_until(workers, lambda now: min(updates(now).values()) > updates(resumed)["a"])
    assert after.learners[1].metrics["learning_rate"] == pytest.approx(0.0005)
    dropped = saved(tmp_path).state.learning["b"]
    assert dropped.checkpoint.weights != dropped.start
    assert saved(tmp_path).spec.player("c").role == "mainExploiter"


def test_a_finished_league_trains_on_when_its_stop_is_raised(tmp_path):
    with closing(SerialWorkers(start(tmp_path, "spec.stop.steps=3000"))) as workers:
        work_until(workers, lambda now: now.stage == "finished")
        workers.coordinator.edit(config_of("spec.stop.steps=9000"))
        last = work_until(workers, lambda now: now.stage == "finished")
    assert (last.steps >= 9000, last.pool_size) == (True, 3)


def test_a_refused_edit_changes_nothing(tmp_path):
    coordinator = start(tmp_path)
    with pytest.raises(InputError, match=r"spec.players\[0\].model.hidden: "):
        coordinator.edit(config_of("spec.players.0.model.hidden=[9]"))
    assert (coordinator.progress().stage, coordinator.revision()) == ("training", 0)


def test_a_snapshot_whose_weights_are_gone_cannot_be_pinned(tmp_path):
    train(tmp_path, "spec.pool={maxSize: 2, retainWeights: false}")
    with pytest.raises(InputError, match=r"spec.pool.pinned\[0\]: main@1 was retired"):
        start(tmp_path, "spec.pool.pinned=[main@1]")


def test_an_edit_waits_only_so_long_for_a_learner_which_then_restarts(tmp_path):
    now = [0]
    coordinator = start(tmp_path, clock=lambda: now[0])
    learner_worker = LearnerWorker("stuck", coordinator)
    coordinator.edit(config_of("spec.seed=1"))
    for now[0], stage in ((59, "reloading"), (60, "training")):
        assert coordinator.progress().stage == stage
    for _ in range(2):
        learner_worker.work()
    assert learner_worker.connect("main", incarnation=2)


def test_learner_pods_are_dealt_the_players_in_turn(tmp_path):
    coordinator = start(tmp_path, players("a", "b", "c"), "spec.learners.replicas=2")
    workers = [LearnerWorker(f"pod-{index}", coordinator, index, groups=None) for index in range(3)]
    assert [[*learner_worker._learners] for learner_worker in workers] == [["a", "c"], ["b"], []]
    assert coordinator.progress().learner_pods == 2


def test_a_pod_reports_a_refusal_until_other_settings_come(tmp_path):
    def settings(*overrides):
        return TrainingSettings(spec=small(*overrides).spec.training_settings())

    editor = LiveEditor("small", settings())
    coordinator = Coordinator(editor.first_config, str(tmp_path), WriterId.of_this_process(), True)
    editor.offer(wrong := settings("spec.game.name=duel"), coordinator)
    assert editor.refusal.settings == wrong.digest
    assert editor.refusal.message.startswith("spec.game.name: the store")
    editor.offer(settings(), coordinator)
    assert (editor.refusal, coordinator.progress().stage) == (None, "training")
    assert coordinator.revision() == 0
    for _ in range(2):
        editor.offer(right := settings("spec.seed=1"), coordinator)
        assert (editor.refusal, coordinator.progress().settings) == (None, right.digest)
    assert coordinator.revision() == 1


def test_training_on_past_the_end_of_a_schedule_to_zero_is_warned_of(tmp_path):
    schedule = "spec.players.0.ppo.learningRateSchedule={to: 0, steps: 3000}"
    train(tmp_path, schedule, "spec.stop.steps=5000")
    (warning,) = start(tmp_path, schedule).progress().warnings
    assert "raise ppo.learningRateSchedule.steps" in warning.message
