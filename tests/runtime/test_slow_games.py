"""Runs whose actor reports only rarely."""

import itertools
import threading
from functools import partial

import pytest

from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.coordinator.step_rate import StepRate
from kubeleague.runtime.local.serial import serial_workers
from kubeleague.store.record import WriterId
from tests.support.leagues import config_of


def test_a_serial_run_counts_all_its_time_when_a_round_takes_a_minute(tmp_path):
    now, config = 0, config_of("spec.stop={seconds: 1200}")
    writer = WriterId.of_this_process()
    coordinator = partial(Coordinator, config, str(tmp_path), writer, False, lambda: now)
    seconds = []
    with serial_workers(coordinator, backoff_limit=0) as workers:
        for _ in range(200):
            workers.work_for(0, threading.Event())
            seconds.append(workers.coordinator.progress().seconds)
            if seconds[-1] >= 1200:
                break
            now += 60
    counted = [after - before for before, after in itertools.pairwise(seconds) if before]
    assert set(counted) == {60}
    assert seconds[-1] == 1200


def test_the_speed_holds_between_rare_reports_and_falls_to_zero_once_they_stop():
    rate = StepRate()
    speeds = [rate.read(now, min(now, 400) // 40 * 4000) for now in range(600)]
    assert speeds[200:440] == pytest.approx([100] * 240, rel=0.5)
    assert speeds[-1] == 0
