import threading

import numpy as np
import pytest

from kubeleague.league.results import Matches
from kubeleague.league.summaries import summarise
from kubeleague.runtime.coordinator.coordinator import Coordinator, SupersededError
from kubeleague.runtime.learner.worker import LearnerWorker
from kubeleague.runtime.messages import (
    ActorReport,
    ActorResults,
    CheckpointData,
    CompletedTicket,
)
from kubeleague.spec.wire.progress import LearnerProgress
from kubeleague.store.record import WriterId
from kubeleague.store.writer import FencedError
from tests.support.leagues import config_of, saved
from tests.support.simulation import tally_of
from tests.support.waiting import wait_for

IDLE = LearnerProgress(player="main", updates=0, samples=0, dropped_samples=0, metrics={})


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def start(store, clock=None, *overrides):
    config = config_of("spec.evaluation.matches=10", *overrides)
    return Coordinator(config, str(store), WriterId.of_this_process(), True, clock or Clock())


def report(coordinator, actor="actor", steps=0, completed=None, wanted=1):
    results = ActorResults(steps, {"main": steps}, [], {}, completed or {})
    return coordinator.report(ActorReport(actor, results, wanted, {"main": 1}))


def all_won(ticket):
    numbers = np.arange(ticket.count)
    returns = np.array([[name == "main" for name in lineup] for lineup in ticket.lineups], float)
    returns = returns[numbers % 2]
    matches = Matches(
        numbers, returns, returns, numbers < 0, numbers, np.empty((ticket.count, 2, 0)), numbers
    )
    return {ticket.id: CompletedTicket(matches, summarise(ticket, matches, [], True))}


def test_a_snapshot_is_in_the_store_before_anyone_hears_of_it(tmp_path):
    coordinator = start(tmp_path)
    incarnation = coordinator.register("main", "learner").incarnation
    assert not coordinator.report_progress(incarnation, IDLE).wants_new_weights
    report(coordinator, steps=10_000)
    assert coordinator.report_progress(incarnation, IDLE).wants_new_weights
    coordinator.save_checkpoint("main", incarnation, CheckpointData(b"weights", b"moments"), False)
    assert coordinator.weights(saved(tmp_path).state.frozen["main@1"].weights) == b"weights"


def test_a_lost_actors_evaluation_is_ordered_again_and_counts_once(tmp_path):
    clock = Clock()
    coordinator = start(tmp_path, clock)
    incarnation = coordinator.register("main", "learner").incarnation
    report(coordinator, steps=10_000)
    coordinator.save_checkpoint("main", incarnation, CheckpointData(b"weights", b"moments"), False)
    (ticket,) = report(coordinator, "slow").tickets
    assert ticket.purpose == "evaluation"
    assert ticket not in report(coordinator, "quick").tickets

    clock.now = 25
    assert report(coordinator, "quick").tickets == [ticket]
    for actor in ("quick", "slow"):
        report(coordinator, actor, completed=all_won(ticket))
    (evaluation,) = coordinator.progress().evaluations
    assert (evaluation.matches, evaluation.win_rate) == (10, 1)


def test_a_new_learner_gets_the_last_checkpoint_and_supersedes_the_old(tmp_path):
    coordinator, checkpoint = start(tmp_path), CheckpointData(b"weights", b"moments")
    old = coordinator.register("main", "old").incarnation
    coordinator.save_checkpoint("main", old, checkpoint, False)
    assert coordinator.register("main", "new").checkpoint == checkpoint
    assert report(coordinator).learners["main"].name == "new"
    with pytest.raises(SupersededError):
        coordinator.save_checkpoint("main", old, CheckpointData(b"stale", b"stale"), False)


def test_a_new_coordinator_fences_the_old_at_once(tmp_path):
    old = start(tmp_path)
    incarnation = old.register("main", "learner").incarnation
    start(tmp_path)
    with pytest.raises(FencedError):
        old.save_checkpoint("main", incarnation, CheckpointData(b"weights", b"moments"), False)


def test_a_slow_update_counts_as_training_and_a_halt_waits_only_as_long_as_told(tmp_path):
    clock = Clock()
    coordinator = start(tmp_path, clock)
    coordinator.register("main", "learner")
    clock.now = 100
    report(coordinator, steps=123)
    clock.now = 115
    assert coordinator.progress().seconds == 15
    coordinator.halt(timeout=60)
    clock.now = 174
    assert (coordinator.progress().stage, report(coordinator).tickets) == ("halting", [])
    clock.now = 175
    assert coordinator.progress().stage == "halted"
    assert saved(tmp_path).state.steps == 123


def test_a_learner_saves_every_30_seconds(tmp_path):
    clock = Clock()
    learner = LearnerWorker("learner", start(tmp_path), waits_for_room=False, clock=clock)
    first = saved(tmp_path).state.learning["main"].checkpoint
    learner.submit("main", 1, rollout(2048), 0)
    for clock.now, is_saved in ((29, False), (30, True)):
        learner.work()
        assert (saved(tmp_path).state.learning["main"].checkpoint != first) == is_saved


@pytest.mark.parametrize("actors", [1, 3, 16, 256])
def test_the_batch_and_the_matches_that_fill_it_do_not_depend_on_the_actors(tmp_path, actors):
    coordinator = start(tmp_path, None, "spec.players.0.ppo={}")
    learner = LearnerWorker("learner", coordinator, waits_for_room=False)
    names = [f"actor-{number}" for number in range(actors)]
    for batch, matches in ((512, 32), (16384, 1024)):
        for name in names:
            report(coordinator, name, wanted=0)
        learner._learners["main"]._report_and_save()
        orders = [report(coordinator, name) for name in names]
        assert sum(own.training_matches for own in orders) == matches
        assert all(bool(own.tickets) == bool(own.training_matches) for own in orders)
        unsent = learner.connect("main", 1).reply * sum(bool(o.tickets) for o in orders)
        assert unsent == pytest.approx(batch / 2, rel=0.01)

        learner.submit("main", 1, rollout(batch - 1), 0)
        assert not learner.work()
        learner.submit("main", 1, rollout(1), 0)
        assert learner.work()
        learner._learners["main"].host.trainer.samples = 3_000_000


def test_the_share_of_a_lost_actor_goes_to_one_that_had_none(tmp_path):
    coordinator = start(tmp_path, None, "spec.players.0.ppo={}")
    coordinator.report_progress(coordinator.register("main", "learner").incarnation, IDLE, 32)
    shares = [report(coordinator, f"actor-{number}").training_matches for number in range(9)]
    assert shares[-1] == 0
    coordinator.remove_worker("actor-2")
    assert report(coordinator, "actor-8").training_matches == 4


def rollout(count):
    columns = {name: np.zeros(count, np.float32) for name in ("log_prob", "value", "advantage")}
    columns |= {"seat": np.zeros(count, int), "update": np.zeros(count, int)}
    columns |= {"observation/": np.zeros((count, 27)), "action/": np.zeros((count, 1))}
    return {0: columns | {"mask/": np.ones((count, 9), bool)}}


def test_an_actor_waits_while_the_learners_queue_is_full(tmp_path):
    learner = LearnerWorker("learner", start(tmp_path))
    assert learner.submit("main", 1, rollout(2047), known_update=0).weights is None
    actor = threading.Thread(target=learner.submit, args=("main", 1, rollout(1), 0))
    actor.start()
    wait_for(learner._has_batch)
    actor.join(0.2)
    assert actor.is_alive()
    assert learner.work()
    actor.join()
    assert (
        learner.submit("main", 1, {}, known_update=0).weights == learner.connect("main", 1).weights
    )


def test_a_crowd_reports_less_often_on_larger_tickets_and_is_not_taken_for_lost(tmp_path):
    room_for_all = f"spec.players.0.ppo.batchSize={2**24}"
    coordinator = start(tmp_path, clock := Clock(), "spec.stop=null", room_for_all)
    coordinator.register("main", "learner")
    alone = report(coordinator, "actor-0", wanted=3)
    tally = tally_of(["main", "main"], [[1, 0]] * 5000)
    coordinator.progress()
    for number in range(1000):
        results = ActorResults(50_000, {"main": 50_000}, [tally], {}, {})
        sent = ActorReport(f"actor-{number}", results, 3, {"main": 1}, seconds={"game": 1})
        coordinator.report(sent)
    clock.now = 1
    coordinator.progress()
    crowded = coordinator.report(sent)
    assert (alone.pause, len(alone.tickets)) == (0, 3)
    assert (round(crowded.pause), len(crowded.tickets)) == (10, 1)
    assert crowded.tickets[0].count == 250 * alone.tickets[0].count
    clock.now = 25
    assert len(coordinator.progress().actor_steps) == 1000
