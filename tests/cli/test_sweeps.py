import csv
import io
import json
import shutil
import signal
import subprocess

import psutil
import pytest

from kubeleague.runtime.local.run import prepare
from kubeleague.runtime.local.user_sources import UserSources
from kubeleague.runtime.workspace import workspace
from kubeleague.spec.loading.manifest import read_resource
from kubeleague.spec.resources.trials import expand
from kubeleague.spec.wire.code import Code
from kubeleague.store.reader import open_backend
from kubeleague.store.record import WriterId
from kubeleague.store.writer import StoreWriter
from tests.support.leagues import SMALL, command, saved

RATE = "players.main.ppo.learningRate"
RARITY = {"game": {"name": "partner-choice"}, "stop": {"steps": 1}}


def manifest(**spec):
    template = SMALL["spec"] | {"stop": {"steps": 12_000}}
    return SMALL | {"kind": "Sweep", "spec": {"template": template} | spec}


def written(folder, **spec):
    (path := folder / "sweep.yaml").write_text(json.dumps(manifest(**spec)))
    return path


def trials_of(**spec):
    return expand("s", read_resource(manifest(**spec)).spec)


def test_a_grid_has_every_combination_and_more_values_keep_the_names():
    together = {"paths": ["stop.steps", "evaluation.matches"], "values": [[10, 1], [20, 2]]}
    trials = trials_of(parameters=[together, {"path": RATE, "values": [1, 2]}], repeats=2)
    found = {
        (
            t.spec.stop.steps,
            t.spec.evaluation.matches,
            t.spec.players[0].ppo.learning_rate,
            t.spec.seed,
        )
        for t in trials
    }
    assert found == {(10 * n, n, rate, seed) for n in (1, 2) for rate in (1, 2) for seed in (0, 1)}
    more = trials_of(parameters=[together, {"path": RATE, "values": [3, 2, 1]}], repeats=3)
    assert {trial.name for trial in trials} < {trial.name for trial in more}


def test_random_draws_follow_their_range_and_their_seed():
    spec = {
        "parameters": [{"path": RATE, "logUniform": {"low": 1e-5, "high": 1e-1}}],
        "samples": 200,
    }
    rates = [trial.settings[RATE] for trial in trials_of(**spec)]
    assert (min(rates) > 1e-5, max(rates) < 0.1, 80 < sum(rate < 1e-3 for rate in rates) < 120) == (
        True,
    ) * 3
    assert [trial.settings[RATE] for trial in trials_of(**spec)] == rates
    assert [trial.settings[RATE] for trial in trials_of(**spec, seed=1)] != rates


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (
            {"parameters": [{"path": "stop.stepz", "values": [1]}]},
            "did you mean 'steps'? (with stop.stepz=1)",
        ),
        ({"parameters": [{"path": "players.mian.role", "values": [1]}]}, "did you mean 'main'?"),
        ({"parameters": [{"path": RATE, "values": [1, -1]}]}, "should be greater than 0"),
        ({"parameters": [{"path": "game.params.size", "values": [1]}]}, "unknown parameter"),
        (
            {"parameters": [{"path": RATE, "values": [1, 2]}], "repeats": 501},
            "more than 1,000 trials",
        ),
        (
            {"parameters": [{"path": RATE, "uniform": {"low": 1, "high": 2}}]},
            "a range needs `samples`",
        ),
        ({"parameters": [{"path": "actors.replicas", "values": [1, 2]}]}, "train the same"),
        (
            {"parameters": [{"paths": [RATE, "players.0.ppo"], "values": [[1, {"epochs": 2}]]}]},
            "one path overwrites another",
        ),
        ({"parameters": [{"path": "spec.seed", "values": [1]}], "repeats": 2}, "varies already"),
        ({"template": RARITY, "objective": {"metric": "winRate"}}, "nobody wins this game"),
        ({"template": RARITY, "tournament": {"game": {"params": {"p": 7}}}}, "in spec.tournament"),
        ({"template": RARITY | {"ttlSecondsAfterFinished": 0}}, "the Sweep reads its children"),
        (
            {
                "template": RARITY | {"actors": {"podTemplate": {"spec": {"a": "a" * 10**6}}}},
                "repeats": 5,
            },
            "more than 4,000,000 bytes",
        ),
        ({"template": {"game": {"name": "duel"}}}, "a trial needs a condition"),
        ({"objective": {"metric": "statistic:damage"}}, "game.statistics has no 'damage'"),
        (
            {
                "parameters": [{"path": "game.name", "values": ["duel", "connect-four"]}],
                "tournament": {},
            },
            "one game",
        ),
    ],
)
def test_a_bad_sweep_is_refused_before_any_trial(kubeleague, tmp_path, spec, message):
    status, _, error = kubeleague("run", written(tmp_path, **spec))
    assert (status, message in error, (tmp_path / "runs").exists()) == (2, True, False), error


def test_asked_to_stop_it_ends_its_trials_and_keeps_the_finished_one(kubeleague, tmp_path):
    file = written(tmp_path, parameters=[{"path": "stop.steps", "values": [2000, 10**9]}])
    with subprocess.Popen(command("run", file), stderr=subprocess.PIPE, text=True) as run:
        next(line for line in run.stderr if " scores " in line)
        trials = psutil.Process(run.pid).children()
        run.send_signal(signal.SIGTERM)
        log = run.stderr.read()
    assert (run.returncode, "Saved in" in log, "Traceback" in log) == (130, True, False), log
    assert not any(trial.is_running() for trial in trials)
    table = csv.DictReader(io.StringIO(kubeleague("standings", "runs/small-sweep", "--csv")[1]))
    assert [trial["phase"] for trial in table] == ["Succeeded", "Pending"]


def test_it_outlives_a_kill_and_a_failed_trial_and_ranks_the_rest(kubeleague, tmp_path):
    # The last rate makes the training diverge.
    rates = {"path": RATE, "values": [1e-9, 0.01, 1e30]}
    file, store = (
        written(tmp_path, parameters=[rates], tournament={}),
        tmp_path / "runs/small-sweep",
    )
    with subprocess.Popen(command("run", file), stderr=subprocess.PIPE, text=True) as first:
        finished = next(line for line in first.stderr if " scores " in line).split()[1]
        first.kill()
    before = sorted((store / "trials" / finished / "records").iterdir())

    status, shown, log = kubeleague("run", file, "--serial")
    assert (status, finished in log, "diverged" in log) == (0, False, True), log
    assert sorted((store / "trials" / finished / "records").iterdir()) == before
    slow, quick, broken = csv.DictReader(io.StringIO(kubeleague("standings", store, "--csv")[1]))
    assert (broken["phase"], broken["score"], quick[RATE]) == ("Failed", "", "0.01")
    assert float(quick["rating"]) > float(slow["rating"])
    assert (
        float(quick["score"])
        == saved(store / "trials" / quick["name"]).state.learning["main"].evaluation.win_rate
    )
    assert f"The best trial in the final tournament is {quick['name']}, " in shown
    assert kubeleague("report", store)[0] == 0
    assert f"In {quick['name']}, main " in (tmp_path / "small-report.html").read_text()


PAYING = """
import kubeleague
from gymnasium import spaces
import numpy as np

class Paying(kubeleague.Game):
    seats = (kubeleague.Seat("solo"),)
    kinds = (kubeleague.Kind(spaces.Box(0, 1, (1,)), spaces.Discrete(2)),)
    def __init__(self, slots): pass
    def reset(self, slots, seeds, params): pass
    def movers(self, slots): return slots
    def observe(self, kind, rows):
        return kubeleague.View({"": np.zeros((len(rows), 1), np.float32)})
    def step(self, slots, actions):
        from rules.prizes import PRIZE
        return kubeleague.Events(np.full((len(slots), 1), PRIZE), np.ones(len(slots), bool))
"""


@pytest.fixture
def prizes(tmp_path):
    """A module in a namespace package, which the game imports only as it steps."""
    (tmp_path / "paying.py").write_text(PAYING)
    (tmp_path / "rules").mkdir()
    (file := tmp_path / "rules/prizes.py").write_text("PRIZE = 1.0")
    return file


def test_the_digest_follows_what_the_users_modules_do_and_nothing_else(tmp_path, prizes):
    def digest(name="python:paying:Paying"):
        with workspace(code := Code.here(tmp_path)):
            return UserSources(code).digest(frozenset([name, "random"]))

    first = digest()
    (tmp_path / "plots.py").write_text("import paying")
    prizes.write_text("# The prize.\nPRIZE = (1.0)\n")
    assert digest() == first == digest("gymnasium:paying:Paying-v0")
    prizes.write_text("PRIZE = 2.0")
    assert digest() not in (first, None)
    assert digest("duel") is digest("pettingzoo:pettingzoo.classic.connect_four_v3") is None


def test_trials_of_different_code_are_never_ranked_together(kubeleague, tmp_path, prizes):
    template = {"game": {"name": "python:paying:Paying"}, "stop": {"steps": 1}}
    template |= {"evaluation": {"matches": 2}, "ratings": {"minMatches": 1}}
    file, store = written(tmp_path, template=template), tmp_path / "runs/small-sweep"
    begun = prepare(file, store, False)
    prizes.write_text("PRIZE = 20.0")  # Too late for the sweep that has begun.
    (old,) = begun.run(serial=True).trials
    assert old.score == 1

    status, _, log = kubeleague("run", file, "--serial")
    assert (status, "so 1 finished trials no longer count" in log) == (0, True), log
    (new,) = json.loads(kubeleague("standings", store, "--json")[1])["trials"]
    assert (new["score"], new["code"] != old.code) == (20, True)
    prizes.write_text("PRIZE = 1.0")
    assert prepare(file, store, False).trials[0].name == old.name
    assert saved(store / "trials" / old.name).state.stopped

    # A sweep that was stored with no digests is taken to be of the code that it is resumed with.
    (plain,) = expand("small", read_resource(file).spec)
    shutil.move(store / "trials" / old.name, store / "trials" / plain.name)
    writer = StoreWriter(open_backend(store), WriterId.of_this_process())
    row = old.model_dump(mode="json", exclude={"code"}) | {"name": plain.name}
    writer.commit(writer.previous.content | {"trials": [row]}, [], closed=True)
    for _ in range(2):
        assert "Running 0 of 1 trials" in kubeleague("run", file)[2]
    prizes.write_text("PRIZE = 300.0")
    assert len(prepare(file, store, False).waiting) == 1
