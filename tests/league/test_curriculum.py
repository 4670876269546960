"""Stages, tasks and the terms of `game.rewards`."""

import json
from collections import Counter

import numpy as np
import pytest

import kubeleague
from hack.generate import ROOT
from kubeleague.errors import InputError
from kubeleague.evaluation.versus import versus
from kubeleague.league.curriculum.results import TaskSums, TaskTally, tally_tasks
from kubeleague.league.results import Matches
from kubeleague.league.state import LeagueState
from kubeleague.league.tickets import PlayerRef, Task, Ticket
from kubeleague.runtime.coordinator.league_progress import league_progress
from kubeleague.runtime.local.run import prepare
from kubeleague.runtime.telemetry.metrics import LeagueMetrics
from kubeleague.spec.resources.status import RunStatus
from tests.support.leagues import MANY_AT_ONCE, config_of, saved, small, train

LEVERS = "spec.game.name=python:tests.support.growing_games:Levers"
BRIEFLY = (
    "spec.evaluation.matches=20",
    "spec.ratings={share: 0, minMatches: 2}",
    "spec.players.main.ppo={batchSize: 256, minibatchSize: 64, learningRate: 0.01}",
    MANY_AT_ONCE,
)


def stages(until, *more):
    entries = [{"name": "easy", "params": {"health": 1}, "until": until}, *more, {"name": "hard"}]
    return "spec.game.name=duel", f"spec.curriculum.stages={json.dumps(entries)}"


def plan_of(*overrides, state=None):
    return config_of(*overrides, "spec.stop=null").plan(state or LeagueState())


def report(plan, task, results):
    """Reports matches whose return and score are each 0 or 1."""
    count, won = len(results), float(sum(results))
    sums = TaskSums(
        matches=count, total_return=won, total_squared_return=won, contests=count, points=won
    )
    plan.record_training(count, {"main": count}, [], {}, (), [TaskTally("main", task, sums)])


def stage_of(plan):
    return plan.curricula["main"].progress().stage


def shares_of(plan):
    tasks = Counter(task.name for _ in range(100) for task in plan.next_ticket(["main"]).tasks)
    return {name: count / tasks.total() for name, count in tasks.items()}


@pytest.mark.parametrize("until", [{"meanReturn": 0.8}, {"winRate": 0.8}])
def test_luck_does_not_promote_a_player_but_skill_does(until):
    plan, random = plan_of(*stages(until)), np.random.default_rng(0)
    report(plan, "easy", [1] * 50)
    assert shares_of(plan) == {"easy": 1}
    for _ in range(1000):
        report(plan, "easy", random.random(20) < 0.75)
    assert stage_of(plan) == "easy"
    for _ in range(25):
        report(plan, "easy", random.random(20) < 0.92)
    assert stage_of(plan) == "hard"
    assert shares_of(plan) == pytest.approx({"easy": 0.2, "hard": 0.8}, abs=0.03)


def test_steps_count_from_the_start_of_a_stage_and_a_rating_by_its_lower_bound():
    second = {"name": "second", "until": {"steps": 100}}
    plan = plan_of(*stages({"steps": 100}, second, {"name": "third", "until": {"rating": 1600}}))
    seen = []
    for _ in range(5):
        report(plan, "easy", [0] * 60)
        seen.append(stage_of(plan))
    assert seen == ["easy", "second", "second", "third", "third"]
    plan.state.take_snapshot("main", "weights", 300)
    for interval, stage in (((1590, 1800), "third"), ((1610, 1700), "hard")):
        plan.state.frozen["main@1"].interval = interval
        report(plan, "third", [0])
        assert stage_of(plan) == stage
    plan.state.reset("main", "weights")
    assert stage_of(plan) == "easy"


def test_the_stage_survives_a_restart_and_an_edit_drops_only_the_results_that_it_outdates():
    plan = plan_of(*stages({"steps": 10}))
    report(plan, "easy", [1] * 10)
    report(plan, "hard", [1] * 7)
    state = LeagueState.model_validate_json(plan.state.model_dump_json())
    added = {"name": "added", "until": {"steps": 5}}
    edit = *stages({"steps": 10**6}, added), "spec.curriculum.stages.easy.params.health=2"
    progress = plan_of(*edit, state=state).curricula["main"].progress()
    assert progress.stage == "added"
    assert {r.name: r.matches for r in progress.results} == {"easy": 0, "added": 0, "hard": 7}


def test_tasks_are_drawn_where_returns_change_and_not_where_they_are_only_noisy(tmp_path):
    names = ["rising", "falling", "noisy", "solved", *map(str, range(996))]
    text = json.dumps([{"name": name} for name in names], indent="\t")
    (file := tmp_path / "tasks.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    config = config_of(LEVERS, f"spec.curriculum={{tasksFile: {file}, weighting: progress}}")
    plan, random = config.plan(LeagueState()), np.random.default_rng(0)
    assert len(shares_of(plan)) > 900
    for chance in np.linspace(0, 1, 30):
        for name, own in zip(names, (chance, 1 - chance, 0.5, 1), strict=False):
            report(plan, name, random.random(10) < own)
    shares = shares_of(plan)
    assert min(shares["rising"], shares["falling"]) > 0.25
    assert max(shares.get("noisy", 0), shares.get("solved", 0)) < 0.05
    assert len(shares) > 400

    workers = {"actor_steps": {}, "saved_at": 0}
    metrics = LeagueMetrics()
    metrics.progress = league_progress(config, plan, "training", 0, **workers)
    (family,) = (each for each in metrics.collect() if each.name == "kubeleague_task_share")
    assert len(family.samples) == 20
    assert {"rising", "falling"} <= {sample.labels["task"] for sample in family.samples}
    assert len(RunStatus(curriculum=metrics.progress.curriculum).model_dump_json()) < 3000


def test_results_go_to_the_task_that_was_played_and_self_play_has_no_win_rate():
    lineups, tasks = (("main", "other"), ("main", "main")), (Task("a", {}), Task("b", {}))
    players = PlayerRef("main"), PlayerRef("other")
    ticket = Ticket("training", players, lineups, 4, 0, trainees=("main",), tasks=tasks)
    returns = np.array([[1.0, -1], [1, -1], [0, 0], [3, 1]])
    matches = Matches(np.arange(4), returns, returns, *np.zeros((4, 4)))
    sums = {task: own for _, task, own in tally_tasks(ticket, matches, has_winner=True)}
    assert (sums["a"].mean_return, sums["a"].win_rate) == (0.5, 1)
    assert (sums["b"].mean_return, sums["b"].win_rate) == (1, 0.5)


@pytest.mark.parametrize("player", ["{name: main}", "{name: main, cmaes: {}, model: {hidden: []}}"])
def test_training_plays_the_tasks_and_evaluation_the_game_itself(tmp_path, kubeleague, player):
    tasks = "[{name: small, params: {prize: 10}}, {name: <big>, params: {prize: 1000}}]"
    overrides = *BRIEFLY, f"spec.players=[{player}]", f"spec.curriculum.tasks={tasks}"
    result = train(tmp_path / "store", LEVERS, *overrides, "spec.stop.steps=1500")
    records = saved(tmp_path / "store").state.learning["main"].curriculum.records
    assert 0 < result.evaluation.mean_return <= 1 < records["small"].recent.mean_return <= 10.001
    assert records["<big>"].recent.mean_return > 100
    kubeleague("report", "store", "--replays=0", "-o", "report.html")
    assert "&lt;big&gt;" in (tmp_path / "report.html").read_text()


def test_the_example_reaches_its_last_stage_across_a_restart(tmp_path):
    def run(steps):
        nearer = "spec.game.params.distance=12", "spec.curriculum.stages.middle.params.distance=4"
        overrides = *BRIEFLY, "spec.curriculum.window=50", f"spec.stop.steps={steps}", *nearer
        manifest = ROOT / "examples/curriculum/league.yaml"
        model = "spec.players=[{name: main, model: {hidden: [16]}}]"
        prepare(manifest, tmp_path, False, [model, *overrides]).train(
            serial=True, metrics_port=None
        )
        return saved(tmp_path).state.learning["main"].curriculum.passed

    first = run(9000)
    assert "near" in first
    assert first.items() <= (last := run(16_000)).items()
    assert [*last] == ["near", "middle"]


@pytest.mark.parametrize("algorithm", ["ppo: {batchSize: 256}", "cmaes: {}"])
def test_a_reward_term_is_learnt_from_but_never_reported(tmp_path, algorithm):
    player = f"spec.players=[{{name: main, model: {{hidden: []}}, {algorithm}}}]"
    term = "spec.game.rewards=[{info: spark, weight: 5}]"
    train(tmp_path, LEVERS, *BRIEFLY, player, term, "spec.stop.steps=1500")
    assert versus(tmp_path, "main", None, 10, greedy=True, allow_code=True).mean_return == 0
    training = saved(tmp_path).state.ledger.totals["training"]["main"]
    assert (training.least_return, training.greatest_return) == (0, 1)


def test_a_terms_weight_follows_its_schedule_and_keeps_its_sign():
    terms = "[{info: a, weight: -2, schedule: {to: 0, steps: 100}}, {info: b, weight: 3}]"
    plan = plan_of(f"spec.game.rewards={terms}")
    plan.record_training(25, {"main": 25}, [], {})
    assert plan.next_ticket(["main"]).reward_weights == (-1.5, 3)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["spec.curriculum={}"], "give one of stages, tasks and tasksFile"),
        (["spec.curriculum.stages=[{name: a}, {name: b}]"], r"stages\[0\].until: every stage but"),
        (["spec.curriculum.stages=[{name: a, until: {steps: 1}}]"], "the last stage lasts"),
        (stages({}), "give steps, winRate"),
        ([*stages({"rating": 1}), LEVERS, "spec.curriculum.stages.0.params={}"], "nobody wins"),
        ([*stages({"winRate": 0.6}), "spec.players.main.opponents.strategy=self"], "only itself"),
        ([*stages({"steps": 1}), LEVERS], r"(?s)stages\[0\].params: .*health"),
        ([*stages({"steps": 1}), "spec.game.name=connect-four"], r"stages\[0\].params.*health"),
        ([*stages({"steps": 1}), "spec.game.name=envpool:CartPole-v1"], "gymnasium: form"),
        (["spec.curriculum.tasksFile=none.yaml"], "tasksFile: cannot read none.yaml"),
        ([f"spec.curriculum.tasksFile={ROOT}/examples/duel.yaml"], "is no list of tasks"),
        (
            ["spec.game.rewards=[{info: a, weight: 1}]", "spec.players=[{name: a, alphazero: {}}]"],
            "learns by search",
        ),
    ],
)
def test_a_mistake_is_refused_before_a_store_is_made(tmp_path, overrides, message):
    with pytest.raises(InputError, match=message):
        kubeleague.run(small(*overrides), tmp_path / "store", serial=True)
    assert not (tmp_path / "store").exists()
