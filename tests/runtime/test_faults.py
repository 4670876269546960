"""Faults that need no second process."""

import errno
import os
import threading
import time
from pathlib import Path

import numpy as np
import torch

from kubeleague.games.user_code import Trust
from kubeleague.networks.weights import Networks
from kubeleague.runtime.actor.actor import Actor
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.learner.worker import LearnerWorker
from kubeleague.runtime.local.serial import InlineExecutor
from kubeleague.store import retry
from kubeleague.store.record import WriterId
from tests.support.leagues import config_of, own_game, saved, train
from tests.support.waiting import wait_for


def coordinator_of(store, *overrides):
    return Coordinator(config_of(*overrides), str(store), WriterId.of_this_process(), True)


def test_a_full_disk_holds_a_save_up_and_costs_no_training_time(tmp_path, monkeypatch):
    coordinator = coordinator_of(tmp_path)
    coordinator.halt(0)

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(retry, "_RETRY_SECONDS", 0.01)
    saving = threading.Thread(target=coordinator.progress)
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        saving.start()
        assert "No space left on device" in wait_for(retry.outage)
        held_since = time.monotonic()
        saving.join(0.5)
        held = time.monotonic() - held_since
    saving.join()
    assert (retry.outage(), coordinator.progress().stage) == (None, "halted")
    assert time.monotonic() - retry.clock_without_outages() >= held
    assert not list(Path(tmp_path, ".drafts").iterdir())


def test_an_actor_that_drains_loses_no_step_and_no_sample(tmp_path):
    coordinator = coordinator_of(tmp_path, own_game("Recall"))
    learner_worker, stop = (
        LearnerWorker("learner", coordinator, waits_for_room=False),
        threading.Event(),
    )
    actor = Actor(
        "actor", coordinator, lambda _: learner_worker, InlineExecutor(), drain_seconds=60
    )
    wait_for(actor.work)
    stop.set()
    actor.run(stop)
    progress = coordinator.progress()
    assert (
        progress.steps
        == 4 * progress.matches
        == learner_worker._host("main").trainer._queue.size
        > 0
    )
    assert progress.actor_steps == {}


def test_running_statistics_that_are_not_finite_are_noticed():
    networks = Networks(config_of().architecture("main"), Trust(), seed=0)
    assert networks.is_finite()
    next(b for b in networks.buffers() if b.dtype == torch.float32).view(-1)[0] = np.inf
    assert not networks.is_finite()


def test_a_pod_templates_variables_do_not_reach_the_store(tmp_path):
    container = "{name: kubeleague, env: [{name: KEY, value: hunter2}]}"
    train(tmp_path, "spec.stop.steps=1", f"spec.actors.podTemplate.spec.containers=[{container}]")
    assert saved(tmp_path).state.steps
    assert not any(b"hunter2" in file.read_bytes() for file in tmp_path.glob("*/*"))
