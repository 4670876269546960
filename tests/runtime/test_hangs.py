"""Games and learners that hang, in one process. test_ray_runs.py has them in several."""

import os
import signal
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from kubeleague import KubeLeagueError
from kubeleague.runtime import stall_interrupt, stalls
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.local import trial
from kubeleague.runtime.local.run import prepare
from kubeleague.runtime.local.serial import SerialWorkers
from kubeleague.runtime.local.supervision import Interrupted
from kubeleague.runtime.stalls import StallWatch
from kubeleague.spec.wire.code import Code
from kubeleague.store.record import WriterId
from tests.support.leagues import command, config_of, own_game, saved, small, train, write_manifest
from tests.support.waiting import wait_for

QUICK = "spec.ratings.minMatches=1", "spec.evaluation.matches=2"


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(stalls, "_MIN_SUSPECT_AFTER", 0.3)
    monkeypatch.setattr(stall_interrupt, "POLL_SECONDS", 0.05)


def sticky(curse):
    return own_game("Sticky"), f"spec.game.params.curse={curse}", *QUICK


def moody(spell):
    model = f"{{type: 'python:tests.support.hangs:Moody', params: {{spell: {spell}}}}}"
    return own_game("Recall"), f"spec.players.0.model={model}", *QUICK


def test_only_the_games_own_time_counts_as_a_stall():
    with (watch := StallWatch("slow", seconds=0)):
        assert "the game slow has made no progress" in str(watch.poll())
        assert watch.untimed(watch.poll) is None
        assert watch.poll().is_over_limit
    assert watch.poll() is None


def test_one_long_call_is_suspected_but_not_many_short_ones_nor_a_game_that_is_always_slow():
    clock = Clock()
    watch = StallWatch("slow", 300, clock)
    with watch:
        for _ in range(30):  # Each look is a call of its own.
            clock.now += 1
            assert watch.poll() is None
    assert watch.suspect_after == 60
    with watch.building():
        assert watch.suspect_after == 300
        clock.now += 200
    assert watch.suspect_after == 60


def test_the_time_of_a_hang_counts_and_past_the_limit_the_last_actor_ends_the_run(tmp_path):
    clock, config = Clock(), config_of("spec.stop={seconds: 100}")
    coordinator = Coordinator(config, str(tmp_path), WriterId.of_this_process(), True, clock)
    with closing(SerialWorkers(coordinator)) as workers:
        while not coordinator.progress().steps:
            workers.work()
        responses = []
        for clock.now in range(10, 101):
            responses.append(coordinator.report_hang("actor", clock.now))
            stage = coordinator.progress().stage
        assert (responses, stage) == (["wait"] * 90 + ["end"], "finishing")
        assert coordinator.report_hang("learners", 10) == "replace"
        for _ in range(60):
            workers.work()
        assert coordinator.report_hang("another", 10) == "replace"
    resumed = Coordinator(config, str(tmp_path), WriterId.of_this_process(), True, clock)
    assert resumed.report_hang("actor", 100) == "wait"


def test_a_hung_learner_is_named_and_replaced(tmp_path, impatient, caplog):
    (spell := tmp_path / "spell").write_text("hang")
    train(tmp_path / "a", *moody(spell), "spec.learners.stallSeconds=1", "spec.stop.steps=6000")
    assert "replaced: the learner of main has made no progress in 1 s" in caplog.text
    assert "time.sleep(1800)" in caplog.text
    player = saved(tmp_path / "a").state.learning["main"]
    assert (player.incarnation, player.checkpoint.weights != player.start) == (2, True)


def test_a_long_update_of_short_steps_is_no_hang(tmp_path, impatient):
    (spell := tmp_path / "spell").write_text("0.17")  # An update has at least eight steps.
    train(tmp_path / "a", *moody(spell), "spec.learners.stallSeconds=1", "spec.stop.steps=2100")
    assert saved(tmp_path / "a").state.learning["main"].incarnation == 1


def run_and_curse(folder, *overrides, then=lambda: None):
    """The game hangs once it has played some steps."""

    def watch(progress):
        if progress.steps and not (folder / "curse").exists():
            (folder / "curse").touch()
            then()

    run = prepare(small(*sticky(folder / "curse"), *overrides), folder / "store", False)
    run.train(serial=True, metrics_port=None, watch=watch)


def test_a_hung_game_is_replaced_within_the_backoff_limit(tmp_path, impatient):
    with pytest.raises(KubeLeagueError, match=r"(?s)no progress in 1 s.*time\.sleep\(3600\)"):
        run_and_curse(
            tmp_path, "spec.stop=null", "spec.actors.stallSeconds=1", "spec.backoffLimit=1"
        )
    assert len((tmp_path / "curse").read_text().split()) == 2


def test_a_hung_game_ends_the_run_at_its_time_limit_and_the_next_run_finishes(tmp_path, impatient):
    with pytest.raises(KubeLeagueError, match=r"(?s)^stop.seconds has passed.*sleep\(3600\)"):
        run_and_curse(tmp_path, "spec.stop={seconds: 1}")
    steps = saved(tmp_path / "store").state.steps
    (tmp_path / "curse").unlink()
    result = train(tmp_path / "store", *sticky(tmp_path / "curse"), "spec.stop={seconds: 1}")
    assert (result.stop_reason, result.steps, steps > 0) == ("seconds", steps, True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_asked_to_stop_a_run_does_not_wait_for_its_hung_game(tmp_path, impatient, number):
    with pytest.raises(Interrupted, match="Saved at"):
        run_and_curse(tmp_path, "spec.stop=null", then=lambda: os.kill(os.getpid(), number))
    assert (tmp_path / "curse").read_text()


def test_a_hang_that_lets_no_exception_through_ends_the_process_and_names_its_line():
    program = """
import ctypes, time
from kubeleague.runtime import stalls
from kubeleague.runtime import stall_interrupt
stall_interrupt._GRACE_SECONDS = stall_interrupt._MIN_SECONDS_TO_EXIT = 0
def step():
    ctypes.PyDLL(None).sleep(3600)
with stall_interrupt.raising_on_stall(), stalls.StallWatch("g", 1):
    time.sleep(0.7)
    step()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    first_lines = trial._shortened(done.stderr).splitlines()[:2]
    expected = ["it hangs in compiled code, called from:", '  File "<string>", line 7 in step']
    assert (done.returncode, first_lines) == (1, expected)


def test_a_trial_that_cannot_hear_its_sweep_is_killed(tmp_path, monkeypatch):
    monkeypatch.setattr(trial, "_SECONDS_TO_HEAR", 0.2)
    league, curse = small(*sticky(tmp_path / "curse")), tmp_path / "curse"
    curse.write_text("compiled\n")
    order = trial.TrialJob(league=league, code=Code.here(), store=str(tmp_path / "a"), serial=True)
    process = trial.TrialProcess(order)
    wait_for(lambda: curse.read_text().split()[1:])
    process.stop()
    assert process.outcome() == "its process ended with -9"


def test_a_games_own_processes_do_not_outlive_a_killed_serial_run(tmp_path):
    manifest = write_manifest(tmp_path, own_game("Hosted"), "spec.stop=null")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(
        command("run", manifest, "--serial"), cwd=tmp_path, env=environment
    ) as run:
        try:
            wait_for(lambda: len(list(tmp_path.glob("runs/small/records/*"))) > 3)
            wait_for(lambda: len(psutil.Process(run.pid).children()) == 2)
            children = psutil.Process(run.pid).children()
            assert "sleep" in [child.name() for child in children]
            steps = saved(tmp_path / "runs/small").state.steps
            wait_for(lambda: saved(tmp_path / "runs/small").state.steps > steps + 30_000)
        finally:
            run.kill()
    wait_for(lambda: all(has_ended(child) for child in children), seconds=30)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
