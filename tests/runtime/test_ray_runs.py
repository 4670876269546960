"""Local runs on a real Ray, which KubeLeague itself starts and keeps on loopback."""

import ipaddress
import os
import signal
import subprocess
import sys
import urllib.request
from contextlib import contextmanager, suppress

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.leagues import SMALL, command, own_game, saved, write_manifest
from tests.support.s3 import minio_server
from tests.support.waiting import free_port, wait_for


@pytest.fixture
def one_actor(monkeypatch):
    """With more cores a run may add an actor at any time. Each is slow to start, and would hang."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


@contextmanager
def running(folder, port, *overrides, store="runs/small"):
    (folder / "home").mkdir()
    manifest = write_manifest(folder, "spec.stop=null", *overrides)
    with subprocess.Popen(
        command("run", manifest, "--metrics-port", port, "--store", store),
        cwd=folder,
        env=os.environ | {"HOME": str(folder / "home"), "PYTHONPATH": os.pathsep.join(sys.path)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as run:
        try:
            yield run
        finally:
            run.terminate()


def scrape(port):
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as response:
            families = text_string_to_metric_families(response.read().decode())
    except OSError:
        return {}
    samples = [sample for family in families for sample in family.samples]
    assert all(sample.labels.pop("league") == "small" for sample in samples)
    return {(sample.name, *sample.labels.values()): sample.value for sample in samples}


def addresses_in_use(processes):
    found = set()
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            for connection in process.net_connections():
                for end in filter(None, (connection.laddr, connection.raddr)):
                    found.add(ipaddress.ip_address(end.ip.removeprefix("::ffff:")))
    return found


def workers_of(run):
    children = psutil.Process(run.pid).children(recursive=True)
    return [child for child in children if any("libtorch" in m.path for m in child.memory_maps())]


def test_a_run_keeps_to_itself_replaces_lost_workers_and_saves_on_ctrl_c(tmp_path):
    def ready_shards():
        return sum(
            value for key, value in scrape(port).items() if key[0] == "kubeleague_shard_ready"
        )

    port = free_port()
    with running(tmp_path, port, "spec.learners.shards=2", "spec.backoffLimit=1000") as run:
        wait_for(lambda: ("kubeleague_rating", "main@2") in scrape(port) and ready_shards() == 2)
        metrics = scrape(port)
        assert metrics["kubeleague_rating", "random"] == 1500
        assert metrics["kubeleague_pool_size",] >= 3
        assert metrics["kubeleague_steps_total",] > 5 * metrics["kubeleague_matches_total",] > 0
        assert any(key[0] == "kubeleague_win_rate" for key in metrics)

        processes = psutil.Process(run.pid).children(recursive=True)
        assert not [p for p in processes if "dashboard.py" in " ".join(p.cmdline())]
        assert not [p for p in processes if "DashboardHead" in " ".join(p.cmdline())]
        assert all(address.is_loopback for address in addresses_in_use(processes))

        workers = workers_of(run)
        assert len(workers) >= 3
        for worker in workers:
            worker.kill()
        updates = scrape(port)["kubeleague_updates_total", "main"]
        wait_for(lambda: scrape(port).get(("kubeleague_updates_total", "main"), 0) > updates + 5)

        seen = scrape(port)["kubeleague_steps_total",]
        processes = psutil.Process(run.pid).children(recursive=True)
        os.killpg(run.pid, signal.SIGINT)  # As a terminal does.
        _, log = run.communicate()

    state = saved(tmp_path / "runs" / "small").state
    assert run.returncode == 130
    assert f"Saved at {state.steps:,} steps" in log
    assert "Traceback" not in log
    assert "\x1b" not in log
    assert state.steps >= seen
    assert state.learning["main"].incarnation >= 2
    assert "Training main on cpu" in log
    assert not list((tmp_path / "home").iterdir())
    assert not psutil.wait_procs(processes, timeout=30)[1]


@pytest.mark.usefixtures("one_actor")
def test_a_program_can_run_one_league_after_another(tmp_path):
    program = f"""
import os, ray, kubeleague
environment = dict(os.environ)
manifest = {SMALL!r}
for steps in (3000, 10_000):
    manifest["spec"]["stop"]["steps"] = steps
    result = kubeleague.run(manifest, store="store")
    print(result.steps >= steps, result.stop_reason, result.standings[0].matches >= 100)
print(dict(os.environ) == environment)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert done.stdout == "True steps True\nTrue steps True\nTrue\n"


def updates_at(port):
    return scrape(port).get(("kubeleague_updates_total", "main"), 0)


@pytest.mark.usefixtures("one_actor")
def test_a_hung_game_is_named_and_replaced_until_that_helps_no_more(tmp_path):
    port, curse = free_port(), tmp_path / "curse"
    game = own_game("Sticky"), f"spec.game.params.curse={curse}"
    with running(tmp_path, port, *game, "spec.actors.stallSeconds=3", "spec.backoffLimit=1") as run:
        wait_for(lambda: updates_at(port))
        (draft := tmp_path / "draft").write_text("compiled\n")
        draft.rename(curse)  # The game must never see the file empty.
        victim = psutil.Process(int(wait_for(lambda: curse.read_text().split()[1:])[0]))
        curse.write_text("")
        wait_for(lambda: not victim.is_running())
        _, log = run.communicate()
    replaced, _, ended = log.partition("error: ")
    stall = "the game python:tests.support.games:Sticky has made no progress in 3 s"
    assert run.returncode == 1
    assert stall in replaced
    assert "hangs in compiled code" in replaced, log
    assert stall in ended
    assert "time.sleep(3600)" in ended
    assert saved(tmp_path / "runs" / "small").state.steps > 0


@pytest.mark.usefixtures("one_actor")
def test_a_hung_learner_is_replaced_and_a_hung_game_ends_the_run_at_its_time_limit(tmp_path):
    port, spell, curse = free_port(), tmp_path / "spell", tmp_path / "curse"
    model = f"{{type: 'python:tests.support.hangs:Moody', params: {{spell: {spell}}}}}"
    overrides = own_game("Sticky"), f"spec.game.params.curse={curse}", "spec.stop={seconds: 9}"
    spell.write_text("hang")
    with running(
        tmp_path, port, *overrides, f"spec.players.0.model={model}", "spec.learners.stallSeconds=3"
    ) as run:
        wait_for(lambda: updates_at(port))
        curse.touch()
        _, log = run.communicate(timeout=200)  # Less than the default actors.stallSeconds.
    replaced, _, ended = log.partition("error: ")
    assert "the learner of main has made no progress in 3 s" in replaced
    assert "time.sleep(1800)" in replaced
    assert (run.returncode, ended.startswith("stop.seconds has passed")) == (1, True), log
    assert "time.sleep(3600)" in ended
    state = saved(tmp_path / "runs" / "small").state
    assert (state.stopped.reason, state.learning["main"].snapshots > 0) == ("seconds", True)


@pytest.mark.s3
@pytest.mark.usefixtures("one_actor")
def test_a_run_waits_for_its_bucket_and_leaves_no_process_when_it_is_killed(tmp_path, monkeypatch):
    port, overrides = free_port(), (own_game("Hosted"), "spec.actors.stallSeconds=5")
    with minio_server(tmp_path / "s3") as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        with running(tmp_path, port, *overrides, store=(store := server.new_address())) as run:
            wait_for(lambda: updates_at(port))
            with server.away():
                warning = next(line for line in run.stderr if "cannot" in line)
            assert warning.startswith("Waiting for the store")
            steps = saved(store).state.steps
            wait_for(lambda: saved(store).state.steps > steps + 5000)
            assert saved(store).state.learning["main"].incarnation == 1

            processes = psutil.Process(run.pid).children(recursive=True)
            assert "sleep" in [process.name() for process in processes]
            run.kill()
            wait_for(lambda: not any(map(lives, processes)), seconds=30)


def lives(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
