"""Snapshot gates, resets and retirement."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kubeleague.league.ratings.standings import standings
from kubeleague.league.state import Import, LeagueState
from tests.support.simulation import Simulation

QUIET = "spec.evaluation.matches=0", "spec.stop={}"


def gated(snapshot, steps, rates, matches=100, player="{name: main, snapshot: %s}"):
    simulation = Simulation(f"spec.players=[{player % snapshot}]", *QUIET).freeze("main")
    name = simulation.spec.learning_players[-1].name
    learner = simulation.score(name, rates, matches).state.learning[name]
    learner.steps, learner.matches_since_snapshot = steps, matches
    return simulation, name


BEATEN, ONE_LEFT = {"random": 0.9, "main@1": 0.71}, {"random": 0.9, "main@1": 0.69}


@pytest.mark.parametrize(
    ("snapshot", "steps", "rates", "matches", "is_due"),
    [
        ("{}", 250_999, BEATEN, 100, False),
        ("{}", 251_000, BEATEN, 100, True),
        ("{}", 500_999, ONE_LEFT, 100, False),
        ("{}", 501_000, ONE_LEFT, 100, True),
        ("{minSteps: 100}", 1100, BEATEN, 49, False),
        ("{minSteps: 100}", 1100, {"random": 1}, 100, False),
        ("{minSteps: 100, minMatches: 10}", 1100, {"random": 1, "main@1": 1}, 10, True),
        ("{minSteps: 100}", 1200, {}, 0, True),
        ("{winRate: 0.6}", 1001, ONE_LEFT, 100, True),
        ("{winRate: 0.8}", 10**9, BEATEN, 100, False),
        ("{everySteps: 700}", 1399, BEATEN, 100, False),
        ("{everySteps: 700}", 1400, {}, 0, True),
    ],
)
def test_the_gate(snapshot, steps, rates, matches, is_due):
    simulation, name = gated(snapshot, steps, rates, matches)
    assert simulation.plan.wants_weights(name) == is_due


def test_a_main_exploiter_need_only_beat_the_live_main_player_and_only_once():
    players = "{name: main}, {name: mx, role: mainExploiter, reset: {probability: 0}, snapshot: %s}"
    simulation, _ = gated("{winRate: 0.7}", 5, {"main": 0.8, "random": 0}, player=players)
    simulation.save_checkpoint("mx")
    assert "mx@1" in simulation.state.frozen
    assert not simulation.plan.wants_weights("mx")


def exploiting(fields="", role="mainExploiter", state=None):
    exploiter = f"{{name: x, role: {role}, snapshot: {{everySteps: 1}}, {fields}}}"
    simulation = Simulation(f"spec.players=[{{name: main}}, {exploiter}]", *QUIET, state=state)
    simulation.save_checkpoint("main", "main's first")
    simulation.save_checkpoint("x", "its first")
    return simulation


def after_a_snapshot(simulation):
    learner = simulation.state.learning["x"]
    learner.steps += 1
    simulation.plan.wants_weights("x")
    simulation.save_checkpoint("main", "main's newest")
    simulation.save_checkpoint("x", f"trained {learner.steps}")
    return learner


def test_a_main_player_saves_before_an_exploiter_goes_on_from_its_weights():
    simulation = exploiting()
    simulation.state.learning["x"].steps += 1
    assert [*map(simulation.plan.wants_weights, ["x", "main"])] == [False, True]
    simulation.save_checkpoint("main")
    assert [*map(simulation.plan.wants_weights, ["x", "main"])] == [True, False]


def test_an_evaluation_from_before_a_reset_leaves_the_win_rates_alone():
    exploiter = "{name: x, role: mainExploiter, snapshot: {everySteps: 9}, reset: {to: start}}"
    simulation = Simulation(f"spec.players=[{{name: main}}, {exploiter}]")
    simulation.state.learning["x"].steps = 10_000
    simulation.save_checkpoint("x")
    while not simulation.state.learning["x"].evaluation:
        simulation.play(simulation.plan.next_ticket([]))
    assert simulation.state.payoffs.matches("x", "random") == 0


def test_with_nobody_to_beat_the_gate_opens_only_for_a_first_snapshot():
    player = "{name: main, snapshot: %s, opponents: {strategy: fixed, fixed: [{name: main}]}}"
    simulation, name = gated("{winRate: 0.7}", 10**6, {}, player=player)
    assert not simulation.plan.wants_weights(name)


def test_a_learner_that_joins_a_finished_league_leaves_no_untrained_snapshot():
    state = Simulation().run().state
    Simulation("spec.players=[{name: main}, {name: late}]", state=state).run()
    assert state.learning["late"].snapshots == 0


def test_a_reset_freezes_first_and_then_restarts():
    simulation = exploiting().score("x", {"main": 0.9})
    learner = after_a_snapshot(simulation)
    assert simulation.state.frozen["x@1"].weights == "trained 1"
    assert (learner.checkpoint.weights, learner.checkpoint.training) == ("main's newest", None)
    assert (learner.incarnation, learner.steps, learner.schedule_steps) == (1, 1, 0)
    assert simulation.state.payoffs.matches("x", "main") == 0


@pytest.mark.parametrize(
    ("fields", "rate", "weights"),
    [
        ("", 0.35, "trained 1"),
        ("", 0.15, "main's newest"),
        ("", 0.55, "main's newest"),
        ("reset: {to: main}", 0.35, "main's newest"),
        ("reset: {to: start}", 0.35, "its first"),
        ("model: {hidden: [7]}", 0.15, "its first"),
        ("checkpoint: {weights: cloned}", 0.35, "the clone"),
    ],
)
def test_where_a_reset_leads(fields, rate, weights):
    state = LeagueState(imports={"x": Import(source="cloned", weights="the clone")})
    simulation = exploiting(fields, state=state)
    after_a_snapshot(simulation)
    assert after_a_snapshot(simulation.score("x@1", {"main": rate})).checkpoint.weights == weights


@pytest.mark.parametrize(
    ("role", "share"), [("main", 0), ("mainExploiter", 1), ("leagueExploiter", 0.25)]
)
def test_each_role_resets_as_often_as_stated(role, share):
    simulation = exploiting("reset: {}", role)
    for _ in range(400):
        learner = after_a_snapshot(simulation)
    assert learner.incarnation / 400 == pytest.approx(share, abs=0.05)


def test_the_last_snapshot_is_followed_by_no_reset():
    players = "spec.players=[{name: main}, {name: x, role: mainExploiter}]"
    state = Simulation(players).run().state
    assert state.learning["x"].checkpoint.weights == state.frozen["x@1"].weights


def bounded(pool, *overrides):
    often = "spec.players.0.snapshot.everySteps=500", "spec.ratings={share: 0.5, minMatches: 8}"
    return Simulation(f"spec.pool={pool}", *often, "spec.evaluation.matches=0", *overrides)


def test_a_bounded_pool_keeps_the_anchor_the_pinned_the_best_and_a_spread_of_ages():
    simulation = bounded("{maxSize: 12, pinned: [main@2, main@3]}", "spec.stop.steps=30000")
    by_steps = simulation.strength
    simulation.strength = lambda player: 9 if player.name == "main@20" else by_steps(player) / 10
    state = simulation.run().state
    kept = [player.name for player in state.pool]
    assert len(kept) == 12
    assert {"random", "main@2", "main@3", "main@20", "main@60"} <= set(kept)
    assert np.diff([player.steps for player in state.pool]).max() <= 30_000 / 4

    retired = [row for row in standings(state, simulation.rules) if row.retired]
    assert len(retired) == 49
    assert all(row.rating and state.frozen[row.name].weights in state.files for row in retired)
    simulation.plan.take_events()
    assert {name for row in state.payoffs.pairs.values() for name in row} <= set(kept)


@pytest.mark.parametrize("retained", [True, False])
def test_pinning_brings_a_retired_snapshot_back_if_its_weights_were_retained(retained):
    state = (
        bounded(f"{{maxSize: 2, retainWeights: {retained}}}", "spec.stop.steps=2000").run().state
    )
    assert ("1000" in state.files) == retained
    state = Simulation("spec.pool.pinned=[main@2]", state=state).state
    assert ("main@2" in [player.name for player in state.pool]) == retained


@settings(max_examples=15)
@given(st.integers(4, 9), st.integers(1, 12), st.integers(0, 99))
def test_the_pool_never_outgrows_its_bound_nor_is_a_retired_player_drawn(size, pinned, seed):
    players = "spec.players=[{name: main, snapshot: {everySteps: 500}}, {name: b}]"
    simulation = bounded(
        f"{{maxSize: {size}, pinned: [main@{pinned}]}}",
        players,
        "spec.players.b.snapshot.everySteps=900",
        f"spec.seed={seed}",
        "spec.stop.steps=12000",
        "spec.evaluation.matches=2",
    )
    play = simulation.play

    def checked(ticket):
        pool = {player.name for player in simulation.state.pool}
        assert len(pool) <= size
        finalists = simulation.state.playoff.finalists if simulation.state.playoff else []
        assert {player.name for player in ticket.player_refs} <= pool | {"main", "b", *finalists}
        play(ticket)

    simulation.play = checked
    state = simulation.run().state
    assert {f"main@{pinned}", state.newest_snapshot("b").name} <= {p.name for p in state.pool}
